//! Gathers the lanes of a warp that arrive together, for work that they share.

use crate::arch::{self, Peers};

/// Returns the lanes that make this call together.
///
/// # Safety
/// They all use the result in the same way: each method is a collective.
#[inline(always)]
pub unsafe fn gather() -> Peers {
    let peers = Peers(arch::active_lanes());
    peers.sync();
    peers
}
