//! A forest on partitions: the rows are shuffled, and each partition grows some of the trees on its own.
//!
//! So a tree sees a random part of the rows, as with `max_samples`. Trees that are grown to the end are as large as their
//! samples, which therefore have to fit in one machine anyway.

use ml_core::settings::InRange;
use ml_core::{Context, Error, Fit, Persist, Predict, Result, matrix_bytes};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, Summary, garbled, require};

use super::{RandomForest, RandomForestModel};

/// The size of a shuffled partition.
const PARTITION_BYTES: f64 = (64 << 20) as f64;
/// A partition is no random sample if some mean is this many standard errors from that of all the rows.
const MAX_STANDARD_ERRORS: f64 = 8.0;

/// For an engine that cannot shuffle.
fn require_alike(parts: &[Summary], all: &Summary) -> Result<()> {
    for part in parts {
        let pairs = part.columns.iter().zip(&all.columns).chain([(&part.target, &all.target)]);
        for (own, whole) in pairs {
            let error = whole.sd() * (all.greatest_weight / own.weight()).sqrt();
            if (own.mean() - whole.mean()).abs() > MAX_STANDARD_ERRORS * error && whole.sd() > 0.0 {
                return Err(Error::data(format!(
                    "partition {} differs from the others, and a forest grows each tree on one; shuffle the rows first",
                    part.number
                )));
            }
        }
    }
    Ok(())
}

impl FitPartitions for RandomForest {
    fn fit_partitions(
        &self,
        partitions: &Partitions<'_>,
        context: &Context<'_>,
    ) -> Result<RandomForestModel> {
        self.check_ranges()?;
        if self.out_of_bag {
            return Err(Error::setting("out_of_bag", true, "false on partitions"));
        }
        let outline = partitions.outline().admit("a forest", &self.capabilities())?;
        let all = partitions.summary()?;
        let n_wanted = (matrix_bytes(all.n_rows, outline.n_columns()) / PARTITION_BYTES).ceil() as usize;
        let is_shuffled = partitions.shuffle(n_wanted.max(2))?;
        let parts = partitions.summaries()?;
        if !is_shuffled {
            require_alike(&parts, &all)?;
        }
        // Each partition gets trees in proportion to its weight.
        let total: f64 = parts.iter().map(|part| part.weight).sum();
        let mut before = 0.0;
        let mut dealt = 0;
        let mut counts = Vec::new();
        for part in &parts {
            before += part.weight;
            let count =
                ((before / total * self.trees as f64).round() as usize).clamp(dealt, self.trees) - dealt;
            dealt += count;
            counts.extend((count > 0).then_some((part.number, count)));
        }
        let read = |bytes: Vec<u8>| {
            let forest =
                RandomForestModel::from_bytes(&bytes).map_err(|_| garbled("a forest cannot be read"))?;
            let suits =
                forest.schema() == outline.features().schema() && *forest.output() == outline.output();
            require(suits, "a forest has other columns or classes").map(|()| forest)
        };
        let mut forests = partitions.ask(&(context.seed(), counts))?.into_iter().map(read);
        let first = forests.next().ok_or_else(|| garbled("no partition has trees"))??;
        forests.try_fold(first, |all, forest| all.merge(forest?))
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        let (seed, counts): (u64, Vec<(usize, usize)>) = request.read()?;
        let Some(&(number, count)) = counts.iter().find(|own| own.0 == local.number()) else {
            return Ok(State::NOTHING);
        };
        let context = Context::new().with_seed(seed).member(number);
        State::of(&self.clone().trees(count).fit_with(local.rows()?, &context)?.to_bytes()?)
    }
}
