//! What acting on a classifier's scores would gain and cost.

use maud::{Markup, html};
use ml_core::internal::text::significant;
use ml_core::{Label, Result};

use super::calibration::confidences;
use super::classification::drawn_classes;
use super::evidence::Evidence;
use super::markup::{PANEL_SIZE, chart_figure, percent};
use crate::escape::shortened;
use crate::svg::{Axis, Chart, Point};

/// Curves are read at so many even steps, however many rows there are.
const STEPS: usize = 100;
/// The fraction of the rows that the captions speak of.
const TOP_SHARE: f64 = 0.1;

/// The fractions after 0, up to 1.
fn fractions() -> impl Iterator<Item = f64> + Clone {
    (1..=STEPS).map(|step| step as f64 / STEPS as f64)
}

/// The height at `x` of the line through `points`, which ascend in x. Tied rows are thereby taken in proportion.
fn height_at(points: &[Point], x: f64) -> f64 {
    let after = points.partition_point(|point| point.0 < x).min(points.len() - 1);
    let (x0, y0) = points[after.saturating_sub(1)];
    let (x1, y1) = points[after];
    if x1 > x0 { y0 + (y1 - y0) * ((x - x0) / (x1 - x0)).min(1.0) } else { y1 }
}

/// The fraction of `class` that is found, against the fraction of the rows that is taken from the top.
fn gain_curve(evidence: &Evidence, class: &Label) -> Result<Vec<Point>> {
    let roc = evidence.evaluation.roc_curve(class.clone())?;
    let share = evidence.share_of(class)?;
    let rates = roc.true_positive_rates().iter().zip(roc.false_positive_rates());
    Ok(rates.map(|(&found, &false_alarms)| (share * found + (1.0 - share) * false_alarms, found)).collect())
}

pub(super) fn gain_and_lift(evidence: &Evidence) -> Result<Markup> {
    let classes = drawn_classes(evidence)?;
    let curves = classes.iter().map(|class| gain_curve(evidence, class)).collect::<Result<Vec<_>>>()?;
    let lifts = |curve: &[Point]| Vec::from_iter(fractions().map(|x| (100.0 * x, height_at(curve, x) / x)));
    let taken = || Axis::covering("% of the rows, highest scores first", [0.0, 100.0]);
    let mut gain =
        Chart::new("Gain", taken(), Axis::covering("% of the class found", [0.0, 100.0]), PANEL_SIZE);
    let heights = curves.iter().flat_map(|curve| lifts(curve)).map(|point| point.1).chain([0.0, 1.0]);
    let mut lift =
        Chart::new("Lift", taken(), Axis::covering("times as many as by chance", heights), PANEL_SIZE);
    gain.dashed_line([(0.0, 0.0), (100.0, 100.0)]);
    lift.dashed_line([(0.0, 1.0), (100.0, 1.0)]);
    for (series, (class, curve)) in classes.iter().zip(&curves).enumerate() {
        gain.line(
            series,
            [0.0].into_iter().chain(fractions()).map(|x| (100.0 * x, 100.0 * height_at(curve, x))),
        );
        lift.line(series, lifts(curve));
        gain.name_series(series, &shortened(&class.to_string(), 22));
        lift.name_series(series, &shortened(&class.to_string(), 22));
    }
    let found = curves.iter().map(|curve| height_at(curve, TOP_SHARE)).sum::<f64>() / curves.len() as f64;
    let (subject, mean) =
        if curves.len() > 1 { ("a class", ", on average over those drawn") } else { ("the class", "") };
    let gain_caption = format!(
        "The tenth of the rows with the highest scores holds {} of {subject}{mean}. The dashed line is guessing.",
        percent(found)
    );
    let lift_caption = format!(
        "In that tenth, {subject} is {} times as frequent as in all the rows.",
        significant(found / TOP_SHARE, 2)
    );
    Ok(
        html! { (chart_figure(gain.into_svg(), &gain_caption)) (chart_figure(lift.into_svg(), &lift_caption)) },
    )
}

/// Cost against the threshold of the positive class, or without one, against the confidence that an answer needs.
pub(super) fn threshold(evidence: &Evidence) -> Result<Markup> {
    match evidence.evaluation.positive() {
        Some(class) => cost_curve(evidence, &class),
        None => abstention_curve(evidence),
    }
}

