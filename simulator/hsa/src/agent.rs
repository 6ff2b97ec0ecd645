//! The agents, and what they say about themselves.

use std::ffi::c_void;

use lanework_amdgcn::Gpu;
use lanework_machine::MAX_TEAM_THREADS;

use crate::{DEVICE, Info, Out, Status, Visitor, gpu, unimplemented, visit};

pub const CPU: u64 = 1;
const ISA: u64 = 3;
/// The agent of device 0, which those of the others follow.
const GPU: u64 = 0x100;

/// The device that an agent stands for, if it is a GPU.
pub fn device_of(agent: u64) -> Option<u32> {
    let device = agent.checked_sub(GPU)?.try_into().ok()?;
    (device < DEVICE.options().devices).then_some(device)
}

/// The device's clocks count warp instructions, and call each a nanosecond.
const CLOCK_HERTZ: u64 = 1_000_000_000;
/// libomptarget sizes its default grid by the compute units, so few of them keep runs short.
const COMPUTE_UNITS: u32 = 4;
const WARPS_PER_UNIT: u32 = 32;
pub const MAX_QUEUE_PACKETS: u32 = 1 << 17;

#[unsafe(no_mangle)]
pub extern "C" fn hsa_system_get_info(attribute: u32, value: Out<c_void>) -> Status {
    match attribute {
        // The major and the minor version.
        0 | 1 => Out(value.0.cast::<u16>()).put(1),
        2 => value.answer(Info::Long(DEVICE.lock().clock())),
        3 => value.answer(Info::Long(CLOCK_HERTZ)),
        _ => unimplemented(format_args!(
            "attribute {attribute:#x} of hsa_system_get_info"
        )),
    }
}

/// The agent of `device`, or all agents.
pub fn agents(device: Option<u32>) -> Vec<u64> {
    let gpus = GPU..GPU + u64::from(DEVICE.options().devices);
    match device {
        Some(device) => vec![GPU + u64::from(device)],
        None => [CPU].into_iter().chain(gpus).collect(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_iterate_agents(visitor: Visitor, data: *mut c_void) -> Status {
    visit(&agents(None), visitor, data)
}

mod attribute {
    pub const NAME: u32 = 0;
    pub const VENDOR_NAME: u32 = 1;
    pub const FEATURE: u32 = 2;
    pub const WAVEFRONT_SIZE: u32 = 6;
    pub const WORKGROUP_MAX_DIM: u32 = 7;
    pub const WORKGROUP_MAX_SIZE: u32 = 8;
    pub const GRID_MAX_DIM: u32 = 9;
    pub const GRID_MAX_SIZE: u32 = 10;
    pub const QUEUES_MAX: u32 = 12;
    pub const QUEUE_MIN_SIZE: u32 = 13;
    pub const QUEUE_MAX_SIZE: u32 = 14;
    pub const DEVICE: u32 = 17;
    pub const COMPUTE_UNIT_COUNT: u32 = 0xa002;
    pub const PRODUCT_NAME: u32 = 0xa009;
    pub const MAX_WAVES_PER_CU: u32 = 0xa00a;
    pub const SIMDS_PER_CU: u32 = 0xa00b;
    pub const UUID: u32 = 0xa011;
    pub const TIMESTAMP_FREQUENCY: u32 = 0xa016;
}

/// An attribute that means nothing here, such as a cache size, gives an error. libomptarget only
/// asks for those to print them, and leaves out the ones that fail.
#[unsafe(no_mangle)]
pub extern "C" fn hsa_agent_get_info(agent: u64, attribute: u32, value: Out<c_void>) -> Status {
    let kind = device_of(agent).map_or(agent, |_| GPU);
    value.answer(match (kind, attribute) {
        (CPU, attribute::NAME) => Info::Text("host".into()),
        (CPU, attribute::FEATURE | attribute::DEVICE) => Info::Word(0),
        (GPU, attribute::NAME) => Info::Text(gpu().name().into()),
        (GPU, attribute::VENDOR_NAME) => Info::Text("AMD".into()),
        (GPU, attribute::PRODUCT_NAME) => Info::Text(format!("Lanework simulator ({})", gpu())),
        (GPU, attribute::UUID) => Info::Text(format!("GPU-{:016x}", agent - GPU + 1)),
        // It dispatches kernels, and it is a GPU.
        (GPU, attribute::FEATURE | attribute::DEVICE) => Info::Word(1),
        (GPU, attribute::WAVEFRONT_SIZE) => Info::Word(gpu().warp_size()),
        (GPU, attribute::WORKGROUP_MAX_DIM) => Info::Shorts([MAX_TEAM_THREADS as u16; 3]),
        (GPU, attribute::WORKGROUP_MAX_SIZE) => Info::Word(MAX_TEAM_THREADS),
        (GPU, attribute::GRID_MAX_DIM) => Info::Words([u32::MAX; 3]),
        (GPU, attribute::GRID_MAX_SIZE) => Info::Word(u32::MAX),
        (GPU, attribute::QUEUES_MAX) => Info::Word(128),
        (GPU, attribute::QUEUE_MIN_SIZE) => Info::Word(64),
        (GPU, attribute::QUEUE_MAX_SIZE) => Info::Word(MAX_QUEUE_PACKETS),
        (GPU, attribute::COMPUTE_UNIT_COUNT) => Info::Word(COMPUTE_UNITS),
        (GPU, attribute::MAX_WAVES_PER_CU) => Info::Word(WARPS_PER_UNIT),
        (GPU, attribute::SIMDS_PER_CU) => Info::Word(match gpu() {
            Gpu::Gfx90a => 4,
            Gpu::Gfx1100 => 2,
        }),
        (GPU, attribute::TIMESTAMP_FREQUENCY) => Info::Long(CLOCK_HERTZ),
        _ => return Status::INVALID_ARGUMENT,
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_agent_iterate_isas(
    agent: u64,
    visitor: Visitor,
    data: *mut c_void,
) -> Status {
    visit(
        if device_of(agent).is_some() {
            &[ISA]
        } else {
            &[]
        },
        visitor,
        data,
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_isa_get_info_alt(_isa: u64, attribute: u32, value: Out<c_void>) -> Status {
    let name = format!("amdgcn-amd-amdhsa--{}", gpu());
    value.answer(match attribute {
        0 => Info::Word(name.len() as u32 + 1),
        1 => Info::Text(name),
        _ => unimplemented(format_args!(
            "attribute {attribute} of hsa_isa_get_info_alt"
        )),
    })
}
