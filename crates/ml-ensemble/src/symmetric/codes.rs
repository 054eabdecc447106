//! Choosing the bins of each column, and turning rows into a byte for each.

use std::ops::Range;

use ml_core::internal::distinct::with_distinct;
use ml_core::internal::rounding::{some_column_varies, without_rounding_noise};
use ml_core::structure::Branching;
use ml_core::{Features, Result, Schema};
use ml_trees::engine::has_missing;
use serde::{Deserialize, Serialize};

use super::noise;
use crate::boosting::bins::{Bins, edges, heaviest};

/// A byte must also number the missing values and the other categories.
pub(super) const MAX_BINS: usize = 254;
/// The bins of a long column are chosen from a sample of this many rows a bin, and no fewer than `MIN_SAMPLE`.
const SAMPLE_PER_BIN: usize = 32;
const MIN_SAMPLE: usize = 4096;

#[derive(Serialize, Deserialize)]
#[serde(remote = "Bins")]
enum StoredBins {
    Edges(Vec<f64>),
    Categories(Vec<u32>),
}

/// How the values of one column become bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Coding {
    pub(super) column: usize,
    /// If training had missing numbers, the first edge is −∞, which leaves bin 0 to them.
    #[serde(with = "StoredBins")]
    bins: Bins,
    /// For categories, the bin of the rare ones unless training had missing values.
    pub(super) missing_bin: u8,
}

impl Coding {
    /// `None` if no test could tell the rows apart.
    fn choose(x: &Features, column: usize, values: &[f64], sample: &Sample, max_bins: usize) -> Option<Self> {
        let has_gaps = values.iter().fold(false, |found, value| found | value.is_nan());
        let mut drawn: Vec<f64> = sample.rows.iter().map(|&row| values[row]).collect();
        if drawn.len() < values.len() {
            // With its extremes in the sample, a rare indicator is not taken for a constant.
            drawn.push(values.iter().fold(f64::INFINITY, |low, &v| if v < low { v } else { low }));
            drawn.push(values.iter().fold(f64::NEG_INFINITY, |high, &v| if v > high { v } else { high }));
            drawn.retain(|value| !value.is_infinite());
        }
        let drawn = if sample.ignores_noise { without_rounding_noise(&drawn) } else { drawn.into() };
        let is_categorical = x.schema().categories(column).is_some();
        let mut bins = with_distinct(&drawn, sample.weights.as_deref(), |distinct, tally| {
            if is_categorical {
                Bins::Categories(heaviest(distinct.collect(), max_bins))
            } else {
                Bins::Edges(edges(distinct, tally, max_bins))
            }
        });
        let mut present: Vec<f64> = drawn.iter().copied().filter(|value| !value.is_nan()).collect();
        let middle = present.len().checked_sub(1)? / 2;
        let (missing_bin, n_sides) = match &mut bins {
            Bins::Categories(all) => (all.len() + usize::from(has_gaps), all.len() + usize::from(has_gaps)),
            Bins::Edges(edges) if has_gaps => {
                edges.insert(0, f64::NEG_INFINITY);
                (0, edges.len() + 1)
            }
            Bins::Edges(edges) => {
                let median = *present.select_nth_unstable_by(middle, f64::total_cmp).1;
                (edges.partition_point(|&edge| edge < median), edges.len() + 1)
            }
        };
        (n_sides > 1).then_some(Self { column, bins, missing_bin: missing_bin as u8 })
    }

    /// Whether a test asks for the bins above one, and not for that bin itself.
    pub(super) fn is_ordered(&self) -> bool {
        matches!(self.bins, Bins::Edges(_))
    }

    /// The test for the numbers from `bin` on, or for its category.
    pub(super) fn branching(&self, bin: u8) -> Branching {
        let bin = usize::from(bin);
        match &self.bins {
            Bins::Edges(edges) => Branching::Threshold(*edges.get(bin.wrapping_sub(1)).unwrap_or(&f64::MAX)),
            Bins::Categories(all) => Branching::Subset(Vec::from_iter(all.get(bin).copied())),
        }
    }

