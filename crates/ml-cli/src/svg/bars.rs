//! Named values with error bars.

use super::{Axis, GREY, LETTER, colour, document, label, rule, shortened};

pub(crate) struct Bar {
    pub(crate) name: String,
    pub(crate) value: f64,
    pub(crate) error: f64,
    /// The value as it is printed beside the bar.
    pub(crate) text: String,
}

/// A row for each of `bars`: filled `from_zero`, or else a dot on an axis that spans just the values.
pub(crate) fn bars(title: &str, measure: &str, bars: &[Bar], from_zero: bool, width: f64) -> String {
    const ROW: f64 = 22.0;
    let ends = bars.iter().flat_map(|bar| [bar.value - bar.error, bar.value + bar.error]);
    let axis = Axis::covering(measure, ends.chain(from_zero.then_some(0.0)));
    let names: Vec<String> = bars.iter().map(|bar| shortened(&bar.name, (width / 20.0) as usize)).collect();
    let room = |texts: &mut dyn Iterator<Item = &String>| {
        20.0 + LETTER * texts.map(|text| text.chars().count()).max().unwrap_or(0) as f64
    };
    let (left, right) = (room(&mut names.iter()), width - room(&mut bars.iter().map(|bar| &bar.text)));
    let (top, at) = (34.0, |value: f64| left + axis.share(value).clamp(0.0, 1.0) * (right - left));
    let bottom = top + ROW * bars.len() as f64;

    let mut body = String::new();
    for (value, text) in axis.ticks() {
        body += &(rule((at(value), top), (at(value), bottom), "#e4e4e4")
            + &label(at(value), bottom + 16.0, "middle", &text));
    }
    for (k, (bar, name)) in bars.iter().zip(&names).enumerate() {
        let (x, y, fill) = (at(bar.value), top + ROW * (k as f64 + 0.5), colour(0));
        body += &(label(left - 8.0, y + 4.0, "end", name) + &label(width - 10.0, y + 4.0, "end", &bar.text));
        if from_zero {
            body += &format!(
                "<path d=\"M{:.1} {y}H{x:.1}\" stroke=\"{fill}\" stroke-width=\"14\" opacity=\"0.6\"/>\n",
                at(0.0)
            );
        } else {
            body += &rule((left, y), (right, y), "#f2f2f2");
        }
        let (low, high) = (at(bar.value - bar.error), at(bar.value + bar.error));
        body += &format!(
            "<path d=\"M{low:.1} {}v8m0-4H{high:.1}m0-4v8\" fill=\"none\" stroke=\"#333\"/>\n",
            y - 4.0
        );
        if !from_zero {
            body += &format!("<circle cx=\"{x:.1}\" cy=\"{y}\" r=\"4\" fill=\"{fill}\"/>\n");
        }
    }
    body += &(rule((left, bottom), (right, bottom), GREY)
        + &label(width / 2.0, bottom + 35.0, "middle", &axis.name));
    document(width, bottom + 46.0, title, &body)
}
