//! Ranking learners on the same folds.

use std::time::Duration;

use ml_core::split::Splitter;
use ml_core::{Context, Dataset, ErrorKind, Fit, Result, Task};
use ml_eval::{Metric, Scoring, Search, Trials};

use crate::learner::BASELINE;
use crate::target_family::{skewed_family, specs_for};
use crate::{AnyLearner, Registry};

/// The order in which a budget is best spent: a quick answer or two, and then the likely winners.
const FOR_TALL_TABLES: &[&str] = &[
    BASELINE,
    "naive-bayes",
    "ridge",
    "logistic",
    "glm",
    "gradient-boosting",
    "symmetric-boosting",
    "tabular-net",
    "forest",
    "extra-trees",
    "lasso",
    "elastic-net",
    "tree",
    "mlp",
    "svc",
    "svr",
    "knn",
    "ols",
    "lda",
    "qda",
    "bayesian-linear",
    "gaussian-nb",
    "linear-svc",
];
/// With more columns than rows, linear models win most often.
const FOR_WIDE_TABLES: &[&str] = &[
    BASELINE,
    "logistic",
    "ridge",
    "lasso",
    "glm",
    "naive-bayes",
    "elastic-net",
    "forest",
    "extra-trees",
    "linear-svc",
    "svc",
    "svr",
    "knn",
    "gradient-boosting",
];

/// The learners worth trying on a `task`, the baseline among them, with default settings and no preparation.
pub fn suitable_learners(task: Task) -> Vec<AnyLearner> {
    Registry::builtin().suitable_learners(task)
}

/// The [`suitable_learners`] that can take the weights and storage of `data`, the likely winners first.
///
/// For a count, or an amount with a long right tail, a `glm` and a loss of `gradient-boosting` with a log link are among them.
pub fn learners_for(data: &Dataset<'_>) -> Vec<AnyLearner> {
    Registry::builtin().learners_for(data)
}

impl Registry {
    /// As [`learners_for`], among this registry's learners.
    pub fn learners_for(&self, data: &Dataset<'_>) -> Vec<AnyLearner> {
        let mut learners = self.suitable_learners(data.task());
        let specs = skewed_family(data).into_iter().flat_map(|family| specs_for(family, data));
        learners.extend(specs.filter_map(|spec| self.parse(&spec).ok()));
        in_likely_order(learners, data)
    }
}

fn in_likely_order(mut learners: Vec<AnyLearner>, data: &Dataset<'_>) -> Vec<AnyLearner> {
    learners.retain(|learner| {
        let can = learner.capabilities();
        (can.weights || data.weights().is_none()) && (can.sparse || !data.features().is_sparse())
    });
    let is_wide = data.features().is_sparse()
        || data.n_columns() > data.n_rows()
        || crate::preparation::has_text(data.features());
    let order = if is_wide { FOR_WIDE_TABLES } else { FOR_TALL_TABLES };
    learners.sort_by_cached_key(|learner| {
        order.iter().position(|name| learner.has_part(name)).unwrap_or(order.len())
    });
    learners
}

/// Whether `learner` is the baseline alone: without settings, and behind no step that could fail.
pub(crate) fn is_baseline(learner: &AnyLearner) -> bool {
    learner.has_part(BASELINE) && !learner.has_settings() && !learner.has_steps()
}

/// A [`Search`] among learners of the catalogue, one after the other, in which the baseline competes too.
///
/// Classifiers are ranked by log loss, which a rare class cannot hide from, and regressors by R² (by MSE if that is
/// undefined). A learner that lacks the probabilities which the metric needs competes calibrated. One that fails is
/// recorded and the others go on, unless a setting in its spec is at fault.
///
/// ```
/// use ml_catalog::ml_eval::{Metric, StratifiedKFold};
/// use ml_catalog::{AnyLearner, Compare, prelude::*};
///
/// let learners = [AnyLearner::parse("logistic")?, AnyLearner::parse("svc")?];
/// let trials = Compare::new(learners).run(&ml_core::datasets::iris(), StratifiedKFold::new(5), &Context::new())?;
/// assert_eq!(trials.all()[2].learner.to_string(), "svc:probability=true");
/// let expected = trials.expected(&Context::new())?;
/// assert!(expected.beats_baseline() == Some(true) && expected.score(Metric::Accuracy) > Some(0.9));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Compare {
    learners: Vec<AnyLearner>,
    scoring: Scoring,
    budget: Duration,
    reserve: f64,
}

impl Compare {
    /// A comparison of these `learners`, such as [`learners_for`] gives, in their order.
    pub fn new(learners: impl IntoIterator<Item = AnyLearner>) -> Self {
        let learners = learners.into_iter().collect();
        Self { learners, scoring: Scoring::from([]), budget: Duration::MAX, reserve: 0.0 }
    }

    /// Sets what is measured beside the usual metrics. The first decides.
    #[must_use]
    pub fn metric(self, metrics: impl Into<Scoring>) -> Self {
        Self { scoring: metrics.into(), ..self }
    }

    ml_core::setters! {
        /// As [`Search::budget`] (default: no limit).
        budget: Duration;
        /// As [`Search::reserve`].
        reserve: f64;
    }

    /// Cross-validates each learner on the splits of `splitter`.
    pub fn run(
        &self,
        data: &Dataset<'_>,
        splitter: impl Splitter,
        context: &Context<'_>,
    ) -> Result<Trials<AnyLearner>> {
        let mut scoring = self.scoring.clone().and_usual(data.task());
        if data.task() == Task::Classify {
            scoring = scoring.or_deciding_by(Metric::LogLoss);
        }
        let mut given = self.learners.clone();
        let baseline = given.iter().position(is_baseline);
        if baseline.is_none() {
            let offsets = given.first().map(|learner| learner.offsets.clone()).unwrap_or_default();
            given.insert(0, AnyLearner::parse(BASELINE)?.with_offsets(offsets));
        }
        let candidates = given.iter().map(|learner| learner.clone().for_scoring(&scoring));
        let trials = Search::new(candidates.collect::<Result<Vec<_>>>()?)
            .splitter(splitter.splits(data)?)
            .metric(scoring)
            .baseline(baseline.unwrap_or(0))
            .budget(self.budget)
            .reserve(self.reserve)
            .name(AnyLearner::to_string)
            .run(data, context)?;
        for (learner, trial) in given.iter().zip(trials.all()) {
            // Defaults that do not suit the data are no fault of the caller.
            if let Some(error) = trial.failure()
                && error.kind() == ErrorKind::Setting
                && learner.has_settings()
            {
                return Err(error.clone().at(learner));
            }
        }
        Ok(trials)
    }
}
