//! What is most worth changing in a kernel.
//!
//! Each rule gives a weight from 0 to 1, roughly the share of some resource that is wasted.

use lanework_counts::{Limit, Tally};
use serde::Serialize;

use super::model::{At, Kernel, Line, Source, ratio};

const MOST: usize = 2;
const LEAST_WEIGHT: f64 = 0.15;
/// A launch that does less costs little more than an empty one.
const LEAST_INSTRUCTIONS: u64 = 500;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    OneLane,
    OneTeam,
    Strided,
    Divergent,
    NarrowTeams,
    Generic,
    Atomics,
    Occupancy,
}

#[derive(Serialize)]
pub struct Advice {
    pub kind: Kind,
    pub source: Option<Source>,
    pub text: String,
    #[serde(skip)]
    weight: f64,
}

fn advise(kind: Kind, source: &Option<Source>, weight: f64, text: String) -> Option<Advice> {
    let (text, source) = (format!("{}: {text}", At(source)), source.clone());
    Some(Advice {
        kind,
        source,
        text,
        weight,
    })
}

pub fn most_worthwhile(kernel: &Kernel) -> Vec<Advice> {
    if kernel.counts.warp_instructions < LEAST_INSTRUCTIONS * kernel.launches {
        return Vec::new();
    }
    // Until the other lanes have work, nothing else matters.
    if let Some(advice) = one_lane(kernel) {
        return vec![advice];
    }
    let rules = [one_team, strided, idle_lanes, generic, atomics, occupancy];
    let all = rules.into_iter().filter_map(|rule| rule(kernel));
    let mut all: Vec<_> = all.filter(|it| it.weight >= LEAST_WEIGHT).collect();
    all.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    all.truncate(MOST);
    all
}

/// The line with the most `waste` among those that are `bad`, and the waste of them all.
fn worst(
    kernel: &Kernel,
    is_bad: impl Fn(&Line) -> bool,
    waste: impl Fn(&Tally) -> u64,
) -> Option<(&Line, u64)> {
    let bad = || kernel.lines.iter().filter(|line| is_bad(line));
    let line = bad().max_by_key(|line| (line.source.is_some(), waste(&line.counts)))?;
    Some((line, bad().map(|line| waste(&line.counts)).sum()))
}

fn one_lane(kernel: &Kernel) -> Option<Advice> {
    let is_alone = |line: &Line| 2 * line.counts.active_lanes < 3 * line.counts.warp_instructions;
    let (line, alone) = worst(kernel, is_alone, |counts| counts.warp_instructions)?;
    let share = ratio(alone, kernel.counts.warp_instructions);
    let text = format!(
        "one lane of a warp runs {:.0}% of the instructions, most of them here. Share the loop \
         among threads with `teams distribute parallel for`, or take it out of `critical` or `single`.",
        100.0 * share
    );
    advise(Kind::OneLane, &line.source, share, text).filter(|_| share >= 0.5)
}

fn one_team(kernel: &Kernel) -> Option<Advice> {
    let warps = u64::from(kernel.threads.div_ceil(kernel.warp_size));
    let has_work = kernel.counts.warp_instructions >= LEAST_INSTRUCTIONS * kernel.launches * warps;
    let text = "the kernel has one team, and so uses one multiprocessor. Spread it with `teams distribute`.";
    advise(Kind::OneTeam, &kernel.source, 0.9, text.into())
        .filter(|_| kernel.teams == 1 && has_work)
}

fn strided(kernel: &Kernel) -> Option<Advice> {
    let extra = |counts: &Tally| counts.sectors.saturating_sub(counts.fewest_sectors);
    let (line, wasted) = worst(kernel, |line| line.is_badly_coalesced, extra)?;
    let text = format!(
        "a request touches {:.1} sectors where {:.1} would do. Have neighbouring iterations access \
         neighbouring elements: swap the loops or the indices, or split an array of structures.",
        ratio(line.counts.sectors, line.counts.requests),
        ratio(line.counts.fewest_sectors, line.counts.requests),
    );
    advise(
        Kind::Strided,
        &line.source,
        ratio(wasted, kernel.counts.sectors),
        text,
    )
}

fn idle_lanes(kernel: &Kernel) -> Option<Advice> {
    let idle = |counts: &Tally| kernel.lanes(counts) - counts.active_lanes;
    let is_sparse =
        |line: &Line| line.source.is_some() && kernel.active_percent(&line.counts) < 70.0;
    let (line, wasted) = worst(kernel, is_sparse, idle)?;
    let weight = ratio(wasted, kernel.lanes(&kernel.counts));
    let Kernel {
        threads, warp_size, ..
    } = kernel;
    if 10 * threads < 7 * warp_size {
        let text = format!(
            "a team has {threads} threads, and a warp {warp_size} lanes. Ask for a multiple of {warp_size}."
        );
        return advise(Kind::NarrowTeams, &kernel.source, weight, text);
    }
    let text = format!(
        "only {:.0}% of the lanes are active, as neighbouring threads branch apart or loop for \
         different lengths. Give them work that is alike, as by sorting it.",
        kernel.active_percent(&line.counts)
    );
    advise(Kind::Divergent, &line.source, weight, text)
}

fn generic(kernel: &Kernel) -> Option<Advice> {
    kernel
        .form
        .as_ref()
        .filter(|form| form.starts_with("generic"))?;
    let (source, cure) = match kernel.reasons.first() {
        Some(reason) => (
            &reason.source,
            format!(", because {}. Change that", reason.text),
        ),
        None => (&kernel.source, ". Compile with optimization".into()),
    };
    let text =
        format!("the kernel is generic, the slowest form{cure}, or use a combined construct.");
    advise(Kind::Generic, source, 0.5, text)
}

fn atomics(kernel: &Kernel) -> Option<Advice> {
    /// An atomic operation that others contend for is taken to cost this many instructions.
    const COST: u64 = 20;
    let (line, all) = worst(
        kernel,
        |line| line.counts.atomics > 0,
        |counts| counts.atomics,
    )?;
    let text = format!(
        "{} atomic operations. If many are on one variable, use a `reduction` clause.",
        line.counts.atomics
    );
    let weight = ratio(COST * all, COST * all + kernel.counts.active_lanes);
    advise(Kind::Atomics, &line.source, weight, text)
}

fn occupancy(kernel: &Kernel) -> Option<Advice> {
    let Kernel {
        occupancy,
        resources,
        ..
    } = kernel;
    let (cause, cure) = match occupancy.limit {
        Limit::Registers => (
            format!("{} registers", resources.registers),
            "Split the kernel",
        ),
        Limit::SharedMemory => (
            format!("{} bytes of shared memory", resources.shared_bytes),
            "Shrink the team's variables, or raise `thread_limit`",
        ),
        Limit::Warps | Limit::Teams => return None,
    };
    let text = format!(
        "its {cause} leave room for {} of {} warps, which may be too few to hide the wait for memory. {cure}.",
        occupancy.warps, occupancy.most_warps
    );
    let weight = 0.55 - ratio(occupancy.warps.into(), occupancy.most_warps.into());
    advise(Kind::Occupancy, &kernel.source, weight, text)
}
