//! The range and ticks of an axis.

use ml_core::internal::text::{date_text, significant};

/// Magnitudes outside these would overflow or vanish in the arithmetic of an axis.
const MAX_MAGNITUDE: f64 = 1e300;
const MIN_MAGNITUDE: f64 = 1e-290;
const MAX_TICKS: i32 = 8;

#[derive(Clone)]
pub(crate) struct Axis {
    pub(super) name: String,
    low: f64,
    high: f64,
    /// Whether the values are days, and the ticks dates.
    holds_dates: bool,
}

impl Axis {
    /// Covers the finite `values`, with a margin.
    pub(crate) fn covering(name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let ranges =
            finite.map(|value| value.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)).map(|value| (value, value));
        let (low, high) = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let magnitude = low.abs().max(high.abs());
        let span = high - low;
        let margin = if span > (1e-12 * magnitude).max(MIN_MAGNITUDE) {
            0.04 * span
        } else if magnitude > MIN_MAGNITUDE {
            0.05 * magnitude
        } else {
            1.0
        };
        Self { name: name.to_owned(), low: low - margin, high: high + margin, holds_dates: false }
    }

    /// The same axis, with dates at its ticks if it `holds_dates`.
    pub(crate) fn dated(self, holds_dates: bool) -> Self {
        Self { holds_dates, ..self }
    }

    /// How far along the axis `value` lies, from 0 to 1. What is far outside is brought nearer, to be clipped.
    pub(super) fn fraction(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(-100.0, 100.0)
    }

    /// The midpoints of `count` equal intervals along the axis.
    pub(crate) fn grid(&self, count: usize) -> Vec<f64> {
        (0..count).map(|k| self.low + (self.high - self.low) * (k as f64 + 0.5) / count as f64).collect()
    }

    /// Multiples of 1, 2 or 5 times a power of ten, with their text.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        // Dates are longer than numbers, and so fewer.
        let min_step = (self.high - self.low) / if self.holds_dates { 4.0 } else { 6.5 };
        let unit = 10f64.powf(min_step.log10().floor());
        let step =
            unit * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit >= min_step).unwrap_or(10.0);
        let exponent = self.low.abs().max(self.high.abs()).log10().floor();
        let digits = (exponent - unit.log10()).round().max(0.0) as usize + 1;
        let values = (0..MAX_TICKS).map(|k| ((self.low / step).ceil() + f64::from(k)) * step);
        values
            .take_while(|&value| value <= self.high)
            .map(|value| {
                (value, if self.holds_dates { date_text(value) } else { significant(value, digits) })
            })
            .collect()
    }
}
