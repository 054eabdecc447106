//! The fitted fills.

use std::sync::Arc;

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::{
    Column, Features, Origin, OwnedFeatures, Persist, Result, Schema, SparseRows, Transform, parallel,
    validate,
};
use serde::{Deserialize, Serialize};

use crate::step::aligned;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Wire {
    pub(super) input: Schema,
    pub(super) fills: Vec<f64>,
    /// The columns that get an indicator.
    pub(super) flagged: Vec<usize>,
    pub(super) category: Option<String>,
}

/// A fitted [`Impute`](super::Impute).
#[derive(Clone, Debug, PartialEq)]
pub struct ImputeModel {
    learned: Wire,
    /// The sorted input columns that are left out.
    dropped: Vec<usize>,
    /// The columns before any is left out.
    filled: Schema,
    output: Schema,
}

impl Wire {
    fn filled_schema(&self) -> Result<Schema> {
        let Self { input, flagged, category, .. } = self;
        if flagged.is_empty() && (category.is_none() || input.is_anonymous()) {
            return Ok(input.clone());
        }
        let column = |j: usize| match input.categories(j).zip(category.as_ref()) {
            Some((known, added)) if !known.contains(added) => {
                input.column(j).with_categories(known.iter().chain([added]))
            }
            _ => input.column(j),
        };
        let indicators = flagged.iter().map(|&j| Column::numeric(format!("{}_missing", input.name(j))));
        Schema::derived((0..input.n_columns()).map(column).chain(indicators).collect())
    }
}

impl ImputeModel {
    pub(super) fn new(learned: Wire, dropped: Vec<usize>) -> Result<Self> {
        let filled = learned.filled_schema()?;
        let mut model = Self { learned, dropped, output: filled.clone(), filled };
        if !model.dropped.is_empty() {
            model.output = Schema::new(model.kept().map(|j| model.filled.column(j)).collect())?;
        }
        Ok(model)
    }

    /// The input columns that `drop_empty` leaves out.
    pub fn dropped(&self) -> &[usize] {
        &self.dropped
    }

    /// The place of each output among the filled columns and their indicators.
    fn kept(&self) -> impl Iterator<Item = usize> {
        (0..self.filled.n_columns()).filter(|j| self.dropped.binary_search(j).is_err())
    }

    /// What goes into each column's missing values: a number, or the index of a category. NaN where they stay.
    pub fn fills(&self) -> &[f64] {
        &self.learned.fills
    }

    /// The index that stood for an unseen category of column `j`, if an added category takes it. It then moves up.
    fn displaced_index(&self, j: usize) -> Option<f64> {
        let before = self.learned.input.categories(j)?.len();
        (self.filled.categories(j)?.len() > before).then_some(before as f64)
    }

    /// The stored entries of `rows` filled in, and the indicators after them.
    fn fill_sparse(&self, rows: SparseRows) -> Result<OwnedFeatures> {
        let Wire { fills, flagged, .. } = &self.learned;
        let displaced: Vec<Option<f64>> = (0..fills.len()).map(|j| self.displaced_index(j)).collect();
        let filled = |(j, &value): (usize, &f64)| match displaced[j] {
            _ if value.is_nan() => fills[j],
            Some(index) if value == index => value + 1.0,
            _ => value,
        };
        let mut offsets = vec![0];
        let mut columns = Vec::with_capacity(rows.n_entries());
        let mut values = Vec::with_capacity(columns.capacity());
        for (own, stored) in (0..rows.n_rows()).map(|i| rows.row(i)) {
            let entries = || own.iter().map(|&j| j as usize).zip(stored);
            columns.extend(own);
            values.extend(entries().map(filled));
            let missing = entries().filter(|(_, value)| value.is_nan());
            let indicators = missing.filter_map(|(j, _)| flagged.binary_search(&j).ok());
            columns.extend(indicators.map(|k| (fills.len() + k) as u32));
            values.resize(columns.len(), 1.0);
            offsets.push(values.len());
        }
        Features::from_owned_csr(offsets, columns, values, self.filled.n_columns())
    }

