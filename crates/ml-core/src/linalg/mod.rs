//! Vector operations, moments of columns, and the one wrapper around faer.
//!
//! Every result has the same bits at any number of threads. SIMD instructions are chosen at run time.
//! These are building blocks: lengths that do not match panic, as slices do.

mod block;
mod cholesky;
mod design;
mod elementary;
mod factor;
mod mixed_pairwise;
mod moments;
mod pairing;
mod pairwise;
mod product;
mod row_store;
mod simd_float;
mod sparse_block;
mod sparse_pairwise;
mod standardized;
mod vector;

pub use cholesky::Cholesky;
pub use elementary::{log_sum_exp, sigmoid, softmax_in_place};
pub use factor::{PivotedQr, Svd, SymmetricEigen, Triangle, multiply, multiply_into, solve_triangular};
pub(crate) use kernels::*;
#[doc(inline)]
pub use ml_data::internal::argmax;
pub use moments::Moments;
pub use vector::{axpy, dot, max_abs, norm, sum};

/// What `internal::linalg` gives the other crates.
pub(crate) mod kernels {
    pub use super::block::Block;
    pub use super::design::{Design, RowBlock};
    pub use super::elementary::{exp, exp_f32, exp_in_place, ln, ln_in_place, sigmoid_in_place};
    pub use super::pairing::Pairing;
    pub use super::pairwise::{PANEL_ROWS, Panels};
    pub use super::row_store::{Row, RowStore};
    pub use super::simd_float::SimdFloat;
    pub use super::sparse_pairwise::SparsePanel;
    pub use super::standardized::Standardized;
    pub use super::vector::{LANES, power_of_two_near, sum_by, vectorize};
    pub use crate::simd::dispatch::*;
}
