//! A profile in words.

use std::fmt::{self, Display, Formatter};

use lanework_counts::{Limit, Occupancy, Resources};

use super::model::{At, Kernel, Profile, ratio};

/// With the number of lines to show for each kernel.
pub struct Text<'a>(pub &'a Profile, pub usize);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(Profile { note, kernels, .. }, lines) = *self;
        writeln!(f, "{note}")?;
        let all = kernels.iter().map(|it| it.counts.warp_instructions).sum();
        for kernel in kernels {
            summary(f, kernel, all)?;
            hottest_lines(f, kernel, lines)?;
            for (index, advice) in kernel.advice.iter().enumerate() {
                let heading = if index == 0 {
                    "\n  Most worth changing:\n"
                } else {
                    ""
                };
                writeln!(f, "{heading}  - {}", advice.text)?;
            }
        }
        Ok(())
    }
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn summary(f: &mut Formatter, kernel: &Kernel, all: u64) -> fmt::Result {
    let Kernel {
        counts, function, ..
    } = kernel;
    writeln!(
        f,
        "\n{function} at {}: {}, {} warp instructions ({:.0}% of all)",
        At(&kernel.source),
        counted(kernel.launches, "launch", "launches"),
        counts.warp_instructions,
        100.0 * ratio(counts.warp_instructions, all),
    )?;
    let mut row = |name: &str, text: fmt::Arguments| writeln!(f, "  {name:11}{text}");
    if let Some(form) = &kernel.form {
        row("form", format_args!("{form}"))?;
    }
    for reason in &kernel.reasons {
        row("", format_args!("{}: {}", At(&reason.source), reason.text))?;
    }
    let teams = counted(kernel.teams, "team", "teams");
    let threads = counted(kernel.threads.into(), "thread", "threads");
    row("grid", format_args!("{teams} of {threads}"))?;
    let Resources {
        registers,
        shared_bytes,
        stack_bytes,
    } = kernel.resources;
    row(
        "resources",
        format_args!(
            "{registers} registers, {shared_bytes} bytes of shared memory, {stack_bytes} bytes of stack"
        ),
    )?;
    let Occupancy {
        warps,
        most_warps,
        limit,
    } = kernel.occupancy;
    let limit = match limit {
        _ if warps == most_warps => "",
        Limit::Registers => ", bound by registers",
        Limit::SharedMemory => ", bound by shared memory",
        Limit::Warps | Limit::Teams => ", bound by the team's size",
    };
    row(
        "occupancy",
        format_args!("{warps} of {most_warps} warps on a multiprocessor{limit}"),
    )?;
    row(
        "lanes",
        format_args!("{:.0}% active", kernel.active_percent(counts)),
    )?;
    let [touched, fewest] =
        [counts.sectors, counts.fewest_sectors].map(|it| ratio(it, counts.requests));
    let requests = counted(counts.requests, "request", "requests");
    row(
        "memory",
        format_args!("{requests} of {touched:.1} sectors each, where {fewest:.1} would do"),
    )?;
    let barriers = counted(counts.barriers, "barrier", "barriers");
    let atomics = counted(counts.atomics, "atomic", "atomics");
    row("waits", format_args!("{barriers}, {atomics}"))
}

/// A badly coalesced line is shown however few instructions it has.
fn hottest_lines(f: &mut Formatter, kernel: &Kernel, most: usize) -> fmt::Result {
    let lines = kernel.lines.iter().enumerate();
    let shown = lines.filter(|(rank, line)| *rank < most || line.is_badly_coalesced);
    for (index, (_, line)) in shown.enumerate() {
        if index == 0 {
            writeln!(f, "\n  instructions  lanes  sectors  line")?;
        }
        let counts = &line.counts;
        let sectors = match counts.requests {
            0 => "-".into(),
            requests => format!("{:.1}", ratio(counts.sectors, requests)),
        };
        writeln!(
            f,
            "  {:11.0}%  {:4.0}%  {sectors:>7}  {}{}",
            100.0 * ratio(counts.warp_instructions, kernel.counts.warp_instructions),
            kernel.active_percent(counts),
            At(&line.source),
            if line.is_badly_coalesced {
                "  <- badly coalesced"
            } else {
                ""
            },
        )?;
    }
    Ok(())
}
