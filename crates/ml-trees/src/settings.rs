//! The settings of a tree.

use ml_core::settings::{InRange, Settings};
use ml_core::{Error, Result, Task};

use crate::{ClassWeight, Criterion, MaxFeatures, Pruning, Splits};

/// A classification or regression tree, grown greedily from the root.
///
/// Each node takes the split that maximises W·I(node) − Σ Wᵦ·I(branch), where W is the weight of the rows and I the
/// [`Criterion`]. Unless a limit stops it, an impure node is split even at no gain, as XOR needs.
///
/// - **Numbers** are cut half way between two neighbouring values of the node; the threshold itself goes left.
/// - **Categories** are partitioned as [`Splits`] says. The best subset is found exactly for up to 8 categories, and
///   for any number with two classes or squared error if `min_samples_leaf` is 1. Otherwise it is the best cut of
///   the categories ordered by their mean, their median, or their fraction of each class in turn.
/// - **Missing values** take the branch that gains most, and may be separated from all other values. A missing value
///   or a category that a node did not see in training takes its heaviest branch.
/// - **Ties** (gains within 10⁻¹² of their scale) go to the first column, then to missing values on the right, then to
///   the lowest threshold. With `max_features` they go to the column drawn first. A tied leaf predicts the first class.
/// - **Weights** are relative: in the limits, a row of the mean weight counts as one, unless `count_rows` is set. Class
///   weights multiply them.
///
/// ```
/// use ml_trees::{Criterion, DecisionTree, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[1.0, 2.0, 3.0, 4.0, 5.0]), &[1.0, 2.0, 9.0, 20.0, 22.0])?;
/// let model = DecisionTree::stump().criterion(Criterion::AbsoluteError).fit(&data)?;
/// assert_eq!(model.predict(&Features::from_column(&[0.0, 9.0, f64::NAN]))?.values()?, [2.0, 21.0, 2.0]);
/// # Ok::<(), ml_trees::ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct DecisionTree {
    /// The impurity: gini, entropy or gain-ratio for classes, squared-error or absolute-error for values. `auto` is
    /// gini or squared-error.
    #[setting(none = "auto")]
    pub(crate) criterion: Option<Criterion>,
    /// How a categorical column is split: binary or multiway.
    #[setting(default = Splits::Binary)]
    pub(crate) splits: Splits,
    /// The most splits on the way to a leaf; `none` is no limit.
    #[setting(range = at_least(1), search = log(2, 32))]
    pub(crate) max_depth: Option<usize>,
    /// The most leaves, grown best first; `none` is no limit.
    #[setting(range = at_least(2))]
    pub(crate) max_leaves: Option<usize>,
    /// The fewest rows in a leaf.
    ///
    /// 1 admits any leaf, however light its rows.
    #[setting(default = 1, range = at_least(1), search = log(1, 50))]
    pub(crate) min_samples_leaf: usize,
    /// The fewest rows in a node that is split.
    ///
    /// 2 admits any node.
    #[setting(default = 2, range = at_least(2))]
    pub(crate) min_samples_split: usize,
    /// Whether `min_samples_leaf` and `min_samples_split` count distinct rows, whatever their weights.
    ///
    /// Otherwise they count weight, with a row of the mean weight as one, which is faster to search.
    #[setting(default = false)]
    pub(crate) count_rows: bool,
    /// The least weight of a leaf, as a fraction of the weight of all training rows.
    #[setting(default = 0.0, range = non_negative().at_most(0.5))]
    pub(crate) min_weight_fraction_leaf: f64,
    /// The least gain of a split, divided by the weight of all training rows.
    #[setting(default = 0.0, range = non_negative())]
    pub(crate) min_impurity_decrease: f64,
    /// For classes, the greatest p-value of a split in a chi-squared test; `none` makes no test.
    ///
    /// The test is Pearson's, of branch against class, and applies to the best split of each node.
    #[setting(range = positive().below(1))]
    pub(crate) significance: Option<f64>,
    /// The price of a leaf in cost-complexity pruning; 0 prunes nothing.
    ///
    /// The tree is pruned to the smallest subtree that minimises R + α·leaves, where R is the mean impurity of the
    /// training rows' leaves.
    #[setting(default = 0.0, range = non_negative())]
    pub(crate) ccp_alpha: f64,
    /// How the grown tree is cut back: none, reduced-error, cross-validated or one-standard-error.
    #[setting(default = Pruning::None)]
    pub(crate) pruning: Pruning,
    /// The folds of cross-validated pruning.
    #[setting(default = 5, range = at_least(2))]
    pub(crate) folds: usize,
    /// Whether to stop when the validation error rises.
    ///
    /// The tree then grows best first, and the smallest tree of least error so far is kept.
    #[setting(default = false)]
    pub(crate) early_stopping: bool,
    /// For how many splits in a row the validation error must be above its least.
    #[setting(default = 10, range = at_least(1))]
    pub(crate) patience: usize,
    /// The fraction of the rows held out for early stopping and reduced-error pruning.
    ///
    /// None are held out if the [`Context`](ml_core::Context) has a validation set.
    #[setting(default = 0.25, range = positive().below(1))]
    pub(crate) validation_fraction: f64,
    /// The columns that each node draws: all, sqrt, log2, a count or a fraction. `none` takes them all in order.
    ///
    /// A node draws more until one of them varies.
    #[setting(into, range = positive())]
    pub(crate) max_features: Option<MaxFeatures>,
    /// Whether to draw one threshold or subset for each column instead of searching, as extra trees do.
    #[setting(default = false)]
    pub(crate) random_splits: bool,
    /// Factors on the weights of each class: none, balanced, or a list such as `[yes=5,no=1]`.
    #[setting(default = ClassWeight::Uniform)]
    pub(crate) class_weight: ClassWeight,
}

impl DecisionTree {
    /// A tree that grows until its leaves are pure.
    pub fn new() -> Self {
        Self::default()
    }

    /// A tree of one split.
    pub fn stump() -> Self {
        Self::new().max_depth(1)
    }

    /// Checks every setting, and returns the criterion for `task`.
    pub(crate) fn check(&self, task: Task) -> Result<Criterion> {
        self.check_ranges()?;
        if self.ccp_alpha > 0.0 && self.cross_validates() {
            return Err(Error::setting("ccp_alpha", self.ccp_alpha, "0 when `pruning` chooses it"));
        }
        if let Some(level) = self.significance
            && task != Task::Classify
        {
            return Err(Error::setting("significance", level, "left out in regression"));
        }
        match self.criterion {
            Some(criterion) if criterion.task() == task => Ok(criterion),
            Some(criterion) => Err(Error::setting("criterion", criterion, format!("one for {task}"))),
            None if task == Task::Classify => Ok(Criterion::Gini),
            None => Ok(Criterion::SquaredError),
        }
    }

    pub(crate) fn cross_validates(&self) -> bool {
        matches!(self.pruning, Pruning::CrossValidated | Pruning::OneStandardError)
    }
}
