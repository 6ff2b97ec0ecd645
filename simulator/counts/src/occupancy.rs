//! How many warps a multiprocessor holds at once, by the vendors' tables.

use serde::{Deserialize, Serialize};

/// What a kernel takes of the GPU, as its image states it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    /// For each thread. On AMD these are the vector registers.
    pub registers: u32,
    /// For each team.
    pub shared_bytes: u32,
    /// For each thread, apart from recursion and variable-length arrays.
    pub stack_bytes: u32,
}

/// What keeps more teams from running on a multiprocessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Warps,
    Registers,
    SharedMemory,
    Teams,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupancy {
    pub warps: u32,
    pub most_warps: u32,
    pub limit: Limit,
}

/// The part of a GPU that runs whole teams.
#[derive(Clone, Copy, Debug)]
pub struct Multiprocessor {
    pub warp_size: u32,
    pub warps: u32,
    pub teams: u32,
    pub shared_bytes: u32,
    /// What each team takes of those beyond its own.
    pub reserved_shared_bytes: u32,
    /// The registers for one lane of all warps in a quarter, and the step in which they are given.
    registers: u32,
    register_step: u32,
}

/// A warp runs in one quarter, and has its registers there.
const QUARTERS: u32 = 4;

impl Multiprocessor {
    pub fn nvidia(capability: u32) -> Self {
        let (warps, teams, shared_kib) = match capability {
            70 | 72 => (64, 32, 96),
            75 => (32, 16, 64),
            80 => (64, 32, 164),
            86 | 88 => (48, 16, 100),
            87 => (48, 16, 164),
            89 | 120.. => (48, 24, 100),
            101 | 110 => (48, 24, 228),
            _ => (64, 32, 228),
        };
        Self {
            warp_size: 32,
            warps,
            teams,
            shared_bytes: shared_kib << 10,
            reserved_shared_bytes: if capability >= 80 { 1024 } else { 0 },
            registers: 512,
            register_step: 8,
        }
    }

    pub fn gfx90a() -> Self {
        Self {
            warp_size: 64,
            warps: 32,
            teams: 32,
            shared_bytes: 64 << 10,
            reserved_shared_bytes: 0,
            registers: 512,
            register_step: 8,
        }
    }

    /// A pair of compute units, which is what a team runs on.
    pub fn gfx1100(warp_size: u32) -> Self {
        Self {
            warp_size,
            warps: 64,
            teams: 64,
            shared_bytes: 128 << 10,
            reserved_shared_bytes: 0,
            registers: 1536 * 32 / warp_size,
            register_step: 24 * 32 / warp_size,
        }
    }

    fn warps_with(self, registers: u32) -> u32 {
        let given = registers.clamp(1, u16::MAX.into());
        self.registers / given.next_multiple_of(self.register_step) * QUARTERS
    }

    /// The most threads for which there are that many registers each.
    pub fn threads_with(self, registers: u32) -> u32 {
        self.warps_with(registers) * self.warp_size
    }

    pub fn occupancy(self, resources: Resources, threads: u32) -> Occupancy {
        let warps = threads.div_ceil(self.warp_size).max(1);
        let shared = resources.shared_bytes + self.reserved_shared_bytes;
        let bounds = [
            (self.warps / warps, Limit::Warps),
            (
                self.warps_with(resources.registers) / warps,
                Limit::Registers,
            ),
            (self.shared_bytes / shared.max(1), Limit::SharedMemory),
            (self.teams, Limit::Teams),
        ];
        let tightest = bounds.into_iter().min_by_key(|&(teams, _)| teams);
        let (teams, limit) = tightest.expect("there are bounds");
        Occupancy {
            warps: teams * warps,
            most_warps: self.warps,
            limit,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn needing(registers: u32, shared_bytes: u32) -> Resources {
        Resources {
            registers,
            shared_bytes,
            stack_bytes: 0,
        }
    }

    #[test]
    fn registers_bound_a_team() {
        let threads = |registers| Multiprocessor::nvidia(90).threads_with(registers);
        assert_eq!(
            [64, 65, 128, 129, 255].map(threads),
            [1024, 896, 512, 384, 256]
        );
        assert_eq!(Multiprocessor::gfx90a().threads_with(129), 768);
        assert_eq!(Multiprocessor::gfx1100(32).threads_with(193), 896);
    }

    #[test]
    fn the_tightest_bound_is_named() {
        for (resources, threads, warps, limit) in [
            (needing(32, 0), 256, 64, Limit::Warps),
            (needing(33, 0), 256, 48, Limit::Registers),
            (needing(32, 40 << 10), 128, 20, Limit::SharedMemory),
            (needing(32, 0), 32, 32, Limit::Teams),
        ] {
            let found = Multiprocessor::nvidia(90).occupancy(resources, threads);
            assert_eq!((found.warps, found.limit), (warps, limit));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_team_runs_just_if_its_registers_fit(
            registers in 1..=255u32, shared in 0..48u32 << 10, threads in 1..=1024u32,
        ) {
            let gpus = [Multiprocessor::nvidia(75), Multiprocessor::gfx90a(), Multiprocessor::gfx1100(32)];
            for gpu in gpus {
                let found = gpu.occupancy(needing(registers, shared), threads);
                prop_assert!(found.warps <= found.most_warps);
                prop_assert_eq!(found.warps > 0, threads <= gpu.threads_with(registers));
            }
        }
    }
}
