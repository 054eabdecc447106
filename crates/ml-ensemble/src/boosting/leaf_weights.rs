//! The weights of the leaves when the rows have weights, and so their counts will not do.

use ml_trees::engine::LeafWeights;

use super::grower::{Grower, Grown};
use super::shard::Shard;

/// Weights average 1. They are summed as whole multiples of its inverse, so that the shards do not change the sum.
const RESOLUTION: f64 = (1u64 << 30) as f64;

/// For the tree that `grower` has just `grown`. `weights` is `None` if they are all alike.
pub(super) fn of_latest_tree(grower: &Grower, grown: &Grown, weights: Option<&[f64]>) -> LeafWeights {
    let mut buffer = Vec::new();
    let weigh = |weights: &[f64]| {
        let of_leaf =
            |leaf| grower.shards.iter().map(|shard| whole_weight(shard, leaf, weights, &mut buffer)).sum();
        (0..grown.sizes.len()).map(of_leaf).collect()
    };
    of_tree(grown, weights.map(weigh))
}

/// The weight of the rows of `leaf` that `shard` has, in whole units.
pub(super) fn whole_weight(shard: &Shard, leaf: usize, weights: &[f64], buffer: &mut Vec<u32>) -> u128 {
    shard.sampled_rows(leaf, buffer).map(|i| u128::from((weights[i] * RESOLUTION) as i64 as u64)).sum()
}

/// From the [`whole_weight`] of each leaf, or else its number of rows.
pub(super) fn of_tree(grown: &Grown, weights: Option<Vec<u128>>) -> LeafWeights {
    let Some(weights) = weights else { return LeafWeights::new(&grown.tree, grown.sizes.iter().copied()) };
    let leaves = grown.sizes.iter().zip(weights).map(|(&(node, _), sum)| (node, sum as f64 / RESOLUTION));
    LeafWeights::new(&grown.tree, leaves)
}
