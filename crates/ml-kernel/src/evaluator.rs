//! A kernel with its settings resolved, evaluated between blocks of rows.

use ml_core::linalg::{Moments, PANEL_ROWS, Pairing, Panels, Real, RowStore, SparsePanel, vectorize};
use ml_core::parallel::blocks;
use ml_core::persist::require;
use ml_core::{Error, Matrix, Result, validate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::kernel::KernelSettings;
use crate::training::{centre, column_moments};
use crate::{Gamma, Kernel};

/// Kernel values are computed for this many left rows by [`RIGHT_ROWS`] right rows, which stay in cache until used.
pub(crate) const LEFT_ROWS: usize = 48;
pub(crate) const RIGHT_ROWS: usize = 256;
/// Rounding a coordinate this many kernel widths from the centre to `f32` moves a kernel value by under 10⁻⁵.
const SINGLE_PRECISION_REACH: f64 = 128.0;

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
}

/// What a fit allows beyond evaluating the kernel exactly as it is defined.
#[derive(Clone, Copy)]
pub(crate) struct Liberties {
    /// The coefficients sum to 0, so that centring a linear kernel changes only the bias.
    pub(crate) centre_linear: bool,
    /// Errors of `f32` size in the kernel stay below the tolerance.
    pub(crate) single_precision: bool,
}

/// Rows prepared as the first argument of the kernel.
#[derive(Debug)]
pub(crate) struct Left<T> {
    n_rows: usize,
    dense: Vec<T>,
    /// The rows, unless they are in `dense`.
    other: RowStore,
}

/// Rows prepared as the second argument of the kernel.
pub(crate) enum Right<'a, T> {
    Dense(Panels<T>),
    Sparse(Box<SparsePanel>),
    Listed(&'a RowStore, Vec<usize>),
}

impl<T> Left<T> {
    pub(crate) fn n_rows(&self) -> usize {
        self.n_rows
    }
}

impl<T: Real> Right<'_, T> {
    /// The length of a row of results: the number of right rows, rounded up to whole panels.
    pub(crate) fn stride(&self) -> usize {
        let n_rows = match self {
            Self::Dense(panels) => panels.n_rows(),
            Self::Sparse(panel) => panel.n_rows(),
            Self::Listed(_, picks) => picks.len(),
        };
        n_rows.next_multiple_of(PANEL_ROWS)
    }
}

