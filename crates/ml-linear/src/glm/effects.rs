//! The first half of a model: each category becomes its effect on the score.

use std::sync::Arc;

use ml_core::graph::Values;
use ml_core::persist::require;
use ml_core::{Column, Features, Origin, OwnedFeatures, Result, Schema, SparseRows, Transform};
use serde::{Deserialize, Serialize};

/// What a model learned of one categorical column. Its serde form is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Levels {
    /// For each category, and then for one that the schema lacks.
    pub(super) effects: Vec<f64>,
    /// For each of those, whether it has a coefficient.
    pub(super) is_term: Vec<bool>,
    pub(super) reference: Option<usize>,
}

/// `column=category`.
pub(super) fn level_name(schema: &Schema, column: usize, level: usize) -> String {
    format!("{}={}", schema.name(column), category(schema, column, level))
}

pub(super) fn category(schema: &Schema, column: usize, level: usize) -> &str {
    schema.categories(column).and_then(|all| all.get(level)).map_or("(unseen)", String::as_str)
}

/// The step inside a [`GlmModel`](crate::GlmModel) that replaces each category by what it adds to the score. Numeric columns
/// pass through, and every column keeps its place and name.
#[derive(Clone, Debug, PartialEq)]
pub struct LevelEffects {
    input: Schema,
    output: Schema,
    /// The sorted indices of the categorical columns.
    columns: Vec<usize>,
    /// One for each of those.
    pub(super) levels: Vec<Levels>,
}

impl LevelEffects {
    pub(super) fn new(input: Schema, levels: Vec<Levels>) -> Result<Self> {
        let columns = Vec::from_iter(input.categorical_columns());
        let suits = |(&j, own): (&usize, &Levels)| {
            let count = input.categories(j).map_or(0, <[String]>::len) + 1;
            own.effects.len() == count
                && own.is_term.len() == count
                && own.reference.is_none_or(|k| k < count)
        };
        let all_suit = columns.len() == levels.len() && columns.iter().zip(&levels).all(suits);
        require(all_suit && input.text_columns().next().is_none(), "the levels do not suit the columns")?;
        let numeric = |j: usize| {
            input.categories(j).map_or_else(|| input.column(j), |_| Column::numeric(input.name(j)))
        };
        let output = if columns.is_empty() {
            input.clone()
        } else {
            Schema::new((0..input.n_columns()).map(numeric).collect())?
        };
        Ok(Self { input, output, columns, levels })
    }

    /// For a categorical `column`, the effect of each category and then that of an unseen one.
    pub fn of(&self, column: usize) -> Option<&[f64]> {
        self.levels_of(column).map(|own| &own.effects[..])
    }

    pub(super) fn levels_of(&self, column: usize) -> Option<&Levels> {
        self.columns.binary_search(&column).ok().map(|k| &self.levels[k])
    }

    /// As [`transform`](Transform::transform), without copying a table that has no categories.
    pub(super) fn apply<'a>(&self, x: &Features<'a>) -> Result<Features<'a>> {
        let x = self.input.align(x)?;
        if self.columns.is_empty() {
            return Ok(x);
        }
        let column = |j: usize| match self.of(j) {
            Some(effects) => Arc::new(x.column(j).iter().map(|&code| look_up(effects, code)).collect()),
            None => x.shared_column(j),
        };
        let replaced = match x.sparse_rows() {
            Some(rows) => self.among_sparse(rows)?,
            None => Features::from_columns(x.n_rows(), (0..x.n_columns()).map(column))?,
        };
        replaced.with_schema(self.output.clone())
    }

    fn among_sparse(&self, rows: SparseRows) -> Result<OwnedFeatures> {
        let mut offsets = vec![0];
        let mut entries: Vec<(u32, f64)> = Vec::new();
        for (columns, values) in (0..rows.n_rows()).map(|i| rows.row(i)) {
            let start = entries.len();
            let stored = columns.iter().copied().zip(values.iter().copied());
            entries.extend(stored.filter(|&(j, _)| self.levels_of(j as usize).is_none()));
            for (&j, own) in self.columns.iter().zip(&self.levels) {
                let code = columns.binary_search(&(j as u32)).map_or(0.0, |k| values[k]);
                entries.push((j as u32, look_up(&own.effects, code)));
            }
            entries[start..].sort_by_key(|&(j, _)| j);
            offsets.push(entries.len());
        }
        let (columns, values) = entries.into_iter().unzip();
        Features::from_owned_csr(offsets, columns, values, self.input.n_columns())
    }
}

fn look_up(effects: &[f64], code: f64) -> f64 {
    if code.is_nan() { code } else { effects[(code as usize).min(effects.len() - 1)] }
}

impl Transform for LevelEffects {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        Ok(self.apply(x)?.to_owned_features())
    }

    fn lineage(&self) -> Option<Vec<Origin>> {
        let origin = |j: usize| if self.of(j).is_some() { Origin::indicator(j) } else { Origin::column(j) };
        Some((0..self.input.n_columns()).map(origin).collect())
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        Ok(x.map_columns(|j, cell| match self.of(j) {
            Some(effects) => cell.entry(effects.iter().copied().chain([f64::NAN])),
            None => cell,
        }))
    }
}
