//! Histogram gradient boosting, a file for each stage.

mod accumulator;
pub(crate) mod bins;
mod booster;
mod bundles;
#[cfg(target_arch = "x86_64")]
mod byte_set;
mod categories;
mod describe;
mod few_rows;
mod fit;
mod grower;
mod histogram;
mod layout;
mod leaf_numbers;
mod leaf_weights;
mod limits;
mod loss;
mod model;
mod partition;
mod partitioned;
mod record;
mod scored;
mod shard;
mod siblings;
mod split;
mod sweep;
mod targets;
mod team;
mod validation;

pub use loss::Loss;
use ml_core::settings::Settings;
use ml_trees::{ClassWeight, MaxFeatures};
pub use model::GradientBoostingModel;

/// A sum of small trees, each a step down the [`Loss`] of those before it.
///
/// The score starts at the best constant. With G and H the weighted sums of the loss's first and second derivatives
/// over a leaf, each round grows a tree leaf by leaf, always making the split that adds most to Σ G² / (H + `l2`), and
/// adds `learning_rate` · −G / (H + `l2`) to the score. The absolute, Huber and quantile losses take H as the weight
/// and then set each leaf by a line search. More than two classes get a tree each in every round.
///
/// - **Numbers** are cut at the edges of at most `max_bins` bins of about equal weight.
/// - **Categories** each have a bin. They are sorted by their smoothed G / H, and a run of up to 32 from either end is
///   separated from the rest. Rare and unseen ones stay with the rest.
/// - **Missing values** take the side that gains most, or the heavier side if the node had none. In a categorical
///   column they are one more category.
/// - **Ties** go to the first column, then to missing values on the right, then to the lowest edge.
/// - **Weights** multiply the loss. `min_samples_leaf` counts rows, so their scale matters to the penalties alone.
/// - **Offsets** are added to a single score. [`Offset`](ml_linear::Offset) reads them from a column, and from new rows too.
///
/// ```
/// use ml_ensemble::{GradientBoosting, prelude::*};
///
/// // The mean is 5, and each round closes half of the distance that is left.
/// let data = Dataset::new(Features::from_column(&[1.0, 2.0]), &[1.0, 9.0])?;
/// let model = GradientBoosting::new().rounds(2).learning_rate(0.5).min_samples_leaf(1).fit(&data)?;
/// assert_eq!(model.predict(data.features())?.values()?, [2.0, 8.0]);
/// # Ok::<(), ml_ensemble::ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct GradientBoosting {
    /// The loss: log-loss for classes; squared-error, absolute-error, huber, quantile, poisson, gamma or tweedie for values.
    /// `auto` is log-loss or squared-error.
    #[setting(none = "auto")]
    loss: Option<Loss>,
    /// The level of the quantile loss, or the fraction of the residuals that the Huber loss squares.
    #[setting(default = 0.9, range = positive().below(1))]
    quantile: f64,
    /// For the Tweedie loss, the power of the mean that the variance follows: near 1 for counts, near 2 for amounts.
    #[setting(default = 1.5, range = above(1).below(2))]
    power: f64,
    /// The number of rounds.
    #[setting(default = 100, range = at_least(1), search = log(50, 1000))]
    rounds: usize,
    /// The factor on each tree.
    #[setting(default = 0.1, range = positive(), search = log(0.01, 0.3))]
    learning_rate: f64,
    /// The most leaves of a tree; `none` is no limit.
    #[setting(default = 31, range = at_least(2), search = log(4, 128))]
    max_leaves: Option<usize>,
    /// The most splits on the way to a leaf; `none` is no limit.
    #[setting(range = at_least(1))]
    max_depth: Option<usize>,
    /// The fewest rows in a leaf; `auto` is 20, or fewer on a small table.
    ///
    /// Rows count whatever their weights. `None` is 20 or an eighth of the rows, whichever is less, and is halved after
    /// each round until some tree has a split.
    #[setting(none = "auto", range = at_least(1), search = log(2, 100))]
    min_samples_leaf: Option<usize>,
    /// The fewest rows in a node that is split.
    #[setting(default = 2, range = at_least(2))]
    min_samples_split: usize,
    /// The penalty on the size of each leaf's step.
    ///
    /// It is the α of α |v| for a step v, so G is moved towards 0 by α. A line search ignores it.
    #[setting(default = 0.0, range = non_negative())]
    l1: f64,
    /// The penalty on the square of each leaf's step.
    ///
    /// It is the λ of ½ λ v² for a step v. A line search ignores it.
    #[setting(default = 0.0, range = non_negative())]
    l2: f64,
    /// The chance that a row takes part in a round, with its whole weight.
    #[setting(default = 1.0, range = positive().at_most(1), search = linear(0.5, 1))]
    subsample: f64,
    /// The columns that each node draws: all, sqrt, log2, a count or a fraction.
    #[setting(into, default = MaxFeatures::All, range = positive())]
    max_features: MaxFeatures,
    /// Whether a node tries only one threshold for each numeric column, drawn among the bins that it has.
    #[setting(default = false)]
    random_thresholds: bool,
    /// The most bins for the values of a numeric column.
    #[setting(default = 255, range = at_least(2).at_most(bins::MAX_BINS as f64))]
    max_bins: usize,
    /// Factors on the weights of each class: none, balanced, or a list such as `[yes=5,no=1]`.
    #[setting(default = ClassWeight::Uniform)]
    class_weight: ClassWeight,
    /// Whether to stop when the validation loss no longer falls.
    ///
    /// The rounds up to the last that lowered it are kept.
    #[setting(default = false)]
    early_stopping: bool,
    /// For how many rounds the validation loss may fail to fall.
    #[setting(default = 10, range = at_least(1))]
    patience: usize,
    /// The least fall of the validation loss that counts, relative to that loss.
    #[setting(default = 1e-7, range = non_negative().at_most(1))]
    tol: f64,
    /// The fraction of the rows held out for early stopping.
    ///
    /// None are held out if the [`Context`](ml_core::Context) has a validation set.
    #[setting(default = 0.1, range = positive().below(1))]
    validation_fraction: f64,
}

impl GradientBoosting {
    /// 100 rounds of trees with 31 leaves, at a rate of 0.1.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most leaves that the limits on leaves and depth allow.
    fn leaf_limit(&self) -> usize {
        let by_depth = self.max_depth.and_then(|depth| 1usize.checked_shl(depth.try_into().ok()?));
        self.max_leaves.into_iter().chain(by_depth).min().unwrap_or(usize::MAX)
    }
}
