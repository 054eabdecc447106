//! The components that ensembles of trees are built from. Public for `ml-ensemble` only: they may change.
//!
//! A [`Grower`] ranks the columns once and then grows any number of trees on re-weighted rows. Each comes back as a
//! [`Grown`]: a compact [`Tree`] with a summary of every node. A [`BinnedGrower`] takes over from it for
//! the common forest. [`map_blocks`] sends new rows down trees.
//!
//! ```
//! use ml_trees::{DecisionTree, engine::Grower, prelude::*};
//!
//! let data = Dataset::new(Features::from_column(&[1.0, 2.0, 3.0]), &[10.0, 20.0, 60.0])?;
//! let grower = Grower::new(&DecisionTree::stump(), &data)?;
//! let tree = grower.grow_member(&[3.0, 1.0, 0.0], 4, Context::new().rng(0)).into_tree();
//! assert_eq!(tree.value(tree.leaf_of(&[3.0])), 20.0); // the third row was left out
//! # Ok::<(), ml_trees::ml_core::Error>(())
//! ```

mod arrange;
mod binned;
mod builder;
mod categories;
mod descent;
mod grower;
mod grown;
mod indicators;
mod leaf_weights;
mod limits;
mod member;
mod memo;
mod orders;
mod partition;
mod plain;
mod planes;
mod question;
mod ranked;
mod ranks;
mod search;
mod side;
mod tree;
mod two_sides;
mod view;
mod walk;
mod wire;

pub use binned::{BinnedGrower, MAX_BINS};
pub use grower::Grower;
pub use grown::{Grown, normalized};
pub use leaf_weights::LeafWeights;
pub use member::Member;
use ml_core::internal::weighted_quantile;
pub use question::Test;
pub use ranked::RankedTrees;
pub use ranks::midpoint;
pub use tree::Tree;
pub use two_sides::partition_in_two;
pub use walk::{Block, check_row, for_each_leaf, has_missing, map_blocks, map_runs};

/// The first `length` elements of a buffer that only ever grows. They are not cleared.
#[inline]
fn scratch<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}
