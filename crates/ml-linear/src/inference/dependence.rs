//! Finding collinear columns.

use ml_core::Matrix;
use ml_core::linalg::{Cholesky, dot};

/// For each column of the symmetric `gram`, whether those before it leave less than `tolerance` of its squared length.
pub(crate) fn dependent_columns(gram: &Matrix, tolerance: f64) -> Vec<bool> {
    let n = gram.n_rows();
    let stands_clear = |pivot: f64, a: usize| pivot > tolerance * gram[(a, a)];
    if Cholesky::new(gram).is_some_and(|own| (0..n).all(|a| stands_clear(own.upper_row(a)[0].powi(2), a))) {
        return vec![false; n];
    }
    // The same factorisation, passing over the columns that have no pivot.
    let mut lower = Matrix::zeros(n, n);
    let mut dependent = vec![false; n];
    for a in 0..n {
        for b in (0..a).filter(|&b| !dependent[b]) {
            lower[(a, b)] = (gram[(a, b)] - dot(&lower.row(a)[..b], &lower.row(b)[..b])) / lower[(b, b)];
        }
        let pivot = gram[(a, a)] - dot(&lower.row(a)[..a], &lower.row(a)[..a]);
        dependent[a] = !stands_clear(pivot, a);
        lower[(a, a)] = pivot.sqrt();
    }
    dependent
}
