//! The curves and the confusion matrix of a classifier.

use maud::{Markup, html};
use ml_core::internal::text::significant;
use ml_core::{Label, Result};
use ml_eval::ConfusionMatrix;

use super::evidence::Evidence;
use super::markup::{PANEL_SIZE, chart_figure, name};
use crate::escape::{escaped, shortened};
use crate::svg::{Axis, Chart};

const MAX_CURVES: usize = 8;
const MAX_CONFUSION_CLASSES: usize = 40;

pub(super) fn confusion_panel(evidence: &Evidence) -> Result<Markup> {
    let n_classes =
        evidence.evaluation.predicted().labels()?.classes().union(evidence.data.labels()?.classes()).len();
    if n_classes > MAX_CONFUSION_CLASSES {
        return Ok(html! { p.quiet.wide { (n_classes) " classes are too many for a confusion matrix." } });
    }
    Ok(confusion(&evidence.evaluation.confusion()?))
}

/// The positive class, or else those that the rows have, the most frequent first.
fn by_interest(evidence: &Evidence) -> Result<Vec<Label>> {
    if let Some(class) = evidence.evaluation.positive() {
        return Ok(vec![class]);
    }
    let labels = evidence.data.labels()?;
    let totals = labels.class_totals(Some(&evidence.weights));
    let mut present = Vec::from_iter((0..totals.len()).filter(|&k| totals[k] > 0.0));
    present.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    Ok(present.into_iter().map(|k| labels.classes()[k].clone()).collect())
}

/// The class for pictures that have room for one.
pub(super) fn leading_class(evidence: &Evidence) -> Result<Label> {
    Ok(by_interest(evidence)?.swap_remove(0))
}

/// The classes that get a curve.
pub(super) fn drawn_classes(evidence: &Evidence) -> Result<Vec<Label>> {
    let mut drawn = by_interest(evidence)?;
    drawn.truncate(MAX_CURVES);
    drawn.sort_unstable();
    Ok(drawn)
}

/// A curve for the positive class, or for each of the most frequent against the rest.
pub(super) fn curves(evidence: &Evidence) -> Result<Markup> {
    let evaluation = &evidence.evaluation;
    let drawn = drawn_classes(evidence)?;
    let unit_square = |title, x, y| {
        Chart::new(title, Axis::covering(x, [0.0, 1.0]), Axis::covering(y, [0.0, 1.0]), PANEL_SIZE)
    };
    let mut roc_chart = unit_square("ROC curve", "false positive rate", "true positive rate");
    let mut precision_chart = unit_square("Precision and recall", "recall", "precision");
    roc_chart.dashed_line([(0.0, 0.0), (1.0, 1.0)]);
    for (series, class) in drawn.iter().enumerate() {
        let name = shortened(&class.to_string(), 16);
        let roc = evaluation.roc_curve(class.clone())?;
        let false_positive_rates = roc.false_positive_rates().iter().copied();
        roc_chart.line(series, false_positive_rates.zip(roc.true_positive_rates().iter().copied()));
        roc_chart.name_series(series, &format!("{name}: AUC {:.3}", roc.auc()));

        // Steps, since precision does not run straight between thresholds.
        let curve = evaluation.precision_recall_curve(class.clone())?;
        let mut steps = Vec::new();
        let mut previous_recall = 0.0;
        for (&recall, &precision) in curve.recalls().iter().zip(curve.precisions()) {
            steps.extend([(previous_recall, precision), (recall, precision)]);
            previous_recall = recall;
        }
        precision_chart.line(series, steps);
        precision_chart.name_series(series, &format!("{name}: AP {:.3}", curve.average_precision()));
    }
    let subject = if by_interest(evidence)?.len() > MAX_CURVES {
        format!("Each of the {MAX_CURVES} largest classes")
    } else {
        "Each class drawn".to_owned()
    };
    let roc_caption = format!("{subject} is set against the rest. The dashed line is guessing.");
    let precision_caption =
        "The share of alarms that are right, against the share of the class that is found.";
    Ok(html! {
        (chart_figure(roc_chart.into_svg(), &roc_caption))
        (chart_figure(precision_chart.into_svg(), precision_caption))
    })
}

fn confusion(matrix: &ConfusionMatrix) -> Markup {
    let n_classes = matrix.classes().len();
    let name = |k: usize, length| escaped(&shortened(&matrix.classes()[k].to_string(), length));
    let header_length = (120 / n_classes).clamp(4, 16);
    html! {
        div class=[(n_classes > 4).then_some("wide")] {
            figure {
                div.scroll {
                    table.confusion.dense[n_classes > 8] {
                        caption { "Confusion matrix" }
                        tr { th {} @for k in 0..n_classes { th { (name(k, header_length)) } } }
                        @for (k, counts) in matrix.counts().rows().enumerate() {
                            @let total = counts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                            tr {
                                th { (name(k, 24)) }
                                @for (j, &count) in counts.iter().enumerate() {
                                    td.zero[count == 0.0] style=(shading(j == k, count / total)) { (significant(count, 4)) }
                                }
                            }
                        }
                    }
                }
                figcaption { "A row for each true class, and a column for each predicted one." (commonest_mistake(matrix)) }
            }
        }
    }
}

/// A sentence on the largest cell off the diagonal, where there are too many to see it at once.
fn commonest_mistake(matrix: &ConfusionMatrix) -> Markup {
    let classes = matrix.classes();
    let counts = matrix.counts();
    let cells = (0..classes.len()).flat_map(|k| (0..classes.len()).map(move |j| (k, j)));
    let mistakes = cells.filter(|&(k, j)| k != j && counts[(k, j)] > 0.0);
    html! {
        @if let (Some((truth, answer)), 3..) = (mistakes.max_by(|&a, &b| counts[a].total_cmp(&counts[b])), classes.len()) {
            " The most frequent mistake is to take " (name(&classes[truth].to_string())) " for "
            (name(&classes[answer].to_string())) "."
        }
    }
}

/// The style of a cell that holds this `fraction` of its true class.
fn shading(is_correct: bool, fraction: f64) -> String {
    let colour = if is_correct { "0,114,178" } else { "213,94,0" };
    format!("background:rgba({colour},{:.2})", 0.55 * fraction.sqrt())
}
