//! From a table to the best ensemble that can be found for it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ml_core::rand::seq::index;
use ml_core::{Context, Dataset, ErrorKind, Result};
use ml_eval::{Scoring, StratifiedKFold, cross_validate_with, suspect_leaks};

use super::front_end::Log;
use super::leak_check::LeakCheck;
use super::misuse::Misuse;
use super::note::Note;
use super::options::{Preparation, Workflow};
use super::problem::Problem;
use super::source::Source;
use crate::learner::AUTO;
use crate::{AnyLearner, Auto, AutoModel, AutoOutcome};

/// A suspected leak is measured with this quick learner, on this many folds.
const LEAK_LEARNER: &str = "gradient-boosting:rounds=20,learning_rate=0.3";
const LEAK_FOLDS: usize = 4;
/// Leaks are sought in a sample of at most this many cells times classes, or this many for each second of a budget.
const MAX_LEAK_CELLS: f64 = 1e6;
const LEAK_CELLS_PER_SECOND: f64 = 5e4;
/// A smaller sample would show nothing.
const MIN_LEAK_ROWS: usize = 200;

/// The outcome of [`Workflow::auto`].
#[derive(Clone, Debug)]
pub struct Automatic {
    data: Dataset<'static>,
    scoring: Scoring,
    outcome: AutoOutcome<'static>,
    elapsed: Duration,
    notes: Vec<Note>,
}

impl Workflow {
    /// Fits [`Auto`] for the first [metric](Self::metric), among the [candidates](Self::candidate) if any are given.
    ///
    /// The [budget](Self::budget) includes reading, and leaves time to save the model.
    pub fn auto(&self, source: impl Into<Source>, context: &Context<'_>) -> Result<Automatic> {
        let began = Instant::now();
        let steps = match &self.preparation {
            Preparation::Automatic => None,
            Preparation::Steps(steps) => Some(steps.clone()),
            Preparation::None => return Err(self.error(Misuse::AutoWithoutPreparation)),
        };
        let mut pipelines = vec![AnyLearner::parse(AUTO)?.with_automatic_preparation()];
        for candidate in &self.candidates {
            pipelines.push(self.supervised_pipeline(candidate)?);
        }
        let mut log = self.new_log();
        let Problem { data, scoring, .. } = Problem::load(self, source.into(), &pipelines, &mut log)?;
        let budget = self.budget.map(|budget| budget.as_secs_f64().max(f64::MIN_POSITIVE));
        let provenance = self.record_of_auto(steps.as_ref(), budget, &data, context)?;
        let learner = Auto::new()
            .budget(budget)
            .members((!self.candidates.is_empty()).then(|| self.candidates.clone()))
            .steps(steps)
            .offsets(self.columns.offsets.clone())
            .scoring(scoring.clone())
            .interrupt(self.interrupt.clone())
            .workers(self.workers.clone());
        self.check_leaks(&data, &scoring, &mut log, context)?;

        let mut outcome = learner.run_since(began, &data, context)?;
        outcome.model.provenance = Some(Arc::new(provenance));
        log.extend(outcome.failures.iter().cloned().map(|(learner, error)| Note::Failed { learner, error }));
        let n_counted =
            data.weights().map_or(data.n_rows(), |all| all.iter().filter(|&&weight| weight > 0.0).count());
        if outcome.n_rows < n_counted {
            log.add(Note::Sampled { rows: outcome.n_rows, of: n_counted });
        }
        if outcome.was_interrupted {
            log.add(Note::Interrupted { members: outcome.n_fitted });
        }
        Ok(Automatic { data, scoring, outcome, elapsed: began.elapsed(), notes: log.into_notes() })
    }

    fn check_leaks(&self, data: &Dataset, scoring: &Scoring, log: &mut Log, context: &Context) -> Result<()> {
        let by_budget =
            self.budget.map_or(f64::INFINITY, |budget| LEAK_CELLS_PER_SECOND * budget.as_secs_f64());
        let row_cells = data.n_columns() * data.output().width().saturating_sub(1).max(1);
        let n_rows = (by_budget.min(MAX_LEAK_CELLS) as usize / row_cells.max(1)).min(data.n_rows());
        if n_rows < MIN_LEAK_ROWS.min(data.n_rows()) {
            return Ok(());
        }
        let mut rows = index::sample(&mut context.rng(0), data.n_rows(), n_rows).into_vec();
        rows.sort_unstable();
        let sample = data.select_rows(&rows)?;
        let leaks = suspect_leaks(&sample)?;
        if leaks.is_empty() {
            return Ok(());
        }
        let learner = AnyLearner::parse(LEAK_LEARNER)?.with_automatic_preparation();
        let splitter = StratifiedKFold::new(LEAK_FOLDS).seed(context.seed()).allow_rare_classes();
        let shuffled = match cross_validate_with(&learner, &sample, splitter, scoring.clone(), context) {
            Err(error) if error.kind() != ErrorKind::Cancelled => {
                log.add(Note::Failed { learner, error });
                return Ok(());
            }
            outcome => outcome?,
        };
        for leak in &leaks {
            log.add(Note::Leak(Box::new(LeakCheck::run(
                leak, &learner, &shuffled, splitter, scoring, context,
            )?)));
        }
        Ok(())
    }
}

impl Automatic {
    /// The ensemble, to predict with or to save.
    pub fn model(&self) -> &AutoModel {
        &self.outcome.model
    }

    /// The held-out answers, and how the search went.
    pub fn outcome(&self) -> &AutoOutcome<'static> {
        &self.outcome
    }

    /// The sentence to lead with if the ensemble does not beat the baseline.
    pub fn verdict(&self) -> Option<String> {
        (!self.outcome.beats_baseline).then(|| "nothing beats the baseline by more than noise".to_owned())
    }

    /// The rows and columns that were read.
    pub fn data(&self) -> &Dataset<'static> {
        &self.data
    }

    /// What was measured.
    pub fn scoring(&self) -> &Scoring {
        &self.scoring
    }

    /// The wall-clock time, with reading.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// What was decided or doubted on the way.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The suspected leaks among the notes.
    pub fn leaks(&self) -> impl Iterator<Item = &LeakCheck> {
        self.notes.iter().filter_map(Note::as_leak)
    }
}
