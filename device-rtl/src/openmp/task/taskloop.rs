//! `taskloop`: the compiler makes one task for the whole loop, and each part gets a copy of it.

use super::records::Task;
use super::split::{self, Wish};
use super::{board, group, life, pool, run};
use crate::abi::task::{Clauses, DuplicateFn};
use crate::openmp::state::team;

/// The distance from a task's first iteration to its flag for `lastprivate`: the last iteration and
/// the step lie between them.
const IS_LAST: usize = 3 * size_of::<u64>();

pub struct Loop {
    pub pattern: &'static Task,
    /// Where the pattern has its first and its last iteration.
    pub bounds: [*mut u64; 2],
    pub step: i64,
    pub wish: Wish,
    pub duplicate: Option<DuplicateFn>,
    pub is_undeferred: bool,
    pub has_group: bool,
}

impl Loop {
    /// # Safety
    /// The fields are the compiler's, and the pattern is not used again.
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub unsafe fn run(&self) {
        let (pattern, from) = (self.pattern, self.pattern.descriptor());
        if self.has_group {
            group::begin();
        }
        // SAFETY: the caller's promise. A copy has each part at the same offset as the pattern.
        unsafe {
            let [mut first, last] = self.bounds.map(|bound| *bound);
            let span = (last.wrapping_sub(first) as i64).wrapping_mul(self.step.signum());
            let mut left = match u64::try_from(span) {
                Ok(span) => span / self.step.unsigned_abs().max(1) + 1,
                Err(_) => 0,
            };
            let threads = if board::is_alone() { 1 } else { team::size() };
            for size in split::sizes(left, self.wish, threads) {
                let task = life::create(Clauses::empty(), pattern.bytes.get() as usize, 0, None);
                let to = task.descriptor();
                let moved = move |at: usize| to.byte_add(at - from.addr());
                task.flags.set(pattern.flags.get());
                pool::copy(pattern.memory(), to.cast());
                (*to).shareds = moved((*from).shareds.addr()).cast();
                let end = first.wrapping_add(size.wrapping_mul(self.step as u64));
                *moved(self.bounds[0].addr()).cast() = first;
                *moved(self.bounds[1].addr()).cast() = end.wrapping_sub(self.step as u64);
                (first, left) = (end, left - size);
                // `duplicate` would say so too, but a variable that is also firstprivate gets none.
                // flang has the bounds among the shared variables, and no flag.
                if self.bounds[0].addr() < (*from).shareds.addr() {
                    *moved(self.bounds[0].addr() + IS_LAST).cast() = i32::from(left == 0);
                }
                if let Some(duplicate) = self.duplicate {
                    duplicate(to, from, (left == 0).into());
                }
                life::submit(task, &[], self.is_undeferred);
            }
        }
        run::destroy_privates(pattern);
        // SAFETY: it was never submitted, and the caller does not use it again.
        unsafe { pattern.free() };
        if self.has_group {
            group::end();
        }
    }
}
