//! The choices among a tree's settings.

use std::fmt;

use ml_core::text::quoted;
use ml_core::{Dataset, Error, Label, Result, Task};
use serde::{Deserialize, Serialize};

/// The impurity that splits reduce.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Criterion {
    /// 1 − Σ p². The default for classes.
    Gini,
    /// −Σ p log₂ p, whose fall is the information gain (ID3).
    Entropy,
    /// As C4.5: each column offers its split of greatest information gain, and among those of at least average
    /// gain the one with the greatest gain over the entropy of its branch sizes wins.
    GainRatio,
    /// The variance; a leaf holds the mean. The default for real targets.
    SquaredError,
    /// The mean distance from the median, which a leaf holds.
    AbsoluteError,
}

impl Criterion {
    pub(crate) fn task(self) -> Task {
        if matches!(self, Self::SquaredError | Self::AbsoluteError) { Task::Regress } else { Task::Classify }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gini => "gini",
            Self::Entropy => "entropy",
            Self::GainRatio => "gain-ratio",
            Self::SquaredError => "squared-error",
            Self::AbsoluteError => "absolute-error",
        })
    }
}

/// How a categorical column is split. Numeric columns always split in two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Splits {
    /// Into two sets of categories (CART).
    #[default]
    Binary,
    /// Into a branch for each category in the node (ID3, C4.5).
    Multiway,
}

/// How many columns each node draws. Fractions round down, to at least one column.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MaxFeatures {
    /// Every column.
    All,
    /// The square root of their number.
    Sqrt,
    /// Its binary logarithm.
    Log2,
    /// This many, or all if there are fewer.
    Count(usize),
    /// This share, above 0 and at most 1.
    Fraction(f64),
}

impl MaxFeatures {
    /// How many of `n_columns` that is.
    pub fn of(self, n_columns: usize) -> Result<usize> {
        let count = match self {
            Self::All => n_columns,
            Self::Sqrt => n_columns.isqrt(),
            Self::Log2 => n_columns.max(1).ilog2() as usize,
            Self::Count(0) => return Err(Error::setting("max_features", 0, "at least 1")),
            Self::Count(count) => count,
            Self::Fraction(share) if share > 0.0 && share <= 1.0 => (share * n_columns as f64) as usize,
            Self::Fraction(share) => {
                return Err(Error::setting(
                    "max_features",
                    share,
                    "a count, or a share above 0 and at most 1",
                ));
            }
        };
        Ok(count.min(n_columns).max(1))
    }
}

/// Factors on the weights of each class's rows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ClassWeight {
    /// 1 for every class.
    #[default]
    Uniform,
    /// Such that the classes weigh the same, and together what they did before.
    Balanced,
    /// These positive factors, and 1 for the other classes.
    Given(Vec<(Label, f64)>),
}

impl ClassWeight {
    /// [`Given`](Self::Given) factors, by label.
    pub fn given<L: Into<Label>>(factors: impl IntoIterator<Item = (L, f64)>) -> Self {
        Self::Given(factors.into_iter().map(|(label, factor)| (label.into(), factor)).collect())
    }

    /// The factor for each class code of `data`; `None` if they are [`Uniform`](Self::Uniform).
    pub fn factors(&self, data: &Dataset<'_>) -> Result<Option<Vec<f64>>> {
        if *self == Self::Uniform {
            return Ok(None);
        }
        let labels =
            data.labels().map_err(|_| Error::setting("class_weight", "set", "left out in regression"))?;
        let totals = labels.class_totals(data.weights());
        let mut factors = vec![1.0; totals.len()];
        if let Self::Given(given) = self {
            for (label, factor) in given {
                if !(*factor > 0.0 && factor.is_finite()) {
                    let value = format!("{factor} for {}", quoted(&label.to_string()));
                    return Err(Error::setting("class_weight", value, "a finite number above 0"));
                }
                factors
                    [labels.classes().require(label).map_err(|e| e.at("setting `class_weight`"))? as usize] =
                    *factor;
            }
        } else {
            let each = data.total_weight() / totals.iter().filter(|&&total| total > 0.0).count() as f64;
            factors
                .iter_mut()
                .zip(&totals)
                .filter(|(_, total)| **total > 0.0)
                .for_each(|(f, total)| *f = each / total);
        }
        if !factors.iter().zip(totals).map(|(factor, total)| factor * total).sum::<f64>().is_finite() {
            return Err(Error::numerical("`class_weight` makes the weights overflow; scale them down"));
        }
        Ok(Some(factors))
    }
}

/// How a grown tree is cut back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pruning {
    /// Only by [`ccp_alpha`](crate::DecisionTree::ccp_alpha), if that is above 0.
    #[default]
    None,
    /// From the leaves up, every subtree that does no better than a leaf on the validation rows becomes one.
    ReducedError,
    /// By cost-complexity, with the α of least cross-validated error; of tied ones, the greatest.
    CrossValidated,
    /// By cost-complexity, with the greatest α whose cross-validated error is within a standard error of the least.
    OneStandardError,
}