    /// Every column of the aligned `x` filled in, and the indicators after them.
    fn fill(&self, x: &Features) -> Result<OwnedFeatures> {
        let output = self.filled.with_texts_of(x.schema());
        // An index of 0 is not stored, so it cannot be moved up.
        if let Some(rows) = x.sparse_rows()
            && x.schema().categorical_columns().all(|j| self.displaced_index(j) != Some(0.0))
        {
            return self.fill_sparse(rows)?.with_schema(output);
        }
        validate::matrix_size("the filled columns", x.n_rows(), x.n_columns(), "use fewer rows or columns")?;
        let mut columns = parallel::try_map(x.n_columns(), |j| {
            let mut column = x.shared_column(j);
            let fill = self.fills()[j];
            if let Some(index) = self.displaced_index(j) {
                Arc::make_mut(&mut column).iter_mut().for_each(|v| *v += f64::from(*v == index));
            }
            if column.iter().any(|v| v.is_nan()) {
                Arc::make_mut(&mut column).iter_mut().filter(|v| v.is_nan()).for_each(|v| *v = fill);
            }
            Ok(column)
        })?;
        for &j in &self.learned.flagged {
            columns.push(Arc::new(x.column(j).iter().map(|v| f64::from(v.is_nan())).collect()));
        }
        Features::from_columns(x.n_rows(), columns)?.with_schema(output)
    }
}

impl Transform for ImputeModel {
    ml_core::accessors!(input_schema: learned.input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let (widened, indices): (Vec<usize>, Vec<f64>) =
            (0..x.width()).filter_map(|j| Some((j, self.displaced_index(j)?))).unzip();
        let codes = x.pick(widened.clone());
        let filled = x.replaced(widened, codes + codes.equal(indices)).fill_missing(self.fills());
        let all = filled.append(x.pick(self.learned.flagged.clone()).is_missing());
        Ok(if self.dropped.is_empty() { all } else { all.pick(self.kept()) })
    }

    fn lineage(&self) -> Option<Vec<Origin>> {
        let columns = self.kept().take_while(|&j| j < self.learned.input.n_columns()).map(Origin::column);
        Some(columns.chain(self.learned.flagged.iter().copied().map(Origin::indicator)).collect())
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = aligned(&self.learned.input, x)?;
        let filled = self.fill(&x)?;
        if self.dropped.is_empty() {
            return Ok(filled);
        }
        let kept = filled.select_columns(&Vec::from_iter(self.kept()))?;
        let output = self.output.with_texts_of(kept.schema());
        kept.with_schema(output)
    }
}

impl Persist for ImputeModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 3, &(&self.learned, &self.dropped))
    }

    fn from_node(node: Node) -> Result<Self> {
        // Version 2 has the fields of version 1, and allows NaN as a fill.
        let (wire, dropped): (Wire, Vec<usize>) = match node.version() {
            version @ (1 | 2) => (node.decode(Self::KIND, version)?, Vec::new()),
            _ => node.decode(Self::KIND, 3)?,
        };
        let width = wire.input.n_columns();
        let are_columns =
            |listed: &[usize]| listed.is_sorted_by(|a, b| a < b) && listed.iter().all(|&j| j < width);
        require(
            wire.fills.len() == width
                && wire.fills.iter().all(|v| v.is_finite() || (v.is_nan() && node.version() >= 2))
                && are_columns(&wire.flagged)
                && are_columns(&dropped)
                && dropped.len() < width.max(1),
            "the fills do not suit the columns",
        )?;
        Self::new(wire, dropped)
    }
}

impl Describe for ImputeModel {
    const KIND: &'static str = "impute";

    fn describe(&self) -> Description {
        describe_step(self, json!({ "fills": self.fills(), "dropped": self.dropped }))
    }
}
