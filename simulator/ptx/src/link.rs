//! Gives every module-level name one meaning, and puts the variables in memory.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, bail, ensure};
use lanework_machine::{Layout, Memory, Report};

use crate::code::function_address;
use crate::syntax::{Function, Linkage, Module, StateSpace, Variable};

#[derive(Clone, Copy)]
pub enum Symbol {
    Function(usize),
    Global(u64),
    Shared(usize),
}

pub struct SharedVariable {
    pub name: String,
    /// `None` for dynamic shared memory, whose size each launch gives.
    pub size: Option<u64>,
    pub align: u64,
}

#[derive(Clone, Copy)]
enum Definition<'a> {
    Function(&'a Function<'a>),
    Variable(&'a Variable<'a>),
}

impl<'a> Definition<'a> {
    fn all(module: &'a Module<'a>) -> impl Iterator<Item = (&'a str, Linkage, Self)> {
        let functions = module
            .functions
            .iter()
            .filter(|function| function.body.is_some());
        let variables = module
            .variables
            .iter()
            .filter(|variable| variable.linkage != Linkage::Extern);
        let functions = functions.map(|f| (f.name, f.linkage, Self::Function(f)));
        functions.chain(variables.map(|v| (v.name, v.linkage, Self::Variable(v))))
    }

    /// Of several definitions the strongest wins, and of equally strong ones the first.
    fn strength(self, linkage: Linkage) -> (bool, u64) {
        match self {
            // Common variables may differ in size, and then the largest holds them all.
            Self::Variable(variable) if variable.data.is_empty() => {
                (linkage == Linkage::Visible, variable.size)
            }
            _ => (linkage == Linkage::Visible, u64::MAX),
        }
    }
}

/// A name, with its module if no other can see it.
type Key<'a> = (Option<usize>, &'a str);

/// A variable's name, address and size.
pub type Global = (String, u64, u64);

/// Where an image's variables are.
pub enum Variables<'a> {
    New(&'a mut Memory),
    /// As an earlier link of the image returned them.
    Placed(&'a [Global]),
}

#[derive(Default)]
pub struct Symbols<'a> {
    /// The names of the image that was linked last, its number, and its first in `functions`.
    table: HashMap<Key<'a>, Symbol>,
    image: u16,
    first_function: usize,
    /// Each with its module.
    pub functions: Vec<(usize, &'a Function<'a>)>,
    pub shared: Vec<SharedVariable>,
    /// The functions that an indirect call might reach.
    pub addressed: BTreeSet<usize>,
}

impl<'a> Symbols<'a> {
    /// Adds an image, whose names then take the place of the earlier ones.
    pub fn link(
        &mut self,
        image: u16,
        modules: &'a [Module<'a>],
        mut variables: Variables,
    ) -> Result<Vec<Global>> {
        (self.image, self.first_function) = (image, self.functions.len());
        self.table.clear();
        let (mut globals, mut initialised) = (Vec::new(), Vec::new());
        for (key, module, definition) in winners(modules)? {
            let symbol = match definition {
                Definition::Function(function) => {
                    self.functions.push((module, function));
                    Symbol::Function(self.functions.len() - 1)
                }
                Definition::Variable(variable) if variable.space == StateSpace::Shared => {
                    self.add_shared(variable)
                }
                Definition::Variable(variable) => {
                    let address = match &mut variables {
                        Variables::New(memory) => allocate(variable, memory)?,
                        Variables::Placed(placed) => placed[globals.len()].1,
                    };
                    globals.push((variable.name.into(), address, variable.size));
                    initialised.push((module, variable, address));
                    Symbol::Global(address)
                }
            };
            self.table.insert(key, symbol);
        }
        for (index, module) in modules.iter().enumerate() {
            for variable in &module.variables {
                if variable.space == StateSpace::Shared && self.find(index, variable.name).is_none()
                {
                    let symbol = self.add_shared(variable);
                    self.table.insert((None, variable.name), symbol);
                }
            }
            for &(alias, function) in &module.aliases {
                let symbol = self
                    .find(index, function)
                    .with_context(|| format!("{function} is undefined"))?;
                let internal = module
                    .functions
                    .iter()
                    .any(|f| f.name == alias && f.linkage == Linkage::Internal);
                self.table
                    .entry((internal.then_some(index), alias))
                    .or_insert(symbol);
            }
        }
        for (module, variable, address) in initialised {
            let data = self.initial_value(module, variable)?;
            if let Variables::New(memory) = &mut variables {
                memory.write(address, &data).map_err(Report::from)?;
            }
        }
        Ok(globals)
    }

    pub fn find(&self, module: usize, name: &str) -> Option<Symbol> {
        self.table
            .get(&(Some(module), name))
            .or_else(|| self.table.get(&(None, name)))
            .copied()
    }

    pub fn add_shared(&mut self, variable: &Variable) -> Symbol {
        let size = (variable.linkage != Linkage::Extern).then_some(variable.size);
        self.shared.push(SharedVariable {
            name: variable.name.into(),
            size,
            align: variable.align,
        });
        Symbol::Shared(self.shared.len() - 1)
    }

    pub fn address_of_function(&mut self, index: usize) -> u64 {
        self.addressed.insert(index);
        function_address(self.image, index - self.first_function)
    }

    /// The start of a variable. The rest is zeros.
    fn initial_value(&mut self, module: usize, variable: &Variable) -> Result<Vec<u8>> {
        let mut data = variable.data.clone();
        for relocation in &variable.relocations {
            let address = match self.find(module, relocation.symbol) {
                Some(Symbol::Global(address)) => address,
                Some(Symbol::Function(index)) => self.address_of_function(index),
                Some(Symbol::Shared(_)) => {
                    bail!("{} starts with an address in shared memory", variable.name)
                }
                // The linker accepted the image, so this is weak, or the variable is never used.
                None => 0,
            };
            let value = u128::from(address.wrapping_add(relocation.addend) >> relocation.shift);
            let size = variable.ty.bytes();
            data[relocation.at..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
        Ok(data)
    }
}

/// The definition that each name stands for, with its module, in the order of the text.
fn winners<'a>(modules: &'a [Module<'a>]) -> Result<Vec<(Key<'a>, usize, Definition<'a>)>> {
    let mut places = HashMap::new();
    let mut winners = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        for (name, linkage, definition) in Definition::all(module) {
            let key = ((linkage == Linkage::Internal).then_some(index), name);
            let strength = definition.strength(linkage);
            let Some((place, best)) = places.get_mut(&key) else {
                places.insert(key, (winners.len(), strength));
                winners.push((key, index, definition));
                continue;
            };
            ensure!(
                linkage == Linkage::Weak || key.0.is_none() && !best.0,
                "{name} is defined twice"
            );
            if strength > *best {
                (winners[*place], *best) = ((key, index, definition), strength);
            }
        }
    }
    Ok(winners)
}

fn allocate(variable: &Variable, memory: &mut Memory) -> Result<u64> {
    let Variable {
        name, size, space, ..
    } = *variable;
    let label = match space {
        StateSpace::Global => "global memory",
        StateSpace::Constant => "constant memory",
        _ => bail!("{name} cannot be declared outside a function"),
    };
    let variables = [lanework_machine::Variable {
        name: name.into(),
        offset: 0,
        size,
    }]
    .into();
    let address = memory
        .allocate_zeroed(
            label,
            Layout {
                size,
                variables,
                complete: true,
            },
        )
        .with_context(|| format!("device memory has no room for {name}"))?;
    if space == StateSpace::Constant {
        memory.protect(address);
    }
    Ok(address)
}
