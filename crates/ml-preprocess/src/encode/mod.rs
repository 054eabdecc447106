//! Categories as numbers. Numeric columns pass through.

mod one_hot;
mod ordinal;

pub use one_hot::{OneHot, OneHotModel};
pub use ordinal::{Ordinal, OrdinalModel};
