//! What the host writes to an image before its first kernel. It finds each variable by name.

use core::mem::MaybeUninit;

use crate::abi::DeviceEnvironment;

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.constant")]
static mut __omp_rtl_device_environment: MaybeUninit<DeviceEnvironment> = MaybeUninit::zeroed();

pub fn device() -> DeviceEnvironment {
    // SAFETY: the host wrote it before the first launch.
    unsafe {
        (&raw const __omp_rtl_device_environment)
            .read()
            .assume_init()
    }
}
