//! The map from one class's score to its probability.

use ml_core::Result;
use serde::{Deserialize, Serialize};

use super::Calibration;
use super::isotonic::Steps;
use super::platt::Sigmoid;

/// A row for fitting a map.
#[derive(Clone, Copy)]
pub(super) struct Example {
    pub(super) score: f64,
    pub(super) positive: bool,
    pub(super) weight: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Map {
    /// For a class that no row had, or that every row had.
    Certain(bool),
    Sigmoid(Sigmoid),
    Steps(Steps),
}

impl Map {
    pub(super) fn fit(method: Calibration, mut examples: Vec<Example>) -> Result<Self> {
        if examples.iter().all(|example| example.positive == examples[0].positive) {
            return Ok(Self::Certain(examples[0].positive));
        }
        // A fold that lacks a class may score it −∞: that counts as the lowest finite score.
        let finite = || examples.iter().map(|example| example.score).filter(|score| score.is_finite());
        let low = finite().reduce(f64::min).unwrap_or(-1.0);
        let high = finite().reduce(f64::max).unwrap_or(1.0);
        examples.iter_mut().for_each(|example| example.score = example.score.clamp(low, high) + 0.0);
        Ok(match method {
            Calibration::Platt => Self::Sigmoid(Sigmoid::fit(&examples)?),
            Calibration::Isotonic => Self::Steps(Steps::fit(examples)),
        })
    }

    pub(super) fn apply(&self, score: f64) -> f64 {
        match self {
            Self::Certain(positive) => f64::from(*positive),
            Self::Sigmoid(sigmoid) => sigmoid.apply(score),
            Self::Steps(steps) => steps.apply(score),
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        match self {
            Self::Certain(_) => true,
            Self::Sigmoid(sigmoid) => sigmoid.is_sound(),
            Self::Steps(steps) => steps.is_sound(),
        }
    }
}
