//! A [`Plot`] of a model as SVG, and a [`Report`] of a model, a comparison or an ensemble as HTML.
//!
//! ```
//! use ml_catalog::{AnyLearner, prelude::*};
//! use ml_report::Plot;
//!
//! let data = ml_core::datasets::iris();
//! let model = AnyLearner::parse("tree")?.fit(&data)?;
//! let svg = Plot::new(&model, Some("petal_length"), Some("petal_width"))?.svg(&data)?;
//! assert_eq!(svg.matches("<circle").count(), 150);
//! # Ok::<(), ml_core::Error>(())
//! ```

mod escape;
pub mod explanation;
mod plot;
mod report;
mod summary;
mod svg;

pub use ml_catalog::{self, ml_core, prelude};
pub use plot::{AxisError, Plot};
pub use report::{Page, Report};
pub use summary::{ColumnSummary, Statistics, TextTable, summarize, summary_tables};
