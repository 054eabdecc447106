//! The products of rows that are mostly zeros with packed dense rows.

use pulp::{Simd, WithSimd};

use super::arch;

use super::{PANEL_ROWS, Panels, SimdFloat};

impl<T: SimdFloat> Panels<T> {
    /// The dot product of each left row with each packed row, at the cost of the left rows' entries alone.
    ///
    /// Left row i has the `entries` (column and value) from `offsets[i]` to `offsets[i + 1]`. Its results go through
    /// `finish`, which runs as inside [`vectorize`](super::vectorize), to row i of the row-major `out`. That has a column
    /// for each packed row and for the padding of the last panel.
    pub fn dot_entries(
        &self,
        offsets: &[usize],
        entries: &[(u32, T)],
        finish: impl Fn(T) -> T,
        out: &mut [T],
    ) {
        arch().dispatch(MixedProduct { offsets, entries, right: self, finish, out });
    }
}

struct MixedProduct<'a, T, F> {
    offsets: &'a [usize],
    entries: &'a [(u32, T)],
    right: &'a Panels<T>,
    finish: F,
    out: &'a mut [T],
}

impl<T: SimdFloat, F: Fn(T) -> T> WithSimd for MixedProduct<'_, T, F> {
    type Output = ();

    /// Eight independent sums hide the latency of each.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if const { size_of::<[T; PANEL_ROWS]>() == 2 * size_of::<T::Vector<S>>() } {
            self.run::<S, 4, 2>(simd);
        } else if const { size_of::<[T; PANEL_ROWS]>() == 4 * size_of::<T::Vector<S>>() } {
            self.run::<S, 2, 4>(simd);
        } else {
            self.run::<S, 1, 8>(simd);
        }
    }
}

impl<T: SimdFloat, F: Fn(T) -> T> MixedProduct<'_, T, F> {
    /// Works on `V` vectors of each of `P` panels, which stay in the L1 cache while the left rows pass.
    #[inline(always)]
    fn run<S: Simd, const P: usize, const V: usize>(self, simd: S) {
        let (columns, d) = self.right.columns();
        let n_panels = self.right.n_rows().div_ceil(PANEL_ROWS);
        let out = self.out.as_chunks_mut::<PANEL_ROWS>().0;
        for first in (0..n_panels).step_by(P) {
            // Past the edge the last panel repeats.
            let mut panels = [&[][..]; P];
            let mut numbers = [0; P];
            for p in 0..P {
                numbers[p] = (first + p).min(n_panels - 1);
                panels[p] = &columns[numbers[p] * d..][..d];
            }
            for (i, span) in self.offsets.windows(2).enumerate() {
                let mut products = [[T::default(); PANEL_ROWS]; P];
                for part in 0..size_of::<[T; PANEL_ROWS]>() / size_of::<[T::Vector<S>; V]>() {
                    let mut totals = [[T::default().splat(simd); V]; P];
                    for &(j, value) in &self.entries[span[0]..span[1]] {
                        let a = value.splat(simd);
                        for (totals, panel) in totals.iter_mut().zip(panels) {
                            let right = &T::vectors::<S>(&panel[j as usize])[part * V..][..V];
                            for v in 0..V {
                                totals[v] = T::extend(simd, super::Pairing::Dot, [totals[v], a, right[v]]);
                            }
                        }
                    }
                    for (products, totals) in products.iter_mut().zip(&totals) {
                        T::vectors_mut::<S>(products)[part * V..][..V].copy_from_slice(totals);
                    }
                }
                for (products, number) in products.iter().zip(numbers) {
                    for (out, &product) in out[i * n_panels + number].iter_mut().zip(products) {
                        *out = (self.finish)(product);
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
                    finish: |product| product,
                    out: &mut out,
                });
                for (j, b) in right.chunks(3).enumerate() {
                    assert_eq!([0, 1, 2].map(|i| out[i * stride + j]), [2.0 * b[0] - b[2], 0.0, 3.0 * b[1]]);
                }
            }
        }
    }
}
