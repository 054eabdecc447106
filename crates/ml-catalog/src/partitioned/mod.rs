//! Fitting on rows that are spread over partitions, which an [`Engine`] such as Dask or Spark holds.
//!
//! The driver calls [`AnyLearner::fit_partitions`](crate::AnyLearner::fit_partitions). The engine hands each request to a
//! [`Partition`] beside the rows, and brings back its reply. This engine holds nothing between requests:
//!
//! ```
//! use ml_catalog::partitioned::{Columns, Engine, Partition};
//! use ml_catalog::{AnyLearner, ml_core::Result, prelude::*};
//!
//! struct Tables(Vec<Table>);
//!
//! impl Engine for Tables {
//!     fn n_partitions(&self) -> usize {
//!         self.0.len()
//!     }
//!
//!     fn ask_afresh(&mut self, request: &[u8], numbers: &[usize]) -> Result<Vec<Vec<u8>>> {
//!         numbers.iter().map(|&k| Partition::new(k, self.0[k].clone()).answer(request)).collect()
//!     }
//! }
//!
//! let table = |x: [f64; 2]| Table::new().with_numeric("x", x)?.with_numeric("y", x.map(|x| 1.0 + 2.0 * x));
//! let mut engine = Tables(vec![table([0.0, 1.0])?, table([2.0, 3.0])?]);
//! let columns = Columns::new().values("y");
//! let model = AnyLearner::parse("ols")?.fit_partitions(&mut engine, &columns, &Context::new())?;
//! assert!((model.predict(&Features::from_column(&[10.0]))?.values()?[0] - 21.0).abs() < 1e-12);
//! # Ok::<(), ml_core::Error>(())
//! ```

mod agreement;
mod driver;
mod partition;
mod screening;
mod stage;

use ml_core::{Classes, Schema};
use ml_linear::OffsetColumns;
pub use ml_partition::Engine;
pub use partition::Partition;
use serde::{Deserialize, Serialize};
pub(crate) use stage::Stage;

use crate::auto::FoldOrder;
pub use crate::auto::Workers;

/// The roles of the partitions' columns. The task is stated, since no one partition could tell it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Columns {
    target: Option<String>,
    has_classes: bool,
    weight: Option<String>,
    exposure: Option<String>,
    offset: Option<String>,
    categorical: Vec<String>,
}

impl Columns {
    /// Every column is a feature.
    pub fn new() -> Self {
        Self::default()
    }

    /// The target, which holds classes. Rows that lack it are left out.
    #[must_use]
    pub fn classes(self, target: &str) -> Self {
        Self { target: Some(target.to_owned()), has_classes: true, ..self }
    }

    /// The target, which holds real values. Rows that lack it are left out.
    #[must_use]
    pub fn values(self, target: &str) -> Self {
        Self { target: Some(target.to_owned()), has_classes: false, ..self }
    }

    /// The weights of the rows.
    #[must_use]
    pub fn weight(self, column: &str) -> Self {
        Self { weight: Some(column.to_owned()), ..self }
    }

    /// As [`Workflow::exposure`](crate::Workflow::exposure).
    #[must_use]
    pub fn exposure(self, column: &str) -> Self {
        Self { exposure: Some(column.to_owned()), ..self }
    }

    /// As [`Workflow::offset`](crate::Workflow::offset).
    #[must_use]
    pub fn offset(self, column: &str) -> Self {
        Self { offset: Some(column.to_owned()), ..self }
    }

    /// A feature that the partitions have read as categories, and that stays even if it looks like an identifier or free text.
    #[must_use]
    pub fn categorical(mut self, column: &str) -> Self {
        self.categorical.push(column.to_owned());
        self
    }

    fn offsets(&self) -> OffsetColumns {
        OffsetColumns::new(self.exposure.as_deref(), self.offset.as_deref())
    }
}

/// What a [`Partition`] is asked or told, in this order.
#[derive(Serialize, Deserialize)]
pub(crate) enum Order {
    /// Asks for at most so many values of each feature, to screen it by.
    Sample {
        columns: Columns,
        size: usize,
    },
    /// The names of the columns to leave out.
    Drop(Vec<String>),
    /// Asks for its columns.
    Describe,
    /// The columns of all, their roles, and the spec of the last learner.
    Read {
        schema: Schema,
        columns: Columns,
        spec: String,
    },
    /// Asks for what the preparation and the target depend on.
    Survey,
    Classes(Classes),
    /// The spec of the step or learner whose requests follow.
    Begin(String),
    /// The file of a fitted step, which its rows pass through.
    Apply(Vec<u8>),
    /// In place of all those, a part of the search of `auto`.
    Folds(FoldOrder),
}
