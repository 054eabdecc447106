//! k-means clustering.

pub(crate) mod lloyd;
mod long_rows;
mod model;
mod nearest;
mod partition;
mod partitioned;
pub(crate) mod seeding;

use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Classes, Context, Dataset, Fit, FitReport, Labels, Matrix, Result, Rng, Task, parallel,
};
pub use model::KMeansModel;
pub use seeding::Start;

use self::nearest::Centers;
use crate::points::Points;

const NAME: &str = "k-means";

/// k-means: the centres that minimise the inertia Σ wᵢ minₖ |xᵢ − cₖ|², by Lloyd's iteration from several starts.
///
/// A row equally near to several centres goes to the first. A cluster that loses all its rows moves to the row
/// farthest from its centre. Of equally good restarts the first is kept. Clusters are numbered in the order of
/// their centres' coordinates, or of the given `centers`. Data with fewer distinct rows than clusters are an error.
///
/// ```
/// use ml_prob::KMeans;
/// use ml_prob::prelude::*;
///
/// let data = Dataset::unlabelled(Features::from_column(&[11.0, 0.0, 9.0, 2.0]));
/// let model = KMeans::new().clusters(2).fit(&data)?;
/// assert_eq!((model.centers().as_slice(), model.inertia()), (&[1.0, 10.0][..], 4.0));
/// assert_eq!(model.predict(data.features())?.labels()?.codes(), [1, 0, 1, 0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct KMeans {
    /// The number of clusters.
    #[setting(default = 8, range = at_least(1))]
    clusters: usize,
    /// The number of independent starts, of which the one with the least inertia is kept.
    #[setting(default = 4, range = at_least(1))]
    restarts: usize,
    /// The most iterations of each start.
    #[setting(default = 300, range = at_least(1))]
    max_iter: usize,
    /// The total squared move of the centres that counts as converged, as a fraction of the columns' mean variance.
    /// At 0 the fit stops when no row changes cluster.
    #[setting(default = 1e-4, range = non_negative())]
    tol: f64,
    /// How the first centres are chosen: `kmeans++` or `random`.
    #[setting(default = Start::KMeansPlusPlus)]
    start: Start,
    /// The centres of the only start, as `[[0,0],[5,1]]`, in place of `clusters`, `restarts` and `start`.
    ///
    /// The clusters keep their order, and automatic preparation leaves the columns in their own units.
    #[setting(no_setter)]
    centers: Option<Matrix>,
}

impl KMeans {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts once, from these `centers`, one per row.
    #[must_use]
    pub fn centers(self, centers: Matrix) -> Self {
        Self { centers: Some(centers), ..self }
    }

    fn n_clusters(&self) -> usize {
        self.centers.as_ref().map_or(self.clusters, Matrix::n_rows)
    }

    fn n_starts(&self) -> usize {
        if self.centers.is_some() { 1 } else { self.restarts }
    }

    /// The first centres of a start, in the frame of the `points`.
    fn seeds(&self, points: &Points, rng: &mut Rng) -> Result<Matrix> {
        match &self.centers {
            Some(given) => seeding::given(points, given, "centers", rng),
            None => seeding::choose(points, self.clusters, self.start, "clusters", rng),
        }
    }

    /// The order in which the model numbers `centers`, and they in that order.
    fn numbered(&self, centers: &Matrix) -> Result<(Vec<usize>, Matrix)> {
        let mut order = Vec::from_iter(0..centers.n_rows());
        if self.centers.is_none() {
            order.sort_by(|&a, &b| by_coordinates(centers.row(a), centers.row(b)));
        }
        let values = Vec::from_iter(order.iter().flat_map(|&k| centers.row(k)).copied());
        Ok((order, Matrix::new(centers.n_rows(), centers.n_columns(), values)?))
    }

