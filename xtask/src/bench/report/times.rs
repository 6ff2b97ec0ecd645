//! The report on what a bundle's `bench` has measured on a GPU.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{ABSENT, geometric_mean, markdown, shown, worst};
use crate::bench::constructs::{self, EMPTY};

/// The rivals, as the script names them and as the report does.
const RIVALS: [(&str, &str); 4] = [
    ("plain", "Plain"),
    ("peer", "LLVM"),
    ("cuda", "Tuned"),
    ("cub", "CUB"),
];
const OURS: &str = "lanework";

/// A kernel, its rival, and the share of that one's best bandwidth that it is to reach.
const BANDWIDTHS: [(&str, &str, f64); 3] = [
    ("triad", "cuda", 0.99),
    ("dot", "cub", 0.95),
    ("statistics", "cub", 0.95),
];

/// The kernels whose time shows a runtime's overheads, each with the place of its size among all.
const OVERHEADS: [(&str, usize); 5] = [
    ("dot", 0),
    ("row_sums", 1),
    ("fork_join", 1),
    ("dynamic", 1),
    ("nested", 1),
];

/// A line of the script's file.
#[derive(Deserialize)]
struct Run {
    name: String,
    size: u64,
    runtime: String,
    grid: String,
    status: String,
    #[serde(default)]
    device: String,
    time: Option<Time>,
}

/// Teams, threads, samples, their median in microseconds, and their interquartile range over that.
#[derive(Clone, Copy, Deserialize)]
struct Time(
    u64,
    u64,
    #[expect(dead_code, reason = "it is for whoever reads the file")] u64,
    f64,
    f64,
);

struct Runs(Vec<Run>);

impl Runs {
    fn find(&self, name: &str, size: u64, runtime: &str, grid: &str) -> Option<&Run> {
        self.0.iter().find(|it| {
            it.name == name && it.size == size && it.runtime == runtime && it.grid == grid
        })
    }

    fn median(&self, name: &str, size: u64, runtime: &str, grid: &str) -> Option<f64> {
        Some(self.find(name, size, runtime, grid)?.time?.3).filter(|&it| it > 0.0)
    }

    /// Lanework's time over a rival's. Each has its own kind of grid.
    fn ratio(&self, name: &str, size: u64, rival: &str, grids: [&str; 2]) -> Option<f64> {
        Some(self.median(name, size, OURS, grids[0])? / self.median(name, size, rival, grids[1])?)
    }

    fn cell(&self, run: &Run, runtime: &str) -> String {
        match self.find(&run.name, run.size, runtime, &run.grid) {
            Some(Run {
                time: Some(Time(teams, threads, _, median, spread)),
                ..
            }) => {
                let grid = if *teams == 0 {
                    String::new()
                } else {
                    format!(", {teams} × {threads}")
                };
                format!("{median:.1} ±{:.0}%{grid}", 100.0 * spread)
            }
            Some(failed) => failed.status.clone(),
            None => ABSENT.into(),
        }
    }

    fn kernels(&self, ours: &[&Run]) -> String {
        let titles = RIVALS.map(|(_, title)| format!("/ {title}"));
        let mut header = vec!["Kernel", "Size", "Grid", "Lanework"];
        header.extend(
            RIVALS
                .map(|(_, title)| title)
                .into_iter()
                .chain(titles.iter().map(String::as_str)),
        );
        let lines =
            ours.iter().map(|run| {
                let mut line = vec![
                    run.name.clone(),
                    run.size.to_string(),
                    run.grid.clone(),
                    self.cell(run, OURS),
                ];
                line.extend(RIVALS.map(|(rival, _)| self.cell(run, rival)));
                line.extend(RIVALS.map(|(rival, _)| {
                    shown(self.ratio(&run.name, run.size, rival, [&run.grid; 2]))
                }));
                line
            });
        markdown(&header, lines)
    }

