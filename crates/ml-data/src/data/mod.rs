//! Tables, features, targets and their descriptions.

mod align;
pub(crate) mod category_index;
pub(crate) mod cell_reader;
pub(crate) mod columns;
mod dataset;
mod dense;
mod features;
mod free_text;
mod label_sets;
mod labels;
pub(crate) mod matrix;
mod output;
mod recode;
mod roles;
mod scan;
pub(crate) mod schema;
mod sparse;
mod table;
mod target;
mod target_column;
mod task_inference;
mod text_cell;
mod wire;

pub use align::UnseenCategory;
pub use dataset::Dataset;
pub use features::{Features, OwnedFeatures};
pub use label_sets::LabelSets;
pub use labels::{Classes, Label, Labels, Probabilities};
pub use matrix::Matrix;
pub use output::Output;
pub use roles::Roles;
pub use schema::{Column, Schema};
pub use sparse::{SparseColumns, SparseRows};
pub use table::Table;
pub use target::{Prediction, Target};
pub use text_cell::TextCell;

use crate::{Error, Result};

/// Requires every index to be below `count`; `what` is "row" or "column".
fn check_indices(indices: &[usize], count: usize, what: &str) -> Result<()> {
    match indices.iter().find(|&&index| index >= count) {
        Some(index) => {
            Err(Error::data(format!("{what} index {index} is out of range; indices must be below {count}")))
        }
        None => Ok(()),
    }
}
