//! Exact search.
//!
//! Every method only rules rows out, by a cheap lower bound that allows for its own rounding. The rows that remain
//! are measured by the [`Distance`] itself, so all methods give the same neighbours with the same bits.

mod brute;
mod collector;
mod index;
mod projection;
mod proxy;
mod regions;
mod sketch;
mod sparse;
mod tree;
mod walk;

use std::cmp::Ordering;

use ml_core::internal::linalg::RowStore;
use ml_core::settings::{Choice, Settings};
use ml_core::{Capabilities, Context, Dataset, Features, Reservation, Result, Task, feature_bytes};
use serde::{Deserialize, Serialize};

pub(crate) use self::collector::Request;
pub use self::index::Index;
use crate::distance::Distance;
use crate::metric::Metric;

/// How neighbours are found. It changes the time, never the result.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[non_exhaustive]
pub enum Method {
    /// A k-d tree if trial searches show that it skips most rows, and otherwise brute force.
    #[default]
    Auto,
    /// Every row is considered, by tiled products where the distance allows.
    Brute,
    /// A k-d tree, for few columns. Not for the Hamming distance or a custom one.
    KdTree,
}

/// A stored row and its distance from a query. Neighbours are ordered by distance, and then by row.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Neighbor {
    /// The row's number in the indexed features.
    pub row: usize,
    /// The distance.
    pub distance: f64,
}

impl Ord for Neighbor {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.distance.total_cmp(&other.distance).then(self.row.cmp(&other.row))
    }
}

impl PartialOrd for Neighbor {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Neighbor {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Neighbor {}

/// The settings of an [`Index`].
///
/// ```
/// use ml_neighbors::{NeighborSearch, prelude::*};
///
/// let index = NeighborSearch::new().index(&Features::from_column(&[0.0, 1.0, 2.0, 3.0, 4.0]))?;
/// let found = index.nearest(&Features::from_column(&[2.0]), 4)?;
/// assert!(found[0].iter().map(|neighbor| neighbor.row).eq([2, 1, 3, 0]));
/// # Ok::<(), ml_neighbors::ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Settings)]
pub struct NeighborSearch {
    #[setting(flatten)]
    metric: Metric,
    /// How neighbours are found. Every method finds the same rows.
    #[setting(default = Method::Auto)]
    method: Method,
}

impl NeighborSearch {
    /// The Euclidean distance, with the method chosen automatically.
    pub fn new() -> Self {
        Self::default()
    }

    /// The distance between rows.
    ///
    /// Default: Euclidean.
    #[must_use]
    pub fn metric(mut self, metric: Distance) -> Self {
        self.metric = metric.into();
        self
    }

    /// An index over a copy of the rows of `x`.
    pub fn index(&self, x: &Features<'_>) -> Result<Index> {
        Dataset::unlabelled(x.clone()).admit(index::NAME, &self.capabilities(&[Task::Unsupervised]))?;
        self.index_for(index::NAME, x)
    }

    /// What a learner that searches this way can take.
    pub(crate) fn capabilities(&self, tasks: &[Task]) -> Capabilities {
        let hamming = matches!(self.metric.distance, Distance::Hamming);
        Capabilities::new(tasks).sparse(true).weights(true).categories(hamming).wants_scaling(!hamming)
    }

    /// As [`index`](Self::index), for features that the learner `who` has admitted.
    pub(crate) fn index_for(&self, who: &str, x: &Features<'_>) -> Result<Index> {
        let distance = self.metric.distance.checked()?;
        // With few columns, a tree or a tiled product beats any use of the zeros.
        let dense =
            matches!(distance, Distance::Custom(_)) || self.method == Method::KdTree || x.n_columns() <= 64;
        let rows = if dense { RowStore::dense(x)? } else { RowStore::new(x)? };
        let magnitude = index::magnitude(&rows);
        if !magnitude.is_finite() {
            return Err(x.non_finite_cause(who));
        }
        Index::new(x.schema().clone(), rows, magnitude, distance, self.method)
    }
}

/// The setters of a learner with a field `search: NeighborSearch`.
macro_rules! search_setters {
    () => {
        /// The distance between rows, as in [`NeighborSearch::metric`].
        #[must_use]
        pub fn metric(mut self, metric: $crate::Distance) -> Self {
            self.search = self.search.metric(metric);
            self
        }

        /// How neighbours are found, as in [`NeighborSearch::method`].
        #[must_use]
        pub fn method(mut self, method: $crate::Method) -> Self {
            self.search = self.search.method(method);
            self
        }
    };
}
pub(crate) use search_setters;

/// Reserves the memory of an index of `x`: the rows, and their copy in a tree or in tiles.
pub(crate) fn reserve_index(x: &Features<'_>, context: &Context<'_>) -> Result<Reservation> {
    context.reserve("the index of the rows", 2.0 * feature_bytes(x), "use fewer rows or columns")
}
