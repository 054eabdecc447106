//! The affine function that every linear model holds.

use ml_core::internal::linalg::{Block, RowBlock};
use ml_core::linalg::{Moments, dot};
use ml_core::persist::require;
use ml_core::structure::{Linear, Link, Structure};
use ml_core::{Dataset, Error, Features, Matrix, Result, Schema, validate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// fₖ(x) = `at_centre[k]` + `weights.row(k)` · (x − `centre`) = `intercepts[k]` + `weights.row(k)` · x.
///
/// Dense rows use the first form, which loses no digits when the data lie far from the origin.
/// Its serde form is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LinearMap {
    pub(crate) schema: Schema,
    pub(crate) centre: Vec<f64>,
    pub(crate) weights: Matrix,
    pub(crate) at_centre: Vec<f64>,
    pub(crate) intercepts: Vec<f64>,
}

impl LinearMap {
    pub(crate) fn new(schema: &Schema, centre: Vec<f64>, weights: Matrix, at_centre: Vec<f64>) -> Self {
        let intercepts =
            weights.rows().zip(&at_centre).map(|(row, value)| value - dot(row, &centre)).collect();
        Self { schema: schema.clone(), centre, weights, at_centre, intercepts }
    }

    /// The same functions, written about another `centre`.
    pub(crate) fn centred_at(mut self, centre: Vec<f64>) -> Self {
        let shift: Vec<f64> = centre.iter().zip(&self.centre).map(|(new, old)| new - old).collect();
        self.at_centre
            .iter_mut()
            .zip(self.weights.rows())
            .for_each(|(value, row)| *value += dot(row, &shift));
        Self { centre, ..self }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.weights.is_finite()
            && [&self.centre, &self.at_centre, &self.intercepts].into_iter().flatten().all(|v| v.is_finite())
    }

    /// The last step of a fit.
    pub(crate) fn finite(self, who: &str) -> Result<Self> {
        if self.is_finite() { Ok(self) } else { Err(overflow(who)) }
    }

    /// The check of a loaded map, which must have `outputs` functions.
    pub(crate) fn validated(self, outputs: usize) -> Result<Self> {
        let d = self.schema.n_columns();
        require(
            d > 0 && self.centre.len() == d && self.weights.n_columns() == d,
            "the coefficients do not suit the columns",
        )?;
        require(
            [self.weights.n_rows(), self.at_centre.len(), self.intercepts.len()] == [outputs; 3],
            "the coefficients do not suit the target",
        )?;
        require(self.is_finite(), "a coefficient is not finite")?;
        Ok(self)
    }

    pub(crate) fn structure(&self, link: Link) -> Structure<'static> {
        let Self { centre, weights, at_centre, .. } = self.clone();
        Structure::Linear(Linear { centre, weights, at_centre, link })
    }

    /// A row per row of `x` and a column per function.
    pub(crate) fn apply(&self, x: &Features, who: &str) -> Result<Matrix> {
        let x = self.schema.align(x)?;
        let k = self.weights.n_rows();
        validate::matrix_size("the predictions", x.n_rows(), k, "predict fewer rows at a time")?;
        let mut values = Matrix::zeros(x.n_rows(), k);
        if k == 0 {
            return x.require_finite(who).map(|()| values);
        }
        let parts = values.as_mut_slice().par_chunks_mut(Block::ROWS * k).enumerate();
        parts.for_each_init(<(Block, Block)>::default, |(block, products), (index, out)| {
            let first = index * Block::ROWS;
            if let Some(entries) = x.sparse_rows() {
                for (i, out) in out.chunks_exact_mut(k).enumerate() {
                    let (columns, values) = entries.row(first + i);
                    for ((out, weights), intercept) in
                        out.iter_mut().zip(self.weights.rows()).zip(&self.intercepts)
                    {
                        *out = intercept
                            + columns.iter().zip(values).map(|(&j, v)| v * weights[j as usize]).sum::<f64>();
                    }
                }
                return;
            }
            block.load(&x, first..first + out.len() / k, 0);
            for (j, centre) in self.centre.iter().enumerate().filter(|(_, centre)| **centre != 0.0) {
                block.column_mut(j).iter_mut().for_each(|v| *v -= centre);
            }
            block.multiply(self.weights.as_slice(), products);
            for (c, at_centre) in self.at_centre.iter().enumerate() {
                out.chunks_exact_mut(k)
                    .zip(products.column(c))
                    .for_each(|(row, product)| row[c] = at_centre + product);
            }
        });
        // NaN or infinity reaches the result even through a zero weight, so the features need no separate check.
        if values.is_finite() { Ok(values) } else { Err(x.non_finite_cause(who)) }
    }

    /// Σₖ fₖ(x)² for each row, a run of rows at a time.
    pub(crate) fn squared_lengths(&self, x: &Features, who: &str) -> Result<Vec<f64>> {
        let mut squares = Vec::with_capacity(x.n_rows());
        self.for_each_row(x, who, |values| squares.push(dot(values, values)))?;
        if squares.iter().all(|square| square.is_finite()) { Ok(squares) } else { Err(overflow(who)) }
    }

    /// Visits the values of each row in turn, without holding those of all rows.
    pub(crate) fn for_each_row(&self, x: &Features, who: &str, mut visit: impl FnMut(&[f64])) -> Result<()> {
        let x = self.schema.align(x)?;
        for rows in ml_core::parallel::blocks(0..x.n_rows(), 16 * Block::ROWS) {
            self.apply(&x.select_rows(&rows.collect::<Vec<_>>())?, who)?.rows().for_each(&mut visit);
        }
        Ok(())
    }
}

/// The moments of the feature columns, which must be finite.
pub(crate) fn finite_moments(data: &Dataset, who: &str) -> Result<Vec<Moments>> {
    let moments = Moments::of_columns(data.features(), data.weights());
    let finite = moments.iter().all(|m| m.is_finite() && m.sd().is_finite());
    if finite { Ok(moments) } else { Err(data.features().non_finite_cause(who)) }
}

pub(crate) fn overflow(who: &str) -> Error {
    Error::numerical(format!("{who} overflowed on values of this size; rescale the columns or the target"))
}

/// Refuses a target so small that its squared errors, by which `who` chooses a setting, would be lost.
pub(crate) fn require_weighable_errors(who: &str, data: &ml_core::Dataset<'_>) -> Result<()> {
    let largest = ml_core::linalg::max_abs(data.target().matrix()?.as_slice());
    if largest > 0.0 && largest < 1e-50 {
        return Err(Error::numerical(format!(
            "{who} cannot weigh the errors of a target below 1e-50; rescale the target"
        )));
    }
    Ok(())
}

/// The getters of a model with a field `map`. A classifier, whose first row is rarely its only one, takes `by_row` alone.
macro_rules! coefficient_getters {
    () => {
        /// One coefficient per column, for the first (usually the only) output.
        pub fn coefficients(&self) -> &[f64] {
            self.map.weights.rows().next().unwrap_or(&[])
        }

        /// The intercept of the first (usually the only) output.
        pub fn intercept(&self) -> f64 {
            self.map.intercepts.first().copied().unwrap_or(0.0)
        }

        coefficient_getters!(by_row);
    };
    (by_row) => {
        /// The coefficients: a row per output or scored class, and a column per feature.
        #[doc(alias = "coef_")]
        pub fn coefficient_matrix(&self) -> &ml_core::Matrix {
            &self.map.weights
        }

        /// The intercept of each of those rows.
        pub fn intercepts(&self) -> &[f64] {
            &self.map.intercepts
        }
    };
}
pub(crate) use coefficient_getters;
