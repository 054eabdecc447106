//! What only the other `ml` crates need. Programs should not use it.
//!
//! Those crates may be of older versions, so an item here changes only in a breaking release.

mod accessors;
mod constant_column;
pub mod distinct;
mod early_stopping;
pub mod group_effects;
mod quantile;
pub mod special;
pub mod weights;

pub use constant_column::with_constant_column;
pub use early_stopping::split_for_early_stopping;
pub use ml_data::internal::{
    CalendarPlace, CellReader, column_positions, is_panic_contained, missing_numbers, rounding, task_remedy,
    text, zeros_for_sums,
};
pub use quantile::weighted_quantile;

pub use crate::learn::FittedStep;
pub use crate::persist::atomic::{replaced_file, write_atomically_with};
pub use crate::persist::codec::{decode, encode};

/// The kernels and layouts that follow the needs of the learners' inner loops.
pub mod linalg {
    pub use ml_data::internal::prefetch;

    pub use crate::linalg::kernels::*;
}
