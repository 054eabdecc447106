//! The table of inference that least squares, logistic regression and generalised linear models share.

mod caveat;
mod dependence;
mod sandwich;
mod summary;
mod table;

pub use caveat::Caveat;
pub(crate) use dependence::dependent_columns;
pub use sandwich::StandardErrors;
pub(crate) use sandwich::{Influence, Sandwich};
pub use summary::FitSummary;
pub(crate) use summary::{Deviance, Likelihood, add_facts};
pub use table::{CoefficientTable, Estimate};
pub(crate) use table::{INTERCEPT, Observations, critical_value, or_undefined};
