//! Shows the figures, on a terminal and in the manual.

pub mod page;
mod plot;
pub mod tables;
pub mod targets;
pub mod times;

use tabled::builder::Builder;
use tabled::settings::Style;

use super::{Measure, Row, Runtime, Setting};

/// What stands for a figure that does not exist.
const ABSENT: &str = "-";

fn markdown(header: &[&str], lines: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Builder::from_iter(lines);
    table.insert_record(0, header.iter().copied());
    table.build().with(Style::markdown()).to_string()
}

fn shown(ratio: Option<f64>) -> String {
    match ratio {
        None => ABSENT.into(),
        Some(..0.005) => "<0.01".into(),
        Some(ratio) => format!("{ratio:.2}"),
    }
}

/// Returns Lanework's rows for each architecture.
fn by_arch(rows: &[Row]) -> Vec<Vec<&Row>> {
    let ours: Vec<_> = rows
        .iter()
        .filter(|row| row.runtime == Runtime::Lanework)
        .collect();
    ours.chunk_by(|a, b| a.arch == b.arch)
        .map(Vec::from)
        .collect()
}

fn in_setting<'a>(ours: &[&'a Row], setting: Setting) -> Vec<&'a Row> {
    ours.iter()
        .copied()
        .filter(|row| row.setting == setting)
        .collect()
}

/// Returns the ratios that exist.
fn ratios(ours: &[&Row], measure: Measure, rival: Runtime, rows: &[Row]) -> Vec<f64> {
    ours.iter()
        .filter_map(|row| row.ratio(measure, rival, rows))
        .collect()
}

fn geometric_mean(ratios: &[f64]) -> Option<f64> {
    let logs = ratios.iter().map(|ratio| ratio.ln());
    (!ratios.is_empty()).then(|| (logs.sum::<f64>() / ratios.len() as f64).exp())
}

fn worst(ratios: &[f64]) -> Option<f64> {
    ratios.iter().copied().reduce(f64::max)
}
