//! How small a leaf, and a node that is split, may be.

use crate::DecisionTree;

/// The least size of a branch.
#[derive(Clone, Copy, Default)]
pub(super) struct MinSize {
    pub(super) weight: f64,
    /// 0 unless rows are counted apart from their weight. Each entry of a search must then be one row.
    pub(super) rows: usize,
}

impl MinSize {
    #[inline(always)]
    pub(super) fn admits(self, weight: f64, rows: usize) -> bool {
        weight >= self.weight && rows >= self.rows
    }

    #[inline(always)]
    pub(super) fn counts_rows(self) -> bool {
        self.rows > 0
    }
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) leaf: MinSize,
    pub(super) split: MinSize,
}

impl Limits {
    /// For a sample that counts as `size` rows of `row_weight` each. `slack` is the relative error of a sum of weights.
    pub(super) fn by_weight(settings: &DecisionTree, row_weight: f64, size: usize, slack: f64) -> Self {
        // A limit at its minimum is not applied, so that rows lighter than the mean can still be separated.
        let applied = |count: usize, least: usize| if count > least { count as f64 } else { 0.0 };
        let weight_of = |rows: f64| rows * row_weight * (1.0 - slack);
        let leaf = applied(settings.min_samples_leaf, 1).max(settings.min_weight_fraction_leaf * size as f64);
        let split = applied(settings.min_samples_split, 2).max(2.0 * leaf);
        Self {
            leaf: MinSize { weight: weight_of(leaf), rows: 0 },
            split: MinSize { weight: weight_of(split), rows: 0 },
        }
    }

    /// The same, where only `min_weight_fraction_leaf` is about weight.
    pub(super) fn by_rows(settings: &DecisionTree, row_weight: f64, size: usize, slack: f64) -> Self {
        let weight = settings.min_weight_fraction_leaf * size as f64 * row_weight * (1.0 - slack);
        let rows = if settings.min_samples_leaf > 1 { settings.min_samples_leaf } else { 0 };
        Self {
            leaf: MinSize { weight, rows },
            split: MinSize {
                weight: 2.0 * weight,
                rows: settings.min_samples_split.max(rows.saturating_mul(2)),
            },
        }
    }
}

impl DecisionTree {
    /// Whether a limit applies to the number of rows, apart from their weight.
    pub(super) fn limits_rows(&self) -> bool {
        self.count_rows && (self.min_samples_leaf > 1 || self.min_samples_split > 2)
    }
}
