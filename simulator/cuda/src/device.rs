//! The devices, and what they say about themselves.

use std::ffi::{c_char, c_int, c_uint};

use lanework_machine::{Arch, MAX_TEAM_THREADS, Memory, Multiprocessor, stop};

use crate::{
    DEVICE, INVALID_DEVICE, INVALID_VALUE, NOT_FOUND, NOT_READY, OUT_OF_MEMORY, Out, SUCCESS,
    Status, answer,
};

/// The shared memory that a team gets without asking, and the most that it can ask for.
pub const SHARED_BYTES: u32 = 48 << 10;
pub const MAX_SHARED_BYTES: u32 = 96 << 10;
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub const MAX_TEAM_SHAPE: [u32; 3] = [MAX_TEAM_THREADS, MAX_TEAM_THREADS, 64];

pub fn exists(device: u32) -> bool {
    device < DEVICE.options().devices
}

fn capability() -> u32 {
    match DEVICE.options().arch {
        Arch::Sm(capability) => capability,
        other => stop(format!("the CUDA driver cannot simulate {other}")),
    }
}

/// The value of a `CUdevice_attribute`.
fn attribute(number: c_int) -> Option<u32> {
    let multiprocessor = Multiprocessor::nvidia(capability());
    Some(match number {
        1 => MAX_TEAM_THREADS,
        2..=4 => MAX_TEAM_SHAPE[number as usize - 2],
        5..=7 => MAX_GRID[number as usize - 5],
        8 => SHARED_BYTES,
        // Constant memory, then registers for each team and for each multiprocessor.
        9 | 12 | 82 => 64 << 10,
        10 => 32,
        // The clock in kHz: one warp instruction counts as a nanosecond.
        13 => 1_000_000,
        // One multiprocessor holds all resident teams.
        16 => 1,
        39 => multiprocessor.warps * multiprocessor.warp_size,
        // Overlapping copies, mapped host memory, concurrent kernels, unified addresses, managed
        // memory and its concurrent use.
        15 | 19 | 31 | 41 | 83 | 89 => 1,
        // A time limit, an integrated GPU, the compute mode and ECC.
        17 | 18 | 20 | 32 => 0,
        75 => capability() / 10,
        76 => capability() % 10,
        81 => multiprocessor.shared_bytes,
        97 => MAX_SHARED_BYTES,
        106 => multiprocessor.teams,
        111 => multiprocessor.reserved_shared_bytes,
        _ => return None,
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuInit(_flags: c_uint) -> Status {
    capability();
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(version: Out<c_int>) -> Status {
    answer(version, 13000)
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorString(status: Status, text: Out<*const c_char>) -> Status {
    let found = match status {
        SUCCESS => c"no error",
        INVALID_VALUE => c"invalid argument",
        OUT_OF_MEMORY => c"out of memory",
        INVALID_DEVICE => c"invalid device ordinal",
        NOT_FOUND => c"named symbol not found",
        NOT_READY => c"device not ready",
        _ => return INVALID_VALUE,
    };
    answer(text, found.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetCount(count: Out<u32>) -> Status {
    answer(count, DEVICE.options().devices)
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGet(device: Out<u32>, ordinal: u32) -> Status {
    if exists(ordinal) {
        answer(device, ordinal)
    } else {
        INVALID_DEVICE
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetAttribute(value: Out<u32>, number: c_int, _device: c_int) -> Status {
    attribute(number).map_or(INVALID_VALUE, |found| answer(value, found))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuDeviceGetName(name: *mut u8, capacity: c_int, _device: c_int) -> Status {
    if capacity < 1 {
        return INVALID_VALUE;
    }
    let mut text = format!("Lanework simulator (sm_{})", capability()).into_bytes();
    text.truncate(capacity as usize - 1);
    text.push(0);
    // SAFETY: the caller has room for `capacity` bytes.
    unsafe { name.copy_from(text.as_ptr(), text.len()) };
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetUuid(uuid: Out<[u8; 16]>, device: u32) -> Status {
    let mut bytes = *b"lanework-sim-ptx";
    bytes[15] += device as u8;
    answer(uuid, bytes)
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceTotalMem_v2(bytes: Out<u64>, _device: c_int) -> Status {
    answer(bytes, Memory::CAPACITY)
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceTotalMem(bytes: Out<u64>, device: c_int) -> Status {
    cuDeviceTotalMem_v2(bytes, device)
}

/// No device is another's peer, so libomptarget copies between them with `cuMemcpyDtoDAsync`.
#[unsafe(no_mangle)]
extern "C" fn cuDeviceCanAccessPeer(can: Out<c_int>, device: u32, peer: u32) -> Status {
    if exists(device) && exists(peer) {
        answer(can, 0)
    } else {
        INVALID_DEVICE
    }
}
