//! A kernel with its settings resolved.

mod blocks;
mod graph;
mod wire;

use ml_core::internal::linalg::{Pairing, RowStore, sum_by, vectorize};
use ml_core::linalg::Moments;
use ml_core::{Error, Result};
use rayon::prelude::*;

pub(crate) use self::blocks::{LEFT_ROWS, Left, RIGHT_ROWS, Right};
pub(crate) use self::wire::EvaluatorWire;
use crate::centring::{centre, column_moments};
use crate::kernel::{Gamma, Kernel, KernelSettings};

/// Rounding a coordinate this many kernel widths from the centre to `f32` moves a kernel value by under 10⁻⁵.
const MAX_F32_RADIUS: f64 = 128.0;
/// So does the cancellation in ‖a‖² + ‖b‖² − 2a·b for rows within this squared number of kernel widths.
const MAX_EXPANDED_SQUARED_RADIUS: f64 = 24.0;
/// From this many columns on, that form is the quicker for rows without zeros too. The rounding of its long sum grows
/// as the root of their number, by which the squared radius is then divided.
const LONG_ROW: usize = 128;
const MAX_LONG_SQUARED_RADIUS: f64 = 128.0;

#[derive(Clone, Debug)]
pub(crate) struct Evaluator {
    kernel: Kernel,
    gamma: f64,
    degree: i32,
    coef0: f64,
    /// One row that is subtracted from every other, in their layout. Zero for a kernel that would notice.
    origin: RowStore,
    /// Whether kernel values are computed in `f32`.
    single: bool,
    skips_zeros: bool,
    /// Whether the squared distances of dense rows come from their dot products.
    by_products: bool,
}

/// What a fit allows beyond evaluating the kernel exactly as it is defined.
#[derive(Clone, Copy)]
pub(crate) struct Shortcuts {
    /// The coefficients sum to 0, so that centring a linear kernel changes only the bias.
    pub(crate) centre_linear: bool,
    /// Errors of `f32` size in the kernel stay below the tolerance.
    pub(crate) single_precision: bool,
}

fn scale_gamma(moments: &[Moments]) -> Result<f64> {
    let d = moments.len() as f64;
    let grand_mean = moments.iter().map(|m| m.mean() / d).sum::<f64>();
    let gamma = 1.0 / moments.iter().map(|m| m.sd().powi(2) + (m.mean() - grand_mean).powi(2)).sum::<f64>();
    if moments.iter().all(|m| m.min() == m.max() && m.min() == moments[0].min()) {
        Ok(1.0)
    } else if gamma.is_normal() {
        Ok(gamma)
    } else {
        Err(Error::numerical(
            "the variance of the values is out of range, so `gamma` has no scale; rescale the columns",
        ))
    }
}

impl Evaluator {
    /// The kernel as it is defined, for the training `rows` with these weights.
    pub(crate) fn new(settings: &KernelSettings, rows: &RowStore, weights: Option<&[f64]>) -> Result<Self> {
        let exact = Shortcuts { centre_linear: false, single_precision: false };
        Self::with_shortcuts(settings, rows, weights, exact)
    }

    pub(crate) fn with_shortcuts(
        settings: &KernelSettings,
        rows: &RowStore,
        weights: Option<&[f64]>,
        shortcuts: Shortcuts,
    ) -> Result<Self> {
        let kernel = settings.kernel.clone();
        let by_distance = matches!(kernel, Kernel::Rbf | Kernel::Laplacian);
        let centred = by_distance || (shortcuts.centre_linear && matches!(kernel, Kernel::Linear));
        let moments = if centred || kernel.has_gamma() { column_moments(rows, weights)? } else { Vec::new() };
        let gamma = match settings.gamma {
            _ if !kernel.has_gamma() => 1.0,
            Gamma::Scale => scale_gamma(&moments)?,
            Gamma::Auto => 1.0 / rows.n_columns() as f64,
            Gamma::Value(gamma) => gamma,
        };
        let origin = centre(rows, if centred { &moments } else { &[] });
        let mut evaluator = Self {
            kernel,
            gamma,
            degree: settings.degree as i32,
            coef0: settings.coef0,
            origin,
            single: false,
            skips_zeros: false,
            by_products: false,
        };
        let radius = moments.iter().map(|m| (m.max() - m.mean()).max(m.mean() - m.min())).fold(0.0, f64::max);
        evaluator.single = shortcuts.single_precision
            && by_distance
            && !rows.is_sparse()
            && radius * evaluator.unit_factor() <= MAX_F32_RADIUS;
        evaluator.adapt(rows);
        Ok(evaluator)
    }

