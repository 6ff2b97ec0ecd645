//! Functions that libomptarget looks up but that OpenMP programs do not reach.
//! If any were missing it would ignore the whole driver.

macro_rules! unimplemented_functions {
    ($($name:ident)+) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> ! {
            lanework_machine::stop(concat!("the simulator does not implement ", stringify!($name)))
        }
    )+};
}

unimplemented_functions! {
    cuCtxEnablePeerAccess
    cuMemAddressFree
    cuMemAddressReserve
    cuMemCreate
    cuMemGetAllocationGranularity
    cuMemMap
    cuMemRelease
    cuMemSetAccess
    cuMemUnmap
    cuMemcpyPeerAsync
    cuMemsetD2D8Async
    cuMemsetD2D16Async
    cuMemsetD2D32Async
    cuOccupancyMaxPotentialBlockSize
}
