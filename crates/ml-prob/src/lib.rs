//! Probability, from a prior and data to a posterior, a mixture and a classifier.
//!
//! | module | holds |
//! |---|---|
//! | [`distribution`] | densities, tails, quantiles, moments and samplers |
//! | [`finite`] | joint tables, events and discrete Bayesian networks |
//! | [`estimate`] | maximum likelihood, MAP, posteriors and Bayes estimators |
//! | [`mixture`] | EM for any family, and Gaussian mixtures; see also [`KMeans`] |
//! | [`naive_bayes`] | Gaussian, categorical, Bernoulli, multinomial and mixed classifiers; for correlated columns see [`Lda`] and [`Qda`] |
//!
//! ```
//! use ml_prob::prelude::*;
//! use ml_prob::{GaussianMixture, GaussianNb};
//!
//! let iris = ml_core::datasets::iris();
//! let species = GaussianNb::new().fit(&iris)?.predict(iris.features())?;
//! assert_eq!(species.labels()?.get(0), "setosa");
//! let weights = GaussianMixture::new().components(2).fit(&iris)?.weights();
//! assert!((weights[1] - 1.0 / 3.0).abs() < 1e-4);
//! # Ok::<(), ml_core::Error>(())
//! ```

/// Getters for `Copy` fields.
macro_rules! getters {
    ($($(#[$doc:meta])+ $field:ident: $type:ty),* $(,)?) => {$(
        $(#[$doc])+
        pub fn $field(&self) -> $type {
            self.$field
        }
    )*};
}

mod describe_clusters;
mod discriminant;
pub mod distribution;
pub mod estimate;
pub mod finite;
mod kmeans;
pub mod mixture;
pub mod naive_bayes;
mod numeric;
mod partitioned;
mod points;
mod priors;

pub use discriminant::{Lda, LdaModel, Qda, QdaModel, Shrinkage};
pub use distribution::{Distribution, Multivariate, Univariate};
pub use kmeans::{KMeans, KMeansModel, Start};
pub use mixture::{Covariance, GaussianMixture, GaussianMixtureModel};
pub use ml_core::{self, information, prelude};
pub use naive_bayes::{BernoulliNb, CategoricalNb, GaussianNb, MultinomialNb, NaiveBayes, NaiveBayesModel};
