//! The learner traits and what passes through them.

mod chain;
mod class_weight;
mod context;
mod memory;
mod one_vs_rest;
mod origin;
mod report;
mod staged;
mod traits;

pub use chain::{ChainModel, FittedStep};
pub use class_weight::ClassWeight;
pub use context::{Context, Observer, Progress, Rng};
pub use memory::{Reservation, feature_bytes, matrix_bytes};
pub use one_vs_rest::{OneVsRest, OneVsRestModel};
pub use origin::Origin;
pub use report::{FitReport, StopReason};
pub use staged::{BoxedFit, StagedFit};
pub use traits::{Chain, Fit, Predict, Transform};
