//! Estimating how a learner does on rows that it has not seen.

use ml_core::linalg::Moments;
use ml_core::split::Splitter;
use ml_core::{Context, Dataset, Fit, FitReport, Label, Predict, Result};

use crate::folds::each_fold;
use crate::{Evaluation, Metric, Scoring};

/// Fits `learner` on the training rows of each split, in parallel, and scores it on the test rows.
///
/// `metrics` is one [`Metric`], a list, or a [`Scoring`]. Steps in a pipeline are fitted inside each split.
pub fn cross_validate<L: Fit<Model: Predict>>(
    learner: &L,
    data: &Dataset<'_>,
    splitter: impl Splitter,
    metrics: impl Into<Scoring>,
) -> Result<CrossValidation> {
    cross_validate_with(learner, data, splitter, metrics, &Context::new())
}

/// As [`cross_validate`], giving each fit a seed of its own from `context` and reporting each "fold".
pub fn cross_validate_with<L: Fit<Model: Predict>>(
    learner: &L,
    data: &Dataset<'_>,
    splitter: impl Splitter,
    metrics: impl Into<Scoring>,
    context: &Context<'_>,
) -> Result<CrossValidation> {
    let scoring = metrics.into();
    scoring.metrics.iter().try_for_each(|metric| metric.require_task(data.task()))?;
    let folds = each_fold(&splitter.splits(data)?, context, |split, context| {
        let (train, test) = split.apply(data)?;
        Fold::new(&learner.fit_with(&train, context)?, &train, &test, &scoring)
    })?;
    Ok(CrossValidation::new(&scoring, folds))
}

/// What one fitted model scored.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fold {
    scores: Vec<(Metric, Option<f64>)>,
    report: Option<FitReport>,
    positive: Option<Label>,
    pub(crate) shape: Shape,
}

/// Enough about a split to tell it from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub(crate) train_rows: usize,
    pub(crate) test_rows: usize,
    test_hash: usize,
}

impl Fold {
    pub(crate) fn new(
        model: &impl Predict,
        train: &Dataset,
        test: &Dataset,
        scoring: &Scoring,
    ) -> Result<Self> {
        let evaluation = Evaluation::for_scoring(model, test, scoring)?;
        let scores = evaluation.scores(scoring)?;
        let rows = (0..test.n_rows()).map(|i| test.features().source_row(i));
        let test_hash = rows.fold(0, |hash: usize, row| hash.wrapping_mul(0x0100_0193) ^ row);
        let shape = Shape { train_rows: train.n_rows(), test_rows: test.n_rows(), test_hash };
        Ok(Self { scores, report: model.report().cloned(), positive: evaluation.positive(), shape })
    }

    /// `None` if it was not measured.
    fn score(&self, metric: Metric) -> Option<Option<f64>> {
        self.scores.iter().find(|own| own.0 == metric).map(|own| own.1)
    }
}

/// The scores of every fold.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossValidation {
    metrics: Vec<Metric>,
    pub(crate) folds: Vec<Fold>,
}

impl CrossValidation {
    pub(crate) fn new(scoring: &Scoring, folds: Vec<Fold>) -> Self {
        let measured = |metric: &Metric| folds.iter().all(|fold| fold.score(*metric).is_some());
        Self { metrics: scoring.metrics.iter().copied().filter(measured).collect(), folds }
    }

    /// The metrics that were measured.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    /// The class that the measures are about, as [`Evaluation::positive`] gives it.
    pub fn positive(&self) -> Option<Label> {
        self.folds.first()?.positive.clone()
    }

    /// The number of folds.
    pub fn n_folds(&self) -> usize {
        self.folds.len()
    }

    /// Each fold's value of `metric`: `None` where it is undefined or was not measured.
    pub fn scores(&self, metric: Metric) -> Vec<Option<f64>> {
        self.folds.iter().map(|fold| fold.score(metric)?).collect()
    }

    /// The mean over the folds, if every fold has a finite value.
    pub fn mean(&self, metric: Metric) -> Option<f64> {
        Some(self.moments(metric)?.mean())
    }

    /// The sample standard deviation over the folds, if there are several and every one has a value.
    pub fn sd(&self, metric: Metric) -> Option<f64> {
        let n = self.n_folds() as f64;
        self.moments(metric).filter(|_| n > 1.0).map(|moments| moments.sd() * (n / (n - 1.0)).sqrt())
    }

    fn moments(&self, metric: Metric) -> Option<Moments> {
        let scores: Vec<f64> = self.scores(metric).into_iter().collect::<Option<_>>()?;
        Some(Moments::of(&scores, None)).filter(Moments::is_finite)
    }

    /// How each fold's fit went, for an iterative learner.
    pub fn reports(&self) -> impl Iterator<Item = &FitReport> {
        self.folds.iter().filter_map(|fold| fold.report.as_ref())
    }
}
