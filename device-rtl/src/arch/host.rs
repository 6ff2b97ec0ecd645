//! What the host writes to an image before its first kernel. It finds each variable by name.

use core::mem::MaybeUninit;

use crate::abi::DeviceEnvironment;
use crate::abi::setup::{Cancellation, Heap, Marked, Record};

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.constant")]
static mut __omp_rtl_device_environment: MaybeUninit<DeviceEnvironment> = MaybeUninit::zeroed();

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.constant")]
static mut lanework_host_heap: Marked<Heap> = Heap::INITIAL;

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.constant")]
static mut lanework_host_cancellation: Marked<Cancellation> = Cancellation::INITIAL;

pub fn device() -> DeviceEnvironment {
    // SAFETY: the host wrote it before the first launch.
    unsafe {
        (&raw const __omp_rtl_device_environment)
            .read()
            .assume_init()
    }
}

/// Returns the heap, with its address in `start`.
#[inline(always)]
pub fn heap() -> Heap {
    // SAFETY: nothing writes it while a kernel runs.
    let mut heap = unsafe { lanework_host_heap.value };
    if cfg!(target_arch = "amdgpu") {
        heap.start += (&raw const lanework_host_heap).addr() as u64;
    }
    heap
}

pub fn allows_cancellation() -> bool {
    // SAFETY: nothing writes it while a kernel runs.
    unsafe { lanework_host_cancellation.value.0 != 0 }
}
