//! Means for the training rows, each from other rows alone.
//!
//! All rows shrink towards one prior, since a prior for each fold would name the fold. Sums are only ever added: the
//! rounding error of a total less a fold depends on that fold's targets, and a tree can split on a last digit.

use ml_core::rand::seq::SliceRandom;
use ml_core::split::{Split, inner_folds};
use ml_core::{Context, Dataset, Result};

/// Σ w, Σ w y and Σ w y².
type Sums = [f64; 3];
const NO_ROWS: Sums = [0.0; 3];

fn add(sums: &mut Sums, more: Sums) {
    sums.iter_mut().zip(more).for_each(|(sum, term)| *sum += term);
}

/// One column's levels with one column of the response.
pub(super) struct Rows<'a> {
    pub(super) codes: &'a [u32],
    pub(super) n_levels: usize,
    pub(super) target: &'a [f64],
    pub(super) weights: &'a [f64],
    pub(super) prior: f64,
    pub(super) smoothing: f64,
    /// The variance of all rows, if a level's smoothing is to be scaled by its own variance over that.
    pub(super) variance: Option<f64>,
    /// The offset and factor of the result.
    pub(super) units: (f64, f64),
}

impl Rows<'_> {
    #[inline]
    fn level(&self, i: usize) -> usize {
        self.codes[i] as usize
    }

    #[inline]
    fn term(&self, i: usize) -> Sums {
        let weighted = self.weights[i] * self.target[i];
        [self.weights[i], weighted, weighted * self.target[i]]
    }

    #[inline]
    fn mean(&self, [weight, sum, squares]: Sums) -> f64 {
        let smoothing = match self.variance {
            Some(whole) if whole > 0.0 => {
                self.smoothing * (squares / weight - (sum / weight).powi(2)).max(0.0) / whole
            }
            _ => self.smoothing,
        };
        let effect = if weight > 0.0 { (sum - weight * self.prior) / (weight + smoothing) } else { 0.0 };
        self.units.0 + self.units.1 * (self.prior + effect)
    }

    fn sums_of(&self, rows: impl IntoIterator<Item = usize>) -> Vec<Sums> {
        let mut sums = vec![NO_ROWS; self.n_levels];
        rows.into_iter().for_each(|i| add(&mut sums[self.level(i)], self.term(i)));
        sums
    }

    /// Each level's mean over all of its rows, for new rows.
    pub(super) fn table(&self) -> Vec<f64> {
        self.sums_of(0..self.codes.len()).into_iter().map(|sums| self.mean(sums)).collect()
    }
}

/// Which rows each row learns from. A row that is not listed gets the prior, as those of weight 0 do.
pub(super) enum Plan {
    /// Each row with its fold. It learns from all the others.
    Folds { rows: Vec<(usize, usize)>, n_folds: usize },
    /// The test rows of each split learn from its training rows.
    Splits(Vec<Split>),
    /// Rows with their keys, in order. A row learns from those before it that have another key (Prokhorenkova et al.,
    /// 2018).
    Ordered(Vec<(usize, f64)>),
}

impl Plan {
    pub(super) fn new(data: &Dataset, folds: usize, ordered: bool, context: &Context) -> Result<Self> {
        let counted: Vec<usize> =
            (0..data.n_rows()).filter(|&i| data.weights().is_none_or(|weights| weights[i] > 0.0)).collect();
        let n = counted.len();
        if n < 2 {
            return Ok(Self::Splits(Vec::new()));
        }
        let data = if n == data.n_rows() { data.clone() } else { data.select_rows(&counted)? };
        // A seed of its own keeps these folds apart from those that the learner makes.
        let context = context.member(0);
        if ordered && let Some(order) = ordering(&data, &context) {
            return Ok(Self::Ordered(order.into_iter().map(|(i, key)| (counted[i], key)).collect()));
        }
        let splits = inner_folds(&data, folds, &context)?;
        let is_partition = splits.iter().all(|split| split.train().len() + split.test().len() == n)
            && splits.iter().map(|split| split.test().len()).sum::<usize>() == n;
        if !is_partition {
            let in_data = |rows: &[usize]| rows.iter().map(|&i| counted[i]).collect();
            let splits = splits.iter().map(|split| Split::new(in_data(split.train()), in_data(split.test())));
            return Ok(Self::Splits(splits.collect()));
        }
        let mut rows: Vec<(usize, usize)> = counted.into_iter().map(|i| (i, 0)).collect();
        for (fold, split) in splits.iter().enumerate() {
            split.test().iter().for_each(|&i| rows[i].1 = fold);
        }
        Ok(Self::Folds { rows, n_folds: splits.len() })
    }

