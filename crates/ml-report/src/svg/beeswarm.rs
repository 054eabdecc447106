//! Named rows of dots along one axis, piled up where they are dense.

use std::collections::BTreeMap;

use super::axis::Axis;
use super::elements::{GREY, TOP_MARGIN, document, label, segment, text_width};
use crate::escape::shortened;

const ROW_HEIGHT: f64 = 32.0;
const PADDING: f64 = 20.0;
/// Dots within one such width are piled up, at most this far apart.
const PILE_WIDTH: f64 = 3.0;
/// Dots are drawn in layers of so many, so that no shade covers all the others.
const LAYER_DOTS: usize = 25;
/// From the lowest values to the highest, in colours that the colour-blind can tell apart.
const SHADES: [&str; 7] = ["#0072b2", "#3a6fae", "#6f68a3", "#99608f", "#b85a6f", "#cc5a45", "#e66100"];

pub(crate) struct Swarm {
    pub(crate) name: String,
    /// Each dot's value, and its shade from 0 to 1 if it has one.
    pub(crate) dots: Vec<(f64, Option<f64>)>,
}

/// The lines of the ticks of `axis`, and those of their numbers that have room.
pub(super) fn vertical_grid(axis: &Axis, x_of: impl Fn(f64) -> f64, bottom: f64) -> String {
    let mut grid = String::new();
    let mut free_from = 0.0;
    for (value, text) in axis.ticks() {
        let x = x_of(value);
        let half_width = text_width([&text]) / 2.0 + 3.0;
        grid += &segment((x, TOP_MARGIN), (x, bottom), "#e4e4e4");
        if x - half_width >= free_from {
            grid += &label(x, bottom + 16.0, "middle", &text);
            free_from = x + half_width;
        }
    }
    grid
}

/// A row for each of `swarms`, with a key to the shades if any dot has one.
pub(crate) fn swarm_chart(title: &str, measure: &str, swarms: &[Swarm], width: f64) -> String {
    let dots = || swarms.iter().flat_map(|swarm| &swarm.dots);
    let axis = Axis::covering(measure, dots().map(|dot| dot.0).chain([0.0]));
    let names: Vec<String> =
        swarms.iter().map(|swarm| shortened(&swarm.name, (width / 20.0) as usize)).collect();
    let left = PADDING + text_width(&names);
    let right = width - PADDING;
    let mut bottom = TOP_MARGIN + ROW_HEIGHT * swarms.len() as f64;
    let x_of = |value: f64| left + axis.fraction(value).clamp(0.0, 1.0) * (right - left);

    let mut body = vertical_grid(&axis, x_of, bottom);
    body += &segment((x_of(0.0), TOP_MARGIN), (x_of(0.0), bottom), GREY);
    for (row, (swarm, name)) in swarms.iter().zip(&names).enumerate() {
        let y = TOP_MARGIN + ROW_HEIGHT * (row as f64 + 0.5);
        body += &label(left - 8.0, y + 4.0, "end", name);
        body += &piled(swarm.dots.iter().map(|&(value, shade)| (x_of(value), shade)), y);
    }
    body += &segment((left, bottom), (right, bottom), GREY);
    body += &label(width / 2.0, bottom + 35.0, "middle", &shortened(measure, (width / 7.5) as usize));
    if dots().any(|dot| dot.1.is_some()) {
        bottom += 22.0;
        body += &key(width / 2.0 - 150.0, bottom + 35.0, dots().any(|dot| dot.1.is_none()));
    }
    document(width, bottom + 46.0, &shortened(title, (width / 8.0) as usize), &body)
}

/// The dots about the line `y`, as a path of round points for each layer and shade.
fn piled(dots: impl Iterator<Item = (f64, Option<f64>)>, y: f64) -> String {
    let mut heights = BTreeMap::<i64, u32>::new();
    let mut placed = Vec::new();
    for (x, shade) in dots {
        let height = heights.entry((x / PILE_WIDTH) as i64).or_default();
        let side = if height.is_multiple_of(2) { 1.0 } else { -1.0 };
        placed.push((x, side * f64::from(height.div_ceil(2)), shade));
        *height += 1;
    }
    let tallest = heights.into_values().max().unwrap_or(1);
    let spacing = (0.8 * ROW_HEIGHT / f64::from(tallest)).min(PILE_WIDTH);
    let mut paths = BTreeMap::<(usize, &str), String>::new();
    for (k, (x, level, shade)) in placed.into_iter().enumerate() {
        let fill = shade
            .map_or(GREY, |shade| SHADES[((shade * SHADES.len() as f64) as usize).min(SHADES.len() - 1)]);
        *paths.entry((k / LAYER_DOTS, fill)).or_default() += &format!("M{x:.1} {:.1}h0", y + level * spacing);
    }
    let path = |((_, fill), points)| {
        format!(
            "<path d=\"{points}\" stroke=\"{fill}\" stroke-width=\"3.6\" stroke-linecap=\"round\" opacity=\"0.75\"/>\n"
        )
    };
    paths.into_iter().map(path).collect()
}

fn key(left: f64, y: f64, has_grey: bool) -> String {
    let square = |x: f64, fill: &str| {
        format!("<rect x=\"{x:.1}\" y=\"{}\" width=\"11\" height=\"11\" fill=\"{fill}\"/>", y - 10.0)
    };
    let mut key = label(left + 66.0, y, "end", "low value");
    key.extend(SHADES.iter().enumerate().map(|(k, fill)| square(left + 72.0 + 11.0 * k as f64, fill)));
    key += &label(left + 155.0, y, "start", "high");
    if has_grey {
        key += &square(left + 200.0, GREY);
        key += &label(left + 216.0, y, "start", "not a number");
    }
    key
}
