//! Standard errors that do not trust the model's variance.
//!
//! MacKinnon and White (1985), "Some heteroskedasticity-consistent covariance matrix estimators with improved finite sample
//! properties". A coefficient's variance is the sum of the squared influences of the rows, or of the clusters.

use std::ops::Range;

use ml_core::internal::linalg::Block;
use ml_core::linalg::axpy;
use ml_core::settings::Choice;
use ml_core::{Dataset, Error, Matrix, Message, Remedy, Result, parallel};
use serde::{Deserialize, Serialize};

/// A row whose leverage is this near 1 is fitted exactly whatever its target, and shows nothing of the noise.
const EXACT_LEVERAGE: f64 = 1e-9;

/// How standard errors are estimated, for n rows and p coefficients.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[non_exhaustive]
pub enum StandardErrors {
    /// From the model's own variance.
    Classical,
    /// From each row's squared residual, so that they hold whatever the variance.
    #[choice(name = "hc0")]
    Hc0,
    /// As `Hc0`, with the variances times n / (n − p).
    #[choice(name = "hc1")]
    Hc1,
    /// As `Hc0`, with each residual divided by 1 − its leverage. The safest choice for few rows.
    #[choice(name = "hc3")]
    Hc3,
    /// For rows that are correlated within their G [groups](Dataset::with_groups), with the variances times
    /// G / (G − 1) · (n − 1) / (n − p).
    Cluster,
}

impl StandardErrors {
    /// Refuses `data` that lack the groups which these errors need.
    pub(crate) fn check(self, data: &Dataset) -> Result<()> {
        match data.groups() {
            None if self == Self::Cluster => Err(Error::data(
                Message::from("clustered `errors` need the column of clusters; name it with ")
                    .and(Remedy::Group),
            )),
            Some(groups) if self == Self::Cluster && groups.iter().all(|&group| group == groups[0]) => Err(
                Error::data("clustered `errors` need at least two groups, and every row is in the same one"),
            ),
            _ => Ok(()),
        }
    }
}

/// What some rows do to the coefficients.
pub(crate) struct Influence {
    /// For each row, the inverse Hessian times its weighted gradient.
    pub(crate) values: Matrix,
    /// For each row, the diagonal of the hat matrix.
    pub(crate) leverages: Vec<f64>,
}

/// Robust standard errors of a fit to `data`, which have passed [`StandardErrors::check`] and outnumber the coefficients.
pub(crate) struct Sandwich<'a> {
    pub(crate) kind: StandardErrors,
    pub(crate) data: &'a Dataset<'a>,
    pub(crate) frequency_weights: bool,
    pub(crate) n_coefficients: usize,
}

impl Sandwich<'_> {
    /// One for each of the `width` columns of the `influence`, which gets at most a block of rows at a time.
    pub(crate) fn standard_errors(
        &self,
        width: usize,
        influence: impl Fn(&[usize]) -> Result<Influence> + Sync,
    ) -> Result<Vec<f64>> {
        let groups = self.data.groups().filter(|_| self.kind == StandardErrors::Cluster);
        let is_joined = |a: usize, b: usize| groups.is_some_and(|groups| groups[a] == groups[b]);
        let mut order = Vec::from_iter(0..self.data.n_rows());
        if let Some(groups) = groups {
            order.sort_by_key(|&i| groups[i]);
        }
        let n = order.len();
        // Where each cluster, or else each row, starts in that order.
        let starts = Vec::from_iter((0..=n).filter(|&k| k % n == 0 || !is_joined(order[k - 1], order[k])));
        let n_clusters = starts.len() - 1;

        let of_clusters = |clusters: Range<usize>| {
            let mut variances = vec![0.0; width];
            let mut total = vec![0.0; width];
            for places in parallel::blocks(starts[clusters.start]..starts[clusters.end], Block::ROWS) {
                let Influence { values, leverages } = influence(&order[places.clone()])?;
                for ((k, values), leverage) in places.zip(values.rows()).zip(leverages) {
                    axpy(self.row_factor(order[k], leverage), values, &mut total);
                    if k + 1 == n || !is_joined(order[k], order[k + 1]) {
                        variances.iter_mut().zip(&total).for_each(|(variance, sum)| *variance += sum * sum);
                        total.fill(0.0);
                    }
                }
            }
            Ok(variances)
        };
        let merge = |left: Result<Vec<f64>>, right: Result<Vec<f64>>| {
            let mut sums = left?;
            axpy(1.0, &right?, &mut sums);
            Ok(sums)
        };
        let n_pieces = n.div_ceil(Block::ROWS).min(32);
        let variances = parallel::reduce(n_clusters, n_clusters.div_ceil(n_pieces), of_clusters, merge)?;
        let correction = self.correction(n_clusters as f64);
        Ok(variances.iter().map(|variance| (correction * variance).sqrt()).collect())
    }

    /// A row that stands for w observations has w times the influence and leverage of each.
    fn row_factor(&self, row: usize, leverage: f64) -> f64 {
        let count = self.data.weights().filter(|_| self.frequency_weights).map_or(1.0, |all| all[row]);
        let slack = 1.0 - leverage / count;
        match self.kind {
            StandardErrors::Cluster => 1.0,
            StandardErrors::Hc3 if slack.abs() < EXACT_LEVERAGE => 0.0,
            StandardErrors::Hc3 => 1.0 / (count.sqrt() * slack),
            _ => 1.0 / count.sqrt(),
        }
    }

    fn correction(&self, n_clusters: f64) -> f64 {
        let n = if self.frequency_weights { self.data.total_weight() } else { self.data.n_rows() as f64 };
        let freedom = n - self.n_coefficients as f64;
        match self.kind {
            StandardErrors::Hc1 => n / freedom,
            StandardErrors::Cluster => n_clusters / (n_clusters - 1.0) * (n - 1.0) / freedom,
            _ => 1.0,
        }
    }
}
