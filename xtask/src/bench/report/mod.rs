//! Shows the figures, on a terminal and in the manual.

pub mod page;
mod plot;
pub mod tables;
pub mod targets;

use tabled::builder::Builder;
use tabled::settings::Style;

use super::{Measure, Row, Runtime};

/// The kernel that leaves nothing to a runtime, and so stays out of the means.
const STREAMING: &str = "triad";

/// What stands for a figure that does not exist.
const ABSENT: &str = "-";

fn markdown(header: &[&str], lines: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Builder::from_iter(lines);
    table.insert_record(0, header.iter().copied());
    table.build().with(Style::markdown()).to_string()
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

/// Returns the geometric mean of the ratios that exist, for all kernels but the streaming one.
fn mean(ours: &[&Row], measure: Measure, rival: Runtime, rows: &[Row]) -> Option<f64> {
    let counted = ours.iter().filter(|row| row.kernel != STREAMING);
    let logs: Vec<_> = counted
        .filter_map(|row| Some(row.ratio(measure, rival, rows)?.ln()))
        .collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}
