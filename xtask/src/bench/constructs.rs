//! Measures the cost of one construct: each program in `bitcode-tests/constructs`.
//!
//! A program repeats its construct in one team, as often as its argument says. The difference
//! between two runs leaves out the kernel's start and end.

use anyhow::Result;

use super::{Built, Launch, Outcome, Runtime, Tools, programs_in};
use crate::Arch;
use crate::suite::Program;

/// The program with nothing to repeat, whose whole launch is its cost.
pub const EMPTY: &str = "empty";

const REPEATS: u64 = 16;

/// What a team spends on one repeat.
pub struct Cost {
    pub threads: u64,
    pub warp_instructions: f64,
    pub barriers: f64,
    pub atomics: f64,
}

pub struct Row {
    pub construct: String,
    pub arch: Arch,
    pub costs: Vec<(Runtime, Result<Cost, Outcome>)>,
}

pub fn all() -> Result<Vec<Program>> {
    programs_in("constructs")
}

/// Measures Lanework, and the peer if `tools` has it.
pub fn measure(tools: Tools, construct: &Program, arch: Arch) -> Result<Row> {
    let peer = tools.peer.map(|_| Runtime::Peer);
    let runtimes = [Runtime::Lanework].into_iter().chain(peer);
    let costs = runtimes.map(|runtime| Ok((runtime, cost(tools, construct, arch, runtime)?)));
    Ok(Row {
        construct: construct.name.clone(),
        arch,
        costs: costs.collect::<Result<_>>()?,
    })
}

fn cost(
    tools: Tools,
    construct: &Program,
    arch: Arch,
    runtime: Runtime,
) -> Result<Result<Cost, Outcome>> {
    let Some(built) = Built::new(tools, construct, arch, runtime)? else {
        return Ok(Err(Outcome::DoesNotLink));
    };
    let (short, long) = match (built.run(&[REPEATS], &[])?, built.run(&[2 * REPEATS], &[])?) {
        (Ok(short), Ok(long)) => (short, long),
        (Err(outcome), _) | (_, Err(outcome)) => return Ok(Err(outcome)),
    };
    let each = |count: fn(&Launch) -> u64| match construct.name.as_str() {
        EMPTY => count(&long) as f64,
        _ => (count(&long) as f64 - count(&short) as f64) / REPEATS as f64,
    };
    Ok(Ok(Cost {
        threads: long.threads,
        warp_instructions: each(|launch| launch.warp_instructions),
        barriers: each(|launch| launch.barriers),
        atomics: each(|launch| launch.atomics),
    }))
}
