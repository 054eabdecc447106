//! The kernels and their settings.

use std::fmt;
use std::sync::Arc;

use ml_core::linalg::RowStore;
use ml_core::{Error, Features, Result, validate};

/// A kernel of your own. Closures over two rows implement it.
///
/// It must be symmetric, and should be positive semi-definite: otherwise a fit ends at a local optimum.
pub trait KernelFunction: Send + Sync {
    /// k(`a`, `b`).
    fn evaluate(&self, a: &[f64], b: &[f64]) -> f64;
}

impl<F: Fn(&[f64], &[f64]) -> f64 + Send + Sync> KernelFunction for F {
    fn evaluate(&self, a: &[f64], b: &[f64]) -> f64 {
        self(a, b)
    }
}

impl fmt::Debug for dyn KernelFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("KernelFunction")
    }
}

/// The inner product k(a, b) of two rows in some feature space. γ, `degree` and `coef0` are the learner's settings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Kernel {
    /// a·b.
    Linear,
    /// (γ a·b + `coef0`)^`degree`.
    Polynomial,
    /// exp(−γ ‖a − b‖²).
    #[default]
    Rbf,
    /// tanh(γ a·b + `coef0`), which is not positive semi-definite.
    Sigmoid,
    /// exp(−γ ‖a − b‖₁).
    Laplacian,
    /// The features are the kernel: column j holds each row's kernel with training row j.
    ///
    /// A selection of the rows of the square matrix may be fitted, so cross-validation works unchanged.
    Precomputed,
    /// See [`Kernel::custom`].
    Custom(Arc<dyn KernelFunction>),
}

impl Kernel {
    /// A kernel of your own. Its models cannot be saved, since a file cannot hold code.
    pub fn custom(function: impl KernelFunction + 'static) -> Self {
        Self::Custom(Arc::new(function))
    }

    /// Whether the kernel has the setting γ.
    pub(crate) fn has_gamma(&self) -> bool {
        matches!(self, Self::Polynomial | Self::Rbf | Self::Sigmoid | Self::Laplacian)
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Linear => "linear",
            Self::Polynomial => "polynomial",
            Self::Rbf => "rbf",
            Self::Sigmoid => "sigmoid",
            Self::Laplacian => "laplacian",
            Self::Precomputed => "precomputed",
            Self::Custom(_) => "custom",
        })
    }
}

/// The kernel's γ. A number converts to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Gamma {
    /// 1 / (columns × the weighted variance of all training values together), or 1 if they are all equal.
    #[default]
    Scale,
    /// 1 / columns.
    Auto,
    /// This number, above 0.
    Value(f64),
}

impl From<f64> for Gamma {
    fn from(value: f64) -> Self {
        Self::Value(value)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct KernelSettings {
    pub(crate) kernel: Kernel,
    pub(crate) gamma: Gamma,
    pub(crate) degree: usize,
    pub(crate) coef0: f64,
}

impl Default for KernelSettings {
    fn default() -> Self {
        Self { kernel: Kernel::Rbf, gamma: Gamma::Scale, degree: 3, coef0: 0.0 }
    }
}

impl KernelSettings {
    pub(crate) fn check(&self) -> Result<()> {
        if let Gamma::Value(gamma) = self.gamma {
            validate::positive("gamma", gamma)?;
        }
        if !(1..=1000).contains(&self.degree) {
            return Err(Error::setting("degree", self.degree, "between 1 and 1000"));
        }
        if self.coef0.is_finite() { Ok(()) } else { Err(Error::setting("coef0", self.coef0, "finite")) }
    }

    /// A copy of `x` in a layout that the kernel can read.
    pub(crate) fn store(&self, x: &Features<'_>) -> Result<RowStore> {
        match self.kernel {
            Kernel::Precomputed | Kernel::Custom(_) => RowStore::dense(x),
            _ => RowStore::new(x),
        }
    }

    /// Scaling the columns of a precomputed kernel would destroy it.
    pub(crate) fn wants_scaling(&self) -> bool {
        !matches!(self.kernel, Kernel::Precomputed)
    }
}

/// The setters of a type with a field `kernel: KernelSettings`.
macro_rules! kernel_setters {
    () => {
        ml_core::setters! {
            in kernel;
            /// The kernel. Default: [`Kernel::Rbf`](crate::Kernel::Rbf).
            kernel: $crate::Kernel;
            /// The kernel's γ; larger is more local. Default: [`Gamma::Scale`](crate::Gamma::Scale).
            gamma: impl Into<$crate::Gamma>;
            /// The degree of the polynomial kernel. Default: 3.
            degree: usize;
            /// The constant of the polynomial and sigmoid kernels. Default: 0.
            coef0: f64;
        }
    };
}
pub(crate) use kernel_setters;
