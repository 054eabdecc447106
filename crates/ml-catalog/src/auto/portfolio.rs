//! The members that may be tried, as plain data.

use Feature::{Arithmetic, Crosses, Deviance, LogTarget, Phrases, Statistics};
use Learner::{Forest, Glm, Kernel, Lasso, Leafwise, Linear, Net, Symmetric};

/// Members of one family make like errors, and run at a like speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Leafwise,
    Symmetric,
    Net,
    Linear,
    Forest,
    Kernel,
    /// The user's own, and any other work.
    Given,
}

impl Family {
    pub(super) const COUNT: usize = Self::Given as usize + 1;
}

/// A learner, with the settings that decide its cost.
#[derive(Clone, Copy, Debug)]
pub(super) enum Learner {
    /// `gradient-boosting`. The plan raises `rate` if the rounds that it needs are too dear.
    Leafwise { leaves: usize, bins: usize, rate: f64 },
    /// `symmetric-boosting`, with the fraction of the `columns` that each tree draws.
    Symmetric { depth: usize, bins: usize, columns: f64, rate: f64 },
    /// `tabular-net`, which wants `length` times the epochs that the table needs of the first network.
    Net { width: usize, layers: usize, frequencies: usize, length: f64 },
    /// `logistic` with this `c`, or `ridge`.
    Linear { c: f64 },
    /// `logistic` with an L1 penalty and this `c`, or `lasso`.
    Lasso { c: f64 },
    /// `glm`, with a ridge penalty as strong as this many rows.
    Glm { strength: f64 },
    /// `extra-trees`.
    Forest { trees: usize },
    /// `svc` or `kernel-ridge`, with this cost of errors.
    Kernel { c: f64 },
}

impl Learner {
    pub(super) fn family(self) -> Family {
        match self {
            Self::Leafwise { .. } => Family::Leafwise,
            Self::Symmetric { .. } => Family::Symmetric,
            Self::Net { .. } => Family::Net,
            Self::Linear { .. } | Self::Lasso { .. } | Self::Glm { .. } => Family::Linear,
            Self::Forest { .. } => Family::Forest,
            Self::Kernel { .. } => Family::Kernel,
        }
    }
}

/// Generated features. Each applies only where the table has the columns, or the target, for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Feature {
    /// Target means of categories.
    Statistics,
    /// Target means of categories and of their crosses.
    Crosses,
    Arithmetic,
    LogTarget,
    /// The loss of the target's family. A recipe that has it is tried only where the table has a family.
    Deviance,
    /// Of free text, only the words and phrases, and not their fragments.
    Phrases,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Recipe {
    pub(super) learner: Learner,
    /// Further keys of its spec.
    pub(super) settings: &'static str,
    pub(super) features: &'static [Feature],
}

const fn recipe(learner: Learner, settings: &'static str, features: &'static [Feature]) -> Recipe {
    Recipe { learner, settings, features }
}

/// This many recipes are tried first, in their order. After them, each family's come in their order.
pub(super) const OPENING: usize = 4;

