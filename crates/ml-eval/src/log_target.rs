//! Regression on the logarithm of the target.

use ml_core::describe::{Describe, Description, Units};
use ml_core::graph::{Answers, Values};
use ml_core::internal::text::{exact, significant};
use ml_core::internal::weights;
use ml_core::persist::{Node, require};
use ml_core::rand::seq::index;
use ml_core::serde_json::json;
use ml_core::settings::Settings;
use ml_core::structure::{Ensemble, Member, Structure, Summand};
use ml_core::{
    BoxedFit, Capabilities, Context, Dataset, Error, Features, Fit, Persist, Predict, Prediction, Result,
    Task,
};
use serde::{Deserialize, Serialize};

use crate::wrapper::{described_by_inner, only_child};

const KIND: &str = "log-target";
/// The most rows on which the correction is measured.
const CORRECTION_ROWS: usize = 20_000;

/// Fits any regressor to the logarithm of a target that is never negative, and predicts in the target's own units.
///
/// If a training target is 0, the regressor sees log(y + s), where s is the first decile of the positive targets.
/// Predictions are at least 0, and y + s is at most ten times its greatest training value.
///
/// ```
/// use ml_eval::{Baseline, LogTarget, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0; 3]), vec![1.0, 10.0, 100.0])?;
/// let geometric = LogTarget::new(Baseline::new()).correction(false).fit(&data)?;
/// assert!((geometric.predict(data.features())?.values()?[0] - 10.0).abs() < 1e-9);
/// let mean = LogTarget::new(Baseline::new()).fit(&data)?;
/// assert!((mean.predict(data.features())?.values()?[0] - 37.0).abs() < 1e-9);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct LogTarget<L> {
    /// The regressor, as `[SPEC]`.
    #[setting(key = "base", required)]
    inner: L,
    /// Whether to predict the mean, by the factor that gives the training rows' predictions the total of their targets.
    /// Otherwise a prediction is nearer the median.
    #[setting(default = true)]
    correction: bool,
}

impl<L> LogTarget<L> {
    /// Fits `learner` to the logarithm, and predicts the mean.
    pub fn new(learner: L) -> Self {
        Self::with_defaults(learner)
    }
}

/// y = exp(min(t + `log_factor`, `ceiling`)) − `shift`, where t is the regressor's prediction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Inverse {
    shift: f64,
    log_factor: f64,
    ceiling: f64,
}

impl Inverse {
    fn apply(&self, logarithm: f64) -> f64 {
        ((logarithm + self.log_factor).min(self.ceiling).exp() - self.shift).clamp(0.0, f64::MAX)
    }
}

/// What turns the fitted regressor into the model.
struct Completion {
    inverse: Inverse,
    /// Training rows with their logarithms, if there is to be a correction.
    sample: Option<Dataset<'static>>,
}

impl Completion {
    fn model<M: Predict>(self, inner: M) -> Result<LogTargetModel<M>> {
        let Self { mut inverse, sample } = self;
        if let Some(sample) = sample {
            let weights = weights::relative(&sample);
            // Relative to the ceiling, so that nothing overflows.
            let total = |logarithms: &[f64]| -> f64 {
                logarithms.iter().zip(&weights).map(|(t, w)| w * (t - inverse.ceiling).min(0.0).exp()).sum()
            };
            let ratio = total(sample.values()?) / total(inner.predict(sample.features())?.values()?);
            inverse.log_factor = if ratio.is_normal() { ratio.ln() } else { 0.0 };
        }
        Ok(LogTargetModel { inner, inverse })
    }
}

/// `data` with log(y + `shift`) as its target. `least` stands in where that is not defined and no error.
fn with_logarithms<'a>(data: &Dataset<'a>, shift: f64, least: f64) -> Result<Dataset<'a>> {
    let logarithm = |(i, &y): (usize, &f64)| {
        if y < 0.0 && data.weights().is_none_or(|weights| weights[i] > 0.0) {
            return Err(Error::data(format!(
                "the target of row {} is {}, and log-target needs 0 or more; use the regressor without it",
                data.features().source_row(i) + 1,
                exact(y)
            )));
        }
        Ok(if y + shift > 0.0 { (y + shift).min(f64::MAX) } else { least }.ln())
    };
    data.clone().with_target(data.values()?.iter().enumerate().map(logarithm).collect::<Result<Vec<f64>>>()?)
}

/// 0 if all `targets` are positive, and otherwise the first decile of those that are.
fn shift_for(targets: &[f64]) -> f64 {
    let mut positive: Vec<f64> = targets.iter().copied().filter(|&y| y > 0.0).collect();
    match positive.len() {
        0 => 1.0,
        count if count == targets.len() => 0.0,
        count => *positive.select_nth_unstable_by(count / 10, f64::total_cmp).1,
    }
}

