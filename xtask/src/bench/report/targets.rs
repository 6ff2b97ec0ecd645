//! The project's targets that the simulator and the assemblers can judge.

use super::{STREAMING, by_arch, markdown, mean};
use crate::Arch;
use crate::bench::Measure::*;
use crate::bench::Runtime::Peer;
use crate::bench::{Measure, Row};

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
        let judged = [
            (
                "triad has no barrier, shared memory or stack",
                each(&ours, streams),
            ),
            (
                "Warp instructions: geometric mean at most 0.6 of the peer's",
                at_most(mean(&ours, WarpInstructions, Peer, rows), 0.6),
            ),
            (
                "Warp instructions: none but triad above the peer's; critical within 1.1",
                each(&ours, |row| instructions(row, rows)),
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
        .map(|(row, (_, figure))| format!("{} {figure}", row.kernel))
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

fn instructions(row: &Row, rows: &[Row]) -> Judgement {
    let limit = match row.kernel.as_str() {
        STREAMING => return None,
        // Its loop over the lanes is clang's.
        "critical" => 1.1,
        _ => 1.0,
    };
    at_most(row.ratio(WarpInstructions, Peer, rows), limit)
}

pub fn register_limit(row: &Row, rows: &[Row]) -> u64 {
    if row.kernel == "nested" && row.arch == Arch::GFX90A.name {
        return 48;
    }
    let peer = row.beside(Peer, rows).and_then(|peer| peer.get(Registers));
    peer.unwrap_or(0).max(32)
}
