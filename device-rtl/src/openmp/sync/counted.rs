//! The team's barrier in kernels that cancel constructs or have tasks, and when checked.
//!
//! A hardware barrier would wait for threads that have left a cancelled region, and could run no
//! task. So this one counts the threads in a word of shared memory, which also says what has been
//! cancelled.

use core::ffi::CStr;

use bitflags::bitflags;

use super::lockstep;
use crate::abi::facts::Facts;
use crate::arch::facts;
use crate::arch::{Gpu, Hardware, atomic, shared};
use crate::common::peers;
use crate::openmp::state::per_thread::per_thread;
use crate::openmp::state::task::{self, Event};
use crate::openmp::state::team;

/// One thread at the barrier. The count has 11 bits.
const ARRIVED: u32 = 1;
/// One thread that will meet no more barriers before the region's end.
const GONE: u32 = 1 << 11;

bitflags! {
    /// The bits of the word above the two counts.
    #[derive(Clone, Copy)]
    pub struct Flags: u32 {
        const WORKSHARE_CANCELLED = 1 << 22;
        const REGION_CANCELLED = 1 << 23;
        const CANCELLED = Self::WORKSHARE_CANCELLED.bits() | Self::REGION_CANCELLED.bits();
        /// Flips at each barrier.
        const BARRIERS = 1 << 24;
        /// Flips at each region's end.
        const REGIONS = 1 << 25;
    }
}

/// The bit of `GATE` that flips each time that the whole team has come.
const GATES: u32 = 1 << 11;

const MISSED: &CStr =
    c"other threads of the warp miss this barrier, or have aborted or failed an assertion";

shared! {
    static TEAM_WORD: u32;
    static GATE: u32;
}

per_thread! {
    /// 0, or for a thread that is gone, 1 more than the bit `REGIONS` was when it went.
    fn gone() -> u8 = GONE_IN, MORE_GONE_IN;
}

#[inline(always)]
pub fn is_in_use() -> bool {
    facts::has(Facts::CANCELLATION) || task::may_exist() || cfg!(feature = "checked")
}

/// Every thread that runs user code calls this at the kernel's start.
pub fn init() {
    if is_in_use() {
        // SAFETY: only its thread touches an entry.
        unsafe { gone().set(0) }
    }
}

/// # Safety
/// The initial thread calls this at the kernel's start, and a barrier follows.
pub unsafe fn init_block() {
    if !is_in_use() {
        return;
    }
    // SAFETY: the caller's promise.
    unsafe {
        TEAM_WORD.set(0);
        GATE.set(0);
    }
}

fn word() -> u32 {
    // SAFETY: after `init`, every access is atomic.
    unsafe { atomic::block::load(TEAM_WORD.as_ptr()) }
}

fn is_gone() -> bool {
    // SAFETY: only its thread touches an entry.
    unsafe { gone().get() != 0 }
}

/// Adds `unit` for each lane that `counts`, and returns the word as it was.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn count(unit: u32, counts: bool) -> u32 {
    // SAFETY: these lanes are all here. After `init`, every access of the word is atomic.
    unsafe {
        let peers = peers::gather();
        let amount = unit * peers.ballot(counts).count();
        peers.sync();
        peers.once(|| {
            // Pairs with the acquire in `wait`.
            atomic::block::release();
            atomic::block::add(TEAM_WORD.as_ptr(), amount).into()
        }) as u32
    }
}

/// Returns true while the wait goes on that `phase` stands for: the flag that flips, and in bit 0
/// what that flag was.
pub fn is_in(phase: u32) -> bool {
    (word() & phase & !1 != 0) == (phase & 1 != 0)
}

/// Counts the threads that are at a barrier or gone, by the word.
fn accounted_for(now: u32) -> u32 {
    now % GONE + now / GONE % GONE
}

/// Returns true if every thread of the active team is at a barrier or gone.
pub fn has_everyone() -> bool {
    accounted_for(word()) == team::size()
}