    /// The weight of the rows that the model of `run` puts in each cluster.
    fn sizes(&self, run: &lloyd::Clustering, points: &Points, weights: Option<&[f64]>) -> Result<Vec<f64>> {
        let (order, centers) = self.numbered(&run.centers)?;
        let mut numbers = vec![0; order.len()];
        (0..).zip(&order).for_each(|(number, &k)| numbers[k] = number);
        let mut labels = Vec::from_iter(run.labels.iter().map(|&k| numbers[k as usize]));
        // A tie goes to the first centre, which may now be another.
        let centers = Centers::new(&centers);
        run.tied.iter().for_each(|&i| labels[i] = centers.exactly(points.row(i)).index);
        Ok(Labels::from_codes(Classes::new(0..order.len()), labels)?.class_totals(weights))
    }

    /// From `centers` and a `report` in the frame of the `points`, which have the columns of `data`.
    fn model(
        &self,
        data: &Dataset,
        points: Points,
        centers: &Matrix,
        report: &FitReport,
    ) -> Result<KMeansModel> {
        let unit = inertia_unit(&points);
        let history: Vec<f64> = report.history().iter().map(|objective| objective * unit).collect();
        if !history.iter().all(|inertia| inertia.is_finite()) {
            return Err(data.features().non_finite_cause(NAME));
        }
        let (_, centers) = self.numbered(centers)?;
        let report = FitReport::new(report.stop_reason(), report.iterations(), history);
        KMeansModel::new(data.features().schema().clone(), points.frame, centers, report)
    }
}

/// The inertia that an objective of 1 stands for.
fn inertia_unit(points: &Points) -> f64 {
    points.total_weight * points.frame.scale[0] * points.frame.scale[0]
}

impl Fit for KMeans {
    type Model = KMeansModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<KMeansModel> {
        self.check_ranges()?;
        let data = data.admit(NAME, &self.capabilities())?;
        let _memory = Points::reserve(&data, context)?;
        let points = Points::for_clustering(&data, NAME)?;
        let unit = inertia_unit(&points);
        let (centers, report, sizes) = best_restart(self.n_starts(), |restart| {
            let centers = self.seeds(&points, &mut context.rng(restart as u64))?;
            let run = lloyd::run(&points, centers, self.max_iter, self.tol, unit, context)?;
            let sizes = self.sizes(&run, &points, data.weights())?;
            Ok((final_objective(&run.report), (run.centers, run.report, sizes)))
        })?;
        Ok(self.model(&data, points, &centers, &report)?.with_sizes(sizes))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Unsupervised]).weights(true).wants_scaling(self.centers.is_none())
    }
}

/// The last value in the history of `report`.
pub(crate) fn final_objective(report: &FitReport) -> f64 {
    report.history().last().copied().unwrap_or(f64::NAN)
}

/// The order of two points by their first coordinate that differs by more than rounding.
pub(crate) fn by_coordinates(a: &[f64], b: &[f64]) -> std::cmp::Ordering {
    let orders = a.iter().zip(b).map(|(&a, &b)| (a as f32 + 0.0).total_cmp(&(b as f32 + 0.0)));
    orders.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
}

fn clearly_lower(cost: f64, than: f64) -> bool {
    cost < than - 1e-12 * than.abs()
}

/// The index of the lowest of `costs`; of those within rounding of each other, the first.
pub(crate) fn first_lowest(costs: impl Iterator<Item = f64>) -> usize {
    costs
        .enumerate()
        .reduce(|best, next| if clearly_lower(next.1, best.1) { next } else { best })
        .map_or(0, |(k, _)| k)
}

/// The result with the lowest cost among `restarts` parallel runs (at least 1), by [`first_lowest`].
pub(crate) fn best_restart<T: Send>(
    restarts: usize,
    run: impl Fn(usize) -> Result<(f64, T)> + Sync + Send,
) -> Result<T> {
    let mut runs = Vec::new();
    // In batches, so that memory does not grow with the count.
    for batch in parallel::blocks(0..restarts, 64) {
        runs.extend(parallel::try_map(batch.len(), |k| run(batch.start + k))?);
        let best = runs.swap_remove(first_lowest(runs.iter().map(|run| run.0)));
        runs = vec![best];
    }
    Ok(runs.swap_remove(0).1)
}
