//! Choosing ridge's alpha without refitting.
//!
//! Rifkin and Lippert (2007), "Notes on regularized least squares".

use ml_core::internal::weights;
use ml_core::linalg::{argmax, dot};
use ml_core::{Capabilities, Context, Dataset, Error, Fit, Output, Result, validate};

use super::{NAME, Ridge, RidgeModel};
use crate::least_squares::{Problem, Spectrum};
use crate::linear_map::require_weighable_errors;

/// [`Ridge`] with the alpha of least leave-one-out squared error, the first on a tie. Made by [`Ridge::leave_one_out`].
///
/// Leaving row i out turns its residual eᵢ into eᵢ / (1 − hᵢ), where hᵢ is its leverage, so every alpha is judged from
/// one decomposition and one more pass. A row is left out with all its weight.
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
    alphas: Option<Vec<f64>>,
}

impl RidgeCv {
    pub(super) fn new(ridge: Ridge) -> Self {
        Self { ridge, alphas: None }
    }

    /// The candidates, all above 0 (default 10⁻⁴ to 10⁶ times the mean row weight, four to a decade).
    #[must_use]
    pub fn alphas(self, alphas: impl Into<Vec<f64>>) -> Self {
        Self { alphas: Some(alphas.into()), ..self }
    }

    /// For rows whose mean weight is `unit`.
    fn candidates(&self, unit: f64) -> Vec<f64> {
        let usual = || (-16..=24).map(|k| unit * 10f64.powf(f64::from(k) / 4.0)).collect();
        self.alphas.clone().unwrap_or_else(usual)
    }

    /// Each candidate alpha with its leave-one-out mean squared error, averaged over the outputs.
    pub fn errors(&self, data: &Dataset<'_>) -> Result<Vec<(f64, f64)>> {
        let alphas = self.candidates(weights::mean_weight(data));
        let (_, errors) = self.evaluate(data, &alphas, &Context::new())?;
        Ok(alphas.into_iter().zip(errors).collect())
    }

    fn evaluate(&self, data: &Dataset, alphas: &[f64], context: &Context) -> Result<(Spectrum, Vec<f64>)> {
        validate::at_least("alphas", alphas.len(), 1)?;
        alphas.iter().try_for_each(|&alpha| validate::positive("alphas", alpha))?;
        let data = data.admit(NAME, &self.capabilities())?;
        require_weighable_errors(NAME, &data)?;
        require_two_rows(data.n_rows())?;
        let problem = Problem::new(NAME, &data, self.ridge.intercept, 0.0)?;
        let _memory = problem.reserve_spectrum(context)?;
        let spectrum = Spectrum::new(problem)?;
        let errors = self.errors_of(&data, &spectrum, alphas)?;
        Ok((spectrum, errors))
    }

    /// For each of the `alphas`, what these `rows` add to the error of all the rows of `spectrum`.
    pub(crate) fn errors_of(&self, rows: &Dataset, spectrum: &Spectrum, alphas: &[f64]) -> Result<Vec<f64>> {
        let y = rows.target().matrix()?;
        let k = y.n_columns();
        let of_intercept = f64::from(self.ridge.intercept) / spectrum.total_weight;
        let prepare = |&alpha: &f64| {
            let inverses: Vec<f64> = spectrum.squares.iter().map(|square| 1.0 / (square + alpha)).collect();
            (inverses, (0..k).map(|c| spectrum.shrunk(alpha, c)).collect::<Vec<_>>())
        };
        let candidates: Vec<_> = alphas.iter().map(prepare).collect();
        let mut errors = vec![0.0; alphas.len()];
        let mut squared = Vec::new();
        let mut i = 0;
        spectrum.coordinates.for_each_row(rows.features(), NAME, |coordinates| {
            let weight = rows.weights().map_or(1.0, |weights| weights[i]);
            squared.clear();
            squared.extend(coordinates.iter().map(|u| u * u));
            for (error, (inverses, components)) in errors.iter_mut().zip(&candidates) {
                let kept = (1.0 - weight * (of_intercept + dot(&squared, inverses))).max(f64::EPSILON);
                let residual =
                    |c: usize| y[(i, c)] - spectrum.target_means[c] - dot(coordinates, &components[c]);
                *error += (0..k).map(|c| (residual(c) / kept).powi(2)).sum::<f64>() * weight
                    / spectrum.total_weight
                    / k as f64;
            }
            i += 1;
        })?;
        Ok(errors)
    }

    /// The model of `n_rows` rows that are elsewhere. `errors` sums [`errors_of`](Self::errors_of) over them.
    pub(crate) fn fit_spectrum(
        &self,
        spectrum: &Spectrum,
        n_rows: usize,
        output: Output,
        errors: impl FnOnce(&[f64]) -> Result<Vec<f64>>,
    ) -> Result<RidgeModel> {
        require_two_rows(n_rows)?;
        let alphas = self.candidates(spectrum.total_weight / n_rows as f64);
        best(spectrum, &alphas, &errors(&alphas)?, output)
    }
}

fn require_two_rows(n_rows: usize) -> Result<()> {
    if n_rows < 2 {
        return Err(Error::data("leaving one row out needs at least 2 rows; give more, or a fixed alpha"));
    }
    Ok(())
}

fn best(spectrum: &Spectrum, alphas: &[f64], errors: &[f64], output: Output) -> Result<RidgeModel> {
    let alpha = alphas[argmax(&errors.iter().map(|error| -error).collect::<Vec<_>>())];
    super::model(spectrum.ridge(alpha), output, alpha)
}

impl Fit for RidgeCv {
    type Model = RidgeModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<RidgeModel> {
        let alphas = self.candidates(weights::mean_weight(data));
        let (spectrum, errors) = self.evaluate(data, &alphas, context)?;
        best(&spectrum, &alphas, &errors, data.output())
    }

    fn capabilities(&self) -> Capabilities {
        self.ridge.capabilities().wants_few_columns(true).suits_wide_sparse(false)
    }
}
