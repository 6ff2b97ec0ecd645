//! Names device buffers after the variables that they hold.
//!
//! A driver is told only sizes. A program built with `-g` does pass names to libomptarget, so the
//! launcher preloads the driver, and the functions here see those calls on their way. Each notes
//! which of its items will need a buffer, and the allocations that follow in the same thread take
//! their names in order. If a size does not fit, the rest stay unnamed.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;

use lanework_machine::{Layout, Variable, stop};

const LIBRARY: &CStr = c"libomptarget.so.22.1";
const DEFAULT_DEVICE: i64 = -1;

/// Bits of an item's map type.
const POINTER_AND_OBJECT: u64 = 0x10;
const PRIVATE: u64 = 0x80;
const LITERAL: u64 = 0x100;
const ATTACH: u64 = 0x4000;
const MEMBER_OF: u64 = 0xffff << 48;

/// libomptarget pads the front of part of a structure by less than this, to keep its alignment.
const MAX_PADDING: u64 = 16;

struct Expected {
    name: String,
    host: Range<u64>,
}

thread_local! {
    static EXPECTED: RefCell<VecDeque<Expected>> = const { RefCell::new(VecDeque::new()) };
}

/// Describes the device buffer that the calling thread is allocating.
pub fn buffer_layout(size: u64) -> Layout {
    let next = |expected: &RefCell<VecDeque<Expected>>| {
        let mut expected = expected.borrow_mut();
        let Expected { name, host } = expected.pop_front()?;
        let used = host.end - host.start;
        let Some(offset) = size
            .checked_sub(used)
            .filter(|&padding| padding < MAX_PADDING)
        else {
            expected.clear();
            return None;
        };
        (!name.is_empty()).then_some(Variable {
            name,
            offset,
            size: used,
        })
    };
    // Exit handlers run after the thread's own storage is gone.
    let variables = EXPECTED.try_with(next).ok().flatten().into_iter().collect();
    Layout {
        size,
        variables,
        complete: false,
    }
}

/// The lists that describe a construct's items.
#[derive(Clone, Copy)]
struct Items {
    count: u32,
    starts: *const u64,
    sizes: *const u64,
    types: *const u64,
    /// Each is `;name;file;line;column;;`.
    names: *const *const c_char,
    mappers: *const *const c_void,
}

/// The start of LLVM's `KernelArgsTy`.
#[repr(C)]
struct KernelArguments {
    version: u32,
    count: u32,
    bases: *const u64,
    starts: *const u64,
    sizes: *const u64,
    types: *const u64,
    names: *const *const c_char,
    mappers: *const *const c_void,
}

/// Finds libomptarget's own function.
///
/// # Safety
/// `F` is a pointer to a function of the right type.
unsafe fn original<F: Copy>(name: &CStr) -> F {
    // SAFETY: the names are C strings, and the library is only opened if it is loaded already.
    unsafe {
        let mut found = libc::dlsym(libc::RTLD_NEXT, name.as_ptr());
        if found.is_null() {
            // A plug-in that was opened privately has a libomptarget that is private too.
            let library = libc::dlopen(LIBRARY.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            if !library.is_null() {
                found = libc::dlsym(library, name.as_ptr());
            }
        }
        if found.is_null() {
            stop(format!("cannot find {name:?} in {LIBRARY:?}"));
        }
        std::mem::transmute_copy(&found)
    }
}

impl Items {
    /// The items that are not on the device yet and will get a buffer, in order.
    ///
    /// # Safety
    /// The lists are those that the compiler made for a call.
    unsafe fn unmapped(self, device: c_int) -> VecDeque<Expected> {
        let mut found = VecDeque::<Expected>::new();
        // SAFETY: each list that is not null has `count` entries, and the function has this type.
        unsafe {
            let is_present: extern "C" fn(u64, c_int) -> c_int = original(c"omp_target_is_present");
            for index in 0..self.count as usize {
                // A mapper adds items that cannot be seen from here.
                if !self.mappers.is_null() && !self.mappers.add(index).read().is_null() {
                    break;
                }
                let [start, size, kind] =
                    [self.starts, self.sizes, self.types].map(|list| *list.add(index));
                let is_member = kind & MEMBER_OF != 0 && kind & POINTER_AND_OBJECT == 0;
                let is_listed = found.iter().any(|earlier| earlier.host.contains(&start));
                if size == 0
                    || kind & (PRIVATE | LITERAL | ATTACH) != 0
                    || is_member
                    || is_listed
                    || is_present(start, device) != 0
                {
                    continue;
                }
                let text = self
                    .names
                    .add(index)
                    .read()
                    .as_ref()
                    .map(|text| CStr::from_ptr(text).to_string_lossy());
                let name = text
                    .as_ref()
                    .and_then(|text| text.split(';').nth(1))
                    .filter(|&name| name != "unknown");
                found.push_back(Expected {
                    name: name.unwrap_or_default().into(),
                    host: start..start.saturating_add(size),
                });
            }
        }
        found
    }

    /// Makes a call that maps these items.
    ///
    /// # Safety
    /// As for [`Self::unmapped`].
    unsafe fn during<T>(self, device: i64, call: impl FnOnce() -> T) -> T {
        if self.names.is_null() || device < DEFAULT_DEVICE {
            return call();
        }
        let device = match device {
            // SAFETY: the function has this type.
            DEFAULT_DEVICE => unsafe {
                original::<extern "C" fn() -> c_int>(c"omp_get_default_device")()
            },
            _ => device as c_int,
        };
        // SAFETY: the caller vouches for the lists.
        let unmapped = unsafe { self.unmapped(device) };
        let _ = EXPECTED.try_with(|expected| expected.replace(unmapped));
        let result = call();
        let _ = EXPECTED.try_with(RefCell::take);
        result
    }
}

type Pointer = *const c_void;

/// Exports a function that calls libomptarget's own while `$items` are expected.
macro_rules! intercept {
    ($name:ident($($argument:ident: $type:ty),+) -> $result:ty, $device:ident, $items:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),+) -> $result {
            // SAFETY: the compiler made the arguments, for a function of this name and type.
            unsafe {
                let name = CStr::from_bytes_with_nul_unchecked(concat!(stringify!($name), "\0").as_bytes());
                let function: unsafe extern "C" fn($($type),+) -> $result = original(name);
                $items.during($device, || function($($argument),+))
            }
        }
    };
}

intercept!(
    __tgt_target_kernel(
        place: Pointer, device: i64, teams: i32, threads: i32, region: Pointer,
        arguments: *const KernelArguments
    ) -> c_int,
    device,
    {
        let KernelArguments { count, starts, sizes, types, names, mappers, .. } = *arguments;
        Items { count, starts, sizes, types, names, mappers }
    }
);

intercept!(
    __tgt_target_data_begin_mapper(
        place: Pointer, device: i64, count: u32, bases: Pointer, starts: *const u64,
        sizes: *const u64, types: *const u64, names: *const *const c_char, mappers: *const Pointer
    ) -> (),
    device,
    Items { count, starts, sizes, types, names, mappers }
);

intercept!(
    __tgt_target_data_begin_nowait_mapper(
        place: Pointer, device: i64, count: u32, bases: Pointer, starts: *const u64,
        sizes: *const u64, types: *const u64, names: *const *const c_char, mappers: *const Pointer,
        dependence_count: i32, dependences: Pointer, unaliased_count: i32, unaliased: Pointer
    ) -> (),
    device,
    Items { count, starts, sizes, types, names, mappers }
);