fn cost_curve(evidence: &Evidence, class: &Label) -> Result<Markup> {
    let roc = evidence.evaluation.roc_curve(class.clone())?;
    let (truth, costs) = evidence.truth_and_costs()?;
    let positive = truth.classes().require(class)? as usize;
    let totals = truth.class_totals(Some(&evidence.weights));
    // The other classes are taken as one, with their costs averaged by their frequency.
    let others = || (0..totals.len()).filter(|&k| k != positive);
    let over_others = |cost: &dyn Fn(usize) -> f64| {
        others().map(|k| totals[k] * cost(k)).sum::<f64>() / others().map(|k| totals[k]).sum::<f64>()
    };
    let hit = costs[(positive, positive)];
    let miss = over_others(&|k| costs[(positive, k)]);
    let false_alarm = over_others(&|k| costs[(k, positive)]);
    let rejection = over_others(&|k| costs[(k, k)]);
    let share = evidence.share_of(class)?;
    let cost_at = |point: usize| {
        let found = roc.true_positive_rates()[point];
        let alarms = roc.false_positive_rates()[point];
        share * (found * hit + (1.0 - found) * miss)
            + (1.0 - share) * (alarms * false_alarm + (1.0 - alarms) * rejection)
    };

    let thresholds = roc.thresholds();
    let finite = || thresholds.iter().copied().filter(|threshold| threshold.is_finite());
    let (scale, low, high) = match evidence.evaluation.probabilities() {
        Some(_) => ("probability", 0.0, 1.0),
        None => ("score", finite().fold(f64::MAX, f64::min), finite().fold(f64::MIN, f64::max)),
    };
    let best = (0..thresholds.len()).min_by(|&a, &b| cost_at(a).total_cmp(&cost_at(b))).unwrap_or(0);
    let mut grid =
        Vec::from_iter(fractions().map(|x| low + x * (high - low)).chain([low, thresholds[best].min(high)]));
    grid.sort_by(f64::total_cmp);
    let point_of = |threshold: f64| thresholds.partition_point(|&own| own >= threshold).saturating_sub(1);
    let points = Vec::from_iter(grid.into_iter().map(|threshold| (threshold, cost_at(point_of(threshold)))));

    let fixed = cost_at(0).min(cost_at(thresholds.len() - 1));
    let x = Axis::covering(
        &format!("answer {} from this {scale} up", shortened(&class.to_string(), 14)),
        [low, high],
    );
    let y = Axis::covering("cost per row", points.iter().map(|point| point.1).chain([0.0, fixed]));
    let mut chart = Chart::new("Cost against threshold", x, y, PANEL_SIZE);
    chart.dashed_line([(low, fixed), (high, fixed)]);
    chart.line(0, points);
    let lowest = if thresholds[best].is_finite() {
        chart.dots(4, [(thresholds[best], cost_at(best))]);
        format!("at {}, which was chosen on these same rows", significant(thresholds[best], 3))
    } else {
        "when the class is never answered".to_owned()
    };
    let own = match totals.len() {
        2 => format!(
            " The model's own answers cost {}.",
            significant(evidence.mean(|i| evidence.losses[i]).value, 3)
        ),
        _ => " The other classes count as one.".to_owned(),
    };
    let caption = format!(
        "A miss costs {} and a false alarm {}{}. The least cost is {} a row, {lowest}.{own} The dashed line is the \
         cheaper fixed answer.",
        significant(miss, 4),
        significant(false_alarm, 4),
        if evidence.has_costs() { "" } else { ", since no costs were given" },
        significant(cost_at(best), 3),
    );
    Ok(chart_figure(chart.into_svg(), &caption))
}

fn abstention_curve(evidence: &Evidence) -> Result<Markup> {
    let Some(confidences) = confidences(evidence)? else { return Ok(html! {}) };
    let total: f64 = evidence.weights.iter().sum();
    let mut sums = vec![(0.0, 0.0)];
    for tied in evidence.sorted_by(|i| -confidences[i]).chunk_by(|&a, &b| confidences[a] == confidences[b]) {
        let (mut answered, mut lost) = sums[sums.len() - 1];
        for &i in tied {
            answered += evidence.weights[i] / total;
            lost += evidence.weights[i] / total * evidence.losses[i];
        }
        sums.push((answered, lost));
    }
    let (measure, factor) =
        if evidence.has_costs() { ("cost per answer", 1.0) } else { ("% of the answers wrong", 100.0) };
    let loss_at = |x: f64| height_at(&sums, x) / x;
    let points = fractions().map(|x| (100.0 * x, factor * loss_at(x)));
    let x = Axis::covering("% of the rows answered, surest first", [0.0, 100.0]);
    let y = Axis::covering(measure, points.clone().map(|point| point.1).chain([0.0]));
    let mut chart = Chart::new("Answering only when sure", x, y, PANEL_SIZE);
    chart.line(0, points);
    let caption = format!(
        "If the least certain tenth of the rows were set aside, the {} would go from {} to {}.",
        evidence.loss_name(),
        evidence.loss_text(loss_at(1.0)),
        evidence.loss_text(loss_at(1.0 - TOP_SHARE)),
    );
    Ok(chart_figure(chart.into_svg(), &caption))
}
