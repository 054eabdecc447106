//! Choosing ridge's alpha without refitting.

use ml_core::linalg::{argmax, dot};
use ml_core::{Capabilities, Context, Dataset, Error, Fit, Result, validate};

use super::{NAME, Ridge, RidgeModel};
use crate::least_squares::{Problem, Spectrum};
use crate::linear_map::require_weighable_errors;

/// [`Ridge`] with the alpha of least leave-one-out squared error, the first on a tie. Made by [`Ridge::leave_one_out`].
///
/// Leaving row i out turns its residual eᵢ into eᵢ / (1 − hᵢ), where hᵢ is its leverage, so every alpha is judged from
/// one decomposition and one more pass. Of a row with weight above 1, one copy is left out at a time.
///
/// ```
/// use ml_linear::{Ridge, prelude::*};
///
/// let exact = Dataset::new(Features::from_column(&[0.0, 1.0, 2.0, 3.0]), &[1.0, 3.0, 5.0, 7.0])?;
/// assert_eq!(Ridge::new().leave_one_out().alphas([10.0, 0.01, 1.0]).fit(&exact)?.alpha(), 0.01);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct RidgeCv {
    ridge: Ridge,
    alphas: Vec<f64>,
}

impl RidgeCv {
    pub(super) fn new(ridge: Ridge) -> Self {
        Self { ridge, alphas: (-16..=24).map(|k| 10f64.powf(f64::from(k) / 4.0)).collect() }
    }

    ml_core::setters! {
        /// The candidates, all above 0 (default 10⁻⁴ to 10⁶, four to a decade).
        alphas: impl Into<Vec<f64>>;
    }

    /// Each candidate alpha with its leave-one-out mean squared error, averaged over the outputs.
    pub fn errors(&self, data: &Dataset<'_>) -> Result<Vec<(f64, f64)>> {
        Ok(self.alphas.iter().copied().zip(self.evaluate(data)?.1).collect())
    }

    fn evaluate(&self, data: &Dataset) -> Result<(Spectrum, Vec<f64>)> {
        validate::at_least("alphas", self.alphas.len(), 1)?;
        self.alphas.iter().try_for_each(|&alpha| validate::positive("alphas", alpha))?;
        let data = data.admit(NAME, &self.capabilities())?;
        require_weighable_errors(NAME, &data)?;
        if data.n_rows() < 2 {
            return Err(Error::data(
                "leaving one row out needs at least 2 rows; give more, or a fixed alpha",
            ));
        }
        let problem = Problem::new(NAME, &data, self.ridge.intercept, 0.0)?;
        let (spectrum, k) = (Spectrum::new(problem)?, problem.y.n_columns());
        let of_intercept = f64::from(self.ridge.intercept) / spectrum.total_weight;
        let prepare = |&alpha: &f64| {
            let inverses: Vec<f64> = spectrum.squares.iter().map(|square| 1.0 / (square + alpha)).collect();
            (inverses, (0..k).map(|c| spectrum.shrunk(alpha, c)).collect::<Vec<_>>())
        };
        let candidates: Vec<_> = self.alphas.iter().map(prepare).collect();
        let (mut errors, mut squared, mut i) = (vec![0.0; self.alphas.len()], Vec::new(), 0);
        spectrum.coordinates.for_each_row(problem.x, NAME, |coordinates| {
            let weight = problem.weights.map_or(1.0, |weights| weights[i]);
            squared.clear();
            squared.extend(coordinates.iter().map(|u| u * u));
            for (error, (inverses, shares)) in errors.iter_mut().zip(&candidates) {
                let kept =
                    (1.0 - weight.min(1.0) * (of_intercept + dot(&squared, inverses))).max(f64::EPSILON);
                let residual =
                    |c: usize| problem.y[(i, c)] - spectrum.target_means[c] - dot(coordinates, &shares[c]);
                *error += (0..k).map(|c| (residual(c) / kept).powi(2)).sum::<f64>() * weight
                    / spectrum.total_weight
                    / k as f64;
            }
            i += 1;
        })?;
        Ok((spectrum, errors))
    }
}

impl Fit for RidgeCv {
    type Model = RidgeModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<RidgeModel> {
        let (spectrum, errors) = self.evaluate(data)?;
        let alpha = self.alphas[argmax(&errors.iter().map(|error| -error).collect::<Vec<_>>())];
        super::model(spectrum.ridge(alpha), data.output(), alpha)
    }

    fn capabilities(&self) -> Capabilities {
        self.ridge.capabilities()
    }
}
