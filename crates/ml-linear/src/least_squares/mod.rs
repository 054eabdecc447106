//! The solver of min Σ wᵢ (yᵢ − b − β·xᵢ)² + α‖β‖², behind least squares and ridge.
//!
//! The data are first reduced to a triangular system. The fast route is one pass that sums the Gram matrix, which
//! squares the condition number; when that would cost too many digits, a QR factorisation takes over. Unless the
//! answer is already known to be accurate, it is then refined with residuals in twice the working precision.

mod batches;
pub(crate) mod double;
mod frame;
mod gram;
mod minimum_norm;
mod orthogonal;
mod partitioned;
mod reduction;
mod refine;
mod spectrum;

use ml_core::internal::linalg::Block;
use ml_core::{Context, Dataset, Features, Matrix, Reservation, Result, matrix_bytes, validate};

pub use batches::LeastSquaresSums;
pub(crate) use reduction::{Reduction, Solution};
pub(crate) use spectrum::Spectrum;

/// The Gram route loses about log₁₀ of its amplification in digits: up to this, twelve remain without refinement.
const TRUSTED_AMPLIFICATION: f64 = 1e4;
/// With this few values, refinement costs too little to skip.
const ALWAYS_REFINED: usize = 1 << 16;

/// Admitted data, with the settings that change the solution.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub(crate) who: &'a str,
    pub(crate) x: &'a Features<'a>,
    pub(crate) y: &'a Matrix,
    pub(crate) weights: Option<&'a [f64]>,
    pub(crate) intercept: bool,
    pub(crate) alpha: f64,
}

impl<'a> Problem<'a> {
    pub(crate) fn new(who: &'a str, data: &'a Dataset<'a>, intercept: bool, alpha: f64) -> Result<Self> {
        Ok(Self {
            who,
            x: data.features(),
            y: data.target().matrix()?,
            weights: data.weights(),
            intercept,
            alpha,
        })
    }

    /// Reserves the memory of [`reduce`](Self::reduce), and of a solution with its factors, inverse and saved form.
    pub(crate) fn reserve(self, context: &Context) -> Result<Reservation> {
        self.reserve_copies(8.0, context)
    }

    /// Reserves the memory of a [`Spectrum`], whose decomposition has working matrices of its own.
    pub(crate) fn reserve_spectrum(self, context: &Context) -> Result<Reservation> {
        self.reserve_copies(14.0, context)
    }

    fn reserve_copies(self, copies: f64, context: &Context) -> Result<Reservation> {
        let n = self.x.n_rows();
        let d = self.x.n_columns();
        let rows = if self.alpha > 0.0 { d } else { n.min(d) };
        // Each busy thread has a block of rows and sums of its own.
        let threads = n.div_ceil(gram::grain(n)).min(rayon::current_num_threads());
        let per_thread = matrix_bytes(rows + n.min(Block::ROWS), d);
        let bytes = copies * matrix_bytes(rows, d) + threads as f64 * per_thread;
        context.reserve("the least-squares system", bytes, "use fewer columns, or `lasso`")
    }

    /// The triangular system, and how much it amplifies rounding errors.
    pub(crate) fn reduce(self) -> Result<(Reduction, f64)> {
        let n = self.x.n_rows();
        let d = self.x.n_columns();
        let rows = if self.alpha > 0.0 { d } else { n.min(d) };
        validate::matrix_size(
            "the least-squares system",
            4 * rows,
            d,
            "use fewer columns, or `ridge` or `lasso`",
        )?;
        let by_gram = if n > d { gram::reduce(self)? } else { None };
        by_gram.map_or_else(|| Ok((orthogonal::reduce(self)?, f64::INFINITY)), Ok)
    }

    pub(crate) fn solve(self, context: &Context) -> Result<(Reduction, Solution)> {
        let _memory = self.reserve(context)?;
        let (reduction, amplification) = self.reduce()?;
        let mut solution = reduction.basic_solution();
        let small = self.x.n_rows() * self.x.n_columns() <= ALWAYS_REFINED;
        if small || amplification > TRUSTED_AMPLIFICATION || reduction.fits_almost_exactly() {
            refine::refine(self, &reduction, &mut solution, context)?;
        }
        Ok((reduction, solution))
    }
}
