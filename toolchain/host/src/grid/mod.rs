//! Chooses the teams of a launch that has no `num_teams`.
//!
//! libomptarget would give NVIDIA 3,200 whatever the GPU, and shrink those of a reduction to one warp.
//! A device is asked once for its size, and a kernel's description is read from its image.

mod devices;
mod rule;

use core::ffi::{CStr, c_int, c_void};
use core::ptr::null;

use device_rtl::abi::{Configuration, ExecMode, MAX_THREADS};
use rule::{Gpu, Kernel};

use crate::image::NVIDIA;
use crate::offload::{Descriptor, LaunchArguments, omp_get_num_devices};
use crate::settings;

/// With any of these set, libomptarget's own choice stands.
const VARIABLES: [&CStr; 6] = [
    c"OMP_NUM_TEAMS",
    c"OMP_TEAM_LIMIT",
    c"OMP_TEAMS_THREAD_LIMIT",
    c"LIBOMPTARGET_AMDGPU_TEAMS_PER_CU",
    c"LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT",
    c"LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT",
];

/// The places for kernels' descriptions. Two kernels that meet in one are read again in turn.
const PLACES: usize = 4093;

/// What earlier launches have found out. It starts as all zeros.
pub struct Known {
    /// By the device's number, the machine that its images name, and its size.
    devices: [Answer<(u16, Gpu)>; 64],
    /// At a place that follows from its address, a kernel on such a machine.
    kernels: [(*const c_void, u16, Answer<Kernel>); PLACES],
}

#[derive(Clone, Copy)]
#[repr(u8)]
enum Answer<T> {
    NotAsked = 0,
    /// With none, libomptarget is to choose.
    Given(Option<T>),
}

impl<T: Copy> Answer<T> {
    fn get_or(&mut self, ask: impl FnOnce() -> Option<T>) -> Option<T> {
        let answer = match *self {
            Self::NotAsked => ask(),
            Self::Given(known) => known,
        };
        *self = Self::Given(answer);
        answer
    }
}

impl Known {
    /// Sets the grid of a launch of `kernel`, which one of `descriptors` has.
    ///
    /// # Safety
    /// The descriptors are the compiler's.
    pub unsafe fn choose(
        &mut self,
        launch: &mut LaunchArguments,
        (kernel, device): (*const c_void, c_int),
        mut descriptors: impl Iterator<Item = Descriptor>,
    ) -> Option<()> {
        let (machine, gpu) = self.devices.get_mut(device as usize)?.get_or(|| {
            let is_set = VARIABLES
                .into_iter()
                .any(|name| settings::variable(name).is_some());
            (!is_set && device < omp_get_num_devices()).then(|| devices::describe(device))?
        })?;
        let entry = &mut self.kernels[kernel.addr() % PLACES];
        if (entry.0, entry.1) != (kernel, machine) {
            *entry = (kernel, machine, Answer::NotAsked);
        }
        // SAFETY: the caller's promise.
        let kernel = entry
            .2
            .get_or(|| descriptors.find_map(|it| unsafe { describe(it, kernel, machine) }))?;
        let grid = rule::choose(gpu, kernel, launch.threads[0], launch.trips);
        (launch.teams[0], launch.threads[0]) = (grid.teams, grid.threads);
        Some(())
    }
}

/// # Safety
/// The descriptor is the compiler's.
unsafe fn describe(descriptor: Descriptor, kernel: *const c_void, machine: u16) -> Option<Kernel> {
    let mut found = null::<Configuration>();
    // SAFETY: the images are sound ELF files, and a kernel's environment starts with its configuration.
    let configuration = unsafe {
        let name = descriptor.entries.name_of(kernel)?.to_bytes();
        let images = core::slice::from_raw_parts(descriptor.images, descriptor.count as usize);
        let (image, header) = images
            .iter()
            .find_map(|it| Some((it, it.header().filter(|it| it.e_machine == machine)?)))?;
        image.for_each_symbol(&header, |symbol, place| {
            if symbol.strip_prefix(name) == Some(b"_kernel_environment") {
                found = place.cast();
            }
        });
        (!found.is_null()).then(|| found.read_unaligned())?
    };
    // libomptarget's own size for a team.
    let usual_threads = if machine == NVIDIA { 128 } else { 256 };
    (!configuration.exec_mode.contains(ExecMode::NO_LOOP)).then_some(Kernel {
        usual_threads: configuration.min_threads.max(usual_threads) as u32,
        most_threads: match configuration.max_threads {
            most @ 1.. => most as u32,
            _ => MAX_THREADS as u32,
        },
        deals_to_threads: !configuration.exec_mode.contains(ExecMode::GENERIC),
        is_one_team: matches!(configuration.max_teams, -1 | 1),
        reduces: configuration.reduction_data_size != 0,
        records: configuration.reduction_buffer_length as u32,
    })
}
