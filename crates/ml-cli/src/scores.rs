//! Metrics as text and as JSON.

use ml_core::text::{aligned, significant};
use ml_eval::{CrossValidation, Metric};
use serde_json::Value;

pub(crate) type Scores = Vec<(Metric, Option<f64>)>;

/// Four decimals for the measures that live around 0 to 1, and six digits for those with units.
pub(crate) fn shown(metric: Metric, value: Option<f64>) -> String {
    match value {
        None => "undefined".to_owned(),
        Some(value) if matches!(metric, Metric::Mse | Metric::Rmse | Metric::Mae) || value.abs() >= 1e4 => {
            significant(value, 6)
        }
        Some(value) => format!("{value:.4}"),
    }
}

pub(crate) fn as_text(scores: &Scores) -> String {
    aligned(
        &scores
            .iter()
            .map(|&(metric, value)| vec![metric.to_string(), shown(metric, value)])
            .collect::<Vec<_>>(),
        1,
    )
}

/// An undefined measure is `null`.
pub(crate) fn as_json(scores: &Scores) -> Value {
    scores.iter().map(|&(metric, value)| (metric.name(), value)).collect()
}

/// `statistic` of every metric that was cross-validated, as JSON.
pub(crate) fn summary(
    scores: &CrossValidation,
    statistic: impl Fn(&CrossValidation, Metric) -> Option<f64>,
) -> Value {
    as_json(&scores.metrics().iter().map(|&metric| (metric, statistic(scores, metric))).collect())
}
