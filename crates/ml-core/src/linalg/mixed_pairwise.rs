//! The products of rows that are mostly zeros with packed dense rows.

use pulp::{Simd, WithSimd};

use super::arch;

use super::{PANEL_ROWS, Panels, SimdFloat};

/// This many panels by this many vectors make enough independent sums to hide the latency of each.
const PANELS: usize = 4;
const VECTORS: usize = 2;

impl<T: SimdFloat> Panels<T> {
    /// The dot product of each left row with each packed row, at the cost of the left rows' entries alone.
    ///
    /// Left row i has the `entries` (column and value) from `offsets[i]` to `offsets[i + 1]`. Its results go to row i
    /// of the row-major `out`, which has a column for each packed row and for the padding of the last panel.
    pub fn dot_entries(&self, offsets: &[usize], entries: &[(u32, T)], out: &mut [T]) {
        arch().dispatch(MixedProduct { offsets, entries, right: self, out });
    }
}

struct MixedProduct<'a, T> {
    offsets: &'a [usize],
    entries: &'a [(u32, T)],
    right: &'a Panels<T>,
    out: &'a mut [T],
}

impl<T: SimdFloat> WithSimd for MixedProduct<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (columns, d) = self.right.columns();
        let n_panels = self.right.n_rows().div_ceil(PANEL_ROWS);
        let out = self.out.as_chunks_mut::<PANEL_ROWS>().0;
        for first in (0..n_panels).step_by(PANELS) {
            // Past the edge the last panel repeats.
            let mut panels = [&[][..]; PANELS];
            let mut numbers = [0; PANELS];
            for p in 0..PANELS {
                numbers[p] = (first + p).min(n_panels - 1);
                panels[p] = &columns[numbers[p] * d..][..d];
            }
            for part in 0..size_of::<[T; PANEL_ROWS]>() / size_of::<[T::Vector<S>; VECTORS]>() {
                for (i, span) in self.offsets.windows(2).enumerate() {
                    let mut totals = [[T::default().splat(simd); VECTORS]; PANELS];
                    for &(j, value) in &self.entries[span[0]..span[1]] {
                        let a = value.splat(simd);
                        for (totals, panel) in totals.iter_mut().zip(panels) {
                            let right = &T::vectors::<S>(&panel[j as usize])[part * VECTORS..][..VECTORS];
                            for v in 0..VECTORS {
                                totals[v] = T::extend(simd, super::Pairing::Dot, [totals[v], a, right[v]]);
                            }
                        }
                    }
                    for (totals, number) in totals.iter().zip(numbers) {
                        let out = T::vectors_mut::<S>(&mut out[i * n_panels + number]);
                        out[part * VECTORS..][..VECTORS].copy_from_slice(totals);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_give_the_plain_products() {
        let offsets = [0, 2, 2, 3];
        let entries = [(0, 2.0), (2, -1.0), (1, 3.0f32)];
        for arch in [pulp::Arch::new(), pulp::Arch::Scalar] {
            for n in [1usize, 128, 170] {
                let right = (0..3 * n).map(|k| (k % 29) as f32).collect::<Vec<_>>();
                let stride = n.next_multiple_of(PANEL_ROWS);
                let mut out = vec![f32::NAN; 3 * stride];
                arch.dispatch(MixedProduct {
                    offsets: &offsets,
                    entries: &entries,
                    right: &Panels::new(&right, 3),
                    out: &mut out,
                });
                for (j, b) in right.chunks(3).enumerate() {
                    assert_eq!([0, 1, 2].map(|i| out[i * stride + j]), [2.0 * b[0] - b[2], 0.0, 3.0 * b[1]]);
                }
            }
        }
    }
}