    pub(crate) fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    pub(crate) fn gamma(&self) -> Option<f64> {
        self.kernel.has_gamma().then_some(self.gamma)
    }

    pub(crate) fn origin(&self) -> &RowStore {
        &self.origin
    }

    /// The same evaluator for rows from which the origin has been subtracted.
    pub(crate) fn without_origin(&self) -> Self {
        let mut origin = self.origin.blank();
        origin.push([]);
        Self { origin, ..self.clone() }
    }

    pub(crate) fn is_single(&self) -> bool {
        self.single
    }

    /// Rows are multiplied by this, so that a kernel of the distance is exp(−distance).
    fn unit_factor(&self) -> f64 {
        match self.kernel {
            Kernel::Rbf => self.gamma.sqrt(),
            Kernel::Laplacian => self.gamma,
            _ => 1.0,
        }
    }

    /// `None` if the kernel is not a function of a pairwise product.
    fn pairing(&self) -> Option<Pairing> {
        match self.kernel {
            Kernel::Linear | Kernel::Polynomial | Kernel::Sigmoid => Some(Pairing::Dot),
            Kernel::Rbf => Some(Pairing::SquaredDifference),
            Kernel::Laplacian => Some(Pairing::AbsoluteDifference),
            Kernel::Precomputed | Kernel::Custom(_) => None,
        }
    }

    /// The picked rows, moved to the origin and units in which the kernel is evaluated.
    pub(crate) fn placed(&self, rows: &RowStore, picks: &[usize]) -> RowStore {
        let picked = rows.select(picks);
        if self.pairing().is_some() { picked.moved(self.origin.row(0), self.unit_factor()) } else { picked }
    }

    /// How many values of a dense `row` differ from the origin's.
    fn n_entries(&self, row: &[f64]) -> usize {
        row.iter().zip(self.origin.values()).filter(|(value, origin)| value != origin).count()
    }

    /// Decides from the `rows` that will be paired whether to skip the values that equal the origin's, as suits
    /// indicator columns, or to multiply long rows whole.
    ///
    /// Either way an RBF kernel needs ‖a‖² + ‖b‖² − 2a·b, so the rows must be near the origin.
    pub(crate) fn adapt(&mut self, rows: &RowStore) {
        self.skips_zeros = false;
        self.by_products = false;
        let max_squared_radius = match self.pairing() {
            _ if rows.is_sparse() => return,
            Some(Pairing::Dot) => f64::INFINITY,
            Some(Pairing::SquaredDifference) => MAX_EXPANDED_SQUARED_RADIUS,
            _ => return,
        };
        let origin = self.origin.values();
        let d = rows.n_columns();
        let mut entries = 0;
        let within = |radius: f64| {
            let square = |row: &[f64]| {
                vectorize(
                    #[inline(always)]
                    || sum_by(row, origin, |value, origin| (value - origin).powi(2)),
                )
            };
            rows.values().par_chunks(d).with_min_len(256).all(|row| square(row) * self.gamma <= radius)
        };
        let mostly_zeros = rows.n_rows() > 0
            && rows.rows().all(|row| {
                entries += 2 + self.n_entries(row.values());
                3 * entries < rows.values().len()
            });
        let skips_zeros = mostly_zeros && within(max_squared_radius);
        let long = self.single && matches!(self.kernel, Kernel::Rbf) && d >= LONG_ROW;
        self.by_products = long && !skips_zeros && within(MAX_LONG_SQUARED_RADIUS / (d as f64).sqrt());
        self.skips_zeros = skips_zeros;
    }
}

pub(crate) fn overflow() -> Error {
    Error::numerical(
        "the kernel gave NaN or values too large to compute with; rescale the columns or lower `gamma`",
    )
}
