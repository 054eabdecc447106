//! Judging clusterings, and choosing among their settings, with no target.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, Instant};

use ml_core::internal::text::quoted;
use ml_core::{Context, Dataset, Error, ErrorKind, Fit, Predict, Result, Task, Transform};
use ml_prob::GaussianMixtureModel;
use ml_prob::mixture::InformationCriterion;

use super::budget::Budget;
use super::grid::Grid;
use super::note::Note;
use super::options::Workflow;
use super::problem::Problem;
use super::search::GRID_STREAM;
use super::source::Source;
use crate::{AnyLearner, AnyModel};

/// The silhouette is exact up to this many rows. On a wide table it takes fewer, so that the pairs have about
/// `MAX_DIFFERENCES` differences.
const SILHOUETTE_ROWS: (usize, usize) = (1000, 5000);
const MAX_DIFFERENCES: usize = 1_000_000_000;

/// What ranks clusterings. It parses from its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClusterCriterion {
    /// The [silhouette](ml_eval::silhouette()), in the columns as the learner sees them. Higher is better.
    Silhouette,
    /// The Bayesian information criterion of a mixture. Lower is better.
    Bic,
    /// Akaike's information criterion of a mixture. Lower is better.
    Aic,
}

impl ClusterCriterion {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Silhouette => "silhouette",
            Self::Bic => "bic",
            Self::Aic => "aic",
        }
    }
}

impl fmt::Display for ClusterCriterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for ClusterCriterion {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        [Self::Silhouette, Self::Bic, Self::Aic].into_iter().find(|own| own.name() == name).ok_or_else(|| {
            misuse(format!("{} does not measure clusters; choose silhouette, bic or aic", quoted(name)))
        })
    }
}

fn misuse(message: String) -> Error {
    Error::new(ErrorKind::Setting, message)
}

pub(super) fn finds_clusters(model: &AnyModel) -> bool {
    // The description of a mixture is large, since it has a full covariance matrix for each component.
    model.downcast::<GaussianMixtureModel>().is_some()
        || (!model.is_step() && model.describe().has_clusters())
}

/// The silhouette of the clusters that `model` finds in `data`, on a sample if the rows are many.
pub(super) fn silhouette_of(model: &AnyModel, data: &Dataset, context: &Context) -> Result<Option<f64>> {
    let clustered = data.with_features(model.transform(data.features())?)?;
    let clustered = clustered.with_target(model.predict(data.features())?)?;
    let affordable = (MAX_DIFFERENCES / clustered.n_columns().max(1)).isqrt();
    ml_eval::silhouette(&clustered, affordable.clamp(SILHOUETTE_ROWS.0, SILHOUETTE_ROWS.1), context)
}

/// One combination of settings, fitted on all the rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClusterTrial {
    /// The learner, with its preparation.
    pub learner: AnyLearner,
    /// The silhouette, and for a mixture BIC and AIC. One cluster has no silhouette.
    pub scores: Vec<(ClusterCriterion, Option<f64>)>,
    /// Whether a component of a mixture is at its variance floor. That inflates the likelihood, so by BIC or AIC such a
    /// fit ranks after the others.
    pub is_collapsed: bool,
}

impl ClusterTrial {
    fn of(learner: &AnyLearner, model: &AnyModel, data: &Dataset, context: &Context) -> Result<Self> {
        let mut scores = vec![(ClusterCriterion::Silhouette, silhouette_of(model, data, context)?)];
        let mixture = model.downcast::<GaussianMixtureModel>();
        if let Some(mixture) = mixture {
            scores.push((ClusterCriterion::Bic, Some(mixture.criterion(InformationCriterion::Bic))));
            scores.push((ClusterCriterion::Aic, Some(mixture.criterion(InformationCriterion::Aic))));
        }
        let is_collapsed = mixture.is_some_and(|own| !own.collapsed().is_empty());
        Ok(Self { learner: learner.clone(), scores, is_collapsed })
    }

    /// The value of `criterion`, if it has one.
    pub fn score(&self, criterion: ClusterCriterion) -> Option<f64> {
        self.scores.iter().find(|own| own.0 == criterion)?.1
    }

