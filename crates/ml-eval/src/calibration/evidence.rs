//! What a calibration reads from its classifier.

use ml_core::graph::{Answers, Values};
use ml_core::structure::Summand;
use ml_core::{Error, Features, Matrix, Predict, Result};
use serde::{Deserialize, Serialize};

use super::Calibration;
use crate::evaluation::if_offered;
use crate::wrapper::{by_class, class_scores, margins_in};

/// A few rows with log-odds in the thousands, as naive Bayes gives them, would flatten the sigmoid of all the others.
const MIN_PROBABILITY: f64 = 1e-7;

// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Evidence {
    /// The decision scores, or the probabilities if there are none.
    Scores,
    /// ln p / (1 − p) of each class. Unlike the scores under a softmax, it has no term that a row's classes share.
    LogOdds,
}

impl Evidence {
    /// What suits `method` and `model`, which reads the columns of `x`.
    pub(super) fn suiting(method: Calibration, model: &impl Predict, x: &Features) -> Result<Self> {
        // That map reads only the order, which one score keeps even where the probability rounds to 0 or 1.
        if method == Calibration::Isotonic && model.output().width() == 2 {
            return Ok(Self::Scores);
        }
        let no_rows = x.select_rows(&[])?;
        let has_scores = if_offered(model.decision_scores(&no_rows))?.is_some();
        let has_probabilities = if_offered(model.predict_proba(&no_rows))?.is_some();
        Ok(if has_scores && has_probabilities { Self::LogOdds } else { Self::Scores })
    }

    /// A column for each class, or for two classes only that of the second.
    pub(super) fn read(self, model: &impl Predict, x: &Features) -> Result<Matrix> {
        let n_classes = model.output().width();
        let mut values = match self {
            Self::Scores => if_offered(model.decision_scores(x))?
                .and_then(|scores| by_class(scores, n_classes))
                .map_or_else(|| class_scores(model, x), Ok)?,
            Self::LogOdds => model.predict_proba(x)?.into_matrix(),
        };
        values.as_mut_slice().iter_mut().for_each(|value| *value = self.of_answer(*value));
        Ok(if n_classes == 2 { Matrix::from_column(values.column(1)) } else { values })
    }

    /// Which answer of the classifier it is made from.
    pub(super) fn summand(self) -> Summand {
        match self {
            Self::Scores => Summand::Evidence,
            Self::LogOdds => Summand::Answers,
        }
    }

    /// From one class's value of the [`summand`](Self::summand).
    pub(super) fn of_answer(self, value: f64) -> f64 {
        if self == Self::Scores {
            return value;
        }
        let p = value.clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY);
        (p / (1.0 - p)).ln()
    }

    /// A value for each of `n_classes`.
    pub(super) fn graph<'g>(self, inner: &Answers<'g>, n_classes: usize) -> Result<Values<'g>> {
        let values = match self {
            Self::Scores => margins_in(inner, n_classes).or_else(|error| inner.probabilities.ok_or(error))?,
            Self::LogOdds => inner.probabilities.ok_or_else(|| Error::damaged("it has no probabilities"))?,
        };
        values.is_missing().select(f64::NAN, 0.0).require_finite();
        if self == Self::Scores {
            return Ok(values);
        }
        let p = values.clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY);
        Ok((p / (1.0 - p)).ln())
    }
}
