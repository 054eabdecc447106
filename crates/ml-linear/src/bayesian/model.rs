//! The posterior.

use ml_core::linalg::{axpy, dot};
use ml_core::persist::{Node, require};
use ml_core::structure::{Link, Structure};
use ml_core::{Features, Matrix, Output, Persist, Predict, Prediction, Result, validate};
use serde::{Deserialize, Serialize};

use super::NAME;
use super::evidence::Point;
use crate::inference::critical_value;
use crate::least_squares::Spectrum;
use crate::linear_map::{LinearMap, coefficient_getters, overflow};

/// A fitted [`BayesianLinear`](super::BayesianLinear). Its coefficients and predictions are posterior means.
#[derive(Clone, Debug, PartialEq)]
pub struct BayesianLinearModel {
    map: LinearMap,
    output: Output,
    posterior: Posterior,
}

/// The covariance of β is σ²(XᵀWX + αI)⁻¹. Its serde form is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Posterior {
    /// x ↦ Vᵀ(x − mean), for the eigenvectors V of XᵀWX whose eigenvalues are `squares`; the others have 0.
    coordinates: LinearMap,
    squares: Vec<f64>,
    alpha: f64,
    noise_variance: f64,
    /// The variance of the fitted value at the mean, over σ².
    of_intercept: f64,
    log_evidence: f64,
}

impl Posterior {
    fn is_sound(&self) -> bool {
        let positive =
            self.squares.iter().chain([&self.alpha, &self.noise_variance]).all(|v| v.is_finite() && *v > 0.0);
        positive
            && self.of_intercept.is_finite()
            && self.log_evidence.is_finite()
            && self.coordinates.is_finite()
    }
}

impl BayesianLinearModel {
    pub(super) fn new(spectrum: Spectrum, best: Point, intercept: bool, output: Output) -> Result<Self> {
        let map = spectrum.ridge(best.alpha).finite(NAME)?;
        let Point { alpha, noise_variance, log_evidence, .. } = best;
        let Spectrum { coordinates, squares, total_weight, .. } = spectrum;
        let of_intercept = f64::from(intercept) / total_weight;
        let posterior = Posterior { coordinates, squares, alpha, noise_variance, of_intercept, log_evidence };
        if posterior.is_sound() { Ok(Self { map, output, posterior }) } else { Err(overflow(NAME)) }
    }

    coefficient_getters!();

    /// λ, as given or chosen.
    pub fn prior_precision(&self) -> f64 {
        self.posterior.alpha / self.posterior.noise_variance
    }

    /// τ, as given or chosen.
    pub fn noise_precision(&self) -> f64 {
        1.0 / self.posterior.noise_variance
    }

    /// ln p(y | λ, τ), by which sets of columns can be compared.
    pub fn log_evidence(&self) -> f64 {
        self.posterior.log_evidence
    }

    /// The number of coefficients that the data, and not the prior, determine: Σ s² / (s² + α).
    pub fn effective_parameters(&self) -> f64 {
        self.posterior.squares.iter().map(|square| square / (square + self.posterior.alpha)).sum()
    }

    /// The posterior covariance of the coefficients, without the intercept.
    pub fn posterior_covariance(&self) -> Result<Matrix> {
        let Posterior { coordinates, squares, alpha, noise_variance, .. } = &self.posterior;
        let d = self.map.centre.len();
        validate::matrix_size(
            "the posterior covariance",
            d,
            d,
            "use `predictive_variance`, which does not form it",
        )?;
        // Directions that the data do not span keep the prior's variance.
        let of_prior = if squares.len() < d { noise_variance / alpha } else { 0.0 };
        let mut covariance = Matrix::from_fn(d, d, |i, j| if i == j { of_prior } else { 0.0 });
        for (direction, square) in coordinates.weights.rows().zip(squares) {
            let variance = noise_variance / (square + alpha) - of_prior;
            (0..d).for_each(|i| axpy(variance * direction[i], direction, covariance.row_mut(i)));
        }
        Ok(covariance)
    }

    /// The variance of a new observation at each row of `x`: the noise, plus the doubt about the fitted value.
    pub fn predictive_variance(&self, x: &Features<'_>) -> Result<Vec<f64>> {
        let Posterior { coordinates, squares, alpha, noise_variance, of_intercept, .. } = &self.posterior;
        let x = self.map.schema.align(x)?;
        let mut variances = Vec::with_capacity(x.n_rows());
        let mut row = vec![0.0; x.n_columns()];
        coordinates.for_each_row(&x, NAME, |along| {
            let mut doubt = of_intercept
                + along.iter().zip(squares).map(|(u, square)| u * u / (square + alpha)).sum::<f64>();
            if squares.len() < row.len() {
                x.read_rows(variances.len()..variances.len() + 1, &mut row);
                axpy(-1.0, &coordinates.centre, &mut row);
                for ((u, offset), direction) in
                    along.iter().zip(&coordinates.at_centre).zip(coordinates.weights.rows())
                {
                    axpy(offset - u, direction, &mut row);
                }
                doubt += dot(&row, &row) / alpha;
            }
            variances.push(noise_variance * (1.0 + doubt));
        })?;
        if variances.iter().all(|variance| variance.is_finite()) {
            Ok(variances)
        } else {
            Err(overflow(NAME))
        }
    }
}

impl Predict for BayesianLinearModel {
    ml_core::accessors!(schema: map.schema, output: output);

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.map.apply(x, NAME)?.into())
    }

    /// The central interval of the predictive distribution, which is normal.
    fn predict_interval(&self, x: &Features<'_>, level: f64) -> Result<Vec<(f64, f64)>> {
        let reach = critical_value(None, level)?;
        let around =
            |(mean, variance): (&f64, f64)| (mean - reach * variance.sqrt(), mean + reach * variance.sqrt());
        Ok(self.map.apply(x, NAME)?.as_slice().iter().zip(self.predictive_variance(x)?).map(around).collect())
    }

    fn structure(&self) -> Structure<'_> {
        self.map.structure(Link::Identity)
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    map: LinearMap,
    output: Output,
    posterior: Posterior,
}

impl Persist for BayesianLinearModel {
    fn to_node(&self) -> Result<Node> {
        let Self { map, output, posterior } = self.clone();
        Node::new(NAME, 1, &Wire { map, output, posterior })
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { map, output, mut posterior } = node.decode(NAME, 1)?;
        posterior.coordinates = posterior.coordinates.validated(posterior.squares.len())?;
        require(
            posterior.is_sound() && posterior.coordinates.schema == map.schema,
            "the posterior does not suit the columns",
        )?;
        Ok(Self { map: map.validated(1)?, output, posterior })
    }
}
