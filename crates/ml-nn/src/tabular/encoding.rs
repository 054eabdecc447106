//! From raw columns to scaled numbers, flags of missing values and levels of categories.

use std::ops::Range;

use ml_core::graph::Values;
use ml_core::internal::rounding::is_constant;
use ml_core::{Features, Schema};
use serde::{Deserialize, Serialize};

/// Quartiles are those of at most this many evenly spaced values.
const QUARTILE_SAMPLE: usize = 2048;
/// A number may lie this many times as far from the median as any in training; beyond that it is held.
const EXTRAPOLATION: f64 = 4.0;
/// The bound on a scaled number, whose square must fit in single precision.
const LARGEST: f64 = 1e15;
/// A category of fewer training rows has no level of its own.
const LEAST_ROWS: usize = 2;

/// Close to z near 0, and never beyond ±3.
#[inline(always)]
pub(super) fn smooth_clip(z: f32) -> f32 {
    z / (1.0 + z * z * (1.0 / 9.0)).sqrt()
}

/// The robust scaling of a column. It works on halves, whose differences cannot overflow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Number {
    pub(super) column: usize,
    pub(super) two_valued: bool,
    half_median: f64,
    half_spread: f64,
    bound: f64,
}

impl Number {
    /// `None` for a constant column.
    fn fit(column: usize, values: &[f64]) -> Option<Self> {
        let halves = || values.iter().filter(|value| !value.is_nan()).map(|value| 0.5 * value);
        let low = halves().reduce(f64::min)?;
        let high = halves().reduce(f64::max)?;
        if is_constant(low, high) {
            return None;
        }
        let mut sample: Vec<f64> = halves().step_by(halves().count().div_ceil(QUARTILE_SAMPLE)).collect();
        sample.sort_unstable_by(f64::total_cmp);
        let [first, half_median, third] = [1, 2, 3].map(|quarter| sample[sample.len() * quarter / 4]);
        let reach = (high - half_median).max(half_median - low);
        let half_spread = if is_constant(first, third) {
            // Most values are the same, so the others set the scale.
            sample.retain(|&value| !is_constant(value.min(half_median), value.max(half_median)));
            sample.iter_mut().for_each(|value| *value = (*value - half_median).abs());
            sample.sort_unstable_by(f64::total_cmp);
            sample.get(sample.len() / 2).copied().unwrap_or(reach)
        } else {
            third - first
        };
        let two_valued = halves().all(|value| value == low || value == high);
        let bound = (reach / half_spread * EXTRAPOLATION).min(LARGEST);
        Some(Self { column, two_valued, half_median, half_spread, bound })
    }

    /// A missing value becomes the median.
    fn scaled(&self, value: f64) -> f32 {
        let z = (0.5 * value - self.half_median) / self.half_spread;
        if z.is_nan() { 0.0 } else { z.clamp(-self.bound, self.bound) as f32 }
    }
}

/// The levels of a categorical column. Level 0 is shared by rare and unseen categories.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Category {
    pub(super) column: usize,
    /// The level of each category, and then that of a missing value.
    levels: Vec<u32>,
}

impl Category {
    /// `None` if all rows have one level.
    fn fit(column: usize, values: &[f64], n_categories: usize) -> Option<Self> {
        let mut counts = vec![0; n_categories + 1];
        values.iter().filter_map(|&value| Self::place(value, n_categories)).for_each(|at| counts[at] += 1);
        let mut last = 0;
        let level = |&count: &usize| {
            last += u32::from(count >= LEAST_ROWS);
            if count >= LEAST_ROWS { last } else { 0 }
        };
        let levels = counts.iter().map(level).collect();
        (last > 0 && !counts.contains(&values.len())).then_some(Self { column, levels })
    }

    fn place(value: f64, n_categories: usize) -> Option<usize> {
        if value.is_nan() { Some(n_categories) } else { Some(value as usize).filter(|&at| at < n_categories) }
    }

    fn level(&self, value: f64) -> u32 {
        Self::place(value, self.levels.len() - 1).map_or(0, |at| self.levels[at])
    }

    /// The number of levels beside the shared one.
    pub(super) fn own_levels(&self) -> usize {
        self.levels.iter().max().map_or(0, |&level| level as usize)
    }
}

