//! Multilayer networks for classes, label sets and real values, trained by backpropagation.
//!
//! [`Mlp`] holds the settings and [`MlpModel`] the fitted network. Give it columns of like scale.
//! [`TabularNet`] takes a table as it is, with missing values, categories and columns of any scale.
//!
//! ```
//! use ml_nn::{Activation, Mlp, Optimizer, prelude::*};
//!
//! let corners = Features::from_rows(&[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
//! let xor = Dataset::new(corners, &[false, true, true, false])?;
//! let model = Mlp::new().hidden([8]).activation(Activation::Tanh).optimizer(Optimizer::Rprop).fit(&xor)?;
//! assert_eq!(model.predict(xor.features())?, *xor.target());
//! # Ok::<(), ml_core::Error>(())
//! ```

mod coding;
mod describe;
mod engine;
mod graph;
mod layer;
mod model;
mod options;
mod settings;
mod tabular;
mod train;
mod untrained;
mod wire;

pub use layer::Layer;
pub use ml_core::{self, prelude};
pub use model::MlpModel;
pub use options::{Activation, Batch, Init, Loss, Optimizer, Precision, Schedule};
pub use settings::Mlp;
pub use tabular::{TabularNet, TabularNetModel};

const NAME: &str = "mlp";
