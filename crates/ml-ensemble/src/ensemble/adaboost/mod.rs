//! AdaBoost: SAMME for classes and AdaBoost.R2 for values.
//!
//! Zhu, Zou, Rosset and Hastie (2009), "Multi-class AdaBoost"; Drucker (1997), "Improving regressors using boosting
//! techniques".

mod model;

use ml_core::linalg::softmax_in_place;
use ml_core::settings::{Choice, InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Fit, Predict, Result, StopReason, Target, Task};

pub use self::model::AdaBoostModel;
use self::model::Rounds;
use super::panel::{self, Panel};
use super::sampling::repeated;
use crate::forest::bootstrap::Bootstrap;
use crate::size;

const NAME: &str = "adaboost";
/// How many samples a round may try before it counts as useless.
const SAMPLES_PER_ROUND: usize = 10;

/// AdaBoost.R2's loss of a row whose absolute error is the fraction r of the round's largest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum AdaBoostLoss {
    /// r.
    Linear,
    /// r².
    Square,
    /// 1 − e⁻ʳ.
    Exponential,
}

/// Fits one learner again and again, each time with more weight on the rows that it got wrong.
///
/// A round has losses Lᵢ in [0, 1] (for classes, 1 if wrong) whose weighted mean is ε. Its model gets the weight
/// α = `learning_rate` · (ln((1 − ε) / ε) + ln(K − 1)), and each row's weight is multiplied by exp(α Lᵢ). K is the number
/// of classes in the data, and 2 for values. The learner gets the weights scaled to a mean of 1.
///
/// A round with no error ends the fit, and its model outweighs all before it. A round no better than chance, ε ≥ 1 − 1/K,
/// is left out and is the fit's other normal end. Only if it is the first is it kept, and the fit reported as stalled.
///
/// ```
/// use ml_ensemble::{AdaBoost, prelude::*};
/// use ml_trees::DecisionTree;
///
/// let data = Dataset::new(Features::from_column(&[1.0, 2.0, 3.0, 4.0, 5.0]), &[0, 0, 1, 1, 0])?;
/// let model = AdaBoost::new(DecisionTree::stump()).rounds(10).fit(&data)?;
/// assert!((model.errors()[0] - 0.2).abs() < 1e-15); // no stump is right everywhere
/// assert_eq!(model.predict(data.features())?, *data.target());
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct AdaBoost<L> {
    /// The spec of the learner, in square brackets if it holds `,` or `+`. `auto` is a stump for classes and a tree of
    /// depth 3 for values.
    #[setting(required)]
    base: L,
    /// The most rounds.
    #[setting(default = 50, range = at_least(1), search = log(20, 500))]
    rounds: usize,
    /// The factor on each member's weight.
    #[setting(default = 1.0, range = positive().at_most(1e6), search = log(0.01, 2))]
    learning_rate: f64,
    /// Whether to draw rows by their weights, and not pass the weights on.
    ///
    /// That is always done for a learner that takes no weights. A useless round is then drawn anew, up to ten times.
    #[setting(default = false)]
    resample: bool,
    /// The loss for values: linear, square or exponential.
    #[setting(default = AdaBoostLoss::Linear)]
    loss: AdaBoostLoss,
    /// Whether the members' weights are scaled to a fixed total, which keeps probabilities near even. No class changes.
    ///
    /// The total is K / (K − 1)², which gives scikit-learn's probabilities.
    #[setting(default = false)]
    normalize: bool,
}

impl<L: Fit<Model: Predict>> AdaBoost<L> {
    /// The default settings over `learner`.
    pub fn new(learner: L) -> Self {
        Self::with_defaults(learner)
    }

    fn resamples(&self) -> bool {
        self.resample || !self.base.capabilities().weights
    }

