//! Every learner and preprocessing step by name, and the [`workflow`] that goes from a table to a saved model.
//!
//! An [`AnyLearner`] is parsed from a spec such as `logistic:c=10`, and is a learner like any other. An [`AnyModel`]
//! loads whatever the `ml` command or a typed pipeline saved.
//!
//! ```
//! use ml_catalog::{AnyLearner, AnyModel, prelude::*};
//!
//! let data = ml_core::datasets::penguins(); // with missing values and categories
//! let model = AnyLearner::parse("logistic:c=10")?.with_automatic_preparation().fit(&data)?;
//! let loaded = AnyModel::from_bytes(&model.to_bytes()?)?;
//! assert_eq!(loaded.predict(data.features())?.labels()?.get(0), "Adelie");
//! # Ok::<(), ml_core::Error>(())
//! ```

mod auto;
mod builtin;
mod by_task;
mod compare;
mod comparison;
mod entry;
mod erased;
mod full_spec;
mod generative;
mod learner;
mod mistakes;
mod model;
mod offsets;
pub mod partitioned;
mod pipeline;
mod preparation;
mod prepared;
mod principal_components;
mod provenance;
mod reference_levels;
mod registry;
mod score_text;
mod screening;
mod serving;
mod spec;
mod strongest_terms;
mod target_family;
mod target_leakage;
mod with_probability;
pub mod workflow;

pub use auto::{Auto, AutoModel, AutoOutcome, Member};
pub use compare::{Compare, learners_for, suitable_learners};
pub use comparison::{Candidate, Comparison, compare, compare_within};
pub use entry::Entry;
pub use generative::Component;
pub use learner::AnyLearner;
pub use ml_core::describe::Description;
pub use ml_core::{self, prelude};
pub use model::AnyModel;
pub use provenance::reproduction;
pub use registry::Registry;
pub use screening::{ColumnNote, Screening, screen, screen_except};
pub use serving::{Answer, RowPredictor};
pub use workflow::Workflow;

// The types that `AnyModel::downcast` finds, and those of the scores and descriptions.
pub use {
    ml_ensemble, ml_eval, ml_explain, ml_kernel, ml_linear, ml_neighbors, ml_nn, ml_preprocess, ml_prob,
    ml_trees, serde_json,
};
