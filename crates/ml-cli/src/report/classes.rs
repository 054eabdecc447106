//! The curves and the confusion matrix of a classifier.

use ml_core::text::significant;
use ml_core::{ErrorKind, Fit, Matrix, Result};
use ml_eval::{
    ConfusionMatrix, PrecisionRecallCurve, RocCurve, out_of_fold_predictions, out_of_fold_probabilities,
    out_of_fold_scores,
};

use super::panels::PANEL;
use super::{Report, figure};
use crate::svg::{Axis, Chart, escaped, shortened};

const MOST_CURVES: usize = 8;
const MOST_CLASSES: usize = 40;

impl Report<'_> {
    pub(super) fn class_panels(&self) -> Result<String> {
        let (best, data, splits) = (self.comparison.best(), self.data, || self.splits.to_vec());
        let (predicted, scores) = if best.capabilities().probabilities {
            let probabilities = out_of_fold_probabilities(best, data, splits(), self.context)?;
            (probabilities.most_probable(), Ok(probabilities.into_matrix()))
        } else {
            let predicted = out_of_fold_predictions(best, data, splits(), self.context)?;
            (predicted.labels()?.clone(), out_of_fold_scores(best, data, splits(), self.context))
        };
        let curves = match scores {
            Ok(scores) => self.curves(&scores)?,
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => format!("<p class=\"quiet wide\">No curves: {}</p>\n", escaped(&error.to_string())),
        };
        Ok(curves + &confusion(&ConfusionMatrix::new(data.labels()?, &predicted, data.weights())?))
    }

    /// A curve for the second of two classes, or for each of the most frequent against the rest.
    fn curves(&self, scores: &Matrix) -> Result<String> {
        let (labels, weights) = (self.data.labels()?, self.data.weights());
        let totals = labels.class_totals(weights);
        let mut drawn: Vec<usize> =
            (usize::from(totals.len() == 2)..totals.len()).filter(|&k| totals[k] > 0.0).collect();
        drawn.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        drawn.truncate(MOST_CURVES);
        drawn.sort_unstable();

        let chart = |title, x, y| {
            Chart::new(title, Axis::covering(x, [0.0, 1.0]), Axis::covering(y, [0.0, 1.0]), PANEL)
        };
        let mut roc = chart("ROC curve", "false positive rate", "true positive rate");
        let mut precision = chart("Precision and recall", "recall", "precision");
        roc.guide([(0.0, 0.0), (1.0, 1.0)]);
        let pairs = |x: &[f64], y: &[f64]| x.iter().copied().zip(y.iter().copied()).collect::<Vec<_>>();
        for (series, &k) in drawn.iter().enumerate() {
            let truth: Vec<bool> = labels.codes().iter().map(|&code| code as usize == k).collect();
            let (own, name) = (
                scores.column(k.min(scores.n_columns() - 1)),
                shortened(&labels.classes()[k].to_string(), 16),
            );
            let curve = RocCurve::new(&truth, &own, weights)?;
            roc.line(series, pairs(curve.false_positive_rates(), curve.true_positive_rates()));
            roc.key(series, &format!("{name}: AUC {:.3}", curve.auc()));
            let curve = PrecisionRecallCurve::new(&truth, &own, weights)?;
            // Steps, since precision does not run straight between thresholds.
            let points = pairs(curve.recalls(), curve.precisions());
            let before = [0.0].into_iter().chain(curve.recalls().iter().copied());
            precision.line(series, before.zip(points).flat_map(|(from, (to, p))| [(from, p), (to, p)]));
            precision.key(series, &format!("{name}: AP {:.3}", curve.average_precision()));
        }
        let which = if totals.len() > MOST_CURVES {
            format!("Each of the {MOST_CURVES} largest classes")
        } else {
            "Each class drawn".to_owned()
        };
        Ok(figure(
            &roc.finish(),
            &format!("{which} is set against the rest, on held-out rows. The dashed line is guessing."),
        ) + &figure(
            &precision.finish(),
            "The share of alarms that are right, against the share of the class that is found.",
        ))
    }
}

/// Cells are shaded by their share of the true class.
fn confusion(matrix: &ConfusionMatrix) -> String {
    let count = matrix.classes().len();
    if count > MOST_CLASSES {
        return format!("<p class=\"quiet\">{count} classes are too many for a confusion matrix.</p>\n");
    }
    let name = |k: usize, length| escaped(&shortened(&matrix.classes()[k].to_string(), length));
    let header: String =
        (0..count).map(|k| format!("<th>{}</th>", name(k, (120 / count).clamp(4, 16)))).collect();
    let (dense, wide) =
        (if count > 8 { " dense" } else { "" }, if count > 4 { " class=\"wide\"" } else { "" });
    let mut html = format!(
        "<div class=\"scroll\"><table class=\"confusion{dense}\">\n<caption>Confusion matrix</caption>\n<tr><th></th>{header}</tr>\n"
    );
    for (k, row) in matrix.counts().rows().enumerate() {
        let total = row.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let cell = |(j, &rows): (usize, &f64)| {
            let (tint, strength) =
                (if j == k { "0,114,178" } else { "213,94,0" }, 0.55 * (rows / total).sqrt());
            format!("<td style=\"background:rgba({tint},{strength:.2})\">{}</td>", significant(rows, 4))
        };
        html += &format!(
            "<tr><th>{}</th>{}</tr>\n",
            name(k, 24),
            row.iter().enumerate().map(cell).collect::<String>()
        );
    }
    let panel = figure(
        &(html + "</table></div>\n"),
        "A row for each true class, and a column for each predicted one.",
    );
    format!("<div{wide}>{panel}</div>\n")
}
