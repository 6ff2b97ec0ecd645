//! The result of measuring one kernel, built one way, for one architecture.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Arch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runtime {
    Lanework,
    /// The same kernel, line for line by hand.
    Plain,
    /// LLVM 19's runtime and compiler.
    Peer,
    /// A kernel that is tuned for the hardware, and free to do the work another way.
    Native,
}

impl Runtime {
    pub const RIVALS: [Self; 3] = [Self::Plain, Self::Peer, Self::Native];
}

/// How a kernel is launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    /// With no clause, so that Lanework chooses the grid.
    Default,
    /// On few teams, whose threads each take many iterations.
    Long,
    /// With a thread for each iteration, where the start and the end of a kernel count most.
    Short,
}

impl Setting {
    /// Those in which all runtimes have one grid.
    pub const FIXED: [Self; 2] = [Self::Long, Self::Short];
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Teams,
    Threads,
    WarpInstructions,
    BusiestWarp,
    Barriers,
    Atomics,
    /// VGPRs on AMD.
    Registers,
    SharedBytes,
    StackBytes,
    CodeBytes,
    /// The machine instructions of the longest straight loop that reads global memory.
    HotLoop,
    /// Its loads, which show how often it is unrolled.
    HotLoopLoads,
    /// Taken of `dot` alone, in a launch of its own.
    #[serde(rename = "busiest_warp_1024_teams")]
    BusiestWarp1024Teams,
}

impl Measure {
    /// The measures of every row.
    pub const COMMON: [Self; 10] = [
        Self::Teams,
        Self::Threads,
        Self::WarpInstructions,
        Self::BusiestWarp,
        Self::Barriers,
        Self::Atomics,
        Self::Registers,
        Self::SharedBytes,
        Self::StackBytes,
        Self::CodeBytes,
    ];
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    #[serde(rename = "ok")]
    Ok,
    #[serde(rename = "does not link")]
    DoesNotLink,
    /// It gave a wrong result, or the simulator stopped it for a fault.
    #[serde(rename = "wrong")]
    Wrong,
    /// It ignored the clauses that set the grid.
    #[serde(rename = "other grid")]
    OtherGrid,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub kernel: String,
    pub arch: String,
    pub setting: Setting,
    pub runtime: Runtime,
    pub status: Outcome,
    #[serde(flatten)]
    figures: BTreeMap<Measure, Option<u64>>,
}

impl Row {
    /// Returns a row with no figure yet.
    pub fn new(kernel: &str, arch: Arch, setting: Setting, runtime: Runtime) -> Self {
        Self {
            kernel: kernel.into(),
            arch: arch.name.into(),
            setting,
            runtime,
            status: Outcome::Ok,
            figures: Measure::COMMON.map(|measure| (measure, None)).into(),
        }
    }

    pub fn get(&self, measure: Measure) -> Option<u64> {
        *self.figures.get(&measure)?
    }

    pub fn set(&mut self, figures: impl IntoIterator<Item = (Measure, u64)>) {
        let known = figures.into_iter();
        self.figures
            .extend(known.map(|(measure, figure)| (measure, Some(figure))));
    }

    /// Returns the teams, and the threads of each.
    pub fn grid(&self) -> Option<(u64, u64)> {
        self.get(Measure::Teams).zip(self.get(Measure::Threads))
    }

    /// Finds the row of the same kernel, architecture and setting for `runtime`.
    pub fn beside<'a>(&self, runtime: Runtime, rows: &'a [Self]) -> Option<&'a Self> {
        rows.iter().find(|row| {
            (&row.kernel, &row.arch, row.setting, row.runtime)
                == (&self.kernel, &self.arch, self.setting, runtime)
        })
    }

    /// Returns this row's figure over that of `runtime`, if that ran correctly and has one above 0.
    pub fn ratio(&self, measure: Measure, runtime: Runtime, rows: &[Self]) -> Option<f64> {
        let other = self.beside(runtime, rows)?;
        let divisor = other.get(measure).filter(|&figure| figure > 0)?;
        (other.status == Outcome::Ok).then_some(self.get(measure)? as f64 / divisor as f64)
    }
}
