//! Ranking learners on the same folds.

use std::time::{Duration, Instant};

use ml_core::split::Splitter;
use ml_core::{Context, Dataset, Error, ErrorKind, Fit, Result, Task};
use ml_eval::{CrossValidation, Metric, cross_validate_with};

use crate::entry::Role;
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
}

impl Comparison {
    /// The measure that decides the ranking.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The learners, best first; on a tie, in the order given.
    pub fn ranking(&self) -> &[Candidate] {
        &self.ranking
    }

    /// The best learner, ready to be fitted on all the rows.
    pub fn best(&self) -> &AnyLearner {
        &self.ranking[0].learner
    }

    /// The learners that failed, and why.
    pub fn failures(&self) -> &[(AnyLearner, Error)] {
        &self.failures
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
    let splits = splitter.splits(data)?;
    let (mut ranking, mut failures) = (Vec::new(), Vec::new());
    for (done, learner) in learners.iter().enumerate() {
        let (metrics, start) =
            (Metric::usual(data.task(), learner.capabilities().probabilities), Instant::now());
        match cross_validate_with(learner, data, &splits, metrics, context) {
            Ok(scores) => {
                ranking.push(Candidate { learner: learner.clone(), scores, elapsed: start.elapsed() })
            }
            Err(error) if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Setting) => {
                return Err(error.at(learner));
            }
            Err(error) => failures.push((learner.clone(), error)),
        }
        context.progress("learner", done + 1, learners.len(), None)?;
    }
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
    let badness = |candidate: &Candidate| {
        candidate
            .scores
            .mean(metric)
            .map_or(f64::INFINITY, |m| if metric.higher_is_better() { -m } else { m })
    };
    ranking.sort_by(|a, b| badness(a).total_cmp(&badness(b)));
    Ok(Comparison { metric, ranking, failures })
}
