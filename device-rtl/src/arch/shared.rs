//! Statics of which each block has its own copy, and those that the whole GPU shares.

use core::cell::UnsafeCell;
use core::mem::MaybeUninit;

/// A variable in shared memory. It starts as garbage in every block.
#[repr(transparent)]
pub struct Shared<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: every access is unsafe, and states what orders it.
unsafe impl<T> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub const fn uninit() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    pub fn as_ptr(&self) -> *mut T {
        self.0.get().cast()
    }

    /// # Safety
    /// A write happened before this, and any that is concurrent is a `set_with_warp` of the value
    /// that is there.
    pub unsafe fn get(&self) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr().read() }
    }

    /// # Safety
    /// No other access is concurrent.
    pub unsafe fn set(&self, value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr().write(value) }
    }

    /// Stores a value that other lanes of the caller's warp may be storing too.
    ///
    /// This relies on the hardware, where such stores leave that value whatever their order.
    ///
    /// # Safety
    /// Every concurrent access is by a lane of this warp, and is either this call with the same
    /// value, or a `get` when the variable already has that value.
    pub unsafe fn set_with_warp(&self, value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr().write(value) }
    }
}

impl<T: Copy> Shared<T> {
    /// As `get`, by a read that the compiler leaves where it is. Out of a branch for thread 0, a
    /// plain one could have every warp read the first warp's entry while that is written.
    ///
    /// # Safety
    /// As for `get`, and `T` is an integer.
    pub unsafe fn get_in_place(&self) -> T {
        // SAFETY: no write of another value is concurrent, and only the block uses this memory.
        unsafe { super::atomic::block::load(self.as_ptr()) }
    }
}

impl<T, const N: usize> Shared<[T; N]> {
    /// # Safety
    /// `index` is below `N`.
    pub unsafe fn at(&self, index: u32) -> &Shared<T> {
        // SAFETY: the element exists, and `Shared` is transparent.
        unsafe { &*self.as_ptr().cast::<Shared<T>>().add(index as usize) }
    }
}

/// Declares statics in shared memory. The build moves the section to that address space.
///
/// Each has a symbol, so that files compiled without LTO end up with the same copy.
macro_rules! shared {
    ($($(#[$doc:meta])* static $name:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        #[unsafe(link_section = "lanework.shared")]
        #[unsafe(export_name = concat!("__lanework_", stringify!($name)))]
        static $name: $crate::arch::Shared<$type> = $crate::arch::Shared::uninit();
    )*};
}

/// Returns the shared memory that the launch has added after the statics.
pub fn dynamic_shared() -> *mut core::ffi::c_void {
    #[repr(C, align(16))]
    struct Start([u8; 16]);
    /// The build leaves this undefined, which is how LLVM spells such memory.
    #[unsafe(link_section = "lanework.dynamic")]
    #[unsafe(export_name = "lanework_dynamic_shared")]
    static DYNAMIC: Shared<Start> = Shared::uninit();
    DYNAMIC.as_ptr().cast()
}

/// A variable in global memory. It is all zeros when the image is loaded, and outlives kernels.
#[repr(transparent)]
pub struct Global<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: every access is unsafe, and states what orders it.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    pub const fn zeroed() -> Self {
        Self(UnsafeCell::new(MaybeUninit::zeroed()))
    }

    pub fn as_ptr(&self) -> *mut T {
        self.0.get().cast()
    }
}

/// Declares statics in global memory, of which files compiled without LTO share one copy.
macro_rules! global {
    ($($(#[$doc:meta])* static $name:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        #[unsafe(link_section = "lanework.global")]
        #[unsafe(export_name = concat!("__lanework_global_", stringify!($name)))]
        static $name: $crate::arch::Global<$type> = $crate::arch::Global::zeroed();
    )*};
}

pub(crate) use {global, shared};
