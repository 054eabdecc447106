//! Fitting on rows that are spread over partitions.
//!
//! A learner that implements [`FitPartitions`] has two sides. Its driver puts requests to the [`Partitions`] and merges
//! what they answer. Its other side answers a request from the [`Local`] rows of one partition. An [`Engine`] carries the
//! bytes between the two, and `ml_catalog::partitioned` chooses the learner by its spec.
//!
//! A request either asks or tells. What is told changes a partition and is logged, so a partition that was lost is rebuilt
//! from its rows by replaying the log. States merge in the order of the partitions, or in integers, so neither the
//! placement of the partitions nor the loss of a worker changes a bit of the model.

mod driver;
mod hold_out;
mod local;
mod sketch;
mod summary;
mod wire;

pub use driver::{Engine, Partitions};
pub use local::{Local, Replica, encode_replies};
use ml_core::{Context, Dataset, Fit, Result};
pub use sketch::{Run, Sketch};
pub use summary::{CategoryTotals, Summary};
pub use wire::{Reply, Request, State, garbled, require};

/// A learner or step that can be fitted without its rows being in one place.
pub trait FitPartitions: Fit {
    /// The driver: the model of the rows of all the `partitions`.
    fn fit_partitions(&self, partitions: &Partitions<'_>, context: &Context<'_>) -> Result<Self::Model>;

    /// The answer of one partition, which has at least one row. Only a request that was told may change what it keeps.
    ///
    /// A step must answer alike whatever its settings, since its partitions know only its name.
    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State>;

    /// Refuses any bad target among the `rows` of one partition, before steps make them lose their numbers.
    fn check_partition(&self, _rows: &Dataset<'_>) -> Result<()> {
        Ok(())
    }
}
