//! Vector kernels, the matrices that linear solvers are written against, and the one wrapper around faer.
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
mod pairwise;
mod product;
mod row_store;
mod sparse_block;
mod sparse_pairwise;
mod standardized;
mod vector;

pub use block::Block;
pub use cholesky::Cholesky;
pub use design::{Design, RowBlock};
pub use elementary::{
    exp, exp_f32, exp_in_place, ln, ln_in_place, log_sum_exp, sigmoid, sigmoid_in_place, softmax_in_place,
};
pub use factor::{
    PivotedQr, Svd, SymmetricEigen, Triangle, multiply, multiply_into, multiply_into_f32, solve_triangular,
};
pub use moments::Moments;
pub use pairwise::{PANEL_ROWS, Pairing, Panels, Real};
pub use row_store::{Row, RowStore};
pub use sparse_pairwise::SparsePanel;
pub use standardized::Standardized;
pub use vector::{LANES, argmax, axpy, dot, max_abs, norm, power_of_two_near, sum, sum_by, vectorize};
