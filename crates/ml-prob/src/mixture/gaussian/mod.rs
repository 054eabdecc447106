//! Gaussian mixtures.

mod component;
mod given;
mod model;
mod partitioned;
mod steps;
mod widened;

use ml_core::settings::{Choice, InRange, Settings};
use ml_core::{
    Capabilities, Context, Dataset, Fit, Matrix, Reservation, Result, Task, matrix_bytes, validate,
};
pub use model::GaussianMixtureModel;
use serde::{Deserialize, Serialize};

use super::schedule::{MixtureSize, Schedule, by_weight, mixture_size_setters, schedule_setters};
use super::selection::{Candidate, select};
use super::{InformationCriterion, Selection};
use crate::Start;
use crate::kmeans::by_coordinates;
use crate::points::{Points, Scaling};

const NAME: &str = "a Gaussian mixture";

/// The form of the covariances of a [`GaussianMixture`].
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[non_exhaustive]
pub enum Covariance {
    /// Any matrix for each component.
    #[default]
    Full,
    /// A variance for each component and column.
    Diagonal,
    /// One matrix that all components share.
    Tied,
    /// One variance for each component.
    Spherical,
}

impl Covariance {
    fn is_matrix(self) -> bool {
        matches!(self, Self::Full | Self::Tied)
    }
}

/// A Gaussian mixture: climbs Σ wᵢ ln Σₖ πₖ N(xᵢ | μₖ, Σₖ) to a local maximum by EM.
///
/// With each column divided by its standard deviation (for the spherical form, by their root mean square), no
/// component's variance in any direction falls below `variance_floor`. Variances above the floor are not altered.
/// A component that loses all its weight keeps its last parameters. Components are numbered by falling weight, then
/// by their means, unless `start_means` are given. A tied prediction goes to the first. Fewer distinct rows than
/// components are an error.
///
/// ```
/// use ml_prob::GaussianMixture;
/// use ml_prob::prelude::*;
///
/// let data = Dataset::unlabelled(Features::from_column(&[-1.0, 1.0, 9.0, 11.0]));
/// let model = GaussianMixture::new().components(2).fit(&data)?;
/// assert!((model.means()[(1, 0)] - 10.0).abs() < 1e-9);
/// assert!((model.log_densities(&Features::from_column(&[100.0]))?[0] + 4051.6).abs() < 0.1);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct GaussianMixture {
    #[setting(flatten)]
    size: MixtureSize,
    /// The form of the covariances: `full`, `diagonal`, `tied` or `spherical`.
    #[setting(default = Covariance::Full)]
    covariance: Covariance,
    /// What is added to every variance, in the columns' own units.
    #[setting(default = 0.0, range = non_negative())]
    added_variance: f64,
    #[setting(flatten)]
    schedule: Schedule,
    #[setting(flatten)]
    given: given::GivenStart,
}

impl GaussianMixture {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    mixture_size_setters!(size);
    schedule_setters!(schedule);

    /// Starts once, from these `means`, one per row. The components keep their order.
    #[must_use]
    pub fn start_means(mut self, means: Matrix) -> Self {
        self.given.start_means = Some(means);
        self
    }

    /// Starts from these `weights`, which sum to 1.
    #[must_use]
    pub fn start_weights(mut self, weights: impl Into<Vec<f64>>) -> Self {
        self.given.start_weights = Some(weights.into());
        self
    }

    /// Starts from these `covariances`, one per row (a single row if tied): a matrix row by row, a diagonal, or a variance.
    #[must_use]
    pub fn start_covariances(mut self, covariances: Matrix) -> Self {
        self.given.start_covariances = Some(covariances);
        self
    }

    /// Fits each of `counts` components and keeps the best by `criterion`.
    pub fn select(
        &self,
        counts: impl IntoIterator<Item = usize>,
        criterion: InformationCriterion,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<Selection<GaussianMixtureModel>> {
        let needed = if self.covariance == Covariance::Full { data.n_columns() as f64 + 0.5 } else { 1.5 };
        select(counts, |count| {
            let model = self.clone().components(count).fit_with(data, context)?;
            let weights = model.weights();
            let total = self.schedule.observations(data)?.total_weight();
            let starved = model.collapsed().iter().any(|&k| weights[k] * total < needed);
            Ok(Candidate { score: model.criterion(criterion), starved, model })
        })
    }

    fn scaling(&self) -> Scaling {
        if self.covariance == Covariance::Spherical { Scaling::Common } else { Scaling::PerColumn }
    }

    /// EM from a start among the `points`, which have the columns of `data`.
    fn climb(
        &self,
        data: &Dataset,
        points: &Points,
        remote: Option<steps::RemoteSums>,
        context: &Context,
    ) -> Result<GaussianMixtureModel> {
        let form = self.covariance;
        let steps = steps::GaussianSteps { points, form, floor: self.schedule.variance_floor, remote };
        let steps = widened::Widened { steps, added_variance: self.added_variance };
        let steps = self.given.begin(self.size.components, steps, context)?;
        let (mut components, report) = self.schedule.run(self.size.components, &steps, points, context)?;
        if self.given.start_means.is_none() {
            components
                .sort_by(|a, b| by_weight(a.weight, b.weight).then_with(|| by_coordinates(&a.mean, &b.mean)));
        }
        let schema = data.features().schema().clone();
        let model = GaussianMixtureModel::new(
            schema,
            points.frame.clone(),
            form,
            components,
            points.total_weight,
            report,
        );
        if model.is_finite() { Ok(model) } else { Err(data.features().non_finite_cause(NAME)) }
    }

    fn reserve_covariances(&self, n_rows: usize, d: usize, context: &Context) -> Result<Reservation> {
        /// For each start: the last and the next covariances, their factors, and the sums on their way to a merge.
        const COPIES: f64 = 10.0;
        let components = self.size.components.min(n_rows);
        let (rows, remedy) = if self.covariance.is_matrix() {
            (components.saturating_mul(d), "use `covariance=diagonal`")
        } else {
            (components, "use fewer `components`")
        };
        let starts = self.schedule.restarts.min(rayon::current_num_threads()) as f64;
        let memory = context.reserve("the covariances", starts * COPIES * matrix_bytes(rows, d), remedy)?;
        validate::matrix_size("the covariances", rows, d, remedy)?;
        Ok(memory)
    }
}

impl Fit for GaussianMixture {
    type Model = GaussianMixtureModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<GaussianMixtureModel> {
        self.check_ranges()?;
        let data = self.schedule.observations(&data.admit(NAME, &self.capabilities())?)?;
        let _memory = (
            self.reserve_covariances(data.n_rows(), data.n_columns(), context)?,
            Points::reserve(&data, context)?,
        );
        self.climb(&data, &Points::new(&data, self.scaling(), NAME)?, None, context)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Unsupervised]).weights(true).probabilities(true)
    }
}
