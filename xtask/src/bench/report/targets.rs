//! The project's targets that the simulator and the assemblers can judge.

use super::{by_arch, geometric_mean, in_setting, markdown, ratios};
use crate::Arch;
use crate::bench::Measure::*;
use crate::bench::Runtime::{Peer, Plain};
use crate::bench::{Measure, Row, Setting};

/// The kernel that leaves nothing to a runtime.
const STREAMING: &str = "triad";

/// The forms that most kernels of applications have.
const COMMON: [&str; 7] = [
    "triad",
    "loop_with_call",
    "stencil",
    "dot",
    "row_sums",
    "fork_join",
    "histogram",
];

pub struct Verdict {
    pub arch: String,
    pub target: &'static str,
    pub holds: bool,
    /// The figure, or the kernels that miss the target.
    pub detail: String,
}

/// Judges each target for which `rows` has figures.
pub fn judge(rows: &[Row]) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    for ours in by_arch(rows) {
        let widest = ours
            .iter()
            .find_map(|row| row.ratio(BusiestWarp1024Teams, Peer, rows));
        let means = |ours: &[&Row], rival| {
            let mean = |it| {
                geometric_mean(&ratios(
                    &in_setting(ours, it),
                    WarpInstructions,
                    rival,
                    rows,
                ))
            };
            Setting::FIXED.into_iter().filter_map(mean).reduce(f64::max)
        };
        let mut common = ours.clone();
        common.retain(|row| COMMON.contains(&row.kernel.as_str()));
        let judged = [
            (
                "triad has no barrier, shared memory or stack",
                each(&ours, streams),
            ),
            (
                "triad's hot loop is no longer than the plain one, with at most 4 more registers",
                each(&ours, |row| is_as_plain(row, rows)),
            ),
            (
                "Over the plain kernels: geometric mean of the seven common forms at most 1.15",
                at_most(means(&common, Plain), 1.15),
            ),
            (
                "Over the plain kernel: triad 1.1; loop_with_call, stencil, fork_join, dot and row_sums 1.3; histogram 2",
                each(&ours, |row| {
                    at_most(row.ratio(WarpInstructions, Plain, rows), plain_limit(row)?)
                }),
            ),
            (
                "Over LLVM's runtime: geometric mean at most 0.6",
                at_most(means(&ours, Peer), 0.6),
            ),
            (
                "Over LLVM's runtime: none above 1",
                each(&ours, |row| {
                    at_most(row.ratio(WarpInstructions, Peer, rows), 1.0)
                }),
            ),
            (
                "Busiest warp in dot, 1024 teams: at most 0.25 of the peer's",
                at_most(widest, 0.25),
            ),
            (
                "Registers within 32 or the peer's figure; nested within 48 VGPRs",
                each(&ours, |row| {
                    within(row, Registers, register_limit(row, rows))
                }),
            ),
            (
                "At most 1 KiB of shared memory",
                each(&ours, |row| within(row, SharedBytes, 1024)),
            ),
            ("No stack", each(&ours, |row| within(row, StackBytes, 0))),
        ];
        verdicts.extend(judged.into_iter().filter_map(|(target, judgement)| {
            let (holds, detail) = judgement?;
            let arch = ours[0].arch.clone();
            Some(Verdict {
                arch,
                target,
                holds,
                detail,
            })
        }));
    }
    verdicts
}

pub fn table(rows: &[Row]) -> String {
    let lines = judge(rows).into_iter().map(|verdict| {
        let holds = if verdict.holds { "yes" } else { "**no**" };
        vec![
            verdict.arch,
            verdict.target.into(),
            holds.into(),
            verdict.detail,
        ]
    });
    markdown(&["GPU", "Target", "Holds", "Figure"], lines)
}

/// Whether something holds, and the figure that shows it. None if it cannot be judged.
type Judgement = Option<(bool, String)>;

fn at_most(ratio: Option<f64>, limit: f64) -> Judgement {
    ratio.map(|ratio| (ratio <= limit, format!("{ratio:.3}")))
}

fn within(row: &Row, measure: Measure, limit: u64) -> Judgement {
    row.get(measure)
        .map(|figure| (figure <= limit, figure.to_string()))
}

/// Judges every kernel, and names those that miss.
fn each(ours: &[&Row], judge: impl Fn(&Row) -> Judgement) -> Judgement {
    let judged: Vec<_> = ours
        .iter()
        .filter_map(|row| Some((row, judge(row)?)))
        .collect();
    let misses: Vec<_> = judged
        .iter()
        .filter(|(_, (holds, _))| !holds)
        .map(|(row, (_, figure))| format!("{} ({}) {figure}", row.kernel, row.setting))
        .collect();
    (!judged.is_empty()).then(|| (misses.is_empty(), misses.join(", ")))
}

fn streams(row: &Row) -> Judgement {
    let traces = [Barriers, SharedBytes, StackBytes].into_iter();
    let left: Vec<_> = traces
        .filter(|&m| row.get(m) != Some(0))
        .map(|m| m.to_string())
        .collect();
    (row.kernel == STREAMING).then(|| (left.is_empty(), left.join(" ")))
}

fn is_as_plain(row: &Row, rows: &[Row]) -> Judgement {
    let plain = row
        .beside(Plain, rows)
        .filter(|_| row.kernel == STREAMING)?;
    let (is_short, length) = within(
        row,
        HotLoop,
        plain.get(HotLoop)? * row.get(HotLoopLoads)? / plain.get(HotLoopLoads)?,
    )?;
    let (is_small, registers) = within(row, Registers, plain.get(Registers)? + 4)?;
    Some((
        is_short && is_small,
        format!("{length} instructions, {registers} registers"),
    ))
}

fn plain_limit(row: &Row) -> Option<f64> {
    match row.kernel.as_str() {
        STREAMING => Some(1.1),
        "loop_with_call" | "stencil" | "fork_join" | "dot" | "row_sums" => Some(1.3),
        "histogram" => Some(2.0),
        _ => None,
    }
}

pub fn register_limit(row: &Row, rows: &[Row]) -> u64 {
    if row.kernel == "nested" && row.arch == Arch::GFX90A.name {
        return 48;
    }
    let is_peers = |it: &&Row| (&it.kernel, &it.arch, it.runtime) == (&row.kernel, &row.arch, Peer);
    let peer = rows
        .iter()
        .find(is_peers)
        .and_then(|peer| peer.get(Registers));
    peer.unwrap_or(0).max(32)
}
