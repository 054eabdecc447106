//! Random forests and extra trees.

pub(crate) mod bootstrap;
mod describe;
mod distributions;
mod fit;
mod model;
mod out_of_bag;
mod partitioned;

use ml_core::Result;
use ml_core::settings::{InRange, Setting, Settings};
use ml_trees::engine::MAX_BINS;
use ml_trees::{ClassWeight, Criterion, DecisionTree, MaxFeatures, Splits};
pub use model::RandomForestModel;
pub use out_of_bag::OutOfBag;

/// The mean of many deep trees, each grown on a bootstrap sample and choosing among a few columns at each node.
///
/// Each member is a [`DecisionTree`], with its objective and its rules for categories and missing values. The forest
/// predicts the mean of their values or class probabilities; a tie goes to the first class. A bootstrap sample has as
/// many draws as there are rows, and takes rows in proportion to their weights.
///
/// ```
/// use ml_ensemble::{RandomForest, ml_core::generate, prelude::*};
///
/// // Only the first five of these ten columns bear on the target.
/// let model = RandomForest::new().trees(30).fit(&generate::friedman(500, 10, 1.0, 0)?)?;
/// assert!(model.importances()[..5].iter().sum::<f64>() > 0.9);
/// # Ok::<(), ml_ensemble::ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct RandomForest {
    /// The number of trees.
    #[setting(default = 100, range = at_least(1))]
    trees: usize,
    /// The columns that each node draws: all, sqrt, log2, a count or a fraction. `auto` is sqrt for classes and all
    /// for values.
    ///
    /// Of tied splits, that of the column drawn first wins.
    #[setting(into, none = "auto", range = positive(), search = linear(0.1, 0.9))]
    max_features: Option<MaxFeatures>,
    /// Whether each tree gets a bootstrap sample, and not every row.
    ///
    /// [`extra_trees`](Self::extra_trees) turns it off.
    #[setting(default = true)]
    bootstrap: bool,
    /// The size of a bootstrap sample as a fraction of the rows.
    #[setting(default = 1.0, range = positive().at_most(1))]
    max_samples: f64,
    /// Whether to score each training row by the trees that did not see it.
    #[setting(default = false)]
    out_of_bag: bool,
    /// The most bins that a large node divides a column into; `none` tries every threshold.
    ///
    /// Small nodes try every threshold in any case, and so do the forests that cannot use bins, such as extra trees.
    #[setting(default = MAX_BINS, range = at_least(2).at_most(MAX_BINS as f64))]
    max_bins: Option<usize>,
    #[setting(flatten)]
    tree: MemberTree,
}

/// The settings of each tree, of which a spec may give only [`Self::KEYS`].
#[derive(Clone, Debug, Default, PartialEq)]
struct MemberTree(DecisionTree);

impl MemberTree {
    const KEYS: [&str; 10] = [
        "criterion",
        "splits",
        "max_depth",
        "max_leaves",
        "min_samples_leaf",
        "min_samples_split",
        "count_rows",
        "min_weight_fraction_leaf",
        "min_impurity_decrease",
        "class_weight",
    ];
}

impl Settings for MemberTree {
    fn settings(&self) -> Vec<Setting> {
        self.0.settings().into_iter().filter(|setting| Self::KEYS.contains(&setting.key())).collect()
    }

    fn assign(&mut self, key: &str, text: &str) -> Result<bool> {
        if Self::KEYS.contains(&key) { self.0.assign(key, text) } else { Ok(false) }
    }
}

impl InRange for MemberTree {
    fn check_ranges(&self) -> Result<()> {
        self.0.check_ranges()
    }
}

macro_rules! tree_setters {
    ($($name:ident: $type:ty),*) => {$(
        #[doc = concat!("Sets [`DecisionTree::", stringify!($name), "`] for every tree.")]
        #[must_use]
        pub fn $name(self, $name: $type) -> Self {
            Self { tree: MemberTree(self.tree.0.$name($name)), ..self }
        }
    )*};
}

impl RandomForest {
    /// Breiman's forest of 100 unpruned trees.
    pub fn new() -> Self {
        Self::default()
    }

    /// Extremely randomised trees: each sees every row, and takes the best of one random split for each drawn column.
    pub fn extra_trees() -> Self {
        Self {
            tree: MemberTree(DecisionTree::new().random_splits(true)),
            bootstrap: false,
            ..Self::default()
        }
    }

    tree_setters!(
        criterion: impl Into<Option<Criterion>>,
        splits: Splits,
        max_depth: impl Into<Option<usize>>,
        max_leaves: impl Into<Option<usize>>,
        min_samples_leaf: usize,
        min_samples_split: usize,
        count_rows: bool,
        min_weight_fraction_leaf: f64,
        min_impurity_decrease: f64,
        class_weight: ClassWeight
    );
}
