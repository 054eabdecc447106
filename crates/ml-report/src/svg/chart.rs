//! Points, lines and regions over two axes.

use std::collections::BTreeMap;

use super::axis::Axis;
use super::elements::{GREY, TOP_MARGIN, colour, document, label, segment, text_width};
use crate::escape::shortened;

pub(crate) type Point = (f64, f64);

const MAX_DOTS: usize = 2000;
/// More dots than this are drawn smaller and fainter.
const MANY_DOTS: usize = 600;
const MAX_LEGEND_ENTRIES: usize = 12;

/// A series is a number that picks a colour.
pub(crate) struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    /// The size of the area within the axes.
    width: f64,
    height: f64,
    marks: String,
    legend: Vec<(usize, String)>,
}

impl Chart {
    pub(crate) fn new(title: &str, x: Axis, y: Axis, (width, height): (f64, f64)) -> Self {
        Self { title: title.to_owned(), x, y, width, height, marks: String::new(), legend: Vec::new() }
    }

    fn to_pixels(&self, (x, y): Point) -> Option<Point> {
        let x = self.x.fraction(x) * self.width;
        let y = (1.0 - self.y.fraction(y)) * self.height;
        (x.is_finite() && y.is_finite()).then_some((x, y))
    }

    /// Path data through `points`, without those that would fall on the one before.
    fn path(&self, points: impl IntoIterator<Item = Point>) -> String {
        let mut pixels: Vec<Point> = points.into_iter().filter_map(|point| self.to_pixels(point)).collect();
        pixels.dedup_by(|a, b| (a.0 - b.0).abs() < 0.7 && (a.1 - b.1).abs() < 0.7);
        let steps: Vec<String> = pixels.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        if steps.is_empty() { String::new() } else { format!("M{}", steps.join("L")) }
    }

    /// Names the colour of `series` in the legend.
    pub(crate) fn name_series(&mut self, series: usize, name: &str) {
        self.legend.push((series, shortened(name, 30)));
    }

