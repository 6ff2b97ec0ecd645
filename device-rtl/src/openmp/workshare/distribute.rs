//! Loops that the teams share, alone or together with their threads.

use super::chunk::{Count, Grid, Share};
use crate::abi::Static;
use crate::arch::{Gpu, Hardware};
use crate::openmp::state::launch::{self, Mode};
use crate::openmp::state::member::Member;
use crate::openmp::state::team;

/// Returns the caller's place in a loop that runs as one over the grid, where it is `thread` of its team.
#[inline(always)]
pub fn in_grid(thread: Member) -> Grid {
    let team = team::in_league();
    Grid { team, thread }
}

/// Returns the calling team's share of a `distribute` loop.
#[inline(always)]
pub fn share<T: Count>(lower: T, upper: T, schedule: Static<T>) -> Share<T> {
    let (league, one, span) = (team::in_league(), T::from(1), upper - lower);
    let is_spmd = launch::mode() == Mode::Spmd;
    let in_block = Member {
        id: Hardware::thread(),
        count: Hardware::block_size(),
    };
    if size_of::<T>() == 8 {
        // SAFETY: no loop of 2^62 iterations would end. This spares a test of the length's sign.
        unsafe { core::hint::assert_unchecked(upper < T::SAFE_STRIDE) };
    }
    match schedule {
        // The team's region gets the whole loop, and picks its threads' iterations.
        Static::Grid => {
            let grid = in_grid(in_block);
            let (team, thread) = grid.owner(span);
            Share {
                lower,
                upper,
                stride: span + one,
                last: team == grid.team.id && (!is_spmd || thread == in_block.id),
            }
        }
        Static::Spread if is_spmd => in_grid(in_block).share(lower, upper),
        Static::Spread => league.share(lower, upper, Some(one)),
        // With one run for each team, there is one region and one reduction in it.
        Static::Runs => one_writes_out(league.run(lower, upper, in_block.count), None, upper),
        Static::Blocks => one_writes_out(block(league, lower, upper), None, upper),
        Static::Chunks(chunk) => {
            let share = league.share(lower, upper, Some(chunk));
            one_writes_out(share, Some(span % chunk.max(one)), upper)
        }
    }
}

/// The host launches a team for each iteration if it can, which needs no division. A further team's
/// iteration is beyond the loop's end, where the compiler cuts every team's share.
#[inline(always)]
fn block<T: Count>(league: Member, lower: T, upper: T) -> Share<T> {
    let (id, span) = (T::from(league.id), upper - lower);
    // The compiler has the loop's length at hand, and would have to work `span` out.
    if span + T::from(1) > T::from(league.count.max(1)) {
        return league.share(lower, upper, None);
    }
    Share {
        lower: lower + id,
        upper: lower + id,
        stride: T::from(1),
        last: id == span,
    }
}

/// In an SPMD kernel that the plugin has not seen, each thread has its own copy of the team's
/// `lastprivate` variables, and writes them out if it is told `last`. So only that thread is told
/// to which the default schedule gives the last iteration, number `offset` of its chunk.
#[inline(always)]
fn one_writes_out<T: Count>(mut share: Share<T>, offset: Option<T>, upper: T) -> Share<T> {
    if launch::mode() == Mode::Spmd {
        let offset = offset.unwrap_or(upper.wrapping_sub(share.lower));
        share.last &=
            offset % T::from(Hardware::block_size().max(1)) == T::from(Hardware::thread());
    }
    share
}
