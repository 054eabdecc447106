//! What k-means and mixtures share on partitions: one frame for all the rows, and a digest of them to start from.
//!
//! Each partition clusters its own rows finely, and the driver seeds among the weighted centres, as in Guha et al.
//! (2003), "Clustering data streams". So a cluster that only one partition has is found too.

use std::collections::HashSet;

use ml_core::linalg::Moments;
use ml_core::{Context, Dataset, Features, Matrix, Result};
use ml_partition::{Local, Partitions, State, require};
use serde::{Deserialize, Serialize};

use crate::Start;
use crate::kmeans::{lloyd, seeding};
use crate::points::{Points, Scaling};

/// A partition's digest has twice as many centres as are wanted, and these.
const SPARE_CENTERS: usize = 16;
const DIGEST_ITERATIONS: usize = 3;

/// What every partition must know of all the rows.
#[derive(Serialize, Deserialize)]
pub(crate) struct Whole {
    moments: Vec<Moments>,
    weight: f64,
    scaling: Scaling,
}

/// The request for the digests that start `count` clusters.
#[derive(Serialize, Deserialize)]
pub(crate) struct Digest {
    pub(crate) count: usize,
    pub(crate) seed: u64,
}

impl Whole {
    pub(crate) fn of(partitions: &Partitions, scaling: Scaling) -> Result<Self> {
        let summary = partitions.summary()?;
        Ok(Self { moments: summary.columns.clone(), weight: summary.weight, scaling })
    }

    /// Some of the `rows`, in the frame of all.
    pub(crate) fn points(&self, rows: &Dataset, who: &str) -> Result<Points> {
        require(self.moments.len() == rows.n_columns(), "the moments do not suit the columns")?;
        Points::of_part(rows, &self.moments, self.weight, self.scaling, who, true)
    }

    /// The centres of all the `digests`, as weighted points.
    pub(crate) fn merge(&self, digests: Vec<(Matrix, Vec<f64>)>, who: &str) -> Result<Points> {
        let mut values = Vec::new();
        let mut weights = Vec::new();
        for (centers, own) in digests {
            let has_shape = centers.n_columns() == self.moments.len() && centers.n_rows() == own.len();
            require(has_shape && centers.is_finite(), "a digest does not suit the columns")?;
            values.extend(centers.into_vec());
            weights.extend(own);
        }
        require(!weights.is_empty(), "no partition has a digest")?;
        let centers = Features::from_row_major(&values, self.moments.len())?;
        self.points(&Dataset::unlabelled(centers).with_weights(weights)?, who)
    }

    /// The centres of the rows of `local` in their own units, and their weights.
    pub(crate) fn digest(&self, request: &Digest, local: &Local, who: &str) -> Result<State> {
        let points = self.points(local.rows()?, who)?;
        let wanted = request.count.saturating_mul(2).saturating_add(SPARE_CENTERS);
        let mut distinct = HashSet::new();
        for i in 0..points.n_rows {
            // Rows that differ by less than this may be at a squared distance of 0.
            distinct
                .insert(Vec::from_iter(points.row(i).iter().map(|&value| (value as f32 + 0.0).to_bits())));
            if distinct.len() == wanted {
                break;
            }
        }
        let context = Context::new().with_seed(request.seed);
        let rng = &mut context.member(local.number()).rng(0);
        let seeds = seeding::choose(&points, distinct.len(), Start::KMeansPlusPlus, "clusters", rng)?;
        let clustering = lloyd::run(&points, seeds, DIGEST_ITERATIONS, 0.0, 1.0, &context)?;
        let mut weights = vec![0.0; distinct.len()];
        for (i, &label) in clustering.labels.iter().enumerate() {
            weights[label as usize] += points.weight(i) * self.weight;
        }
        let filled = Vec::from_iter((0..weights.len()).filter(|&k| weights[k] > 0.0));
        let restored = |k: usize, j: usize| points.frame.restore(j, clustering.centers[(filled[k], j)]);
        weights.retain(|&weight| weight > 0.0);
        State::of(&(Matrix::from_fn(filled.len(), points.n_columns, restored), weights))
    }
}
