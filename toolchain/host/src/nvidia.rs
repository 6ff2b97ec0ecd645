//! Sets up an image for NVIDIA on a device, before its first kernel there. The devices that a
//! program leaves alone give it no memory.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::ptr::null_mut;

use device_rtl::abi::setup::{Cancellation, Heap, Marked, Record, STACK_PREFIX};

use crate::offload::{self, DeviceImage, Entry, omp_get_mapped_ptr, omp_target_alloc};
use crate::{fail, function, settings};

/// What the images of one descriptor need. The keys are the host's side of their variables.
pub struct Needs {
    heap_key: Marked<Heap>,
    cancellation_key: Marked<Cancellation>,
    stack_key: u8,
    stack_bytes: usize,
    /// That number as text, if an image has constructors, or else null.
    early_stack: *const c_char,
}

fn key<T>(field: &T) -> *mut c_void {
    core::ptr::from_ref(field).cast_mut().cast()
}

impl Needs {
    /// Returns the entries that the image needs.
    pub fn note(&mut self, image: &DeviceImage) -> [Entry; 3] {
        fn entry<R: Record>(image: &DeviceImage, field: &Marked<R>) -> Entry {
            let entry = Entry::variable(key(field), R::NAME, size_of_val(field));
            image.record::<R>().map_or(Entry::NONE, |_| entry)
        }
        let stack = largest_stack(image).filter(|_| settings::variable(settings::STACK).is_none());
        let stack = stack.map_or(Entry::NONE, |(bytes, name)| {
            self.stack_bytes = self.stack_bytes.max(bytes);
            if image.places(b"nvptx$device$init").next().is_some() {
                self.early_stack = name.as_ptr().wrapping_add(STACK_PREFIX.count_bytes());
            }
            Entry::variable(key(&self.stack_key), name, 1)
        });
        [
            entry(image, &self.heap_key),
            entry(image, &self.cancellation_key),
            stack,
        ]
    }

    /// Constructors run before `meet`, as their image is loaded. libomptarget takes the stack for them
    /// from its variable, when `register` makes it find its devices.
    pub fn while_registering(&self, register: impl FnOnce()) {
        if self.early_stack.is_null() {
            return register();
        }
        // SAFETY: both strings end in a zero byte.
        unsafe { libc::setenv(settings::STACK.as_ptr(), self.early_stack, 1) };
        register();
        // SAFETY: as above.
        unsafe { libc::unsetenv(settings::STACK.as_ptr()) };
    }

    pub fn meet(&self, device: c_int) {
        let find = |key| Some(omp_get_mapped_ptr(key, device)).filter(|it| !it.is_null());
        // SAFETY: each key is mapped to a variable of its type, and no kernel of the image runs yet.
        unsafe {
            if let Some(record) = find(key(&self.heap_key)) {
                let record = record.cast::<Marked<Heap>>();
                offload::write(&raw mut (*record).value, device, new_heap(device));
            }
            if let Some(record) = find(key(&self.cancellation_key)) {
                let record = record.cast::<Marked<Cancellation>>();
                offload::write(&raw mut (*record).value, device, settings::cancellation());
            }
            if let Some(mark) = find(key(&self.stack_key)) {
                // This also makes the device's context the thread's current one.
                offload::read(mark.cast::<u8>(), device);
                raise_stack(self.stack_bytes);
            }
        }
    }
}

/// Returns the bytes and the name. Without LTO, each file may have asked for another size.
fn largest_stack(image: &DeviceImage) -> Option<(usize, &CStr)> {
    let mut largest = None;
    for name in image.places(STACK_PREFIX.to_bytes()) {
        let mut end = null_mut();
        // SAFETY: the name is in a section that ends in a zero byte. The PTX has it with none after it.
        unsafe {
            let bytes =
                libc::strtoul(name.add(STACK_PREFIX.count_bytes()).cast(), &mut end, 10) as usize;
            if *end == 0 && bytes > largest.map_or(0, |(most, _)| most) {
                largest = Some((bytes, CStr::from_ptr(name.cast())));
            }
        }
    }
    largest
}

/// If the device has no room, the runtime makes do with the driver's heap.
fn new_heap(device: c_int) -> Heap {
    let heap = settings::heap();
    let memory = omp_target_alloc(heap.granule_bytes() + heap.bitmap_bytes(), device);
    if memory.is_null() {
        return Heap::UNSET;
    }
    // SAFETY: the bitmap is the end of that memory.
    unsafe {
        offload::omp_target_memset(
            memory.wrapping_byte_add(heap.granule_bytes()),
            0,
            heap.bitmap_bytes(),
            device,
        )
    };
    Heap {
        start: memory.addr() as u64,
        ..heap
    }
}

/// # Safety
/// The thread has a current context of CUDA.
unsafe fn raise_stack(bytes: usize) {
    const STACK: c_int = 0;
    // SAFETY: these are the functions' types.
    let is_raised = unsafe {
        let get: unsafe extern "C" fn(&mut usize, c_int) -> c_int = function(c"cuCtxGetLimit");
        let set: unsafe extern "C" fn(c_int, usize) -> c_int = function(c"cuCtxSetLimit");
        let mut now = 0;
        get(&mut now, STACK) == 0 && (now >= bytes || set(STACK, bytes) == 0)
    };
    if !is_raised {
        fail(c"lanework: the GPU has no room for its threads' stacks: ask for less with LIBOMPTARGET_STACK_SIZE\n");
    }
}
