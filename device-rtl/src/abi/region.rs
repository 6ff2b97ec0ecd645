//! How the body of a parallel region is called.

use core::ffi::c_void;
use core::mem::transmute;

/// A captured variable, or its address.
pub type Argument = *mut c_void;

/// `(level, thread)`: fetches the arguments with `__kmpc_get_shared_variables` and runs a body.
pub type WrapperFn = unsafe extern "C" fn(u16, i32);

/// `(to, from)`: assigns the variables of a `copyprivate` clause, given lists of their addresses.
pub type CopyFn = unsafe extern "C" fn(*mut *mut c_void, *mut *mut c_void);

/// The most variables that a region can capture.
pub const MAX_ARGUMENTS: usize = 128;

/// Hands every argument index to a macro.
macro_rules! with_indices {
    ($then:ident!($($head:tt)*)) => {
        $then!($($head)*
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
            32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60
            61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79 80 81 82 83 84 85 86 87 88 89
            90 91 92 93 94 95 96 97 98 99 100 101 102 103 104 105 106 107 108 109 110 111 112 113
            114 115 116 117 118 119 120 121 122 123 124 125 126 127)
    };
}

/// An outlined parallel region with what it captures.
#[derive(Clone, Copy)]
pub struct Region {
    /// Takes two pointers to thread ids, then each argument as a parameter of its own.
    pub body: *const c_void,
    /// Absent in kernels that were compiled as SPMD, and always with flang.
    pub wrapper: Option<WrapperFn>,
    pub arguments: *const Argument,
    pub count: usize,
}

impl Region {
    /// Runs the body on the calling thread.
    ///
    /// # Safety
    /// The fields are the compiler's, and `count` is at most `MAX_ARGUMENTS`.
    #[inline(always)]
    pub unsafe fn run(self) {
        // The runtime ignores the ids that come back to it, so they need no meaning.
        let mut ids = [0i32; 2];
        let [global, bound] = &mut ids;

        // A call must match its callee's signature, so there is one for each count.
        macro_rules! call {
            (@type $index:tt) => { Argument };
            ([$($taken:tt)*] $($rest:tt)*) => {
                if self.count == <[usize]>::len(&[$($taken),*]) {
                    type Body = unsafe extern "C" fn(*mut i32, *mut i32 $(, call!(@type $taken))*);
                    let body = transmute::<*const c_void, Body>(self.body);
                    return body(global, bound $(, *self.arguments.add($taken))*);
                }
                call!(@next [$($taken)*] $($rest)*)
            };
            (@next [$($taken:tt)*]) => {};
            (@next [$($taken:tt)*] $next:tt $($rest:tt)*) => { call!([$($taken)* $next] $($rest)*) };
        }
        // SAFETY: the body takes `count` arguments, and the array holds as many.
        unsafe {
            with_indices!(call!([]));
        }
    }

    /// Calls `visit` with the index and value of each argument.
    ///
    /// # Safety
    /// As for `run`.
    #[inline(always)]
    pub unsafe fn for_each_argument(self, mut visit: impl FnMut(u32, Argument)) {
        // Unrolled, because OpenMPOpt forwards and drops only stores at constant offsets.
        macro_rules! visit {
            ($($index:tt)*) => {$(
                if self.count == $index {
                    return;
                }
                visit($index, *self.arguments.add($index));
            )*};
        }
        // SAFETY: the array holds `count` arguments.
        unsafe {
            with_indices!(visit!());
        }
    }
}
