//! Measuring and choosing models, and turning their answers into decisions.
//!
//! - Measures: [`Evaluation`] and [`Metric`], the plain functions in [`metrics`], [`ConfusionMatrix`], [`RocCurve`],
//!   [`Coverage`], [`silhouette()`].
//! - Estimates: [`cross_validate`] with a [`Splitter`], [`bootstrap_interval`], [`mcnemar`], [`corrected_t_test`].
//! - Choice and diagnosis: [`Search`], [`suspect_leaks`], [`learning_curve`], [`bias_variance()`], [`permutation_importance`].
//! - Learners over any classifier: [`Calibrated`], [`MinimumRisk`], [`Thresholded`], [`BinaryRelevance`],
//!   [`LabelPowerset`]. Over any regressor: [`LogTarget`]. Over either, for intervals and sets: [`Conformal`].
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
mod bias_variance;
mod calibration;
mod conformal;
mod confusion;
mod counts;
mod cross_validation;
mod curves;
mod decision;
mod evaluation;
mod folds;
mod importance;
mod leaks;
mod log_target;
mod metric;
pub mod metrics;
mod multi_label;
mod out_of_fold;
mod partition;
mod positive;
mod random_guess;
mod roc;
mod runner;
mod scoring;
mod search;
mod significance;
mod silhouette;
mod splitters;
mod wrapper;

pub use baseline::{Baseline, BaselineModel};
pub use bias_variance::{BiasVariance, bias_variance};
pub use calibration::{Calibrated, CalibratedModel, Calibration, ReliabilityBin, ReliabilityCurve};
pub use conformal::{Conformal, ConformalMethod, ConformalModel, Coverage, SetScore};
pub use confusion::ConfusionMatrix;
pub use counts::{Average, Counts};
pub use cross_validation::{
    CrossValidation, OutOfFold, cross_validate, cross_validate_keeping_predictions, cross_validate_with,
};
pub use curves::{CurvePoint, learning_curve, validation_curve};
pub use decision::{MinimumRisk, MinimumRiskModel, ThresholdRule, Thresholded, ThresholdedModel};
pub use evaluation::Evaluation;
pub use importance::{Importance, permutation_importance};
pub use leaks::{Leak, LeakKind, suspect_leaks};
pub use log_target::{LogTarget, LogTargetModel};
pub use metric::Metric;
pub use ml_core::split::{HoldOut, KFold, Split, Splitter, StratifiedKFold};
pub use ml_core::{self, prelude};
pub use multi_label::{BinaryRelevance, BinaryRelevanceModel, LabelPowerset, LabelPowersetModel};
pub use out_of_fold::{out_of_fold_predictions, out_of_fold_probabilities, out_of_fold_scores};
pub use partition::{Partition, train_validation_test};
pub use positive::positive_class;
pub use random_guess::{RandomGuess, RandomGuessModel};
pub use roc::{PrecisionRecallCurve, RocCurve};
pub use scoring::Scoring;
pub use search::{Expectation, Search, Trial, Trials};
pub use significance::{Interval, McNemar, PairedTTest, bootstrap_interval, corrected_t_test, mcnemar};
pub use silhouette::silhouette;
pub use splitters::{Bootstrap, GroupKFold, LeaveOneOut, Repeated, TimeSeriesSplit};

/// For the catalogue. No promise of stability covers it.
#[doc(hidden)]
pub mod internal {
    pub use crate::conformal::Bounds;
    pub use crate::decision::ThresholdSpec;
}
