//! From a function's syntax to its code.

mod arithmetic;
mod control;
mod conversion;
mod lifetimes;
mod memory;
mod names;
mod opcode;
mod operand;
mod operations;
mod swap_loops;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::{Result, bail, ensure};

use self::opcode::Opcode;
use crate::code::{
    Action, Control, FIRST_PARAMETER, Function, Instruction, Micro, Row, Source, Target, WARP_SIZE,
};
use crate::flow::{self, Rank};
use crate::link::{Symbol, Symbols};
use crate::syntax::{self, Operand, Statement};

const MAX_REGISTERS: u32 = 1 << 18;
const MAX_SCOPE_DEPTH: usize = 64;

/// The program's immediate values, each spread over a row.
pub struct Constants {
    pub rows: Vec<Row>,
    indices: HashMap<u64, u32>,
}

impl Constants {
    pub fn new() -> Self {
        Self {
            rows: vec![[0; WARP_SIZE]],
            indices: [(0, 0)].into(),
        }
    }

    fn get(&mut self, value: u64) -> Source {
        Source::Constant(*self.indices.entry(value).or_insert_with(|| {
            self.rows.push([value; WARP_SIZE]);
            self.rows.len() as u32 - 1
        }))
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    pub module: usize,
    pub function: u32,
    pub entry: u32,
}

#[derive(Clone)]
enum Binding<'a> {
    /// One of 128 bits also takes the next register.
    Register(Target),
    /// A parameter of this many bytes, in registers.
    Parameter(Range<u32>, u64),
    /// At this offset among the local variables.
    Local(u64),
    /// These bytes of the kernel's arguments.
    Argument(Range<usize>),
    Symbol(Symbol),
    Label(u32),
    Targets(&'a [&'a str]),
}

#[derive(Default)]
struct Scope<'a> {
    names: HashMap<&'a str, Binding<'a>>,
    /// Declarations such as `%r<9>`, with the count and width. Each takes a register on first use.
    ranges: HashMap<&'a str, (u64, u8)>,
    /// The registers of its parameters, which later calls can use again.
    parameters: Vec<Range<u32>>,
}

struct Decoder<'a, 'b> {
    symbols: &'b mut Symbols<'a>,
    constants: &'b mut Constants,
    function: Function,
    scopes: Vec<Scope<'a>>,
    spare_parameters: Vec<Range<u32>>,
    /// The registers that can share rows, and the rows that are free for them.
    short_lived: HashSet<&'a str>,
    spare_registers: Vec<u32>,
    /// Registers that live for one instruction, and how many of them this one has taken.
    temporaries: Vec<u32>,
    temporaries_used: usize,
    steps: Vec<Micro>,
    /// Which bytes of the next load matter, if a pragma has said.
    used_bytes: Option<u64>,
}

pub fn function<'a>(
    source: &'a syntax::Function<'a>,
    place: Place,
    symbols: &mut Symbols<'a>,
    constants: &mut Constants,
) -> Result<(Function, Vec<Instruction>)> {
    let body = source.body.as_deref().unwrap_or_default();
    let function = Function {
        name: source.name.into(),
        module: place.module,
        entry: place.entry,
        registers: FIRST_PARAMETER,
        local_align: 1,
        ..Function::default()
    };
    let deaths = lifetimes::deaths(body);
    let mut decoder = Decoder {
        symbols,
        constants,
        function,
        scopes: vec![Scope::default()],
        spare_parameters: Vec::new(),
        short_lived: deaths.iter().flatten().copied().collect(),
        spare_registers: Vec::new(),
        temporaries: Vec::new(),
        temporaries_used: 0,
        steps: Vec::new(),
        used_bytes: None,
    };
    decoder.declare_signature(source, body)?;

    let mut blocks = labels(body, place.entry)?.into_iter();
    let mut code = Vec::new();
    let finish = |guard, steps: Vec<_>, action, line| Instruction {
        guard,
        steps: steps.into(),
        action,
        is_join: false,
        line,
        function: place.function,
    };
    for (statement, deaths) in body.iter().zip(deaths) {
        match statement {
            Statement::Open => decoder.scopes.extend(blocks.next()),
            Statement::Close => decoder
                .spare_parameters
                .extend(decoder.scopes.pop().into_iter().flat_map(|s| s.parameters)),
            Statement::Declare(variable) => decoder.declare(variable)?,
            Statement::Label(_) | Statement::Targets(..) => {}
            Statement::Pragma(text) => decoder.pragma(text),
            Statement::Instruction(instruction) => {
                let (guard, action) = decoder.instruction(instruction).unwrap_or_else(|error| {
                    decoder.steps.clear();
                    (
                        None,
                        Action::Unsupported(format!(
                            "cannot run `{}`: {error:#}",
                            instruction.opcode
                        )),
                    )
                });
                code.push(finish(
                    guard,
                    std::mem::take(&mut decoder.steps),
                    action,
                    instruction.line,
                ));
            }
        }
        deaths.into_iter().for_each(|name| decoder.recycle(name));
        ensure!(
            decoder.function.registers <= MAX_REGISTERS,
            "it has more than {MAX_REGISTERS} registers"
        );
    }
    let last_line = code.last().map_or(1, |last| last.line);
    code.push(finish(
        None,
        Vec::new(),
        Action::Control(Control::Return),
        last_line,
    ));

    let joins: Vec<_> = code.iter().flat_map(branch_targets).copied().collect();
    joins
        .into_iter()
        .for_each(|pc| code[(pc - place.entry) as usize].is_join = true);
    swap_loops::mark_compare_and_swap_loops(&mut code);
    // Lanes also wait just after a branch that they did not take, or a call that they have left.
    for index in 1..code.len() {
        code[index].is_join |= matches!(code[index - 1].action, Action::Control(_));
    }
    Ok((decoder.function, code))
}