/// What is read from each column. One that tells nothing is in no list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Encoding {
    pub(super) numbers: Vec<Number>,
    /// The numeric columns that have a flag for a missing value.
    pub(super) flagged: Vec<usize>,
    pub(super) categories: Vec<Category>,
}

impl Encoding {
    pub(super) fn fit(x: &Features) -> Self {
        let fitted = x.map_columns(|j, values| match x.schema().categories(j) {
            Some(categories) => (None, None, Category::fit(j, values, categories.len())),
            None => {
                let gaps = values.iter().filter(|value| value.is_nan()).count();
                (Number::fit(j, values), (gaps > 0 && gaps < values.len()).then_some(j), None)
            }
        });
        let mut encoding = Self::default();
        for (number, flagged, category) in fitted {
            encoding.numbers.extend(number);
            encoding.flagged.extend(flagged);
            encoding.categories.extend(category);
        }
        encoding
    }

    pub(super) fn suits(&self, schema: &Schema) -> bool {
        let exists = |column: usize| column < schema.n_columns();
        let number_suits = |number: &Number| {
            let scales = number.half_median.is_finite() && number.half_spread > 0.0;
            exists(number.column) && scales && (0.0..=LARGEST).contains(&number.bound)
        };
        let category_suits = |category: &Category| {
            let count = category.levels.len();
            exists(category.column)
                && schema.categories(category.column).is_some_and(|names| names.len() + 1 == count)
                && category.own_levels() <= count
        };
        self.numbers.iter().all(number_suits)
            && self.flagged.iter().all(|&column| exists(column))
            && self.categories.iter().all(category_suits)
    }

    /// The values in an encoded row.
    pub(super) fn row_length(&self) -> usize {
        self.numbers.len() + self.flagged.len() + self.categories.len()
    }

    /// The scaled numbers of one row of a graph, and the level of each of its categorical columns.
    pub(super) fn graph<'g>(&self, x: Values<'g>) -> (Values<'g>, Values<'g>) {
        let each = |field: fn(&Number) -> f64| Vec::from_iter(self.numbers.iter().map(field));
        let halves = x.pick(self.numbers.iter().map(|number| number.column)) * 0.5;
        let z = (halves - each(|number| number.half_median)) / each(|number| number.half_spread);
        let scaled = z.fill_missing(0.0).clamp(each(|number| -number.bound), each(|number| number.bound));
        let level = |category: &Category| {
            let cells = (0..category.levels.len()).map(|code| code as f64).chain([f64::NAN]);
            x.at(category.column).entry(cells.map(|cell| category.level(cell).into()))
        };
        (scaled, x.builder().concat(self.categories.iter().map(level)))
    }

    pub(super) fn encode(&self, x: &Features, rows: Range<usize>) -> Rows {
        const ROWS_AT_ONCE: usize = 128;
        let n_reals = self.numbers.len() + self.flagged.len();
        let n_levels = self.categories.len();
        let mut reals = Vec::with_capacity(rows.len() * n_reals);
        let mut levels = Vec::with_capacity(rows.len() * n_levels);
        let mut raw = vec![0.0; ROWS_AT_ONCE.min(rows.len()) * x.n_columns()];
        for piece in ml_core::parallel::blocks(rows.clone(), ROWS_AT_ONCE) {
            x.read_rows(piece.clone(), &mut raw);
            for row in raw.chunks_exact(x.n_columns()).take(piece.len()) {
                reals.extend(self.numbers.iter().map(|number| number.scaled(row[number.column])));
                reals.extend(self.flagged.iter().map(|&column| f32::from(row[column].is_nan())));
                levels.extend(self.categories.iter().map(|category| category.level(row[category.column])));
            }
        }
        Rows { count: rows.len(), n_reals, n_levels, reals, levels }
    }
}

/// Encoded rows.
pub(super) struct Rows {
    pub(super) count: usize,
    n_reals: usize,
    n_levels: usize,
    reals: Vec<f32>,
    levels: Vec<u32>,
}

impl Rows {
    /// The scaled numbers, not yet clipped, and then the flags.
    #[inline(always)]
    pub(super) fn reals(&self, row: usize) -> &[f32] {
        &self.reals[row * self.n_reals..][..self.n_reals]
    }

    #[inline(always)]
    pub(super) fn levels(&self, row: usize) -> &[u32] {
        &self.levels[row * self.n_levels..][..self.n_levels]
    }
}
