//! The regions inside the outermost one. Each is run by the one thread that meets it.
//!
//! A warp's entry holds masks of the lanes that are deeper than the warp, coded as `logic::depth`
//! says. A lane changes only its own bits, so lanes come and go without waiting for each other.

use super::launch;
use crate::abi::MAX_THREADS;
use crate::arch::{self, Gpu, Hardware, Warp, atomic, shared, with_width};
use crate::lane_mask::{LaneMask, Width};
use crate::logic::depth::{self, MASKS};

shared! {
    /// For each mask, a bit for every thread; so one `LaneMask` for every warp, at either width.
    static DEEPER_LANES: [[u64; MAX_THREADS / 64]; MASKS];
}

fn mask_of_warp<W: Width>(mask: usize) -> *mut W::Bits {
    // SAFETY: `mask` is below `MASKS`, and its row has a bit for every thread.
    unsafe {
        let row = DEEPER_LANES.at(mask as u32).as_ptr();
        row.cast::<W::Bits>().add(arch::warp() as usize)
    }
}

/// # Safety
/// Every thread that runs user code calls this, and a barrier follows if its warp has others.
pub unsafe fn init() {
    for mask in 0..MASKS {
        // SAFETY: no lane is nested yet.
        with_width!(W => unsafe { mask_of_warp::<W>(mask).write(LaneMask::<W>::NONE.0) });
    }
}

fn is_in(mask: usize) -> bool {
    with_width!(W => {
        // SAFETY: `init` has run. The caller's own bit is ordered by its own `flip`.
        let lanes = LaneMask::<W>(unsafe { atomic::block::load(mask_of_warp::<W>(mask)) });
        lanes.contains(arch::lane())
    })
}

/// Flips the caller's bit in the mask that tells `depth` from `depth + 1`.
fn flip<W: Width>(depth: u32)
where
    Hardware: Warp<W>,
{
    let (mask, lane) = (depth::step_mask(depth), arch::lane());
    let together = Hardware::active_lanes();
    // SAFETY: these lanes are all here, and `sync_lanes` shows them what their first one wrote.
    unsafe {
        // Lanes seldom go deeper than one region. For that step, one atomic serves them all.
        let shallow = Hardware::ballot(together, mask == 0);
        let lanes = if mask == 0 {
            shallow
        } else {
            LaneMask::only(lane)
        };
        if lanes.first() == Some(lane) {
            atomic::block::xor(mask_of_warp::<W>(mask), lanes.0);
        }
        Hardware::sync_lanes(together);
    }
}

/// Returns true if the caller is in a nested region.
pub fn is_nested() -> bool {
    launch::may_nest() && is_in(0)
}

/// Counts the nested regions around the caller.
pub fn depth() -> u32 {
    if launch::may_nest() {
        depth::decode(is_in)
    } else {
        0
    }
}

/// Takes the caller one region deeper, and returns the depth to give to `leave`.
pub fn enter() -> u32 {
    let outside = depth::decode(is_in);
    if outside == depth::MAX {
        Hardware::fail_cheaply(c"parallel regions are nested more than 65 deep");
    }
    with_width!(W => flip::<W>(outside));
    outside
}

pub fn leave(outside: u32) {
    with_width!(W => flip::<W>(outside));
}
