//! Loops whose threads ask for each chunk.
//!
//! A team numbers such loops as it meets them, and gives each a counter of a ring until its last
//! warp has left. So after `nowait` a warp can be `RING - 1` loops ahead of the slowest.

use super::ordered;
use super::plan::Plan;
use crate::abi::facts::Facts;
use crate::abi::{Kind, KnownSchedule, MAX_WARPS, Schedule};
use crate::arch::facts;
use crate::arch::{self, Gpu, Hardware, Warp, atomic, shared, with_width};
use crate::common::console;
use crate::lane_mask::{LaneMask, Width};
use crate::openmp::state::{settings, team};
use crate::openmp::sync::{self, lockstep};

const RING: u8 = 4;

/// What the warps add to `Slot::leavers` for each loop, all together.
const LAP: u32 = 256 * RING as u32;

#[repr(C)]
struct Slot {
    chunks_drawn: u32,
    /// The low byte counts the warps that have left. The next one, plus the slot's place, is the
    /// number of the loop that has the slot.
    leavers: u32,
}

#[repr(C, align(16))]
struct Ring([Slot; RING as usize]);

static_assertions::assert_eq_size!(Ring, [u128; 2]);

shared! {
    static SLOTS: Ring;
    /// For each slot, the first iteration that is not past its `ordered` region.
    static TURNS: [u32; RING as usize];
    /// The number of the loop that each warp is in, or will meet next.
    static LOOP_OF_WARP: [u8; MAX_WARPS];
    // That loop's plan, which every lane writes.
    static KINDS: [Kind; MAX_WARPS];
    static ARE_ORDERED: [bool; MAX_WARPS];
    static SIZES_LESS_ONE: [u64; MAX_WARPS];
    static FIRSTS_AND_SPANS: [(u64, u64); MAX_WARPS];
}

/// # Safety
/// Every thread that runs user code calls this at the kernel's start, and a barrier follows.
pub unsafe fn init() {
    if !facts::has(Facts::DISPATCH) {
        return;
    }
    // SAFETY: the caller's promise.
    unsafe {
        LOOP_OF_WARP.at(arch::warp()).set_with_warp(0);
    }
}

/// # Safety
/// The initial thread calls this at the kernel's start, and a barrier follows.
pub unsafe fn init_block() {
    if !facts::has(Facts::DISPATCH) {
        return;
    }
    // SAFETY: the caller's promise.
    unsafe {
        // The widest stores that there are.
        let halves = SLOTS.as_ptr().cast::<u128>();
        (*halves, *halves.add(1)) = (0, 0);
        TURNS.as_ptr().write_bytes(0, 1);
    }
}

fn slot(number: u8) -> *mut Slot {
    // SAFETY: the place is inside the ring.
    unsafe { SLOTS.as_ptr().cast::<Slot>().add((number % RING).into()) }
}

fn current_loop() -> u8 {
    // SAFETY: the entry changes only in `finish`, while the warp waits.
    unsafe { LOOP_OF_WARP.at(arch::warp()).get() }
}

/// Returns the word of the caller's loop that says whose `ordered` region is next.
pub fn turn() -> *mut u32 {
    // SAFETY: the place is inside the ring.
    unsafe { TURNS.at((current_loop() % RING).into()).as_ptr() }
}

/// # Safety
/// The whole team makes the call, with the same arguments, then `next` until false, and `finish`.
#[inline(always)]
pub unsafe fn start(schedule: Schedule, lower: u64, upper: u64, size: u64) {
    if !team::binds() {
        return;
    }
    let (kind, size) = match schedule.kind {
        Some(kind) => (kind, size),
        None => settings::own().runtime_plan(),
    };
    let (plan, warp) = (Plan::new(kind, upper - lower, size), arch::warp());
    if schedule.is_ordered && plan.span >= ordered::MOST_ITERATIONS {
        console::fail_cheaply(c"an ordered loop has more than 2^31 iterations");
    }
    // SAFETY: all lanes have left the warp's earlier loop, and write the same plan.
    unsafe {
        await_slot();
        ARE_ORDERED.at(warp).set_with_warp(schedule.is_ordered);
        KINDS.at(warp).set_with_warp(plan.kind);
        SIZES_LESS_ONE.at(warp).set_with_warp(plan.size - 1);
        FIRSTS_AND_SPANS.at(warp).set_with_warp((lower, plan.span));
    }
}

/// # Safety
/// The whole team makes the call, but for threads that have left a cancelled region.
#[inline(always)]
unsafe fn await_slot() {
    let number = current_loop();
    // SAFETY: the caller's promise. Every access that could be concurrent is atomic.
    unsafe {
        if facts::has(Facts::CANCELLATION) {
            // A thread that cancels a loop never says that it has left, so all use one slot.
            sync::barrier();
            atomic::block::swap(&raw mut (*slot(number)).chunks_drawn, 0);
            atomic::block::swap(turn(), 0);
            return sync::barrier();
        }
        let leavers = &raw const (*slot(number)).leavers;
        while (atomic::block::load(leavers) >> 8) as u8 != number - number % RING {
            Hardware::pause();
        }
        // Pairs with the second release in `leave`.
        atomic::block::acquire();
    }
}

