//! Coefficients and measures of fit together, in Rust, text and JSON.

use std::fmt;

use ml_core::internal::text::{aligned, significant};
use ml_core::serde_json::{Value, json};
use ml_core::settings::Value as _;
use serde::{Deserialize, Serialize};

use super::{CoefficientTable, Estimate, StandardErrors, or_undefined};

/// How near the training rows a model comes, penalised or not. Its serde form is part of the model file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deviance {
    pub(crate) rows: f64,
    pub(crate) residual: f64,
    pub(crate) null: f64,
}

impl Deviance {
    fn explained(&self) -> Option<f64> {
        Some(1.0 - self.residual / self.null).filter(|fraction| fraction.is_finite())
    }

    /// The figures for a model that has no [`FitSummary`].
    pub(crate) fn text(&self) -> String {
        let mut figures = vec![("rows", significant(self.rows, 8))];
        figures.extend(self.figures());
        figure_lines(figures)
    }

    fn figures(&self) -> [(&'static str, String); 3] {
        [
            ("deviance", significant(self.residual, 6)),
            ("null deviance", significant(self.null, 6)),
            ("pseudo-R²", or_undefined(self.explained(), 4)),
        ]
    }
}

/// What only a maximum of the likelihood has. Its serde form is part of the model file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Likelihood {
    pub(crate) log_likelihood: f64,
    /// The number that AIC and BIC charge for.
    pub(crate) parameters: f64,
    pub(crate) dispersion: f64,
    /// Pearson's χ² over its degrees of freedom, where the family fixes the dispersion at 1.
    pub(crate) overdispersion: Option<f64>,
}

/// The inference of an unpenalised `ols`, `logistic` or `glm`, as statsmodels defines it. It prints as a table.
///
/// ```
/// use ml_linear::{Family, Glm, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0, 0.0, 1.0, 1.0]), &[1.0, 3.0, 5.0, 7.0])?;
/// let summary = Glm::new().family(Family::Poisson).fit(&data)?.summary()?;
/// let slope = &summary.coefficients().estimates()[1];
/// assert!((slope.ratio() - 3.0).abs() < 1e-9); // 12 events against 4
/// assert!((slope.standard_error.powi(2) - (1.0 / 4.0 + 1.0 / 12.0)).abs() < 1e-9);
/// assert!(summary.deviance() < summary.null_deviance());
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct FitSummary {
    /// Never empty. There are several for more than two classes.
    pub(crate) tables: Vec<CoefficientTable>,
    pub(crate) deviance: Deviance,
    pub(crate) likelihood: Likelihood,
}

impl FitSummary {
    /// The coefficients with their standard errors and tests. With more than two classes, those of the second.
    pub fn coefficients(&self) -> &CoefficientTable {
        &self.tables[0]
    }

    /// n: the number of rows, or for frequency weights their total.
    pub fn rows(&self) -> f64 {
        self.deviance.rows
    }

    /// ln L at its maximum; infinite for an exact fit of a family with a dispersion.
    pub fn log_likelihood(&self) -> f64 {
        self.likelihood.log_likelihood
    }

    /// The weighted deviance. For least squares it is the residual sum of squares.
    pub fn deviance(&self) -> f64 {
        self.deviance.residual
    }

    /// The deviance of an intercept alone, with any offsets.
    pub fn null_deviance(&self) -> f64 {
        self.deviance.null
    }

    /// The factor on the variance function: Pearson's χ² / (n − p), or 1 for classes and counts.
    pub fn dispersion(&self) -> f64 {
        self.likelihood.dispersion
    }

    /// For a `glm` of counts or proportions, Pearson's χ² / (n − p). Well above 1, classical errors are too small.
    pub fn overdispersion(&self) -> Option<f64> {
        self.likelihood.overdispersion
    }

    /// 2p − 2 ln L. Besides the coefficients, p counts only an estimated dispersion of the negative binomial.
    pub fn aic(&self) -> f64 {
        2.0 * self.likelihood.parameters - 2.0 * self.log_likelihood()
    }

    /// p ln n − 2 ln L.
    pub fn bic(&self) -> f64 {
        self.rows().ln() * self.likelihood.parameters - 2.0 * self.log_likelihood()
    }

    /// 1 − deviance / null deviance: R² for least squares and McFadden's for classes. Undefined for a constant target.
    pub fn pseudo_r2(&self) -> Option<f64> {
        self.deviance.explained()
    }

    /// The text, with a model's `own` figures after the number of rows.
    pub(crate) fn text_with(&self, own: Vec<(&'static str, String)>) -> String {
        let mut figures = vec![("rows", significant(self.rows(), 8))];
        figures.extend(own);
        figures.extend(self.deviance.figures());
        figures.push(("dispersion", significant(self.dispersion(), 6)));
        figures.extend(self.overdispersion().map(|ratio| ("Pearson χ² / df", significant(ratio, 4))));
        figures.extend([
            ("log likelihood", significant(self.log_likelihood(), 6)),
            ("AIC", significant(self.aic(), 6)),
            ("BIC", significant(self.bic(), 6)),
        ]);
        let errors = self.coefficients().errors();
        if errors != StandardErrors::Classical {
            figures.push(("errors", errors.text()));
        }
        let tables = Vec::from_iter(self.tables.iter().map(ToString::to_string));
        format!("{}\n{}", tables.join("\n"), figure_lines(figures))
    }
}

impl fmt::Display for FitSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text_with(Vec::new()))
    }
}

fn figure_lines(figures: Vec<(&str, String)>) -> String {
    aligned(&Vec::from_iter(figures.into_iter().map(|(name, value)| vec![name.to_owned(), value])), 1)
}

/// Adds the keys that every model with inference has. Those that it cannot give are null.
pub(crate) fn add_facts(
    facts: &mut Value,
    tables: &[CoefficientTable],
    deviance: Option<&Deviance>,
    summary: Option<&FitSummary>,
) {
    let column = |pick: &dyn Fn(&Estimate, (f64, f64)) -> Value| match tables {
        [] => Value::Null,
        [only] => only.column(pick),
        _ => tables.iter().map(|table| table.column(pick)).collect(),
    };
    facts["standard_errors"] = column(&|own, _| own.standard_error.into());
    facts["statistics"] = column(&|own, _| own.statistic.into());
    facts["p_values"] = column(&|own, _| own.p_value.into());
    facts["intervals"] = column(&|_, (low, high)| json!([low, high]));
    if tables.first().is_some_and(|table| table.ratio_name().is_some()) {
        facts["ratios"] = column(&|own, _| own.ratio().into());
        facts["ratio_intervals"] = column(&|_, (low, high)| json!([low.exp(), high.exp()]));
    }
    facts["errors"] = tables.first().map(|table| table.errors().text()).into();
    let figures = [
        ("rows", deviance.map(|own| own.rows)),
        ("deviance", deviance.map(|own| own.residual)),
        ("null_deviance", deviance.map(|own| own.null)),
        ("pseudo_r2", deviance.and_then(Deviance::explained)),
        ("dispersion", summary.map(FitSummary::dispersion)),
        ("log_likelihood", summary.map(FitSummary::log_likelihood)),
        ("aic", summary.map(FitSummary::aic)),
        ("bic", summary.map(FitSummary::bic)),
    ];
    figures.into_iter().for_each(|(key, value)| facts[key] = value.into());
}
