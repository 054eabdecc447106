//! Measuring models: metrics, splits, cross-validation and baselines.
//!
//! ```
//! use ml_eval::{Baseline, Metric, StratifiedKFold, cross_validate, prelude::*};
//!
//! let x = [0.0; 10];
//! let data = Dataset::new(Features::from_column(&x), &[0, 0, 0, 0, 0, 0, 0, 0, 1, 1])?;
//! let scores = cross_validate(&Baseline::new(), &data, StratifiedKFold::new(2), Metric::Accuracy)?;
//! assert_eq!(scores.mean(Metric::Accuracy), Some(0.8));
//! # Ok::<(), ml_core::Error>(())
//! ```
//!
//! A measure that is undefined, such as R² of a constant truth, is `None` and never 0.

mod baseline;
mod confusion;
mod cross_validation;
mod metric;
pub mod metrics;
mod partition;

pub use baseline::{Baseline, BaselineModel};
pub use confusion::ConfusionMatrix;
pub use cross_validation::{CrossValidation, cross_validate, cross_validate_with};
pub use metric::{Evaluation, Metric};
pub use ml_core::split::{HoldOut, KFold, Split, Splitter, StratifiedKFold};
pub use ml_core::{self, prelude};
pub use partition::{Partition, train_validation_test};
