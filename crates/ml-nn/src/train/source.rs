//! Rows with their targets and weights, as the output units see them.

use ml_core::{Dataset, Target};

use super::window::Window;
use crate::coding::Coding;
use crate::engine::Real;

pub(super) struct Source<'a, T> {
    pub(super) window: Window<'a, T>,
    pub(super) targets: Targets<'a>,
    pub(super) n_rows: usize,
}

impl<'a, T: Real> Source<'a, T> {
    pub(super) fn new(data: &'a Dataset<'a>, coding: &'a Coding) -> Self {
        let mean_weight = data.total_weight() / data.n_rows() as f64;
        let targets = Targets { data, coding, mean_weight };
        Self { window: Window::new(data.features()), targets, n_rows: data.n_rows() }
    }
}

pub(super) struct Targets<'a> {
    data: &'a Dataset<'a>,
    coding: &'a Coding,
    pub(super) mean_weight: f64,
}

impl Targets<'_> {
    /// Writes the targets of `row` over the zeros in `out`, and returns its weight relative to the mean.
    #[inline]
    pub(super) fn write<T: Real>(&self, row: usize, out: &mut [T]) -> f64 {
        match (self.data.target(), self.coding) {
            (Target::Values(values), Coding::Values(scales)) => {
                for ((out, value), &(mean, sd)) in out.iter_mut().zip(values.row(row)).zip(scales) {
                    *out = T::of(if sd > 0.0 { (value - mean) / sd } else { 0.0 });
                }
            }
            (Target::Classes(labels), Coding::Classes(present)) => {
                let code = labels.codes()[row];
                let dense = present.get(code as usize) == Some(&code);
                match if dense { Ok(code as usize) } else { present.binary_search(&code) } {
                    Ok(index) if present.len() == 2 => out[0] = T::of(index as f64),
                    Ok(index) => out[index] = T::ONE,
                    // A validation row of a class with no unit says nothing about the weights.
                    Err(_) => return 0.0,
                }
            }
            (Target::LabelSets(sets), _) => {
                out.iter_mut().zip(sets.flags(row)).for_each(|(out, &flag)| *out = T::of(f64::from(flag)));
            }
            _ => unreachable!("the data were matched to the model"),
        }
        self.data.weights().map_or(1.0, |weights| weights[row] / self.mean_weight)
    }
}
