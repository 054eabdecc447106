//! Steps that prepare a table for a learner: filling gaps, encoding categories and scaling.
//!
//! A step is a learner whose model is a [`Transform`](ml_core::Transform). Join steps with
//! [`then`](ml_core::Fit::then), and they are fitted on the training rows alone.
//!
//! ```
//! use ml_preprocess::{Impute, OneHot, Standardize, prelude::*};
//!
//! let table = Table::new()
//!     .with_numeric("mass", [1.0, f64::NAN, 3.0])?
//!     .with_categorical("sex", [Some("f"), Some("m"), None])?;
//! let steps = Impute::median().then(Standardize::new()).then(OneHot::new());
//! let model = steps.fit(&Roles::new().apply(&table)?)?;
//! assert!(model.output_schema().names().eq(["mass", "sex=f", "sex=m"]));
//! assert_eq!(model.transform(table.features())?.to_matrix().row(1), [0.0, 0.0, 1.0]);
//! # Ok::<(), ml_core::Error>(())
//! ```

mod impute;
mod one_hot;
mod order;
mod standardize;

pub use impute::{Impute, ImputeModel};
pub use ml_core::{self, prelude};
pub use one_hot::{OneHot, OneHotModel};
pub use standardize::{Standardize, StandardizeModel};

use ml_core::{Capabilities, Task};

/// What a step that works column by column can take: any dense table.
fn any_table() -> Capabilities {
    Capabilities::new(&[Task::Unsupervised]).gaps(true).categories(true).weights(true)
}