/// Runs tasks until `flip` is no longer as in `before`. Once none is left, the first thread for
/// which `next` has a word, from the one that it sees, puts that in its place.
///
/// A copy of this at every barrier would make the link several times slower.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn wait(before: u32, flip: Flags, next: impl Fn(u32) -> Option<u32>) {
    // SAFETY: these lanes are all here, and go round together.
    let peers = unsafe { peers::gather() };
    loop {
        let now = peers.shuffle(word(), peers.0.0.trailing_zeros());
        if (now ^ before) & flip.bits() != 0 {
            // Pairs with every thread's release in `count`.
            atomic::block::acquire();
            return peers.sync();
        }
        // If all threads have come, this lets the caller see every task that they have made.
        if facts::has(Facts::TASKS) {
            atomic::block::acquire();
        }
        let phase = flip.bits() | u32::from(before & flip.bits() != 0);
        let has_tasks = task::may_exist() && task::tell(Event::Idle(phase));
        match next(now) {
            // SAFETY: after `init`, every access is atomic.
            Some(next) if peers.is_first() && !has_tasks => unsafe {
                // Passes on what the last tasks did.
                atomic::block::acquire();
                atomic::block::release();
                atomic::block::swap_if(TEAM_WORD.as_ptr(), now, next ^ flip.bits());
            },
            _ => Hardware::pause(),
        }
    }
}

/// Waits for the threads of the active team that are not gone.
///
/// # Safety
/// They all make the call.
#[inline(always)]
pub unsafe fn barrier() {
    // A thread that cancels its region meets one more barrier on its way out.
    if is_gone() {
        return;
    }
    lockstep::expect_all_lanes(MISSED);
    // SAFETY: the caller's promise.
    checked!(unsafe {
        let now = Flags::from_bits_retain(word());
        let is_cancelled = now.intersects(Flags::CANCELLED);
        crate::debug::checks::same_barrier(now.contains(Flags::BARRIERS), is_cancelled);
    });
    let threads = team::size();
    wait(count(ARRIVED, true), Flags::BARRIERS, move |now| {
        checked!(crate::debug::report::ensure(
            accounted_for(now) == now % GONE || now & Flags::REGION_CANCELLED.bits() != 0,
            c"other threads of the team miss this barrier, and have left the region",
        ));
        let is_complete = accounted_for(now) == threads;
        is_complete.then_some((now - now % GONE) & !Flags::WORKSHARE_CANCELLED.bits())
    });
}

/// Waits for the active team at its region's end, and forgets what was cancelled.
///
/// # Safety
/// The whole team makes the call.
#[inline(always)]
pub unsafe fn end_region() {
    let threads = team::size();
    lockstep::expect_all_lanes(c"a thread has aborted, or failed an assertion, in a region");
    go();
    // SAFETY: only its thread touches an entry.
    let before = u32::from(unsafe { gone().0.replace(0) } - 1) * Flags::REGIONS.bits();
    wait(before, Flags::REGIONS, move |now| {
        (now / GONE % GONE == threads).then_some(now & (Flags::BARRIERS | Flags::REGIONS).bits())
    });
}

/// Cancels a construct of the active team.
pub fn cancel(construct: Flags) {
    // SAFETY: after `init`, every access is atomic.
    unsafe { atomic::block::or(TEAM_WORD.as_ptr(), construct.bits()) };
}

pub fn is_cancelled(constructs: Flags) -> bool {
    facts::has(Facts::CANCELLATION) && word() & constructs.bits() != 0
}

/// Excuses the caller from barriers for the rest of its region.
///
/// It is counted at once, as in lockstep it gets no further until its warp has caught up.
pub fn go() {
    let was_gone = is_gone();
    let before = Flags::from_bits_retain(count(GONE, !was_gone));
    if !was_gone {
        // SAFETY: only its thread touches an entry.
        unsafe { gone().set(1 + u8::from(before.contains(Flags::REGIONS))) }
    }
}

/// Returns true once the whole team has come, or false if a cancellation keeps some away.
///
/// # Safety
/// Every thread of the active team makes the call, unless it has left a cancelled construct.
#[inline(always)]
pub unsafe fn all_come() -> bool {
    if !facts::has(Facts::CANCELLATION) && !cfg!(feature = "checked") {
        return true;
    }
    lockstep::expect_all_lanes(MISSED);
    // The weights add up to `GATES`.
    let weight = match Hardware::thread() {
        0 => GATES + 1 - team::size(),
        _ => 1,
    };
    // SAFETY: after `init`, the counter is only accessed here.
    unsafe {
        let before = atomic::block::add(GATE.as_ptr(), weight);
        // Lets a thread that sees a later construct cancelled see this gate open.
        atomic::block::fence();
        loop {
            checked!(let elsewhere = accounted_for(word()));
            let is_off = is_cancelled(Flags::CANCELLED);
            atomic::block::fence();
            if (atomic::block::load(GATE.as_ptr()) ^ before) & GATES != 0 {
                return true;
            }
            if is_off {
                atomic::block::add(GATE.as_ptr(), weight.wrapping_neg());
                return false;
            }
            checked!(crate::debug::report::ensure(
                elsewhere == 0,
                c"other threads of the team miss the barrier of this construct",
            ));
            Hardware::pause();
        }
    }
}
