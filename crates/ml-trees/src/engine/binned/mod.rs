//! A faster grower for the common forest: Gini or squared error, numeric columns, rows counted in whole draws.
//!
//! It searches eight columns at once. A large node divides the ranks that it has into bins; a small one tries every
//! cut. Thresholds lie half way between neighbouring values of the node, and trees grow to purity, as in [`Grower`].

mod bins;
mod builder;
mod draws;
mod gini;
mod impurity;
mod lanes;
mod partition;
mod runs;
mod search;
mod sides;
mod table;
mod variance;

use ml_core::Rng;
use ml_core::linalg::max_abs;
use ml_core::parallel::blocks;
use ml_core::rand::Rng as _;

use self::draws::for_each_bit;
use self::gini::Gini;
use self::impurity::FEW_ROWS;
use self::lanes::{LANES, Lanes, Portable};
use self::table::{Sample, Table};
use self::variance::Variance;
use super::view::Response;
use super::{Grower, Member};
use crate::Criterion;

/// The most bins that a column has in a node.
pub const MAX_BINS: usize = 256;

/// Packed ranks and targets, from which any number of trees can be grown.
pub struct BinnedGrower<'a> {
    /// Its ranks have moved into `table`.
    ranked: Grower<'a>,
    table: Table,
    max_bins: usize,
    draws: usize,
    /// Whether a node finds its constant columns before it draws.
    looks_for_constants: bool,
    /// The weight of each class, at most 1.
    factors: Vec<f64>,
    /// The rows, sorted by class.
    by_class: Vec<u32>,
}

impl<'a> BinnedGrower<'a> {
    /// Whether the settings and the data of `grower` can be searched by bins, and gain by it.
    pub fn suits(grower: &Grower) -> bool {
        /// Sums of counts must fit 31 bits.
        const MAX_ROWS: usize = 1 << 29;
        /// Products of three weights must fit single precision.
        const LIGHTEST_CLASS: f64 = 1e-9;
        /// From here on it is faster to visit only the rare value of each indicator.
        const MANY_INDICATORS: usize = 128;
        let settings = &grower.settings;
        let n_indicators = grower.columns.iter().filter(|column| column.as_indicator().is_some()).count();
        matches!(grower.criterion, Criterion::Gini | Criterion::SquaredError)
            && !settings.random_splits
            && !settings.limits_rows()
            && settings.max_leaves.is_none()
            && settings.significance.is_none()
            && settings.min_impurity_decrease == 0.0
            && grower.x.n_rows() <= MAX_ROWS
            && u32::try_from(grower.x.n_rows() * grower.columns.len()).is_ok()
            && !grower.columns.iter().any(|column| column.categorical)
            && (grower.indicators.is_none() || n_indicators < MANY_INDICATORS)
            && class_factors(grower).iter().all(|&factor| factor >= LIGHTEST_CLASS)
    }

    /// Takes over a grower that it [suits](Self::suits). `max_bins` is from 2 to [`MAX_BINS`].
    pub fn new(mut ranked: Grower<'a>, max_bins: usize) -> Self {
        const FEW_VALUES: usize = 64;
        assert!(Self::suits(&ranked) && (2..=MAX_BINS).contains(&max_bins), "the grower cannot use bins");
        ranked.indicators = None;
        let table = Table::new(&mut ranked.columns, ranked.x.n_rows());
        let mut by_class = Vec::new();
        if let Response::Classes { codes, .. } = &ranked.response {
            by_class.extend(0..codes.len() as u32);
            by_class.sort_by_key(|&row| codes[row as usize]);
        }
        let draws = ranked.draws.unwrap_or(ranked.columns.len());
        let some_column_has =
            |most: usize| ranked.columns.iter().any(|column| (2..=most).contains(&column.n_ranks));
        // That pays if columns are often constant, and if a row is short beside the number of draws.
        let looks_for_constants = some_column_has(if draws > LANES { FEW_VALUES } else { 2 })
            && table.stride <= LANES.max(2 * draws);
        Self {
            factors: class_factors(&ranked),
            ranked,
            table,
            max_bins,
            draws,
            looks_for_constants,
            by_class,
        }
    }

    /// As [`Grower::grow_member`], for `counts` that are whole numbers and sum to `size`, at most the number of rows.
    pub fn grow_member(&self, counts: &[f64], size: usize, rng: Rng) -> Member {
        assert_eq!(counts.len(), self.ranked.x.n_rows(), "lengths differ");
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = ml_core::internal::linalg::avx2() {
            return simd.apart(
                #[inline(always)]
                || self.grow(simd, counts, size, rng),
            );
        }
        self.grow(Portable, counts, size, rng)
    }

