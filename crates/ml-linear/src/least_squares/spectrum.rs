//! The singular value decomposition of the centred data, in which ridge is diagonal for every alpha.

use ml_core::linalg::{Svd, axpy, multiply};
use ml_core::{Matrix, Result, Schema};
use serde::{Deserialize, Serialize};

use super::{Problem, Reduction};
use crate::linear_map::{LinearMap, overflow};

/// With √w·X = U S Vᵀ after centring, in the caller's units.
#[derive(Serialize, Deserialize)]
pub(crate) struct Spectrum {
    /// x ↦ Vᵀ(x − mean): the coordinates of a row along the principal directions.
    pub(crate) coordinates: LinearMap,
    /// The squared singular values, largest first; one per independent column.
    pub(crate) squares: Vec<f64>,
    /// S Uᵀ√w·y: a row per direction and a column per output.
    pub(crate) moments: Matrix,
    pub(crate) unexplained: Vec<f64>,
    pub(crate) target_means: Vec<f64>,
    pub(crate) total_weight: f64,
}

impl Spectrum {
    /// `problem` must have no penalty.
    pub(crate) fn new(problem: Problem) -> Result<Self> {
        Self::of(&problem.reduce()?.0, problem.x.schema(), problem.who)
    }

    /// From an unpenalised `reduction` of the columns of `schema`.
    pub(super) fn of(reduction: &Reduction, schema: &Schema, who: &str) -> Result<Self> {
        let frame = &reduction.frame;
        let order = &reduction.order;
        let rank = reduction.rank();
        let d = order.len();
        let k = frame.width() - d;
        let root_weight = frame.weight_unit.sqrt();
        let mut squares = Vec::new();
        let mut moments = Matrix::zeros(0, k);
        let mut directions = Matrix::default();
        if rank > 0 {
            let svd = Svd::new(&Matrix::from_fn(rank, d, |i, p| {
                reduction.root[(i, p)] * frame.unit[order[p]] * root_weight
            }))?;
            let along = multiply(svd.left.view(), reduction.projected.view());
            moments = Matrix::from_fn(rank, k, |i, c| {
                svd.values[i] * along[(i, c)] * frame.unit[d + c] * root_weight
            });
            (squares, directions) = (svd.values.iter().map(|s| s * s).collect(), svd.right);
        }
        let spectrum = Self {
            coordinates: reduction
                .centred_map(schema, rank, |i, p| directions[(i, p)] * frame.unit[order[p]]),
            squares,
            moments,
            unexplained: (0..k)
                .map(|c| reduction.unexplained[c] * (frame.unit[d + c] * root_weight).powi(2))
                .collect(),
            target_means: (d..d + k).map(|j| frame.shift[j] + reduction.mean[j] * frame.unit[j]).collect(),
            total_weight: reduction.total_weight(),
        };
        let in_range = spectrum.squares.iter().all(|s| s.is_normal())
            && spectrum.unexplained.iter().all(|u| u.is_finite());
        if in_range && spectrum.moments.is_finite() { Ok(spectrum) } else { Err(overflow(who)) }
    }

    /// Output `c`'s coefficient on each coordinate.
    pub(crate) fn shrunk(&self, alpha: f64, c: usize) -> Vec<f64> {
        self.squares
            .iter()
            .zip(self.moments.rows())
            .map(|(square, moments)| moments[c] / (square + alpha))
            .collect()
    }

    pub(crate) fn ridge(&self, alpha: f64) -> LinearMap {
        let LinearMap { schema, centre, weights: directions, at_centre: offsets, .. } = &self.coordinates;
        let mut weights = Matrix::zeros(self.target_means.len(), centre.len());
        let mut at_centre = self.target_means.clone();
        for (c, at_centre) in at_centre.iter_mut().enumerate() {
            for ((component, direction), offset) in
                self.shrunk(alpha, c).into_iter().zip(directions.rows()).zip(offsets)
            {
                axpy(component, direction, weights.row_mut(c));
                *at_centre += component * offset;
            }
        }
        LinearMap::new(schema, centre.clone(), weights, at_centre)
    }
}
