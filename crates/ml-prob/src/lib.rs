//! Probability distributions.

pub mod distribution;
mod numeric;

pub use distribution::{Distribution, Multivariate, Univariate};
pub use ml_core::{self, information, prelude};
