//! Adds up the work of each kernel's instructions over all its launches.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use lanework_counts::{Place, Tally};

use crate::launch::Common;
use crate::{Arch, Counters, Kernel};

/// By instruction.
pub(crate) type Tallies = HashMap<u32, Tally>;

struct Sum {
    /// The launch that did the most.
    largest: (Arc<dyn Kernel>, Counters),
    launches: u64,
    tallies: Tallies,
}

#[derive(Default)]
pub(crate) struct Profile(BTreeMap<String, Sum>);

impl Profile {
    pub fn add(&mut self, launch: &Common) {
        let this = || (launch.kernel.clone(), launch.counters.clone());
        let name = launch.counters.kernel.clone();
        let sum = self.0.entry(name).or_insert_with(|| Sum {
            largest: this(),
            launches: 0,
            tallies: Tallies::new(),
        });
        if launch.counters.warp_instructions > sum.largest.1.warp_instructions {
            sum.largest = this();
        }
        sum.launches += 1;
        for (&pc, &tally) in &launch.tallies {
            *sum.tallies.entry(pc).or_default() += tally;
        }
    }

    pub fn kernels(&self, arch: Arch) -> impl Iterator<Item = lanework_counts::Kernel> {
        self.0.values().map(move |sum| {
            let (kernel, counters) = &sum.largest;
            let pcs: Vec<_> = sum.tallies.keys().copied().collect();
            let mut places = BTreeMap::<_, Tally>::new();
            for (pc, lines) in pcs.iter().zip(kernel.source_lines(&pcs)) {
                *places.entry(lines).or_default() += sum.tallies[pc];
            }
            let (warp_size, resources) = (kernel.warp_size() as u32, kernel.resources());
            let places = places.into_iter();
            lanework_counts::Kernel {
                symbol: counters.kernel.clone(),
                launches: sum.launches,
                teams: counters.teams,
                threads: counters.threads,
                warp_size,
                resources,
                occupancy: (arch.multiprocessor(warp_size)).occupancy(resources, counters.threads),
                places: places
                    .map(|(lines, tally)| Place { lines, tally })
                    .collect(),
            }
        })
    }
}
