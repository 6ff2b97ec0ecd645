//! The OpenMP runtime that runs on the GPU. `docs/architecture.md` maps the code.
//!
//! A *lane* is a thread's place in its *warp*, a *block* is the hardware threads that share
//! memory, a *team* is those of them that run a parallel region, and the *league* is all blocks.
//!
//! A module marked `cfg(gpu)` needs the hardware. The others hold layouts and safe arithmetic,
//! which the host builds too, to test them.

#![cfg_attr(not(test), no_std)]
#![recursion_limit = "512"]
#![cfg_attr(
    gpu,
    feature(abi_unadjusted, c_variadic, core_intrinsics),
    allow(internal_features)
)]
#![cfg_attr(target_arch = "nvptx64", feature(stdarch_nvptx))]
#![cfg_attr(target_arch = "amdgpu", feature(stdarch_amdgpu))]

/// Does something in the checked runtime alone.
#[cfg(gpu)]
macro_rules! checked {
    (let $name:pat = $value:expr) => {
        #[cfg(feature = "checked")]
        let $name = $value;
    };
    ($action:expr) => {
        #[cfg(feature = "checked")]
        $action;
    };
}

/// Tells a debugger the thread's state, and perhaps what it waits for, until the block's end.
#[cfg(gpu)]
macro_rules! in_state {
    ($state:ident $(, $id:expr)?) => {
        checked!(let _previous = crate::debug::thread::enter(
            crate::abi::debug::State::$state,
            None$(.or(Some($id.addr())))?,
        ));
    };
}

pub mod abi;
#[cfg(gpu)]
mod arch;
#[cfg(gpu)]
mod common;
#[cfg(any(not(gpu), feature = "checked"))]
pub mod debug;
pub mod fortran;
pub mod lane_mask;
pub mod libc;
pub mod openmp;

/// The settings of every property test: the same cases in each run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(22),
        failure_persistence: None,
        ..Default::default()
    }
}
