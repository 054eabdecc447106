//! Points, lines and regions over two axes.

use super::{Axis, GREY, LETTER, colour, document, label, rule, shortened};

type Point = (f64, f64);

const TOP: f64 = 34.0;
const MOST_POINTS: usize = 2000;
const MOST_KEYS: usize = 12;

pub(crate) struct Chart {
    title: String,
    axes: (Axis, Axis),
    /// The size of the area within the axes.
    size: Point,
    marks: String,
    keys: Vec<(usize, String)>,
}

impl Chart {
    pub(crate) fn new(title: &str, x: Axis, y: Axis, size: Point) -> Self {
        Self { title: title.to_owned(), axes: (x, y), size, marks: String::new(), keys: Vec::new() }
    }

    fn place(&self, (x, y): Point) -> Option<Point> {
        let place = (self.axes.0.share(x) * self.size.0, (1.0 - self.axes.1.share(y)) * self.size.1);
        (place.0.is_finite() && place.1.is_finite()).then_some(place)
    }

    /// Path data through `points`, without those that would fall on the one before.
    fn path(&self, points: impl IntoIterator<Item = Point>) -> String {
        let mut places: Vec<Point> = points.into_iter().filter_map(|point| self.place(point)).collect();
        places.dedup_by(|a, b| (a.0 - b.0).abs() < 0.7 && (a.1 - b.1).abs() < 0.7);
        let steps: Vec<String> = places.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        if steps.is_empty() { String::new() } else { format!("M{}", steps.join("L")) }
    }

    /// Names the colour of `series` in the legend.
    pub(crate) fn key(&mut self, series: usize, name: &str) {
        self.keys.push((series, shortened(name, 30)));
    }

    pub(crate) fn line(&mut self, series: usize, points: impl IntoIterator<Item = Point>) {
        let (path, colour) = (self.path(points), colour(series));
        self.marks += &format!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\" stroke-linejoin=\"round\"/>\n"
        );
    }

    /// A dashed line to compare with.
    pub(crate) fn guide(&mut self, points: impl IntoIterator<Item = Point>) {
        self.marks += &format!(
            "<path d=\"{}\" fill=\"none\" stroke=\"{GREY}\" stroke-dasharray=\"4 4\"/>\n",
            self.path(points)
        );
    }

    pub(crate) fn area(&mut self, series: usize, outline: impl IntoIterator<Item = Point>) {
        self.marks +=
            &format!("<path d=\"{}\" fill=\"{}\" opacity=\"0.18\"/>\n", self.path(outline), colour(series));
    }

    /// Dots, each with its series; of very many, an evenly spaced choice.
    pub(crate) fn dots(&mut self, dots: &[(Point, usize)]) {
        let (radius, opacity) = if dots.len() > 600 { (2.0, 0.55) } else { (3.2, 0.85) };
        self.marks += &format!("<g fill-opacity=\"{opacity}\" stroke=\"#fff\" stroke-width=\"0.5\">");
        for &(point, series) in dots.iter().step_by(dots.len().div_ceil(MOST_POINTS).max(1)) {
            if let Some((x, y)) = self.place(point) {
                self.marks += &format!(
                    "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{}\"/>",
                    colour(series)
                );
            }
        }
        self.marks += "</g>\n";
    }

    /// Tints a square grid by the series of each cell, given row after row from the bottom.
    pub(crate) fn regions(&mut self, cells: &[u32]) {
        let side = cells.len().isqrt();
        let mut paths = std::collections::BTreeMap::<u32, String>::new();
        for (y, row) in cells.chunks(side).rev().enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                *paths.entry(run[0]).or_default() += &format!("M{x} {y}h{0}v1h-{0}z", run.len());
                x += run.len();
            }
        }
        let (across, down) = (self.size.0 / side as f64, self.size.1 / side as f64);
        self.marks += &format!(
            "<g transform=\"scale({across:.4} {down:.4})\" opacity=\"0.2\" shape-rendering=\"crispEdges\">\n"
        );
        for (series, path) in paths {
            self.marks += &format!("<path d=\"{path}\" fill=\"{}\"/>\n", colour(series as usize));
        }
        self.marks += "</g>\n";
    }

    pub(crate) fn finish(self) -> String {
        let ((x, y), (width, height)) = (&self.axes, self.size);
        let widest = y.ticks().iter().map(|(_, text)| text.len()).max().unwrap_or(0);
        let (left, bottom) = (36.0 + LETTER * widest as f64, TOP + height);
        let mut body = String::new();
        for (value, text) in x.ticks() {
            let at = left + x.share(value) * width;
            body += &(rule((at, TOP), (at, bottom), "#eee") + &label(at, bottom + 16.0, "middle", &text));
        }
        for (value, text) in y.ticks() {
            let at = bottom - y.share(value) * height;
            body +=
                &(rule((left, at), (left + width, at), "#eee") + &label(left - 6.0, at + 4.0, "end", &text));
        }
        // An inner `svg` clips its marks, and needs no id that could clash on a page.
        let frame = format!("x=\"{left}\" y=\"{TOP}\" width=\"{width}\" height=\"{height}\"");
        body +=
            &format!("<svg {frame}>\n{}</svg>\n<rect {frame} fill=\"none\" stroke=\"#bbb\"/>\n", self.marks);
        body += &label(left + width / 2.0, bottom + 35.0, "middle", &shortened(&x.name, 55));
        let side = label(-(TOP + height / 2.0), 18.0, "middle", &shortened(&y.name, 40));
        body += &format!("<g transform=\"rotate(-90)\">{side}</g>\n");

        let (mut across, mut down) = (left, bottom + 58.0);
        let more = (self.keys.len() > MOST_KEYS)
            .then(|| (None, format!("and {} more", self.keys.len() - MOST_KEYS)));
        for (series, name) in
            self.keys.iter().take(MOST_KEYS).map(|(k, name)| (Some(*k), name.clone())).chain(more)
        {
            let length = 30.0 + LETTER * name.chars().count() as f64;
            if across > left && across + length > left + width + 20.0 {
                (across, down) = (left, down + 18.0);
            }
            let fill = series.map_or("none", colour);
            body += &format!(
                "<rect x=\"{across}\" y=\"{}\" width=\"11\" height=\"11\" rx=\"2\" fill=\"{fill}\"/>",
                down - 10.0
            );
            body += &label(across + 16.0, down, "start", &name);
            across += length;
        }
        let total = if self.keys.is_empty() { bottom + 46.0 } else { down + 12.0 };
        document(left + width + 24.0, total, &shortened(&self.title, (width / 7.5) as usize), &body)
    }
}
