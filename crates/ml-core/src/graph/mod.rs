//! What a model computes for one row, as a dataflow graph over `f64`.
//!
//! A model or step states its computation once, in [`Predict::graph`] or [`Transform::graph`](crate::Transform::graph),
//! by arithmetic on [`Values`]. [`Graph::evaluate`] runs the result for one row, and `ml-onnx` translates it.
//!
//! As in [`Features`](crate::Features), a category is its index, an unseen one is the index past the last, and a missing
//! value is NaN. A truth value is 0 or 1. Operations are neither reordered nor fused, so a step that is written with the
//! operations of its `transform` rounds as that does, and a tree after it sends every row the same way.
//!
//! ```
//! use ml_core::graph::{Answers, Graph, Values};
//! use ml_core::{Features, Output, Predict, Prediction, Result, Schema, Target};
//!
//! struct Length(Schema, Output);
//!
//! impl Predict for Length {
//!     fn schema(&self) -> &Schema { &self.0 }
//!     fn output(&self) -> &Output { &self.1 }
//!
//!     fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
//!         Ok(Vec::from_iter(self.0.align(x)?.to_matrix().rows().map(ml_core::linalg::norm)).into())
//!     }
//!
//!     fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
//!         Ok(Answers::of_values((x * x).sum().sqrt()))
//!     }
//! }
//!
//! let model = Length(Schema::anonymous(2), Output::new(&Target::from(vec![0.0]), None));
//! assert_eq!(Graph::of(&model)?.evaluate(&[3.0, 4.0]).unwrap().prediction, [5.0]);
//! # Ok::<(), ml_core::Error>(())
//! ```

mod align;
mod answers;
mod builder;
mod evaluate;
mod functions;
mod operation;
mod structure;
mod tree_sum;
mod values;

pub use answers::Answers;
pub use builder::Builder;
pub use evaluate::Evaluation;
pub use operation::{Distance, Function, Node, Operation, Operator, Reduction, Slot};
pub(crate) use structure::of_structure;
pub use tree_sum::TreeSum;
pub use values::{Operand, Values};

use crate::{Error, Predict, Result, Task};

/// The computation of a model for one row.
///
/// Every value has a [`Slot`]. The first slots are the columns of the model's schema, and each of the others is a
/// constant or is written by one node.
#[derive(Clone, Debug)]
pub struct Graph {
    n_inputs: usize,
    initial: Vec<f64>,
    nodes: Vec<Node>,
    prediction: Vec<Slot>,
    probabilities: Vec<Slot>,
    required: Vec<Slot>,
}

impl Graph {
    /// The graph of `model`. If a part has none, the error is [unsupported](crate::ErrorKind::Unsupported) and names it.
    pub fn of(model: &dyn Predict) -> Result<Self> {
        if model.output().task() == Task::MultiLabel {
            return Err(refusal("a model of label sets"));
        }
        let schema = model.schema();
        crate::validate::matrix_size("the model's columns", 8, schema.n_columns(), "use fewer columns")?;
        let builder = Builder::new(schema.n_columns());
        let x = builder.inputs();
        x.fill_missing(0.0).require_finite();
        let x =
            x.map_columns(|j, column| column.masked(&crate::internal::missing_numbers(&schema.column(j))));
        let answers = x.answered(schema, model)?;
        let probabilities = answers.probabilities.unwrap_or(builder.concat([]));
        answers.prediction.require_finite();
        probabilities.require_finite();
        Ok(builder.finish(answers.prediction, probabilities))
    }

    /// The number of columns.
    pub fn n_inputs(&self) -> usize {
        self.n_inputs
    }

    /// A value for every slot, which means something for the constants alone.
    pub fn constants(&self) -> &[f64] {
        &self.initial
    }

    /// The nodes, each after those that it reads.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The slots of the predicted values, or that of the class code.
    pub fn prediction(&self) -> &[Slot] {
        &self.prediction
    }

    /// The slot of each class's probability; none if the model gives none.
    pub fn probabilities(&self) -> &[Slot] {
        &self.probabilities
    }

    /// The model refuses a row for which any of these slots is NaN or infinite.
    pub fn required(&self) -> &[Slot] {
        &self.required
    }
}

/// The error for a `part` of a model that has no graph.
pub fn refusal(part: &str) -> Error {
    Error::unsupported(format!("{part} has no exact form as a graph of arithmetic; fit a model without it"))
}

/// The [`refusal`] of a type, under the name of its learner: `random-guess` for `RandomGuessModel`.
pub(crate) fn refusal_of<M: ?Sized>() -> Error {
    let path = std::any::type_name::<M>().split('<').next().unwrap_or_default();
    let type_name = path.rsplit("::").next().unwrap_or_default();
    let mut name = String::new();
    for letter in type_name.strip_suffix("Model").filter(|stem| !stem.is_empty()).unwrap_or(type_name).chars()
    {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('-');
        }
        name.extend(letter.to_lowercase());
    }
    refusal(&format!("`{name}`"))
}
