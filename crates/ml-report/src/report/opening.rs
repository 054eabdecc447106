//! The plain sentences that a page opens with, and the table of scores behind them.

use maud::{Markup, html};
use ml_catalog::workflow::format_score;
use ml_core::Result;
use ml_core::internal::text::{counted, quoted, significant};
use ml_eval::Metric;

use super::evidence::Evidence;
use super::markup::{name, percent, table};
use crate::summary::TextTable;

/// With fewer rows in all, or of one class, the figures are rough.
const FEW_ROWS: f64 = 200.0;
const FEW_CLASS_ROWS: usize = 20;

/// How good the model is, against guessing.
pub(super) fn quality(evidence: &Evidence) -> Result<Markup> {
    let sentences = if evidence.has_classes() { of_classes(evidence)? } else { of_values(evidence)? };
    Ok(html! { p { (sentences) @if evidence.data.weights().is_some() { " Rows count by their weights." } } })
}

fn of_classes(evidence: &Evidence) -> Result<Markup> {
    let guess = evidence.guess(Metric::Accuracy)?;
    let commonest = guess.predicted().labels()?.get(0).to_string();
    let accuracy = evidence.score(Metric::Accuracy).or(evidence.evaluation.score(Metric::Accuracy)?);
    let figures = |metrics: [Metric; 2]| evidence.score(metrics[0]).zip(evidence.score(metrics[1]));
    Ok(html! {
        @if let Some((own, guessed)) = accuracy.zip(guess.score(Metric::Accuracy)?) {
            "The model is right for " b { (percent(own)) } " of the rows. Always guessing " (name(&commonest))
            ", the most frequent class, is right for " (percent(guessed)) "."
        }
        @if let Some(class) = evidence.evaluation.positive() {
            @let class = name(&class.to_string());
            @if let Some((recall, precision)) = figures([Metric::Recall, Metric::Precision]) {
                " The model finds " (percent(recall)) " of the rows that are " (class)
                ", and when it gives that answer it is right " (percent(precision)) " of the time."
            } @else if evidence.score(Metric::Recall) == Some(0.0) {
                " The model finds none of the rows that are " (class) "."
            }
        }
        @if let Some(cost) = evidence.score(Metric::Cost) {
            " Its answers cost " b { (significant(cost, 3)) } " a row, against "
            (significant(evidence.mean(|i| evidence.guess_losses[i]).value, 3)) " for the cheapest fixed answer."
        }
    })
}

fn of_values(evidence: &Evidence) -> Result<Markup> {
    let error = evidence.score(Metric::Mae).unwrap_or_else(|| evidence.mean(|i| evidence.losses[i]).value);
    let guessed = evidence.mean(|i| evidence.guess_losses[i]).value;
    let unit = if evidence.data.output().column("").holds_dates() { " days" } else { "" };
    Ok(html! {
        "The model is off by " b { (significant(error, 3)) (unit) } " on average. Always guessing the median is off by "
        (significant(guessed, 3)) (unit) "."
        @match evidence.score(Metric::R2) {
            Some(r2) if r2 > 0.0 => { " The model accounts for " (percent(r2)) " of the variance between the rows." }
            Some(_) => { " In squared error, the model does no better than the mean." }
            None => {}
        }
        @if let Some((own, guessed)) = evidence.score(Metric::Pinball).zip(evidence.guess(Metric::Pinball)?.score(Metric::Pinball)?) {
            " At the quantile " (evidence.scoring.quantile_level()) " its pinball loss is " (significant(own, 3))
            ", against " (significant(guessed, 3)) " for a fixed answer."
        }
    })
}

/// The doubts that come of too few rows.
pub(super) fn scarcity(evidence: &Evidence) -> Vec<String> {
    let mut doubts = Vec::new();
    let n_rows = evidence.rows.len();
    let effective = evidence.mean(|_| 0.0).effective_rows.round();
    if (n_rows as f64) < FEW_ROWS {
        doubts.push(format!("With only {}, every figure here is rough.", counted(n_rows, "row")));
    } else if effective < FEW_ROWS {
        doubts
            .push(format!("The weights are so uneven that the rows are worth about {effective} equal ones."));
    }
    let Ok(truth) = evidence.data.labels() else { return doubts };
    let mut counts = vec![0; truth.classes().len()];
    evidence.rows.iter().for_each(|&i| counts[truth.codes()[i] as usize] += 1);
    let present = || counts.iter().zip(truth.classes().iter()).filter(|own| *own.0 > 0);
    let Some((&fewest, class)) = present().min_by_key(|own| own.0) else { return doubts };
    let class = quoted(&class.to_string());
    let n_rare = present().filter(|own| *own.0 < FEW_CLASS_ROWS).count();
    if present().count() == 1 {
        doubts.push(format!(
            "Every row is {class}, so they cannot show whether the model tells classes apart."
        ));
    } else if n_rare == 1 {
        doubts.push(format!(
            "The class {class} has only {}, so little is known of it.",
            counted(fewest, "row")
        ));
    } else if n_rare > 1 {
        doubts.push(format!("{n_rare} classes have under {FEW_CLASS_ROWS} rows; {class} has {fewest}."));
    }
    doubts
}

/// Each score beside a guess's.
pub(super) fn score_table(evidence: &Evidence) -> Result<Markup> {
    let usual = evidence.guess(Metric::Accuracy)?;
    let mut rows = vec![["measure", "better", "model", "guessing"].map(String::from).to_vec()];
    for &(metric, score) in &evidence.scores {
        let guessed = match metric {
            Metric::Mae | Metric::Pinball | Metric::Cost => evidence.guess(metric)?.score(metric),
            _ => usual.score(metric),
        };
        let direction = if metric.higher_is_better() { "higher" } else { "lower" };
        // Rounding leaves the mean an R² of about −1e-16.
        let guessed =
            guessed.ok().flatten().map(|value| if metric == Metric::R2 { value.max(0.0) } else { value });
        let text = |value: Option<f64>| value.map_or("–".to_owned(), |_| format_score(metric, value));
        rows.push(vec![metric.to_string(), direction.to_owned(), text(score), text(guessed)]);
    }
    Ok(html! {
        figure {
            h3 { "Scores" }
            (table(&TextTable { rows, text_columns: 2 }))
            figcaption {
                "Guessing gives every row one answer, chosen on these rows: "
                @if evidence.has_classes() {
                    "the most frequent class" @if evidence.has_costs() { ", or for cost the cheapest" } "."
                    @match evidence.evaluation.positive() {
                        Some(class) => { " The positive class is " (name(&class.to_string())) "." }
                        None => { " Precision, recall, F1 and AUC are means over the classes." }
                    }
                } @else {
                    "their mean, or for mae their median."
                }
            }
        }
    })
}
