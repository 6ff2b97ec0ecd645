//! `core::arch::nvptx`, plus the intrinsics that it lacks. Empty on other targets.
//!
//! Only the runtime's own crate is turned into bitcode, so nothing here may have a body that is
//! not `#[inline]`.

#![no_std]
#![cfg_attr(
    target_arch = "nvptx64",
    feature(stdarch_nvptx, link_llvm_intrinsics, asm_experimental_arch),
    allow(internal_features)
)]

#[cfg(target_arch = "nvptx64")]
pub use core::arch::nvptx::*;

#[cfg(target_arch = "nvptx64")]
unsafe extern "C" {
    /// `%globaltimer`: nanoseconds.
    #[link_name = "llvm.nvvm.read.ptx.sreg.globaltimer"]
    pub safe fn globaltimer() -> u64;

    /// `%gridid`, or its low half.
    #[link_name = "llvm.nvvm.read.ptx.sreg.gridid"]
    pub safe fn gridid() -> u32;

    /// `%laneid`
    #[link_name = "llvm.nvvm.read.ptx.sreg.laneid"]
    pub safe fn laneid() -> u32;

    /// `isspacep.local`
    #[link_name = "llvm.nvvm.isspacep.local"]
    pub safe fn isspacep_local(address: *const u8) -> bool;

    /// `activemask.b32`
    #[link_name = "llvm.nvvm.activemask"]
    pub safe fn activemask() -> u32;
    #[link_name = "llvm.nvvm.nanosleep"]
    pub safe fn nanosleep(nanoseconds: u32);

    /// `vote.sync.ballot.b32`. Every live lane in `mask` must make the call.
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    pub fn vote_ballot_sync(mask: u32, vote: bool) -> u32;

    /// `shfl.sync.idx.b32`. Every live lane in `mask` must make the call.
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    pub fn shfl_sync_idx(mask: u32, word: u32, lane: u32, last_lane: u32) -> u32;

    /// `shfl.sync.down.b32`. Every live lane in `mask` must make the call.
    #[link_name = "llvm.nvvm.shfl.sync.down.i32"]
    pub fn shfl_sync_down(mask: u32, word: u32, delta: u32, last_lane: u32) -> u32;

    /// `bar.warp.sync`. Every live lane in `mask` must make the call.
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    pub fn bar_warp_sync(mask: u32);

    /// `barrier.sync id`. Every live thread of the block must make the call, from anywhere.
    #[link_name = "llvm.nvvm.barrier.cta.sync.all"]
    pub fn barrier_sync(id: u32);

    /// `barrier.sync id, threads`. Whole warps of that many threads must make the call.
    #[link_name = "llvm.nvvm.barrier.cta.sync.count"]
    pub fn barrier_sync_count(id: u32, threads: u32);
}

/// `mov.b64` of two halves, for which LLVM emits four instructions.
#[cfg(target_arch = "nvptx64")]
#[inline]
pub fn pack_b64(low: u32, high: u32) -> u64 {
    let value;
    // SAFETY: touches only these registers.
    unsafe {
        core::arch::asm!(
            "mov.b64 {}, {{{}, {}}};",
            out(reg64) value,
            in(reg32) low,
            in(reg32) high,
            options(pure, nomem, nostack),
        );
    }
    value
}

/// `mov.b64` into two halves.
#[cfg(target_arch = "nvptx64")]
#[inline]
pub fn unpack_b64(value: u64) -> (u32, u32) {
    let (low, high);
    // SAFETY: touches only these registers.
    unsafe {
        core::arch::asm!(
            "mov.b64 {{{}, {}}}, {};",
            out(reg32) low,
            out(reg32) high,
            in(reg64) value,
            options(pure, nomem, nostack),
        );
    }
    (low, high)
}
