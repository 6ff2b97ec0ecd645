//! Sets up an image for AMD by changing a copy of its file, so that even its constructors have
//! their stack and heap, and can print.

use core::ffi::c_void;
use core::mem::offset_of;

use device_rtl::abi::DeviceEnvironment;
use device_rtl::abi::rpc::{CLIENT_NAME, Client};
use device_rtl::abi::setup::{Cancellation, Clients, Heap, Marked, Record, STACK_RESERVE};
use libc::{Elf64_Ehdr, Elf64_Phdr, PF_W, PT_LOAD};

use crate::offload::{self, DeviceImage, Entry, omp_get_mapped_ptr, omp_get_num_devices};
use crate::{allocate, fail, function, settings};

const PAGE: u64 = 4096;

/// Returns the entries that the image needs.
///
/// # Safety
/// The image is a sound ELF file with this header.
pub unsafe fn prepare(image: &mut DeviceImage, header: &Elf64_Ehdr) -> [Entry; 2] {
    let clients = image.record::<Clients>().map(|_| earlier_clients());
    let earlier = clients.filter(|it| it.0.iter().any(|&address| address != 0));
    // SAFETY: the copy has the image's length, and each record is whole.
    unsafe {
        let (length, copy) = (image.length(), allocate::<u8>(image.length()));
        copy.copy_from_nonoverlapping(image.start, length);
        (image.start, image.end) = (copy, copy.add(length));
        if settings::variable(settings::STACK).is_none() {
            add_stacks(image, header);
        }
        if let Some(record) = image.record::<Heap>() {
            set(image, add_heap(image, header, record));
        }
        if image.record::<Cancellation>().is_some() {
            set(image, settings::cancellation());
        }
        if let Some(earlier) = earlier {
            set(image, earlier);
            // For a client under its own name, libomptarget would stop serving the earlier one.
            image
                .places(CLIENT_NAME.to_bytes())
                .for_each(|name| name.write(b'.'));
        }
    }
    if clients.is_none() || earlier.is_some() {
        return [Entry::NONE; _];
    }
    let (client, environment) = keys();
    [
        Entry::variable(client, CLIENT_NAME, size_of::<Client>()),
        Entry::variable(
            environment,
            c"__omp_rtl_device_environment",
            size_of::<DeviceEnvironment>(),
        ),
    ]
}

/// # Safety
/// The image can be written.
unsafe fn set<R: Record>(image: &DeviceImage, value: R) {
    if let Some(record) = image.record::<R>() {
        // SAFETY: the record is whole.
        unsafe {
            record
                .add(offset_of!(Marked<R>, value))
                .cast::<R>()
                .write_unaligned(value)
        }
    }
}

/// A kernel whose stack the compiler cannot bound would get one size from libomptarget, even if the
/// frames that are known take more. This has it ask for those and a reserve, as a bound.
///
/// # Safety
/// The image can be written.
unsafe fn add_stacks(image: &DeviceImage, header: &Elf64_Ehdr) {
    /// The places in a kernel's descriptor of the stack's size and of its properties.
    const STACK: usize = 4;
    const PROPERTIES: usize = 56;
    const IS_UNBOUNDED: u16 = 1 << 11;
    /// What the lanes of a warp of 64 can address.
    const MOST_BYTES: u32 = 131_056;
    // SAFETY: each such symbol is a descriptor, and is aligned as the copy is.
    unsafe {
        image.for_each_symbol(header, |name, descriptor| {
            let properties = descriptor.wrapping_add(PROPERTIES).cast::<u16>();
            if matches!(name, [.., b'.', b'k', b'd']) && *properties & IS_UNBOUNDED != 0 {
                let bytes = descriptor.add(STACK).cast::<u32>();
                *bytes = (*bytes + STACK_RESERVE).min(MOST_BYTES).max(*bytes);
                *properties &= !IS_UNBOUNDED;
            }
        });
    }
}

/// Lengthens the last segment, whose end the loader fills with zeros on each device that it uses.
///
/// # Safety
/// The image can be written, and has the heap's record at `record`.
unsafe fn add_heap(image: &DeviceImage, header: &Elf64_Ehdr, record: *mut u8) -> Heap {
    let offset = (record.addr() - image.start.addr()) as u64;
    // SAFETY: the table is in the image, and aligned as the copy is.
    let table = unsafe {
        let first = image
            .start
            .add(header.e_phoff as usize)
            .cast::<Elf64_Phdr>();
        core::slice::from_raw_parts_mut(first, header.e_phnum.into())
    };
    let (mut address, mut last) = (None, None);
    for segment in table.iter_mut().filter(|it| it.p_type == PT_LOAD) {
        if offset.wrapping_sub(segment.p_offset) < segment.p_filesz {
            address = Some(segment.p_vaddr + offset - segment.p_offset);
        }
        last = Some(segment);
    }
    let (Some(address), Some(last)) = (address, last.filter(|it| it.p_flags & PF_W != 0)) else {
        fail(c"lanework: the image for AMD does not end in its variables: link it without a linker script\n");
    };
    let (heap, start) = (
        settings::heap(),
        (last.p_vaddr + last.p_memsz).next_multiple_of(PAGE),
    );
    last.p_memsz = start - last.p_vaddr + (heap.granule_bytes() + heap.bitmap_bytes()) as u64;
    Heap {
        start: start - address,
        ..heap
    }
}

/// Returns the host's addresses for the client and the environment of the first image that prints.
/// They are in libomptarget's code, so all libraries agree on them and no program maps them.
fn keys() -> (*mut c_void, *mut c_void) {
    // SAFETY: the function is not called.
    let client: *mut c_void = unsafe { function(c"__tgt_rtl_init") };
    (client, client.wrapping_byte_add(size_of::<Client>()))
}

fn earlier_clients() -> Clients {
    let (mut clients, keys) = (Clients::UNSET, keys());
    for device in 0..omp_get_num_devices() {
        let client = omp_get_mapped_ptr(keys.0, device);
        if !client.is_null() {
            let environment = omp_get_mapped_ptr(keys.1, device).cast::<DeviceEnvironment>();
            // SAFETY: an image has both entries or neither.
            let number = unsafe { offload::read(environment, device) }.device_num;
            match clients.0.get_mut(number as usize) {
                Some(slot) => *slot = client.addr() as u64,
                None => fail(c"lanework: several images can print on 64 GPUs at most\n"),
            }
        }
    }
    clients
}
