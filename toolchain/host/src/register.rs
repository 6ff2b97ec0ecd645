//! The calls of libomptarget that the link sends here, with `--wrap`.
//!
//! libomptarget is given a copy of the compiler's descriptor, with entries for the runtime's own
//! variables added.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use crate::image::{AMD, NVIDIA};
use crate::nvidia::Needs;
use crate::offload::{self, Descriptor, DeviceImage, Entry, LaunchArguments};
use crate::{allocate, amd, function, grid};

type Register = unsafe extern "C" fn(*mut Descriptor);
type Launch =
    unsafe extern "C" fn(*mut c_void, i64, i32, i32, *mut c_void, *mut LaunchArguments) -> i32;

/// All zeros is a value.
struct Registration {
    original: *mut Descriptor,
    copy: Descriptor,
    needs: Needs,
    has_needs: bool,
    /// Whether the needs have been met on each device.
    is_ready: [AtomicBool; 256],
    earlier: *mut Self,
}

/// A program or a library has one descriptor, and one more for each relocatable link in it.
static LATEST: AtomicPtr<Registration> = AtomicPtr::new(null_mut());
static LAUNCH: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
static mut SETTING_UP: libc::pthread_mutex_t = libc::PTHREAD_MUTEX_INITIALIZER;
static mut KNOWN: MaybeUninit<grid::Known> = MaybeUninit::zeroed();
static mut CHOOSING: libc::pthread_mutex_t = libc::PTHREAD_MUTEX_INITIALIZER;

fn registrations() -> impl Iterator<Item = &'static Registration> {
    // SAFETY: a registration is complete before it is listed, and is never freed.
    unsafe {
        let latest = LATEST.load(Ordering::Acquire).as_ref();
        core::iter::successors(latest, |it| it.earlier.as_ref())
    }
}

/// # Safety
/// The descriptor is the compiler's. The loader runs one constructor at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap___tgt_register_lib(original: *mut Descriptor) {
    // Earlier images are looked for before libomptarget has seen this one.
    offload::__tgt_rtl_init();
    // SAFETY: the caller's promise.
    unsafe {
        let own = &mut *allocate::<Registration>(1);
        let count = (*original).count as usize;
        let (images, mut for_host) = (allocate::<DeviceImage>(count), [Entry::NONE; 5]);
        for index in 0..count {
            let mut image = (*original).images.add(index).read();
            let (mut for_amd, mut for_nvidia) = ([Entry::NONE; _], [Entry::NONE; _]);
            match image.header() {
                Some(header) if header.e_machine == AMD => {
                    for_amd = amd::prepare(&mut image, &header)
                }
                Some(header) if header.e_machine == NVIDIA => for_nvidia = own.needs.note(&image),
                _ => {}
            }
            own.has_needs |= for_nvidia.iter().any(|it| !it.is_none());
            // libomptarget pairs the entries of the host and of an image by their places.
            let ([a, b], [c, d, e]) = (for_amd, for_nvidia);
            let added = [a, b, c, d, e];
            for (known, entry) in for_host.iter_mut().zip(&added) {
                if known.is_none() {
                    *known = *entry;
                }
            }
            image.entries = image.entries.with(added);
            images.add(index).write(image);
        }
        own.copy = Descriptor {
            images,
            entries: (*original).entries.with(for_host),
            ..*original
        };
        (own.original, own.earlier) = (original, LATEST.load(Ordering::Relaxed));
        let copy = &raw mut own.copy;
        own.needs
            .while_registering(|| function::<Register>(c"__tgt_register_lib")(copy));
        LATEST.store(own, Ordering::Release);
    }
    offload::__tgt_rtl_deinit();
}

/// # Safety
/// The descriptor has been registered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap___tgt_unregister_lib(original: *mut Descriptor) {
    let own = registrations().find(|it| it.original == original);
    let known = own.map_or(original, |it| (&raw const it.copy).cast_mut());
    // SAFETY: this is the descriptor that libomptarget knows, and it does not write to it.
    unsafe { function::<Register>(c"__tgt_unregister_lib")(known) }
}

/// # Safety
/// The arguments are the compiler's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap___tgt_target_kernel(
    at: *mut c_void,
    device: i64,
    teams: i32,
    threads: i32,
    kernel: *mut c_void,
    arguments: *mut LaunchArguments,
) -> i32 {
    let number = match device {
        -1 => offload::omp_get_default_device(),
        _ => device as i32,
    };
    for own in registrations().filter(|it| it.has_needs) {
        own.get_ready(number);
    }
    // SAFETY: the record is the caller's own, the mutex guards what is known, and that is the
    // function's type.
    unsafe {
        if (*arguments).teams[0] == 0 {
            libc::pthread_mutex_lock(&raw mut CHOOSING);
            let (known, all) = (&raw mut KNOWN, registrations().map(|it| *it.original));
            (*known)
                .assume_init_mut()
                .choose(&mut *arguments, (kernel, number), all);
            libc::pthread_mutex_unlock(&raw mut CHOOSING);
        }
        let mut launch = LAUNCH.load(Ordering::Relaxed);
        if launch.is_null() {
            launch = function(c"__tgt_target_kernel");
            LAUNCH.store(launch, Ordering::Relaxed);
        }
        core::mem::transmute::<*mut c_void, Launch>(launch)(
            at, device, teams, threads, kernel, arguments,
        )
    }
}

impl Registration {
    fn get_ready(&self, device: i32) {
        let Some(is_ready) = self.is_ready.get(device as usize) else {
            return;
        };
        if is_ready.load(Ordering::Acquire) || device >= offload::omp_get_num_devices() {
            return;
        }
        // SAFETY: only these two calls use the mutex.
        unsafe { libc::pthread_mutex_lock(&raw mut SETTING_UP) };
        if !is_ready.load(Ordering::Relaxed) {
            self.needs.meet(device);
            is_ready.store(true, Ordering::Release);
        }
        // SAFETY: the thread holds it.
        unsafe { libc::pthread_mutex_unlock(&raw mut SETTING_UP) };
    }
}
