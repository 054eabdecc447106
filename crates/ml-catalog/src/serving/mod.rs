//! Answering one row at a time, as a service does.

mod answer;
mod cell;
mod fields;
mod json;
mod row;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use answer::Answer;
use ml_core::graph::Graph;
use ml_core::{Error, ErrorKind, Persist, Predict, Result, Task, parallel};
use row::RowReader;
use serde::Serialize;

use crate::AnyModel;

/// Answers single rows with any model, on the calling thread. It is `Send` and `Sync`, and cheap to clone.
///
/// A row is anything that serde writes as named fields: a struct, a map or a JSON object. Fields are matched to columns
/// by name, and others are ignored. Cells are read as those of a file are.
///
/// ```
/// use ml_catalog::{AnyLearner, RowPredictor, prelude::*};
///
/// #[derive(serde::Serialize)]
/// struct Fruit<'a> {
///     grams: Option<f64>,
///     colour: &'a str,
/// }
///
/// let table = Table::new()
///     .with_numeric("grams", [150.0, 170.0, 120.0, 110.0])?
///     .with_categorical("colour", ["red", "red", "yellow", "yellow"])?
///     .with_categorical("kind", ["apple", "apple", "banana", "banana"])?;
/// let model = AnyLearner::parse("logistic")?.with_automatic_preparation().fit(&table.dataset("kind")?)?;
///
/// let predictor = RowPredictor::new(model)?;
/// let answer = predictor.predict(&Fruit { grams: None, colour: "Yellow" })?;
/// assert_eq!(answer.class().unwrap(), "banana");
/// assert_eq!(predictor.predict_json(r#"{"grams": null, "colour": "yellow"}"#)?, answer);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone)]
pub struct RowPredictor(Arc<Parts>);

struct Parts {
    model: Box<dyn Predict>,
    reader: RowReader,
    graph: Option<Graph>,
}

impl RowPredictor {
    /// Lays out `model` for single rows.
    pub fn new(model: impl Predict + 'static) -> Result<Self> {
        if model.output().task() == Task::Unsupervised {
            return Err(Error::unsupported(
                "this model only prepares features; end the pipeline with a learner",
            ));
        }
        let graph = match Graph::of(&model) {
            Ok(graph) => Some(graph),
            Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Limit) => None,
            Err(error) => return Err(error),
        };
        Ok(Self(Arc::new(Parts { reader: RowReader::new(model.schema())?, graph, model: Box::new(model) })))
    }

    /// The same for a saved model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(AnyModel::load(path)?)
    }

    /// The model, for its columns and classes or for whole tables.
    pub fn model(&self) -> &dyn Predict {
        &*self.0.model
    }

    /// Whether rows take the fast path of the model's [`Graph`]. Otherwise each is predicted as a table of one row.
    pub fn has_graph(&self) -> bool {
        self.0.graph.is_some()
    }

    /// The answer for `row`. A column that it lacks is an error; a missing value is `None`, `null` or NaN.
    ///
    /// A model that was fitted on a plain matrix also takes a sequence of numbers.
    pub fn predict<R: Serialize + ?Sized>(&self, row: &R) -> Result<Answer> {
        let Parts { model, reader, graph } = &*self.0;
        let row = reader.read(row)?;
        let unseen = reader.unseen_columns(&row);
        if let Some(evaluation) = graph.as_ref().and_then(|graph| graph.evaluate(&row.values)) {
            return Ok(Answer::of_evaluation(evaluation, model.output(), unseen));
        }
        // The graph does not say why it refuses a row, and the model does.
        parallel::on_this_thread(|| Answer::of_table(&**model, &reader.table(row)?, unseen))
    }

    /// The answer for the text of one JSON object.
    pub fn predict_json(&self, text: &str) -> Result<Answer> {
        if self.model().schema().is_anonymous() && text.trim_start().starts_with('[') {
            return self.predict(&json::parse::<Vec<serde_json::Value>>(text)?);
        }
        self.predict(&json::parse::<json::Object>(text)?)
    }
}

impl fmt::Debug for RowPredictor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowPredictor")
            .field("columns", &self.model().schema().n_columns())
            .field("has_graph", &self.has_graph())
            .finish()
    }
}
