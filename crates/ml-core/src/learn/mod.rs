//! The learner traits and what passes through them.

mod capabilities;
mod chain;
mod context;
mod report;
mod traits;

pub use capabilities::Capabilities;
pub use chain::{Chain, ChainModel};
pub use context::{Context, Observer, Progress, Rng};
pub use report::{FitReport, StopReason};
pub use traits::{Fit, Predict, Transform};
