//! Has each thread in turn combine its objects into the originals, so that none is ever moved.
//!
//! ```text
//! if reduce(list) == 1 { a += copy }   =>   for turn in 0..turns() { if is_turn(turn) { a += copy }; end_turn() }
//! ```
//!
//! A team holds the league's lock around that, and around each initializer that reads the original.

use super::site::Site;
use crate::ir::Opcode::LLVMAdd;
use crate::ir::{Builder, Call, reachable};
use crate::origin::stored_for;

pub const IN_TEAM: &str = "__lanework_reduce_turns";
pub const HOLD: &str = "__lanework_reduce_hold";
pub const LET_GO: &str = "__lanework_reduce_let_go";
pub const IS_TURN: &str = "__lanework_reduce_is_turn";
pub const END_TURN: &str = "__lanework_reduce_end_turn";

pub fn take(site: &Site, is_in_league: bool) {
    let (function, module) = (site.call.function(), site.module());
    let (word, flags) = (
        module.int(32),
        module.int(64).constant(site.flags().bits() as i64),
    );
    let ([combine, done], before) = (site.ways(), site.call.block());
    let [head, latch, after] =
        ["turn", "turn.end", "turns.done"].map(|name| function.add_block(name));
    for block in reachable(&[combine], |it| it != done) {
        block.redirect(done, latch);
    }

    let (code, test, end) = (Builder::before(*site.call), site.call.next(), before.end());
    let turns = match is_in_league {
        true => code.call_named(HOLD, word, &[flags]),
        false => code.call_named(IN_TEAM, word, &[]),
    };
    end.erase();
    test.erase();
    site.replace_with(turns);
    code.continue_in(before)
        .branch(code.equals(turns, word.zero()), after, head);

    let turn = code.continue_in(head).phi(word);
    let is_turn = code.call_named(IS_TURN, word, &[*turn]);
    code.branch(code.equals(is_turn, word.zero()), latch, combine);
    code.continue_in(latch)
        .call_named(END_TURN, module.void(), &[]);
    let next = code.binary(LLVMAdd, *turn, word.constant(1));
    code.branch(code.equals(next, turns), after, head);
    turn.add_incoming(word.zero(), before);
    turn.add_incoming(next, latch);
    code.continue_in(after);
    if is_in_league {
        code.call_named(LET_GO, module.void(), &[]);
        for initializer in function
            .calls()
            .into_iter()
            .filter(|&it| reads_original(it))
        {
            Builder::before(*initializer).call_named(HOLD, word, &[flags]);
            Builder::before(initializer.next()).call_named(LET_GO, module.void(), &[]);
        }
    }
    code.jump(done);
}

/// clang calls a declared reduction's initializer as `_omp_initializer$(&omp_priv, &omp_orig)`.
fn reads_original(call: Call) -> bool {
    let Some(initializer) = call
        .callee()
        .filter(|it| it.name().contains("omp_initializer"))
    else {
        return false;
    };
    let original = initializer.parameters()[1];
    let loads_original = |load| stored_for(load).is_some_and(|values| values == [original]);
    let mut loads = initializer
        .instructions()
        .into_iter()
        .filter(|&it| loads_original(it))
        .peekable();
    original.users().len() != 1
        || loads.peek().is_none()
        || loads.any(|load| !load.users().is_empty())
}
