//! Turning each column into bin numbers.

use ml_core::internal::distinct::{Tally, with_distinct};
use ml_core::internal::rounding::{some_column_varies, without_rounding_noise};
use ml_core::linalg::max_abs;
use ml_core::{Features, Result, validate};
use ml_trees::engine::midpoint;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The most bins for present values. The last value of a byte is kept for missing ones.
pub(super) const MAX_BINS: usize = 255;
/// Two more bins, for the other categories and for missing values, fill two bytes.
pub(super) const MAX_CATEGORIES: usize = u16::MAX as usize - 1;
/// A value that lies midway to within this fraction is a tie. Rounding would make it depend on the scale of the weights,
/// and on the order of their sums.
const TIE: f64 = 1e-9;

/// A way to give each value of a column a bin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Bins {
    /// Sorted. A value's bin is the number of edges below it.
    Edges(Vec<f64>),
    /// The sorted categories that have a bin each. The others share the next.
    Categories(Vec<u32>),
}

impl Bins {
    /// The number of bins for values, which is also the bin of missing values.
    pub(crate) fn count(&self) -> usize {
        1 + match self {
            Self::Edges(edges) => edges.len(),
            Self::Categories(categories) => categories.len(),
        }
    }

    /// Writes the bin of each of `values` to `out`, and `missing_bin` for a missing value. There are at most
    /// [`MAX_BINS`].
    pub(crate) fn assign(&self, values: &[f64], missing_bin: u8, out: &mut [u8]) {
        match self {
            Self::Edges(edges) => match edges.len() {
                0..2 => count_edges_below::<2>(edges, values, missing_bin, out),
                2..16 => count_edges_below::<16>(edges, values, missing_bin, out),
                _ => count_edges_below::<256>(edges, values, missing_bin, out),
            },
            Self::Categories(categories) => out.iter_mut().zip(values).for_each(|(bin, &value)| {
                let own = categories.binary_search(&(value as u32)).unwrap_or(categories.len());
                *bin = if value.is_nan() { missing_bin } else { own as u8 };
            }),
        }
    }
}

/// A binary search of fixed length without branching, for several values at once. There are fewer edges than `SLOTS`.
fn count_edges_below<const SLOTS: usize>(edges: &[f64], values: &[f64], missing_bin: u8, out: &mut [u8]) {
    const ABREAST: usize = 8;
    let mut padded = [f64::INFINITY; SLOTS];
    padded[..edges.len()].copy_from_slice(edges);
    let search = |values: &[f64; ABREAST]| -> [u8; ABREAST] {
        let mut below = [0; ABREAST];
        for level in (0..SLOTS.ilog2()).rev() {
            for (below, &value) in below.iter_mut().zip(values) {
                let further = *below + (1 << level);
                *below =
                    std::hint::select_unpredictable(padded[(further - 1) % SLOTS] < value, further, *below);
            }
        }
        std::array::from_fn(|k| if values[k].is_nan() { missing_bin } else { below[k] as u8 })
    };
    let (groups, rest) = values.as_chunks();
    let (out, out_rest) = out[..values.len()].as_chunks_mut();
    out.iter_mut().zip(groups).for_each(|(out, group)| *out = search(group));
    let last = search(&std::array::from_fn(|k| rest.get(k).copied().unwrap_or(0.0)));
    out_rest.copy_from_slice(&last[..rest.len()]);
}

/// The bin of each row.
pub(super) enum Codes {
    Narrow(Vec<u8>),
    /// For more categories than a byte can number.
    Wide(Vec<u16>),
}

impl Codes {
    pub(super) fn new(bins: &Bins, column: &[f64]) -> Self {
        let missing = bins.count();
        if let Bins::Categories(categories) = bins
            && missing > MAX_BINS
        {
            let bin = |value: f64| categories.binary_search(&(value as u32)).unwrap_or(categories.len());
            return Self::Wide(
                column.iter().map(|&v| if v.is_nan() { missing } else { bin(v) } as u16).collect(),
            );
        }
        let mut codes = vec![0; column.len()];
        bins.assign(column, missing as u8, &mut codes);
        Self::Narrow(codes)
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> usize {
        match self {
            Self::Narrow(codes) => codes[row].into(),
            Self::Wide(codes) => codes[row].into(),
        }
    }

    /// Empty for a wide column.
    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Narrow(codes) => codes,
            Self::Wide(_) => &[],
        }
    }
}

