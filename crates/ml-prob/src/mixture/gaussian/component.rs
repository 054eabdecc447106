//! One Gaussian, and the densities of a tile of rows.

use ml_core::graph::Values;
use ml_core::internal::linalg::{exp, ln};
use ml_core::linalg::{Cholesky, Triangle, solve_triangular};
use ml_core::{Matrix, Rng};

use crate::distribution::standard_normal;
use crate::numeric::special::LN_2PI;
use crate::points::{Lane, TILE};

/// A weighted Gaussian in the coordinates of a frame.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Component {
    pub(super) weight: f64,
    pub(super) mean: Vec<f64>,
    /// The square matrix, or one row with its diagonal.
    pub(super) covariance: Matrix,
    /// Whether the variance floor binds.
    pub(super) collapsed: bool,
    /// L⁻¹ for the covariance L Lᵀ, in the same shape.
    whitening: Matrix,
    /// ln weight + the log density at the mean.
    log_peak: f64,
}

impl Component {
    /// `None` unless the covariance is positive definite.
    pub(super) fn new(weight: f64, mean: Vec<f64>, covariance: Matrix, collapsed: bool) -> Option<Self> {
        let d = mean.len();
        let (whitening, log_determinant) = if covariance.n_rows() == 1 {
            (
                Matrix::from_fn(1, d, |_, j| 1.0 / covariance[(0, j)].sqrt()),
                covariance.row(0).iter().map(|v| v.ln()).sum(),
            )
        } else {
            let factor = Cholesky::new(&covariance)?;
            let mut inverse = Matrix::identity(d);
            solve_triangular(factor.lower().view(), Triangle::Lower, inverse.view_mut());
            (inverse, factor.log_determinant())
        };
        let log_peak = weight.ln() - 0.5 * (log_determinant + d as f64 * LN_2PI);
        (whitening.is_finite() && log_determinant.is_finite()).then_some(Self {
            weight,
            mean,
            covariance,
            collapsed,
            whitening,
            log_peak,
        })
    }

    pub(super) fn covariance_at(&self, i: usize, j: usize) -> f64 {
        match (self.covariance.n_rows(), i == j) {
            (1, true) => self.covariance[(0, j)],
            (1, false) => 0.0,
            _ => self.covariance[(i, j)],
        }
    }

    pub(super) fn sample(&self, rng: &mut Rng) -> Vec<f64> {
        let mut offsets: Vec<f64> = self.mean.iter().map(|_| standard_normal(rng)).collect();
        for i in 0..offsets.len() {
            offsets[i] = if self.whitening.n_rows() == 1 {
                offsets[i] / self.whitening[(0, i)]
            } else {
                (offsets[i] - ml_core::linalg::dot(&self.whitening.row(i)[..i], &offsets[..i]))
                    / self.whitening[(i, i)]
            };
        }
        offsets.iter().zip(&self.mean).map(|(offset, mean)| offset + mean).collect()
    }

    /// [`log_joint`](Self::log_joint) of one row of a graph.
    pub(super) fn graph<'g>(&self, x: Values<'g>) -> Values<'g> {
        let centred = x - &self.mean;
        let is_diagonal = self.whitening.n_rows() == 1;
        let z = if is_diagonal {
            centred * self.whitening.row(0)
        } else {
            centred.product(self.whitening.clone())
        };
        (z * z).sum() * -0.5 + self.log_peak
    }

    /// ln weight + the log density of each row of `tile`. `centred` is scratch of the tile's size.
    #[inline(always)]
    fn log_joint(&self, tile: &[Lane], centred: &mut [Lane]) -> Lane {
        let mut squares = Lane::default();
        for (i, (lane, &mean)) in tile.iter().zip(&self.mean).enumerate() {
            let mut z = *lane;
            for r in 0..TILE {
                z.0[r] -= mean;
            }
            let diagonal = self.whitening.n_rows() == 1;
            let row = self.whitening.row(if diagonal { 0 } else { i });
            if !diagonal {
                centred[i] = z;
            }
            for r in 0..TILE {
                z.0[r] *= row[i];
            }
            for (lane, &factor) in centred.iter().zip(if diagonal { &[] } else { &row[..i] }) {
                for r in 0..TILE {
                    z.0[r] = factor.mul_add(lane.0[r], z.0[r]);
                }
            }
            for r in 0..TILE {
                squares.0[r] = z.0[r].mul_add(z.0[r], squares.0[r]);
            }
        }
        for r in 0..TILE {
            squares.0[r] = squares.0[r].mul_add(-0.5, self.log_peak);
        }
        squares
    }
}

/// For each row of `tile`, fills `roots` with numbers whose squares are in proportion to the responsibilities, and
/// returns the sum of those squares and the log density.
///
/// The M step weights its sums by roots, and halving the exponent is cheaper than a square root per component.
#[inline(always)]
pub(super) fn root_responsibilities(
    components: &[Component],
    tile: &[Lane],
    centred: &mut [Lane],
    roots: &mut [Lane],
) -> (Lane, Lane) {
    // Smaller roots count as 0, since products of them would be subnormal, which is very slow.
    const MIN_EXPONENT: f64 = -200.0;
    let mut top = Lane([f64::NEG_INFINITY; TILE]);
    let mut total = Lane::default();
    for (component, scores) in components.iter().zip(&mut *roots) {
        *scores = component.log_joint(tile, centred);
        for r in 0..TILE {
            top.0[r] = if scores.0[r] > top.0[r] { scores.0[r] } else { top.0[r] };
        }
    }
    for lane in roots {
        for r in 0..TILE {
            let exponent = 0.5 * (lane.0[r] - top.0[r]);
            let root = exp(if exponent < MIN_EXPONENT { MIN_EXPONENT } else { exponent });
            lane.0[r] = if exponent < MIN_EXPONENT { 0.0 } else { root };
            total.0[r] = lane.0[r].mul_add(lane.0[r], total.0[r]);
        }
    }
    for r in 0..TILE {
        top.0[r] += ln(total.0[r]);
    }
    (total, top)
}