    pub(super) fn n_bins(&self) -> usize {
        self.bins.count().max(usize::from(self.missing_bin) + 1)
    }

    /// The last bin of numbers has none above it, and that of the rare categories never matches.
    pub(super) fn can_test(&self, bin: usize) -> bool {
        bin < self.n_bins() && bin != self.bins.count() - 1
    }

    pub(super) fn suits(&self, schema: &Schema) -> bool {
        let is_sorted = match &self.bins {
            Bins::Edges(edges) => edges.is_sorted_by(|a, b| a < b),
            Bins::Categories(all) => all.is_sorted_by(|a, b| a < b),
        };
        is_sorted
            && self.bins.count() <= MAX_BINS + 1
            && self.column < schema.n_columns()
            && schema.categories(self.column).is_none() == self.is_ordered()
    }
}

/// The rows from which bins are chosen.
struct Sample {
    rows: Vec<usize>,
    /// Those of the rows, and then of a column's two extremes.
    weights: Option<Vec<f64>>,
    ignores_noise: bool,
}

impl Sample {
    /// A row from each of equal stretches, so that neither sorted nor periodic rows mislead it.
    fn new(x: &Features, weights: &[f64], max_bins: usize) -> Self {
        let n = x.n_rows();
        let size = n.min(MIN_SAMPLE.max(SAMPLE_PER_BIN * max_bins));
        let draw = |k: usize| {
            let stretch = k * n / size..(k + 1) * n / size;
            stretch.start + noise::bits(0, k as u32) as usize % stretch.len()
        };
        let rows: Vec<usize> = (0..size).map(draw).collect();
        let is_weighted = weights.iter().any(|&weight| weight != weights[0]);
        let weights = is_weighted.then(|| rows.iter().map(|&row| weights[row]).chain([1.0; 2]).collect());
        Self { rows, weights, ignores_noise: some_column_varies(x) }
    }
}

/// For each coding, the byte of each row.
pub(super) struct Codes(Vec<Vec<u8>>);

impl Codes {
    /// The codings of the columns that vary, in their order, with the bytes of `x`, which has no infinite value.
    pub(super) fn fit(x: &Features, weights: &[f64], max_bins: usize) -> (Vec<Coding>, Self) {
        let sample = Sample::new(x, weights, max_bins);
        let coded = x.map_columns(|j, values| {
            let coding = Coding::choose(x, j, values, &sample, max_bins)?;
            let bytes = bytes_of(&coding, values);
            Some((coding, bytes))
        });
        let (codings, bytes) = coded.into_iter().flatten().unzip();
        (codings, Self(bytes))
    }

    /// The bytes of all of `x`, which has no infinite value.
    pub(super) fn new(x: &Features, codings: &[Coding]) -> Self {
        let coded = x.map_columns(|j, values| {
            let place = codings.binary_search_by_key(&j, |coding| coding.column).ok()?;
            Some(bytes_of(&codings[place], values))
        });
        Self(coded.into_iter().flatten().collect())
    }

    /// The bytes of a few `rows`. An infinite value is an error.
    pub(super) fn of_rows(x: &Features, rows: Range<usize>, codings: &[Coding]) -> Result<Self> {
        let mut bytes = Vec::with_capacity(codings.len());
        let mut waiting = codings.iter().peekable();
        x.try_for_each_column(rows, |j, values| -> Result<()> {
            has_missing(values, x)?;
            while let Some(coding) = waiting.next_if(|coding| coding.column == j) {
                bytes.push(bytes_of(coding, values));
            }
            Ok(())
        })?;
        Ok(Self(bytes))
    }

    #[inline(always)]
    pub(super) fn column(&self, coding: usize) -> &[u8] {
        &self.0[coding]
    }
}

fn bytes_of(coding: &Coding, values: &[f64]) -> Vec<u8> {
    let mut bytes = vec![0; values.len()];
    coding.bins.assign(values, coding.missing_bin, &mut bytes);
    bytes
}