pub(super) struct BinnedColumn {
    pub(super) bins: Bins,
    pub(super) codes: Codes,
}

pub(super) fn bin_columns(x: &Features, weights: &[f64], max_bins: usize) -> Result<Vec<BinnedColumn>> {
    let n = x.n_rows();
    validate::matrix_size("the binned columns", n, x.n_columns(), "select fewer rows or columns")?;
    let weights = Some(weights).filter(|weights| weights.iter().any(|&weight| weight != weights[0]));
    let ignores_noise = some_column_varies(x);
    let bin = |j: usize, column: &[f64]| {
        if !max_abs(column).is_finite() && column.iter().any(|value| value.is_infinite()) {
            return None;
        }
        let choose = |values: &mut dyn Iterator<Item = [f64; 2]>, tally| match x.schema().categories(j) {
            Some(_) => Bins::Categories(heaviest(values.collect(), MAX_CATEGORIES)),
            None => Bins::Edges(edges(values, tally, max_bins)),
        };
        let values = if ignores_noise { without_rounding_noise(column) } else { column.into() };
        let bins = with_distinct(&values, weights, choose);
        Some(BinnedColumn { codes: Codes::new(&bins, column), bins })
    };
    // One dense column at a time, which bounds the memory of each thread.
    let columns: Option<Vec<BinnedColumn>> = if x.is_sparse() {
        x.map_columns(bin).into_iter().collect()
    } else {
        (0..x.n_columns()).into_par_iter().with_max_len(1).map(|j| bin(j, &x.column(j))).collect()
    };
    columns.map_or_else(|| x.require_no_infinity().map(|()| Vec::new()), Ok)
}

/// Closes each bin where it is nearest to its fraction of the weight that is left, or once every value can have its own.
pub(crate) fn edges(
    mut values: impl Iterator<Item = [f64; 2]>,
    (count, mut left): Tally,
    max_bins: usize,
) -> Vec<f64> {
    let mut edges = Vec::new();
    let mut filled = 0.0;
    let mut last = values.next().unwrap_or_default();
    for (k, next) in values.enumerate() {
        let bins_left = max_bins - edges.len();
        filled += last[1];
        let is_full = (filled + next[1] / 2.0) * bins_left as f64 > left * (1.0 + TIE);
        if bins_left > 1 && (count - k <= bins_left || is_full) {
            edges.push(midpoint(last[0], next[0]));
            (left, filled) = (left - filled, 0.0);
        }
        last = next;
    }
    edges
}

pub(crate) fn heaviest(mut categories: Vec<[f64; 2]>, most: usize) -> Vec<u32> {
    categories.sort_by(|a, b| b[1].total_cmp(&a[1]));
    let mut kept: Vec<u32> = categories.iter().take(most).map(|pair| pair[0] as u32).collect();
    kept.sort_unstable();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heavy_value_gets_its_own_bin_and_the_rest_share_evenly() {
        let values = (0..13).map(|v| [f64::from(v), if v == 3 { 1000.0 } else { 1.0 }]);
        assert_eq!(edges(values.clone(), (13, 1012.0), 5), [2.5, 3.5, 6.5, 9.5]);
        assert_eq!(edges(values, (13, 1012.0), 13).len(), 12);
    }

    #[test]
    fn the_scale_of_the_weights_moves_no_edge() {
        let scaled = |unit: f64| {
            let values = (0..999).map(|v| [f64::from(v), unit * f64::from(1 + v % 2)]);
            edges(values.clone(), (999, values.map(|pair| pair[1]).sum()), MAX_BINS)
        };
        [0.1, 1.0 / 3.0, 0.7].into_iter().for_each(|unit| assert_eq!(scaled(unit), scaled(1.0)));
    }
}
