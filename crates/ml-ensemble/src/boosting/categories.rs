//! How many rows a category needs before a split may name it.

use ml_core::internal::group_effects::GroupSums;

use super::bins::{BinnedColumn, Bins};
use super::bundles::Binned;
use super::scored::OneScore;

/// The support of a column, unless its categories are too small for that.
const USUAL_SUPPORT: usize = 10;
/// A node has only some of a category's rows, so the support is at most this fraction of a typical category.
const FRACTION_OF_TYPICAL: f64 = 0.25;

/// The rows that a category needs, by column.
///
/// A fixed number would make a column of many small categories useless, however well it predicts the target, and no
/// limit would let such a column fit noise. So there the gradients decide: a category needs as many rows as make its
/// mean half signal. Once the effects of a column are fitted, its support is the usual one again.
pub(super) struct Supports {
    /// The columns of small categories, each with its least support.
    adaptive: Vec<(usize, f64)>,
}

/// The number of rows of each category.
fn sizes(column: &BinnedColumn, n_rows: usize) -> Vec<usize> {
    let mut sizes = vec![0; column.bins.count() + 1];
    (0..n_rows).for_each(|row| sizes[column.codes.get(row)] += 1);
    // Missing values, however many, say nothing of the categories.
    sizes.pop();
    sizes
}

/// The size of the category that the median row is in, when rows are sorted by that size.
fn typical_size(mut sizes: Vec<usize>) -> usize {
    sizes.sort_unstable();
    let half = sizes.iter().sum::<usize>().div_ceil(2);
    let mut rows = 0;
    let reaches_half = |size: &usize| {
        rows += size;
        rows >= half
    };
    sizes.into_iter().find(reaches_half).unwrap_or(0)
}

impl Supports {
    pub(super) fn new(binned: &Binned) -> Self {
        let categorical =
            binned.columns.iter().enumerate().filter(|(_, c)| matches!(c.bins, Bins::Categories(_)));
        Self::of_sizes(categorical.map(|(j, column)| (j, sizes(column, binned.n_rows))))
    }

    /// From each categorical column, with the number of rows of each of its categories.
    pub(super) fn of_sizes(columns: impl Iterator<Item = (usize, Vec<usize>)>) -> Self {
        let least = |sizes| (FRACTION_OF_TYPICAL * typical_size(sizes) as f64).floor().max(1.0);
        let floors = columns.map(|(j, sizes)| (j, least(sizes)));
        Self { adaptive: floors.filter(|&(_, least)| least < USUAL_SUPPORT as f64).collect() }
    }

    /// The columns whose support follows the gradients.
    pub(super) fn adaptive_columns(&self) -> impl Iterator<Item = usize> {
        self.adaptive.iter().map(|own| own.0)
    }

    /// The supports for the next tree of `rows`, whose leaves have at least `min_rows`.
    pub(super) fn for_tree(&self, binned: &Binned, rows: &OneScore, min_rows: usize) -> Vec<f64> {
        let ratios = self.adaptive_columns().map(|j| group_sums(&binned.columns[j], rows).variance_ratio());
        self.given(binned, ratios, min_rows)
    }

    /// The same from the variance ratio of the [`group_sums`] of each adaptive column.
    pub(super) fn given(
        &self,
        binned: &Binned,
        ratios: impl IntoIterator<Item = f64>,
        min_rows: usize,
    ) -> Vec<f64> {
        let usual = USUAL_SUPPORT.min(min_rows) as f64;
        let mut supports = vec![usual; binned.columns.len()];
        for (&(j, least), ratio) in self.adaptive.iter().zip(ratios) {
            supports[j] = ratio.round().max(least).min(usual);
        }
        supports
    }
}

/// The gradients of `rows` by the bins of `column`.
pub(super) fn group_sums(column: &BinnedColumn, rows: &OneScore) -> GroupSums {
    let mut sums = GroupSums::new(column.bins.count() + 1);
    for (row, (gradient, &weight)) in rows.gradients.iter().zip(rows.weights).enumerate() {
        sums.add(column.codes.get(row), gradient / weight, weight);
    }
    sums
}
