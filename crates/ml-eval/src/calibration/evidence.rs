//! What a calibration reads from its classifier.

use ml_core::graph::{Answers, Values};
use ml_core::structure::Summand;
use ml_core::{Error, Features, Matrix, Predict, Result};
use serde::{Deserialize, Serialize};

use crate::evaluation::if_offered;
use crate::wrapper::{by_class, class_scores, margins_in};

/// A few rows with log-odds in the thousands, as naive Bayes gives them, would flatten the sigmoid of all the others.
/// So log-odds s are damped to u asinh(s / u) with this u. That keeps their order, and small ones nearly as they are.
const DAMPING_UNIT: f64 = 4.0;
/// Its square is finite.
const MAX_LOG_ODDS: f64 = 1e150;
const MIN_PROBABILITY: f64 = 1e-300;
/// The least 1 − p. Below it, rounding would decide the odds.
const MIN_COMPLEMENT: f64 = 1e-7;

// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Evidence {
    /// The decision scores, or the probabilities if there are none.
    Scores,
    /// Only in saved models: ln p / (1 − p), undamped, with p limited as 1 − p is.
    ClippedLogOdds,
    /// The damped ln p / (1 − p) of each class. Unlike the scores under a softmax, it has no term that all classes share.
    LogOdds,
    /// As `LogOdds` for two classes, from their one score, which keeps the order even where p rounds to 0 or 1.
    Margin,
}

impl Evidence {
    /// What suits `model`, which reads the columns of `x`.
    pub(super) fn suiting(model: &impl Predict, x: &Features) -> Result<Self> {
        let no_rows = x.select_rows(&[])?;
        let has_scores = if_offered(model.decision_scores(&no_rows))?.is_some();
        let has_probabilities = if_offered(model.predict_proba(&no_rows))?.is_some();
        Ok(if !(has_scores && has_probabilities) {
            Self::Scores
        } else if model.output().width() == 2 {
            Self::Margin
        } else {
            Self::LogOdds
        })
    }

    /// A column for each class, or for two classes only that of the second.
    pub(super) fn read(self, model: &impl Predict, x: &Features) -> Result<Matrix> {
        let n_classes = model.output().width();
        let mut values = match self {
            Self::Scores | Self::Margin => if_offered(model.decision_scores(x))?
                .and_then(|scores| by_class(scores, n_classes))
                .map_or_else(|| class_scores(model, x), Ok)?,
            Self::LogOdds | Self::ClippedLogOdds => model.predict_proba(x)?.into_matrix(),
        };
        values.as_mut_slice().iter_mut().for_each(|value| *value = self.of_answer(*value));
        Ok(if n_classes == 2 { Matrix::from_column(values.column(1)) } else { values })
    }

    /// Which answer of the classifier it is made from.
    pub(super) fn summand(self) -> Summand {
        match self {
            Self::Scores | Self::Margin => Summand::Evidence,
            Self::LogOdds | Self::ClippedLogOdds => Summand::Answers,
        }
    }

    /// From one class's value of the [`summand`](Self::summand).
    pub(super) fn of_answer(self, value: f64) -> f64 {
        let logit = |p: f64| (p / (1.0 - p)).ln();
        let log_odds = match self {
            Self::Scores => return value,
            Self::ClippedLogOdds => return logit(value.clamp(MIN_COMPLEMENT, 1.0 - MIN_COMPLEMENT)),
            Self::LogOdds => logit(value.clamp(MIN_PROBABILITY, 1.0 - MIN_COMPLEMENT)),
            Self::Margin => value.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS),
        };
        DAMPING_UNIT * (log_odds / DAMPING_UNIT).asinh()
    }

    /// A value for each of `n_classes`.
    pub(super) fn graph<'g>(self, inner: &Answers<'g>, n_classes: usize) -> Result<Values<'g>> {
        let values = match self {
            Self::Scores | Self::Margin => {
                margins_in(inner, n_classes).or_else(|error| inner.probabilities.ok_or(error))?
            }
            Self::LogOdds | Self::ClippedLogOdds => {
                inner.probabilities.ok_or_else(|| Error::damaged("it has no probabilities"))?
            }
        };
        values.is_missing().select(f64::NAN, 0.0).require_finite();
        let logit = |p: Values<'g>| (p / (1.0 - p)).ln();
        let log_odds = match self {
            Self::Scores => return Ok(values),
            Self::ClippedLogOdds => return Ok(logit(values.clamp(MIN_COMPLEMENT, 1.0 - MIN_COMPLEMENT))),
            Self::LogOdds => logit(values.clamp(MIN_PROBABILITY, 1.0 - MIN_COMPLEMENT)),
            Self::Margin => values.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS),
        };
        let size = log_odds.abs() / DAMPING_UNIT;
        let damped = (size + (size * size + 1.0).sqrt()).ln() * DAMPING_UNIT;
        Ok(log_odds.less(0.0).select(-damped, damped))
    }
}
