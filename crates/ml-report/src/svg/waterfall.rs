//! Steps from a base to an output, one below the other.

use ml_core::internal::text::significant;

use super::axis::Axis;
use super::elements::{GREY, TOP_MARGIN, colour, document, label, segment, text_width};
use crate::escape::shortened;

const ROW_HEIGHT: f64 = 24.0;
const PADDING: f64 = 20.0;
/// The series whose colours mark a rise and a fall.
const RISE: usize = 4;
const FALL: usize = 0;

/// A row for `base`, one for each named step, and one for their sum.
pub(crate) fn waterfall_chart(
    title: &str,
    measure: &str,
    base: f64,
    steps: &[(String, f64)],
    width: f64,
) -> String {
    let mut levels = vec![base];
    steps.iter().enumerate().for_each(|(k, (_, step))| levels.push(levels[k] + step));
    let output = levels[steps.len()];
    let axis = Axis::covering(measure, levels.iter().copied());
    let mut names = vec!["base".to_owned()];
    let mut numbers = vec![significant(base, 4)];
    for (name, step) in steps {
        names.push(name.clone());
        numbers.push(format!("{}{}", if *step > 0.0 { "+" } else { "" }, significant(*step, 3)));
    }
    names.push("output".to_owned());
    numbers.push(significant(output, 4));
    let left = PADDING + text_width(&names);
    let right = width - (PADDING + text_width(&numbers));
    let bottom = TOP_MARGIN + ROW_HEIGHT * names.len() as f64;
    let x_of = |value: f64| left + axis.fraction(value).clamp(0.0, 1.0) * (right - left);
    let y_of = |row: usize| TOP_MARGIN + ROW_HEIGHT * (row as f64 + 0.5);

    let mut body = super::beeswarm::vertical_grid(&axis, x_of, bottom);
    for (row, (name, number)) in names.iter().zip(&numbers).enumerate() {
        body += &label(left - 8.0, y_of(row) + 4.0, "end", name);
        body += &label(width - 10.0, y_of(row) + 4.0, "end", number);
    }
    for (row, &level) in levels.iter().enumerate() {
        body += &segment((x_of(level), y_of(row)), (x_of(level), y_of(row + 1)), GREY);
    }
    for (k, ends) in levels.windows(2).enumerate() {
        let fill = colour(if ends[1] > ends[0] { RISE } else { FALL });
        let x = x_of(ends[0].min(ends[1]));
        let length = (x_of(ends[0].max(ends[1])) - x).max(1.0);
        let y = y_of(k + 1) - 8.0;
        body +=
            &format!("<rect x=\"{x:.1}\" y=\"{y}\" width=\"{length:.1}\" height=\"16\" fill=\"{fill}\"/>\n");
    }
    for (level, row) in [(base, 0), (output, names.len() - 1)] {
        body += &format!("<circle cx=\"{:.1}\" cy=\"{}\" r=\"4.5\"/>\n", x_of(level), y_of(row));
    }
    body += &segment((left, bottom), (right, bottom), GREY);
    body += &label(width / 2.0, bottom + 35.0, "middle", &shortened(measure, (width / 7.5) as usize));
    document(width, bottom + 46.0, &shortened(title, (width / 8.0) as usize), &body)
}
