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
    }
}

/// The most arguments that fit in the workers' list, and that a body can have without the plugin.
pub const MAX_ARGUMENTS: usize = 64;

/// Most regions capture no more than this. The code for the others is in a function of its own,
/// which the link then drops unread.
const FEW_ARGUMENTS: usize = 12;

/// Hands a macro the argument indices below `FEW_ARGUMENTS`, and then the rest.
macro_rules! with_indices {
    ($then:ident!($($head:tt)*)) => {
        $then!($($head)* [0 1 2 3 4 5 6 7 8 9 10 11]
            [12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37
            38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63])
    };
}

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
///
/// As `__kmpc_parallel_60` is, this must be inlined into a body before that is inlined here.
#[cfg_attr(gpu, unsafe(link_section = "lanework.late"), inline(never))]
unsafe fn call_by_count(
    body: *const c_void,
    ids: *mut i32,
    arguments: *const Argument,
    count: usize,
) {
    // SAFETY: as in `Region::run`.
    unsafe {
        macro_rules! call_with_any {
            ([$($few:tt)*] [$($more:tt)*]) => {
                call!(body, ids, arguments, count, [] [$($few)* $($more)*])
            };
        }
        with_indices!(call_with_any!());
    }
}

/// An outlined parallel region with what it captures.
#[derive(Clone, Copy)]
pub struct Region {
    /// Takes two pointers to thread ids, then the list or each argument in it.
    pub body: *const c_void,
    pub takes_list: bool,
    /// Absent in kernels that were compiled as SPMD, and always with flang.
    pub wrapper: Option<WrapperFn>,
    pub arguments: *const Argument,
    pub count: usize,
}

impl Region {
    /// Runs the body on the calling thread.
    ///
    /// # Safety
    /// The fields are the compiler's, and `count` is at most `MAX_ARGUMENTS` unless `takes_list`.
    #[inline(always)]
    pub unsafe fn run(self) {
        type Body = unsafe extern "C" fn(*mut i32, *mut i32, *const Argument);
        // The runtime ignores the ids that come back to it, so they need no meaning.
        let mut ids = [0i32; 2];
        let ids = ids.as_mut_ptr();
        // SAFETY: `takes_list` says which parameters the body has, and the list holds `count`.
        unsafe {
            if self.takes_list {
                transmute::<*const c_void, Body>(self.body)(ids, ids.add(1), self.arguments);
            } else {
                call_by_count(self.body, ids, self.arguments, self.count);
            }
        }
    }

    /// Calls `visit` with the index and value of each argument. Returns true if it always does.
    ///
    /// # Safety
    /// The fields are the compiler's, and `count` is at most `MAX_ARGUMENTS`.
    #[inline(always)]
    pub unsafe fn all_arguments(self, visit: impl Fn(u32, Argument) -> bool + Copy) -> bool {
        // Unrolled, because OpenMPOpt forwards and drops only stores at constant offsets.
        macro_rules! visit {
            ($visit:ident, $arguments:expr, $count:expr, $([$($index:tt)*])*) => {{
                let mut all = true;
                $($(
                    if $count == $index {
                        return all;
                    }
                    // SAFETY: the array holds `count` arguments.
                    all &= $visit($index, unsafe { *$arguments.add($index) });
                )*)*
                all
            }};
        }
        macro_rules! visit_few {
            ($few:tt $more:tt) => {
                visit!(visit, self.arguments, self.count, $few)
            };
        }

        #[cfg_attr(gpu, unsafe(link_section = "lanework.late"), inline(never))]
        fn many(
            arguments: *const Argument,
            count: usize,
            visit: impl Fn(u32, Argument) -> bool,
        ) -> bool {
            with_indices!(visit!(visit, arguments, count,))
        }

        if self.count > FEW_ARGUMENTS {
            return many(self.arguments, self.count, visit);
        }
        with_indices!(visit_few!())
    }
}
