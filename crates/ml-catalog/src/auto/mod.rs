//! An ensemble that is chosen for the table at hand.
//!
//! | file | job |
//! |---|---|
//! | `shape`, `cost`, `meter` | what the table is like, what members would cost, and what is left to spend |
//! | `portfolio`, `plan`, `search` | which members there are, how long each may run, and whose turn it is |
//! | `folds`, `screening`, `bagging`, `fold_model` | fitting a member on each fold |
//! | `criterion`, `selection`, `calibration`, `decision`, `combination` | what is learned from the held-out answers |
//! | `importance`, `bounds`, `outcome`, `model`, `describe` | the result |

mod bagging;
mod bounds;
mod calibration;
mod combination;
mod cost;
mod criterion;
mod decision;
mod describe;
mod fold_model;
mod folds;
mod graph;
mod importance;
mod meter;
mod model;
mod outcome;
mod plan;
mod portfolio;
mod screening;
mod search;
mod selection;
mod shape;
mod workers;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use ml_core::internal::text::quoted;
use ml_core::internal::weights::normalized;
use ml_core::settings::{InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Error, ErrorKind, Fit, Result, Task};
use ml_eval::{Metric, Scoring};
use ml_linear::OffsetColumns;
use ml_partition::Partitions;

use self::folds::{Folds, require_enough_to_judge};
use self::meter::Meter;
pub use self::model::{AutoModel, Member};
pub use self::outcome::AutoOutcome;
use self::search::Search;
use self::shape::Shape;
pub use self::workers::Workers;
pub(crate) use self::workers::{FoldFits, FoldOrder};
use crate::AnyLearner;
use crate::learner::AUTO;
use crate::mistakes::with_cost;
use crate::preparation::dense_if_narrow;

/// Fits a portfolio of learners on folds of a raw table, and returns the weighted mean that does best on held-out rows.
///
/// It obeys the weights, groups and times of the data. Without a `budget` the work follows from the table's shape, and the
/// model has the same bytes on any number of threads.
///
/// ```
/// use ml_catalog::{Auto, ml_eval::Metric, prelude::*};
///
/// let data = ml_core::datasets::penguins(); // with missing values and categories
/// let model = Auto::new().effort(0.2).fit(&data)?;
/// assert!(model.expected(Metric::Accuracy) > Some(0.97));
/// assert!((model.members().iter().map(|member| member.weight()).sum::<f64>() - 1.0).abs() < 1e-12);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Settings)]
pub struct Auto {
    /// The metric to do well on; `auto` is log_loss for classes and rmse for values.
    #[setting(none = "auto")]
    metric: Option<Metric>,
    /// The class that precision, recall and F1 are about; `auto` is the usual choice.
    #[setting(none = "auto", no_setter)]
    positive: Option<String>,
    /// The quantile of the pinball loss; `auto` is the median.
    #[setting(none = "auto", range = non_negative().at_most(1), no_setter)]
    quantile: Option<f64>,
    /// What mistakes cost, as `[CLASS=COST]/[TRUE:PREDICTED=COST]`. Others cost 1.
    #[setting(no_setter)]
    costs: Option<Vec<String>>,
    /// The seconds that the fit may take. With `none`, the work follows from the table's shape.
    #[setting(range = positive())]
    budget: Option<f64>,
    /// Without a budget, a factor on that work.
    #[setting(default = 1.0, range = positive())]
    effort: f64,
    /// The learners to choose among, as `[SPEC]/[SPEC]`; `auto` is the built-in portfolio.
    #[setting(none = "auto")]
    members: Option<Vec<AnyLearner>>,
    /// The column of exposures. Members then have a log link, and `auto` as the metric is poisson_deviance.
    #[setting(no_setter)]
    exposure: Option<String>,
    /// The column of offsets, which members add to their score.
    #[setting(no_setter)]
    offset: Option<String>,
    /// Steps to put in front of every member, as `[SPEC]`. They are fitted inside each fold.
    #[setting(none = "none")]
    steps: Option<AnyLearner>,
    /// What to measure, with the positive class, quantile and costs. Its first metric decides, unless `metric` is set.
    #[setting(no_key)]
    scoring: Option<Scoring>,
    /// A flag that, once it is set, ends the search with the best model so far.
    #[setting(no_key)]
    interrupt: Option<Arc<AtomicBool>>,
    /// Where to fit the folds of each member, if not in this process.
    #[setting(no_key)]
    workers: Option<Workers>,
}

