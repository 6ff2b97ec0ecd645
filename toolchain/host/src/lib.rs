//! What a program needs on the host, beside libomptarget 22.
//!
//! `register` stands between the program and libomptarget, and sets each image up with the help of
//! `amd` or `nvidia`. `grid` chooses the teams of a launch, and `interop` mends that construct. All this
//! is one object file in the user's program, so it may call nothing of `core`, and so cannot panic.

#![no_std]

mod amd;
mod grid;
mod image;
mod interop;
mod nvidia;
mod offload;
mod register;
mod settings;

use core::ffi::CStr;

/// Prints `message` and ends the program.
fn fail(message: &CStr) -> ! {
    // SAFETY: the string has that many bytes.
    unsafe {
        libc::write(
            libc::STDERR_FILENO,
            message.as_ptr().cast(),
            message.count_bytes(),
        );
        libc::abort()
    }
}

/// Returns a function of libomptarget or of a driver. The kit hides this crate's namesakes.
///
/// # Safety
/// `F` is a pointer to a function of its type.
unsafe fn function<F: Copy>(name: &CStr) -> F {
    // SAFETY: the caller's promise.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        if address.is_null() {
            fail(c"lanework: a function of libomptarget or of the GPU's driver is missing\n");
        }
        (&raw const address).cast::<F>().read()
    }
}

/// Returns cleared memory for `count` values. It is never freed, as libomptarget keeps the
/// addresses that it is given even after a library is closed.
fn allocate<T>(count: usize) -> *mut T {
    // SAFETY: any size may be asked for.
    let memory = unsafe { libc::calloc(count.max(1), size_of::<T>()) };
    if memory.is_null() {
        fail(c"lanework: the host has no memory to set up the device code\n");
    }
    memory.cast()
}
