//! The parts of the page of an automatic ensemble.

use maud::{Markup, html};
use ml_catalog::workflow::Automatic;
use ml_core::Predict;
use ml_core::internal::text::counted;

use super::body::Body;
use super::evidence::Evidence;
use super::markup::{PANEL_WIDTH, chart_figure, held_out, table};
use crate::escape::escaped;
use crate::summary::TextTable;
use crate::svg::{Bar, BarStyle, bar_chart};

const MAX_BARS: usize = 15;

pub(super) fn body(found: &Automatic) -> Body {
    let model = found.model();
    let outcome = found.outcome();
    let evaluation = outcome.evaluation.clone();
    Body {
        evidence: Evidence::new(
            outcome.held_out.clone(),
            evaluation,
            found.scoring(),
            model.expected_scores(),
        ),
        verdict: found.verdict(),
        basis: html! {
            p {
                "The model is an ensemble with " (counted(model.members().len(), "member")) ". "
                (held_out(found.data(), outcome.held_out.n_rows()))
            }
        },
        doubts: Vec::new(),
        intervals: html! {},
        choice: html! {
            h2 { "Members" }
            p {
                "The ensemble is their weighted mean, after a search that fitted " (counted(outcome.n_fitted, "learner")) "; "
                (escaped(&model.expected_text())) "."
            }
            (table(&TextTable { rows: model.member_rows(), text_columns: 1 }))
        },
        choice_panels: vec![("importances", Ok(importances(found)))],
    }
}

fn importances(found: &Automatic) -> Markup {
    let model = found.model();
    let bars = model.schema().names().zip(model.importances());
    let mut bars: Vec<Bar> = bars
        .map(|(name, &value)| Bar { name: name.into_owned(), value, error: 0.0, text: format!("{value:.3}") })
        .collect();
    bars.sort_by(|a, b| b.value.total_cmp(&a.value));
    bars.truncate(MAX_BARS);
    chart_figure(
        bar_chart(
            "Importance of the columns",
            "fraction of the change in the answers",
            &bars,
            BarStyle::Filled,
            PANEL_WIDTH,
        ),
        "How much the answers change when a column is shuffled. Columns that say the same thing share their part.",
    )
}
