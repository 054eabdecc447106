//! Writing a [`Table`](crate::Table) as CSV, ARFF or LIBSVM. Numbers and dates read back exactly.
//!
//! The features `parquet`, `arrow` and `jsonl` add the writers `Parquet`, `Arrow` and `JsonLines`, which keep the columns' types.
//!
//! ```
//! use ml_data::{Table, write};
//!
//! let table = Table::new().with_numeric("x", [0.0, -2.5])?.with_categorical("note", ["a, b", "=1+1"])?;
//! let mut text = Vec::new();
//! let neutralised = write::Csv::new().write(&table, &mut text).unwrap();
//! assert_eq!((&text[..], neutralised), (&b"x,note\n0,\"a, b\"\n-2.5,'=1+1\n"[..], 1));
//! # Ok::<(), ml_data::Error>(())
//! ```

mod arff;
#[cfg(feature = "arrow")]
mod arrays;
#[cfg(feature = "arrow")]
mod arrow;
mod csv;
#[cfg(feature = "jsonl")]
mod jsonl;
mod libsvm;
#[cfg(feature = "parquet")]
mod parquet;
mod rows;
#[cfg(any(feature = "arrow", feature = "jsonl"))]
mod types;

pub use arff::arff;
#[cfg(feature = "arrow")]
pub use arrow::Arrow;
pub use csv::Csv;
#[cfg(feature = "jsonl")]
pub use jsonl::JsonLines;
pub use libsvm::Libsvm;
#[cfg(feature = "parquet")]
pub use parquet::Parquet;
#[cfg(any(feature = "arrow", feature = "jsonl"))]
pub use types::{class_column, integer_column, typed_losses, with_narrowest_types};

pub use crate::cell_text::{cell_text, nearest_cell};