    pub(crate) fn line(&mut self, series: usize, points: impl IntoIterator<Item = Point>) {
        let path = self.path(points);
        let colour = colour(series);
        self.marks += &format!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\" stroke-linejoin=\"round\"/>\n"
        );
    }

    pub(crate) fn dashed_line(&mut self, points: impl IntoIterator<Item = Point>) {
        let path = self.path(points);
        self.marks +=
            &format!("<path d=\"{path}\" fill=\"none\" stroke=\"{GREY}\" stroke-dasharray=\"4 4\"/>\n");
    }

    pub(crate) fn area(&mut self, series: usize, outline: impl IntoIterator<Item = Point>) {
        let path = self.path(outline);
        self.marks += &format!("<path d=\"{path}\" fill=\"{}\" opacity=\"0.18\"/>\n", colour(series));
    }

    pub(crate) fn dots(&mut self, series: usize, points: impl IntoIterator<Item = Point>) {
        self.coloured_dots(points.into_iter().map(|point| (point, series)));
    }

    /// Dots, each with its series. Of very many, an evenly spaced sample is drawn.
    pub(crate) fn coloured_dots(&mut self, dots: impl IntoIterator<Item = (Point, usize)>) {
        let dots: Vec<(Point, usize)> = dots.into_iter().collect();
        let (radius, opacity) = if dots.len() > MANY_DOTS { (2.0, 0.55) } else { (3.2, 0.85) };
        self.marks += &format!("<g fill-opacity=\"{opacity}\" stroke=\"#fff\" stroke-width=\"0.5\">");
        for &(point, series) in dots.iter().step_by(dots.len().div_ceil(MAX_DOTS).max(1)) {
            if let Some((x, y)) = self.to_pixels(point) {
                let fill = colour(series);
                self.marks +=
                    &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{fill}\"/>");
            }
        }
        self.marks += "</g>\n";
    }

    /// Tints a square grid by the series of each cell, given row after row from the bottom. Each series is one path, with
    /// a rectangle for each run of cells.
    pub(crate) fn regions(&mut self, cells: &[u32]) {
        let side = cells.len().isqrt();
        let mut paths = BTreeMap::<u32, String>::new();
        for (y, row) in cells.chunks(side).rev().enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                *paths.entry(run[0]).or_default() += &format!("M{x} {y}h{0}v1h-{0}z", run.len());
                x += run.len();
            }
        }
        let cell_width = self.width / side as f64;
        let cell_height = self.height / side as f64;
        self.marks += &format!(
            "<g transform=\"scale({cell_width:.4} {cell_height:.4})\" opacity=\"0.2\" shape-rendering=\"crispEdges\">\n"
        );
        for (series, path) in paths {
            self.marks += &format!("<path d=\"{path}\" fill=\"{}\"/>\n", colour(series as usize));
        }
        self.marks += "</g>\n";
    }

    pub(crate) fn into_svg(self) -> String {
        let Self { width, height, .. } = self;
        let y_ticks = self.y.ticks();
        let left = 36.0 + text_width(y_ticks.iter().map(|(_, text)| text));
        let bottom = TOP_MARGIN + height;
        let mut body = String::new();
        let mut free_from = 0.0;
        for (value, text) in self.x.ticks() {
            let x = left + self.x.fraction(value) * width;
            body += &segment((x, TOP_MARGIN), (x, bottom), "#eee");
            let half_width = text_width([&text]) / 2.0 + 3.0;
            if x - half_width >= free_from {
                body += &label(x, bottom + 16.0, "middle", &text);
                free_from = x + half_width;
            }
        }
        for (value, text) in y_ticks {
            let y = bottom - self.y.fraction(value) * height;
            body += &segment((left, y), (left + width, y), "#eee");
            body += &label(left - 6.0, y + 4.0, "end", &text);
        }
        // An inner `svg` clips its marks, and needs no id that could clash on a page.
        let frame = format!("x=\"{left}\" y=\"{TOP_MARGIN}\" width=\"{width}\" height=\"{height}\"");
        body +=
            &format!("<svg {frame}>\n{}</svg>\n<rect {frame} fill=\"none\" stroke=\"#bbb\"/>\n", self.marks);
        body += &label(
            left + width / 2.0,
            bottom + 35.0,
            "middle",
            &shortened(&self.x.name, (width / 7.0) as usize),
        );
        let y_label = label(-(TOP_MARGIN + height / 2.0), 18.0, "middle", &shortened(&self.y.name, 40));
        body += &format!("<g transform=\"rotate(-90)\">{y_label}</g>\n");

        let last_line = self.write_legend(left, bottom + 58.0, &mut body);
        let total_height = if self.legend.is_empty() { bottom + 46.0 } else { last_line + 12.0 };
        document(left + width + 24.0, total_height, &shortened(&self.title, (width / 7.5) as usize), &body)
    }

    /// Writes the legend in lines from `first_line` down, and returns where the last one is.
    fn write_legend(&self, left: f64, first_line: f64, body: &mut String) -> f64 {
        let shown = self.legend.iter().take(MAX_LEGEND_ENTRIES);
        let mut entries: Vec<(&str, String)> =
            shown.map(|(series, name)| (colour(*series), name.clone())).collect();
        if self.legend.len() > MAX_LEGEND_ENTRIES {
            entries.push(("none", format!("and {} more", self.legend.len() - MAX_LEGEND_ENTRIES)));
        }
        let mut x = left;
        let mut y = first_line;
        for (fill, name) in entries {
            let entry_width = 30.0 + text_width([&name]);
            if x > left && x + entry_width > left + self.width + 20.0 {
                x = left;
                y += 18.0;
            }
            let top = y - 10.0;
            *body +=
                &format!("<rect x=\"{x}\" y=\"{top}\" width=\"11\" height=\"11\" rx=\"2\" fill=\"{fill}\"/>");
            *body += &label(x + 16.0, y, "start", &name);
            x += entry_width;
        }
        y
    }
}
