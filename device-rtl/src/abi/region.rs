//! How the body of a parallel region is called.

use core::ffi::c_void;
use core::mem::transmute;

use bitflags::bitflags;

/// A captured variable, or its address.
pub type Argument = *mut c_void;

/// `(level, thread)`: fetches the arguments with `__kmpc_get_shared_variables` and runs a body.
pub type WrapperFn = unsafe extern "C" fn(u16, i32);

/// `(to, from)`: assigns the variables of a `copyprivate` clause, given lists of their addresses.
pub type CopyFn = unsafe extern "C" fn(*mut *mut c_void, *mut *mut c_void);

bitflags! {
    /// The last argument of `__kmpc_parallel_60`.
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct RegionFlags: u32 {
        /// `num_threads` has the modifier `strict`. clang 22 never sets this.
        const STRICT = 1;
        /// The plugin sets this: the body takes the list of its arguments as one parameter.
        const TAKES_LIST = 2;
        /// The plugin sets this: all threads of a converted kernel's block make the call.
        const BY_BLOCK = 4;
        /// The plugin sets this: in an SPMD kernel, each thread that makes the call runs the region
        /// alone.
        const ALONE = 8;
    }
}

/// The most arguments that fit in the workers' list, and that a body can have without the plugin.
pub const MAX_ARGUMENTS: usize = 64;

/// Calls the body with the arguments in brackets, or with as many more as it takes.
///
/// A call must match its callee's signature, so there is one for each count.
macro_rules! call {
    (@type $index:tt) => { Argument };
    ($body:ident, $ids:ident, $arguments:ident, $count:ident, [$($taken:tt)*] [$($next:tt $($rest:tt)*)?]) => {
        if $count == <[usize]>::len(&[$($taken),*]) {
            type Body = unsafe extern "C" fn(*mut i32, *mut i32 $(, call!(@type $taken))*);
            let body = transmute::<*const c_void, Body>($body);
            return body($ids, $ids.add(1) $(, *$arguments.add($taken))*);
        }
        call!(@next $body, $ids, $arguments, $count, [$($taken)*] [$($next $($rest)*)?])
    };
    (@next $($name:ident,)* [$($taken:tt)*] []) => {};
    (@next $($name:ident,)* [$($taken:tt)*] [$next:tt $($rest:tt)*]) => {
        call!($($name,)* [$($taken)* $next] [$($rest)*])
    };
}

/// Calls a body that the plugin has not seen.
#[cfg_attr(gpu, unsafe(link_section = "lanework.noinline"), inline(never))]
unsafe fn call_by_count(
    body: *const c_void,
    ids: *mut i32,
    arguments: *const Argument,
    count: usize,
) {
    // SAFETY: as in `Region::run`.
    unsafe {
        call!(body, ids, arguments, count, [] [
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62
            63
        ]);
    }
}

/// An outlined parallel region with what it captures.
#[derive(Clone, Copy)]
pub struct Region {
    /// Takes two pointers to thread ids, then the list or each argument in it.
    pub body: *const c_void,
    pub flags: RegionFlags,
    /// Absent in kernels that were compiled as SPMD, and always with flang.
    pub wrapper: Option<WrapperFn>,
    pub arguments: *const Argument,
    pub count: usize,
}

impl Region {
    /// Runs the body on the calling thread.
    ///
    /// # Safety
    /// The fields are the compiler's, and `count` is at most `MAX_ARGUMENTS` without `TAKES_LIST`.
    #[inline(always)]
    pub unsafe fn run(self) {
        type Body = unsafe extern "C" fn(*mut i32, *mut i32, *const Argument);
        // The runtime ignores the ids that come back to it, so they need no meaning.
        let mut ids = [0i32; 2];
        let ids = ids.as_mut_ptr();
        // SAFETY: the flag says which parameters the body has, and the list holds `count`.
        unsafe {
            if self.flags.contains(RegionFlags::TAKES_LIST) {
                transmute::<*const c_void, Body>(self.body)(ids, ids.add(1), self.arguments);
            } else {
                call_by_count(self.body, ids, self.arguments, self.count);
            }
        }
    }
}
