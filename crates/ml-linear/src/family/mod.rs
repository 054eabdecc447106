//! The families of generalised linear models, which logistic regression and gradient boosting share.
//!
//! McCullagh and Nelder (1989), "Generalized Linear Models", chapter 2. Each family is written once, under its usual link.
//! Any other link follows by the chain rule.

mod likelihood;
mod link;
pub(crate) mod terms;

pub use link::Link;
use ml_core::internal::linalg::{Block, vectorize};
use ml_core::internal::text::exact;
use ml_core::settings::Choice;
use ml_core::{Dataset, Error, Result};
use serde::{Deserialize, Serialize};

/// How the target varies about its mean μ.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[non_exhaustive]
pub enum Family {
    /// Any values, with a constant variance.
    Gaussian,
    /// Two classes, or proportions whose weights are their numbers of trials. The variance is μ (1 − μ).
    Binomial,
    /// Counts or rates, with the variance μ.
    Poisson,
    /// Amounts above 0, with a variance in proportion to μ².
    Gamma,
    /// Amounts with a variance in proportion to μ to a `power`. Below a power of 2 they may be 0.
    Tweedie,
    /// Counts with the variance μ + `dispersion` · μ².
    NegativeBinomial,
}

impl Family {
    /// The links that it takes, the usual one first.
    pub fn links(self) -> &'static [Link] {
        match self {
            Self::Gaussian => &[Link::Identity, Link::Log, Link::Inverse],
            Self::Binomial => &[Link::Logit, Link::Probit, Link::Cloglog, Link::Log, Link::Identity],
            _ => &[Link::Log, Link::Identity, Link::Inverse, Link::Sqrt],
        }
    }

    /// Its name in a sentence.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Gaussian => "Gaussian",
            Self::Binomial => "binomial",
            Self::Poisson => "Poisson",
            Self::Gamma => "gamma",
            Self::Tweedie => "Tweedie",
            Self::NegativeBinomial => "negative binomial",
        }
    }
}

/// A family with its link. Its serde form is part of the model file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    pub(crate) family: Family,
    pub(crate) link: Link,
    /// Tweedie's power or the negative binomial's dispersion.
    pub(crate) parameter: f64,
}

/// The [`Terms`](terms::Terms) of a block of rows.
pub(crate) struct BlockTerms {
    pub(crate) losses: [f64; Block::ROWS],
    pub(crate) gradients: [f64; Block::ROWS],
    pub(crate) curvatures: [f64; Block::ROWS],
    pub(crate) informations: [f64; Block::ROWS],
}

impl Default for BlockTerms {
    fn default() -> Self {
        let zeros = [0.0; Block::ROWS];
        Self { losses: zeros, gradients: zeros, curvatures: zeros, informations: zeros }
    }
}

impl Response {
    /// `family` under its usual link. Only the Tweedie and the negative binomial read the `parameter`.
    pub fn new(family: Family, parameter: f64) -> Self {
        Self { family, link: family.links()[0], parameter }
    }

    /// The family that this one is at an end of its parameter's range.
    fn simplest_family(&self) -> Family {
        match (self.family, self.parameter) {
            (Family::Tweedie, 1.0) | (Family::NegativeBinomial, 0.0) => Family::Poisson,
            (Family::Tweedie, 2.0) => Family::Gamma,
            (family, _) => family,
        }
    }

    /// Whether the variance has a factor that must be estimated.
    pub(crate) fn has_dispersion(&self) -> bool {
        matches!(self.family, Family::Gaussian | Family::Gamma | Family::Tweedie)
    }

    /// Whether the target may be 0, the least that its mean can be.
    pub(crate) fn is_bounded_by_zero(&self) -> bool {
        match self.family {
            Family::Gaussian | Family::Gamma => false,
            Family::Tweedie => self.parameter < 2.0,
            _ => true,
        }
    }

    /// Whether the deviance is strictly convex in the score, whatever the target.
    pub(crate) fn is_convex(&self) -> bool {
        match (self.simplest_family(), self.link) {
            (Family::Tweedie, Link::Log) => self.parameter < 2.0,
            (Family::Binomial, Link::Probit | Link::Cloglog) => true,
            (family, link) => link == family.links()[0],
        }
    }

    /// Refuses the first value of the target that the family cannot have, unless its weight is 0. The `noun` follows the
    /// family's name in the message.
    pub fn check_target(&self, data: &Dataset<'_>, noun: &str) -> Result<()> {
        let Ok(y) = data.values() else { return Ok(()) };
        let (allowed, wanted) = match self.family {
            Family::Gaussian => return Ok(()),
            Family::Binomial => {
                (0.0..=1.0, "a proportion from 0 to 1, with the number of trials as its weight")
            }
            _ if self.is_bounded_by_zero() => (0.0..=f64::MAX, "0 or more"),
            _ => (
                0f64.next_up()..=f64::MAX,
                "more than 0; for amounts that may be 0, use `tweedie` below power 2",
            ),
        };
        let counts = |i: usize| data.weights().is_none_or(|weights| weights[i] > 0.0);
        let Some(i) = (0..y.len()).find(|&i| !allowed.contains(&y[i]) && counts(i)) else { return Ok(()) };
        Err(Error::data(format!(
            "the target of row {} is {}; the {} {noun} needs {wanted}",
            data.features().source_row(i) + 1,
            exact(y[i]),
            self.family.title()
        )))
    }

    /// Fills the start of `out` for at most a block of rows. Where a score has no mean, the loss is not finite.
    pub(crate) fn evaluate(&self, y: &[f64], scores: &[f64], out: &mut BlockTerms) {
        let usual = self.family.links()[0];
        if self.link == usual {
            return self.evaluate_usual(y, scores, out);
        }
        let restated = Vec::from_iter(scores.iter().map(|&score| self.link.restate(score, usual)));
        self.evaluate_usual(y, &Vec::from_iter(restated.iter().map(|own| own[0])), out);
        for (i, [_, slope, bend]) in restated.into_iter().enumerate() {
            out.curvatures[i] = out.curvatures[i] * slope * slope + out.gradients[i] * bend;
            out.informations[i] *= slope * slope;
            out.gradients[i] *= slope;
        }
    }

    fn evaluate_usual(&self, y: &[f64], scores: &[f64], out: &mut BlockTerms) {
        let n = y.len().min(Block::ROWS);
        let y = &y[..n];
        let scores = &scores[..n];
        let parameter = self.parameter;
        macro_rules! each {
            ($family:path $(, $parameter:ident)?) => {
                for i in 0..n {
                    let own = $family(y[i], scores[i] $(, $parameter)?);
                    out.losses[i] = own.loss;
                    out.gradients[i] = own.gradient;
                    out.curvatures[i] = own.curvature;
                    out.informations[i] = own.information;
                }
            };
        }
        vectorize(
            #[inline(always)]
            || match self.simplest_family() {
                Family::Gaussian => each!(terms::gaussian),
                Family::Poisson => each!(terms::poisson),
                Family::Gamma => each!(terms::gamma),
                Family::Tweedie => each!(terms::tweedie, parameter),
                Family::NegativeBinomial => each!(terms::negative_binomial, parameter),
                Family::Binomial => {
                    each!(terms::binomial);
                    for (loss, &y) in out.losses.iter_mut().zip(y) {
                        *loss -= terms::entropy(y);
                    }
                }
            },
        );
    }
}
