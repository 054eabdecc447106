//! Choosing among learners by cross-validation.

use std::fmt;
use std::sync::Arc;

use ml_core::split::Splitter;
use ml_core::{Capabilities, Context, Dataset, Error, ErrorKind, Fit, Predict, Result, Rng, Task};

use crate::folds::{each, inner_folds};
use crate::{CrossValidation, Metric, Scoring, cross_validate_with};

/// Cross-validates candidate learners on the same splits, in parallel, and fits the best on all the rows.
///
/// The best has the best mean of the first metric; on a tie it is the earliest. A candidate that fails is recorded and
/// the others go on. A search is itself a learner, whose model is the winner's, so cross-validating a search is nested
/// cross-validation.
///
/// ```
/// use ml_eval::{Baseline, Calibrated, Metric, Search, prelude::*};
///
/// let search = Search::new([Calibrated::new(Baseline::new())]).vary([1, 3], Calibrated::folds);
/// let trials = search.metric(Metric::Brier).run(&ml_core::generate::moons(40, 0.1, 0)?, &Context::new())?;
/// assert!(trials.all()[0].scores.is_err()); // one fold is too few
/// assert_eq!(trials.best().learner, Calibrated::new(Baseline::new()).folds(3));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Search<L> {
    candidates: Vec<L>,
    splitter: Option<Arc<dyn Splitter + Send>>,
    scoring: Option<Scoring>,
}

impl<L> Search<L> {
    /// A search among these `candidates`.
    pub fn new(candidates: impl IntoIterator<Item = L>) -> Self {
        Self { candidates: candidates.into_iter().collect(), splitter: None, scoring: None }
    }

    /// A search among `count` candidates, each made by `draw` from a generator with this `seed`.
    pub fn random(count: usize, seed: u64, mut draw: impl FnMut(&mut Rng) -> L) -> Self {
        let mut rng = Context::new().with_seed(seed).rng(0);
        Self::new((0..count).map(|_| draw(&mut rng)))
    }

    /// Replaces each candidate by one for each of `values`. Several calls make a grid, the last varying fastest.
    #[must_use]
    pub fn vary<V: Clone>(self, values: impl IntoIterator<Item = V>, set: impl Fn(L, V) -> L) -> Self
    where
        L: Clone,
    {
        let values: Vec<V> = values.into_iter().collect();
        let pairs =
            self.candidates.iter().flat_map(|learner| values.iter().map(move |value| (learner, value)));
        Self {
            candidates: pairs.map(|(learner, value)| set(learner.clone(), value.clone())).collect(),
            ..self
        }
    }

    /// Sets the splits (default: 5 stratified folds, shuffled by the seed of the fit).
    #[must_use]
    pub fn splitter(self, splitter: impl Splitter + Send + 'static) -> Self {
        Self { splitter: Some(Arc::new(splitter)), ..self }
    }

    /// Sets what is measured (default: accuracy, mean squared error or subset accuracy). The first metric decides.
    #[must_use]
    pub fn metric(self, metrics: impl Into<Scoring>) -> Self {
        Self { scoring: Some(metrics.into()), ..self }
    }

    /// The candidates.
    pub fn candidates(&self) -> &[L] {
        &self.candidates
    }
}

impl<L: Fit<Model: Predict> + Clone> Search<L> {
    /// Cross-validates every candidate, reporting each "candidate", and fits none on all the rows.
    pub fn run(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Trials<L>> {
        if self.candidates.is_empty() {
            return Err(Error::setting("candidates", "empty", "at least one learner"));
        }
        let scoring = self.scoring.clone().unwrap_or_else(|| match data.task() {
            Task::Regress | Task::MultiOutput => Metric::Mse.into(),
            Task::MultiLabel => Metric::SubsetAccuracy.into(),
            _ => Metric::Accuracy.into(),
        });
        let metric = scoring.first()?;
        metric.require_task(data.task())?;
        let splits = match &self.splitter {
            Some(splitter) => splitter.splits(data)?,
            None => inner_folds(5, context).splits(data)?,
        };
        let all = each("candidate", self.candidates.len(), context, |k| {
            let learner = self.candidates[k].clone();
            match cross_validate_with(&learner, data, &splits, scoring.clone(), context) {
                Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
                scores => {
                    let mean = scores.as_ref().ok().and_then(|scores| scores.mean(metric));
                    Ok(Trial { learner, scores, mean })
                }
            }
        })?;
        let trials = Trials { metric, all };
        if trials.best().mean.is_some() {
            return Ok(trials);
        }
        Err(match &trials.all[0].scores {
            Err(error) if trials.all.iter().all(|trial| trial.scores.is_err()) => {
                error.clone().at("every candidate failed; the first")
            }
            _ => Error::data(format!(
                "`{metric}` is undefined on a fold of every candidate; choose another metric or fewer folds"
            )),
        })
    }
}

impl<L: Fit<Model: Predict> + Clone> Fit for Search<L> {
    type Model = L::Model;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<L::Model> {
        self.run(data, context)?.best().learner.fit_with(data, context)
    }

    /// What every candidate can take and give.
    fn capabilities(&self) -> Capabilities {
        let each: Vec<Capabilities> = self.candidates.iter().map(Fit::capabilities).collect();
        let all = |has: fn(&Capabilities) -> bool| each.iter().all(has);
        let tasks = each.iter().flat_map(Capabilities::tasks).filter(|&task| task != Task::Unsupervised);
        Capabilities::new(&tasks.filter(|&task| each.iter().all(|c| c.supports(task))).collect::<Vec<_>>())
            .gaps(all(|c| c.gaps))
            .categories(all(|c| c.categories))
            .sparse(all(|c| c.sparse))
            .weights(all(|c| c.weights))
            .probabilities(all(|c| c.probabilities))
            .wants_scaling(!all(|c| !c.wants_scaling))
    }
}

impl<L: fmt::Debug> fmt::Debug for Search<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Search");
        fields.field("candidates", &self.candidates).field("scoring", &self.scoring).finish_non_exhaustive()
    }
}

/// How one candidate did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trial<L> {
    /// The candidate.
    pub learner: L,
    /// Its scores, or why it failed.
    pub scores: Result<CrossValidation>,
    /// Its mean of the deciding metric, unless it failed or that is undefined on some fold.
    pub mean: Option<f64>,
}

/// The outcome of [`Search::run`].
#[derive(Clone, Debug, PartialEq)]
pub struct Trials<L> {
    metric: Metric,
    /// Never empty.
    all: Vec<Trial<L>>,
}

impl<L> Trials<L> {
    /// The deciding metric.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// Every trial, in the order of the candidates.
    pub fn all(&self) -> &[Trial<L>] {
        &self.all
    }

    /// Every trial, best first; those without a mean come last.
    pub fn ranking(&self) -> Vec<&Trial<L>> {
        let merit = |trial: &Trial<L>| trial.mean.map(|mean| self.metric.merit(mean));
        let mut ranking: Vec<&Trial<L>> = self.all.iter().collect();
        ranking.sort_by(|a, b| merit(b).partial_cmp(&merit(a)).unwrap_or(std::cmp::Ordering::Equal));
        ranking
    }

    /// The winner. Its score was selected for being high, so it flatters: nest the search for a fair estimate.
    pub fn best(&self) -> &Trial<L> {
        self.ranking()[0]
    }
}
