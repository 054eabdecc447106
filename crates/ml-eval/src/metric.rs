//! Measures chosen at run time.

use std::fmt;

use ml_core::{Dataset, Error, ErrorKind, Predict, Prediction, Probabilities, Result, Target, Task};

use crate::{ConfusionMatrix, metrics};

/// A measure of a model's quality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// [`metrics::accuracy`].
    Accuracy,
    /// [`metrics::log_loss`].
    LogLoss,
    /// [`metrics::r2`].
    R2,
    /// [`metrics::mse`].
    Mse,
    /// [`metrics::rmse`].
    Rmse,
    /// [`metrics::mae`].
    Mae,
}

impl Metric {
    /// The usual measures of a `task`, with the one to rank by first.
    pub fn usual(task: Task, probabilities: bool) -> Vec<Self> {
        let all: &[Self] = match task {
            Task::Classify => &[Self::Accuracy, Self::LogLoss],
            Task::Regress => &[Self::R2, Self::Mse, Self::Rmse, Self::Mae],
            _ => &[],
        };
        all.iter().copied().filter(|metric| probabilities || !metric.needs_probabilities()).collect()
    }

    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::LogLoss => "log_loss",
            Self::R2 => "r2",
            Self::Mse => "mse",
            Self::Rmse => "rmse",
            Self::Mae => "mae",
        }
    }

    /// Whether a better model has a higher value.
    pub fn higher_is_better(self) -> bool {
        matches!(self, Self::Accuracy | Self::R2)
    }

    /// Whether it is computed from class probabilities.
    pub fn needs_probabilities(self) -> bool {
        self == Self::LogLoss
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// So that one metric can stand where a list is taken.
impl AsRef<[Metric]> for Metric {
    fn as_ref(&self) -> &[Metric] {
        std::slice::from_ref(self)
    }
}

/// A model's answers beside the truth, from which any [`Metric`] can be read.
#[derive(Clone, Debug)]
pub struct Evaluation {
    truth: Target,
    weights: Option<Vec<f64>>,
    predicted: Prediction,
    probabilities: Option<Probabilities>,
}

impl Evaluation {
    /// Asks `model` for its predictions on `data`, and for its probabilities if it has any.
    pub fn new(model: &(impl Predict + ?Sized), data: &Dataset<'_>) -> Result<Self> {
        Self::of_predictions(model.predict(data.features())?, data).with_probabilities_of(model, data)
    }

    /// From predictions that were already made for the rows of `data`.
    pub fn of_predictions(predicted: Prediction, data: &Dataset<'_>) -> Self {
        Self {
            truth: data.target().clone(),
            weights: data.weights().map(<[f64]>::to_vec),
            predicted,
            probabilities: None,
        }
    }

    /// Adds the probabilities that `model` gives for `data`, if it gives any.
    pub fn with_probabilities_of(self, model: &(impl Predict + ?Sized), data: &Dataset<'_>) -> Result<Self> {
        match model.predict_proba(data.features()) {
            Ok(probabilities) => Ok(Self { probabilities: Some(probabilities), ..self }),
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(self),
            Err(error) => Err(error),
        }
    }

    /// The value of `metric`, or `None` where it is undefined.
    pub fn score(&self, metric: Metric) -> Result<Option<f64>> {
        let (truth, predicted, weights) = (&self.truth, &self.predicted, self.weights.as_deref());
        let probabilities = || {
            self.probabilities
                .as_ref()
                .ok_or_else(|| Error::unsupported("the model gives no probabilities; choose another metric"))
        };
        let value = || match metric {
            Metric::Accuracy => metrics::accuracy(truth.labels()?, predicted.labels()?, weights).map(Some),
            Metric::LogLoss => metrics::log_loss(truth.labels()?, probabilities()?, weights).map(Some),
            Metric::R2 => metrics::r2(truth.values()?, predicted.values()?, weights),
            Metric::Mse => metrics::mse(truth.values()?, predicted.values()?, weights).map(Some),
            Metric::Rmse => metrics::rmse(truth.values()?, predicted.values()?, weights).map(Some),
            Metric::Mae => metrics::mae(truth.values()?, predicted.values()?, weights).map(Some),
        };
        value().map_err(|e| e.at(metric))
    }

    /// The value of each [`Metric::usual`] measure.
    pub fn usual_scores(&self) -> Result<Vec<(Metric, Option<f64>)>> {
        let metrics = Metric::usual(self.truth.task(), self.probabilities.is_some());
        metrics.into_iter().map(|metric| Ok((metric, self.score(metric)?))).collect()
    }

    /// The confusion matrix of a classifier.
    pub fn confusion(&self) -> Result<ConfusionMatrix> {
        ConfusionMatrix::new(self.truth.labels()?, self.predicted.labels()?, self.weights.as_deref())
    }
}
