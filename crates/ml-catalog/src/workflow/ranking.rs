//! The outcome of a comparison or a search.

use std::time::Duration;

use ml_core::split::Split;
use ml_core::{Context, Dataset, Label, Result};
use ml_eval::{CrossValidation, Expectation, Metric, Scoring, Trial, Trials};

use super::columns::Columns;
use super::leak_check::LeakCheck;
use super::note::Note;
use super::problem::Problem;
use crate::compare::is_baseline;
use crate::score_text::{format_score, headline_metrics, list_scores};
use crate::{AnyLearner, AnyModel};

/// Candidates ranked on the same folds, with what the winner should score on new rows.
#[derive(Clone, Debug)]
pub struct Ranking {
    pub(super) columns: Columns,
    pub(super) problem: Problem,
    pub(super) splits: Vec<Split>,
    pub(super) trials: Trials<AnyLearner>,
    pub(super) expected: Expectation,
    pub(super) elapsed: Duration,
    pub(super) nested: Option<CrossValidation>,
    pub(super) notes: Vec<Note>,
}

impl Ranking {
    /// The winner, with its preparation.
    pub fn best(&self) -> &AnyLearner {
        &self.trials.best().learner
    }

    /// Fits the winner on all the rows. With the `context` of the ranking, that is the model which the command saves.
    pub fn fit_best(&self, context: &Context<'_>) -> Result<AnyModel> {
        self.columns.fit(self.best(), &self.problem.data, context)
    }

    /// The trials that have scores, best first. There is at least one.
    pub fn scored(&self) -> Vec<(&Trial<AnyLearner>, &CrossValidation)> {
        let ranked = self.trials.ranking().into_iter();
        ranked.filter_map(|trial| Some((trial, trial.scores.as_ref().ok()?))).collect()
    }

    /// The baseline's index in [`scored`](Self::scored), if it competed.
    pub fn baseline_rank(&self) -> Option<usize> {
        self.scored().iter().position(|(trial, _)| is_baseline(&trial.learner))
    }

    /// Every trial, the failed and the skipped included.
    pub fn trials(&self) -> &Trials<AnyLearner> {
        &self.trials
    }

    /// The metric that decides.
    pub fn metric(&self) -> Metric {
        self.trials.metric()
    }

    /// The deciding metric, and accuracy if it was measured too.
    pub fn headline_metrics(&self) -> Vec<Metric> {
        headline_metrics(self.metric(), self.scored()[0].1.metrics())
    }

    /// The class that precision, recall, F1 and AUC are about, if they are about one.
    pub fn positive(&self) -> Option<Label> {
        self.scored()[0].1.positive()
    }

    /// The winner's scores, corrected for its having been chosen.
    pub fn expected(&self) -> &Expectation {
        &self.expected
    }

    /// The [expected](Self::expected) scores in a sentence.
    pub fn expected_text(&self) -> String {
        let scores = list_scores(&self.headline_metrics(), |metric| self.expected.score(metric));
        format!("expected on new rows, allowing for the choice of a winner: {scores}")
    }

    /// The sentence to lead with if nothing beats the baseline.
    pub fn verdict(&self) -> Option<String> {
        if self.expected.beats_baseline() != Some(false) {
            return None;
        }
        let metric = self.metric();
        let baseline = format_score(metric, self.trials.baseline()?.estimate(metric));
        let any_skipped = self.trials.all().iter().any(|trial| trial.skipped.is_some());
        let subject = if any_skipped { "nothing that ended in time" } else { "nothing" };
        Some(format!("{subject} beats the baseline ({metric} {baseline}) by more than noise"))
    }

    /// The scores of the whole search, if it was [nested](crate::Workflow::nested).
    pub fn nested(&self) -> Option<&CrossValidation> {
        self.nested.as_ref()
    }

    /// What was decided or doubted on the way.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The suspected leaks among the notes.
    pub fn leaks(&self) -> impl Iterator<Item = &LeakCheck> {
        self.notes.iter().filter_map(Note::as_leak)
    }

    /// The wall-clock time of the trials.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The rows and columns that the candidates saw.
    pub fn data(&self) -> &Dataset<'static> {
        &self.problem.data
    }

    /// The folds of [`data`](Self::data).
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// What was measured.
    pub fn scoring(&self) -> &Scoring {
        &self.problem.scoring
    }
}