/// What a thread keeps between its calls for one loop, in variables of the compiler's.
pub struct Cursor {
    /// The loop's bounds before the first call, and the caller's chunk after each.
    pub chunk: (u64, u64),
    /// Counts the thread's chunks. It need do so only where they are dealt or ordered.
    pub round: u64,
    /// 1 once the thread has been given the last iteration, else 0.
    pub has_last: u32,
}

/// Gives the caller its next chunk, or returns false.
///
/// # Safety
/// The caller is between `start` and `finish`.
#[inline(always)]
pub unsafe fn next(cursor: &mut Cursor, known: Option<KnownSchedule>) -> bool {
    if !team::binds() {
        return core::mem::replace(&mut cursor.has_last, 1) == 0;
    }
    let (warp, threads) = (arch::warp(), team::size());
    // SAFETY: the caller has written the plan, and it stays until the whole warp has left.
    let (kind, size, (lower, span)) = unsafe {
        let size = match known {
            Some(known) if known.has_chunks_of_one => 1,
            _ => SIZES_LESS_ONE.at(warp).get() + 1,
        };
        let kind = known
            .and_then(|it| it.schedule.kind)
            .unwrap_or_else(|| KINDS.at(warp).get());
        (kind, size, FIRSTS_AND_SPANS.at(warp).get())
    };
    let plan = Plan { kind, span, size };
    // SAFETY: as for the plan.
    let is_ordered = known.map_or_else(
        || unsafe { ARE_ORDERED.at(warp).get() },
        |it| it.schedule.is_ordered,
    );
    // Lanes take ordered chunks in rising order, so one leaves only when there are none left.
    let is_short = is_ordered && lockstep::has_lost_lanes();
    if is_ordered && !ordered::may_take_chunk(cursor.round) {
        cursor.chunk = (1, 0);
        return true;
    }
    let counter = slot(current_loop());
    let round = cursor.round;
    let number = if plan.is_drawn() {
        // In lockstep, counting on both paths is cheaper than merging two counts.
        cursor.round += u64::from(is_ordered || Hardware::LOCKSTEP);
        // SAFETY: the warp holds the slot.
        with_width!(W => unsafe { draw::<W>(&raw mut (*counter).chunks_drawn) }).into()
    } else {
        cursor.round += 1;
        round * u64::from(threads) + u64::from(Hardware::thread())
    };
    let (first, size) = plan.chunk(number, threads);
    if first + (size - 1) >= span {
        cursor.has_last |= u32::from(first <= span);
    }
    if is_short && first <= span {
        lockstep::fail(ordered::LOST_LANE);
    }
    if is_ordered {
        ordered::start_at(first);
    }
    // One way out lets the optimizer drop the loop over a chunk of one iteration.
    cursor.chunk = (
        lower + first,
        lower + first + (size - 1).min(span.wrapping_sub(first)),
    );
    first <= span
}

/// Returns the number of a chunk that no other thread gets. One atomic serves all lanes that ask.
///
/// # Safety
/// The team accesses `counter` only here.
#[inline(always)]
unsafe fn draw<W: Width>(counter: *mut u32) -> u32
where
    Hardware: Warp<W>,
{
    let draw_for = |lanes: LaneMask<W>, rank: u32| {
        let mut first = 0;
        // SAFETY: these lanes are all here.
        unsafe {
            if rank == 0 {
                first = atomic::block::add(counter, lanes.count());
            }
            Hardware::shuffle_first(lanes, first) + rank
        }
    };
    match Hardware::active_lanes() {
        // Counting bits is slow, and a full warp needs none.
        lanes if lanes == LaneMask::all() => draw_for(LaneMask::all(), arch::lane()),
        lanes => draw_for(lanes, Hardware::rank(lanes)),
    }
}

/// # Safety
/// The whole team makes the call.
#[inline(always)]
pub unsafe fn finish() {
    if !team::binds() {
        return;
    }
    // SAFETY: as for the plan in `next`.
    if lockstep::has_lost_lanes() && unsafe { ARE_ORDERED.at(arch::warp()).get() } {
        lockstep::fail(ordered::LOST_LANE);
    }
    if facts::has(Facts::CANCELLATION) {
        return;
    }
    // SAFETY: the caller's promise.
    unsafe {
        team::sync_warp();
        if lockstep::is_leader() {
            leave(current_loop());
        }
        team::sync_warp();
    }
}

/// # Safety
/// One lane of each of the team's warps makes the call, when the others have left the loop.
#[inline(always)]
unsafe fn leave(number: u8) {
    let (slot, next) = (slot(number), number.wrapping_add(1));
    let warps = arch::warps_for(team::size());
    // SAFETY: each warp's release pairs with the last one's acquire, which then owns the slot.
    unsafe {
        let turn = turn();
        LOOP_OF_WARP.at(arch::warp()).set(next);
        atomic::block::release();
        if atomic::block::add(&raw mut (*slot).leavers, 1) % 256 != warps - 1 {
            return;
        }
        atomic::block::acquire();
        ((*slot).chunks_drawn, *turn) = (0, 0);
        // Warps outside this team may be in the next one.
        for idle in warps..arch::warps_for(Hardware::block_size()) {
            LOOP_OF_WARP.at(idle).set(next);
        }
        atomic::block::release();
        atomic::block::add(&raw mut (*slot).leavers, LAP - warps);
    }
}
