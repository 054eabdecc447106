//! Linear models: least squares, ridge and logistic regression.
//!
//! ```
//! use ml_linear::{Ols, prelude::*};
//!
//! let x = Features::from_rows(&[[0.0, 1.0], [1.0, 0.0], [2.0, 2.0], [3.0, 1.0]]);
//! let model = Ols::new().fit(&Dataset::new(x, &[4.0, 7.0, 7.0, 10.0])?)?; // y = 5 + 2 x₁ − x₂
//! assert_eq!((model.intercept(), model.coefficients()), (5.0, &[2.0, -1.0][..]));
//! # Ok::<(), ml_core::Error>(())
//! ```

mod least_squares;
mod linear_map;
mod logistic;
mod ols;
mod penalized;
mod ridge;

pub use logistic::{LogisticRegression, LogisticRegressionModel, Penalty, Solver};
pub use ml_core::{self, prelude};
pub use ols::{Ols, OlsModel};
pub use penalized::PenalizedModel;
pub use ridge::{Ridge, RidgeModel};
