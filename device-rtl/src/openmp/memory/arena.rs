//! Granules from a bitmap that many warps share. Lanes that come together share their atomics.

use super::bitmap::{self, Bitmap, WORD};
use crate::arch::{Gpu, Hardware, Lanes};
use crate::common::peers;

/// A bitmap, with the fences that hand a block from one owner to the next.
pub trait Arena: Bitmap {
    fn acquire(&self);
    fn release(&self);
}

const NO_ROOM: usize = usize::MAX;

/// The result is no `Option`: at `-O0`, AMD's back end can lose a flag that leaves such a loop.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn search(arena: &impl Arena, granules: usize, start: usize) -> usize {
    let first = bitmap::claim(arena, granules, start);
    first.inspect(|_| arena.acquire()).unwrap_or(NO_ROOM)
}

/// Claims `granules` consecutive granules, at least one, searching from the word `start`.
///
/// Lanes that want small blocks claim one run between them, and cut it up in the order of lanes.
#[inline(always)]
pub fn claim<A: Arena>(arena: &A, granules: usize, start: usize) -> Option<usize> {
    // SAFETY: every collective below is outside the branches.
    let peers = unsafe { peers::gather() };
    let share = if granules <= WORD { granules } else { 0 };
    let (mut before, mut total) = (0, 0);
    for bit in 0..=WORD.ilog2() {
        let lanes = peers.ballot(share >> bit & 1 == 1);
        before += (lanes.rank(Hardware::lane()) as usize) << bit;
        total += (lanes.count() as usize) << bit;
    }
    let run = peers.once(|| match total {
        0 => NO_ROOM as u64,
        _ => search(arena, total, start) as u64,
    });
    if share != 0 && run != NO_ROOM as u64 {
        return Some(run as usize + before);
    }
    // Each lane starts where it would be if those below it had asked for as much.
    let ahead = peers.0.rank(Hardware::lane()) as usize;
    let start = start.wrapping_add(ahead.wrapping_mul(granules.div_ceil(WORD)));
    Some(search(arena, granules, start)).filter(|&first| first != NO_ROOM)
}

/// Gives back granules that the caller owns. Lanes whose blocks follow each other do it as one.
#[inline(always)]
pub fn release(arena: &impl Arena, first: u32, granules: u32) {
    // SAFETY: every collective below is outside the branch.
    let (peers, lane) = (unsafe { peers::gather() }, Hardware::lane());
    let end = first + granules;
    let next = (peers.0 & Lanes::above(lane)).first().unwrap_or(lane);
    let continued = peers.ballot(peers.shuffle(first, next) == end);
    let last = (peers.0 & !continued & !Lanes::below(lane)).first();
    let end = peers.shuffle(end, last.unwrap_or(lane));
    // The highest lane below the caller is in the greater of these two masks.
    let below = peers.0 & Lanes::below(lane);
    let continues = (below & continued).0 > (below & !continued).0;
    peers.sync();
    if !continues {
        arena.release();
        bitmap::release(arena, first as usize, (end - first) as usize);
    }
}
