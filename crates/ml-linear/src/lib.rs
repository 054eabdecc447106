//! Linear models: least squares with its statistics, penalised and Bayesian regression, basis functions, generalised
//! linear models, logistic regression and perceptrons.
//!
//! ```
//! use ml_linear::{Ols, prelude::*};
//!
//! let x = Features::from_rows(&[[0.0, 1.0], [1.0, 0.0], [2.0, 2.0], [3.0, 1.0]]);
//! let model = Ols::new().fit(&Dataset::new(x, &[4.0, 7.0, 7.0, 10.0])?)?; // y = 5 + 2 x₁ − x₂
//! assert_eq!((model.intercept(), model.coefficients()), (5.0, &[2.0, -1.0][..]));
//! # Ok::<(), ml_core::Error>(())
//! ```

mod alpha;
mod basis;
mod bayesian;
mod describe;
mod elastic_net;
mod family;
mod glm;
mod inference;
#[doc(hidden)]
pub mod internal;
mod least_squares;
mod linear_map;
mod logistic;
mod offset;
mod ols;
mod penalized;
mod perceptron;
mod ridge;

pub use basis::{
    BumpModel, Centers, GaussianBasis, Interactions, Polynomial, PolynomialModel, RadialBasis,
    RadialBasisModel, SigmoidBasis,
};
pub use bayesian::{BayesianLinear, BayesianLinearModel};
pub use elastic_net::{ElasticNet, ElasticNetCv, ElasticNetModel, Lasso, LassoModel};
pub use family::{Family, Link};
pub use glm::{Glm, GlmModel, LevelEffects};
pub use inference::{Caveat, CoefficientTable, Estimate, FitSummary, StandardErrors};
pub use least_squares::LeastSquaresSums;
pub use logistic::{LogisticRegression, LogisticRegressionModel, Loss, Penalty, Solver};
pub use ml_core::{self, ClassWeight, OneVsRest, optimize, prelude};
pub use offset::{Offset, OffsetColumns, OffsetModel};
pub use ols::{IntervalKind, Ols, OlsModel, OlsSummary, pseudo_inverse};
pub use penalized::PenalizedModel;
pub use perceptron::{Hyperplane, Keep, Perceptron, PerceptronModel};
pub use ridge::{Ridge, RidgeCv, RidgeModel};
