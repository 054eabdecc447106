//! The nearest centre of each row of a tile: a matrix product with the argmin fused in.

use ml_core::Matrix;
use ml_core::internal::linalg::arch;
use ml_core::linalg::dot;
use pulp::Simd;

use super::long_rows;
use crate::points::{Lane, Points, TILE, squared_distance};

/// The number of centres scored together.
const GROUP: usize = 6;

/// The nearest centre of a row, with bounds on the distances.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Nearest {
    pub(super) index: u32,
    /// At least the distance to that centre.
    pub(super) upper: f64,
    /// At most the distance to any other.
    pub(super) lower: f64,
}

/// Centres packed for the score |c|² − 2 x·c, which is |x − c|² less a term that all centres share.
pub(super) struct Centers<'a> {
    matrix: &'a Matrix,
    /// For each group of centres: |c|², then −2c column by column. Padding scores +∞.
    packed: Vec<[f64; GROUP]>,
    squares: Vec<f64>,
    max_norm: f64,
}

/// For each row of a tile: |x|², the two lowest scores, and the index of the lowest.
#[derive(Default)]
struct Ranking {
    square: Lane,
    best: Lane,
    second: Lane,
    index: Lane,
}

impl<'a> Centers<'a> {
    pub(super) fn new(matrix: &'a Matrix) -> Self {
        let depth = matrix.n_columns() + 1;
        let mut packed = vec![[0.0; GROUP]; matrix.n_rows().div_ceil(GROUP) * depth];
        packed.iter_mut().step_by(depth).for_each(|squares| *squares = [f64::INFINITY; GROUP]);
        let squares: Vec<f64> = matrix.rows().map(|center| dot(center, center)).collect();
        for (k, center) in matrix.rows().enumerate() {
            let entries = std::iter::once(squares[k]).chain(center.iter().map(|c| -2.0 * c));
            packed[k / GROUP * depth..].iter_mut().zip(entries).for_each(|(group, v)| group[k % GROUP] = v);
        }
        let max_norm = squares.iter().copied().fold(0.0, f64::max).sqrt();
        Self { matrix, packed, squares, max_norm }
    }

    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.matrix.n_rows()
    }

    /// The nearest centre of each row of `tile`; a tie goes to the first. `upper` is not finite on overflow.
    #[inline(always)]
    pub(super) fn nearest(&self, tile: &[Lane]) -> [Nearest; TILE] {
        let mut ranking = Ranking::default();
        dispatch_rank(&self.packed, tile, &mut ranking);
        self.resolve(&ranking, |r| self.exactly(&row_of(tile, r)))
    }

    /// As [`nearest`](Self::nearest), for up to a tile of the rows of `points`, which has no tiles.
    #[inline(always)]
    pub(super) fn nearest_of_rows(&self, points: &Points, numbers: &[usize]) -> [Nearest; TILE] {
        let rows: Vec<_> = numbers.iter().map(|&i| points.row(i)).collect();
        let centers: Vec<_> = self.matrix.rows().collect();
        let mut ranking = Ranking::default();
        let Ranking { square, best, second, index } = &mut ranking;
        for (r, &i) in numbers.iter().enumerate() {
            (square.0[r], best.0[r], second.0[r]) = (points.square(i), f64::INFINITY, f64::INFINITY);
        }
        long_rows::dots(
            &rows,
            &centers,
            #[inline(always)]
            |r, k, product| {
                let score = self.squares[k] - 2.0 * product;
                if score < best.0[r] {
                    (second.0[r], best.0[r], index.0[r]) = (best.0[r], score, k as f64);
                } else if score < second.0[r] {
                    second.0[r] = score;
                }
            },
        );
        self.resolve(&ranking, |r| rows.get(r).map(|row| self.exactly(row)).unwrap_or_default())
    }

    /// Turns scores into bounds, and asks for the `exact` answer where the two lowest are within their rounding error.
    #[inline(always)]
    fn resolve(&self, ranking: &Ranking, exact: impl Fn(usize) -> Nearest) -> [Nearest; TILE] {
        let Ranking { square, best, second, index } = ranking;
        let rounding = 2.0 * (self.matrix.n_columns() + 4) as f64 * f64::EPSILON;
        let mut upper = [0.0; TILE];
        let mut lower = [0.0; TILE];
        let mut uncertainty = [0.0; TILE];
        for r in 0..TILE {
            uncertainty[r] = rounding * self.max_norm * (self.max_norm + 2.0 * square.0[r].sqrt());
            let slack = uncertainty[r] + rounding * square.0[r];
            upper[r] = (square.0[r] + best.0[r] + slack).abs().sqrt();
            lower[r] = (square.0[r] + second.0[r] - slack).max(0.0).sqrt();
        }
        let mut found = [Nearest::default(); TILE];
        let mut has_ties = false;
        for r in 0..TILE {
            found[r] = Nearest { index: index.0[r] as u32, upper: upper[r], lower: lower[r] };
            has_ties |= second.0[r] - best.0[r] <= uncertainty[r];
        }
        if has_ties {
            (0..TILE)
                .filter(|&r| second.0[r] - best.0[r] <= uncertainty[r])
                .for_each(|r| found[r] = exact(r));
        }
        found
    }

    /// From the differences themselves, for a row whose two lowest scores are within rounding.
    #[cold]
    pub(super) fn exactly(&self, row: &[f64]) -> Nearest {
        let mut index = 0;
        let mut best = f64::INFINITY;
        let mut second = f64::INFINITY;
        for (k, center) in (0..).zip(self.matrix.rows()) {
            let distance = squared_distance(row, center);
            second = second.min(distance.max(best));
            if distance < best {
                (index, best) = (k, distance);
            }
        }
        Nearest { index, upper: best.sqrt(), lower: second.sqrt() }
    }
}

