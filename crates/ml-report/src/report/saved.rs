//! The parts of the page of a saved model, on rows that it may or may not have seen.

use std::collections::BTreeMap;

use maud::{Markup, html};
use ml_catalog::workflow::TestScores;
use ml_catalog::{AnyModel, AutoModel, screen};
use ml_core::internal::text::{counted, quoted, significant};
use ml_core::{ErrorKind, Predict, Result};
use ml_eval::Coverage;

use super::body::Body;
use super::evidence::Evidence;
use super::markup::{name, percent, table};
use crate::escape::escaped;
use crate::summary::TextTable;

const LEVELS: [f64; 3] = [0.8, 0.9, 0.95];
/// The most rows for coverage, and for the search for columns that give the target away.
const MAX_CHECKED_ROWS: usize = 20_000;
const MAX_NAMED: usize = 3;
/// A coverage that is so many standard errors under its level falls short.
const MIN_Z_SCORE: f64 = 3.0;

pub(super) fn body(model: &AnyModel, test: &TestScores, data_name: &str) -> Body {
    let evidence = Evidence::new(test.data.clone(), test.evaluation.clone(), &test.scoring, &test.scores);
    let training_rows = model.provenance().map(|origin| origin.rows as usize);
    let seems_training = training_rows == Some(test.n_rows);
    let known = evidence.as_ref().ok();
    let is_no_better = known.is_some_and(|evidence| evidence.beats_guessing() == Ok(false));
    let basis = html! {
        p.warning[seems_training] {
            "This was measured on the " (counted(test.n_rows, "row")) " of " (name(data_name)) ". "
            @match training_rows {
                _ if seems_training => {
                    "The model was fitted on exactly as many, so " b { "these are probably its training rows" }
                    ". If so, this page flatters it and does not show how it will do on new rows."
                }
                Some(rows) => {
                    "The model was fitted on " (counted(rows, "row")) ", but does not record which. The figures hold for new "
                    "rows only if these were not among them."
                }
                None => {
                    "The model does not record what it was fitted on. The figures hold for new rows only if it never saw these."
                }
            }
            @if let Some(ensemble) = model.downcast::<AutoModel>() {
                " From its own search, " (escaped(&ensemble.expected_text())) "."
            }
        }
    };
    Body {
        verdict: is_no_better.then(|| "the model does not beat guessing by more than noise".to_owned()),
        basis,
        doubts: known.map(|evidence| doubts(model, evidence)).unwrap_or_default(),
        intervals: known.map(|evidence| intervals(model, evidence, seems_training)).unwrap_or_default(),
        choice: html! {},
        choice_panels: Vec::new(),
        evidence,
    }
}

fn listed(texts: &[String]) -> String {
    let more = texts.len().saturating_sub(MAX_NAMED);
    let named = texts[..texts.len() - more].join(", ");
    if more > 0 { format!("{named} and {more} more") } else { named }
}

fn doubts(model: &AnyModel, evidence: &Evidence) -> Vec<String> {
    let data = &evidence.data;
    let mut doubts = Vec::new();
    if let Ok(sample) = evidence.thinned(MAX_CHECKED_ROWS)
        && let Ok(screening) = screen(&sample)
    {
        let read = screening.warnings.iter().filter(|note| model.schema().index_of(note.column()).is_ok());
        doubts.extend(read.take(MAX_NAMED).map(ToString::to_string));
    }
    let mut unseen_rows = BTreeMap::<String, usize>::new();
    for unseen in model.schema().unseen_categories(data.features()).unwrap_or_default() {
        *unseen_rows.entry(unseen.column).or_default() += unseen.rows.len();
    }
    if !unseen_rows.is_empty() {
        let columns = unseen_rows
            .iter()
            .map(|(column, &rows)| format!("{} ({})", quoted(column), counted(rows, "row")));
        doubts.push(format!(
            "The model never saw some of the categories in {}.",
            listed(&Vec::from_iter(columns))
        ));
    }
    if let (Some(known), Ok(truth)) = (model.output().classes(), data.labels()) {
        let present = truth.present_codes().into_iter().map(|code| &truth.classes()[code as usize]);
        let unknown =
            present.filter(|class| known.code(class).is_none()).map(|class| quoted(&class.to_string()));
        let unknown = Vec::from_iter(unknown);
        if !unknown.is_empty() {
            doubts.push(format!(
                "The model does not know {}, so it gets all such rows wrong.",
                listed(&unknown)
            ));
        }
    }
    let mut options = model.provenance().into_iter().flat_map(|origin| &origin.options);
    if let (Some((_, column)), None) = (options.find(|option| option.0 == "weight"), data.weights()) {
        doubts.push(format!(
            "The model was fitted with the weights in {}, but here all rows count alike.",
            quoted(column)
        ));
    }
    doubts
}

fn intervals(model: &AnyModel, evidence: &Evidence, seems_training: bool) -> Markup {
    let measure = |max_rows: usize, level: f64| Coverage::of(model, &evidence.thinned(max_rows)?, level);
    if measure(1, LEVELS[0]).is_err_and(|error| error.kind() == ErrorKind::Unsupported) {
        return html! {};
    }
    let title = if evidence.has_classes() { "Sets of classes" } else { "Intervals" };
    html! {
        h2 { (title) }
        @if seems_training {
            p { "Their coverage is left out, since on the training rows it would mean nothing." }
        } @else {
            (coverage_table(evidence, LEVELS.map(|level| measure(MAX_CHECKED_ROWS, level))))
        }
    }
}

fn coverage_table(evidence: &Evidence, found: [Result<Coverage>; 3]) -> Markup {
    let n_rows = evidence.mean(|_| 0.0).effective_rows.min(MAX_CHECKED_ROWS as f64);
    let size = if evidence.has_classes() { "mean size" } else { "mean width" };
    let mut rows = vec![["promised", "covered", size, ""].map(String::from).to_vec()];
    for Coverage { level, coverage, size, .. } in found.iter().flatten() {
        let falls_short = level - coverage > MIN_Z_SCORE * (level * (1.0 - level) / n_rows).sqrt();
        let mark = if falls_short { "falls short" } else { "" };
        rows.push(vec![percent(*level), percent(*coverage), significant(*size, 3), mark.to_owned()]);
    }
    html! {
        p { "How often the truth was inside, at three of the levels that can be asked for." }
        @if rows.len() > 1 { (table(&TextTable { rows, text_columns: 0 })) }
        @for (level, outcome) in LEVELS.iter().zip(&found) {
            @if let Err(error) = outcome { p.quiet { "None at " (percent(*level)) ": " (escaped(&error.to_string())) } }
        }
    }
}
