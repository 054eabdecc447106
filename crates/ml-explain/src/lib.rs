//! Why a model gave its answer: Shapley values by input column, and [`partial_dependence`].
//!
//! An [`Explainer`] takes any [`Predict`](ml_core::Predict). It is exact where the model shows its
//! [structure](ml_core::structure) as trees or linear scores, and samples otherwise.
//!
//! ```
//! use ml_explain::{Explainer, prelude::*};
//!
//! let data = ml_core::datasets::diabetes();
//! let model = ml_trees::DecisionTree::new().fit(&data)?;
//! let explanation = Explainer::new(&model).explain(data.features())?;
//! let sum = explanation.base(0) + explanation.values(0).row(7).iter().sum::<f64>();
//! assert!((sum - model.predict(data.features())?.values()?[7]).abs() < 1e-9);
//! # Ok::<(), ml_core::Error>(())
//! ```

mod attribution;
mod dependence;
mod ensemble;
mod explainer;
mod explanation;
mod frame;
mod legend;
mod linear;
mod part;
mod plan;
mod reading;
mod rescale;
mod rows;
mod sampling;
mod trees;

pub use dependence::{PartialDependence, partial_dependence};
pub use explainer::{Explainer, Prepared};
pub use explanation::{Explanation, MeanAbsolute};
pub use legend::{Legend, Method, Reference, Scale, Scores};
pub use ml_core::{self, prelude};
pub use rows::sample_rows;
