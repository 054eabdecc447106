//! Fitting one learner on all the rows.

use std::time::{Duration, Instant};

use ml_core::{Context, Dataset, Fit, FitReport, Predict, Result, StopReason, Task};

use super::clusters::{finds_clusters, silhouette_of};
use super::note::Note;
use super::options::Workflow;
use super::problem::Problem;
use super::score::{TestScores, TestSet, Weights};
use super::source::Source;
use crate::{AnyLearner, AnyModel};

/// The outcome of [`Workflow::fit`].
#[derive(Clone, Debug)]
pub struct Trained {
    workflow: Workflow,
    problem: Problem,
    learner: AnyLearner,
    model: AnyModel,
    elapsed: Duration,
    notes: Vec<Note>,
}

impl Workflow {
    /// Fits `learner`, with its preparation, on all the rows of `source`. One that finds clusters needs no target.
    ///
    /// It may also be steps alone, such as `pca`, whose model only [transforms](ml_core::Transform).
    pub fn fit(
        &self,
        learner: &AnyLearner,
        source: impl Into<Source>,
        context: &Context<'_>,
    ) -> Result<Trained> {
        let learner = self.pipeline_or_steps(learner)?;
        let mut log = self.new_log();
        let problem = Problem::load(self, source.into(), std::slice::from_ref(&learner), &mut log)?;
        let start = Instant::now();
        let model = self.columns.fit(&learner, &problem.data, context)?;
        let elapsed = start.elapsed();
        let caveats = model.caveats();
        // A caveat that names the terms says more than the reason for stopping.
        let is_named = |report: &&FitReport| {
            learner.has_part("glm") && !caveats.is_empty() && report.stop_reason() == StopReason::Separable
        };
        log.check_convergence(&learner, model.report().filter(|report| !is_named(report)));
        log.extend(caveats.into_iter().map(Note::Caveat));
        Ok(Trained { workflow: self.clone(), problem, learner, model, elapsed, notes: log.into_notes() })
    }
}

impl Trained {
    /// The fitted pipeline, to predict with or to save.
    pub fn model(&self) -> &AnyModel {
        &self.model
    }

    /// The learner, with its preparation.
    pub fn learner(&self) -> &AnyLearner {
        &self.learner
    }

    /// The rows and columns that it was fitted on.
    pub fn data(&self) -> &Dataset<'static> {
        &self.problem.data
    }

    /// The wall-clock time of the fit, without reading.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// What was decided or doubted on the way.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The [silhouette](ml_eval::silhouette()) of the training rows, if the model finds clusters and there are two. It is
    /// measured in the columns as the learner saw them, and of more than a few thousand rows on a sample.
    pub fn silhouette(&self, context: &Context<'_>) -> Result<Option<f64>> {
        if !self.learner.capabilities().supports(Task::Unsupervised) || !finds_clusters(&self.model) {
            return Ok(None);
        }
        silhouette_of(&self.model, self.data(), context)
    }

    /// Measures the model on `source`, for the positive class of the training rows. Without their column of weights, the
    /// scores are unweighted.
    pub fn test(&self, source: impl Into<Source>) -> Result<TestScores> {
        let test = TestSet::load(&self.workflow, &self.model, None, Weights::Optional, source.into())?;
        test.score(&self.model, &self.problem.scoring)
    }
}
