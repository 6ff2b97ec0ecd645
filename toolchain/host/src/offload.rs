//! libomptarget's records of a program's device code, and the routines that reach a device.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::mem::MaybeUninit;
use core::ptr::null_mut;

/// A kernel or a variable: its address on the host, and its name in an image.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Entry {
    reserved: u64,
    version: u16,
    language: u16,
    flags: u32,
    address: *mut c_void,
    name: *const c_char,
    bytes: usize,
    data: u64,
    other_address: *mut c_void,
}

impl Entry {
    /// What an image that lacks a variable has in its place.
    pub const NONE: Self = Self::variable(null_mut(), c"", 0);

    /// Has libomptarget map the bytes at `key`, which it never reads, to an image's variable.
    pub const fn variable(key: *mut c_void, name: &CStr, bytes: usize) -> Self {
        const OPENMP: u16 = 1;
        Self {
            reserved: 0,
            version: 1,
            language: OPENMP,
            flags: 0,
            address: key,
            name: name.as_ptr(),
            bytes,
            data: 0,
            other_address: null_mut(),
        }
    }

    pub fn is_none(&self) -> bool {
        self.bytes == 0
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Entries {
    first: *mut Entry,
    end: *mut Entry,
}

impl Entries {
    /// # Safety
    /// These are the compiler's entries.
    pub unsafe fn name_of(self, address: *const c_void) -> Option<&'static CStr> {
        let count = (self.end.addr() - self.first.addr()) / size_of::<Entry>();
        // SAFETY: the entries and their names last as long as their library.
        unsafe {
            let mut all = (0..count).map(|index| &*self.first.add(index));
            all.find(|it| it.address.cast_const() == address)
                .map(|it| CStr::from_ptr(it.name))
        }
    }

    /// Returns a copy with `more` at its end.
    ///
    /// # Safety
    /// These are the compiler's entries.
    pub unsafe fn with<const N: usize>(self, more: [Entry; N]) -> Self {
        let count = (self.end.addr() - self.first.addr()) / size_of::<Entry>();
        let first = crate::allocate::<Entry>(count + N);
        // SAFETY: there is room for both.
        unsafe {
            first.copy_from_nonoverlapping(self.first, count);
            first.add(count).cast::<[Entry; N]>().write(more);
            let end = first.add(count + N);
            Self { first, end }
        }
    }
}

/// The code for one kind of GPU.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DeviceImage {
    pub start: *mut u8,
    pub end: *mut u8,
    pub entries: Entries,
}

/// The device code of a program or of a shared library.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Descriptor {
    pub count: i32,
    pub images: *mut DeviceImage,
    pub entries: Entries,
}

/// The start of what the compiler tells libomptarget about a launch.
#[repr(C)]
pub struct LaunchArguments {
    version: u32,
    count: u32,
    lists: [*mut c_void; 6],
    pub trips: u64,
    flags: u64,
    /// 0 without a clause.
    pub teams: [u32; 3],
    pub threads: [u32; 3],
}

unsafe extern "C" {
    pub safe fn __tgt_rtl_init();
    pub safe fn __tgt_rtl_deinit();
    pub safe fn omp_get_num_devices() -> c_int;
    pub safe fn omp_get_default_device() -> c_int;
    pub safe fn omp_get_cancellation() -> c_int;
    /// Also loads the images that have been registered, if they are not on the device yet.
    pub safe fn omp_get_mapped_ptr(key: *const c_void, device: c_int) -> *mut c_void;
    pub safe fn omp_target_alloc(bytes: usize, device: c_int) -> *mut c_void;
    pub fn omp_target_memset(
        to: *mut c_void,
        byte: c_int,
        bytes: usize,
        device: c_int,
    ) -> *mut c_void;
    fn omp_target_memcpy(
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
        to_offset: usize,
        from_offset: usize,
        to_device: c_int,
        from_device: c_int,
    ) -> c_int;
}

/// # Safety
/// Each side has room for a `T`.
unsafe fn copy<T>(to: (*mut T, c_int), from: (*const T, c_int)) {
    // SAFETY: the caller's promise.
    let status = unsafe {
        omp_target_memcpy(
            to.0.cast(),
            from.0.cast(),
            size_of::<T>(),
            0,
            0,
            to.1,
            from.1,
        )
    };
    if status != 0 {
        crate::fail(c"lanework: cannot reach the variables of the device runtime\n");
    }
}

/// # Safety
/// `device` has a `T` at that address.
pub unsafe fn read<T>(from: *const T, device: c_int) -> T {
    let mut value = MaybeUninit::uninit();
    // SAFETY: the caller's promise. The host's number follows those of the devices.
    unsafe {
        copy((value.as_mut_ptr(), omp_get_num_devices()), (from, device));
        value.assume_init()
    }
}

/// # Safety
/// As for `read`.
pub unsafe fn write<T>(to: *mut T, device: c_int, value: T) {
    // SAFETY: the caller's promise.
    unsafe { copy((to, device), (&value, omp_get_num_devices())) }
}
