//! The records through which `toolchain/host` sets an image up before its first kernel.
//!
//! The plugin drops those that an image cannot reach, so each also says what the image needs.

use core::ffi::CStr;

/// A record starts with bytes by which the host finds it in an image that is not loaded yet.
#[repr(C)]
pub struct Marked<T> {
    pub mark: [u8; 16],
    pub value: T,
}

pub trait Record: Copy {
    /// The variable's name.
    const NAME: &CStr;
    const MARK: [u8; 16];
    /// What holds until the host has written it.
    const UNSET: Self;
    const INITIAL: Marked<Self> = Marked {
        mark: Self::MARK,
        value: Self::UNSET,
    };
}

/// The runtime's heap: `words` runs of granules, and after them a cleared word of bits for each.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Heap {
    /// Its address or, where it is a part of the image, its distance from this record.
    pub start: u64,
    pub words: u32,
}

impl Heap {
    pub const BYTES_PER_WORD: usize = 1024;
    /// Granules are numbered in 32 bits.
    pub const MOST_WORDS: u32 = 1 << 25;

    pub const fn granule_bytes(self) -> usize {
        self.words as usize * Self::BYTES_PER_WORD
    }

    pub const fn bitmap_bytes(self) -> usize {
        self.words as usize * size_of::<u64>()
    }
}

impl Record for Heap {
    const NAME: &CStr = c"lanework_host_heap";
    const MARK: [u8; 16] = *b"\x9d\xf1lanework heap\xc7";
    const UNSET: Self = Self { start: 0, words: 0 };
}

/// Not 0 if `OMP_CANCELLATION` is true.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Cancellation(pub u32);

impl Record for Cancellation {
    const NAME: &CStr = c"lanework_host_cancellation";
    const MARK: [u8; 16] = *b"\x9d\xf1lanework stop\xc7";
    const UNSET: Self = Self(0);
}

/// For each of a vendor's devices, the address of an earlier image's `rpc::Client` that this one is
/// to use, or 0.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Clients(pub [u64; 64]);

impl Record for Clients {
    const NAME: &CStr = c"lanework_host_clients";
    const MARK: [u8; 16] = *b"\x9d\xf1lanework text\xc7";
    const UNSET: Self = Self([0; _]);
}

pub const NAMES: [&CStr; 3] = [Heap::NAME, Cancellation::NAME, Clients::NAME];

/// An image for NVIDIA that needs more than the driver's stack has a variable of one byte, whose
/// name is this and then the bytes for each thread.
pub const STACK_PREFIX: &CStr = c"__lanework_stack_of_";

/// The bytes of stack, on top of the frames that can be counted, for recursion, variable-length
/// arrays and code that cannot be seen.
pub const STACK_RESERVE: u32 = 16 << 10;
