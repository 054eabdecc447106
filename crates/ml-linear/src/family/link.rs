//! The functions that tie a mean to a score.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2, TAU};

use ml_core::settings::Choice;
use ml_core::{Error, Matrix, Output, Prediction, Probabilities, Result};
use serde::{Deserialize, Serialize};
use statrs::function::erf::erfc_inv;

use crate::linear_map::overflow;

/// Beyond these scores a probability or its complement would underflow.
const MAX_PROBIT: f64 = 30.0;
const CLOGLOG_RANGE: (f64, f64) = (-500.0, 6.0);

/// The function g that makes the mean μ linear in the columns: g(μ) = b + β·x.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[non_exhaustive]
pub enum Link {
    /// μ: effects add.
    Identity,
    /// ln μ: effects multiply.
    Log,
    /// ln(μ / (1 − μ)): effects multiply the odds.
    Logit,
    /// The normal quantile of μ.
    Probit,
    /// ln(−ln(1 − μ)): effects multiply a hazard.
    Cloglog,
    /// 1 / μ.
    Inverse,
    /// √μ.
    Sqrt,
}

/// A mean, with its first two derivatives in the score.
struct Mean {
    value: f64,
    /// 1 − `value`, to full precision.
    complement: f64,
    slope: f64,
    bend: f64,
}

impl Link {
    /// Its name in a spec.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identity => "identity",
            Self::Log => "log",
            Self::Logit => "logit",
            Self::Probit => "probit",
            Self::Cloglog => "cloglog",
            Self::Inverse => "inverse",
            Self::Sqrt => "sqrt",
        }
    }

    /// The mean that has this `score`.
    pub fn mean(self, score: f64) -> f64 {
        match self {
            Self::Identity => score,
            Self::Log => score.exp().min(f64::MAX),
            Self::Logit => 1.0 / (1.0 + (-score).exp()),
            Self::Probit => 0.5 * libm::erfc(-score * FRAC_1_SQRT_2),
            Self::Cloglog => -(-score.exp()).exp_m1(),
            Self::Inverse => 1.0 / score,
            Self::Sqrt => score * score,
        }
    }

    /// The score of this `mean`; NaN if there is none.
    pub fn score(self, mean: f64) -> f64 {
        match self {
            Self::Identity => mean,
            Self::Log => mean.ln(),
            Self::Logit => mean.ln() - (-mean).ln_1p(),
            Self::Probit if (0.0..=1.0).contains(&mean) => -SQRT_2 * erfc_inv(2.0 * mean),
            Self::Probit => f64::NAN,
            Self::Cloglog => (-(-mean).ln_1p()).ln(),
            Self::Inverse => 1.0 / mean,
            Self::Sqrt => mean.sqrt(),
        }
    }

    /// The values that the model `who` predicts at these `scores`.
    pub(crate) fn means(self, mut scores: Matrix, who: &str) -> Result<Prediction> {
        scores.as_mut_slice().iter_mut().for_each(|own| *own = self.mean(*own));
        if scores.is_finite() { Ok(scores.into()) } else { Err(overflow(who)) }
    }

    /// The probabilities of the two classes of `output`, at these `scores` of the second.
    pub(crate) fn class_probabilities(self, output: &Output, scores: &Matrix) -> Result<Probabilities> {
        let refusal = || Error::unsupported("a regression gives no probabilities; use its predictions");
        let classes = output.classes().ok_or_else(refusal)?.clone();
        let pairs = scores.as_slice().iter().flat_map(|&score| self.probabilities(score));
        Probabilities::new(classes, Matrix::new(scores.n_rows(), 2, pairs.collect())?)
    }

    fn probabilities(self, score: f64) -> [f64; 2] {
        let second = self.mean(score).clamp(0.0, 1.0);
        match self {
            Self::Logit | Self::Probit => [self.mean(-score), second],
            Self::Cloglog => [(-score.exp()).exp(), second],
            _ => [1.0 - second, second],
        }
    }

    /// Whether a change of the score by 1 means the same whatever the target's units.
    pub(crate) fn is_unitless(self) -> bool {
        matches!(self, Self::Log | Self::Logit | Self::Probit | Self::Cloglog)
    }

    fn expand(self, score: f64) -> Mean {
        let score = match self {
            Self::Probit => score.clamp(-MAX_PROBIT, MAX_PROBIT),
            Self::Cloglog => score.clamp(CLOGLOG_RANGE.0, CLOGLOG_RANGE.1),
            Self::Sqrt if score < 0.0 => f64::NAN,
            _ => score,
        };
        let value = self.mean(score);
        let complement = self.probabilities(score)[0];
        let (slope, bend) = match self {
            Self::Identity => (1.0, 0.0),
            Self::Log => (value, value),
            Self::Logit => (value * complement, value * complement * (complement - value)),
            Self::Probit => {
                let density = (-0.5 * score * score).exp() / TAU.sqrt();
                (density, -score * density)
            }
            Self::Cloglog => (score.exp() * complement, -score.exp_m1() * score.exp() * complement),
            Self::Inverse => (-value * value, 2.0 * value.powi(3)),
            Self::Sqrt => (2.0 * score, 2.0),
        };
        Mean { value, complement, slope, bend }
    }

    /// The score that gives the same mean under a family's `usual` link, and its first two derivatives in `score`.
    pub(crate) fn restate(self, score: f64, usual: Self) -> [f64; 3] {
        let Mean { value, complement, slope, bend } = self.expand(score);
        match usual {
            Self::Log => [value.ln(), slope / value, bend / value - (slope / value).powi(2)],
            Self::Logit => {
                let variance = value * complement;
                let first = slope / variance;
                [value.ln() - complement.ln(), first, bend / variance + (value - complement) * first * first]
            }
            _ => [value, slope, bend],
        }
    }
}
