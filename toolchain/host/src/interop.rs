//! The host's entries for `#pragma omp interop`, in front of those of libomptarget 22.
//!
//! Those abort the program at `use` or `destroy` of an object with a CUDA stream. On AMD they make
//! no object for `targetsync`, and then ignore the `depend` clause.

use core::ffi::{c_int, c_void};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering};

use crate::offload::omp_get_default_device;
use crate::{fail, function};

/// An `omp_interop_t`, which is null for none.
type Object = *mut c_void;
type Pointer = *mut c_void;

/// What the object is made for.
const TARGETSYNC: i32 = 2;
const DEFAULT_DEVICE: i32 = -1;

// The numbers of properties and of a foreign runtime, from `omp.h`.
const RUNTIME: c_int = -1;
const DEVICE: c_int = -5;
const STREAM: c_int = -9;
const CUDA: isize = 1;

/// Destroyed objects with a stream, which libomptarget cannot release, to be used again. If more
/// than these are idle at once, the rest stay until the program ends.
static SPARE: [AtomicPtr<c_void>; 256] = [const { AtomicPtr::new(null_mut()) }; 256];

unsafe extern "C" {
    fn __kmpc_omp_wait_deps(
        at: Pointer,
        thread: i32,
        count: i32,
        list: Pointer,
        _: i32,
        _: Pointer,
    );
    fn omp_get_interop_int(object: Object, property: c_int, status: &mut c_int) -> isize;
    fn omp_get_interop_ptr(object: Object, property: c_int, status: &mut c_int) -> Pointer;
}

/// Waits for the tasks that the construct depends on, and for the object's CUDA stream. Returns
/// true if it has one.
///
/// # Safety
/// The arguments are those that clang passes.
unsafe fn wait(at: Pointer, thread: i32, object: Object, count: i32, list: Pointer) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        if count != 0 {
            __kmpc_omp_wait_deps(at, thread, count, list, 0, null_mut());
        }
        if object.is_null() || omp_get_interop_int(object, RUNTIME, &mut 0) != CUDA {
            return false;
        }
        let stream = omp_get_interop_ptr(object, STREAM, &mut 0);
        if stream.is_null() {
            return false;
        }
        let synchronize: unsafe extern "C" fn(Pointer) -> c_int = function(c"cuStreamSynchronize");
        if synchronize(stream) != 0 {
            fail(c"lanework: the work in the stream of an interop object has failed\n");
        }
        true
    }
}

fn keep(object: Object) {
    // Pairs with the acquire in `take`.
    let put = |slot: &AtomicPtr<c_void>| {
        slot.compare_exchange(null_mut(), object, Ordering::Release, Ordering::Relaxed)
    };
    SPARE.iter().any(|slot| put(slot).is_ok());
}

/// Returns a spare object of `device`.
fn take(device: i32) -> Option<Object> {
    SPARE.iter().find_map(|slot| {
        let object = slot.load(Ordering::Acquire);
        // SAFETY: such an object is never released, and its device never changes.
        let fits = !object.is_null()
            && unsafe { omp_get_interop_int(object, DEVICE, &mut 0) } == device as isize;
        let claim =
            || slot.compare_exchange(object, null_mut(), Ordering::Acquire, Ordering::Relaxed);
        fits.then(claim)?.ok()
    })
}

/// # Safety
/// The arguments are those that clang passes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_interop_init(
    at: Pointer,
    thread: i32,
    object: &mut Object,
    kind: i32,
    device: i32,
    count: i32,
    list: Pointer,
    nowait: i32,
) {
    type Init = unsafe extern "C" fn(Pointer, i32, &mut Object, i32, i32, i32, Pointer, i32);
    let number = match device {
        DEFAULT_DEVICE => omp_get_default_device(),
        _ => device,
    };
    // SAFETY: the caller's promise.
    unsafe {
        if kind == TARGETSYNC
            && let Some(spare) = take(number)
        {
            wait(at, thread, null_mut(), count, list);
            return *object = spare;
        }
        function::<Init>(c"__tgt_interop_init")(
            at, thread, object, kind, device, count, list, nowait,
        )
    }
}

type Action = unsafe extern "C" fn(Pointer, i32, &mut Object, i32, i32, Pointer, i32);

/// `nowait` changes nothing, as in libomptarget.
///
/// # Safety
/// The arguments are those that clang passes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_interop_use(
    at: Pointer,
    thread: i32,
    object: &mut Object,
    device: i32,
    count: i32,
    list: Pointer,
    nowait: i32,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if !wait(at, thread, *object, count, list) {
            function::<Action>(c"__tgt_interop_use")(at, thread, object, device, 0, list, nowait);
        }
    }
}

/// # Safety
/// The arguments are those that clang passes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_interop_destroy(
    at: Pointer,
    thread: i32,
    object: &mut Object,
    device: i32,
    count: i32,
    list: Pointer,
    nowait: i32,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if wait(at, thread, *object, count, list) {
            keep(*object);
        } else {
            function::<Action>(c"__tgt_interop_destroy")(
                at, thread, object, device, 0, list, nowait,
            );
        }
    }
    *object = null_mut();
}
