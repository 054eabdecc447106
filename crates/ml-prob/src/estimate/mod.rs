//! Maximum-likelihood, MAP and Bayesian estimation.
//!
//! A family of distributions is written once, as its [`Statistics`]: a weighted, mergeable summary of the data.
//! The summary gives the maximum-likelihood estimate, updates a [`Conjugate`] prior, and serves as a component of
//! [`Em`](crate::mixture::Em). For other priors there are [`numerical_map`] and [`ScalarPosterior`].
//!
//! ```
//! use ml_prob::Univariate;
//! use ml_prob::distribution::Beta;
//! use ml_prob::estimate::{BernoulliStatistics, Conjugate, Statistics};
//!
//! let tosses = BernoulliStatistics::new().observe(&[1.0, 1.0, 0.0, 1.0])?;
//! assert_eq!(tosses.maximum_likelihood()?.p(), 0.75);
//!
//! let prior = Beta::new(3.0, 3.0)?;
//! assert_eq!(prior.map_estimate(&tosses)?.p(), 0.625);
//! assert_eq!(prior.predictive(&tosses)?.p(), 0.6);
//! let (low, high) = prior.posterior(&tosses)?.interval(0.95)?;
//! assert!(low < 0.3 && high > 0.86);
//! # Ok::<(), ml_core::Error>(())
//! ```

/// The methods of [`Statistics`] for a type that only wraps the summary in `$field`.
macro_rules! summarised_by {
    ($field:tt, $n_parameters:literal) => {
        fn merge(&mut self, other: &Self) -> Result<()> {
            self.$field.merge(&other.$field)
        }

        fn weight(&self) -> f64 {
            self.$field.weight()
        }

        fn n_parameters(&self) -> usize {
            $n_parameters
        }
    };
}

/// `new` for statistics that start from their `Default`.
macro_rules! empty_by_default {
    ($($name:ident),*) => {$(
        impl $name {
            /// The statistics of no observations.
            pub fn new() -> Self {
                Self::default()
            }
        }
    )*};
}

mod conjugate;
mod discrete;
mod kept;
mod loss;
mod maximize;
mod normal;
mod normal_priors;
mod positive;
mod scalar_posterior;
mod statistics;
mod vectors;

pub use conjugate::Conjugate;
pub(crate) use discrete::smoothed;
pub use discrete::{
    BernoulliStatistics, BinomialStatistics, CategoricalStatistics, GeometricStatistics, PoissonStatistics,
};
pub use kept::{FisherFStatistics, LaplaceStatistics, StudentTStatistics, UniformStatistics};
pub use loss::{Loss, bayes_estimate};
pub use maximize::{Parameter, numerical_map};
pub use normal::{LogNormalStatistics, MultivariateNormalStatistics, NormalMeanStatistics, NormalStatistics};
pub use normal_priors::{NormalInverseGamma, NormalInverseWishart};
pub use positive::{
    BetaStatistics, ChiSquaredStatistics, DirichletStatistics, ExponentialStatistics, GammaStatistics,
};
pub use scalar_posterior::ScalarPosterior;
pub(crate) use statistics::check_weights;
pub use statistics::{Statistics, Value};
pub use vectors::{BernoulliVectorStatistics, MultinomialStatistics};
