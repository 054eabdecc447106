//! The tiled product of every row of one matrix with every row of another, with a fused last step.
//!
//! Packed panels, cache blocks and register tiles are those of a matrix product (Goto and van de Geijn, 2008).

use pulp::{Simd, WithSimd};

use super::arch;

use super::{Pairing, SimdFloat};
use crate::parallel::blocks;

/// The number of rows in one panel of [`Panels`].
pub const PANEL_ROWS: usize = 32;
const CACHE_LINE_BYTES: usize = 64;
const PACKED_COLUMNS: usize = 64;
/// This much of the left factor stays in the L2 cache while the panels pass by.
const LEFT_BLOCK_BYTES: usize = 192 << 10;
/// A multiple of the height of every tile.
const TILE_ROWS: usize = 24;

/// Rows packed as the right factor of a pairwise product: panels of [`PANEL_ROWS`] rows, each stored column by
/// column. The last panel is filled up with rows of zeros.
///
/// ```
/// use ml_core::internal::linalg::{Pairing, Panels};
///
/// let panels = Panels::new(&[0.0, 0.0, 3.0, 4.0], 2);
/// let mut found = Vec::new();
/// panels.pair(&[0.0, 1.0], Pairing::SquaredDifference, |_, _, values| found.extend_from_slice(&values[..2]));
/// assert_eq!(found, [1.0, 18.0]);
/// ```
#[derive(Debug)]
pub struct Panels<T> {
    buffer: Vec<T>,
    start: usize,
    n_rows: usize,
    n_columns: usize,
}

impl<T: SimdFloat> Panels<T> {
    /// Packs `rows`, given row after row with `n_columns` (at least 1) values each.
    pub fn new(rows: &[T], n_columns: usize) -> Self {
        let n_rows = rows.len() / n_columns;
        let slack = CACHE_LINE_BYTES / size_of::<T>();
        let mut buffer = vec![T::default(); n_rows.next_multiple_of(PANEL_ROWS) * n_columns + slack];
        let start = buffer.as_ptr().align_offset(CACHE_LINE_BYTES).min(slack);
        let columns = buffer[start..].as_chunks_mut::<PANEL_ROWS>().0;
        for (panel, rows) in columns.chunks_mut(n_columns).zip(rows.chunks(PANEL_ROWS * n_columns)) {
            // Few enough columns at a time for the L1 cache.
            for (b, band) in panel.chunks_mut(PACKED_COLUMNS).enumerate() {
                for (i, row) in (0..PANEL_ROWS).zip(rows.chunks_exact(n_columns)) {
                    band.iter_mut()
                        .zip(&row[b * PACKED_COLUMNS..])
                        .for_each(|(column, &value)| column[i] = value);
                }
            }
        }
        Self { buffer, start, n_rows, n_columns }
    }

    /// The number of rows, without the padding.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// The columns of all panels, and how many each panel has.
    #[inline(always)]
    pub(super) fn columns(&self) -> (&[[T; PANEL_ROWS]], usize) {
        (self.buffer[self.start..].as_chunks().0, self.n_columns)
    }

    /// Pairs every row of the row-major `left` with every packed row, on this thread, and stores nothing.
    ///
    /// `finish(i, first, values)` receives the results of left row `i` with the packed rows from `first` on while
    /// they are in the L1 cache. It runs as inside [`vectorize`](super::vectorize), so mark it
    /// `#[inline(always)]`. Each result is accumulated column by column, so its bits depend on its two rows alone.
    pub fn pair(&self, left: &[T], pairing: Pairing, finish: impl FnMut(usize, usize, &[T; PANEL_ROWS])) {
        arch().dispatch(Product { left, right: self, pairing, finish });
    }
}

struct Product<'a, T, F> {
    left: &'a [T],
    right: &'a Panels<T>,
    pairing: Pairing,
    finish: F,
}

impl<T: SimdFloat, F: FnMut(usize, usize, &[T; PANEL_ROWS])> WithSimd for Product<'_, T, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if const { size_of::<[T; PANEL_ROWS]>() == 2 * size_of::<T::Vector<S>>() } {
            self.run::<S, 8, 2, 2>(simd);
        } else if const { S::REGISTER_COUNT >= 32 } {
            self.run::<S, 4, 4, 4>(simd);
        } else {
            self.run::<S, 6, 2, 4>(simd);
        }
    }
}

