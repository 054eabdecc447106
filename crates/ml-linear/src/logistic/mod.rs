//! Logistic regression, binary and multinomial.

mod fit;
mod loss;
mod model;
mod objective;
mod settings;

pub use model::LogisticRegressionModel;
pub use settings::{LogisticRegression, Penalty, Solver};

const NAME: &str = "logistic";
