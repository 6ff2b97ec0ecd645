//! Notices a lane that follows a pointer into the stack of another lane of its warp.
//!
//! All lanes of a warp share one stack window, since the code keeps it in a scalar register. So a
//! stack address gets its lane's number when it is stored where others can read it, and loses it
//! when that lane loads it again. The number sits in bits that no stack is large enough to use.

use lanework_machine::{Fault, Kind};

const SHIFT: u32 = 24;
const FIELD: u64 = 0xff << SHIFT;

fn mark(lane: usize) -> u64 {
    (lane as u64 + 1) << SHIFT
}

/// Replaces the mark `from` by `to` in each half of `bits` that points into `window`.
#[inline]
fn remark(bits: u128, window: u64, from: u64, to: u64) -> u128 {
    let half = |pointer: u64| {
        let matches = pointer >> SHIFT == (window | from) >> SHIFT;
        u128::from(if matches {
            pointer ^ from ^ to
        } else {
            pointer
        })
    };
    half((bits >> 64) as u64) << 64 | half(bits as u64)
}

#[inline]
pub fn publish(bits: u128, window: u64, lane: usize) -> u128 {
    remark(bits, window, 0, mark(lane))
}

#[inline]
pub fn reclaim(bits: u128, window: u64, lane: usize) -> u128 {
    remark(bits, window, mark(lane), 0)
}

/// Removes the mark from an address in a stack, and checks it if the stack is of this warp.
#[inline]
pub fn check(address: u64, is_own_warp: bool, lane: usize) -> Result<u64, Fault> {
    let owner = ((address & FIELD) >> SHIFT).wrapping_sub(1);
    if owner >= 64 {
        return Ok(address);
    }
    if is_own_warp && owner != lane as u64 {
        let offset = address as u32 & !FIELD as u32;
        let message = format!(
            "access to offset {offset} of the stack of lane {owner}; only its owner can reach a stack"
        );
        return Err(Fault::new(Kind::ForeignStack, message).in_lane(lane));
    }
    Ok(address & !FIELD)
}
