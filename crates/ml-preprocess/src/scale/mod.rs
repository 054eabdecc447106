//! Shifting and stretching numeric columns. Missing values, categories and text pass through.

mod range;
mod standardize;

use std::sync::Arc;

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::{Error, Features, Origin, OwnedFeatures, Persist, Result, Schema, Transform, parallel};
pub use range::{MinMax, RobustScale};
pub use standardize::{Standardize, StandardizeModel};

use crate::step::overflow;

/// A fitted [`MinMax`] or [`RobustScale`]: each numeric column becomes (x − shift) / scale, which for `MinMax` is then
/// stretched from \[0, 1\] to its range.
#[derive(Clone, Debug, PartialEq)]
pub struct ScalerModel {
    schema: Schema,
    output: Schema,
    shifts: Vec<f64>,
    scales: Vec<f64>,
    low: f64,
    width: f64,
}

impl ScalerModel {
    /// From each column's shift and spread. A spread of 0 counts as 1.
    fn new(who: &str, schema: &Schema, columns: Vec<(f64, f64)>, (low, high): (f64, f64)) -> Result<Self> {
        let of_column = |(j, (shift, spread)): (usize, (f64, f64))| match schema.dictionary(j) {
            Some(_) => (0.0, 1.0),
            None => (shift, if spread == 0.0 { 1.0 } else { spread }),
        };
        let (shifts, scales) = columns.into_iter().enumerate().map(of_column).unzip();
        let model = Self {
            schema: schema.clone(),
            output: schema.without_dates(),
            shifts,
            scales,
            low,
            width: high - low,
        };
        if model.is_sound() { Ok(model) } else { Err(overflow(who)) }
    }

    fn is_sound(&self) -> bool {
        [&self.shifts, &self.scales].iter().all(|v| v.len() == self.schema.n_columns())
            && self.shifts.iter().chain([&self.low]).all(|shift| shift.is_finite())
            && self.scales.iter().chain([&self.width]).all(|&scale| scale > 0.0 && scale.is_finite())
    }

    /// What is subtracted from each column.
    pub fn shifts(&self) -> &[f64] {
        &self.shifts
    }

    /// What each column is then divided by; 1 if it has no spread or is categorical.
    pub fn scales(&self) -> &[f64] {
        &self.scales
    }

    /// What 0 and 1 are then stretched to.
    pub fn range(&self) -> (f64, f64) {
        (self.low, self.low + self.width)
    }

    /// Scaled rows back in the original units.
    pub fn inverse_transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let Self { low, width, .. } = *self;
        self.apply(&self.output.align(x)?, &self.schema, |v, shift, scale| (v - low) / width * scale + shift)
    }

    fn apply(
        &self,
        x: &Features,
        output: &Schema,
        map: impl Fn(f64, f64, f64) -> f64 + Sync,
    ) -> Result<OwnedFeatures> {
        let output = output.with_texts_of(x.schema());
        let numeric = |j: usize| self.schema.dictionary(j).is_none();
        let too_far = |i: usize, j: usize| {
            let message =
                format!("{} is too far from the training values to scale; correct it", x.place(i, j));
            x.require_no_infinity().err().unwrap_or_else(|| Error::numerical(message))
        };
        // Zeros stay zeros, but in the shifted columns.
        let shifted: Vec<u32> =
            (0..).zip(&self.shifts).filter(|(_, shift)| **shift != 0.0).map(|(j, _)| j).collect();
        if let Some(rows) = x.sparse_rows()
            && self.low == 0.0
            && 4 * shifted.len() <= x.n_columns()
        {
            let mut offsets = vec![0];
            let mut columns = Vec::new();
            let mut values = Vec::new();
            for (own, stored) in (0..rows.n_rows()).map(|i| rows.row(i)) {
                let mut push = |j: u32, value: f64| {
                    columns.push(j);
                    values.push(map(value, self.shifts[j as usize], self.scales[j as usize]));
                };
                let mut pending = shifted.iter().copied().peekable();
                for (&j, &value) in own.iter().zip(stored) {
                    while let Some(unstored) = pending.next_if(|&k| k < j) {
                        push(unstored, 0.0);
                    }
                    pending.next_if_eq(&j);
                    push(j, value);
                }
                pending.for_each(|unstored| push(unstored, 0.0));
                offsets.push(values.len());
            }
            let scaled = Features::from_owned_csr(offsets, columns, values, x.n_columns())?;
            return match scaled.find(f64::is_infinite) {
                Some((i, j, _)) => Err(too_far(i, j)),
                None => scaled.with_schema(output),
            };
        }
        let columns = parallel::try_map(x.n_columns(), |j| {
            let mut column = x.shared_column(j);
            let shift = self.shifts[j];
            let scale = self.scales[j];
            if numeric(j) {
                Arc::make_mut(&mut column).iter_mut().for_each(|v| *v = map(*v, shift, scale));
            }
            column.iter().position(|v| v.is_infinite()).map_or(Ok(column.clone()), |i| Err(too_far(i, j)))
        })?;
        Features::from_columns(x.n_rows(), columns)?.with_schema(output)
    }
}

impl Transform for ScalerModel {
    ml_core::accessors!(input_schema: schema, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let numeric = || (0..self.shifts.len()).filter(|&j| self.schema.dictionary(j).is_none());
        let shifts = Vec::from_iter(numeric().map(|j| self.shifts[j]));
        let scales = Vec::from_iter(numeric().map(|j| self.scales[j]));
        let scaled = (x.pick(numeric()) - shifts) / scales * self.width + self.low;
        scaled.fill_missing(0.0).require_finite();
        Ok(x.replaced(numeric(), scaled))
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let Self { low, width, .. } = *self;
        self.apply(&self.schema.align(x)?, &self.output, |v, shift, scale| (v - shift) / scale * width + low)
    }

    fn lineage(&self) -> Option<Vec<Origin>> {
        let origin = |j: usize| {
            if self.schema.dictionary(j).is_some() {
                return Origin::column(j);
            }
            Origin::column(j)
                .rescaled(self.shifts[j], self.scales[j])
                .rescaled(-self.low / self.width, 1.0 / self.width)
        };
        Some((0..self.schema.n_columns()).map(origin).collect())
    }
}

/// The schema, the shifts, the scales, and the low end and width of the range.
type Wire = (Schema, Vec<f64>, Vec<f64>, f64, f64);

impl ScalerModel {
    fn from_wire((schema, shifts, scales, low, width): Wire) -> Result<Self> {
        let model = Self { output: schema.without_dates(), schema, shifts, scales, low, width };
        require(model.is_sound(), "the shifts and scales do not suit the columns")?;
        Ok(model)
    }
}

impl Persist for ScalerModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &(&self.schema, &self.shifts, &self.scales, self.low, self.width))
    }

    fn from_node(node: Node) -> Result<Self> {
        Self::from_wire(node.decode(Self::KIND, 1)?)
    }
}

impl Describe for ScalerModel {
    const KIND: &'static str = "scaler";

    fn describe(&self) -> Description {
        describe_step(self, json!({ "shifts": self.shifts, "scales": self.scales }))
    }
}
