//! Naive Bayes: p(class | x) ∝ p(class) Πⱼ p(xⱼ | class).
//!
//! The five learners differ only in the distribution that each column gets, and all return a [`NaiveBayesModel`].
//! A missing value, or a category that training never met, is left out of the product. A tie goes to the first class.
//!
//! ```
//! use ml_prob::GaussianNb;
//! use ml_prob::prelude::*;
//!
//! let first = Dataset::new(Features::from_column(&[1.0, 2.0, 3.0]), &["low"; 3])?;
//! let second = Dataset::new(Features::from_column(&[7.0, 8.0, 9.0]), &["high"; 3])?;
//! let model = GaussianNb::new().fit(&first)?.update(&second)?;
//! let high = model.predict_proba(&Features::from_column(&[5.0, f64::NAN, 8.0]))?.of("high")?;
//! assert!((high[0] - 0.5).abs() < 1e-12 && high[1] == 0.5 && high[2] > 0.999);
//! # Ok::<(), ml_core::Error>(())
//! ```

mod codes;
mod describe;
mod learners;
mod likelihood;
mod merge;
mod model;
mod partitioned;
mod scores;
mod settings;
mod shifted_sums;
mod tally;
mod wire;

pub use learners::{BernoulliNb, CategoricalNb, GaussianNb, MultinomialNb, NaiveBayes};
pub use likelihood::Likelihood;
use ml_core::{Capabilities, Task};
pub use model::NaiveBayesModel;
pub use settings::ColumnModel;

const NAME: &str = "naive Bayes";

fn capabilities() -> Capabilities {
    Capabilities::new(&[Task::Classify])
        .gaps(true)
        .skips_gaps(true)
        .categories(true)
        .sparse(true)
        .weights(true)
        .probabilities(true)
}