fn row_of(tile: &[Lane], r: usize) -> Vec<f64> {
    tile.iter().map(|lane| lane.0[r]).collect()
}

#[pulp::with_simd(dispatch_rank = arch())]
#[inline(always)]
fn rank<'a, S: Simd>(simd: S, packed: &'a [[f64; GROUP]], tile: &'a [Lane], out: &'a mut Ranking) {
    if S::REGISTER_COUNT >= 32 {
        rank_by::<S, 4>(simd, packed, tile, out)
    } else {
        rank_by::<S, 2>(simd, packed, tile, out)
    }
}

/// Ranks `V` vectors of rows at a time.
#[inline(always)]
fn rank_by<S: Simd, const V: usize>(simd: S, packed: &[[f64; GROUP]], tile: &[Lane], out: &mut Ranking) {
    let zero = simd.splat_f64s(0.0);
    let infinity = simd.splat_f64s(f64::INFINITY);
    for first in (0..TILE / S::F64_LANES).step_by(V) {
        let mut square = [zero; V];
        let mut best = [infinity; V];
        let mut second = [infinity; V];
        let mut index = [zero; V];
        for lane in tile {
            let x = &S::as_simd_f64s(&lane.0).0[first..first + V];
            for v in 0..V {
                square[v] = simd.mul_add_e_f64s(x[v], x[v], square[v]);
            }
        }
        let mut center = 0.0;
        for group in packed.chunks_exact(tile.len() + 1) {
            let mut scores = [[zero; V]; GROUP];
            for g in 0..GROUP {
                scores[g] = [simd.splat_f64s(group[0][g]); V];
            }
            for (lane, factors) in tile.iter().zip(&group[1..]) {
                let x = &S::as_simd_f64s(&lane.0).0[first..first + V];
                for g in 0..GROUP {
                    let factor = simd.splat_f64s(factors[g]);
                    for v in 0..V {
                        scores[g][v] = simd.mul_add_e_f64s(factor, x[v], scores[g][v]);
                    }
                }
            }
            for score in scores {
                for v in 0..V {
                    let better = simd.less_than_f64s(score[v], best[v]);
                    index[v] = simd.select_f64s(better, simd.splat_f64s(center), index[v]);
                    second[v] = simd.min_f64s(second[v], simd.max_f64s(score[v], best[v]));
                    best[v] = simd.min_f64s(best[v], score[v]);
                }
                center += 1.0;
            }
        }
        for (lane, values) in [
            (&mut out.square, square),
            (&mut out.best, best),
            (&mut out.second, second),
            (&mut out.index, index),
        ] {
            S::as_mut_simd_f64s(&mut lane.0).0[first..first + V].copy_from_slice(&values);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_ranks_alike() {
        // Small whole numbers make every sum exact.
        let matrix = Matrix::from_fn(7, 3, |k, j| ((k * 5 + j * 3) % 11) as f64);
        let tile: Vec<Lane> =
            (0..3).map(|j| Lane(std::array::from_fn(|r| ((r * (j + 2)) % 13) as f64))).collect();
        let centers = Centers::new(&matrix);
        let expected = std::array::from_fn(|r| f64::from(centers.exactly(&row_of(&tile, r)).index));
        let check = |run: &dyn Fn(&mut Ranking)| {
            let mut ranking = Ranking::default();
            run(&mut ranking);
            assert_eq!(ranking.index.0, expected);
            assert_eq!(
                (ranking.square.0[9] + ranking.second.0[9]).sqrt(),
                centers.exactly(&row_of(&tile, 9)).lower
            );
        };
        check(&|out| dispatch_rank(&centers.packed, &tile, out));
        check(&|out| rank(pulp::Scalar::new(), &centers.packed, &tile, out));
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            check(&|out| rank(avx2, &centers.packed, &tile, out));
        }
    }
}
