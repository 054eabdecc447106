//! Named values with error bars.

use super::axis::Axis;
use super::elements::{GREY, TOP_MARGIN, colour, document, label, segment, text_width};
use crate::escape::shortened;

const ROW_HEIGHT: f64 = 22.0;
const PADDING: f64 = 20.0;

pub(crate) struct Bar {
    pub(crate) name: String,
    pub(crate) value: f64,
    pub(crate) error: f64,
    /// The value as it is printed beside the bar.
    pub(crate) text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BarStyle {
    /// Filled from zero.
    Filled,
    /// A dot, on an axis that spans just the values.
    Dot,
}

/// A row for each of `bars`.
pub(crate) fn bar_chart(title: &str, measure: &str, bars: &[Bar], style: BarStyle, width: f64) -> String {
    let ends = bars.iter().flat_map(|bar| [bar.value - bar.error, bar.value + bar.error]);
    let axis = Axis::covering(measure, ends.chain((style == BarStyle::Filled).then_some(0.0)));
    let names: Vec<String> = bars.iter().map(|bar| shortened(&bar.name, (width / 20.0) as usize)).collect();
    let left = PADDING + text_width(&names);
    let right = width - (PADDING + text_width(bars.iter().map(|bar| &bar.text)));
    let bottom = TOP_MARGIN + ROW_HEIGHT * bars.len() as f64;
    let x_of = |value: f64| left + axis.fraction(value).clamp(0.0, 1.0) * (right - left);
    let fill = colour(0);

    let mut body = super::beeswarm::vertical_grid(&axis, x_of, bottom);
    for (k, (bar, name)) in bars.iter().zip(&names).enumerate() {
        let x = x_of(bar.value);
        let y = TOP_MARGIN + ROW_HEIGHT * (k as f64 + 0.5);
        body += &label(left - 8.0, y + 4.0, "end", name);
        body += &label(width - 10.0, y + 4.0, "end", &bar.text);
        body += &match style {
            BarStyle::Filled => format!(
                "<path d=\"M{:.1} {y}H{x:.1}\" stroke=\"{fill}\" stroke-width=\"14\" opacity=\"0.6\"/>\n",
                x_of(0.0)
            ),
            BarStyle::Dot => segment((left, y), (right, y), "#f2f2f2"),
        };
        let low = x_of(bar.value - bar.error);
        let high = x_of(bar.value + bar.error);
        if bar.error > 0.0 {
            body += &format!(
                "<path d=\"M{low:.1} {}v8m0-4H{high:.1}m0-4v8\" fill=\"none\" stroke=\"#333\"/>\n",
                y - 4.0
            );
        }
        if style == BarStyle::Dot {
            body += &format!("<circle cx=\"{x:.1}\" cy=\"{y}\" r=\"4\" fill=\"{fill}\"/>\n");
        }
    }
    body += &segment((left, bottom), (right, bottom), GREY);
    body += &label(width / 2.0, bottom + 35.0, "middle", &shortened(&axis.name, (width / 7.0) as usize));
    document(width, bottom + 46.0, &shortened(title, (width / 8.5) as usize), &body)
}
