//! `core::arch::amdgpu`, plus the intrinsics that it lacks. Empty on other targets.
//!
//! Only the runtime's own crate is turned into bitcode, so nothing here may have a body that is
//! not `#[inline]`.

#![no_std]
#![cfg_attr(
    target_arch = "amdgpu",
    feature(stdarch_amdgpu, link_llvm_intrinsics),
    allow(internal_features)
)]

#[cfg(target_arch = "amdgpu")]
pub use core::arch::amdgpu::*;

#[cfg(target_arch = "amdgpu")]
unsafe extern "C" {
    /// A counter of constant frequency. Unlike `s_memrealtime`, it exists on gfx11 too.
    #[link_name = "llvm.readsteadycounter"]
    pub safe fn steady_counter() -> u64;

    /// Whether a flat address is in the scratch aperture.
    #[link_name = "llvm.amdgcn.is.private"]
    pub safe fn is_private(address: *const u8) -> bool;

    /// Waits until no more accesses are under way than `counts` allows. It must be a constant.
    #[link_name = "llvm.amdgcn.s.waitcnt"]
    pub safe fn s_waitcnt(counts: u32);

    /// The address of the running kernel's dispatch packet. Defined in `launch.ll`.
    #[link_name = "amdgpu.dispatch.packet"]
    pub safe fn dispatch_packet() -> u64;

    /// The number of workgroups along axis 0, 1 or 2. Defined in `launch.ll`.
    #[link_name = "amdgpu.workgroup.count"]
    pub safe fn workgroup_count(axis: u32) -> u32;

    /// The size of a workgroup along axis 0, 1 or 2. Defined in `launch.ll`.
    #[link_name = "amdgpu.workgroup.size"]
    pub safe fn workgroup_size(axis: u32) -> u32;
}
