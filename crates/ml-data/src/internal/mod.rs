//! What only the other `ml` crates need. Programs should not use it.
//!
//! Those crates may be of older versions, so an item here changes only in a breaking release.

mod setters;

pub use crate::argmax::argmax;
pub use crate::calendar::CalendarPlace;
pub use crate::containment::is_panic_contained;
pub use crate::data::cell_reader::{CellReader, column_positions, missing_numbers};
pub use crate::data::matrix::zeros_for_sums;
pub use crate::prefetch::prefetch;
pub use crate::task::task_remedy;

/// Telling a spread from rounding error.
pub mod rounding {
    pub use crate::data::columns::some_column_varies;
    pub use crate::rounding::*;
}

/// Wording shared by messages and printed summaries.
pub mod text {
    pub use crate::calendar::rounded_date_text as date_text;
    pub use crate::text::*;
}
