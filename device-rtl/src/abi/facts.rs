//! What the plugin knows of a kernel, and of a place in it, and tells the runtime as constants.
//!
//! The runtime asks by calling three functions, and the plugin replaces those calls. Where it has
//! not, they give answers that hold for any kernel.

use bitflags::bitflags;

use super::{Configuration, ExecMode, MAX_THREADS};

bitflags! {
    /// A kernel's mode, and what it can reach. The bits above these hold `most_threads`.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct Facts: u32 {
        /// A main thread runs the code outside regions, while workers wait for it in a loop.
        const GENERIC = 1;
        /// Thread 0 runs the code outside regions, and the others follow it from region to region.
        const CONVERTED = 1 << 1;
        /// The kernel sets up no state: it is `ompx_bare`, or runs constructors.
        const BARE = 1 << 2;
        /// Some function that it calls has to read these facts from shared memory.
        const PUBLISHED = 1 << 3;
        /// Some function that it calls does not know its `Place`, and asks.
        const LEVELS = 1 << 4;
        /// A region may start inside another.
        const NESTS = 1 << 5;
        /// A region's team may be smaller than the block.
        const NARROWS = 1 << 6;
        const REDUCES_ACROSS_TEAMS = 1 << 7;
        /// It may set a control variable, such as the number of threads.
        const CONTROLS = 1 << 8;
        const ALLOCATORS = 1 << 9;
        const SHARED_STACK = 1 << 10;
        const THREADPRIVATE = 1 << 11;
        /// It has a loop whose threads ask for each chunk.
        const DISPATCH = 1 << 12;
        const TASKS = 1 << 13;
        const CANCELLATION = 1 << 14;
        /// Its threads wait for each other in the user's own code, so no two may be in lockstep.
        const WAITS = 1 << 15;
        /// Its own code can stop it with a message, as `assert` does.
        const STOPS = 1 << 16;
        /// It can do so without a message.
        const TRAPS = 1 << 17;
        /// The build is for debugging, where a message is worth a host thread that polls.
        const UNOPTIMIZED = 1 << 18;

        const _ = !0;
    }
}

const THREADS_SHIFT: u32 = 21;

/// The entry of a region whose lanes take turns. It gives `WAITS` only to a kernel in which that
/// region may be inside another.
pub const HAS_TURN: &str = "__lanework_has_turn";

/// How the names start of the entries through which a kernel comes to have each fact. A kernel that
/// can reach none of a fact's entries does not set up the state that they need.
pub const ENTRIES: [(Facts, &[&str]); 10] = [
    (
        Facts::CONTROLS,
        &[
            "omp_set_num_threads",
            "omp_set_dynamic",
            "omp_set_max_active_levels",
            "omp_set_nested",
            "omp_set_schedule",
            "omp_set_default_device",
        ],
    ),
    (
        Facts::ALLOCATORS,
        &[
            "omp_alloc",
            "omp_aligned_",
            "omp_calloc",
            "omp_realloc",
            "omp_set_default_allocator",
            "__kmpc_aligned_alloc",
            "__kmpc_alloc$",
        ],
    ),
    (Facts::SHARED_STACK, &["__kmpc_alloc_shared"]),
    (Facts::THREADPRIVATE, &["__kmpc_threadprivate_cached"]),
    (
        Facts::DISPATCH,
        &["__kmpc_dispatch_init", "__lanework_ordered_loop"],
    ),
    (
        Facts::TASKS,
        &[
            "__kmpc_omp_task_alloc",
            "__kmpc_omp_taskwait_deps",
            "__kmpc_taskgroup",
            "__kmpc_taskred_",
            "__kmpc_start_record_task",
            "lanework_reset_taskgraph",
            "lanework_print_taskgraph",
        ],
    ),
    (Facts::CANCELLATION, &["__kmpc_cancel$"]),
    (
        Facts::WAITS,
        &[
            "omp_set_lock",
            "omp_test_lock",
            "omp_set_nest_lock",
            "omp_test_nest_lock",
            "__kmpc_doacross_wait",
            "__kmpc_task_allow_completion_event",
            "lanework_yield",
            "__lanework_spin",
            HAS_TURN,
        ],
    ),
    (
        Facts::STOPS,
        &[
            "abort",
            "__assert_fail",
            "__kmpc_error",
            "__cxa_pure_virtual",
            "__cxa_deleted_virtual",
            "_ZSt",
            "_FortranAStopStatement",
            "_FortranAReportFatalUserError",
        ],
    ),
    (Facts::TRAPS, &["__lanework_trap"]),
];

