//! Boosting on partitions. They keep their rows binned, and count histograms; the driver sums those and chooses the splits.
//!
//! The driver has the [`Grower`](super::grower::Grower) of one process, without rows. Histograms are integers, so with the
//! same bins the trees are the same.

mod counter;
mod driver;
mod kept;
mod rows;

pub(super) use counter::Counter;
use kept::Kept;
use ml_core::{Context, Dataset, Result};
use ml_linear::internal::family::{Question, Response};
use ml_partition::{FitPartitions, Local, Partitions, Request, State};
use serde::{Deserialize, Serialize};

use super::bins::Bins;
use super::histogram::Units;
use super::{GradientBoosting, GradientBoostingModel, Loss};

/// What every partition must know of all the rows.
#[derive(Clone, Serialize, Deserialize)]
struct Whole {
    bins: Vec<Bins>,
    loss: Loss,
    present: Vec<u32>,
    baseline: Vec<f64>,
    mean_weight: f64,
    /// Whether the weights of the training rows differ.
    is_weighted: bool,
    seed: u64,
}

/// Leaves have the numbers of the partitions, which also count the splits that were made ahead and not used.
#[derive(Serialize, Deserialize)]
enum Order {
    // These are told.
    Bin(Whole),
    Start {
        score: usize,
        units: Units,
    },
    Split {
        leaf: usize,
        column: usize,
        goes_left: Vec<bool>,
    },
    /// The step of each leaf.
    Finish(Vec<f64>),
    // These are asked.
    /// Before the rows are binned, for the baseline beside offsets.
    Constant(Question),
    /// The loss, Σ |gradient| and Σ hessian; then the loss and the weight of the validation rows.
    Sizes,
    Histograms(Vec<usize>),
    LeafWeights,
    GroupSums {
        score: usize,
        columns: Vec<usize>,
    },
}

impl FitPartitions for GradientBoosting {
    fn fit_partitions(
        &self,
        partitions: &Partitions<'_>,
        context: &Context<'_>,
    ) -> Result<GradientBoostingModel> {
        partitions.settle(driver::fit(self, partitions, context))
    }

    fn check_partition(&self, rows: &Dataset<'_>) -> Result<()> {
        let family = self.loss.and_then(Loss::log_family);
        family.map_or(Ok(()), |family| Response::new(family, self.power).check_target(rows, "loss"))
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        match request.read()? {
            Order::Constant(question) => {
                local.rows().map_or(Ok(State::NOTHING), |rows| question.answer_for_constant(rows))
            }
            Order::Bin(whole) => {
                let kept = Kept::new(self, &whole, local)?;
                let bytes = kept.bytes();
                local.replace_rows(kept, bytes);
                Ok(State::NOTHING)
            }
            order => local.kept::<Kept>()?.answer(order),
        }
    }
}
