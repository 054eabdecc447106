//! Starting, iterating and stopping, which every mixture does alike.
//!
//! Dempster, Laird and Rubin (1977), "Maximum likelihood from incomplete data via the EM algorithm".

use ml_core::internal::weights;
use ml_core::settings::Settings;
use ml_core::{Context, Dataset, FitReport, Matrix, Result, StopReason};

use crate::Start;
use crate::kmeans::lloyd::{self, Clustering};
use crate::kmeans::{best_restart, seeding};
use crate::points::Points;

#[derive(Clone, Copy, Debug, PartialEq, Settings)]
#[settings(group)]
pub(super) struct MixtureSize {
    /// The number of components.
    #[setting(default = 2, range = at_least(1), search = linear(1, 10))]
    pub(super) components: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Settings)]
#[settings(group)]
pub(super) struct Schedule {
    /// The most iterations of each start.
    #[setting(default = 500, range = at_least(1))]
    pub(super) max_iter: usize,
    /// The gain in log likelihood per unit of weight below which the fit has converged; 0 runs every iteration.
    #[setting(default = 1e-6, range = non_negative())]
    pub(super) tol: f64,
    /// The number of independent starts, of which the most likely is kept.
    ///
    /// A tie goes to the first.
    #[setting(default = 1, range = at_least(1))]
    pub(super) restarts: usize,
    /// How each start partitions the rows: `kmeans++` runs k-means from such centres, and `random` gives each row to
    /// the nearest of some random rows.
    #[setting(default = Start::KMeansPlusPlus)]
    pub(super) start: Start,
    /// The least variance of a component, as a fraction of the variance of all the data.
    #[setting(default = 1e-9, range = positive().below(1))]
    pub(super) variance_floor: f64,
    /// Whether a row of weight w counts as w observations, and not as one.
    ///
    /// Otherwise the weights are scaled to average 1, so that the likelihood, AIC and BIC do not depend on their scale.
    #[setting(default = false)]
    pub(super) frequency_weights: bool,
}

/// The steps of EM for one kind of mixture.
pub(super) trait Steps: Sync {
    type Parameters: Send;
    type Summary;

    /// Where k-means starts, if the caller has said.
    fn seeds(&self) -> Option<&Matrix> {
        None
    }

    /// The mixture that a division of the rows suggests.
    fn begin(&self, clustering: &Clustering) -> Result<Self::Parameters>;

    /// The log likelihood per unit of weight, and each component's statistics, weighted by its responsibilities.
    fn expect(&self, parameters: &Self::Parameters) -> Result<(f64, Self::Summary)>;

    fn maximize(&self, previous: &Self::Parameters, summary: Self::Summary) -> Result<Self::Parameters>;

    /// The log likelihood of the data, from what `expect` returned.
    fn total(&self, mean: f64) -> f64;
}

impl Schedule {
    /// `data` with weights whose total is the number of observations.
    pub(super) fn observations<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        if self.frequency_weights { Ok(data.clone()) } else { weights::normalized(data) }
    }

    /// The most likely of the restarts. Its history is the log likelihood at the start and after each iteration.
    pub(super) fn run<S: Steps>(
        &self,
        components: usize,
        steps: &S,
        points: &Points,
        context: &Context<'_>,
    ) -> Result<(S::Parameters, FitReport)> {
        let restarts = if steps.seeds().is_some() { 1 } else { self.restarts };
        best_restart(restarts, |restart| {
            let rng = &mut context.rng(restart as u64);
            let seeds = match steps.seeds() {
                Some(given) => given.clone(),
                None => seeding::choose(points, components, self.start, "components", rng)?,
            };
            let rounds = if self.start == Start::Random && steps.seeds().is_none() { 0 } else { 100 };
            let mut parameters =
                steps.begin(&lloyd::run(points, seeds, rounds, 1e-4, 1.0, &Context::new())?)?;
            let mut history = Vec::new();
            let mut before = f64::NEG_INFINITY;
            loop {
                let (mean, summary) = steps.expect(&parameters)?;
                let done = history.len();
                history.push(steps.total(mean));
                context.progress("iteration", done, self.max_iter, Some(history[done]))?;
                let converged = self.tol > 0.0 && mean - before < self.tol;
                if converged || done == self.max_iter {
                    let stop = if converged { StopReason::Converged } else { StopReason::IterationLimit };
                    return Ok((-mean, (parameters, FitReport::new(stop, done, history))));
                }
                (parameters, before) = (steps.maximize(&parameters, summary)?, mean);
            }
        })
    }
}

/// The order of components by falling weight, where weights within rounding are equal.
pub(super) fn by_weight(a: f64, b: f64) -> std::cmp::Ordering {
    (b as f32).total_cmp(&(a as f32))
}
