//! Scores as text and as JSON.

use ml_catalog::workflow::{LeakCheck, TestScores, format_score};
use ml_core::internal::text::{aligned, quoted, significant};
use ml_core::{Label, Task};
use ml_eval::{CrossValidation, LeakKind, Metric};
use serde_json::{Value, json};

use crate::predictions::label_json;
use crate::terminal::error_text;

pub(crate) fn test_text(test: &TestScores) -> String {
    let row =
        |&(metric, value): &(Metric, Option<f64>)| vec![metric.to_string(), format_score(metric, value)];
    let rows: Vec<_> = test.scores.iter().map(row).collect();
    aligned(&rows, 1) + &positive_line(test.evaluation.positive()) + &interval_line(test)
}

/// The line on the intervals or sets, if they were measured.
fn interval_line(test: &TestScores) -> String {
    let Some(found) = test.interval else { return String::new() };
    let (bounds, size) = if test.task == Task::Classify { ("sets", "size") } else { ("intervals", "width") };
    let mean = significant(found.size, 6);
    format!("{bounds} at level {}: coverage {:.4}, mean {size} {mean}\n", found.level, found.coverage)
}

pub(crate) fn add_test(test: &TestScores, json: &mut Value) {
    json["test"] = scores_json(&test.scores);
    if let Some(found) = test.interval {
        let size = if test.task == Task::Classify { "size" } else { "width" };
        json["interval"] = json!({ "level": found.level, "coverage": found.coverage, size: found.size });
    }
    add_positive(test.evaluation.positive(), json);
}

/// The line that names the positive class, if there is one.
pub(crate) fn positive_line(positive: Option<Label>) -> String {
    positive.map_or(String::new(), |class| format!("positive class: {}\n", quoted(&class.to_string())))
}

pub(crate) fn add_positive(positive: Option<Label>, json: &mut Value) {
    if let Some(class) = positive {
        json["positive"] = label_json(&class);
    }
}

/// An undefined score is `null`.
pub(crate) fn scores_json(scores: &[(Metric, Option<f64>)]) -> Value {
    scores.iter().map(|&(metric, value)| (metric.name(), value)).collect()
}

/// `statistic` of every metric that was cross-validated.
pub(crate) fn statistic_json(scores: &CrossValidation, statistic: impl Fn(Metric) -> Option<f64>) -> Value {
    scores.metrics().iter().map(|&metric| (metric.name(), statistic(metric))).collect()
}

/// Puts `mean` and `sd` into `json`, and `pooled` for the metrics that some fold lacks.
pub(crate) fn add_cross_validation(scores: &CrossValidation, json: &mut Value) {
    json["mean"] = statistic_json(scores, |metric| scores.mean(metric));
    json["sd"] = statistic_json(scores, |metric| scores.sd(metric));
    for &metric in scores.metrics() {
        if scores.mean(metric).is_none()
            && let Some(pooled) = scores.pooled(metric)
        {
            json["pooled"][metric.name()] = pooled.into();
        }
    }
}

/// The cells for the mean and standard deviation of `metric`, or for its pooled value.
pub(crate) fn mean_and_sd(scores: &CrossValidation, metric: Metric) -> [String; 2] {
    match (scores.mean(metric), scores.estimate(metric)) {
        (None, pooled @ Some(_)) => [format_score(metric, pooled), "pooled".to_owned()],
        (mean, _) => [format_score(metric, mean), format_score(metric, scores.sd(metric))],
    }
}

pub(crate) fn leak_json(check: &LeakCheck) -> Value {
    let mut json = match &check.kind {
        LeakKind::Identifier(column) => json!({ "kind": "identifier", "column": column }),
        LeakKind::Repeats(rows) => json!({ "kind": "repeats", "rows": rows }),
        LeakKind::Drift(column) => json!({ "kind": "drift", "column": column }),
        _ => json!({ "kind": "other" }),
    };
    json["model"] = check.learner.to_string().into();
    match &check.without_leak {
        Ok(scores) => add_cross_validation(scores, &mut json),
        Err(error) => json["error"] = error_text(error).into(),
    }
    json
}
