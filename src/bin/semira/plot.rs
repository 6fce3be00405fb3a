//! The distribution of a graph's degrees, as SVG.

use super::failure::Failure;
use super::screen::escaped;
use plotters::prelude::*;
use semira::{Context, Graph, Matrix};
use std::collections::BTreeMap;
use std::path::Path;

/// The number of vertices that have each degree above zero.
type Counts = BTreeMap<u32, u32>;

fn counts(matrix: &Matrix<bool>) -> semira::Result<Counts> {
    let mut counts = Counts::new();
    let degrees = matrix.row_lengths()?.read()?;
    for (_, degree) in degrees.entries().filter(|&(_, degree)| degree > 0) {
        *counts.entry(degree).or_default() += 1;
    }
    Ok(counts)
}

pub fn degrees(graph: &Graph, name: &Path) -> Result<String, Failure> {
    let adjacency = graph.adjacency(&Context::cpu())?;
    let series = match graph.is_directed() {
        true => vec![("out", counts(&adjacency)?), ("in", counts(&adjacency.transpose()?)?)],
        false => vec![("degree", counts(&adjacency)?)],
    };
    let name = name.file_name().unwrap_or_default().to_string_lossy();
    let mut picture = String::new();
    draw(&mut picture, &format!("Degrees of {}", escaped(&name)), &series)
        .map_err(|cause| Failure::Impossible(format!("cannot draw the plot: {cause}")))?;
    Ok(picture)
}

fn draw(
    picture: &mut String,
    title: &str,
    series: &[(&str, Counts)],
) -> Result<(), Box<dyn std::error::Error>> {
    // Okabe and Ito's blue and vermilion, which colour-blind readers can tell apart.
    const COLOURS: [RGBColor; 2] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0)];
    let points = || series.iter().flat_map(|(_, counts)| counts.iter().map(|(&x, &y)| (x, y)));
    let axis = |most: Option<u32>| (0.8..f64::from(most.unwrap_or(1)).max(8.0) * 1.3).log_scale();

    let area = SVGBackend::with_string(picture, (720, 480)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(title, ("sans-serif", 22))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(84)
        .build_cartesian_2d(axis(points().map(|p| p.0).max()), axis(points().map(|p| p.1).max()))?;
    let label = |value: &f64| format!("{value:.0}");
    chart
        .configure_mesh()
        .x_desc("degree (0 is not shown)")
        .y_desc("vertices")
        .label_style(("sans-serif", 16))
        .x_label_formatter(&label)
        .y_label_formatter(&label)
        .light_line_style(BLACK.mix(0.04))
        .draw()?;
    for ((name, counts), colour) in series.iter().zip(COLOURS) {
        let style = colour.mix(0.7).filled();
        let dot = |(&x, &y): (&u32, &u32)| Circle::new((x.into(), y.into()), 3, style);
        let drawn = chart.draw_series(counts.iter().map(dot))?;
        drawn.label(*name).legend(move |(x, y)| Circle::new((x + 10, y), 3, style));
    }
    if series.len() > 1 {
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperRight).label_font(("sans-serif", 16));
        legend.background_style(WHITE).border_style(BLACK.mix(0.3)).draw()?;
    }
    Ok(area.present()?)
}
