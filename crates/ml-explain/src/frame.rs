//! The columns at one place in a pipeline, and the input columns that they stand for.

use std::collections::BTreeMap;

use ml_core::structure::{matched_columns, one_to_one, traced_sources};
use ml_core::{Error, Message, OwnedFeatures, Remedy, Result, Schema, Transform};

use crate::{Method, Reference};

#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) schema: Schema,
    pub(crate) n_inputs: usize,
    /// For each column, the inputs that it is made from.
    sources: Vec<Vec<usize>>,
    pub(crate) reference: Reference,
    /// The reference rows in these columns. `None` if a step refused the row of missing values.
    rows: Option<OwnedFeatures>,
}

/// The groups of columns that join a coalition together: those made from the same inputs.
pub(crate) struct Players {
    pub(crate) of_column: Vec<usize>,
    /// The inputs that share each player's value equally.
    pub(crate) inputs: Vec<Vec<usize>>,
    pub(crate) n_inputs: usize,
}

impl Players {
    pub(crate) fn method(&self) -> Method {
        if self.inputs.iter().any(|inputs| inputs.len() > 1) { Method::Shared } else { Method::Exact }
    }

    /// Each input of `player`, with its fraction of the value.
    pub(crate) fn shares(&self, player: usize) -> impl Iterator<Item = (usize, f64)> {
        let inputs = &self.inputs[player];
        inputs.iter().map(|&input| (input, 1.0 / inputs.len() as f64))
    }
}

/// The error for a model that cannot be explained as it is, for this `reason`.
pub(crate) fn needs_background(reason: &str) -> Error {
    let start = format!("{reason}; give rows to explain it against, such as the training rows, with ");
    Error::unsupported(Message::from(start).and(Remedy::Background))
}

fn mismatch() -> Error {
    Error::data("a part of the model reads columns that the part before it does not write; fit it again")
}

impl Frame {
    /// The input columns themselves. `rows` are aligned to the model.
    pub(crate) fn of_inputs(reference: Reference, rows: OwnedFeatures) -> Self {
        let schema = rows.schema().clone();
        Self {
            n_inputs: schema.n_columns(),
            sources: one_to_one(&schema),
            schema,
            reference,
            rows: Some(rows),
        }
    }

    /// The background, if one was given.
    pub(crate) fn background(&self) -> Option<&OwnedFeatures> {
        if let Reference::Background(_) = self.reference { self.rows.as_ref() } else { None }
    }

    pub(crate) fn rows(&self) -> Result<&OwnedFeatures> {
        self.rows.as_ref().ok_or_else(|| needs_background("the model takes no missing values"))
    }

    /// `error` is what the model said of the reference rows.
    pub(crate) fn refusal(&self, error: Error) -> Error {
        match self.reference {
            Reference::Missing => needs_background("the model takes no missing values"),
            Reference::Background(_) => error.at("in the background"),
            _ => error,
        }
    }

    fn with(
        &self,
        schema: Schema,
        sources: Vec<Vec<usize>>,
        change: impl FnOnce(&OwnedFeatures) -> Result<OwnedFeatures>,
    ) -> Result<Self> {
        let rows = match self.rows.as_ref().map(change).transpose() {
            Err(_) if self.reference == Reference::Missing => None,
            rows => rows.map_err(|error| self.refusal(error))?,
        };
        Ok(Self { schema, sources, rows, n_inputs: self.n_inputs, reference: self.reference })
    }

    fn sources_of(&self, columns: &[usize]) -> Result<Vec<Vec<usize>>> {
        columns.iter().map(|&j| self.sources.get(j).cloned().ok_or_else(mismatch)).collect()
    }

    /// The columns as a model with this `schema` reads them.
    pub(crate) fn aligned(&self, schema: &Schema) -> Result<Self> {
        let columns = matched_columns(schema, &self.schema).ok_or_else(mismatch)?;
        self.with(schema.clone(), self.sources_of(&columns)?, |rows| schema.align(rows))
    }

    pub(crate) fn selected(&self, columns: Option<&[usize]>) -> Result<Self> {
        let Some(columns) = columns else { return Ok(self.clone()) };
        let sources = self.sources_of(columns)?;
        self.with(self.schema.select(columns)?, sources, |rows| rows.select_columns(columns))
    }

    /// The columns that `step` writes, unless each may depend on all that it reads.
    pub(crate) fn through(&self, step: &dyn Transform) -> Result<Option<Self>> {
        let Some(later) = step.sources() else { return Ok(None) };
        let read = self.aligned(step.input_schema())?;
        let sources = traced_sources(&later, &read.sources);
        let sources =
            sources.filter(|own| own.len() == step.output_schema().n_columns()).ok_or_else(mismatch)?;
        read.with(step.output_schema().clone(), sources, |rows| step.transform(rows)).map(Some)
    }

    pub(crate) fn has_shared_columns(&self) -> bool {
        self.sources.iter().any(|inputs| inputs.len() > 1)
    }

    pub(crate) fn players(&self) -> Players {
        let mut numbers = BTreeMap::new();
        let mut inputs = Vec::new();
        let mut of_column = Vec::new();
        for sources in &self.sources {
            of_column.push(*numbers.entry(sources).or_insert_with(|| {
                inputs.push(sources.clone());
                inputs.len() - 1
            }));
        }
        Players { of_column, inputs, n_inputs: self.n_inputs }
    }
}
