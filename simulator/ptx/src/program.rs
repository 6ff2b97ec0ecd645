//! A linked, decoded set of modules.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use anyhow::{Context, Result};
use lanework_machine::{Frame, Memory};

use crate::code::{Function, Instruction, Row, function_of};
use crate::decode::{self, Constants};
use crate::flow::Rank;
use crate::lines::Lines;
use crate::link::{Global, SharedVariable, Symbols, Variables};
use crate::{Cubin, Entry, syntax};

/// A cubin whose variables are in memory.
#[derive(Clone)]
struct Image {
    number: u16,
    cubin: Arc<Cubin>,
    globals: Vec<Global>,
    /// Its first in the program's functions.
    first_function: usize,
}

pub struct Program {
    pub(crate) code: Vec<Instruction>,
    /// One for each instruction, comparable within a function.
    pub(crate) ranks: Vec<Rank>,
    pub(crate) functions: Vec<Function>,
    pub(crate) constants: Vec<Row>,
    pub(crate) shared: Vec<SharedVariable>,
    /// The functions of its own image that an indirect call might reach.
    pub(crate) addressed: BTreeSet<usize>,
    /// Its own, then those that it can call through a pointer.
    images: Vec<Image>,
}

impl Program {
    /// Links the modules of `cubin`, and puts their variables in `memory`.
    pub fn load(cubin: Cubin, memory: &mut Memory) -> Result<Arc<Self>> {
        static LOADED: AtomicU16 = AtomicU16::new(0);
        let image = Image {
            number: LOADED.fetch_add(1, Relaxed),
            cubin: Arc::new(cubin),
            globals: Vec::new(),
            first_function: 0,
        };
        Self::of_images(vec![image], Some(memory))
    }

    /// Returns it with the code of the other `loaded` programs after its own.
    pub(crate) fn joined_with(&self, loaded: &[Arc<Self>]) -> Result<Arc<Self>> {
        let others = loaded.iter().map(|other| &**other);
        let others = others.filter(|other| other.number() != self.number());
        let all = [self].into_iter().chain(others);
        Self::of_images(all.map(|it| it.images[0].clone()).collect(), None)
    }

    /// Tells it from the other programs that have been loaded.
    pub(crate) fn number(&self) -> u16 {
        self.images[0].number
    }

    /// Without `memory`, the images' variables have their places already.
    fn of_images(mut images: Vec<Image>, mut memory: Option<&mut Memory>) -> Result<Arc<Self>> {
        let cubins: Vec<_> = images.iter().map(|image| image.cubin.clone()).collect();
        let mut parsed: Vec<Vec<_>> = Vec::new();
        for cubin in &cubins {
            let modules = cubin.modules.iter().map(|it| syntax::parse(&it.text));
            parsed.push(modules.collect::<Result<_>>()?);
        }
        let (mut code, mut ranks, mut functions) = (Vec::new(), Vec::new(), Vec::new());
        let (mut symbols, mut constants) = (Symbols::default(), Constants::new());
        let mut addressed = None;
        for (image, modules) in images.iter_mut().zip(&parsed) {
            let variables = match &mut memory {
                Some(memory) => Variables::New(memory),
                None => Variables::Placed(&image.globals),
            };
            image.globals = symbols.link(image.number, modules, variables)?;
            image.first_function = functions.len();
            for index in image.first_function..symbols.functions.len() {
                let (module, source) = symbols.functions[index];
                let place = decode::Place {
                    module,
                    function: index as u32,
                    entry: code.len() as u32,
                };
                let (function, body) =
                    decode::function(source, place, &mut symbols, &mut constants)
                        .with_context(|| format!("in the PTX function {}", source.name))?;
                ranks.extend(decode::ranks(&body, place.entry));
                code.extend(body);
                functions.push(function);
            }
            // A launch has no shared memory for another image's functions.
            addressed.get_or_insert_with(|| symbols.addressed.clone());
        }
        Ok(Arc::new(Self {
            code,
            ranks,
            functions,
            constants: constants.rows,
            shared: symbols.shared,
            addressed: addressed.unwrap_or_default(),
            images,
        }))
    }

    /// Frees the program's variables.
    pub fn unload(&self, memory: &mut Memory) -> Result<(), lanework_machine::Fault> {
        self.images[0]
            .globals
            .iter()
            .try_for_each(|&(_, address, _)| memory.free(address).map(drop))
    }

    /// The address and size of a variable.
    pub fn global(&self, name: &str) -> Option<(u64, u64)> {
        self.images[0]
            .globals
            .iter()
            .find(|global| global.0 == name)
            .map(|&(_, address, size)| (address, size))
    }

    /// The name and the first instruction of every function and kernel.
    pub fn functions(&self) -> Vec<(&str, u32)> {
        self.functions.iter().map(|f| (&*f.name, f.entry)).collect()
    }

    pub fn kernel(self: &Arc<Self>, name: &str) -> Option<Entry> {
        let index = self
            .functions
            .iter()
            .position(|f| f.name == name && f.kernel.is_some())?;
        Some(Entry::new(self.clone(), index))
    }

    pub(crate) fn function_at(&self, pc: u32) -> &Function {
        &self.functions[self.code[pc as usize].function as usize]
    }

    pub(crate) fn function_with(&self, address: u64) -> Option<&Function> {
        let (number, index) = function_of(address)?;
        let image = self.images.iter().find(|image| image.number == number)?;
        let index = image.first_function + index;
        (self.functions.get(index)).filter(|_| self.image_of(index).number == number)
    }

    fn image_of(&self, function: usize) -> &Image {
        let after = (self.images).partition_point(|image| image.first_function <= function);
        &self.images[after - 1]
    }

    pub(crate) fn cubin(&self) -> &Cubin {
        &self.images[0].cubin
    }

    fn lines_of(&self, index: usize) -> Option<Lines> {
        let (function, cubin) = (&self.functions[index], &self.image_of(index).cubin);
        Lines::new(
            &cubin.image,
            &cubin.modules[function.module],
            &function.name,
        )
    }

    pub(crate) fn source_lines(&self, pcs: &[u32]) -> Vec<Option<(String, u32)>> {
        let mut tables = BTreeMap::new();
        let find = |&pc: &u32| {
            let Instruction { function, line, .. } = self.code[pc as usize];
            let table = tables.entry(function);
            let table = table.or_insert_with(|| self.lines_of(function as usize));
            table.as_ref()?.find(line)
        };
        pcs.iter().map(find).collect()
    }

    pub(crate) fn locate(&self, pc: u32) -> Frame {
        let Instruction { function, line, .. } = self.code[pc as usize];
        let cubin = &self.image_of(function as usize).cubin;
        let function = self.function_at(pc);
        let mut lines = cubin.modules[function.module].text.lines();
        let text = lines.nth(line as usize - 1).unwrap_or_default();
        Frame {
            function: Some(function.name.clone()),
            source: self.source_lines(&[pc]).remove(0),
            instruction: Some(text.split_whitespace().collect::<Vec<_>>().join(" ")),
        }
    }
}
