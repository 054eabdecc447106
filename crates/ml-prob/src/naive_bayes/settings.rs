//! What turns counts and moments into probabilities.

use ml_core::Result;
use ml_core::settings::{InRange, Settings};

use crate::priors::{ClassPriors, Priors};

/// The distribution of a column within each class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnModel {
    /// A normal.
    Gaussian,
    /// A table over the categories, or over the distinct values of a numeric column.
    Categorical,
    /// Whether the value is above the threshold.
    Bernoulli,
    /// A count. All such columns together form one multinomial.
    Multinomial,
}

#[derive(Clone, Debug, PartialEq, Settings)]
#[settings(group)]
pub(super) struct Smoothing {
    /// The pseudo-count added to every count; `auto` is 1, or the mean weight if that is less.
    ///
    /// At 0 the estimates are maximum likelihood. A whole count would swamp weights that sum to 1.
    #[setting(none = "auto", range = non_negative(), search = log(0.01, 10.0))]
    pub(super) alpha: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Settings)]
#[settings(group)]
pub(super) struct NumericColumns {
    /// The least variance within a class, as a fraction of the column's variance.
    #[setting(default = 1e-9, range = positive().below(1), search = log(1e-9, 0.1))]
    pub(super) variance_floor: f64,
    /// What is added to every variance, as a fraction of the largest of any column. Above 0, units matter.
    #[setting(default = 0.0, range = non_negative())]
    pub(super) variance_smoothing: f64,
    /// Whether the classes share each column's pooled variance, which makes the boundary linear.
    #[setting(default = false)]
    pub(super) shared_variance: bool,
    /// Whether a column of 0s and 1s gets a Bernoulli distribution in place of a normal.
    ///
    /// It must hold both values and no other. Models that are to be merged must agree on which columns those are.
    #[setting(default = false)]
    pub(super) indicators: bool,
}

#[derive(Clone, Debug, PartialEq, Settings)]
#[settings(group)]
pub(super) struct Binarization {
    /// Values above this count as present, and the others as absent.
    #[setting(default = 0.0, range = finite())]
    pub(super) threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Settings)]
#[settings(group)]
pub(super) struct Codes {
    /// Takes a numeric column for the codes 0, 1, … up to its greatest, and for at least this many. With `none` it has
    /// only the values that occur.
    ///
    /// A number then stands for its whole part. A code that no training row has gets the pseudo-count, and is not ignored.
    #[setting(range = at_least(1))]
    pub(super) min_codes: Option<usize>,
}

/// The settings of any of the five learners. Those that it lacks are at their defaults.
#[derive(Default)]
pub(super) struct LearnerSettings {
    pub(super) smoothing: Smoothing,
    pub(super) numeric: NumericColumns,
    pub(super) binarization: Binarization,
    pub(super) codes: Codes,
    pub(super) priors: ClassPriors,
}

impl LearnerSettings {
    pub(super) fn for_model(&self) -> ModelSettings {
        ModelSettings {
            alpha: self.smoothing.alpha.unwrap_or(1.0),
            variance_floor: self.numeric.variance_floor,
            variance_smoothing: self.numeric.variance_smoothing,
            shared_variance: self.numeric.shared_variance,
            threshold: self.binarization.threshold,
            min_codes: self.codes.min_codes,
            priors: self.priors.priors.clone(),
        }
    }
}

/// The settings that a model keeps, so that it can take in more data.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ModelSettings {
    pub(super) alpha: f64,
    pub(super) variance_floor: f64,
    pub(super) variance_smoothing: f64,
    pub(super) shared_variance: bool,
    pub(super) threshold: f64,
    pub(super) min_codes: Option<usize>,
    pub(super) priors: Priors,
}

impl ModelSettings {
    /// Checks settings that were read from a file.
    pub(super) fn check(&self) -> Result<()> {
        Smoothing::default().alpha(self.alpha).check_ranges()?;
        NumericColumns::default()
            .variance_floor(self.variance_floor)
            .variance_smoothing(self.variance_smoothing)
            .check_ranges()?;
        Binarization::default().threshold(self.threshold).check_ranges()?;
        Codes::default().min_codes(self.min_codes).check_ranges()?;
        self.priors.check()
    }
}
