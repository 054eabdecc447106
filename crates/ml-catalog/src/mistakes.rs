//! Costs of mistakes, as users write them.

use ml_core::Classes;
use ml_eval::Scoring;

/// `scoring`, charging `cost` for a `mistake`: `CLASS` for missing that class, or `TRUE:PREDICTED` for one confusion.
pub(crate) fn with_cost(scoring: Scoring, mistake: &str, cost: f64, classes: &Classes) -> Scoring {
    match split_pair(mistake, classes) {
        Some((truth, predicted)) => scoring.cost(truth, predicted, cost),
        None => scoring.miss_cost(mistake, cost),
    }
}

/// The two halves of `TRUE:PREDICTED`. A class may itself hold a colon.
fn split_pair<'a>(mistake: &'a str, classes: &Classes) -> Option<(&'a str, &'a str)> {
    let is_class = |text: &str| classes.code(&text.into()).is_some();
    if is_class(mistake) {
        return None;
    }
    let mut pairs = mistake.match_indices(':').map(|(at, _)| (&mistake[..at], &mistake[at + 1..]));
    pairs.find(|(truth, _)| is_class(truth))
}
