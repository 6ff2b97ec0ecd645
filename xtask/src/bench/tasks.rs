//! Measures the task scheduler, with the programs in `bitcode-tests/task-costs`.

use anyhow::{Context, Result};

use super::{Built, Launch, Runtime, Tools, folder};
use crate::suite::Program;
use crate::{Arch, Target};

const SIZES: [u64; 2] = [100, 1000];
const SHARED_TASKS: u64 = 200;
const REPLAYS: u64 = 2;

/// Two figures, whose ratio has a target.
pub struct Comparison {
    pub what: String,
    pub figure: f64,
    /// None if it needs the peer, and that is not built or is wrong.
    pub against: Option<f64>,
    pub most: f64,
}

impl Comparison {
    pub fn ratio(&self) -> Option<f64> {
        self.against.map(|against| self.figure / against)
    }
}

fn build<'a>(tools: Tools<'a>, name: &str, arch: Arch, runtime: Runtime) -> Result<Built<'a>> {
    let program = Program::at(&folder("task-costs").join(name))?;
    Built::new(tools, &program, arch, runtime)?.with_context(|| format!("{name} does not link"))
}

fn run(built: &Built, arguments: &[u64]) -> Result<Launch> {
    built.run(arguments, &[])?.ok().context("a result is wrong")
}

fn growth(what: &str, [few, many]: [f64; 2]) -> Comparison {
    Comparison {
        what: format!("{what}: each of {} tasks / each of {}", SIZES[1], SIZES[0]),
        figure: many / SIZES[1] as f64,
        against: Some(few / SIZES[0] as f64),
        most: 1.25,
    }
}

pub fn measure(tools: Tools, arch: Arch) -> Result<Vec<Comparison>> {
    let lanes = if arch.target == Target::Nvptx { 32 } else { 64 };
    let independent = build(tools, "independent.c", arch, Runtime::Lanework)?;
    let peer = match tools.peer {
        Some(_) => build(tools, "independent.c", arch, Runtime::Peer)?
            .run(&[SHARED_TASKS], &[])?
            .ok(),
        None => None,
    };
    let total = |tasks| anyhow::Ok(run(&independent, &[tasks])?.warp_instructions as f64);
    let mut comparisons = vec![
        Comparison {
            what: format!("{SHARED_TASKS} tasks, on all warps: busiest warp / the peer's"),
            figure: run(&independent, &[SHARED_TASKS, lanes])?.busiest_warp as f64,
            against: peer.map(|launch| launch.busiest_warp as f64),
            most: 1.0 / 3.0,
        },
        growth("Independent", [total(SIZES[0])?, total(SIZES[1])?]),
    ];

    let wavefront = build(tools, "wavefront.c", arch, Runtime::Lanework)?;
    // The differences between runs leave out the kernel's start and end.
    let passes = |tasks, threads| {
        let total = |passes| {
            anyhow::Ok(run(&wavefront, &[tasks, passes, threads])?.warp_instructions as f64)
        };
        let (none, one, all) = (total(0)?, total(1)?, total(1 + REPLAYS)?);
        anyhow::Ok((one - none, (all - one) / REPLAYS as f64))
    };
    let (alone, few, many) = (
        passes(SIZES[0], 1)?,
        passes(SIZES[0], 128)?,
        passes(SIZES[1], 128)?,
    );
    for (team, (recording, replay)) in [("1 thread", alone), ("128 threads", few)] {
        comparisons.push(Comparison {
            what: format!(
                "Wavefront of {} tasks, {team}: replay / recording",
                SIZES[0]
            ),
            figure: replay,
            against: Some(recording),
            most: 1.0 / 3.0,
        });
    }
    comparisons.push(growth("Recording", [few.0, many.0]));
    comparisons.push(growth("Replay", [few.1, many.1]));
    Ok(comparisons)
}
