//! Whether what a model states comes true on average.

use maud::{Markup, html};
use ml_core::Result;
use ml_core::internal::text::significant;
use ml_eval::ReliabilityCurve;

use super::evidence::Evidence;
use super::markup::{PANEL_SIZE, chart_figure};
use crate::svg::{Axis, Chart, Point};

const ROWS_PER_BIN: usize = 50;

fn n_bins(evidence: &Evidence) -> usize {
    (evidence.rows.len() / ROWS_PER_BIN).clamp(3, 15)
}

/// The probability that each row's answer was given, if the model gives any.
pub(super) fn confidences(evidence: &Evidence) -> Result<Option<Vec<f64>>> {
    let Some(probabilities) = evidence.evaluation.probabilities() else { return Ok(None) };
    let answers = evidence.evaluation.predicted().labels()?.iter().zip(probabilities.matrix().rows());
    let own =
        answers.map(|(class, row)| probabilities.classes().code(class).map_or(0.0, |k| row[k as usize]));
    Ok(Some(own.collect()))
}

pub(super) fn panel(evidence: &Evidence) -> Result<Markup> {
    if !evidence.has_classes() {
        return of_values(evidence);
    }
    let evaluation = &evidence.evaluation;
    let (Some(probabilities), Some(confidences)) = (evaluation.probabilities(), confidences(evidence)?)
    else {
        return Ok(html! { p.quiet.wide { "The model gives no probabilities, so it has no calibration." } });
    };
    let truth = evidence.data.labels()?;
    let (subject, stated, came_true): (String, Vec<f64>, Vec<bool>) = match evaluation.positive() {
        Some(class) => (
            class.to_string(),
            probabilities.of(class.clone())?,
            truth.iter().map(|own| *own == class).collect(),
        ),
        None => {
            let pairs = truth.iter().zip(evaluation.predicted().labels()?.iter());
            ("the answer".to_owned(), confidences, pairs.map(|(truth, answer)| truth == answer).collect())
        }
    };
    let curve =
        ReliabilityCurve::equal_frequency(&came_true, &stated, n_bins(evidence), Some(&evidence.weights))?;
    let points = Vec::from_iter(curve.bins().iter().map(|bin| (bin.predicted, bin.observed)));
    let caption = format!(
        "Rows are grouped by the probability that they were given. On the dashed line it can be taken at its word; \
         below it is too high, and above too low. The mean gap is {:.1} percentage points.",
        100.0 * curve.calibration_error()
    );
    let names = [&format!("probability of {subject}"), "how often it was true"];
    Ok(chart_figure(diagonal_chart(names, (0.0, 1.0), &points), &caption))
}

fn of_values(evidence: &Evidence) -> Result<Markup> {
    let truth = evidence.data.values()?;
    let predicted = evidence.evaluation.predicted().values()?;
    let sorted = evidence.sorted_by(|i| predicted[i]);
    let mut rest = &sorted[..];
    let mut points = Vec::new();
    while !rest.is_empty() {
        // Rows with one prediction stay together, or the order of the file would show as a slope.
        let last = predicted[rest[sorted.len().div_ceil(n_bins(evidence)).min(rest.len()) - 1]];
        let (bin, later) = rest.split_at(rest.partition_point(|&i| predicted[i].total_cmp(&last).is_le()));
        points.push((
            evidence.mean_over(bin, |i| predicted[i]).value,
            evidence.mean_over(bin, |i| truth[i]).value,
        ));
        rest = later;
    }
    let ends = || points.iter().flat_map(|&(x, y)| [x, y]);
    let range = (ends().fold(f64::MAX, f64::min), ends().fold(f64::MIN, f64::max));
    let bias = evidence.mean(|i| predicted[i] - truth[i]).value;
    let caption = format!(
        "Rows are grouped by their prediction. On the dashed line it is right on average; below it is too high, and above too low. Over \
         all the rows it is {} too {}.",
        significant(bias.abs(), 2),
        if bias > 0.0 { "high" } else { "low" }
    );
    Ok(chart_figure(diagonal_chart(["mean prediction", "mean truth"], range, &points), &caption))
}

fn diagonal_chart(names: [&str; 2], (low, high): (f64, f64), points: &[Point]) -> String {
    let [x, y] = names.map(|name| Axis::covering(name, [low, high]));
    let mut chart = Chart::new("Calibration", x, y, PANEL_SIZE);
    chart.dashed_line([(low, low), (high, high)]);
    chart.line(0, points.iter().copied());
    chart.dots(0, points.iter().copied());
    chart.into_svg()
}
