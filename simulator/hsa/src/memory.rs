//! Memory pools and copies.

use std::alloc::{self, Layout as HostLayout};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::slice;

use lanework_machine::{Command, Fault, Memory, Report, is_device, stop};
use parking_lot::Mutex;

use crate::agent::{agents, device_of};
use crate::signal::Handle;
use crate::{DEVICE, Info, Out, Status, Visitor, unimplemented, visit};

const HOST_POOL: u64 = 1;
const ARGUMENT_POOL: u64 = 2;
const SHARED_POOL: u64 = 3;
// A GPU's own pool has the handle of its agent.

const PAGE: usize = 4096;

/// The blocks of the two host pools, by address.
static HOST_BLOCKS: Mutex<BTreeMap<u64, HostLayout>> = Mutex::new(BTreeMap::new());

fn succeed(result: Result<impl Sized, Fault>) -> Status {
    result.map_or_else(|fault| stop(Report::from(fault)), |_| Status::SUCCESS)
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_agent_iterate_memory_pools(
    agent: u64,
    visitor: Visitor,
    data: *mut c_void,
) -> Status {
    visit(
        &if device_of(agent).is_some() {
            [agent, SHARED_POOL]
        } else {
            [HOST_POOL, ARGUMENT_POOL]
        },
        visitor,
        data,
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_memory_pool_get_info(
    pool: u64,
    attribute: u32,
    value: Out<c_void>,
) -> Status {
    const SEGMENT: u32 = 0;
    const FLAGS: u32 = 1;
    const SIZE: u32 = 2;
    const CAN_ALLOCATE: u32 = 5;
    const GRANULE: u32 = 6;
    const ALIGNMENT: u32 = 7;
    const ACCESSIBLE_BY_ALL: u32 = 15;
    const FOR_ARGUMENTS: u32 = 1;
    const FINE_GRAINED: u32 = 2;
    const COARSE_GRAINED: u32 = 4;
    value.answer(match (attribute, pool) {
        (SEGMENT, SHARED_POOL) => Info::Word(3),
        (SEGMENT, _) | (FLAGS, SHARED_POOL) => Info::Word(0),
        (FLAGS, HOST_POOL) => Info::Word(FINE_GRAINED),
        (FLAGS, ARGUMENT_POOL) => Info::Word(FINE_GRAINED | FOR_ARGUMENTS),
        (FLAGS, _) => Info::Word(COARSE_GRAINED),
        (SIZE, SHARED_POOL) => Info::Long(lanework_amdgcn::MAX_SHARED_BYTES.into()),
        (SIZE, _) => Info::Long(Memory::CAPACITY),
        (CAN_ALLOCATE, _) => Info::Flag(pool != SHARED_POOL),
        (GRANULE | ALIGNMENT, _) => Info::Long(PAGE as u64),
        (ACCESSIBLE_BY_ALL, _) => Info::Flag(pool == HOST_POOL || pool == ARGUMENT_POOL),
        _ => unimplemented(format_args!(
            "attribute {attribute} of hsa_amd_memory_pool_get_info"
        )),
    })
}

/// The only attribute that is known says whether access is never (0) or always (1) allowed.
#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_agent_memory_pool_get_info(
    agent: u64,
    pool: u64,
    attribute: u32,
    value: Out<c_void>,
) -> Status {
    if attribute != 0 {
        unimplemented(format_args!(
            "attribute {attribute} of hsa_amd_agent_memory_pool_get_info"
        ));
    }
    value.answer(Info::Word(
        match pool {
            HOST_POOL | ARGUMENT_POOL => true,
            SHARED_POOL => device_of(agent).is_some(),
            _ => pool == agent,
        }
        .into(),
    ))
}

/// An agent can reach from the start each pool that it ever may.
#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_agents_allow_access(
    _agent_count: u32,
    _agents: *const u64,
    _flags: *const u32,
    _address: u64,
) -> Status {
    Status::SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_memory_pool_allocate(
    pool: u64,
    size: usize,
    _flags: u32,
    address: Out<u64>,
) -> Status {
    let allocated = match pool {
        _ if size == 0 => return Status::INVALID_ARGUMENT,
        _ if let Some(device) = device_of(pool) => DEVICE.lock_on(device).memory().allocate(
            "a device buffer",
            lanework_mapping::buffer_layout(size as u64),
        ),
        HOST_POOL => allocate_on_host("a pinned host buffer", size),
        // The compiler widens loads of arguments up to the segment's alignment.
        ARGUMENT_POOL => allocate_on_host("the kernel's arguments", size.next_multiple_of(16)),
        _ => return Status::INVALID_ARGUMENT,
    };
    allocated.map_or(Status::OUT_OF_RESOURCES, |allocated| address.put(allocated))
}

fn allocate_on_host(label: &str, size: usize) -> Option<u64> {
    let layout = HostLayout::from_size_align(size, PAGE).ok()?;
    // SAFETY: the only caller has refused a size of zero.
    let start = std::ptr::NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?.as_ptr();
    HOST_BLOCKS.lock().insert(start as u64, layout);
    // SAFETY: `hsa_amd_memory_pool_free` ends the registration before it frees the block.
    unsafe { DEVICE.lock().memory().register_host(label, start, size) }.then_some(start as u64)
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_memory_pool_free(address: u64) -> Status {
    if address == 0 {
        return Status::SUCCESS;
    }
    let status = succeed(DEVICE.lock().memory().free(address));
    if let Some(layout) = HOST_BLOCKS.lock().remove(&address) {
        // SAFETY: the block was allocated with this layout, and kernels can no longer reach it.
        unsafe { alloc::dealloc(address as *mut u8, layout) };
    }
    status
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_amd_memory_lock(
    start: *mut u8,
    size: usize,
    _agents: *const u64,
    _agent_count: i32,
    address: Out<*mut u8>,
) -> Status {
    // SAFETY: the caller keeps the memory until it unlocks it.
    if !unsafe {
        DEVICE
            .lock()
            .memory()
            .register_host("locked host memory", start, size)
    } {
        unimplemented("hsa_amd_memory_lock for memory that is already locked");
    }
    address.put(start)
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_memory_unlock(address: u64) -> Status {
    succeed(DEVICE.lock().memory().free(address))
}

/// The first fields of `hsa_amd_pointer_info_t`.
#[repr(C)]
pub struct PointerInfo {
    size: u32,
    kind: u32,
    device_base: u64,
    host_base: u64,
    bytes: u64,
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_pointer_info(
    address: u64,
    info: Out<PointerInfo>,
    allocate: Option<extern "C" fn(usize) -> *mut u64>,
    agent_count: Out<u32>,
    accessors: Out<*mut u64>,
) -> Status {
    const UNKNOWN: u32 = 0;
    const ALLOCATED: u32 = 1;
    const LOCKED: u32 = 2;
    let allocation = DEVICE.lock().memory().allocation(address);
    let (base, bytes) = allocation.unwrap_or_default();
    if let Some(allocate) = allocate.filter(|_| !agent_count.0.is_null() && !accessors.0.is_null())
    {
        let owner = DEVICE.lock().memory().owner(address);
        let reaching = allocation.map_or(Vec::new(), |_| agents(owner));
        let list = allocate(size_of::<u64>() * reaching.len().max(1));
        if list.is_null() {
            return Status::OUT_OF_RESOURCES;
        }
        // SAFETY: the caller's allocator has just given room for them.
        unsafe { list.copy_from(reaching.as_ptr(), reaching.len()) };
        agent_count.put(reaching.len() as u32);
        accessors.put(list);
    }
    let kind = match allocation {
        None => UNKNOWN,
        Some(_) if is_device(base) || HOST_BLOCKS.lock().contains_key(&base) => ALLOCATED,
        Some(_) => LOCKED,
    };
    info.put(PointerInfo {
        size: size_of::<PointerInfo>() as u32,
        kind,
        device_base: base,
        host_base: base,
        bytes,
    })
}

/// # Safety
/// Each address that is not the device's starts `size` bytes of the host's memory.
unsafe fn copy(memory: &mut Memory, to: u64, from: u64, size: usize) -> Result<(), Fault> {
    match (is_device(to), is_device(from)) {
        _ if size == 0 => Ok(()),
        (true, true) => memory.copy(to, from, size),
        // SAFETY: the caller's promise.
        (true, false) => memory.write(to, unsafe {
            slice::from_raw_parts(from as *const u8, size)
        }),
        // SAFETY: the caller's promise.
        (false, true) => memory.send(from, unsafe {
            slice::from_raw_parts_mut(to as *mut u8, size)
        }),
        (false, false) => {
            // SAFETY: the caller's promise.
            unsafe { std::ptr::copy(from as *const u8, to as *mut u8, size) };
            Ok(())
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_memory_copy(to: u64, from: u64, size: usize) -> Status {
    // SAFETY: the caller gives valid buffers.
    succeed(unsafe { copy(DEVICE.lock().memory(), to, from, size) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_amd_memory_async_copy(
    to: u64,
    _to_agent: u64,
    from: u64,
    _from_agent: u64,
    size: usize,
    dependence_count: u32,
    dependences: *const Handle,
    completion: Handle,
) -> Status {
    // SAFETY: the caller gives that many live handles.
    let handles = (0..dependence_count as usize)
        .filter_map(|index| unsafe { dependences.add(index).read().get() });
    let dependences: Vec<_> = handles.collect();
    // SAFETY: the handle is live.
    let Some(completion) = (unsafe { completion.get() }) else {
        return Status::INVALID_ARGUMENT;
    };
    let work = move |memory: &mut Memory| {
        // SAFETY: the caller keeps the buffers until the completion signal drops.
        unsafe { copy(memory, to, from, size) }.map(|()| completion.count_down())
    };
    let mut machine = DEVICE.lock();
    let stream = machine.create_stream();
    machine.submit(
        stream,
        Command::WaitUntil(Box::new(move || {
            dependences.iter().all(|signal| signal.is_zero())
        })),
    );
    machine.submit(stream, Command::Work(Box::new(work)));
    Status::SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_memory_fill(address: u64, word: u32, count: usize) -> Status {
    if count as u64 > Memory::CAPACITY / 4 {
        return Status::INVALID_ARGUMENT;
    }
    succeed(
        DEVICE
            .lock()
            .memory()
            .write(address, &word.to_ne_bytes().repeat(count)),
    )
}
