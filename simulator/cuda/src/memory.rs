//! Allocations and copies.

use std::alloc;
use std::ffi::c_uint;

use lanework_machine::{Fault, Memory, Report, is_device, stop};

use crate::context::current;
use crate::stream::{StreamHandle, cuStreamSynchronize, submit_work};
use crate::{DEVICE, INVALID_VALUE, OUT_OF_MEMORY, Out, SUCCESS, Status, answer};

const DEFAULT_STREAM: StreamHandle = 0;

fn host_layout(size: usize) -> Option<alloc::Layout> {
    alloc::Layout::from_size_align(size.max(1), 256).ok()
}

fn allocate_on_host(label: &str, address: Out<*mut u8>, size: usize) -> Status {
    let Some(layout) = host_layout(size) else {
        return OUT_OF_MEMORY;
    };
    // SAFETY: the layout is not empty.
    let start = unsafe { alloc::alloc_zeroed(layout) };
    // SAFETY: only `free` releases the memory, after it has ended the registration.
    if start.is_null() || !unsafe { DEVICE.lock().memory().register_host(label, start, size) } {
        return OUT_OF_MEMORY;
    }
    answer(address, start)
}

fn free(memory: &mut Memory, address: u64) -> Result<(), Fault> {
    if address != 0
        && let Some(layout) = host_layout(memory.free(address)? as usize)
        && !is_device(address)
    {
        // SAFETY: all registered host memory came from `allocate_on_host`, with this layout.
        unsafe { alloc::dealloc(address as *mut u8, layout) };
    }
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAlloc_v2(address: Out<u64>, size: u64) -> Status {
    if size == 0 {
        return INVALID_VALUE;
    }
    let found = DEVICE
        .lock_on(current().device)
        .memory()
        .allocate("a device buffer", lanework_mapping::buffer_layout(size));
    found.map_or(OUT_OF_MEMORY, |found| answer(address, found))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocAsync(address: Out<u64>, size: u64, _stream: StreamHandle) -> Status {
    cuMemAlloc_v2(address, size)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocHost_v2(address: Out<*mut u8>, size: usize) -> Status {
    allocate_on_host("a pinned host buffer", address, size)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocHost(address: Out<*mut u8>, size: usize) -> Status {
    cuMemAllocHost_v2(address, size)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocManaged(address: Out<*mut u8>, size: usize, _flags: c_uint) -> Status {
    allocate_on_host("a managed buffer", address, size)
}

/// CUDA may wait here for all kernels, but does not promise to, so this does not.
#[unsafe(no_mangle)]
extern "C" fn cuMemFree_v2(address: u64) -> Status {
    free(DEVICE.lock().memory(), address).unwrap_or_else(|fault| stop(Report::from(fault)));
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeHost(address: u64) -> Status {
    cuMemFree_v2(address)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeAsync(address: u64, stream: StreamHandle) -> Status {
    submit_work(stream, move |memory| free(memory, address))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemGetInfo(available: Out<u64>, total: Out<u64>) -> Status {
    answer(
        available,
        DEVICE.lock_on(current().device).memory().available(),
    );
    answer(total, Memory::CAPACITY)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyHtoDAsync_v2(
    to: u64,
    from: *const u8,
    size: usize,
    stream: StreamHandle,
) -> Status {
    let is_known = || DEVICE.lock().memory().allocation(from as u64).is_some();
    if size == 0 || is_device(from as u64) || is_known() {
        return cuMemcpyDtoDAsync_v2(to, from as u64, size, stream);
    }
    // Pageable memory is staged at once, and callers rely on that.
    // SAFETY: the caller gives `size` readable bytes.
    let staged = unsafe { std::slice::from_raw_parts(from, size) }.to_vec();
    submit_work(stream, move |memory| memory.write(to, &staged))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyDtoHAsync_v2(
    to: usize,
    from: u64,
    size: usize,
    stream: StreamHandle,
) -> Status {
    // With unified addresses, the driver goes by the address and not by the function's name.
    if size == 0 || is_device(to as u64) {
        return cuMemcpyDtoDAsync_v2(to as u64, from, size, stream);
    }
    submit_work(stream, move |memory| {
        // SAFETY: the caller keeps `size` bytes writable, and leaves them alone, until the copy is done.
        memory.send(from, unsafe {
            std::slice::from_raw_parts_mut(to as *mut u8, size)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoDAsync_v2(
    to: u64,
    from: u64,
    size: usize,
    stream: StreamHandle,
) -> Status {
    if size == 0 {
        SUCCESS
    } else {
        submit_work(stream, move |memory| memory.copy(to, from, size))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyHtoD_v2(to: u64, from: *const u8, size: usize) -> Status {
    // SAFETY: the contract is the same.
    unsafe { cuMemcpyHtoDAsync_v2(to, from, size, DEFAULT_STREAM) };
    cuStreamSynchronize(DEFAULT_STREAM)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyDtoH_v2(to: usize, from: u64, size: usize) -> Status {
    // SAFETY: the contract is the same, and the copy is done before this returns.
    unsafe { cuMemcpyDtoHAsync_v2(to, from, size, DEFAULT_STREAM) };
    cuStreamSynchronize(DEFAULT_STREAM)
}

fn fill(address: u64, pattern: &[u8], count: usize, stream: StreamHandle) -> Status {
    if count.saturating_mul(pattern.len()) as u64 > Memory::CAPACITY {
        return INVALID_VALUE;
    }
    let bytes = pattern.repeat(count);
    submit_work(stream, move |memory| memory.write(address, &bytes))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8Async(
    address: u64,
    value: u8,
    count: usize,
    stream: StreamHandle,
) -> Status {
    fill(address, &[value], count, stream)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD16Async(
    address: u64,
    value: u16,
    count: usize,
    stream: StreamHandle,
) -> Status {
    fill(address, &value.to_le_bytes(), count, stream)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD32Async(
    address: u64,
    value: u32,
    count: usize,
    stream: StreamHandle,
) -> Status {
    fill(address, &value.to_le_bytes(), count, stream)
}