impl<L: Fit<Model: Predict + 'static>> LogTarget<L> {
    /// The data and context for the regressor, and what to do with its model.
    fn prepare<'a, 'c>(
        &self,
        data: &Dataset<'a>,
        context: &Context<'c>,
    ) -> Result<(Dataset<'a>, Context<'c>, Completion)> {
        let data = data.admit(KIND, &self.capabilities())?;
        let shift = shift_for(data.values()?);
        let least = data.values()?.iter().copied().fold(f64::MAX, f64::min) + shift;
        let training = with_logarithms(&data, shift, least)?;
        let validation = context.validation().map(|rows| with_logarithms(rows, shift, least));
        let validation = validation.transpose().map_err(|error| error.at("validation rows"))?;
        let greatest = training.values()?.iter().copied().fold(f64::MIN, f64::max);
        let inverse = Inverse { shift, log_factor: 0.0, ceiling: greatest + std::f64::consts::LN_10 };
        let sample = self.correction.then(|| owned_sample(&training, context)).transpose()?;
        Ok((training, context.clone().with_validation(validation), Completion { inverse, sample }))
    }
}

fn owned_sample(data: &Dataset, context: &Context) -> Result<Dataset<'static>> {
    if data.n_rows() <= CORRECTION_ROWS {
        return data.with_features(data.features().to_owned_features());
    }
    let mut rows = index::sample(&mut context.member(0).rng(0), data.n_rows(), CORRECTION_ROWS).into_vec();
    rows.sort_unstable();
    owned_sample(&data.select_rows(&rows)?, context)
}

impl<L: Fit<Model: Predict + 'static>> Fit for LogTarget<L> {
    type Model = LogTargetModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        let (training, context, completion) = self.prepare(data, context)?;
        completion.model(self.inner.fit_with(&training, &context)?)
    }

    /// The validation loss is the regressor's, on the logarithms.
    fn fit_in_stages(
        &self,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<Option<BoxedFit<Self::Model>>> {
        let (training, context, completion) = self.prepare(data, context)?;
        let fit = self.inner.fit_in_stages(&training, &context)?;
        Ok(fit.map(|fit| fit.map(move |inner| completion.model(inner))))
    }

    fn capabilities(&self) -> Capabilities {
        self.inner.capabilities().with_tasks(&[Task::Regress]).probabilities(false).offsets(false)
    }
}

/// A fitted [`LogTarget`].
#[derive(Clone, Debug, PartialEq)]
pub struct LogTargetModel<M> {
    inner: M,
    inverse: Inverse,
}

impl<M> LogTargetModel<M> {
    /// The regressor, which predicts log(y + [`shift`](Self::shift)).
    pub fn inner(&self) -> &M {
        &self.inner
    }

    /// What was added to the target: 0 unless a training target was 0.
    pub fn shift(&self) -> f64 {
        self.inverse.shift
    }

    /// The correction, which multiplies the exponential of the regressor's prediction; 1 if there is none.
    pub fn factor(&self) -> f64 {
        self.inverse.log_factor.exp()
    }
}

impl<M: Predict> Predict for LogTargetModel<M> {
    described_by_inner!();

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let Inverse { shift, log_factor, ceiling } = self.inverse;
        let logarithm = self.inner.graph(x)?.prediction + log_factor;
        Ok(Answers::of_values((logarithm.at_most(ceiling).exp() - shift).clamp(0.0, f64::MAX)))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let logarithms = self.inner.predict(x)?;
        let logarithms = logarithms.values()?;
        if logarithms.iter().any(|t| t.is_nan()) {
            return Err(x.non_finite_cause(KIND));
        }
        Ok(Vec::from_iter(logarithms.iter().map(|&t| self.inverse.apply(t))).into())
    }

    /// The regressor's interval in the target's units. The correction and the ceiling are for the mean, and leave it alone.
    fn predict_interval(&self, x: &Features<'_>, level: f64) -> Result<Vec<(f64, f64)>> {
        let inverse = Inverse { log_factor: 0.0, ceiling: f64::INFINITY, ..self.inverse };
        let intervals = self.inner.predict_interval(x, level)?.into_iter();
        Ok(intervals.map(|(lower, upper)| (inverse.apply(lower), inverse.apply(upper))).collect())
    }

    fn structure(&self) -> Structure<'_> {
        let inner = Ensemble::sum([Member::new(&self.inner, 1.0)], Summand::Answers);
        Structure::Ensemble(inner.mapped(|_, logarithm| self.inverse.apply(logarithm)))
    }
}

impl<M: Predict + Persist> Persist for LogTargetModel<M> {
    fn to_node(&self) -> Result<Node> {
        Ok(Node::new(KIND, 1, &self.inverse)?.with_children(vec![self.inner.to_node()?]))
    }

    fn from_node(node: Node) -> Result<Self> {
        let inverse: Inverse = node.decode(KIND, 1)?;
        let inner: M = only_child(node)?;
        let Inverse { shift, log_factor, ceiling } = inverse;
        require(
            shift >= 0.0 && [shift, log_factor, ceiling].iter().all(|v| v.is_finite()),
            "the shift or the correction is out of range",
        )?;
        require(inner.output().task() == Task::Regress, "the wrapped model is no regressor")?;
        Ok(Self { inner, inverse })
    }
}

impl<M: Describe> Describe for LogTargetModel<M> {
    const KIND: &'static str = KIND;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let inner = self.inner.describe_in(units);
        let factor = significant(self.factor(), 6);
        let less =
            if self.shift() > 0.0 { format!(" - {}", significant(self.shift(), 6)) } else { String::new() };
        Description::new(
            format!("{factor} × exp(t){less}, where t is from this regressor:\n\n{}", inner.text()),
            json!({ "shift": self.shift(), "factor": self.factor(), "base": inner.facts() }),
        )
    }
}
