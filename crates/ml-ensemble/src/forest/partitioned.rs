//! A forest on partitions: the engine deals the rows anew, and each new partition grows some of the trees on its own.
//!
//! If each has all the rows, the forest is that of one process. Otherwise a tree sees a random part of them, as with
//! `max_samples`. Trees that are grown to the end are as large as their samples, which so have to fit in one machine anyway.

use std::ops::Range;

use ml_core::linalg::axpy;
use ml_core::settings::InRange;
use ml_core::{Context, Error, Fit, Persist, Predict, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, Summary, garbled, require};

use super::{RandomForest, RandomForestModel};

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
        let is_shuffled = partitions.shuffle(self.trees)?;
        let parts = partitions.summaries()?;
        if !is_shuffled {
            require_alike(&parts, &Summary::merged(&parts)?)?;
        }
        // Each partition gets trees in proportion to its weight.
        let total: f64 = parts.iter().map(|part| part.weight).sum();
        let mut before = 0.0;
        let mut dealt = 0;
        let mut shares = Vec::new();
        for part in &parts {
            before += part.weight;
            let end = ((before / total * self.trees as f64).round() as usize).clamp(dealt, self.trees);
            shares.extend((end > dealt).then_some((part.number, dealt..end)));
            dealt = end;
        }
        let read = |bytes: Vec<u8>| {
            let forest =
                RandomForestModel::from_bytes(&bytes).map_err(|_| garbled("a forest cannot be read"))?;
            let suits =
                forest.schema() == outline.features().schema() && *forest.output() == outline.output();
            require(suits, "a forest has other columns or classes").map(|()| forest)
        };
        let (files, importances): (Vec<Vec<u8>>, Vec<Vec<Vec<f64>>>) =
            partitions.ask::<(_, _)>(&(context.seed(), shares))?.into_iter().unzip();
        let mut forests = files.into_iter().map(read);
        let first = forests.next().ok_or_else(|| garbled("no partition has trees"))??;
        let mut forest = forests.try_fold(first, |all, forest| all.merge(forest?))?;
        // Tree by tree, so that the rounding does not depend on how they were shared out.
        forest.importances.fill(0.0);
        for own in importances.iter().flatten() {
            require(own.len() == forest.importances.len(), "the importances do not suit the columns")?;
            axpy(1.0, own, &mut forest.importances);
        }
        Ok(forest)
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        let (seed, shares): (u64, Vec<(usize, Range<usize>)>) = request.read()?;
        let Some((_, trees)) = shares.into_iter().find(|own| own.0 == local.number() && !own.1.is_empty())
        else {
            return Ok(State::NOTHING);
        };
        let mut importances = Vec::new();
        let context = Context::new().with_seed(seed);
        let forest =
            self.grow(local.rows()?, trees, &context, |own| importances.push(own.importances.clone()))?;
        State::of(&(forest.to_bytes()?, importances))
    }
}
