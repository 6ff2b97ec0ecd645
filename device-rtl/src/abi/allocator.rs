//! The allocators, memory spaces and traits of `omp.h`.

use static_assertions::const_assert_eq;

/// `omp_allocator_handle_t`
pub type Handle = usize;

pub mod handle {
    use super::Handle;

    pub const NULL: Handle = 0;
    pub const DEFAULT: Handle = 1;
    /// The three after the default are of large capacity, constant and of high bandwidth.
    pub const HIGH_BANDWIDTH: Handle = 4;
    /// The three after this are for a contention group, a team and a thread.
    pub const LOW_LATENCY: Handle = 5;
    pub const THREAD: Handle = 8;
    pub const DEVICE: Handle = 102;
}

pub mod space {
    pub const LARGE_CAPACITY: usize = 1;
    pub const HIGH_BANDWIDTH: usize = 3;
    pub const LOW_LATENCY: usize = 4;
    pub const DEFAULT: usize = 99;
    pub const DEVICE: usize = 102;
}

/// `omp_alloctrait_t`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Trait {
    pub key: u32,
    pub value: usize,
}

const_assert_eq!(size_of::<Trait>(), 16);

pub mod key {
    pub const SYNC_HINT: u32 = 1;
    pub const ALIGNMENT: u32 = 2;
    pub const ACCESS: u32 = 3;
    pub const POOL_SIZE: u32 = 4;
    pub const FALLBACK: u32 = 5;
    pub const FALLBACK_DATA: u32 = 6;
    /// From here on, the keys say where pages go among memories. A GPU has one, never paged out.
    pub const PINNED: u32 = 7;
    pub const PART_SIZE: u32 = 14;
}

pub mod value {
    pub const DEVICE: usize = 7;
    pub const DEFAULT_MEMORY_FALLBACK: usize = 11;
    pub const NULL_FALLBACK: usize = 12;
    pub const ABORT_FALLBACK: usize = 13;
    pub const ALLOCATOR_FALLBACK: usize = 14;
    pub const ALL: usize = 19;
    pub const DEFAULT: usize = usize::MAX;
}
