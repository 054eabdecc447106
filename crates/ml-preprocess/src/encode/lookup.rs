//! Replacing the levels of a column by numbers from a table.

use std::sync::Arc;

use ml_core::graph::Values;
use ml_core::persist::require;
use ml_core::{Column, Context, Features, OwnedFeatures, Result, Schema, matrix_bytes, parallel};
use serde::{Deserialize, Serialize};

use crate::levels::Levels;
use crate::step::aligned;

/// What one column becomes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Lookup {
    pub(super) levels: Levels,
    /// Whether the column itself stays, before the new ones.
    pub(super) keep: bool,
    /// For each new column, the number for each level.
    pub(super) tables: Vec<Vec<f64>>,
}

/// Whether a categorical column with these `codes` has enough categories to be encoded.
///
/// At 2 every column has, since one of a single category would otherwise stop a learner that needs numbers.
pub(super) fn has_enough_categories(levels: &Levels, codes: &[u32], min_categories: usize) -> bool {
    if min_categories <= 2 {
        return true;
    }
    let mut is_seen = vec![false; levels.count()];
    codes.iter().for_each(|&code| is_seen[code as usize] = true);
    is_seen[..levels.n_known()].iter().filter(|&&seen| seen).count() >= min_categories
}

/// What all columns become. Those without a lookup pass through.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Lookups {
    pub(super) input: Schema,
    pub(super) output: Schema,
    pub(super) columns: Vec<Option<Lookup>>,
}

impl Lookups {
    /// The new columns are called `name (suffix)`.
    pub(super) fn new(input: Schema, columns: Vec<Option<Lookup>>, suffixes: &[String]) -> Result<Self> {
        let suits = |j: usize, own: &Lookup| {
            let is_whole =
                |table: &Vec<f64>| table.len() == own.levels.count() && table.iter().all(|v| v.is_finite());
            own.levels.suit(&input, j)
                && own.tables.len() == suffixes.len()
                && own.tables.iter().all(is_whole)
        };
        require(
            columns.len() == input.n_columns()
                && !suffixes.is_empty()
                && columns.iter().enumerate().all(|(j, own)| own.as_ref().is_none_or(|own| suits(j, own))),
            "the encodings do not suit the columns",
        )?;
        if columns.iter().all(Option::is_none) {
            return Ok(Self { output: input.clone(), input, columns });
        }
        let mut written = Vec::new();
        for (j, lookup) in columns.iter().enumerate() {
            if lookup.as_ref().is_none_or(|own| own.keep) {
                written.push(input.column(j));
            }
            if lookup.is_some() {
                let name = input.name(j);
                written.extend(suffixes.iter().map(|suffix| Column::numeric(format!("{name} ({suffix})"))));
            }
        }
        Ok(Self { output: Schema::derived(written)?, input, columns })
    }

    pub(super) fn n_new_columns(&self) -> usize {
        self.columns.iter().flatten().map(|own| own.tables.len()).sum()
    }

    /// The input column of each output column.
    pub(super) fn sources(&self) -> Vec<Vec<usize>> {
        let width = |own: &Lookup| usize::from(own.keep) + own.tables.len();
        let widths = self.columns.iter().map(|own| own.as_ref().map_or(1, width));
        widths.enumerate().flat_map(|(j, width)| std::iter::repeat_n(vec![j], width)).collect()
    }

    pub(super) fn reserve_output(&self, n_rows: usize, context: &Context) -> Result<()> {
        let bytes = matrix_bytes(n_rows, self.n_new_columns());
        context.reserve_step_output("the encoded columns", bytes, "raise `min_categories`")
    }

    pub(super) fn graph<'g>(&self, x: Values<'g>) -> Values<'g> {
        x.map_columns(|j, value| {
            let Some(Lookup { levels, keep, tables }) = &self.columns[j] else { return value };
            let table = ml_core::Matrix::from_fn(levels.count(), tables.len(), |level, k| tables[k][level]);
            let new = levels.graph(value).lookup(table);
            if *keep { value.append(new) } else { new }
        })
    }

    pub(super) fn transform(&self, x: &Features) -> Result<OwnedFeatures> {
        self.transform_by(x, |_, lookup, codes| {
            lookup
                .tables
                .iter()
                .map(|table| codes.iter().map(|&code| table[code as usize]).collect())
                .collect()
        })
    }

    /// `x` with the new columns that `encode` makes from a column's index, lookup and levels.
    pub(super) fn transform_by(
        &self,
        x: &Features,
        encode: impl Fn(usize, &Lookup, &[u32]) -> Vec<Vec<f64>> + Sync,
    ) -> Result<OwnedFeatures> {
        let x = aligned(&self.input, x)?;
        if self.n_new_columns() == 0 {
            return Ok(x.to_owned_features());
        }
        let groups = parallel::try_map(x.n_columns(), |j| {
            let column = x.shared_column(j);
            let Some(lookup) = &self.columns[j] else { return Ok(vec![column]) };
            let new = encode(j, lookup, &lookup.levels.codes(&column));
            Ok(lookup.keep.then_some(column).into_iter().chain(new.into_iter().map(Arc::new)).collect())
        })?;
        Features::from_columns(x.n_rows(), groups.into_iter().flatten())?.with_schema(self.output.clone())
    }
}