    pub(super) fn means(&self, rows: &Rows) -> Vec<f64> {
        let mut means = vec![rows.mean(NO_ROWS); rows.codes.len()];
        match self {
            _ if rows.smoothing.is_infinite() => {}
            Self::Folds { rows: listed, n_folds } => {
                let cell = |i: usize, fold: usize| rows.level(i) * n_folds + fold;
                let mut sums = vec![NO_ROWS; rows.n_levels * n_folds];
                listed.iter().for_each(|&(i, fold)| add(&mut sums[cell(i, fold)], rows.term(i)));
                let table = means_of_other_folds(&sums, *n_folds, rows);
                listed.iter().for_each(|&(i, fold)| means[i] = table[cell(i, fold)]);
            }
            Self::Splits(splits) => {
                for split in splits {
                    let sums = rows.sums_of(split.train().iter().copied());
                    split.test().iter().for_each(|&i| means[i] = rows.mean(sums[rows.level(i)]));
                }
            }
            Self::Ordered(order) => {
                let mut sums = vec![NO_ROWS; rows.n_levels];
                for block in order.chunk_by(|a, b| a.1 == b.1) {
                    block.iter().for_each(|&(i, _)| means[i] = rows.mean(sums[rows.level(i)]));
                    block.iter().for_each(|&(i, _)| add(&mut sums[rows.level(i)], rows.term(i)));
                }
            }
        }
        means
    }
}

/// From the `sums` of each level and fold, the mean of the folds before and after it.
fn means_of_other_folds(sums: &[Sums], n_folds: usize, rows: &Rows) -> Vec<f64> {
    let mut means = Vec::with_capacity(sums.len());
    let mut later = vec![NO_ROWS; n_folds];
    for level in sums.chunks(n_folds) {
        for fold in (1..n_folds).rev() {
            later[fold - 1] = later[fold];
            add(&mut later[fold - 1], level[fold]);
        }
        let mut earlier = NO_ROWS;
        for (&own, &after) in level.iter().zip(&later) {
            let mut others = earlier;
            add(&mut others, after);
            means.push(rows.mean(others));
            add(&mut earlier, own);
        }
    }
    means
}

/// The rows by time, or by shuffled group, or shuffled. `None` with both times and groups, which no one order obeys.
fn ordering(data: &Dataset, context: &Context) -> Option<Vec<(usize, f64)>> {
    let shuffled = |count: usize| {
        let mut ranks: Vec<usize> = (0..count).collect();
        ranks.shuffle(&mut context.rng(0));
        ranks
    };
    let times = data.times().filter(|times| times.iter().any(|&time| time != times[0]));
    let groups = data.groups().filter(|groups| groups.iter().any(|&group| group != groups[0]));
    let mut order: Vec<(usize, f64)> = match (times, groups) {
        (Some(_), Some(_)) => return None,
        (Some(times), None) => times.iter().copied().enumerate().collect(),
        (None, Some(groups)) => {
            let ranks = shuffled(*groups.iter().max()? as usize + 1);
            groups.iter().map(|&group| ranks[group as usize] as f64).enumerate().collect()
        }
        (None, None) => return Some(shuffled(data.n_rows()).into_iter().map(|i| (i, i as f64)).collect()),
    };
    order.sort_by(|a, b| a.1.total_cmp(&b.1));
    Some(order)
}
