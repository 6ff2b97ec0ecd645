//! Modules, kernels and launches.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use lanework_machine::{Report, Stream, fail, stop};
use lanework_ptx::{Configuration, Cubin, Entry, Program, image_length};

use crate::context::{Context, current};
use crate::device::{MAX_GRID, MAX_SHARED_BYTES, MAX_TEAM_SHAPE, SHARED_BYTES};
use crate::stream::StreamHandle;
use crate::{DEVICE, Handle, INVALID_VALUE, NOT_FOUND, Out, SUCCESS, Status, Table, answer};

struct Function {
    entry: Arc<Entry>,
    /// That of its module. A launch needs no current one.
    context: &'static Context,
    max_dynamic_shared: AtomicU32,
}

static MODULES: Table<(Arc<Program>, &'static Context)> = Table::new("CUDA module");
static FUNCTIONS: Table<Arc<Function>> = Table::new("CUDA function");

const MAX_THREADS: c_int = 0;
const STATIC_SHARED: c_int = 1;
const LOCAL_BYTES: c_int = 3;
const REGISTERS: c_int = 4;
const MAX_DYNAMIC_SHARED: c_int = 8;

/// The keys of `cuLaunchKernel`'s `extra`.
const END: usize = 0;
const BUFFER: usize = 1;
const BUFFER_SIZE: usize = 2;

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleLoadDataEx(
    module: Out<Handle>,
    image: *const u8,
    _option_count: c_uint,
    _options: *const c_void,
    _values: *const c_void,
) -> Status {
    // SAFETY: the caller gives a whole image, so all that its headers describe is readable.
    let prefix = |length| unsafe { std::slice::from_raw_parts(image, length) };
    let program = image_length(prefix)
        .and_then(|length| Cubin::parse(prefix(length)))
        .and_then(|cubin| Program::load(cubin, DEVICE.lock_on(current().device).memory()))
        .unwrap_or_else(|error| fail(format!("cannot load the device code: {error:#}")));
    lanework_debugger::session().load(|| program.functions());
    answer(module, MODULES.insert((program, current())))
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleUnload(module: Handle) -> Status {
    MODULES
        .remove(module)
        .0
        .unload(DEVICE.lock().memory())
        .unwrap_or_else(|fault| stop(Report::from(fault)));
    SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleGetGlobal_v2(
    address: Out<u64>,
    size: Out<u64>,
    module: Handle,
    name: *const c_char,
) -> Status {
    // SAFETY: the caller gives a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let Some(global) = MODULES.get(module).0.global(&name) else {
        return NOT_FOUND;
    };
    answer(address, global.0);
    answer(size, global.1)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleGetFunction(
    function: Out<Handle>,
    module: Handle,
    name: *const c_char,
) -> Status {
    // SAFETY: the caller gives a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let (program, context) = MODULES.get(module);
    let Some(entry) = program.kernel(&name) else {
        return NOT_FOUND;
    };
    let room = u64::from(SHARED_BYTES).saturating_sub(entry.static_shared_bytes()) as u32;
    answer(
        function,
        FUNCTIONS.insert(Arc::new(Function {
            entry: Arc::new(entry),
            context,
            max_dynamic_shared: room.into(),
        })),
    )
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncGetAttribute(value: Out<u32>, attribute: c_int, function: Handle) -> Status {
    let Function {
        entry,
        max_dynamic_shared,
        ..
    } = &*FUNCTIONS.get(function);
    match attribute {
        MAX_THREADS => answer(value, entry.max_threads()),
        STATIC_SHARED => answer(value, entry.static_shared_bytes() as u32),
        LOCAL_BYTES => answer(value, entry.static_stack_bytes() as u32),
        REGISTERS => answer(value, entry.registers()),
        MAX_DYNAMIC_SHARED => answer(value, max_dynamic_shared.load(Relaxed)),
        _ => INVALID_VALUE,
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncSetAttribute(function: Handle, attribute: c_int, value: u32) -> Status {
    let Function {
        entry,
        max_dynamic_shared,
        ..
    } = &*FUNCTIONS.get(function);
    if attribute != MAX_DYNAMIC_SHARED
        || entry.static_shared_bytes() + u64::from(value) > MAX_SHARED_BYTES.into()
    {
        return INVALID_VALUE;
    }
    max_dynamic_shared.store(value, Relaxed);
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncGetParamInfo(
    function: Handle,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> Status {
    let Some(bytes) = FUNCTIONS
        .get(function)
        .entry
        .arguments()
        .get(index)
        .cloned()
    else {
        return INVALID_VALUE;
    };
    answer(offset, bytes.start);
    answer(size, bytes.len())
}

/// Gathers a launch's arguments from whichever of its two forms is not null.
///
/// # Safety
/// The pointers are as `cuLaunchKernel` requires.
unsafe fn arguments(entry: &Entry, pointers: *const *const u8, mut extra: *const usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    // SAFETY: there is a pointer to each argument, or a list of keys and values up to `END`.
    unsafe {
        if !pointers.is_null() {
            for (index, place) in entry.arguments().iter().enumerate() {
                bytes.resize(place.start, 0);
                bytes.extend(std::slice::from_raw_parts(
                    *pointers.add(index),
                    place.len(),
                ));
            }
        }
        let (mut buffer, mut size) = (0, 0);
        while !extra.is_null() && *extra != END {
            match (*extra, *extra.add(1)) {
                (BUFFER, address) => buffer = address,
                (BUFFER_SIZE, address) => size = *(address as *const usize),
                (key, _) => stop(format!("cuLaunchKernel's option {key} is not implemented")),
            }
            extra = extra.add(2);
        }
        if buffer != 0 {
            bytes.extend(std::slice::from_raw_parts(buffer as *const u8, size));
        }
    }
    bytes
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuLaunchKernel(
    function: Handle,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    team_x: c_uint,
    team_y: c_uint,
    team_z: c_uint,
    dynamic_shared_bytes: c_uint,
    stream: StreamHandle,
    pointers: *const *const u8,
    extra: *const usize,
) -> Status {
    let Function {
        entry,
        max_dynamic_shared,
        context,
    } = &*FUNCTIONS.get(function);
    let (grid, team_shape) = ([grid_x, grid_y, grid_z], [team_x, team_y, team_z]);
    let fits = |shape: [u32; 3], most: [u32; 3]| (0..3).all(|axis| shape[axis] <= most[axis]);
    if !fits(grid, MAX_GRID) || !fits(team_shape, MAX_TEAM_SHAPE) {
        stop(format!(
            "a grid of {grid:?} teams of {team_shape:?} threads is beyond CUDA's limits"
        ));
    }
    let room = max_dynamic_shared.load(Relaxed);
    if dynamic_shared_bytes > room {
        stop(format!(
            "a launch asks for {dynamic_shared_bytes} bytes of dynamic shared memory, and {room} are left"
        ));
    }
    // SAFETY: they are this function's own arguments.
    let arguments = unsafe { arguments(entry, pointers, extra) };
    let (stack_bytes, heap) = (context.stack_bytes.load(Relaxed), context.heap.clone());
    let configuration = Configuration {
        grid,
        team_shape,
        dynamic_shared_bytes,
        stack_bytes,
        heap,
    };
    let modules = MODULES.all().into_iter();
    let loaded = modules.filter(|(_, other)| other.device == context.device);
    let loaded: Vec<_> = loaded.map(|(program, _)| program).collect();
    let launch = |entry: Arc<Entry>| {
        let mut machine = DEVICE.lock_on(context.device);
        machine.attribute(lanework_mapping::origin());
        entry.launch(&mut machine, Stream(stream), configuration, &arguments)
    };
    (entry.among(&loaded).and_then(launch)).unwrap_or_else(|error| stop(format!("{error:#}")));
    SUCCESS
}
