//! Tables, datasets and their file formats. `ml-core` re-exports all of it, so a program that fits models need not name this crate.
//!
//! A [`Table`] holds typed columns, described by a [`Schema`]. A [`Dataset`] pairs [`Features`] with a [`Target`].
//!
//! ```
//! use ml_data::{Table, Task};
//!
//! let table = Table::new().with_numeric("area", &[48.0, 61.5, 90.0])?.with_numeric("rent", &[610.5, 740.0, 1020.0])?;
//! let data = table.dataset("rent")?;
//! assert_eq!((data.n_rows(), data.n_columns(), data.task()), (3, 1, Task::Regress));
//! # Ok::<(), ml_data::Error>(())
//! ```
//!
//! Indices in the API count from 0. Rows and lines in messages count from 1.
//!
//! The hidden module `internal` is for the other `ml` crates, not for programs. It changes only in a breaking release.

mod argmax;
mod calendar;
mod capabilities;
#[cfg(feature = "read")]
mod cell_text;
mod containment;
mod data;
mod error;
#[cfg(feature = "read")]
mod formula;
#[doc(hidden)]
pub mod internal;
mod message;
mod notation;
pub mod parallel;
mod prefetch;
#[cfg(feature = "read")]
pub mod read;
mod remedy;
mod rounding;
mod stored_type;
mod task;
mod text;
#[cfg(feature = "read")]
pub mod write;

#[cfg(feature = "arrow")]
pub use arrow_array;
pub use capabilities::Capabilities;
pub use data::{
    Classes, Column, Dataset, Features, Label, LabelSets, Labels, Matrix, Output, OwnedFeatures, Prediction,
    Probabilities, Roles, Schema, SparseColumns, SparseRows, Table, Target, TextCell, UnseenCategory,
};
pub use error::{Error, ErrorKind, Result};
pub use message::Message;
pub use remedy::Remedy;
pub use task::Task;
