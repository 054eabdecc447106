//! Committees of learners.
//!
//! [`RandomForest`] and [`GradientBoosting`] take a table as it is: numbers, categories, gaps and weights.
//!
//! ```
//! use ml_ensemble::{RandomForest, ml_core::datasets, prelude::*};
//!
//! let model = RandomForest::new().out_of_bag(true).fit(&datasets::penguins())?;
//! assert!(model.out_of_bag().and_then(|unseen| unseen.score()) > Some(0.97));
//! # Ok::<(), ml_ensemble::ml_core::Error>(())
//! ```

mod boosting;
mod forest;

pub use boosting::{GradientBoosting, GradientBoostingModel, Loss};
pub use forest::{ForestModel, ForestOutOfBag, RandomForest};
pub use ml_core::{self, prelude};
pub use ml_trees::{ClassWeight, Criterion, MaxFeatures, Splits};
