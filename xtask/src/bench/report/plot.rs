//! A bar chart of each kernel's warp instructions, over those of the plain kernel.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{by_arch, in_setting};
use crate::bench::{Measure, Row, Runtime, Setting};

const FONT: &str = "sans-serif";
const PANEL: (u32, u32) = (1150, 290);
const BAR_WIDTH: f64 = 0.4;
const BARS: [(Setting, &str, RGBColor); 2] = [
    (
        Setting::Long,
        "long: many iterations a thread",
        RGBColor(0, 114, 178),
    ),
    (
        Setting::Short,
        "short: one iteration a thread",
        RGBColor(230, 159, 0),
    ),
];

pub fn svg(rows: &[Row]) -> Result<String> {
    let arches = by_arch(rows);
    let mut text = String::new();
    {
        let size = (PANEL.0, PANEL.1 * arches.len() as u32);
        let canvas = SVGBackend::with_string(&mut text, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        for (area, ours) in canvas.split_evenly((arches.len(), 1)).iter().zip(&arches) {
            panel(area, ours, rows)?;
        }
        canvas.present()?;
    }
    Ok(text)
}

fn panel(area: &DrawingArea<SVGBackend, Shift>, ours: &[&Row], rows: &[Row]) -> Result<()> {
    let share = |row: &Row| row.ratio(Measure::WarpInstructions, Runtime::Plain, rows);
    let top = ours.iter().filter_map(|row| share(row)).fold(1.0, f64::max) * 1.55;
    let kernels = in_setting(ours, Setting::Long);
    let title = format!(
        "{}: simulated warp instructions, OpenMP over the same kernel by hand",
        ours[0].arch
    );
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT, 20))
        .margin(10)
        .x_label_area_size(25)
        .y_label_area_size(40)
        .build_cartesian_2d(-0.5..kernels.len() as f64 - 0.5, 0.0..top)?;
    let kernel_at = |&x: &f64| match kernels.get(x as usize) {
        Some(row) if x.fract() == 0.0 => row.kernel.clone(),
        _ => String::new(),
    };
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .x_labels(kernels.len() + 1)
        .x_label_formatter(&kernel_at)
        .y_labels(5)
        .label_style((FONT, 14))
        .draw()?;

    let note = TextStyle::from((FONT, 13)).pos(Pos::new(HPos::Center, VPos::Bottom));
    for (place, (setting, name, colour)) in [-0.5, 0.5].into_iter().zip(BARS) {
        let bars = in_setting(ours, setting).into_iter().enumerate();
        let bars =
            bars.filter_map(|(index, row)| Some((index as f64 + place * BAR_WIDTH, share(row)?)));
        let half = BAR_WIDTH / 2.0;
        let shapes = bars
            .clone()
            .map(|(x, y)| Rectangle::new([(x - half, 0.0), (x + half, y)], colour.filled()));
        chart
            .draw_series(shapes)?
            .label(name)
            .legend(move |(x, y)| Rectangle::new([(x, y - 5), (x + 10, y + 5)], colour.filled()));
        chart.draw_series(bars.map(|(x, y)| Text::new(format!("{y:.2}"), (x, y), &note)))?;
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::UpperRight)
        .background_style(WHITE)
        .label_font((FONT, 15));
    Ok(legend.draw()?)
}
