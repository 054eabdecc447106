//! Pairing long rows where they lie, with vectors running along them.

use ml_core::internal::linalg::arch;
use pulp::{Simd, WithSimd};

/// Calls `finish(i, j, value)` with the dot product of each of `rows` with each of `others`.
///
/// A row meets the others in their order, and the bits of a value depend on its two rows alone.
pub(super) fn dots(rows: &[&[f64]], others: &[&[f64]], finish: impl FnMut(usize, usize, f64)) {
    arch().dispatch(Pairs::<_, true> { rows, others, finish });
}

/// As [`dots`], for squared distances.
pub(super) fn squared_distances(rows: &[&[f64]], others: &[&[f64]], finish: impl FnMut(usize, usize, f64)) {
    arch().dispatch(Pairs::<_, false> { rows, others, finish });
}

struct Pairs<'a, F, const DOT: bool> {
    rows: &'a [&'a [f64]],
    others: &'a [&'a [f64]],
    finish: F,
}

impl<F: FnMut(usize, usize, f64), const DOT: bool> WithSimd for Pairs<'_, F, DOT> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if const { S::REGISTER_COUNT >= 32 } { self.run::<S, 4>(simd) } else { self.run::<S, 2>(simd) }
    }
}

impl<F: FnMut(usize, usize, f64), const DOT: bool> Pairs<'_, F, DOT> {
    /// Works in tiles of `M` rows by up to five others.
    #[inline(always)]
    fn run<S: Simd, const M: usize>(mut self, simd: S) {
        for i in (0..self.rows.len()).step_by(M) {
            let mut j = 0;
            while j < self.others.len() {
                j += match self.others.len() - j {
                    1 => self.tile::<S, M, 1>(simd, i, j),
                    2 | 4 => self.tile::<S, M, 2>(simd, i, j),
                    3 | 6 => self.tile::<S, M, 3>(simd, i, j),
                    _ => self.tile::<S, M, 5>(simd, i, j),
                };
            }
        }
    }

    /// Pairs the rows from `first` on with `N` others from `first_other` on, and returns `N`.
    #[inline(always)]
    fn tile<S: Simd, const M: usize, const N: usize>(
        &mut self,
        simd: S,
        first: usize,
        first_other: usize,
    ) -> usize {
        let length = self.rows[0].len() / S::F64_LANES;
        let (left, left_ends) = vectors::<S, M>(simd, &self.rows[first..], length);
        let (right, right_ends) = vectors::<S, N>(simd, &self.others[first_other..], length);
        let mut sums = [[simd.splat_f64s(0.0); N]; M];
        for k in 0..length {
            for j in 0..N {
                for i in 0..M {
                    sums[i][j] = Self::extend(simd, sums[i][j], left[i][k], right[j][k]);
                }
            }
        }
        let mut totals = [[0.0; N]; M];
        for i in 0..M {
            for j in 0..N {
                totals[i][j] =
                    simd.reduce_sum_f64s(Self::extend(simd, sums[i][j], left_ends[i], right_ends[j]));
            }
        }
        for (i, totals) in (first..self.rows.len()).zip(totals) {
            (first_other..).zip(totals).for_each(|(j, total)| (self.finish)(i, j, total));
        }
        N
    }

    #[inline(always)]
    fn extend<S: Simd>(simd: S, sum: S::f64s, a: S::f64s, b: S::f64s) -> S::f64s {
        let difference = simd.sub_f64s(a, b);
        if DOT { simd.mul_add_e_f64s(a, b, sum) } else { simd.mul_add_e_f64s(difference, difference, sum) }
    }
}

/// The first `COUNT` rows as `length` whole vectors each, and their ends filled with zeros. The last row may repeat.
#[inline(always)]
fn vectors<'a, S: Simd, const COUNT: usize>(
    simd: S,
    rows: &[&'a [f64]],
    length: usize,
) -> ([&'a [S::f64s]; COUNT], [S::f64s; COUNT]) {
    let mut wholes = [&[][..]; COUNT];
    let mut ends = [simd.splat_f64s(0.0); COUNT];
    for k in 0..COUNT {
        let (whole, end) = S::as_simd_f64s(rows[k.min(rows.len() - 1)]);
        (wholes[k], ends[k]) = (&whole[..length], simd.partial_load_f64s(end));
    }
    (wholes, ends)
}

#[cfg(test)]
mod tests {
    use ml_core::Matrix;
    use ml_core::internal::linalg::Pairing;

    use super::*;

    fn check<const DOT: bool>(arch: pulp::Arch, (m, n, d): (usize, usize, usize), pairing: Pairing) {
        // Small whole numbers make every sum exact.
        let all = Matrix::from_fn(m + n, d, |i, j| ((i * 7 + j * j) % 23) as f64 - 11.0);
        let all: Vec<&[f64]> = all.rows().collect();
        let (rows, others) = all.split_at(m);
        let mut found = vec![Vec::new(); m];
        arch.dispatch(Pairs::<_, DOT> {
            rows,
            others,
            finish: |i: usize, j, value| found[i].push((j, value)),
        });
        for (row, found) in rows.iter().zip(found) {
            let plain =
                |other: &&[f64]| row.iter().zip(*other).fold(0.0, |sum, (&a, &b)| pairing.extend(sum, a, b));
            assert_eq!(
                found,
                Vec::from_iter(others.iter().map(plain).enumerate()),
                "{arch:?}, {m} × {n} × {d}"
            );
        }
    }

    #[test]
    fn every_tile_shape_matches_a_plain_loop() {
        let mut instruction_sets = vec![pulp::Arch::new(), pulp::Arch::Scalar];
        #[cfg(target_arch = "x86_64")]
        instruction_sets.extend(pulp::x86::V3::try_new().map(pulp::Arch::V3));
        for arch in instruction_sets {
            for shape in (1..=13).map(|n| (14 - n, n, 3 * n)) {
                check::<true>(arch, shape, Pairing::Dot);
                check::<false>(arch, shape, Pairing::SquaredDifference);
            }
        }
    }
}
