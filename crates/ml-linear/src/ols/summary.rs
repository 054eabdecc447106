//! The statistical summary of a least-squares fit.

use std::f64::consts::TAU;
use std::fmt;
use std::ops::Deref;

use ml_core::internal::text::significant;
use ml_core::linalg::{PivotedQr, Svd, Triangle, norm, solve_triangular};
use ml_core::{Error, Matrix, Result};
use ml_prob::Univariate;
use ml_prob::distribution::FisherF;

use super::OlsModel;
use crate::inference::{
    Caveat, CoefficientTable, Deviance, FitSummary, INTERCEPT, Likelihood, Observations, StandardErrors,
    or_undefined,
};

/// The [`FitSummary`] of a full-rank least-squares fit, with the statistics that only least squares has.
///
/// Sums of squares are weighted. With n the number of rows (for frequency weights, their total) and p the number of
/// coefficients, the intercept included:
///
/// ```
/// use ml_linear::{Ols, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0, 1.0, 2.0, 3.0]), &[0.0, 2.0, 1.0, 3.0])?;
/// let summary = Ols::new().fit(&data)?.summary()?;
/// assert!((summary.noise_variance() - 1.8 / 4.0).abs() < 1e-15); // RSS / n
/// assert!((summary.residual_sd().powi(2) - 1.8 / 2.0).abs() < 1e-15); // RSS / (n − p)
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct OlsSummary {
    fit: FitSummary,
    slopes: f64,
    intercept: bool,
    residual_norm: f64,
    total_norm: f64,
}

impl OlsSummary {
    pub(super) fn new(model: &OlsModel, output: usize) -> Result<Self> {
        let spread = &model.spread;
        let map = &model.map;
        let d = model.map.schema.n_columns();
        if model.rank() < d {
            let names = String::from_iter(model.caveats().iter().map(Caveat::listed_terms));
            return Err(Error::unsupported(format!(
                "the {d} columns have rank {}, so their coefficients are not identified; drop the dependent columns \
                 {names} (for categories, encode them with `one-hot:drop_first=true`)",
                model.rank()
            )));
        }
        let Observations { count: n, log_weights } = model.observations;
        let p = d + usize::from(spread.intercept);
        let freedom = n - p as f64;
        if freedom <= 1e-9 * n {
            return Err(Error::unsupported(format!(
                "{p} coefficients leave nothing to estimate the noise from; give more than {p} rows"
            )));
        }
        let [residual_norm, total_norm] = spread.norms[output];
        let sd = residual_norm / freedom.sqrt();
        let at_origin = norm(&spread.whitener.intercepts).hypot(1.0 / spread.total_weight.sqrt());
        let intercept =
            spread.intercept.then(|| (INTERCEPT.to_owned(), map.intercepts[output], sd * at_origin));
        let slope = |j: usize| {
            (
                map.schema.name(j).into_owned(),
                map.weights[(output, j)],
                sd * norm(&spread.whitener.weights.column(j)),
            )
        };
        let rows = intercept.into_iter().chain((0..d).map(slope));
        let table = match &model.robust {
            Some(robust) => {
                let rows = rows.zip(robust.values.row(output));
                CoefficientTable::new(
                    rows.map(|((name, value, _), &own)| (name, value, Some(own))),
                    None,
                    robust.kind,
                )
            }
            None => CoefficientTable::new(
                rows.map(|(name, value, error)| (name, value, Some(error))),
                Some(freedom),
                StandardErrors::Classical,
            ),
        };
        let likelihood = Likelihood {
            log_likelihood: -n / 2.0 * (TAU.ln() + 2.0 * residual_norm.ln() - n.ln() + 1.0)
                + log_weights / 2.0,
            parameters: p as f64,
            dispersion: sd * sd,
            overdispersion: None,
        };
        let fit = FitSummary { tables: vec![table?], deviance: deviance(model, output), likelihood };
        Ok(Self { fit, slopes: d as f64, intercept: spread.intercept, residual_norm, total_norm })
    }