    fn targets(&self, sizes: &[u64], is_simulated: bool) -> String {
        let line = |target: String, figure: Option<f64>, holds: &dyn Fn(f64) -> bool| {
            let verdict = match figure {
                None => "not measured",
                Some(_) if is_simulated => "not judged",
                Some(figure) if holds(figure) => "yes",
                Some(_) => "no",
            };
            vec![target, shown(figure), verdict.into()]
        };
        let size = |place: usize| sizes[place.min(sizes.len() - 1)];
        let mut lines = Vec::from(BANDWIDTHS.map(|(name, rival, least)| {
            let share = self
                .ratio(name, size(usize::MAX), rival, ["default", "best"])
                .map(f64::recip);
            let target = format!(
                "{name}: at least {least} of {}'s best bandwidth",
                rival.to_uppercase()
            );
            line(target, share, &|share| share >= least)
        }));
        let over_peer = |(name, place)| self.ratio(name, size(place), "peer", ["default"; 2]);
        let ratios: Vec<_> = OVERHEADS.into_iter().filter_map(over_peer).collect();
        let (names, count) = (OVERHEADS.map(|(name, _)| name).join(", "), ratios.len());
        let target =
            format!("{names}: geometric mean at most 0.5 of LLVM's time ({count} measured)");
        lines.push(line(target, geometric_mean(&ratios), &|mean| mean <= 0.5));
        lines.push(line(
            "None of those slower than LLVM".into(),
            worst(&ratios),
            &|it| it <= 1.0,
        ));
        markdown(&["Target, on the default grid", "Figure", "Holds"], lines)
    }

    /// A construct's share of its program's time, without the empty kernel's.
    fn constructs(&self, ours: &[&Run]) -> String {
        let each = |run: &Run, runtime| {
            let time = |name| self.median(name, run.size, runtime, &run.grid);
            match time(&run.name) {
                Some(whole) if run.name == EMPTY => format!("{whole:.3}"),
                Some(whole) => format!(
                    "{:.3}",
                    (whole - time(EMPTY).unwrap_or(0.0)) / run.size as f64
                ),
                None => self.cell(run, runtime),
            }
        };
        let lines = ours
            .iter()
            .map(|run| vec![run.name.clone(), each(run, OURS), each(run, "peer")]);
        markdown(&["Construct, microseconds", "Lanework", "LLVM"], lines)
    }
}

/// Returns the report on a file that has one JSON object on each line.
pub fn report(file: &Path) -> Result<String> {
    let read = || {
        anyhow::Ok(
            serde_json::Deserializer::from_str(&fs::read_to_string(file)?)
                .into_iter()
                .collect::<Result<_, _>>()?,
        )
    };
    let runs =
        Runs(read().with_context(|| format!("cannot read the times in {}", file.display()))?);
    ensure!(!runs.0.is_empty(), "{} has no times", file.display());

    let names: Vec<_> = constructs::all()?.into_iter().map(|it| it.name).collect();
    let ours = runs.0.iter().filter(|it| it.runtime == OURS);
    let (constructs, mut kernels): (Vec<_>, Vec<_>) = ours.partition(|it| names.contains(&it.name));
    kernels.sort_by_key(|it| (&it.name, it.size, it.grid != "default"));
    let mut sizes: Vec<_> = kernels.iter().map(|it| it.size).collect();
    sizes.sort();
    sizes.dedup();

    let device = runs
        .0
        .iter()
        .map(|it| it.device.as_str())
        .find(|it| !it.is_empty());
    let is_simulated = device.is_some_and(|it| it.contains("simulator"));
    let mut parts = vec![format!(
        "Device: {}.",
        device.unwrap_or("none that ran a kernel")
    )];
    if is_simulated {
        parts.push(
            "These are NOT times: the simulator counts each warp instruction as a nanosecond."
                .into(),
        );
    }
    if !kernels.is_empty() {
        parts.push(runs.targets(&sizes, is_simulated));
        parts.push("Each cell has the median in microseconds, the interquartile range and the grid. The ratios\n\
            are of Lanework's time to the other's. LLVM is release 19, with its own older compiler.".into());
        parts.push(runs.kernels(&kernels));
    }
    if !constructs.is_empty() {
        parts.push(runs.constructs(&constructs));
    }
    Ok(parts.join("\n\n"))
}
