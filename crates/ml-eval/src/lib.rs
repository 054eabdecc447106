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
mod calibration;
mod confusion;
mod counts;
mod cross_validation;
mod curves;
mod evaluation;
mod folds;
mod importance;
mod metric;
pub mod metrics;
mod out_of_fold;
mod partition;
mod roc;
mod wrapper;

pub use baseline::{Baseline, BaselineModel};
pub use calibration::{Calibrated, CalibratedModel, Calibration, ReliabilityBin, ReliabilityCurve};
pub use confusion::ConfusionMatrix;
pub use counts::{Average, Counts};
pub use cross_validation::{CrossValidation, cross_validate, cross_validate_with};
pub use curves::{CurvePoint, learning_curve, validation_curve};
pub use evaluation::Evaluation;
pub use importance::{Importance, permutation_importance};
pub use metric::{Metric, Scoring};
pub use ml_core::split::{HoldOut, KFold, Split, Splitter, StratifiedKFold};
pub use ml_core::{self, prelude};
pub use out_of_fold::{out_of_fold_predictions, out_of_fold_probabilities, out_of_fold_scores};
pub use partition::{Partition, train_validation_test};
pub use roc::{PrecisionRecallCurve, RocCurve};