impl<T: SimdFloat, F: FnMut(usize, usize, &[T; PANEL_ROWS])> Product<'_, T, F> {
    /// Works in tiles of `M` left rows by `V` vectors, and of one row by `W` vectors at the edge.
    #[inline(always)]
    fn run<S: Simd, const M: usize, const V: usize, const W: usize>(mut self, simd: S) {
        let (columns, d) = self.right.columns();
        let block_rows = (LEFT_BLOCK_BYTES / size_of::<T>() / d).max(1).next_multiple_of(TILE_ROWS);
        let mut results = [[T::default(); PANEL_ROWS]; M];
        for block in blocks(0..self.left.len() / d, block_rows) {
            for (p, panel) in columns.chunks_exact(d).enumerate() {
                let mut i = block.start;
                while i < block.end {
                    let left = &self.left[i * d..];
                    let height = if block.end - i >= M {
                        any_tile::<S, T, M, V>(simd, self.pairing, left, panel, &mut results)
                    } else {
                        any_tile::<S, T, 1, W>(simd, self.pairing, left, panel, &mut results)
                    };
                    for values in &results[..height] {
                        (self.finish)(i, p * PANEL_ROWS, values);
                        i += 1;
                    }
                }
            }
        }
    }
}

/// Makes the pairing a constant of the innermost loop, and returns `M`.
#[inline(always)]
fn any_tile<S: Simd, T: SimdFloat, const M: usize, const V: usize>(
    simd: S,
    pairing: Pairing,
    left: &[T],
    panel: &[[T; PANEL_ROWS]],
    out: &mut [[T; PANEL_ROWS]],
) -> usize {
    use Pairing::{AbsoluteDifference, Dot, LargestDifference, SquaredDifference};
    match pairing {
        Dot => tile::<S, T, M, V>(simd, Dot, left, panel, out),
        SquaredDifference => tile::<S, T, M, V>(simd, SquaredDifference, left, panel, out),
        AbsoluteDifference => tile::<S, T, M, V>(simd, AbsoluteDifference, left, panel, out),
        LargestDifference => tile::<S, T, M, V>(simd, LargestDifference, left, panel, out),
    }
    M
}

#[inline(always)]
fn tile<S: Simd, T: SimdFloat, const M: usize, const V: usize>(
    simd: S,
    pairing: Pairing,
    left: &[T],
    panel: &[[T; PANEL_ROWS]],
    out: &mut [[T; PANEL_ROWS]],
) {
    let d = panel.len();
    let mut rows = [&[][..]; M];
    for (i, row) in rows.iter_mut().enumerate() {
        *row = &left[i * d..][..d];
    }
    for part in 0..size_of::<[T; PANEL_ROWS]>() / size_of::<[T::Vector<S>; V]>() {
        let mut totals = [[T::default().splat(simd); V]; M];
        for k in 0..d {
            let right = &T::vectors::<S>(&panel[k])[part * V..][..V];
            for i in 0..M {
                let a = rows[i][k].splat(simd);
                for v in 0..V {
                    totals[i][v] = T::extend(simd, pairing, [totals[i][v], a, right[v]]);
                }
            }
        }
        for (out, totals) in out[..M].iter_mut().zip(&totals) {
            T::vectors_mut::<S>(out)[part * V..][..V].copy_from_slice(totals);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small whole numbers, so that every order of summation gives the same result in either precision.
    fn check<T: SimdFloat>(arch: pulp::Arch, (m, n, d): (usize, usize, usize), pairing: Pairing) {
        let fill = |count: usize, step: usize| -> Vec<T> {
            (0..count * d).map(|k| T::from_f64((k * step % 23) as f64 - 11.0)).collect()
        };
        let left = fill(m, 7);
        let right = fill(n, 5);
        let mut found = vec![f64::NAN; m * n];
        let finish = |i: usize, first: usize, values: &[T; PANEL_ROWS]| {
            (first..n).zip(values).for_each(|(j, &value)| found[i * n + j] = value.into());
        };
        arch.dispatch(Product { left: &left, right: &Panels::new(&right, d), pairing, finish });
        let plain = |a: &[T], b: &[T]| {
            a.iter().zip(b).fold(0.0, |total, (&a, &b)| pairing.extend(total, a.into(), b.into()))
        };
        let expected: Vec<f64> = left.chunks(d).flat_map(|a| right.chunks(d).map(|b| plain(a, b))).collect();
        assert_eq!(found, expected, "{arch:?}, {pairing:?}, {m} × {n} × {d}");
    }

    #[test]
    fn every_tile_shape_matches_a_plain_loop() {
        use Pairing::{AbsoluteDifference, Dot, LargestDifference, SquaredDifference};
        let mut instruction_sets = vec![pulp::Arch::new(), pulp::Arch::Scalar];
        #[cfg(target_arch = "x86_64")]
        instruction_sets.extend(pulp::x86::V3::try_new().map(pulp::Arch::V3));
        for arch in instruction_sets {
            for pairing in [Dot, SquaredDifference, AbsoluteDifference, LargestDifference] {
                for shape in [(0, 3, 2), (3, 0, 2), (1, 1, 1), (19, 70, 5), (53, 33, 1100)] {
                    check::<f32>(arch, shape, pairing);
                    check::<f64>(arch, shape, pairing);
                }
            }
        }
    }
}
