//! Estimating how a learner does on rows that it has not seen.

use std::sync::atomic::{AtomicUsize, Ordering};

use ml_core::linalg::Moments;
use ml_core::split::Splitter;
use ml_core::{Context, Dataset, Error, ErrorKind, Fit, FitReport, Predict, Result, parallel};

use crate::{Evaluation, Metric};

/// Fits `learner` on the training rows of each split, in parallel, and scores it on the test rows.
///
/// `metrics` is one [`Metric`] or a list. Steps in a pipeline are fitted inside each split.
pub fn cross_validate<L: Fit<Model: Predict>>(
    learner: &L,
    data: &Dataset<'_>,
    splitter: impl Splitter,
    metrics: impl AsRef<[Metric]>,
) -> Result<CrossValidation> {
    cross_validate_with(learner, data, splitter, metrics, &Context::new())
}

/// As [`cross_validate`], giving each fit a seed of its own from `context` and reporting each "fold".
pub fn cross_validate_with<L: Fit<Model: Predict>>(
    learner: &L,
    data: &Dataset<'_>,
    splitter: impl Splitter,
    metrics: impl AsRef<[Metric]>,
    context: &Context<'_>,
) -> Result<CrossValidation> {
    let (splits, metrics, finished) = (splitter.splits(data)?, metrics.as_ref(), AtomicUsize::new(0));
    if splits.is_empty() {
        return Err(Error::data("there are no splits; give at least one"));
    }
    let run = |index: usize| {
        let (train, test) = splits[index].apply(data)?;
        let model = learner.fit_with(&train, &context.member(index))?;
        let mut evaluation = Evaluation::of_predictions(model.predict(test.features())?, &test);
        if metrics.iter().any(|metric| metric.needs_probabilities()) {
            evaluation = evaluation.with_probabilities_of(&model, &test)?;
        }
        let scores = metrics.iter().map(|&metric| evaluation.score(metric)).collect::<Result<_>>()?;
        context.progress("fold", finished.fetch_add(1, Ordering::Relaxed) + 1, splits.len(), None)?;
        Ok((scores, model.report().cloned()))
    };
    // A bad setting or an unsupported task is no fault of one fold.
    let in_fold = |error: Error, index: usize| match error.kind() {
        ErrorKind::Data | ErrorKind::Numerical => error.at(format!("fold {}", index + 1)),
        _ => error,
    };
    let folds = parallel::try_map(splits.len(), |index| run(index).map_err(|error| in_fold(error, index)))?;
    let (scores, reports) = folds.into_iter().unzip();
    Ok(CrossValidation { metrics: metrics.to_vec(), scores, reports })
}

/// The scores of every fold.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossValidation {
    metrics: Vec<Metric>,
    scores: Vec<Vec<Option<f64>>>,
    reports: Vec<Option<FitReport>>,
}

impl CrossValidation {
    /// The metrics that were measured.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    /// The number of folds.
    pub fn n_folds(&self) -> usize {
        self.scores.len()
    }

    /// Each fold's value of `metric`: `None` where it is undefined or was not measured.
    pub fn scores(&self, metric: Metric) -> Vec<Option<f64>> {
        let position = self.metrics.iter().position(|&measured| measured == metric);
        self.scores.iter().map(|fold| fold[position?]).collect()
    }

    /// The mean over the folds, if every fold has a value.
    pub fn mean(&self, metric: Metric) -> Option<f64> {
        Some(self.moments(metric)?.mean())
    }

    /// The sample standard deviation over the folds, if there are several and every one has a value.
    pub fn sd(&self, metric: Metric) -> Option<f64> {
        let n = self.n_folds() as f64;
        self.moments(metric).filter(|_| n > 1.0).map(|moments| moments.sd() * (n / (n - 1.0)).sqrt())
    }

    fn moments(&self, metric: Metric) -> Option<Moments> {
        Some(Moments::of(&self.scores(metric).into_iter().collect::<Option<Vec<f64>>>()?, None))
    }

    /// How each fold's fit went, for an iterative learner.
    pub fn reports(&self) -> impl Iterator<Item = &FitReport> {
        self.reports.iter().flatten()
    }
}
