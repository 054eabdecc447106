//! The one matrix product behind the forward pass, the backward pass and the gradient.
//!
//! Each entry is a chain of fused multiply-adds in the order of the inner index, so its bits do not depend on the tile
//! that holds it, nor on whether the chain is made in one call or several.

use ml_core::internal::linalg::arch;
use pulp::{Simd, WithSimd};

use super::Real;

pub(crate) const TILE_ROWS: usize = 6;

/// `out` (+)= `left` · `right`, all row-major. The rows of `right` are `width` long, which is a padded width.
pub(crate) struct Product<'a, T> {
    pub(crate) rows: usize,
    pub(crate) width: usize,
    pub(crate) left: &'a [T],
    pub(crate) left_stride: usize,
    pub(crate) right: &'a [T],
    pub(crate) out: &'a mut [T],
    pub(crate) out_stride: usize,
    pub(crate) accumulate: bool,
}

impl<T: Real> Product<'_, T> {
    pub(crate) fn run(self) {
        arch().dispatch(Kernel::<T, false>(self));
    }

    /// With the transpose of what `left` stores.
    pub(crate) fn run_transposed(self) {
        arch().dispatch(Kernel::<T, true>(self));
    }
}

struct Kernel<'a, T, const TRANSPOSED: bool>(Product<'a, T>);

impl<T: Real, const TRANSPOSED: bool> WithSimd for Kernel<'_, T, TRANSPOSED> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let mut first = 0;
        let vectors = self.0.width * size_of::<T>() / size_of::<T::Vector<S>>();
        while first < vectors {
            first += match (vectors - first, S::REGISTER_COUNT) {
                (4.., 32..) => self.panel::<S, 4>(simd, first),
                (3, 32..) => self.panel::<S, 3>(simd, first),
                (2.., _) => self.panel::<S, 2>(simd, first),
                _ => self.panel::<S, 1>(simd, first),
            };
        }
    }
}

impl<T: Real, const TRANSPOSED: bool> Kernel<'_, T, TRANSPOSED> {
    /// Fills `N` vectors of every row from vector `first` on, and returns `N`.
    #[inline(always)]
    fn panel<S: Simd, const N: usize>(&mut self, simd: S, first: usize) -> usize {
        let whole = self.0.rows / TILE_ROWS * TILE_ROWS;
        for row in (0..whole).step_by(TILE_ROWS) {
            self.tile::<S, TILE_ROWS, N>(simd, row, first);
        }
        for row in whole..self.0.rows {
            self.tile::<S, 1, N>(simd, row, first);
        }
        N
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "counted loops unroll into registers")]
    fn tile<S: Simd, const M: usize, const N: usize>(&mut self, simd: S, row: usize, first: usize) {
        let Product { width, left, left_stride, right, out_stride, accumulate, .. } = self.0;
        let depth = right.len() / width;
        let step = T::vectors::<S>(&right[..width]).len();
        let right = &T::vectors::<S>(right)[first..];
        let mut sums = [[T::ZERO.splat(simd); N]; M];
        let mut lines = [&left[..0]; M];
        for i in 0..M {
            if accumulate {
                sums[i]
                    .copy_from_slice(&T::vectors::<S>(&self.0.out[(row + i) * out_stride..])[first..][..N]);
            }
            if !TRANSPOSED {
                lines[i] = &left[(row + i) * left_stride..][..depth];
            }
        }
        for k in 0..depth {
            let vectors = &right[k * step..][..N];
            let column = if TRANSPOSED { &left[k * left_stride + row..][..M] } else { left };
            for i in 0..M {
                let factor = if TRANSPOSED { column[i] } else { lines[i][k] }.splat(simd);
                for j in 0..N {
                    sums[i][j] = T::mul_add(simd, factor, vectors[j], sums[i][j]);
                }
            }
        }
        for i in 0..M {
            T::vectors_mut::<S>(&mut self.0.out[(row + i) * out_stride..])[first..][..N]
                .copy_from_slice(&sums[i]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small integers, so that every order of summing is exact.
    fn matches_the_plain_product<S: Simd, const TRANSPOSED: bool>(simd: S) {
        for (rows, depth, width) in [(1, 1, 16), (6, 5, 32), (13, 7, 48), (20, 9, 112)] {
            let numbers = |count: usize| (0..count).map(|k| (k * k % 11) as f32 - 5.0).collect::<Vec<_>>();
            let left = numbers(23 * 23);
            let right = numbers(depth * width);
            let before = numbers(rows * 128);
            let mut out = before.clone();
            let product = Product {
                rows,
                width,
                left: &left,
                left_stride: 23,
                right: &right,
                out: &mut out,
                out_stride: 128,
                accumulate: true,
            };
            simd.vectorize(Kernel::<f32, TRANSPOSED>(product));
            for (at, found) in out.iter().enumerate() {
                let i = at / 128;
                let j = at % 128;
                let term = |k| left[if TRANSPOSED { k * 23 + i } else { i * 23 + k }] * right[k * width + j];
                assert_eq!(*found, before[at] + if j < width { (0..depth).map(term).sum() } else { 0.0 });
            }
        }
    }

    #[test]
    fn every_instruction_set_matches_the_plain_product() {
        fn check<S: Simd>(simd: Option<S>) {
            let Some(simd) = simd else { return };
            matches_the_plain_product::<S, false>(simd);
            matches_the_plain_product::<S, true>(simd);
        }
        check(Some(pulp::Scalar));
        #[cfg(target_arch = "x86_64")]
        {
            check(pulp::x86::V3::try_new());
            check(pulp::x86::V4::try_new());
        }
    }
}
