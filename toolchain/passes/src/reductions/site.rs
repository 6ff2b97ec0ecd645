//! A reduction, as the compiler emits it.
//!
//! ```text
//! list = [&copy_a, &copy_b]
//! if reduce(list, shuffle, ...) == 1 { a = a + copy_a; b = max(b, copy_b) }
//! ```

use device_rtl::abi::ReduceFlags;

use crate::ir::Opcode::*;
use crate::ir::{Block, Call, Function, Instruction, Module, Type, Value};
use crate::openmp::TEAMS_REDUCE;

/// A private copy.
#[derive(Clone, Copy)]
pub struct Item {
    /// Its place in the list.
    pub place: usize,
    pub address: Value,
    pub content: Type,
    pub alignment: u32,
}

pub struct Site {
    pub call: Call,
    /// Those that are still to be reduced.
    pub items: Vec<Item>,
    /// What fills the list.
    entries: Vec<Instruction>,
    /// `(list, other)` combines the items of the second list into the first.
    pub combiner: Function,
}

/// Returns the stores that fill `list`, if there is one for each place.
fn entries_of(list: Value, among: Vec<Instruction>) -> Option<Vec<Instruction>> {
    let list = list.base().0;
    let length = list.as_instruction()?.allocation()?.0.length()?;
    let entry = |place: u64| {
        let is_it = |it: &&Instruction| {
            it.opcode() == LLVMStore && it.operands()[1].base() == (list, Some(8 * place as i64))
        };
        among.iter().rfind(is_it).copied()
    };
    (0..length).map(entry).collect()
}

/// Returns the place of the flags among a call's arguments. The list and its shuffle follow them.
fn flags_place(call: Call) -> usize {
    if call.callee_name() == TEAMS_REDUCE {
        3
    } else {
        1
    }
}

pub fn add_flags(call: Call, flags: ReduceFlags) {
    let wide = call.function().module().int(64);
    call.set_operand(flags_place(call), wide.constant(flags.bits() as i64));
}

impl Site {
    /// Returns the calls of the runtime's function `name` that have the usual shape.
    pub fn all(function: Function, name: &str) -> Vec<Self> {
        let calls = function.calls().into_iter();
        calls
            .filter(|it| it.callee_name() == name)
            .filter_map(Self::of)
            .collect()
    }

    fn of(call: Call) -> Option<Self> {
        let arguments = &call.arguments()[flags_place(call) + 1..];
        let entries = entries_of(arguments[0], call.block().instructions())?;
        // Only the shuffle tells the types: it has a variable for each item, and a list of them.
        let shuffle = arguments[1].as_function()?;
        let is_combining = |it: &Call| it.callee_name().contains("reduction_func");
        let combining = shuffle.calls().into_iter().find(is_combining)?;
        let fetched = entries_of(combining.arguments()[1], shuffle.instructions())?;
        let item = |(place, (own, fetched)): (usize, (&Instruction, Instruction))| {
            let variable = fetched.operands()[0].base().0.as_instruction()?;
            Some(Item {
                place,
                address: own.operands()[0],
                content: variable.allocation()?.0,
                alignment: variable.alignment(),
            })
        };
        let items: Vec<_> = entries
            .iter()
            .zip(fetched)
            .enumerate()
            .map(item)
            .collect::<Option<_>>()?;
        // flang passes an array as a pointer to its descriptor, which has to be moved in its own way.
        let is_described =
            |it: &Item| it.content.has_pointer() && call.function().module().is_fortran();
        let site = Self {
            call,
            items,
            entries,
            combiner: combining.callee()?,
        };
        (!site.items.iter().any(is_described) && site.branch().is_some()).then_some(site)
    }

    pub fn module(&self) -> Module {
        self.call.function().module()
    }

    pub fn copies(&self) -> Vec<Value> {
        self.items.iter().map(|it| it.address).collect()
    }

    pub fn places(&self) -> usize {
        self.entries.len()
    }

    pub fn flags(&self) -> ReduceFlags {
        let bits = self.call.arguments()[flags_place(self.call)].as_integer();
        ReduceFlags::from_bits_retain(bits.unwrap_or(0) as u64) & ReduceFlags::BY_LEAGUE
    }

    fn branch(&self) -> Option<[Block; 2]> {
        let test = self.call.next();
        let is_usual = test.tests_equality() == Some(true) && test.next() == test.block().end();
        is_usual.then(|| test.block().successors().try_into().ok())?
    }

    /// Returns the block that starts combining into the originals, and the one after all that.
    pub fn ways(&self) -> [Block; 2] {
        self.branch().expect("the site was recognised by it")
    }

    /// Removes the call and its list.
    pub fn replace_with(&self, result: Value) {
        self.entries.iter().for_each(|store| store.erase());
        self.call.replace_with(result);
    }
}

/// The compiler walks an array from `start` to an end that it first compares with that. Returns
/// how that end is computed.
pub fn end_of_walk(start: Value) -> Option<Instruction> {
    let users = start.users().into_iter().filter_map(Value::as_instruction);
    let tests = users.filter(|it| it.tests_equality().is_some() && it.operands()[0] == start);
    tests
        .filter_map(|test| test.operands()[1].as_instruction())
        .find(|end| {
            matches!(end.operands()[..], [base, length]
            if end.opcode() == LLVMGetElementPtr && base == start && length.as_integer().is_some())
        })
}

/// Has the walk that stops at `end` visit its first element, or none.
pub fn cut_short(end: Instruction, visits_first: bool) {
    let truth = end.function().module().int(1);
    for test in end.users().into_iter().filter_map(Value::as_instruction) {
        let is_at_start = test.operands()[0] == end.operands()[0];
        test.replace_with(truth.constant((!is_at_start || !visits_first).into()));
    }
}