fn scale_rule(moments: &[Moments]) -> Result<f64> {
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
        let none = Liberties { centre_linear: false, single_precision: false };
        Self::with_liberties(settings, rows, weights, none)
    }

    pub(crate) fn with_liberties(
        settings: &KernelSettings,
        rows: &RowStore,
        weights: Option<&[f64]>,
        liberties: Liberties,
    ) -> Result<Self> {
        let kernel = settings.kernel.clone();
        let by_distance = matches!(kernel, Kernel::Rbf | Kernel::Laplacian);
        let centred = by_distance || (liberties.centre_linear && matches!(kernel, Kernel::Linear));
        let moments = if centred || kernel.has_gamma() { column_moments(rows, weights)? } else { Vec::new() };
        let gamma = match settings.gamma {
            _ if !kernel.has_gamma() => 1.0,
            Gamma::Scale => scale_rule(&moments)?,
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
        };
        let reach = moments.iter().map(|m| (m.max() - m.mean()).max(m.mean() - m.min())).fold(0.0, f64::max);
        evaluator.single = liberties.single_precision
            && by_distance
            && !rows.is_sparse()
            && reach * evaluator.unit_factor() <= SINGLE_PRECISION_REACH;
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

    /// For a precomputed kernel, a left row has one value: its column in the right rows.
    pub(crate) fn left<T: Real>(&self, placed: RowStore) -> Left<T> {
        let n_rows = placed.n_rows();
        if placed.is_sparse() || self.pairing().is_none() {
            Left { n_rows, dense: Vec::new(), other: placed }
        } else {
            Left { n_rows, dense: narrowed(&placed), other: placed.blank() }
        }
    }

    pub(crate) fn right<'a, T: Real>(&self, rows: &'a RowStore, picks: &[usize]) -> Right<'a, T> {
        match self.pairing() {
            None => Right::Listed(rows, picks.to_vec()),
            Some(pairing) if rows.is_sparse() => {
                Right::Sparse(Box::new(SparsePanel::new(self.placed(rows, picks), pairing)))
            }
            Some(_) => Right::Dense(Panels::new(&narrowed(&self.placed(rows, picks)), rows.n_columns())),
        }
    }

    /// Writes the kernel values of each left row to `out`, [`Right::stride`] apart. The padding is arbitrary.
    pub(crate) fn fill<T: Real>(&self, left: &Left<T>, right: &Right<'_, T>, out: &mut [T]) {
        let (stride, pairing) = (right.stride(), self.pairing().unwrap_or(Pairing::Dot));
        let out = &mut out[..left.n_rows * stride];
        match right {
            Right::Dense(panels) => panels.pair(
                &left.dense,
                pairing,
                #[inline(always)]
                |i, first, values| out[i * stride + first..][..PANEL_ROWS].copy_from_slice(values),
            ),
            Right::Sparse(panel) => {
                let mut values = vec![0.0; stride];
                for (row, out) in left.other.rows().zip(out.chunks_mut(stride)) {
                    panel.pair(row, &mut values);
                    out.iter_mut().zip(&values).for_each(|(out, &value)| *out = T::from_f64(value));
                }
            }
            Right::Listed(rows, picks) => {
                for (a, out) in left.other.rows().zip(out.chunks_mut(stride)) {
                    for (out, b) in out.iter_mut().zip(picks.iter().map(|&j| rows.row(j).values())) {
                        *out = T::from_f64(match &self.kernel {
                            Kernel::Custom(function) => function.evaluate(a.values(), b),
                            _ => b[a.values()[0] as usize],
                        });
                    }
                }
            }
        }
        self.finish(out);
    }

    /// Turns pairwise products into kernel values.
    fn finish<T: Real>(&self, values: &mut [T]) {
        let affine = |value: &T| self.gamma * (*value).into() + self.coef0;
        match self.kernel {
            Kernel::Rbf | Kernel::Laplacian => vectorize(
                #[inline(always)]
                || {
                    for value in values {
                        *value = value.exp_of_negative();
                    }
                },
            ),
            Kernel::Polynomial => vectorize(
                #[inline(always)]
                || {
                    for run in values.as_chunks_mut::<PANEL_ROWS>().0 {
                        let (base, mut power) = (run.each_ref().map(affine), [1.0; PANEL_ROWS]);
                        for _ in 0..self.degree {
                            power.iter_mut().zip(&base).for_each(|(power, base)| *power *= base);
                        }
                        *run = power.map(T::from_f64);
                    }
                },
            ),
            Kernel::Sigmoid => values.iter_mut().for_each(|value| *value = T::from_f64(affine(value).tanh())),
            Kernel::Linear | Kernel::Precomputed | Kernel::Custom(_) => {}
        }
    }

    /// The whole kernel matrix, with a row for each of `left` and a column for each of `right`.
    pub(crate) fn matrix(&self, left: &RowStore, right: &RowStore) -> Result<Matrix> {
        let (m, n) = (left.n_rows(), right.n_rows());
        validate::matrix_size("the kernel matrix", m, n, "use fewer rows, or a support vector machine")?;
        let all: Vec<usize> = (0..m.max(n)).collect();
        let segments: Vec<Right<f64>> =
            all[..n].par_chunks(RIGHT_ROWS).map(|picks| self.right(right, picks)).collect();
        let mut matrix = Matrix::zeros(m, n);
        matrix.as_mut_slice().par_chunks_mut(LEFT_ROWS * n).zip(all[..m].par_chunks(LEFT_ROWS)).for_each(
            |(out, picks)| {
                let (left, mut values) =
                    (self.left(self.placed(left, picks)), vec![0.0; picks.len() * RIGHT_ROWS]);
                for (segment, columns) in segments.iter().zip(blocks(0..n, RIGHT_ROWS)) {
                    self.fill(&left, segment, &mut values);
                    for (out, values) in out.chunks_mut(n).zip(values.chunks(segment.stride())) {
                        out[columns.clone()].copy_from_slice(&values[..columns.len()]);
                    }
                }
            },
        );
        if matrix.is_finite() { Ok(matrix) } else { Err(overflow()) }
    }
}

fn narrowed<T: Real>(rows: &RowStore) -> Vec<T> {
    rows.values().iter().map(|&value| T::from_f64(value)).collect()
}

pub(crate) fn overflow() -> Error {
    Error::numerical(
        "the kernel gave NaN or values too large to compute with; rescale the columns or lower `gamma`",
    )
}

/// The kernels that a model file can hold, by their position.
const SAVED: [Kernel; 6] = [
    Kernel::Linear,
    Kernel::Polynomial,
    Kernel::Rbf,
    Kernel::Sigmoid,
    Kernel::Laplacian,
    Kernel::Precomputed,
];

#[derive(Serialize, Deserialize)]
pub(crate) struct EvaluatorWire {
    kernel: usize,
    gamma: f64,
    degree: i32,
    coef0: f64,
    origin: RowStore,
    single: bool,
}

impl Evaluator {
    pub(crate) fn to_wire(&self) -> Result<EvaluatorWire> {
        let own = std::mem::discriminant(&self.kernel);
        let kernel =
            SAVED.iter().position(|saved| std::mem::discriminant(saved) == own).ok_or_else(|| {
                Error::unsupported(
                    "a model with a custom kernel cannot be saved; fit it on a precomputed kernel instead",
                )
            })?;
        let Self { gamma, degree, coef0, single, .. } = *self;
        Ok(EvaluatorWire { kernel, gamma, degree, coef0, origin: self.origin.clone(), single })
    }

    pub(crate) fn from_wire(wire: EvaluatorWire) -> Result<Self> {
        let EvaluatorWire { kernel, gamma, degree, coef0, origin, single } = wire;
        let kernel = SAVED.get(kernel).cloned().ok_or_else(|| Error::damaged("the kernel is unknown"))?;
        let in_range = gamma > 0.0 && gamma.is_finite() && (1..=1000).contains(&degree) && coef0.is_finite();
        require(in_range && origin.n_rows() == 1, "a setting of the kernel is out of range")?;
        Ok(Self { kernel, gamma, degree, coef0, origin, single })
    }
}
