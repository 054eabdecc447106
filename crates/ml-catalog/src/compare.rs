//! Ranking learners on the same folds.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use ml_core::split::Splitter;
use ml_core::{Context, Dataset, Error, ErrorKind, Fit, Progress, Result, Task};
use ml_eval::{CrossValidation, Metric, Scoring, cross_validate_with};

use crate::entry::Role;
use crate::forecast::forecast;
use crate::{AnyLearner, Entry};

/// The learners worth trying on a `task`, the baseline among them, with default settings and no preparation.
pub fn suitable_learners(task: Task) -> Vec<AnyLearner> {
    let contenders = Entry::all().filter(|entry| entry.role == Role::Contender);
    contenders
        .filter_map(|entry| AnyLearner::parse(entry.name).ok())
        .filter(|l| l.capabilities().supports(task))
        .collect()
}

/// A learner that went through every fold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// The learner.
    pub learner: AnyLearner,
    /// Its scores.
    pub scores: CrossValidation,
    /// The wall-clock time of all its folds.
    pub elapsed: Duration,
}

/// The outcome of [`compare`].
#[derive(Clone, Debug)]
pub struct Comparison {
    metric: Metric,
    ranking: Vec<Candidate>,
    failures: Vec<(AnyLearner, Error)>,
    skipped: Vec<(AnyLearner, Duration)>,
}

impl Comparison {
    /// The measure that decides the ranking.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The learners, best first. A tie goes to the lower log loss, then to one that has any, then to the earlier.
    pub fn ranking(&self) -> &[Candidate] {
        &self.ranking
    }

    /// The same learners ranked by another of the usual metrics. Those that lack it come last.
    pub fn ranked_by(mut self, metric: Metric) -> Result<Self> {
        if self.ranking.iter().all(|candidate| candidate.scores.mean(metric).is_none()) {
            let measured = Vec::from_iter(self.ranking[0].scores.metrics().iter().map(|own| own.name()));
            return Err(Error::setting(
                "metric",
                metric,
                format!("a defined one of {}", measured.join(", ")),
            ));
        }
        let badness = |candidate: &Candidate| {
            [metric, Metric::LogLoss].map(|metric| {
                let sign = if metric.higher_is_better() { -1.0 } else { 1.0 };
                // Equal counts in another order of folds differ in the last bits of their mean.
                let coarse = |mean: f64| f64::from_bits((mean.to_bits() + 0x800) & !0xfff);
                candidate.scores.mean(metric).map_or(f64::INFINITY, |mean| sign * coarse(mean))
            })
        };
        self.ranking.sort_by(|a, b| badness(a).partial_cmp(&badness(b)).expect("a mean is never NaN"));
        Ok(Self { metric, ..self })
    }

    /// The best learner, ready to be fitted on all the rows.
    pub fn best(&self) -> &AnyLearner {
        &self.ranking[0].learner
    }

    /// The learners that failed, and why.
    pub fn failures(&self) -> &[(AnyLearner, Error)] {
        &self.failures
    }

    /// The learners that did not fit into the budget of [`compare_within`], with the time that they seemed to need.
    pub fn skipped(&self) -> &[(AnyLearner, Duration)] {
        &self.skipped
    }
}

/// Cross-validates `learners` on the same splits, and ranks them by accuracy, or by R² (by MSE if that is undefined).
///
/// A learner that fails is recorded and the others go on. It is an error if all fail, or if a setting is bad.
///
/// ```
/// use ml_catalog::ml_eval::StratifiedKFold;
/// use ml_catalog::{AnyLearner, compare, prelude::*};
///
/// let learners = [AnyLearner::parse("baseline")?, AnyLearner::parse("logistic")?];
/// let comparison = compare(&learners, &ml_core::datasets::iris(), StratifiedKFold::new(5), &Context::new())?;
/// assert_eq!(comparison.best().to_string(), "logistic");
/// # Ok::<(), ml_core::Error>(())
/// ```
pub fn compare(
    learners: &[AnyLearner],
    data: &Dataset<'_>,
    splitter: impl Splitter,
    context: &Context<'_>,
) -> Result<Comparison> {
    compare_within(learners, data, splitter, None, context)
}

/// As [`compare`], in about the time of `budget`, if there is one.
///
/// Each learner is timed on a few rows first. They then run from the quickest on, and one that will not fit into the
/// time that is left is skipped, as is one that is still reporting progress when a fifth more has passed. The first two
/// always run. So which learners are ranked depends on the machine, but their scores do not.
pub fn compare_within(
    learners: &[AnyLearner],
    data: &Dataset<'_>,
    splitter: impl Splitter,
    budget: Option<Duration>,
    context: &Context<'_>,
) -> Result<Comparison> {
    let (splits, begun, total) = (splitter.splits(data)?, Instant::now(), learners.len());
    let mut queue = Vec::new();
    for (k, learner) in learners.iter().enumerate() {
        context.progress(&format!("learner {learner}: timing"), 0, total, None)?;
        queue.push((
            budget.map_or(Duration::ZERO, |budget| forecast(learner, data, &splits, budget / 300)),
            k,
        ));
    }
    queue.sort_unstable();

    let (mut ranking, mut failures, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for (done, &(expected, k)) in queue.iter().enumerate() {
        let (learner, budget) = (&learners[k], budget.filter(|_| ranking.len() >= 2));
        context.progress(&format!("learner {learner}"), done, total, None)?;
        if budget.is_some_and(|budget| expected > budget.saturating_sub(begun.elapsed())) {
            skipped.push((learner.clone(), expected));
            continue;
        }
        let overdue = || budget.is_some_and(|budget| begun.elapsed() > budget.saturating_add(budget / 5));
        let watch = |p: &Progress<'_>| match context.progress(p.stage, p.done, p.total, p.objective) {
            Ok(()) if !overdue() => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        let (metrics, start) = (Scoring::usual(data.task()), Instant::now());
        match cross_validate_with(learner, data, &splits, metrics, &context.clone().with_observer(&watch)) {
            Ok(scores) => {
                ranking.push((k, Candidate { learner: learner.clone(), scores, elapsed: start.elapsed() }))
            }
            Err(error) if error.kind() == ErrorKind::Cancelled && overdue() => {
                skipped.push((learner.clone(), expected.max(start.elapsed())));
            }
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error.at(learner)),
            // Defaults that do not suit the data are no fault of the caller.
            Err(error) if error.kind() == ErrorKind::Setting && learner.to_string().contains('=') => {
                return Err(error.at(learner));
            }
            Err(error) => failures.push((learner.clone(), error)),
        }
    }
    context.progress("learner", total, total, None)?;
    ranking.sort_by_key(|&(k, _)| k);
    let ranking: Vec<Candidate> = ranking.into_iter().map(|(_, candidate)| candidate).collect();
    if ranking.is_empty() {
        let first = failures.into_iter().next().map(|(learner, error)| error.at(learner));
        return Err(
            first.unwrap_or_else(|| Error::data("there are no learners to compare; give at least one"))
        );
    }
    let defined = |metric: &Metric| ranking.iter().all(|candidate| candidate.scores.mean(*metric).is_some());
    let metric = Metric::usual(data.task(), false).into_iter().find(defined);
    let metric = metric.ok_or_else(|| {
        Error::unsupported(format!("{} has no measure to rank by; give a target", data.task()))
    })?;
    Comparison { metric, ranking, failures, skipped }.ranked_by(metric)
}