    #[inline(always)]
    fn grow(&self, simd: impl Lanes, counts: &[f64], size: usize, mut rng: Rng) -> Member {
        let seed = rng.next_u64();
        match &self.ranked.response {
            Response::Values { values, unit } => {
                let samples = samples_of(|k| k, self.table.stride, counts, values);
                let (tree, importances, leaf_weights) =
                    builder::grow(simd, self, &mut Variance::new(*unit), samples, size, seed);
                Member { tree, importances, leaf_weights, ends: Vec::new(), probabilities: Vec::new() }
            }
            Response::Classes { codes, .. } => {
                let samples = samples_of(|k| self.by_class[k] as usize, self.table.stride, counts, codes);
                let mut gini = Gini::new(&self.factors, self.few_rows());
                let (tree, importances, leaf_weights) =
                    builder::grow(simd, self, &mut gini, samples, size, seed);
                Member { tree, importances, leaf_weights, ends: gini.ends, probabilities: gini.probabilities }
            }
        }
    }

    /// Up to this many rows, a node of classes tries them all. Bins pay sooner if they are few, and are then exact.
    fn few_rows(&self) -> usize {
        let most_bins = self.max_bins.min(FEW_ROWS);
        if self.ranked.columns.iter().all(|column| column.n_ranks <= most_bins) {
            FEW_ROWS / 2
        } else {
            FEW_ROWS
        }
    }

    /// The value of the row at `start` in `column`, where it has `rank`, if it is stored as a number.
    #[inline(always)]
    fn stored_value(&self, column: usize, start: u32, rank: u32) -> Option<&f64> {
        let listed = self.ranked.columns[column].values.get(rank as usize);
        listed.or_else(|| self.ranked.x.borrowed_column(column)?.get(start as usize / self.table.stride))
    }
}

/// Empty in regression.
fn class_factors(grower: &Grower) -> Vec<f64> {
    match (&grower.response, grower.class_weights()) {
        (Response::Values { .. }, _) => Vec::new(),
        (Response::Classes { count, .. }, None) => vec![1.0; *count],
        (_, Some(factors)) => {
            let heaviest = max_abs(factors);
            factors.iter().map(|factor| factor / heaviest).collect()
        }
    }
}

/// The rows that were drawn, in the order of `row_at`.
fn samples_of<T: Copy>(
    row_at: impl Fn(usize) -> usize,
    stride: usize,
    counts: &[f64],
    targets: &[T],
) -> Vec<Sample<T>> {
    let mut samples = Vec::with_capacity(counts.iter().filter(|&&count| count > 0.0).count());
    for group in blocks(0..counts.len(), u64::BITS as usize) {
        let drawn = group.clone().rev().fold(0, |bits, k| 2 * bits + u64::from(counts[row_at(k)] > 0.0));
        for_each_bit(drawn, |k| {
            let row = row_at(group.start + k);
            samples.push(Sample {
                start: (row * stride) as u32,
                count: counts[row] as u32,
                target: targets[row],
            });
        });
    }
    samples
}

#[cfg(test)]
mod tests {
    use ml_core::rand::RngExt;
    use ml_core::{Context, Dataset, Features, Matrix, Result, Target};

    use super::*;
    use crate::DecisionTree;

    #[test]
    fn every_instruction_set_grows_the_same_tree() -> Result<()> {
        const ROWS: usize = 600;
        let mut rng = Context::new().rng(0);
        let counts = Vec::from_iter((0..ROWS).map(|i| [0.0, 2.0, 1.0][i % 3]));
        for n_columns in [5, 70] {
            let x = Matrix::from_fn(ROWS, n_columns, |i, j| match j % 4 {
                3 if i % 7 == 0 => f64::NAN,
                kind => f64::from(rng.random_range(0..[2, 9, 5000, 40][kind])),
            });
            let values = Vec::from_iter((0..ROWS).map(|_| rng.random::<f64>()));
            let labels = Vec::from_iter((0..ROWS).map(|_| rng.random_range(0..4u32)));
            for target in [Target::from(values), Target::from(labels)] {
                let data = Dataset::new(Features::from(&x), target)?;
                let grower = BinnedGrower::new(Grower::new(&DecisionTree::new(), &data)?, MAX_BINS);
                let portable = grower.grow(Portable, &counts, ROWS, Context::new().rng(1));
                assert!(portable.tree.n_nodes() > 100);
                assert_eq!(grower.grow_member(&counts, ROWS, Context::new().rng(1)), portable);
            }
        }
        Ok(())
    }
}
