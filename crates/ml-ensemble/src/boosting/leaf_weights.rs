//! The weights of the leaves when the rows have weights, and so their counts will not do.

use ml_trees::engine::LeafWeights;

use super::grower::{Grower, Grown};

/// Weights average 1. They are summed as whole multiples of its inverse, so that the shards do not change the sum.
const RESOLUTION: f64 = (1u64 << 30) as f64;

/// For the tree that `grower` has just `grown`. `weights` is `None` if they are all alike.
pub(super) fn of_latest_tree(grower: &Grower, grown: &Grown, weights: Option<&[f64]>) -> LeafWeights {
    let Some(weights) = weights else { return LeafWeights::new(&grown.tree, grown.sizes.iter().copied()) };
    let mut buffer = Vec::new();
    let weigh = |(leaf, &(node, _)): (usize, &(usize, f64))| {
        let mut sum = 0u128;
        for shard in &grower.shards {
            let rows = shard.sampled_rows(leaf, &mut buffer);
            sum += rows.map(|i| u128::from((weights[i] * RESOLUTION) as i64 as u64)).sum::<u128>();
        }
        (node, sum as f64 / RESOLUTION)
    };
    LeafWeights::new(&grown.tree, grown.sizes.iter().enumerate().map(weigh))
}
