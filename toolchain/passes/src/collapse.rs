//! Lets a collapsed loop find its indices by 32-bit division, where its length allows that.
//!
//! clang counts such a loop in 64 bits and divides the count, which a GPU does several times more
//! slowly. The region of a combined construct gets a second version for this:
//!
//! ```text
//! body(..., lower, upper, ...)   =>   if upper >> 31 == 0 { body.short(...) } else { body(...) }
//! ```

use device_rtl::abi::Static;

use crate::ir::Opcode::*;
use crate::ir::{Builder, Call, Function, Instruction, Module, Predicate, Value};
use crate::openmp::{Region, debug_call};
use crate::origin::accesses;
use crate::static_loop::Init;

/// Beside a body of more instructions than this, the divisions do not count.
const LONGEST_BODY: usize = 2000;

pub const NARROW_INIT: &str = "__kmpc_for_static_init_4u";

/// The place of the loop's last count among the body's parameters.
const UPPER: usize = 3;

pub fn divide_in_words(module: Module) {
    for caller in Region::all(module).into_iter().filter_map(Region::body) {
        let last = caller.calls().pop();
        let call = last.and_then(Call::callee).and_then(debug_call).or(last);
        // A function that has been changed before has a branch.
        let call = call.filter(|it| it.function().blocks().len() == 1);
        let Some((call, body)) = call.and_then(|it| Some((it, it.callee()?))) else {
            continue;
        };
        if body.is_defined()
            && body.instructions().len() <= LONGEST_BODY
            && !divisions(body).is_empty()
        {
            let short = body.duplicate();
            short.rename(&format!("{}.short", body.name()));
            narrow(short);
            choose(call, short);
        }
    }
}

/// Returns the start of a loop over the grid that counts in 64 bits.
///
/// A narrower count may use fewer teams, which must not matter to who has the last iteration.
fn wide_loop(body: Function) -> Option<Init> {
    let init =
        Init::of_region(body).filter(|it| it.has_schedule(Static::GRID) && !it.asks_for_last())?;
    (init.argument(Init::CHUNK).ty().bits() == Some(64)).then_some(init)
}

/// Returns true for the count, and for what is left of it once outer indices are taken off.
fn is_part_of_count(value: Value, counter: Value) -> bool {
    value.as_instruction().is_some_and(|it| match it.opcode() {
        LLVMLoad => it.operands()[0] == counter,
        LLVMSub => is_part_of_count(it.operands()[0], counter),
        _ => false,
    })
}

/// Each divides a part of the count by the length of inner loops, so both are within the whole's.
fn divisions(body: Function) -> Vec<Instruction> {
    let Some(counter) = wide_loop(body).and_then(Init::counter) else {
        return Vec::new();
    };
    let is_division = |it: &Instruction| matches!(it.opcode(), LLVMSDiv | LLVMUDiv);
    let all = body.instructions().into_iter().filter(is_division);
    all.filter(|it| is_part_of_count(it.operands()[0], counter))
        .collect()
}

fn narrow(body: Function) {
    let word = body.module().int(32);
    for division in divisions(body) {
        let code = Builder::before(division);
        let [count, length] = [0, 1].map(|it| code.cast(LLVMTrunc, division.operands()[it], word));
        division.replace_with(code.cast(
            LLVMZExt,
            code.binary(LLVMUDiv, count, length),
            division.ty(),
        ));
    }
    let init = wide_loop(body).expect("the original has one");
    let counter = init.counter().expect("the original has one");
    let mut arguments = init.0.arguments();
    for slot in &mut arguments[Init::LOWER..=Init::STRIDE] {
        *slot = narrow_slot(body, *slot);
    }
    narrow_test(init);
    narrow_slot(body, counter);
    arguments[Init::STRIDE + 1..].fill(word.constant(1));
    Builder::before(*init.0).call_named(NARROW_INIT, body.module().void(), &arguments);
    init.0.erase();
}

/// Has the loop compare only the low words of its counter and its bound.
fn narrow_test(init: Init) -> Option<()> {
    let [head] = init.0.block().successors()[..] else {
        return None;
    };
    let test = head.end().operands()[0]
        .as_instruction()
        .filter(|it| it.predicate().is_some())?;
    let (code, word) = (Builder::before(test), init.0.function().module().int(32));
    let [counter, bound] = [0, 1].map(|it| code.cast(LLVMTrunc, test.operands()[it], word));
    let predicate = match test.predicate()? {
        Predicate::LLVMIntULE | Predicate::LLVMIntSLE => Predicate::LLVMIntULE,
        _ => Predicate::LLVMIntULT,
    };
    test.replace_with(code.compare(predicate, counter, bound));
    Some(())
}

/// Has the loads and stores of a 64-bit slot use a new one of 32 bits, and returns that.
fn narrow_slot(body: Function, wide: Value) -> Value {
    let word = body.module().int(32);
    let (slot, (loads, stores)) = (
        Builder::before(body.first_instruction()).local(word),
        accesses(wide),
    );
    for load in loads {
        let code = Builder::before(load);
        load.replace_with(code.cast(LLVMZExt, code.load(word, slot), load.ty()));
    }
    for store in stores {
        let code = Builder::before(store);
        code.store(code.cast(LLVMTrunc, store.operands()[0], word), slot);
        store.erase();
    }
    slot
}

fn choose(call: Call, short: Function) {
    let (code, before, upper) = (
        Builder::before(*call),
        call.block(),
        call.arguments()[UPPER],
    );
    let (long, quick) = (call.split_block("long"), call.function().add_block("short"));
    let high = code
        .continue_in(before)
        .binary(LLVMLShr, upper, upper.ty().constant(31));
    let is_short = code.equals(high, high.ty().zero());
    let usually = [is_short, is_short.ty().constant(1)];
    code.branch(
        code.call_named("llvm.expect.i1", is_short.ty(), &usually),
        quick,
        long,
    );
    code.continue_in(quick).call(short, &call.arguments());
    code.return_nothing();
}
