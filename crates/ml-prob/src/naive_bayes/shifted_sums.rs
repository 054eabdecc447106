//! The normals of all columns from one pass along the rows.
//!
//! With d = x − the first value of the row's class, the variance is E d² − (E d)². That is accurate unless the first value
//! is far out (Chan, Golub and LeVeque, 1983), so a column's sums are used only if they show that it was not.

use ml_core::internal::linalg::{power_of_two_near, vectorize};
use ml_core::internal::rounding::RELATIVE_ERROR;
use ml_core::{Features, Matrix, parallel};

use crate::estimate::NormalStatistics;

/// The most that (E d)² may be of the variance. The subtraction then loses ten bits.
const MAX_CANCELLATION: f64 = 1024.0;
/// Below this, squares may have underflowed.
const MIN_SD: f64 = 1e-100;
/// The most classes times columns. Beyond it the sums do not stay in the cache.
const MAX_CELLS: usize = 1 << 16;
const TASK_ROWS: usize = 2048;
const BLOCK_VALUES: usize = 1 << 11;
const MIN_BLOCK_ROWS: usize = 32;

/// Each column's statistics by class, or `None` if it has a missing value, is nearly constant, or needs more care.
pub(super) fn normals(
    x: &Features,
    codes: &[u32],
    weights: Option<&[f64]>,
    class_weights: &[f64],
) -> Vec<Option<Vec<NormalStatistics>>> {
    let d = x.n_columns();
    if d == 0 || class_weights.len() * d > MAX_CELLS {
        return vec![None; d];
    }
    let origins = first_rows(x, codes, class_weights.len());
    // In these units a class weighs about 1, whatever the scale of the weights.
    let scales = Vec::from_iter(class_weights.iter().map(|&total| power_of_two_near(total).recip()));
    let block_rows = (BLOCK_VALUES / d).max(MIN_BLOCK_ROWS);
    let task_rows = TASK_ROWS.max(32 * class_weights.len());
    // For each class, Σ w d of every column and then Σ w d².
    let sums = parallel::sum(x.n_rows(), task_rows, 2 * d * class_weights.len(), |rows, sums| {
        let mut buffer = vec![0.0; block_rows * d];
        for block in parallel::blocks(rows, block_rows) {
            x.read_rows(block.clone(), &mut buffer);
            vectorize(
                #[inline(always)]
                || {
                    for (i, row) in block.zip(buffer.chunks_exact(d)) {
                        let class = codes[i] as usize;
                        let weight = weights.map_or(1.0, |all| all[i]) * scales[class];
                        let (firsts, seconds) = sums[2 * d * class..][..2 * d].split_at_mut(d);
                        add_row(row, origins.row(class), weight, firsts, seconds);
                    }
                },
            );
        }
    });
    let of_class = |class: usize, j: usize| {
        let weight = class_weights[class];
        if weight == 0.0 {
            return Some(NormalStatistics::new());
        }
        let [offset, square] = [j, d + j].map(|at| sums[2 * d * class + at] / (weight * scales[class]));
        let variance = square - offset * offset;
        let is_accurate = square.is_finite() && offset * offset <= MAX_CANCELLATION * variance;
        is_accurate.then(|| NormalStatistics {
            weight,
            origin: origins[(class, j)],
            offset,
            sd: variance.sqrt(),
        })
    };
    let varies = |class: &NormalStatistics| class.sd > MIN_SD.max(RELATIVE_ERROR * class.origin.abs());
    let of_column = |j: usize| {
        let classes = (0..class_weights.len()).map(|class| of_class(class, j)).collect::<Option<Vec<_>>>()?;
        classes.iter().any(varies).then_some(classes)
    };
    (0..d).map(of_column).collect()
}

/// The first row of each class, or zeros.
fn first_rows(x: &Features, codes: &[u32], n_classes: usize) -> Matrix {
    let mut rows = Matrix::zeros(n_classes, x.n_columns());
    let mut is_met = vec![false; n_classes];
    let is_first = |&(_, &code): &(usize, &u32)| !std::mem::replace(&mut is_met[code as usize], true);
    for (i, &code) in codes.iter().enumerate().filter(is_first).take(n_classes) {
        x.read_rows(i..i + 1, rows.row_mut(code as usize));
    }
    rows
}

#[inline(always)]
fn add_row(row: &[f64], origin: &[f64], weight: f64, firsts: &mut [f64], seconds: &mut [f64]) {
    for (((value, origin), first), second) in row.iter().zip(origin).zip(firsts).zip(seconds) {
        let deviation = value - origin;
        *first += weight * deviation;
        *second += weight * deviation * deviation;
    }
}
