//! How many teams, and of how many threads, suit a kernel on a GPU.
//!
//! A *wave* is as many teams as the GPU holds at once. Teams of one grid take about equally long, so
//! a last wave that is half empty idles half the GPU for as long as a full one takes.

/// The waves of a long loop, as NVIDIA's advice on grid-stride loops has them in proportion to the
/// multiprocessors. Starting a team for every few iterations would be bound by the rate at which the
/// GPU starts teams. With this many, a kernel whose registers let fewer teams in loses little.
const MOST_WAVES: u32 = 32;

/// Every GPU holds this many teams in a unit, if it has room for their threads.
const MOST_RESIDENT: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub struct Gpu {
    /// Multiprocessors, or compute units.
    pub units: u32,
    pub threads_per_unit: u32,
    pub warp: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    /// The size of a team, unless a clause gives one.
    pub usual_threads: u32,
    pub most_threads: u32,
    /// Each iteration goes to a thread, and not to a whole team.
    pub deals_to_threads: bool,
    /// It has no `teams` construct, though the host may have picked a variant that has.
    pub is_one_team: bool,
    /// It has a reduction across teams.
    pub reduces: bool,
    /// The teams that can leave their results at once, or 0 for any number.
    pub records: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub teams: u32,
    /// 0 leaves it to libomptarget.
    pub threads: u32,
}

/// `threads` is what the clauses ask for and `trips` the loop's length, each 0 if there is none.
pub fn choose(gpu: Gpu, kernel: Kernel, threads: u32, trips: u64) -> Grid {
    if kernel.is_one_team {
        return Grid { teams: 1, threads };
    }
    let (units, warp) = (gpu.units.max(1), gpu.warp.max(1));
    let usual = if threads == 0 {
        kernel.usual_threads
    } else {
        threads
    }
    .min(kernel.most_threads)
    .max(1);
    let needed = |size: u32| match kernel.deals_to_threads {
        true => trips.div_ceil(size.max(1).into()),
        false => trips,
    };

    // A short loop gets smaller teams, so that every unit has one. A reduction keeps its large ones,
    // as each team adds a step to it.
    let mut size = usual;
    let may_shrink = threads == 0 && trips != 0 && kernel.deals_to_threads && !kernel.reduces;
    while may_shrink && size.is_multiple_of(warp.saturating_mul(2)) && needed(size) < units.into() {
        size /= 2;
    }

    let resident = (gpu.threads_per_unit / size.max(warp)).clamp(1, MOST_RESIDENT);
    let wave = units.saturating_mul(resident);
    // As in CUB, a reduction's threads each take many elements, and few results are left to combine.
    let most = match kernel.records {
        0 if kernel.reduces || trips == 0 => wave,
        0 => wave.saturating_mul(MOST_WAVES),
        records if records < units => records,
        records => wave.min(records - records % units),
    };
    Grid {
        teams: if trips == 0 {
            most
        } else {
            needed(size).min(most.into()) as u32
        },
        threads: if size == usual { threads } else { size },
    }
}
