//! What a reduction's combiner does with its items, read from a simplified copy of it.

use super::site::{Item, Site, cut_short, end_of_walk};
use super::{add_helper, updates};
use crate::ir::Opcode::*;
use crate::ir::{Builder, Function, Instruction, Update, Value};

/// A combiner with calls nested deeper than this counts as one that may do anything.
const DEEPEST_CALL: usize = 8;

pub struct Combiner {
    /// By an item's place, the one instruction that combines it, or each of its elements.
    pub operators: Vec<Option<Update>>,
    /// A copy of an item's bytes would not be the same object.
    pub needs_objects_in_place: bool,
}

/// Calls a copy of the site's combiner on two sets of items. Where `visits_first(place)` is
/// something, an array is cut short.
pub fn call_on(
    code: &Builder,
    site: &Site,
    sides: [Vec<Value>; 2],
    visits_first: impl Fn(usize) -> Option<bool>,
) {
    let (copy, pointer) = (site.combiner.duplicate(), site.module().pointer());
    for load in copy
        .instructions()
        .into_iter()
        .filter(|it| it.opcode() == LLVMLoad)
    {
        let place = load.operands()[0]
            .base()
            .1
            .map(|offset| offset as usize / 8);
        if let Some((end, visits_first)) = end_of_walk(*load).zip(place.and_then(&visits_first)) {
            cut_short(end, visits_first);
        }
    }
    let content = pointer.array(site.places() as u64);
    let lists = sides.map(|addresses| {
        let list = code.local(content);
        for (place, address) in addresses.into_iter().enumerate() {
            code.store(address, code.part(content, list, place));
        }
        list
    });
    let call = code.call(copy, &lists);
    code.return_nothing();
    if call.inline() {
        copy.erase();
    }
}

impl Combiner {
    pub fn of(site: &Site) -> Self {
        let places = site.places();
        let probe = add_helper(
            site.combiner,
            "probe",
            &vec![site.module().pointer(); 2 * places],
        );
        let parameters = probe.parameters();
        let (own, other) = parameters.split_at(places);
        call_on(
            &Builder::for_body(probe),
            site,
            [own.to_vec(), other.to_vec()],
            |_| Some(true),
        );
        for _ in 0..DEEPEST_CALL {
            let calls = probe.calls().into_iter();
            let known = calls.filter(|it| {
                it.callee()
                    .is_some_and(|it| it.is_defined() && !it.is_replaceable())
            });
            known.for_each(|call| _ = call.inline());
        }
        probe.simplify();

        let has_pointers = site.items.iter().any(|it| it.content.has_pointer());
        let combiner = Self {
            operators: own
                .iter()
                .zip(other)
                .map(|(&own, &other)| operator(own, other))
                .collect(),
            needs_objects_in_place: has_pointers
                && probe.instructions().into_iter().any(leaves_items)
                || site
                    .items
                    .iter()
                    .any(|item| has_destructor(site.call.function(), item)),
        };
        probe.erase();
        combiner
    }
}

/// Recognises `*own = *own OPERATOR *other`, as all that is done with the two.
fn operator(own: Value, other: Value) -> Option<Update> {
    let users: Vec<_> = own
        .users()
        .into_iter()
        .filter_map(Value::as_instruction)
        .collect();
    let store = users.iter().find(|it| it.opcode() == LLVMStore)?;
    let (operator, operands) = updates::operation(store.operands()[0].as_instruction()?)?;
    let from = operands.map(|it| {
        it.as_instruction()
            .filter(|it| it.opcode() == LLVMLoad)
            .map(|it| it.operands()[0])
    });
    let is_of_both = from == [Some(own), Some(other)] || from == [Some(other), Some(own)];
    let is_symmetric = !matches!(
        operator,
        Update::LLVMAtomicRMWBinOpSub | Update::LLVMAtomicRMWBinOpFSub
    );
    (users.len() == 2 && is_of_both && is_symmetric).then_some(operator)
}

/// Returns true if `instruction` may follow a pointer that an item holds, or store an item's address.
fn leaves_items(instruction: Instruction) -> bool {
    let is_item = |address: Value| address.base().0.as_parameter().is_some();
    let is_known = |address: Value| {
        let base = address.base().0;
        is_item(base)
            || base.is_constant()
            || base
                .as_instruction()
                .is_some_and(|it| it.allocation().is_some())
    };
    // A choice between two items is one of them.
    let is_direct = |address: Value| match address.base().0.as_instruction() {
        Some(choice) if matches!(choice.opcode(), LLVMSelect | LLVMPHI) => choice
            .operands()
            .into_iter()
            .all(|it| it.ty().space().is_none() || is_known(it)),
        _ => is_known(address),
    };
    let operands = instruction.operands();
    match (instruction.opcode(), instruction.as_call()) {
        (LLVMLoad | LLVMAtomicRMW | LLVMAtomicCmpXchg, _) => !is_direct(operands[0]),
        (LLVMStore, _) => is_item(operands[0]) || !is_direct(operands[1]),
        (_, Some(call)) => {
            let mut addresses = call
                .arguments()
                .into_iter()
                .filter(|it| it.ty().space().is_some());
            addresses.any(|it| !is_direct(it) || !call.callee_name().starts_with("llvm."))
        }
        _ => false,
    }
}

fn has_destructor(function: Function, item: &Item) -> bool {
    function.calls().into_iter().any(|call| {
        let name = call.callee_name();
        (name.ends_with("D1Ev") || name.ends_with("D2Ev")) && {
            let object = call.arguments()[0].base().0;
            let is_in_loop = object
                .as_instruction()
                .is_some_and(|it| it.opcode() == LLVMPHI);
            object == item.address.base().0 || is_in_loop && item.content.length().is_some()
        }
    })
}
