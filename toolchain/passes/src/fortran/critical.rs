//! Lets the lanes of an AMD warp into a `critical` construct one at a time.
//!
//! flang has all lanes ask for the lock at once. In lockstep, the one that gets it could not go on
//! while the others wait. So the warp takes the lock once, and its lanes take turns:
//!
//! ```text
//! __kmpc_critical(lock)             left = lanes = __lanework_warp_enter_critical(lock)
//!                                   do {
//! BODY                       =>       if __lanework_is_turn(left) { BODY }
//!                                     left = __lanework_next_turn(lanes, left)
//!                                   } while left != 0
//! __kmpc_end_critical(lock)         __lanework_warp_leave_critical(lock)
//! ```
//!
//! A lane that leaves the loop to stop the kernel then keeps none of the others waiting.

use crate::ir::{Builder, Call, Module, Vendor};
use crate::openmp::redirect;

pub fn take_lanes_in_turn(module: Module) {
    if module.vendor() != Some(Vendor::Amd) {
        return;
    }
    let starts = ["__kmpc_critical", "__kmpc_critical_with_hint"].map(|it| module.calls_of(it));
    for start in starts.concat() {
        // The two calls of one construct pass the same value as the thread's number.
        let is_own = |end: &Call| {
            end.callee_name() == "__kmpc_end_critical" && end.arguments()[1] == start.arguments()[1]
        };
        add_loop(start, start.function().calls().into_iter().find(is_own));
    }
}

/// A construct that always stops the kernel has no `end`.
fn add_loop(start: Call, end: Option<Call>) {
    let (function, module) = (start.function(), start.function().module());
    let (mask, before) = (module.int(64), start.block());
    let code = Builder::before(*start);
    let lanes = code.call_named(
        "__lanework_warp_enter_critical",
        mask,
        &start.arguments()[..3],
    );
    let inside = start.split_block("turn.inside");
    let [turn, next] = ["turn", "turn.next"].map(|name| function.add_block(name));
    code.continue_in(before).jump(turn);

    let left = code.continue_in(turn).phi(mask);
    let is_own = code.call_named("__lanework_is_turn", module.int(32), &[*left]);
    code.branch(code.equals(is_own, is_own.ty().zero()), next, inside);

    let after = match end {
        Some(end) => {
            redirect(end, "__lanework_warp_leave_critical");
            let last = end.block();
            let after = end.split_block("turn.after");
            code.continue_in(last).jump(next);
            after
        }
        None => {
            let after = function.add_block("turn.after");
            code.continue_in(after).unreachable();
            after
        }
    };
    let rest = code
        .continue_in(next)
        .call_named("__lanework_next_turn", mask, &[lanes, *left]);
    code.branch(code.equals(rest, mask.zero()), after, turn);
    left.add_incoming(lanes, before);
    left.add_incoming(rest, next);
    start.erase();
}
