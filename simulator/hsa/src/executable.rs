//! Loaded code objects and their symbols.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

use lanework_amdgcn::{Image, Symbol};
use lanework_machine::fail;
use parking_lot::Mutex;

use crate::agent::device_of;
use crate::{DEVICE, Info, Out, Status, gpu, unimplemented};

/// The code objects of each executable, by its handle.
static EXECUTABLES: Mutex<BTreeMap<u64, Vec<Arc<Image>>>> = Mutex::new(BTreeMap::new());

/// A copy of a code object.
pub struct Reader(Vec<u8>);

/// The code objects of all devices.
pub fn loaded_images() -> Vec<Arc<Image>> {
    EXECUTABLES.lock().values().flatten().cloned().collect()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_code_object_reader_create_from_memory(
    start: *const u8,
    size: usize,
    reader: Out<Box<Reader>>,
) -> Status {
    if start.is_null() {
        return Status::INVALID_ARGUMENT;
    }
    // SAFETY: the caller gives that many bytes.
    reader.put(Box::new(Reader(
        unsafe { std::slice::from_raw_parts(start, size) }.to_vec(),
    )))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_code_object_reader_destroy(reader: *mut Reader) -> Status {
    // SAFETY: the handle is a box that the function above made.
    drop(unsafe { Box::from_raw(reader) });
    Status::SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_executable_create_alt(
    _profile: u32,
    _rounding: u32,
    _options: *const c_char,
    executable: Out<u64>,
) -> Status {
    let mut executables = EXECUTABLES.lock();
    let handle = executables.last_key_value().map_or(1, |(last, _)| last + 1);
    executables.insert(handle, Vec::new());
    executable.put(handle)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_executable_load_agent_code_object(
    executable: u64,
    agent: u64,
    reader: *const Reader,
    _options: *const c_char,
    loaded: Out<u64>,
) -> Status {
    let Some(device) = device_of(agent) else {
        return Status::INVALID_ARGUMENT;
    };
    // SAFETY: the handle is live.
    let image = Image::load(
        DEVICE.lock_on(device).memory(),
        unsafe { &(*reader).0 },
        gpu(),
    );
    let image = image
        .unwrap_or_else(|error| fail(format!("cannot load the program's code object: {error:#}")));
    lanework_debugger::session().load(|| image.functions());
    // The caller need not want the handle.
    loaded.put(image.base());
    EXECUTABLES
        .lock()
        .get_mut(&executable)
        .map_or(Status::INVALID_ARGUMENT, |images| {
            images.push(image);
            Status::SUCCESS
        })
}

// libomptarget 19 loads through these three older forms of the calls above.

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_code_object_deserialize(
    start: *const u8,
    size: usize,
    _options: *const c_char,
    object: Out<Box<Reader>>,
) -> Status {
    // SAFETY: the caller gives that many bytes.
    unsafe { hsa_code_object_reader_create_from_memory(start, size, object) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_code_object_destroy(object: *mut Reader) -> Status {
    // SAFETY: the handle is a reader.
    unsafe { hsa_code_object_reader_destroy(object) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_executable_load_code_object(
    executable: u64,
    agent: u64,
    object: *const Reader,
    options: *const c_char,
) -> Status {
    let unwanted = Out(std::ptr::null_mut());
    // SAFETY: the handle is a live reader.
    unsafe { hsa_executable_load_agent_code_object(executable, agent, object, options, unwanted) }
}

/// Loading has already applied the relocations.
#[unsafe(no_mangle)]
pub extern "C" fn hsa_executable_freeze(_executable: u64, _options: *const c_char) -> Status {
    Status::SUCCESS
}

/// Loading has already refused an invalid code object.
#[unsafe(no_mangle)]
pub extern "C" fn hsa_executable_validate(_executable: u64, error: Out<u32>) -> Status {
    error.put(0)
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_executable_destroy(executable: u64) -> Status {
    let Some(images) = EXECUTABLES.lock().remove(&executable) else {
        return Status::INVALID_ARGUMENT;
    };
    let freed = images
        .iter()
        .all(|image| DEVICE.lock().memory().free(image.base()).is_ok());
    if freed {
        Status::SUCCESS
    } else {
        Status::INVALID_ARGUMENT
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_executable_get_symbol_by_name(
    executable: u64,
    name: *const c_char,
    _agent: *const u64,
    symbol: Out<*const Symbol>,
) -> Status {
    // SAFETY: the caller gives a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    let executables = EXECUTABLES.lock();
    let mut symbols = executables
        .get(&executable)
        .into_iter()
        .flatten()
        .flat_map(|image| image.symbols());
    // As with ROCm's loader, only the variables and descriptors that are exported can be found.
    let found = symbols
        .find(|found| found.name.as_bytes() == name && found.is_exported && !found.is_function);
    found.map_or(Status::INVALID_SYMBOL_NAME, |found| symbol.put(found))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_executable_symbol_get_info(
    symbol: *const Symbol,
    attribute: u32,
    value: Out<c_void>,
) -> Status {
    const IS_KERNEL: u32 = 0;
    const VARIABLE_SIZE: u32 = 9;
    const ARGUMENT_BYTES: u32 = 11;
    const SHARED_BYTES: u32 = 13;
    const STACK_BYTES: u32 = 14;
    const HAS_DYNAMIC_STACK: u32 = 15;
    const VARIABLE_ADDRESS: u32 = 21;
    const KERNEL_OBJECT: u32 = 22;
    // SAFETY: the symbol lives as long as its executable.
    let symbol = unsafe { &*symbol };
    value.answer(match (attribute, symbol.descriptor) {
        (IS_KERNEL, descriptor) => Info::Word(descriptor.is_some().into()),
        (VARIABLE_SIZE, _) => Info::Word(symbol.size as u32),
        (VARIABLE_ADDRESS | KERNEL_OBJECT, _) => Info::Long(symbol.address),
        // The manual promises a multiple of 16, but ROCm gives the descriptor's figure as it is.
        (ARGUMENT_BYTES, Some(kernel)) => Info::Word(kernel.argument_bytes),
        (SHARED_BYTES, Some(kernel)) => Info::Word(kernel.shared_bytes),
        (STACK_BYTES, Some(kernel)) => Info::Word(kernel.stack_bytes),
        (HAS_DYNAMIC_STACK, Some(kernel)) => Info::Flag(kernel.has_dynamic_stack),
        _ => unimplemented(format_args!(
            "attribute {attribute} of hsa_executable_symbol_get_info for {}",
            symbol.name
        )),
    })
}