    /// One model under row weights `fractions`, which sum to 1, and its loss on every row.
    fn attempt(&self, data: &Dataset, fractions: &[f64], context: &Context) -> Result<(L::Model, Vec<f64>)> {
        let total = data.n_rows() as f64;
        let mut training =
            data.clone().with_weights(Vec::from_iter(fractions.iter().map(|fraction| fraction * total)))?;
        if self.resamples() {
            training =
                repeated(data, &Bootstrap::new(&training, 1.0).counts(&mut context.rng(0)), &self.base)?;
        }
        let model = self.base.fit_with(&training, &context.member(0))?;
        let predicted = model.predict(data.features())?;
        if let Target::Classes(truth) = data.target() {
            let predicted = predicted.labels()?.recoded(truth.classes())?;
            return Ok((
                model,
                truth.codes().iter().zip(predicted.codes()).map(|(t, p)| f64::from(t != p)).collect(),
            ));
        }
        // Halves cannot overflow when subtracted.
        let errors = Vec::from_iter(
            data.values()?.iter().zip(predicted.values()?).map(|(t, p)| (t / 2.0 - p / 2.0).abs()),
        );
        let largest = errors.iter().fold(f64::MIN_POSITIVE, |top, &error| top.max(error));
        let loss = |error: &f64| match self.loss {
            AdaBoostLoss::Linear => error / largest,
            AdaBoostLoss::Square => (error / largest).powi(2),
            AdaBoostLoss::Exponential => -(-error / largest).exp_m1(),
        };
        Ok((model, errors.iter().map(loss).collect()))
    }
}

impl<L: Fit<Model: Predict>> Fit for AdaBoost<L> {
    type Model = AdaBoostModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        self.check_ranges()?;
        let _memory = size::reserve("rounds", self.rounds, size::MEMBER_BYTES, context)?;
        let data = panel::admit(data, NAME, &self.capabilities())?;
        let present = data
            .labels()
            .map_or(Vec::new(), |labels| labels.class_totals(None).iter().map(|&n| n > 0.0).collect());
        let rivals = present.iter().filter(|&&present| present).count().max(2) as f64 - 1.0;
        let chance = rivals / (rivals + 1.0) - 1e-12;
        let mut log_weights: Vec<f64> =
            ml_core::internal::weights::relative(&data).into_iter().map(f64::ln).collect();
        let mut members = Vec::new();
        let mut rounds = Rounds { present, ..Rounds::default() };
        while rounds.stop.is_none() && members.len() < self.rounds {
            let round = members.len();
            let mut fractions = log_weights.clone();
            softmax_in_place(&mut fractions);
            let mut tries = 0;
            let (model, losses, error) = loop {
                let attempt = self.attempt(&data, &fractions, &context.member(round).member(tries));
                let (model, losses) = attempt.map_err(|e| e.at(format!("round {}", round + 1)))?;
                let error: f64 = fractions.iter().zip(&losses).map(|(fraction, loss)| fraction * loss).sum();
                tries += 1;
                if error < chance || !self.resamples() || tries == SAMPLES_PER_ROUND {
                    break (model, losses, error);
                }
            };
            let member_weight = if losses.iter().all(|&loss| loss == 0.0) {
                rounds.stop = Some(StopReason::Converged);
                rounds.weights.iter().sum::<f64>() - f64::EPSILON.ln()
            } else if error >= f64::MIN_POSITIVE && error < chance {
                (self.learning_rate * ((1.0 - error) / error * rivals).ln().min(-f64::MIN_POSITIVE.ln()))
                    .max(f64::MIN_POSITIVE)
            } else {
                // Either useless, or wrong only on rows whose weights have vanished beside the others.
                if round > 0 {
                    rounds.stop = Some(StopReason::Plateau);
                    break;
                }
                rounds.stop = Some(StopReason::Stalled);
                1.0
            };
            log_weights.iter_mut().zip(&losses).for_each(|(weight, loss)| *weight += member_weight * loss);
            members.push(model);
            rounds.weights.push(member_weight);
            rounds.errors.push(error);
            context.progress("round", members.len(), self.rounds, Some(error))?;
        }
        if self.normalize {
            let total = rounds.weights.iter().sum::<f64>() * rivals * rivals / (rivals + 1.0);
            rounds.weights.iter_mut().for_each(|weight| *weight = (*weight / total).max(f64::MIN_POSITIVE));
        }
        Ok(AdaBoostModel::new(Panel::new(&data, members), rounds))
    }

    fn capabilities(&self) -> Capabilities {
        panel::common(std::slice::from_ref(&self.base), &[Task::Classify, Task::Regress]).weights(true)
    }
}
