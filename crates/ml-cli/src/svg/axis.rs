//! The range and ticks of an axis.

use ml_core::text::significant;

#[derive(Clone)]
pub(crate) struct Axis {
    pub(super) name: String,
    low: f64,
    high: f64,
}

impl Axis {
    /// Covers the finite `values`, with a margin.
    pub(crate) fn covering(name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|v| v.is_finite()).map(|v| v.clamp(-1e300, 1e300));
        let (low, high) =
            finite.map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let margin = match high - low {
            span if span > (1e-12 * size).max(1e-290) => 0.04 * span,
            _ if size > 1e-290 => 0.05 * size,
            _ => 1.0,
        };
        Self { name: name.to_owned(), low: low - margin, high: high + margin }
    }

    /// How far along the axis `value` lies, from 0 to 1. What is far outside is brought nearer, to be clipped.
    pub(super) fn share(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(-100.0, 100.0)
    }

    /// The middles of `count` equal cells along the axis.
    pub(crate) fn grid(&self, count: usize) -> Vec<f64> {
        (0..count).map(|k| self.low + (self.high - self.low) * (k as f64 + 0.5) / count as f64).collect()
    }

    /// Multiples of 1, 2 or 5 times a power of ten, with their text.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let rough = (self.high - self.low) / 6.5;
        let unit = 10f64.powf(rough.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit >= rough).unwrap_or(10.0);
        let digits = (self.low.abs().max(self.high.abs()).log10().floor() - unit.log10()).round().max(0.0)
            as usize
            + 1;
        let values = (0..8).map(|k| ((self.low / step).ceil() + f64::from(k)) * step);
        values.take_while(|&v| v <= self.high).map(|v| (v, significant(v, digits))).collect()
    }
}
