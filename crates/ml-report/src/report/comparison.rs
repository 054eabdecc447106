//! The parts of the page of a comparison.

use maud::html;
use ml_catalog::workflow::{Ranking, format_score};
use ml_core::internal::text::counted;
use ml_core::{Context, Error, Result};
use ml_eval::{OutOfFold, cross_validate_keeping_predictions};

use super::body::Body;
use super::evidence::Evidence;
use super::markup::held_out;
use super::{diagnosis, overview};
use crate::escape::escaped;

pub(super) fn body(ranking: &Ranking, context: &Context) -> Body {
    let metric = ranking.metric();
    let best = escaped(&ranking.best().to_string());
    let evidence = evidence(ranking, context);
    let n_rows = evidence.as_ref().map_or(ranking.data().n_rows(), |evidence| evidence.rows.len());
    Body {
        verdict: ranking.verdict(),
        basis: html! {
            p {
                "The model is " b { (best) } ", the best of " (counted(ranking.scored().len(), "learner")) ". "
                (held_out(ranking.data(), n_rows))
            }
        },
        doubts: Vec::new(),
        intervals: html! {},
        choice: html! {
            h2 { "Ranking" }
            p {
                "Over " (ranking.splits().len()) " folds, " (best) " did best, with " (metric) " "
                (format_score(metric, ranking.trials().best().mean)) "; " (ranking.expected_text()) ". The opening and the table of scores make that allowance. The charts and "
                "segments show the held-out predictions as they were, so their figures may be a little better."
            }
            (overview::ranking_table(ranking))
        },
        choice_panels: vec![
            ("ranking", Ok(overview::ranking_chart(ranking))),
            ("importances", diagnosis::importances(ranking, context)),
            ("learning curve", diagnosis::learning_curve(ranking, context)),
        ],
        evidence,
    }
}

/// The winner's out-of-fold predictions, which are made again if they were too large to keep.
fn evidence(ranking: &Ranking, context: &Context) -> Result<Evidence> {
    let data = ranking.data();
    let of = |predictions: &OutOfFold| {
        let rows = data.select_rows(predictions.rows())?;
        Evidence::new(rows, predictions.evaluation().clone(), ranking.scoring(), ranking.expected().scores())
    };
    if let Some(kept) = ranking.scored()[0].1.out_of_fold() {
        return of(kept);
    }
    let splits = ranking.splits().to_vec();
    let scores =
        cross_validate_keeping_predictions(ranking.best(), data, splits, ranking.scoring().clone(), context)?;
    of(scores.out_of_fold().ok_or_else(|| Error::unsupported("there is no target"))?)
}
