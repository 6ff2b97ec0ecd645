//! Has the loop of a combined construct with a reduction run four iterations at a time.
//!
//! ```text
//! while i <= last { body; i += stride }   =>   if last > 4 * stride {
//!                                                  while i < last - 3 * stride { (body; i += stride) four times }
//!                                              }
//!                                              while i <= last { body; i += stride }
//! ```
//!
//! Such a kernel has few teams, so each thread must have several loads under way to use the memory's
//! bandwidth. LLVM's own unrolling would first divide the loop's length by the stride.

use std::collections::HashSet;

use device_rtl::abi::{ReduceFlags, Static};

use super::site::Site;
use crate::ir::Opcode::*;
use crate::ir::{Block, Builder, Call, Instruction, Module, Predicate, Value, reachable};
use crate::openmp::TEAM_REDUCE;
use crate::origin::{accesses, unconverted};
use crate::static_loop::Init;

const COPIES: usize = 4;

/// A longer body, as the front end makes it, has enough loads or arithmetic of its own.
const LONGEST_BODY: usize = 120;

pub fn all(module: Module) {
    for init in Init::all(module, "__kmpc_for_static_init") {
        let is_due = |site: &Site| {
            site.flags().contains(ReduceFlags::BY_LEAGUE)
                && site.items.iter().all(|it| it.content.length().is_none())
        };
        if init.has_schedule(Static::GRID)
            && Site::all(init.0.function(), TEAM_REDUCE).iter().any(is_due)
        {
            unroll(init);
        }
    }
}

/// Returns true for a short body with no loop or construct in it.
pub fn pays(body: &[Block]) -> bool {
    fn length(blocks: &[Block], depth: u32) -> Option<usize> {
        let is_in_loop = |block: &Block| {
            reachable(&block.successors(), |it| blocks.contains(&it)).contains(block)
        };
        let of_call = |call: Call| match call.callee()? {
            callee if callee.is_intrinsic() => Some(0),
            callee if callee.is_defined() && depth < 3 => length(&callee.blocks(), depth + 1),
            _ => None,
        };
        let instructions: Vec<_> = blocks.iter().flat_map(|it| it.instructions()).collect();
        (instructions.len() <= LONGEST_BODY && !blocks.iter().any(is_in_loop)).then_some(())?;
        instructions
            .iter()
            .map(|it| Some(1 + it.as_call().map_or(Some(0), of_call)?))
            .sum()
    }
    length(body, 0).is_some_and(|it| it <= LONGEST_BODY)
}

fn unroll(init: Init) -> Option<()> {
    let [head] = init.0.block().successors()[..] else {
        return None;
    };
    let [first, _] = head.successors()[..] else {
        return None;
    };
    let body = reachable(&[first], |it| it != head);
    let inside: HashSet<_> = body.iter().copied().collect();
    let stays_inside = |it: Instruction| {
        it.users()
            .into_iter()
            .filter_map(Value::as_instruction)
            .all(|user| {
                user.block() == it.block() || it.block() != head && inside.contains(&user.block())
            })
    };
    // In a loop that has been unrolled, only the start leads to the first test.
    let is_usual = head.predecessors().len() == 2
        && body
            .iter()
            .chain([&head])
            .flat_map(|it| it.instructions())
            .all(stays_inside);
    let test = head.end().operands()[0]
        .as_instruction()
        .filter(|it| it.predicate().is_some())?;
    let counter = unconverted(test.operands()[0])
        .as_instruction()
        .filter(|it| it.opcode() == LLVMLoad)?;
    let stride = accesses(init.argument(Init::STRIDE)).0.first()?.ty();
    (is_usual && pays(&body)).then_some(())?;

    let [guard, wide] = [(); 2].map(|()| Block::duplicate(&[head])[0]);
    let mut next = wide;
    for _ in 0..COPIES {
        let copy = Block::duplicate(&body);
        copy.iter().for_each(|block| block.redirect(head, next));
        next = copy[0];
    }
    // LLVM would otherwise keep a running address for each access of each copy, in two registers.
    let (code, slot) = (
        Builder::before(next.instructions()[0]),
        counter.operands()[0],
    );
    code.store(code.disguise(code.load(counter.ty(), slot)), slot);

    // Each side of the compiler's test is read in the copy of its block.
    let test_in = |block: Block, make: &dyn Fn(&Builder, [Value; 3]) -> Value, then: Block| {
        let (old_end, test) = (block.end(), block.end().operands()[0].as_instruction()?);
        let (code, [counter, bound]) = (
            Builder::before(old_end),
            [0, 1].map(|it| test.operands()[it]),
        );
        let stride = code.load(stride, init.argument(Init::STRIDE));
        let stride = code.cast(LLVMZExt, stride, bound.ty());
        code.branch(make(&code, [counter, bound, stride]), then, head);
        old_end.erase();
        Some(())
    };
    let times = |code: &Builder, stride: Value, count: usize| {
        code.binary(LLVMMul, stride, stride.ty().constant(count as i64))
    };
    let is_long = |code: &Builder, [_, bound, stride]: [Value; 3]| {
        code.compare(Predicate::LLVMIntULT, times(code, stride, COPIES), bound)
    };
    let has_round = |code: &Builder, [counter, bound, stride]: [Value; 3]| {
        let limit = code.binary(LLVMSub, bound, times(code, stride, COPIES - 1));
        code.compare(Predicate::LLVMIntULT, counter, limit)
    };
    test_in(guard, &is_long, wide)?;
    test_in(wide, &has_round, next)?;
    init.0.block().redirect(head, guard);
    Some(())
}