/// A scope with the labels of each block, in the order in which the blocks open.
fn labels<'a>(body: &'a [Statement<'a>], mut pc: u32) -> Result<Vec<Scope<'a>>> {
    let (mut scopes, mut open) = (Vec::<Scope>::new(), Vec::new());
    for statement in body {
        let (name, binding) = match statement {
            Statement::Label(name) => (name, Binding::Label(pc)),
            Statement::Targets(name, labels) => (name, Binding::Targets(labels)),
            Statement::Open => {
                ensure!(
                    open.len() < MAX_SCOPE_DEPTH,
                    "its blocks nest more than {MAX_SCOPE_DEPTH} deep"
                );
                open.push(scopes.len());
                scopes.push(Scope::default());
                continue;
            }
            Statement::Close => {
                open.pop();
                continue;
            }
            other => {
                pc += u32::from(matches!(other, Statement::Instruction(_)));
                continue;
            }
        };
        scopes[*open.last().expect("a body is a block")]
            .names
            .insert(name, binding);
    }
    Ok(scopes)
}

fn branch_targets(instruction: &Instruction) -> &[u32] {
    match &instruction.action {
        Action::Control(Control::Branch(target)) => std::slice::from_ref(target),
        Action::Control(Control::Switch(_, targets)) => targets,
        _ => &[],
    }
}

/// Ranks the code of one function, which starts at `entry`.
pub fn ranks(code: &[Instruction], entry: u32) -> Vec<Rank> {
    let successors = code.iter().enumerate().map(|(index, instruction)| {
        let leaves = matches!(
            instruction.action,
            Action::Trap | Action::Control(Control::Return | Control::Exit)
        );
        let falls =
            instruction.guard.is_some() || !leaves && branch_targets(instruction).is_empty();
        let targets = branch_targets(instruction)
            .iter()
            .map(|&pc| (pc - entry) as usize);
        targets.chain(falls.then_some(index + 1)).collect()
    });
    flow::rank(&successors.collect::<Vec<_>>())
}

impl<'a> Decoder<'a, '_> {
    fn pragma(&mut self, text: &str) {
        if let Some(mask) = text.strip_prefix("used_bytes_mask").map(str::trim) {
            self.used_bytes = mask
                .strip_prefix("0x")
                .map_or_else(|| mask.parse(), |hex| u64::from_str_radix(hex, 16))
                .ok();
        }
    }

    fn instruction(
        &mut self,
        source: &syntax::Instruction<'a>,
    ) -> Result<(Option<(Source, bool)>, Action)> {
        self.temporaries_used = 0;
        let guard = match source.guard {
            None => None,
            Some(Operand::Name(name, 0)) => Some((self.named_register(name)?.into(), true)),
            Some(Operand::Not(name)) => Some((self.named_register(name)?.into(), false)),
            Some(_) => bail!("its guard is not a predicate"),
        };
        let (mut opcode, operands) = (Opcode::new(source.opcode), &source.operands[..]);
        let action = if let Some(action) = self.memory(&mut opcode, operands)? {
            action
        } else if let Some(action) = self.control(&mut opcode, operands)? {
            action
        } else {
            self.arithmetic(&mut opcode, operands)?;
            Action::None
        };
        opcode.finish()?;
        Ok((guard, action))
    }
}
