//! Gathers the lanes of a warp that arrive together, for work that they share.

use super::turns::__kmpc_syncwarp;
use crate::arch::{self, Peers};

/// Returns the lanes that make this call together.
///
/// # Safety
/// They all use the result in the same way: each method is a collective.
#[inline(always)]
pub unsafe fn gather() -> Peers {
    let lanes = arch::active_lanes();
    // SAFETY: these lanes are all here.
    unsafe { __kmpc_syncwarp(lanes.0) };
    Peers(lanes)
}

/// Keeps a kernel whose sequential code can reach this from being made SPMD.
///
/// At link time OpenMPOpt would have all threads run the code around it, and thread 0 alone make
/// the writes, which breaks whatever depends on the caller's lane. It gives up at a call of
/// `__kmpc_syncwarp`, which `gather` makes for that reason.
#[inline(always)]
pub fn forbid_conversion() {
    // SAFETY: the result is not used.
    unsafe { gather() };
}