    /// n − p.
    pub fn residual_freedom(&self) -> f64 {
        self.rows() - self.n_coefficients()
    }

    fn n_coefficients(&self) -> f64 {
        self.slopes + f64::from(self.intercept)
    }

    /// √(RSS / (n − p)), whose square is the unbiased estimate of the noise variance at weight 1.
    pub fn residual_sd(&self) -> f64 {
        self.residual_norm / self.residual_freedom().sqrt()
    }

    /// RSS / n, the maximum-likelihood estimate of the noise variance.
    pub fn noise_variance(&self) -> f64 {
        (self.residual_norm / self.rows().sqrt()).powi(2)
    }

    /// RSS / TSS, where TSS is about the mean, or about 0 without an intercept.
    fn unexplained_share(&self) -> Option<f64> {
        (self.total_norm > 0.0).then(|| (self.residual_norm / self.total_norm).powi(2).min(1.0))
    }

    /// 1 − RSS / TSS, where TSS is about the mean, or about 0 without an intercept; undefined for a constant target.
    pub fn r2(&self) -> Option<f64> {
        Some(1.0 - self.unexplained_share()?)
    }

    /// R² with each sum of squares divided by its degrees of freedom.
    pub fn adjusted_r2(&self) -> Option<f64> {
        Some(
            1.0 - self.unexplained_share()? * (self.rows() - f64::from(self.intercept))
                / self.residual_freedom(),
        )
    }

    /// The F statistic for all slopes being 0. It assumes equal variances, so there is none with robust errors.
    pub fn f_statistic(&self) -> Option<f64> {
        if self.coefficients().errors() != StandardErrors::Classical {
            return None;
        }
        Some((1.0 / self.unexplained_share()? - 1.0) * self.residual_freedom() / self.slopes)
    }

    /// The p value of the F statistic.
    pub fn f_p_value(&self) -> Option<f64> {
        Some(FisherF::new(self.slopes, self.residual_freedom()).ok()?.survival(self.f_statistic()?))
    }
}

impl Deref for OlsSummary {
    type Target = FitSummary;

    fn deref(&self) -> &FitSummary {
        &self.fit
    }
}

impl fmt::Display for OlsSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut figures = vec![
            ("residual sd", significant(self.residual_sd(), 6)),
            ("R²", or_undefined(self.r2(), 4)),
            ("adjusted R²", or_undefined(self.adjusted_r2(), 4)),
        ];
        if self.coefficients().errors() == StandardErrors::Classical {
            figures.push(("F", or_undefined(self.f_statistic(), 4)));
            figures.push(("p of F", or_undefined(self.f_p_value(), 3)));
        }
        f.write_str(&self.fit.text_with(figures))
    }
}

pub(crate) fn deviance(model: &OlsModel, output: usize) -> Deviance {
    let [residual, null] = model.spread.norms[output].map(|norm| norm * norm);
    Deviance { rows: model.observations.count, residual, null }
}

/// The whitener of [1 X] is the inverse of a root of its Gram matrix. The largest singular values of the whitener and
/// of its inverse are each accurate, however far apart they are.
pub(super) fn condition_number(model: &OlsModel) -> Result<f64> {
    let spread = &model.spread;
    let d = model.map.schema.n_columns();
    if model.rank() < d {
        return Ok(f64::INFINITY);
    }
    let p = d + usize::from(spread.intercept);
    let whitener = Matrix::from_fn(p, p, |i, j| match (i < d, j < d) {
        (true, true) => spread.whitener.weights[(i, j)],
        (true, false) => spread.whitener.intercepts[i],
        (false, _) => f64::from(j == d) / spread.total_weight.sqrt(),
    });
    let mut inverse = Matrix::identity(p);
    solve_triangular(PivotedQr::new(whitener.view()).r().view(), Triangle::Upper, inverse.view_mut());
    Ok(if inverse.is_finite() {
        Svd::new(&whitener)?.values[0] * Svd::new(&inverse)?.values[0]
    } else {
        f64::INFINITY
    })
}
