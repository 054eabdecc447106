//! What the `ml` crates share: the learner traits, linear algebra, optimisers, the model file, and all of `ml-data`.
//!
//! A [`Table`] holds typed columns read from a file. A [`Dataset`] pairs [`Features`] with a [`Target`].
//! A learner implements [`Fit`] and returns a model that implements [`Predict`] or [`Transform`], and [`Persist`].
//!
//! ```
//! use ml_core::prelude::*;
//!
//! let values = [1.0, 10.0, 2.0, 20.0, 3.0, 30.0];
//! let data = Dataset::new(Features::from_row_major(&values, 2)?, &["no", "yes", "yes"])?;
//! let last_two = data.select_rows(&[1, 2])?; // a view: no feature is copied
//! assert_eq!(*last_two.features().column(1), [20.0, 30.0]);
//! assert_eq!(last_two.labels()?.get(0), "yes");
//! # Ok::<(), ml_core::Error>(())
//! ```
//!
//! Indices in the API count from 0. Rows and lines in messages count from 1.
//!
//! The hidden module `internal` is for the other `ml` crates, not for programs. It changes only in a breaking release.

// What the derive macros generate names this crate.
extern crate self as ml_core;

#[cfg(feature = "conformance")]
pub mod conformance;
#[cfg(feature = "datasets")]
pub mod datasets;
pub mod describe;
pub mod generate;
pub mod graph;
pub mod information;
#[doc(hidden)]
pub mod internal;
mod learn;
pub mod linalg;
pub mod optimize;
pub mod persist;
pub mod settings;
pub mod simd;
pub mod split;
pub mod structure;
pub mod validate;

pub use faer;
pub use learn::{
    BoxedFit, Chain, ChainModel, ClassWeight, Context, Fit, FitReport, Observer, OneVsRest, OneVsRestModel,
    Origin, Predict, Progress, Reservation, Rng, StagedFit, StopReason, Transform, feature_bytes,
    matrix_bytes,
};
#[cfg(feature = "arrow")]
pub use ml_data::arrow_array;
use ml_data::internal::{rounding, text};
#[doc(hidden)]
pub use ml_data::setters;
#[doc(inline)]
pub use ml_data::{
    Capabilities, Classes, Column, Dataset, Error, ErrorKind, Features, Label, LabelSets, Labels, Matrix,
    Message, Output, OwnedFeatures, Prediction, Probabilities, Remedy, Result, Roles, Schema, SparseColumns,
    SparseRows, Table, Target, Task, TextCell, UnseenCategory, parallel,
};
#[cfg(feature = "read")]
#[doc(inline)]
pub use ml_data::{read, write};
pub use persist::Persist;
pub use {rand, serde_json};

/// The traits and data types that nearly every program needs.
pub mod prelude {
    pub use crate::{
        Context, Dataset, Features, Fit, Label, Matrix, Persist, Predict, Roles, Table, Target, Task,
        Transform,
    };
}