    /// Lower is better.
    fn rank_key(&self, criterion: ClusterCriterion) -> (bool, f64) {
        match (self.score(criterion), criterion) {
            (None, _) => (true, f64::INFINITY),
            (Some(score), ClusterCriterion::Silhouette) => (false, -score),
            (Some(score), _) => (self.is_collapsed, score),
        }
    }
}

/// The outcome of [`Workflow::tune_clusters`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClusterRanking {
    /// What decides.
    pub criterion: ClusterCriterion,
    /// The combinations that were fitted, best first. There is at least one. A tie goes to the earlier in the grid.
    pub trials: Vec<ClusterTrial>,
    /// The model of the best.
    pub model: AnyModel,
    /// The wall-clock time of the trials.
    pub elapsed: Duration,
    /// What was decided or doubted on the way, and the combinations that failed or were skipped.
    pub notes: Vec<Note>,
}

impl Workflow {
    /// Fits a `learner` of clusters on all the rows with each combination of settings in `grid`, and ranks them by
    /// `criterion`: by default BIC for a mixture, and otherwise the silhouette. It needs no target.
    ///
    /// ```
    /// use ml_catalog::{AnyLearner, Workflow, prelude::*, workflow::Grid};
    ///
    /// let table = Table::new().with_numeric("x", [0.0, 0.1, 5.0, 5.1, 9.9, 10.0])?;
    /// let grid = Grid::new().vary("clusters", "2,3,4");
    /// let ranking = Workflow::new().tune_clusters(&AnyLearner::parse("kmeans")?, &grid, None, table, &Context::new())?;
    /// assert_eq!(ranking.trials[0].learner.to_string(), "kmeans:clusters=3");
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn tune_clusters(
        &self,
        learner: &AnyLearner,
        grid: &Grid,
        criterion: Option<ClusterCriterion>,
        source: impl Into<Source>,
        context: &Context<'_>,
    ) -> Result<ClusterRanking> {
        let budget = Budget::start(self.budget);
        let pipeline = self.pipeline(learner)?;
        let no_clusters = || misuse(format!("{learner} finds no clusters; choose `kmeans` or `gmm`"));
        if !pipeline.capabilities().supports(Task::Unsupervised) {
            return Err(no_clusters());
        }
        let criterion = match (criterion, pipeline.has_part("gmm")) {
            (None, true) => ClusterCriterion::Bic,
            (None | Some(ClusterCriterion::Silhouette), _) => ClusterCriterion::Silhouette,
            (Some(criterion), true) => criterion,
            (Some(criterion), false) => {
                return Err(misuse(format!(
                    "{learner} has no likelihood for {criterion}; rank it by silhouette"
                )));
            }
        };
        let pipelines = grid.candidates(&pipeline, self, &mut context.rng(GRID_STREAM))?;
        let mut log = self.new_log();
        let Problem { data, .. } = Problem::load(self, source.into(), &pipelines, &mut log)?;

        let start = Instant::now();
        let mut trials: Vec<ClusterTrial> = Vec::new();
        let mut best = None;
        let mut failures = Vec::new();
        let mut longest = Duration::ZERO;
        for (k, pipeline) in pipelines.iter().enumerate() {
            if best.is_some() && budget.remaining() <= longest {
                log.add(Note::Skipped(pipelines[k..].to_vec()));
                break;
            }
            let began = Instant::now();
            let model = match self.columns.fit(pipeline, &data, context) {
                Err(error) if !matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Setting) => {
                    failures.push((pipeline.clone(), error));
                    continue;
                }
                outcome => outcome?,
            };
            if !finds_clusters(&model) {
                return Err(no_clusters());
            }
            log.check_convergence(pipeline, model.report());
            let trial = ClusterTrial::of(pipeline, &model, &data, context)?;
            let place =
                trials.partition_point(|other| other.rank_key(criterion) <= trial.rank_key(criterion));
            trials.insert(place, trial);
            if place == 0 {
                best = Some(model);
            }
            longest = longest.max(began.elapsed());
        }
        // A grid is never empty, so without a model something failed.
        let Some(model) = best else { return Err(failures.swap_remove(0).1) };
        log.extend(failures.into_iter().map(|(learner, error)| Note::Failed { learner, error }));
        Ok(ClusterRanking { criterion, trials, model, elapsed: start.elapsed(), notes: log.into_notes() })
    }
}
