//! Logistic regression, binary and multinomial.

mod constant_column;
mod diagnosis;
mod fit;
mod incremental;
mod l1;
mod loss;
mod model;
mod objective;
mod partitioned;
mod problem;
mod robust;
mod settings;

pub use model::LogisticRegressionModel;
pub use settings::{LogisticRegression, Loss, Penalty, Solver};

pub(crate) const NAME: &str = "logistic";
