//! The singular values and right singular vectors of centred data.

use std::ops::Range;

use ml_core::internal::linalg::power_of_two_near;
use ml_core::linalg::{Moments, PivotedQr, Svd, SymmetricEigen, axpy, multiply_into};
use ml_core::{Dataset, Matrix, Result, parallel};

/// Squaring the data loses the digits of small singular values: at this ratio to the largest, 4 of 16.
const SAFE_TO_SQUARE: f64 = 1e-2;

pub(super) struct Axes {
    /// The singular values, in descending order.
    pub(super) values: Vec<f64>,
    /// A row for each value.
    pub(super) directions: Matrix,
}

/// The matrix A with rows √(wᵢ / Σw) · (xᵢ − mean) / `unit`, so that AᵀA · `unit`² is the population covariance.
pub(super) struct Centred<'a> {
    data: &'a Dataset<'a>,
    total_weight: f64,
    pub(super) means: Vec<f64>,
    pub(super) unit: f64,
    /// The columns that are constant up to rounding, which are 0 in A.
    constant: Vec<usize>,
}

impl<'a> Centred<'a> {
    /// `data` may be only some of the rows that have these `moments` and `total_weight`.
    pub(super) fn new(data: &'a Dataset<'a>, moments: &[Moments], total_weight: f64) -> Self {
        let unit = power_of_two_near(moments.iter().map(Moments::sd).fold(0.0, f64::max));
        Self {
            data,
            total_weight,
            means: moments.iter().map(Moments::mean).collect(),
            unit,
            constant: (0..moments.len()).filter(|&j| moments[j].sd() == 0.0).collect(),
        }
    }

    fn block(&self, rows: Range<usize>) -> Matrix {
        let mut block = Matrix::zeros(rows.len(), self.means.len());
        let inverse = 1.0 / self.unit;
        self.data.features().read_rows(rows.clone(), block.as_mut_slice());
        for (k, i) in rows.enumerate() {
            let root = (self.data.weights().map_or(1.0, |weights| weights[i]) / self.total_weight).sqrt();
            block
                .row_mut(k)
                .iter_mut()
                .zip(&self.means)
                .for_each(|(v, mean)| *v = (*v - mean) * inverse * root);
            self.constant.iter().for_each(|&j| block[(k, j)] = 0.0);
        }
        block
    }

    fn grain(&self) -> usize {
        (4 * self.means.len()).max(2048)
    }
}

/// The passes over the rows of A.
pub(super) trait Rows {
    /// The lower triangle of AᵀA.
    fn covariance(&self) -> Result<Matrix>;

    /// A matrix with the same AᵀA, and no more rows than columns.
    fn root(&self) -> Result<Matrix>;
}

impl Axes {
    /// Accurate for the first `needed(values)` singular values. The `rows` are `tall` if they outnumber the columns.
    pub(super) fn of(rows: &dyn Rows, tall: bool, needed: impl Fn(&[f64]) -> usize) -> Result<Self> {
        if tall {
            let SymmetricEigen { values, vectors, .. } = SymmetricEigen::new(&rows.covariance()?)?;
            let values: Vec<f64> = values.iter().map(|value| value.max(0.0).sqrt()).collect();
            if values[needed(&values) - 1] >= SAFE_TO_SQUARE * values[0] {
                return Ok(Self { values, directions: vectors });
            }
        }
        let Svd { values, right, .. } = Svd::new(&rows.root()?)?;
        Ok(Self { values, directions: right })
    }
}

/// A root of the rows of both.
pub(super) fn stacked(top: Matrix, bottom: Matrix) -> Matrix {
    let split = top.n_rows();
    let entry = |i: usize, j: usize| if i < split { top[(i, j)] } else { bottom[(i - split, j)] };
    shortened(Matrix::from_fn(split + bottom.n_rows(), top.n_columns(), entry))
}

impl Rows for Centred<'_> {
    fn root(&self) -> Result<Matrix> {
        Ok(parallel::reduce(self.data.n_rows(), self.grain(), |rows| shortened(self.block(rows)), stacked))
    }

    fn covariance(&self) -> Result<Matrix> {
        const PANEL: usize = 96;
        let d = self.means.len();
        let partial_sum = |rows: Range<usize>| {
            let mut sum = Matrix::zeros(d, d);
            for block in parallel::blocks(rows, 512).map(|rows| self.block(rows)) {
                for panel in parallel::blocks(0..d, PANEL) {
                    let out = sum.view_mut().submatrix_mut(panel.start, 0, panel.len(), panel.end);
                    let left = block.view().subcols(panel.start, panel.len()).transpose();
                    multiply_into(out, true, left, block.view().subcols(0, panel.end));
                }
            }
            sum
        };
        Ok(parallel::reduce(self.data.n_rows(), self.grain(), partial_sum, |mut left, right| {
            axpy(1.0, right.as_slice(), left.as_mut_slice());
            left
        }))
    }
}

/// A matrix with the same AᵀA and no more rows than columns: the R of a QR factorisation, with its pivoting undone.
fn shortened(matrix: Matrix) -> Matrix {
    let d = matrix.n_columns();
    if matrix.n_rows() <= d {
        return matrix;
    }
    let factors = PivotedQr::new(matrix.view());
    let r = factors.r();
    let mut short = Matrix::zeros(d, d);
    for (k, &j) in factors.order().iter().enumerate() {
        (0..=k).for_each(|i| short[(i, j)] = r[(i, k)]);
    }
    short
}