#[rustfmt::skip]
pub(super) const PORTFOLIO: &[Recipe] = &[
    recipe(Leafwise { leaves: 24, bins: 255, rate: 0.08 }, "max_features=0.5,l2=2", &[]),
    recipe(Linear { c: 0.3 }, "", &[]),
    recipe(Net { width: 128, layers: 2, frequencies: 8, length: 1.0 }, "", &[]),
    recipe(Symmetric { depth: 6, bins: 254, columns: 1.0, rate: 0.04 }, "l2=1", &[Statistics, Arithmetic]),

    recipe(Symmetric { depth: 3, bins: 64, columns: 0.5, rate: 0.04 }, "l2=1,split_noise=2", &[Arithmetic]),
    recipe(Symmetric { depth: 4, bins: 254, columns: 1.0, rate: 0.04 }, "l2=1", &[Crosses, LogTarget]),
    recipe(Symmetric { depth: 8, bins: 64, columns: 0.5, rate: 0.04 }, "l2=1,split_noise=2", &[]),
    recipe(Symmetric { depth: 6, bins: 254, columns: 1.0, rate: 0.03 }, "l2=1", &[]),
    recipe(Symmetric { depth: 2, bins: 64, columns: 0.5, rate: 0.06 }, "l2=5", &[Statistics]),
    recipe(Symmetric { depth: 7, bins: 128, columns: 0.3, rate: 0.03 }, "l2=8,split_noise=3", &[Arithmetic, LogTarget]),
    recipe(Symmetric { depth: 1, bins: 254, columns: 0.3, rate: 0.1 }, "l2=10", &[Statistics, Arithmetic]),

    recipe(Net { width: 128, layers: 2, frequencies: 16, length: 1.0 }, "frequency_scale=0.8", &[Arithmetic, LogTarget]),
    recipe(Net { width: 128, layers: 2, frequencies: 8, length: 2.5 }, "learning_rate=0.02", &[]),
    recipe(Net { width: 64, layers: 2, frequencies: 4, length: 0.7 }, "dropout=0.15", &[]),
    recipe(Net { width: 128, layers: 3, frequencies: 0, length: 2.0 }, "dropout=0.15,weight_decay=0.03", &[]),
    recipe(Net { width: 128, layers: 2, frequencies: 16, length: 1.5 }, "frequency_scale=1.5,dropout=0.15,weight_decay=0.05", &[Arithmetic]),
    recipe(Net { width: 256, layers: 1, frequencies: 0, length: 3.0 }, "learning_rate=0.03,dropout=0.4", &[LogTarget]),
    recipe(Net { width: 64, layers: 3, frequencies: 8, length: 2.0 }, "weight_decay=0.1,dropout=0", &[]),

    recipe(Leafwise { leaves: 40, bins: 255, rate: 0.03 }, "max_features=0.45,l2=0.5,random_thresholds=true,min_samples_leaf=3", &[Arithmetic]),
    recipe(Leafwise { leaves: 16, bins: 255, rate: 0.04 }, "max_features=0.5,min_samples_leaf=20,subsample=0.8", &[Deviance]),
    recipe(Leafwise { leaves: 100, bins: 127, rate: 0.03 }, "max_features=0.4,l2=1.5,random_thresholds=true,min_samples_leaf=10", &[Statistics, LogTarget]),
    recipe(Leafwise { leaves: 80, bins: 255, rate: 0.03 }, "max_features=0.5,l2=1,min_samples_leaf=3,subsample=0.9", &[]),
    recipe(Leafwise { leaves: 128, bins: 255, rate: 0.03 }, "max_features=0.6,l2=1,random_thresholds=true,min_samples_leaf=2,subsample=0.8", &[Arithmetic]),

    recipe(Linear { c: 0.3 }, "", &[Phrases]),
    recipe(Linear { c: 1.0 }, "", &[Arithmetic, LogTarget]),
    recipe(Glm { strength: 3.0 }, "", &[Deviance]),
    recipe(Lasso { c: 0.1 }, "", &[]),
    recipe(Linear { c: 3.0 }, "", &[]),
    recipe(Linear { c: 0.03 }, "", &[]),
    recipe(Forest { trees: 40 }, "min_samples_leaf=2", &[Statistics]),
    recipe(Kernel { c: 10.0 }, "gamma=0.01", &[Arithmetic, LogTarget]),
];

/// The members that can honour an exposure or offset.
#[rustfmt::skip]
pub(super) const WITH_OFFSETS: &[Recipe] = &[
    recipe(Leafwise { leaves: 16, bins: 255, rate: 0.06 }, "max_features=0.5,min_samples_leaf=20", &[Deviance]),
    recipe(Glm { strength: 1.0 }, "", &[Deviance]),
    recipe(Leafwise { leaves: 4, bins: 64, rate: 0.04 }, "max_features=0.5,subsample=0.8", &[Deviance]),
    recipe(Glm { strength: 30.0 }, "", &[Deviance]),

    recipe(Leafwise { leaves: 8, bins: 255, rate: 0.03 }, "max_features=0.5,random_thresholds=true,subsample=0.8", &[Deviance]),
    recipe(Leafwise { leaves: 2, bins: 64, rate: 0.1 }, "max_features=0.5,subsample=0.8", &[Deviance]),
    recipe(Leafwise { leaves: 48, bins: 255, rate: 0.03 }, "max_features=0.5,random_thresholds=true,min_samples_leaf=40", &[Deviance]),
    recipe(Glm { strength: 5.0 }, "l1_ratio=0.9", &[Deviance]),
];
