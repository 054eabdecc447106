//! Estimates with their standard errors, and the table of them.

use std::fmt;

use ml_core::internal::text::{aligned, significant};
use ml_core::serde_json::Value;
use ml_core::{Dataset, Result, validate};
use ml_prob::Univariate;
use ml_prob::distribution::{Normal, StudentT};
use serde::{Deserialize, Serialize};

use super::StandardErrors;

pub(crate) const INTERCEPT: &str = "(intercept)";

/// How much evidence the training rows are. Its serde form is part of the model file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Observations {
    pub(crate) count: f64,
    /// Σ ln wᵢ over the observations, where observation i has the variance σ² / wᵢ.
    pub(crate) log_weights: f64,
}

impl Observations {
    /// Each row of the admitted `data` is one observation, and its weight is its precision.
    pub(crate) fn rows_of(data: &Dataset) -> Self {
        let log_weights =
            data.weights().map_or(0.0, |weights| weights.iter().map(|weight| weight.ln()).sum());
        Self { count: data.n_rows() as f64, log_weights }
    }

    /// Each unit of weight is one observation.
    pub(crate) fn counted(total_weight: f64) -> Self {
        Self { count: total_weight, log_weights: 0.0 }
    }

    pub(crate) fn merge(self, other: Self) -> Self {
        Self { count: self.count + other.count, log_weights: self.log_weights + other.log_weights }
    }
}

/// One coefficient and the test that it is 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The column's name, or `(intercept)`.
    pub name: String,
    /// The estimate.
    pub value: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// t or z: the estimate over its standard error. `None` if both are 0.
    pub statistic: Option<f64>,
    /// The two-sided p value.
    pub p_value: Option<f64>,
}

impl Estimate {
    /// e to the estimate: under a logit link the odds ratio, and under a log link the ratio of rates or means.
    pub fn ratio(&self) -> f64 {
        self.value.exp()
    }
}

/// The coefficients of an unpenalised fit with their tests, the intercept first. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
pub struct CoefficientTable {
    estimates: Vec<Estimate>,
    /// For each of the model's coefficients, whether it is among the estimates.
    is_estimated: Vec<bool>,
    /// Of Student's t; `None` for the normal distribution.
    freedom: Option<f64>,
    errors: StandardErrors,
    ratio_name: Option<&'static str>,
    heading: Option<String>,
}

fn reference(freedom: Option<f64>) -> Result<Box<dyn Univariate>> {
    Ok(match freedom {
        Some(freedom) => Box::new(StudentT::new(freedom)?),
        None => Box::new(Normal::new(0.0, 1.0)?),
    })
}

/// How many standard errors either side make an interval of probability `level`.
pub(crate) fn critical_value(freedom: Option<f64>, level: f64) -> Result<f64> {
    validate::open_unit_interval("level", level)?;
    Ok(reference(freedom)?.upper_quantile((1.0 - level) / 2.0))
}

impl CoefficientTable {
    /// From each coefficient's name, value and standard error. One without a standard error gets no row.
    pub(crate) fn new(
        rows: impl Iterator<Item = (String, f64, Option<f64>)>,
        freedom: Option<f64>,
        errors: StandardErrors,
    ) -> Result<Self> {
        let distribution = reference(freedom)?;
        let mut estimates = Vec::new();
        let mut is_estimated = Vec::new();
        for (name, value, standard_error) in rows {
            is_estimated.push(standard_error.is_some());
            let Some(standard_error) = standard_error else { continue };
            let statistic = Some(value / standard_error).filter(|t| !t.is_nan());
            let p_value = statistic.map(|t| 2.0 * distribution.survival(t.abs()));
            estimates.push(Estimate { name, value, standard_error, statistic, p_value });
        }
        Ok(Self { estimates, is_estimated, freedom, errors, ratio_name: None, heading: None })
    }

    pub(crate) fn with_ratios(self, ratio_name: Option<&'static str>) -> Self {
        Self { ratio_name, ..self }
    }

    pub(crate) fn with_heading(self, heading: String) -> Self {
        Self { heading: Some(heading), ..self }
    }

    /// How the standard errors were estimated.
    pub fn errors(&self) -> StandardErrors {
        self.errors
    }

    /// What an estimate's [`ratio`](Estimate::ratio) is, such as `odds ratio`, if the link gives it a meaning.
    pub fn ratio_name(&self) -> Option<&'static str> {
        self.ratio_name
    }

    /// What `pick` makes of each estimate and its 95% interval, with null for a coefficient that has none.
    pub(crate) fn column(&self, pick: &dyn Fn(&Estimate, (f64, f64)) -> Value) -> Value {
        let intervals = self.confidence_intervals(0.95).unwrap_or_default();
        let mut picked = self.estimates.iter().zip(intervals).map(|(own, interval)| pick(own, interval));
        self.is_estimated
            .iter()
            .map(|&is_estimated| if is_estimated { picked.next() } else { None })
            .collect()
    }

    /// The rows of the table.
    pub fn estimates(&self) -> &[Estimate] {
        &self.estimates
    }

    /// The standard error of each coefficient.
    pub fn standard_errors(&self) -> Vec<f64> {
        self.estimates.iter().map(|estimate| estimate.standard_error).collect()
    }

    /// Each coefficient's confidence interval at `level`, such as 0.95.
    pub fn confidence_intervals(&self, level: f64) -> Result<Vec<(f64, f64)>> {
        let reach = critical_value(self.freedom, level)?;
        Ok(self
            .estimates
            .iter()
            .map(|e| (e.value - reach * e.standard_error, e.value + reach * e.standard_error))
            .collect())
    }
}

pub(crate) fn or_undefined(value: Option<f64>, digits: usize) -> String {
    value.map_or_else(|| "undefined".to_owned(), |value| significant(value, digits))
}

impl fmt::Display for CoefficientTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let statistic = if self.freedom.is_some() { "t" } else { "z" };
        let mut header = vec!["", "coefficient", "std error", statistic, "p", "2.5%", "97.5%"];
        header.extend(self.ratio_name.into_iter().flat_map(|name| [name, "2.5%", "97.5%"]));
        let mut lines = vec![Vec::from_iter(header.iter().map(|&name| name.to_owned()))];
        for (e, (low, high)) in
            self.estimates.iter().zip(self.confidence_intervals(0.95).map_err(|_| fmt::Error)?)
        {
            let figures = [
                (Some(e.value), 6),
                (Some(e.standard_error), 4),
                (e.statistic, 4),
                (e.p_value, 3),
                (Some(low), 4),
                (Some(high), 4),
                (Some(e.ratio()), 4),
                (Some(low.exp()), 4),
                (Some(high.exp()), 4),
            ];
            let cells = figures.map(|(value, digits)| or_undefined(value, digits));
            lines.push([e.name.clone()].into_iter().chain(cells).take(header.len()).collect());
        }
        if let Some(heading) = &self.heading {
            writeln!(f, "{heading}")?;
        }
        f.write_str(&aligned(&lines, 1))
    }
}
