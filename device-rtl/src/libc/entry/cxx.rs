//! What C++ needs at run time. Nothing can be thrown on a GPU, so those cases stop the kernel.
//!
//! clang's headers define the forms of `new` and `delete` without an alignment, over `malloc`.
//! The same forms here serve files that are compiled without those headers.

use core::ffi::c_void;

use crate::common::console;
use crate::libc::once;
use crate::openmp::memory::{aligned, free, malloc};

type Block = *mut c_void;
type Nothrow = *const c_void;

fn or_stop(block: Block) -> Block {
    if block.is_null() {
        console::fail(c"operator new found no room on the heap");
    }
    block
}

/// Defines each operator for single objects and for arrays.
macro_rules! operators {
    ($($single:ident, $array:ident $parameters:tt -> $result:ty $body:block)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $single $parameters -> $result $body
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $array $parameters -> $result $body
    )*};
}

operators! {
    _Znwm, _Znam(bytes: usize) -> Block { or_stop(malloc(bytes.max(1))) }
    _ZnwmRKSt9nothrow_t, _ZnamRKSt9nothrow_t(bytes: usize, _: Nothrow) -> Block { malloc(bytes.max(1)) }
    _ZdlPv, _ZdaPv(block: Block) -> () { unsafe { free(block) } }
    _ZdlPvm, _ZdaPvm(block: Block, _bytes: usize) -> () { unsafe { free(block) } }
    _ZdlPvRKSt9nothrow_t, _ZdaPvRKSt9nothrow_t(block: Block, _: Nothrow) -> () { unsafe { free(block) } }

    _ZnwmSt11align_val_t, _ZnamSt11align_val_t(bytes: usize, alignment: usize) -> Block {
        or_stop(aligned::allocate(alignment, bytes))
    }
    _ZnwmSt11align_val_tRKSt9nothrow_t,
    _ZnamSt11align_val_tRKSt9nothrow_t(bytes: usize, alignment: usize, _: Nothrow) -> Block {
        aligned::allocate(alignment, bytes)
    }
    _ZdlPvSt11align_val_t, _ZdaPvSt11align_val_t(block: Block, _alignment: usize) -> () {
        unsafe { aligned::free(block) }
    }
    _ZdlPvmSt11align_val_t, _ZdaPvmSt11align_val_t(block: Block, _bytes: usize, _alignment: usize) -> () {
        unsafe { aligned::free(block) }
    }
    _ZdlPvSt11align_val_tRKSt9nothrow_t,
    _ZdaPvSt11align_val_tRKSt9nothrow_t(block: Block, _alignment: usize, _: Nothrow) -> () {
        unsafe { aligned::free(block) }
    }
}

/// `std::nothrow`
#[unsafe(no_mangle)]
static _ZSt7nothrow: u8 = 0;

/// Returns 1 in the thread that is to initialize a static local.
#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.global_argument")]
pub unsafe extern "C" fn __cxa_guard_acquire(guard: *mut once::Guard) -> i32 {
    unsafe { once::begin(guard) }.into()
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.global_argument")]
pub unsafe extern "C" fn __cxa_guard_release(guard: *mut once::Guard) {
    unsafe { once::end(guard) }
}

/// Declines to register the destructor of a static local: no kernel runs at exit that could call
/// it. Those of globals have a kernel from the compiler.
#[unsafe(no_mangle)]
pub extern "C" fn __cxa_atexit(_function: Block, _object: Block, _library: Block) -> i32 {
    -1
}

#[unsafe(no_mangle)]
static __dso_handle: u8 = 0;

/// Tells libstdc++ that `shared_ptr` must count with atomics.
#[unsafe(no_mangle)]
static __libc_single_threaded: u8 = 0;

/// The arguments of these are ignored, and are given so that the types match their callers'.
macro_rules! stops {
    ($($name:ident($($parameter:ty),*) $message:literal;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name($(_: $parameter),*) -> ! {
            console::fail($message)
        }
    )*};
}

stops! {
    __cxa_pure_virtual() c"a pure virtual function was called";
    __cxa_deleted_virtual() c"a deleted virtual function was called";
    _ZSt9terminatev() c"device code called std::terminate";
    _ZSt17__throw_bad_allocv() c"device code threw std::bad_alloc";
    _ZSt28__throw_bad_array_new_lengthv() c"device code threw std::bad_array_new_length";
    _ZSt25__throw_bad_function_callv() c"device code threw std::bad_function_call";
    _ZSt19__throw_logic_errorPKc(Block) c"device code threw std::logic_error";
    _ZSt20__throw_length_errorPKc(Block) c"device code threw std::length_error";
    _ZSt20__throw_out_of_rangePKc(Block) c"device code threw std::out_of_range";
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _ZSt24__throw_out_of_range_fmtPKcz(_format: Block, _: ...) -> ! {
    console::fail(c"device code threw std::out_of_range")
}