impl Auto {
    /// The built-in portfolio, and no budget.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives every member an exposure or offset, as [`AnyLearner::with_offsets`] does. Only those with a link are tried.
    #[must_use]
    pub fn offsets(self, columns: OffsetColumns) -> Self {
        Self { exposure: columns.exposure, offset: columns.offset, ..self }
    }

    /// As [`fit_with`](Fit::fit_with), and also returns the held-out answers and what went wrong on the way.
    pub fn run<'a>(&self, data: &Dataset<'a>, context: &Context<'_>) -> Result<AutoOutcome<'a>> {
        self.run_since(Instant::now(), data, context)
    }

    /// As [`run`](Self::run), with a budget that `began` earlier.
    pub(crate) fn run_since<'a>(
        &self,
        began: Instant,
        data: &Dataset<'a>,
        context: &Context,
    ) -> Result<AutoOutcome<'a>> {
        self.check_ranges()?;
        let data = dense_if_narrow(&normalized(&data.admit(AUTO, &self.capabilities())?)?)?;
        data.features().require_no_infinity()?;
        require_enough_to_judge(&data)?;
        let scoring = self.scoring_for(&data)?;
        let shape = Shape::of(&data, OffsetColumns::new(self.exposure.as_deref(), self.offset.as_deref()))?;
        let meter = match self.budget {
            Some(budget) => Meter::of_time(began, budget, self.interrupt.clone()),
            None => Meter::of_work(&shape, self.effort, self.interrupt.clone()),
        };
        let mut engine = self.workers.as_ref().map(Workers::engine);
        let crew = engine.as_deref_mut().map(|engine| (engine.n_partitions(), Partitions::new(engine)));
        // From inside the pool, handing out many small tasks does not put this thread to sleep.
        let outcome = rayon::scope(|_| {
            let folds = Folds::plan(&data, &shape, meter.total_work(), context)?;
            let mut search = Search::new(folds, &shape, meter, &scoring, self.steps.as_ref(), context)?;
            if let Some((count, partitions)) = &crew
                && workers::send(partitions, *count, &search.folds.data)?
            {
                search.crew = Some(partitions);
            }
            match &self.members {
                Some(members) => search.run_given(members)?,
                None => search.run_portfolio()?,
            }
            if search.has_a_member() {
                return AutoOutcome::of(search, &scoring, context);
            }
            Err(match search.failures.into_iter().next() {
                Some((learner, error)) => error.at(format!("every member failed, {learner} first")),
                None if search.meter.is_interrupted() => {
                    Error::new(ErrorKind::Cancelled, "interrupted before any member was fitted")
                }
                None => Error::new(ErrorKind::Limit, "no member was fitted in time; raise `budget`"),
            })
        });
        match &crew {
            Some((_, partitions)) => partitions.settle(outcome),
            None => outcome,
        }
    }

    fn scoring_for(&self, data: &Dataset) -> Result<Scoring> {
        let usual = match data.task() {
            Task::Classify => Metric::LogLoss,
            _ if self.exposure.is_some() => Metric::PoissonDeviance,
            _ => Metric::Rmse,
        };
        let mut given = self.scoring.clone().unwrap_or_else(|| Scoring::from([]));
        if let Some(class) = &self.positive {
            given = given.positive(class.as_str());
        }
        if let Some(quantile) = self.quantile {
            given = given.quantile(quantile);
        }
        for item in self.costs.iter().flatten() {
            let refusal = || Error::setting("costs", quoted(item), "`CLASS=COST` or `TRUE:PREDICTED=COST`");
            let (mistake, cost) = item.rsplit_once('=').ok_or_else(refusal)?;
            let cost = cost.trim().parse().map_err(|_| refusal())?;
            given = with_cost(given, mistake, cost, data.labels()?.classes());
        }
        let scoring = match self.metric {
            Some(metric) => given.only(metric),
            None => given.or_deciding_by(usual),
        };
        scoring.and_usual(data.task()).for_data(data)
    }
}

impl Fit for Auto {
    type Model = AutoModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<AutoModel> {
        Ok(self.run(data, context)?.model)
    }

    fn capabilities(&self) -> Capabilities {
        let mut tasks = vec![Task::Classify, Task::Regress];
        tasks.retain(|&task| self.metric.is_none_or(|metric| metric.suits(task)));
        Capabilities::new(&tasks)
            .gaps(true)
            .categories(true)
            .text(true)
            .sparse(true)
            .weights(true)
            .probabilities(tasks.contains(&Task::Classify))
    }
}
