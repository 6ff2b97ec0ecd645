//! The tables of figures, of ratios and of constructs, in Markdown.

use super::{ABSENT, by_arch, geometric_mean, in_setting, markdown, ratios, shown, worst};
use crate::Arch;
use crate::bench::Measure::*;
use crate::bench::Runtime::{Native, Peer, Plain};
use crate::bench::constructs::{self, Cost};
use crate::bench::kernels::IN_FORTRAN;
use crate::bench::neighbours;
use crate::bench::tasks::Comparison;
use crate::bench::{Measure, Outcome, Row, Runtime, Setting};

const FIGURES: [(&str, Measure); 8] = [
    ("Warp instructions", WarpInstructions),
    ("Busiest warp", BusiestWarp),
    ("Barriers", Barriers),
    ("Atomics", Atomics),
    ("Registers", Registers),
    ("Shared bytes", SharedBytes),
    ("Stack bytes", StackBytes),
    ("Code bytes", CodeBytes),
];

/// The columns of ratios in the headline.
const RATIOS: [(&str, Runtime, Setting); 6] = [
    ("Plain, long", Plain, Setting::Long),
    ("Plain, short", Plain, Setting::Short),
    ("LLVM, long", Peer, Setting::Long),
    ("LLVM, short", Peer, Setting::Short),
    ("Tuned, long", Native, Setting::Long),
    ("Tuned, short", Native, Setting::Short),
];

/// A line for each row.
pub fn figures(rows: &[Row]) -> String {
    let mut header = vec!["GPU", "Kernel", "Runtime", "Setting", "Grid"];
    header.extend(FIGURES.map(|(title, _)| title));
    let lines = rows.iter().map(|row| {
        let grid = match row.grid() {
            Some((teams, threads)) => format!("{teams} × {threads}"),
            None => row.status.to_string(),
        };
        let mut line = vec![
            row.arch.clone(),
            row.kernel.clone(),
            row.runtime.to_string(),
            row.setting.to_string(),
            grid,
        ];
        line.extend(FIGURES.map(|(_, measure)| {
            row.get(measure)
                .map_or(ABSENT.into(), |figure| figure.to_string())
        }));
        line
    });
    markdown(&header, lines)
}

/// Lanework's warp instructions over those of each rival, and its machine code beside the plain kernel's.
pub fn headline(rows: &[Row]) -> String {
    let mut header = vec!["GPU", "Kernel"];
    header.extend(RATIOS.map(|(title, ..)| title));
    header.extend(["Hot loop", "Registers"]);
    let mut lines = Vec::new();
    for ours in by_arch(rows) {
        let columns = RATIOS.map(|(_, rival, setting)| (rival, in_setting(&ours, setting)));
        for (index, row) in columns[0].1.iter().enumerate() {
            let mut line = vec![row.arch.clone(), row.kernel.clone()];
            line.extend(columns.iter().map(
                |(rival, ours)| match ours[index].beside(*rival, rows) {
                    Some(other) if other.status != Outcome::Ok => other.status.to_string(),
                    _ => shown(ours[index].ratio(WarpInstructions, *rival, rows)),
                },
            ));
            let cells: [fn(&Row) -> Option<String>; 2] = [
                |it| Some(format!("{} ({})", it.get(HotLoop)?, it.get(HotLoopLoads)?)),
                |it| Some(it.get(Registers)?.to_string()),
            ];
            line.extend(cells.map(|cell| {
                let both = [Some(*row), row.beside(Plain, rows)];
                both.map(|it| it.and_then(cell).unwrap_or(ABSENT.into()))
                    .join(" / ")
            }));
            lines.push(line);
        }
        let summaries = [
            ("**Geometric mean**", geometric_mean as fn(&[f64]) -> _),
            ("**Worst**", worst),
        ];
        for (title, summary) in summaries {
            let mut line = vec![ours[0].arch.clone(), title.into()];
            line.extend(columns.iter().map(|(rival, ours)| {
                shown(summary(&ratios(ours, WarpInstructions, *rival, rows)))
            }));
            lines.push(line);
        }
    }
    markdown(&header, lines)
}

/// The warp instructions of the `fortran` kernels, over those of the C forms in `rows`.
pub fn fortran(fortran: &[Row], rows: &[Row]) -> String {
    let lines = fortran.iter().map(|row| {
        let mut as_c = row.clone();
        as_c.kernel = row.kernel.replace(IN_FORTRAN, "");
        let ratio = as_c.ratio(WarpInstructions, Runtime::Lanework, rows);
        vec![row.arch.clone(), as_c.kernel, shown(ratio)]
    });
    markdown(&["GPU", "Kernel", "Fortran / C"], lines)
}

/// What a team spends on each construct. A cell has a figure for each runtime.
pub fn constructs(rows: &[constructs::Row]) -> String {
    let header = [
        "GPU",
        "Construct",
        "Threads",
        "Warp instructions",
        "Barriers",
        "Atomics",
    ];
    let columns: [fn(&Cost) -> f64; 4] = [
        |cost| cost.threads as f64,
        |cost| cost.warp_instructions,
        |cost| cost.barriers,
        |cost| cost.atomics,
    ];
    let lines = rows.iter().map(|row| {
        let mut line = vec![row.arch.to_string(), row.construct.clone()];
        for (index, column) in columns.iter().enumerate() {
            let figures = row.costs.iter().map(|(_, cost)| match cost {
                Ok(cost) => format!("{:.0}", column(cost)),
                Err(outcome) if index == 0 => outcome.to_string(),
                Err(_) => ABSENT.into(),
            });
            line.push(figures.collect::<Vec<_>>().join(" / "));
        }
        line
    });
    markdown(&header, lines)
}

pub fn tasks(rows: &[(Arch, Vec<Comparison>)]) -> String {
    let header = [
        "GPU",
        "Warp instructions",
        "Figures",
        "Ratio",
        "At most",
        "Holds",
    ];
    let line = |arch: Arch, one: &Comparison| {
        let against = one.against.map_or(ABSENT.into(), |n| format!("{n:.0}"));
        let holds = |ratio| if ratio <= one.most { "yes" } else { "**no**" };
        vec![
            arch.to_string(),
            one.what.clone(),
            format!("{:.0} / {against}", one.figure),
            shown(one.ratio()),
            shown(Some(one.most)),
            one.ratio().map_or(ABSENT, holds).into(),
        ]
    };
    let lines = rows
        .iter()
        .flat_map(|(arch, all)| all.iter().map(|one| line(*arch, one)));
    markdown(&header, lines)
}

/// A cell has warp instructions, registers, and bytes of shared memory and of stack.
pub fn neighbours(rows: &[(Arch, Vec<neighbours::Row>)]) -> String {
    let header = [["GPU", "Beside"].as_slice(), &neighbours::PLAIN].concat();
    let line = |arch: Arch, row: &neighbours::Row| {
        let cells = row.costs.iter().map(|(instructions, used)| {
            let (registers, shared, stack) = (used.registers, used.shared_bytes, used.stack_bytes);
            format!("{instructions} / {registers} / {shared} / {stack}")
        });
        [arch.to_string(), row.feature.clone()]
            .into_iter()
            .chain(cells)
            .collect()
    };
    let lines = rows
        .iter()
        .flat_map(|(arch, all)| all.iter().map(|row| line(*arch, row)));
    markdown(&header, lines)
}
