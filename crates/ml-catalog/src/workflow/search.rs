//! Choosing among learners, or among the settings of one.

use std::time::{Duration, Instant};

use ml_core::split::{Split, Splitter};
use ml_core::{Context, Result};
use ml_eval::{Leak, Search, Trial, Trials, cross_validate_with, suspect_leaks};

use super::budget::{Budget, reserve};
use super::front_end::Log;
use super::grid::Grid;
use super::leak_check::LeakCheck;
use super::misuse::Misuse;
use super::note::Note;
use super::options::Workflow;
use super::problem::Problem;
use super::ranking::Ranking;
use super::source::Source;
use crate::{AnyLearner, Compare};

/// The budget for comparing every suitable learner.
const DEFAULT_BUDGET: Duration = Duration::from_secs(40);
/// The time of a leak check, as a fraction of that of the trial which it repeats.
const LEAK_CHECK_COST: f64 = 0.9;
/// The random stream of a grid's draws. Stream 0 shuffles the folds.
pub(super) const GRID_STREAM: u64 = 1;

impl Workflow {
    /// Cross-validates the [candidates](Self::candidate) and the baseline on the same folds, and ranks them as
    /// [`Compare`] does.
    pub fn compare(&self, source: impl Into<Source>, context: &Context<'_>) -> Result<Ranking> {
        let mut budget = Budget::start(self.budget);
        let pipelines = self.candidates.iter().map(|learner| self.pipeline(learner));
        let mut pipelines = pipelines.collect::<Result<Vec<_>>>()?;
        let mut log = self.new_log();
        let problem = Problem::load(self, source.into(), &pipelines, &mut log)?;
        if self.candidates.is_empty() {
            pipelines = self.default_pipelines(&problem.data)?;
            if self.budget.is_none() {
                // Unlike a budget that was asked for, it does not count the time of a slow pipe.
                budget = Budget::start(Some(DEFAULT_BUDGET));
            }
        }
        let plan = Plan::new(self, problem, budget, log, context)?;
        let compare = Compare::new(pipelines)
            .metric(plan.problem.scoring.clone())
            .budget(plan.budget.remaining())
            .reserve(reserve(plan.leaks.len(), self.refit));
        let start = Instant::now();
        let trials = compare.run(&plan.problem.data, &plan.splits, context)?;
        // Of learners that nobody asked for, only the winner's convergence matters.
        let n_checked = if self.candidates.is_empty() { 1 } else { usize::MAX };
        plan.rank(trials, start.elapsed(), n_checked, context)
    }

    /// Cross-validates `learner` with each combination of settings in `grid`, and ranks them by accuracy or R² unless a
    /// [metric](Self::metric) is named.
    pub fn tune(
        &self,
        learner: &AnyLearner,
        grid: &Grid,
        source: impl Into<Source>,
        context: &Context<'_>,
    ) -> Result<Ranking> {
        if self.nested && self.budget.is_some() {
            return Err(self.error(Misuse::NestedWithBudget));
        }
        let budget = Budget::start(self.budget);
        let pipeline = self.supervised_pipeline(learner)?;
        let pipelines = grid.candidates(&pipeline, self, &mut context.rng(GRID_STREAM))?;
        let mut log = self.new_log();
        let problem = Problem::load(self, source.into(), &pipelines, &mut log)?;
        let pipelines = pipelines.into_iter().map(|pipeline| pipeline.for_scoring(&problem.scoring));
        let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
        let plan = Plan::new(self, problem, budget, log, context)?;

        let splitter = self.splitter(context);
        let mut search = Search::new(pipelines).splitter(splitter).metric(plan.problem.scoring.clone());
        if self.budget.is_some() {
            search = search.budget(plan.budget.remaining()).reserve(reserve(plan.leaks.len(), self.refit));
        }
        let start = Instant::now();
        let trials = search.run(&plan.problem.data, context)?;
        let mut ranking = plan.rank(trials, start.elapsed(), usize::MAX, context)?;
        if self.nested {
            let scoring = ranking.scoring().clone();
            ranking.nested = Some(cross_validate_with(&search, ranking.data(), splitter, scoring, context)?);
        }
        Ok(ranking)
    }
}

/// What is settled before the trials run.
struct Plan<'a> {
    workflow: &'a Workflow,
    problem: Problem,
    splits: Vec<Split>,
    leaks: Vec<Leak<'static>>,
    budget: Budget,
    log: Log<'a>,
}

impl<'a> Plan<'a> {
    fn new(
        workflow: &'a Workflow,
        problem: Problem,
        budget: Budget,
        mut log: Log<'a>,
        context: &Context,
    ) -> Result<Self> {
        problem.note_rare_classes(workflow.folds, &mut log);
        let splits = workflow.splitter(context).splits(&problem.data)?;
        let leaks = suspect_leaks(&problem.data)?;
        Ok(Self { workflow, problem, splits, leaks, budget, log })
    }

    /// Notes what is missing from `trials`, which of the best `n_checked` did not converge, and what each leak does.
    fn rank(
        self,
        trials: Trials<AnyLearner>,
        elapsed: Duration,
        n_checked: usize,
        context: &Context,
    ) -> Result<Ranking> {
        let Self { workflow, problem, splits, leaks, budget, mut log } = self;
        let expected = trials.expected(context)?;
        note_unscored(trials.all(), &mut log);
        let mut ranking = Ranking {
            columns: workflow.columns.clone(),
            problem,
            splits,
            trials,
            expected,
            elapsed,
            nested: None,
            notes: Vec::new(),
        };
        let scored = ranking.scored();
        for (trial, scores) in scored.iter().take(n_checked) {
            log.check_convergence(&trial.learner, scores.reports());
        }

        // Leaks are checked with the best learner that there is time to run again, or else the quickest.
        let cost = LEAK_CHECK_COST * leaks.len() as f64;
        let affordable = scored.iter().find(|(trial, _)| trial.elapsed.mul_f64(cost) <= budget.remaining());
        let quickest = scored.iter().min_by_key(|(trial, _)| trial.elapsed);
        if let Some((trial, scores)) = affordable.or(quickest) {
            let scoring = ranking.scoring().clone().or_deciding_by(ranking.metric());
            let splitter = workflow.splitter(context);
            for leak in &leaks {
                let check = LeakCheck::run(leak, &trial.learner, scores, splitter, &scoring, context)?;
                log.add(Note::Leak(Box::new(check)));
            }
        }
        ranking.notes = log.into_notes();
        Ok(ranking)
    }
}

fn note_unscored(trials: &[Trial<AnyLearner>], log: &mut Log) {
    let skipped = trials.iter().filter(|trial| trial.skipped.is_some());
    let skipped: Vec<AnyLearner> = skipped.map(|trial| trial.learner.clone()).collect();
    if !skipped.is_empty() {
        log.add(Note::Skipped(skipped));
    }
    log.extend(trials.iter().filter_map(|trial| {
        let error = trial.failure()?.clone();
        Some(Note::Failed { learner: trial.learner.clone(), error })
    }));
}
