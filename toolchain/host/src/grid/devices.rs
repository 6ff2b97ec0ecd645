//! Asks the vendor's driver, which libomptarget has loaded, for the size of a device.

use core::ffi::{CStr, c_char, c_int, c_void};

use super::rule::Gpu;
use crate::function;
use crate::image::{AMD, NVIDIA};

unsafe extern "C" {
    safe fn omp_get_uid_from_device(device: c_int) -> *const c_char;
}

/// Returns the machine that a device's images name, and its size.
///
/// libomptarget numbers only the devices that it has images for. Its name for one ends in the driver's.
pub fn describe(device: c_int) -> Option<(u16, Gpu)> {
    // SAFETY: the name ends in a zero byte, and lasts as long as the program.
    let name = unsafe { CStr::from_ptr(omp_get_uid_from_device(device).as_ref()?) }.to_bytes();
    match name {
        [b'C', b'U', b'D', b'A', b'-', id @ ..] => Some((NVIDIA, of_nvidia(id)?)),
        [b'A', b'M', b'D', b'G', b'P', b'U', b'-', id @ ..] => Some((AMD, of_amd(id)?)),
        _ => None,
    }
}

fn of_nvidia(id: &[u8]) -> Option<Gpu> {
    const WARP: c_int = 10;
    const UNITS: c_int = 16;
    const THREADS_PER_UNIT: c_int = 39;
    // SAFETY: these are the functions' types, and each writes only its first argument.
    unsafe {
        let count: unsafe extern "C" fn(&mut c_int) -> c_int = function(c"cuDeviceGetCount");
        let get: unsafe extern "C" fn(&mut c_int, c_int) -> c_int = function(c"cuDeviceGet");
        let get_id: unsafe extern "C" fn(&mut [u8; 16], c_int) -> c_int =
            function(c"cuDeviceGetUuid");
        let ask: unsafe extern "C" fn(&mut u32, c_int, c_int) -> c_int =
            function(c"cuDeviceGetAttribute");

        let mut devices = 0;
        count(&mut devices);
        let device = (0..devices).find_map(|number| {
            let (mut device, mut own) = (0, [0; 16]);
            let is_known = get(&mut device, number) == 0 && get_id(&mut own, device) == 0;
            let digits = own
                .into_iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .map(|it| Some(it.into()));
            (is_known && digits.eq(id.iter().map(|&it| char::from(it).to_digit(16))))
                .then_some(device)
        })?;
        let attribute = |which| {
            let mut value = 0;
            (ask(&mut value, which, device) == 0).then_some(value)
        };
        Some(Gpu {
            units: attribute(UNITS)?,
            threads_per_unit: attribute(THREADS_PER_UNIT)?,
            warp: attribute(WARP)?,
        })
    }
}

fn of_amd(id: &[u8]) -> Option<Gpu> {
    const WARP: u32 = 6;
    const UNITS: u32 = 0xa002;
    const WARPS_PER_UNIT: u32 = 0xa00a;
    const ID: u32 = 0xa011;
    type Search<'a> = (&'a [u8], Option<Gpu>);
    type Visit = unsafe extern "C" fn(u64, &mut Search) -> c_int;

    unsafe extern "C" fn visit(agent: u64, (id, found): &mut Search) -> c_int {
        // SAFETY: that is the function's type. An id has at most 21 bytes, and the others are words.
        unsafe {
            let ask: unsafe extern "C" fn(u64, u32, *mut c_void) -> c_int =
                function(c"hsa_agent_get_info");
            let word = |which| {
                let mut value = 0u32;
                (ask(agent, which, (&raw mut value).cast()) == 0).then_some(value)
            };
            let mut own = [0; 64];
            if ask(agent, ID, own.as_mut_ptr().cast()) == 0
                && CStr::from_ptr(own.as_ptr()).to_bytes() == *id
                && let (Some(units), Some(warps), Some(warp)) =
                    (word(UNITS), word(WARPS_PER_UNIT), word(WARP))
            {
                *found = Some(Gpu {
                    units,
                    threads_per_unit: warps.saturating_mul(warp),
                    warp,
                });
            }
        }
        0
    }

    let mut search = (id, None);
    // SAFETY: that is the function's type, and it passes its second argument to the first.
    unsafe {
        function::<unsafe extern "C" fn(Visit, &mut Search) -> c_int>(c"hsa_iterate_agents")(
            visit,
            &mut search,
        )
    };
    search.1
}
