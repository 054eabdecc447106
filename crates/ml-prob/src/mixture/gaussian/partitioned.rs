//! EM on partitions: each gives the sums of its E step.

use ml_core::settings::InRange;
use ml_core::{Context, Fit, Matrix, Result, parallel};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, garbled, require};
use serde::{Deserialize, Serialize};

use super::component::Component;
use super::steps::GaussianSteps;
use super::{GaussianMixture, GaussianMixtureModel, NAME};
use crate::kmeans::lloyd;
use crate::partitioned::{Digest, Whole};

#[derive(Serialize, Deserialize)]
enum Pass {
    Digest(Digest),
    /// The weight, mean and covariance of each component, and whether a row belongs wholly to the nearest.
    Sums(Vec<(f64, Vec<f64>, Matrix)>, bool),
}

impl FitPartitions for GaussianMixture {
    fn fit_partitions(
        &self,
        partitions: &Partitions<'_>,
        context: &Context<'_>,
    ) -> Result<GaussianMixtureModel> {
        self.check_ranges()?;
        let outline = partitions.outline().admit(NAME, &self.capabilities())?;
        let mean_weight = partitions.summary()?.mean_weight();
        if !self.schedule.frequency_weights && mean_weight != 1.0 {
            partitions.reweigh(vec![1.0 / mean_weight]);
        }
        let _memory = self.reserve_covariances(partitions.summary()?.n_rows, outline.n_columns(), context)?;
        let whole = Whole::of(partitions, self.scaling())?;
        let request = Pass::Digest(Digest { count: self.size.components, seed: context.seed() });
        let digest = whole.merge(partitions.ask(&(&whole, request))?, NAME)?;
        let sums = |components: &[Component], is_hard: bool, length: usize| {
            let plain = components.iter().map(|own| (own.weight, own.mean.clone(), own.covariance.clone()));
            partitions.sum_or_nan(&(&whole, Pass::Sums(plain.collect(), is_hard)), length)
        };
        // An engine takes one request at a time, so the restarts take turns.
        partitions.settle(parallel::on_this_thread(|| self.climb(&outline, &digest, Some(&sums), context)))
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        let (whole, pass): (Whole, Pass) = request.read()?;
        let (plain, is_hard) = match pass {
            Pass::Digest(digest) => return whole.digest(&digest, local, NAME),
            Pass::Sums(plain, is_hard) => (plain, is_hard),
        };
        let points = whole.points(local.rows()?, NAME)?;
        let d = points.n_columns;
        let shape = [d, if self.covariance.is_matrix() { d } else { 1 }, d];
        let suits = plain.iter().all(|(_, mean, own)| [mean.len(), own.n_rows(), own.n_columns()] == shape);
        require(suits && !plain.is_empty(), "the components do not suit the columns")?;
        let components =
            plain.into_iter().map(|(weight, mean, own)| Component::new(weight, mean, own, false));
        let components =
            components.collect::<Option<Vec<_>>>().ok_or_else(|| garbled("a covariance is singular"))?;
        let centers = Matrix::from_fn(components.len(), d, |k, j| components[k].mean[j]);
        let nearest =
            is_hard.then(|| lloyd::run(&points, centers, 0, 0.0, 1.0, &Context::new())).transpose()?;
        let steps = GaussianSteps {
            points: &points,
            form: self.covariance,
            floor: self.schedule.variance_floor,
            remote: None,
        };
        State::of(&steps.summarise(&components, nearest.as_ref().map(|own| &own.labels[..])))
    }
}