impl Facts {
    /// What code that cannot be seen into may need. `WAITS` is not among them, as it would cost
    /// most of a team's threads: a wait that finds it missing stops the kernel.
    pub const UNSEEN: Self =
        Self::from_bits_retain((Self::WAITS.bits() - Self::PUBLISHED.bits()) | Self::STOPS.bits())
            .difference(Self::REDUCES_ACROSS_TEAMS);

    /// Returns what the compiler's own record of a kernel says.
    pub fn configured(mode: ExecMode, most_threads: u32, reduces_across_teams: bool) -> Self {
        let mut facts =
            Self::from_bits_retain(most_threads.min(MAX_THREADS as u32) << THREADS_SHIFT);
        facts.set(
            Self::GENERIC | Self::NARROWS,
            !mode.contains(ExecMode::SPMD),
        );
        facts.set(Self::REDUCES_ACROSS_TEAMS, reduces_across_teams);
        facts
    }

    /// Returns what holds for a kernel that the plugin has not seen.
    pub fn assumed(configuration: &Configuration) -> Self {
        let (mode, reduces) = (
            configuration.exec_mode,
            configuration.reduction_data_size != 0,
        );
        Self::configured(mode, configuration.most_threads(), reduces) | Self::UNSEEN
    }

    pub const fn bare() -> Self {
        Self::from_bits_retain((MAX_THREADS as u32) << THREADS_SHIFT).union(Self::BARE)
    }

    /// Returns the facts that a kernel has if it can reach the runtime's function `name`. In
    /// `ENTRIES`, a `$` stands for the end of the name.
    #[cfg(not(gpu))]
    pub fn of_entry(name: &str) -> Self {
        let matches = |start: &&str| match start.strip_suffix('$') {
            Some(whole) => name == whole,
            None => name.starts_with(start),
        };
        let found = ENTRIES
            .iter()
            .filter(|(_, starts)| starts.iter().any(matches));
        found.map(|&(facts, _)| facts).collect()
    }

    /// Returns a bound on the block's size.
    pub fn most_threads(self) -> u32 {
        self.bits() >> THREADS_SHIFT
    }
}

/// The regions around a call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub level: u32,
    /// The outermost one has a team: it is not run by one thread in the team's stead.
    pub has_team: bool,
}

impl Place {
    pub const OUTSIDE: Self = Self {
        level: 0,
        has_team: false,
    };

    pub fn encode(place: Option<Self>) -> u32 {
        place.map_or(0, |place| {
            (place.level + 1) << 1 | u32::from(place.has_team)
        })
    }

    pub fn decode(word: u32) -> Option<Self> {
        Some(Self {
            level: (word >> 1).checked_sub(1)?,
            has_team: word & 1 != 0,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_entry_is_found_by_its_start_unless_the_end_is_marked() {
        assert!(Facts::of_entry("omp_set_lock_") == Facts::WAITS);
        assert!(Facts::of_entry("__kmpc_alloc") == Facts::ALLOCATORS);
        assert!(Facts::of_entry("__kmpc_alloc_shared") == Facts::SHARED_STACK);
        assert!(Facts::of_entry("__kmpc_cancel_barrier").is_empty());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_place_survives_its_word(level in 0..300u32, has_team: bool, is_known: bool) {
            let place = is_known.then_some(Place { level, has_team });
            assert!(Place::decode(Place::encode(place)) == place);
        }

        #[test]
        fn the_bound_on_threads_shares_no_bit_with_a_fact(threads in 1..=1024u32) {
            let facts = Facts::configured(ExecMode::SPMD, threads, false);
            assert_eq!(facts.iter_names().count(), 0);
            assert_eq!((facts | Facts::UNSEEN | Facts::UNOPTIMIZED).most_threads(), threads);
        }
    }
}
