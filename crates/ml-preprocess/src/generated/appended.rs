//! The columns of a table, followed by new ones that are made from them.

use std::sync::Arc;

use ml_core::describe::Description;
use ml_core::graph::Values;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::{Column, Features, OwnedFeatures, Result, Schema, parallel};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::step::aligned;

/// How one new column is made.
pub(super) trait Recipe: Serialize + DeserializeOwned + Sync {
    /// The input columns that it reads.
    fn sources(&self) -> Vec<usize>;

    /// The column that it writes; `None` if it does not suit `input`, which has its sources.
    fn column(&self, input: &Schema) -> Option<Column>;

    /// Its values, from all the input `columns`.
    fn values(&self, columns: &[Arc<Vec<f64>>]) -> Vec<f64>;

    /// The same in a graph.
    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>>;
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Appended<R> {
    pub(super) input: Schema,
    pub(super) output: Schema,
    recipes: Vec<R>,
}

impl<R: Recipe> Appended<R> {
    pub(super) fn new(input: Schema, recipes: Vec<R>) -> Result<Self> {
        if recipes.is_empty() {
            return Ok(Self { output: input.clone(), input, recipes });
        }
        let readable = recipes.iter().filter(|own| own.sources().iter().all(|&j| j < input.n_columns()));
        let new: Vec<Column> = readable.filter_map(|own| own.column(&input)).collect();
        require(new.len() == recipes.len(), "the new columns do not suit the old")?;
        let output = Schema::derived((0..input.n_columns()).map(|j| input.column(j)).chain(new).collect())?;
        Ok(Self { input, output, recipes })
    }

    pub(super) fn sources(&self) -> Vec<Vec<usize>> {
        self.recipes.iter().map(R::sources).collect()
    }

    /// The sorted sources of the old columns and then of the new.
    pub(super) fn all_sources(&self) -> Vec<Vec<usize>> {
        let mut all = ml_core::structure::one_to_one(&self.input);
        for mut sources in self.sources() {
            sources.sort_unstable();
            sources.dedup();
            all.push(sources);
        }
        all
    }

    pub(super) fn transform(&self, x: &Features) -> Result<OwnedFeatures> {
        let x = aligned(&self.input, x)?;
        if self.recipes.is_empty() {
            return Ok(x.to_owned_features());
        }
        let old = parallel::try_map(x.n_columns(), |j| Ok(x.shared_column(j)))?;
        let new = parallel::try_map(self.recipes.len(), |k| Ok(Arc::new(self.recipes[k].values(&old))))?;
        Features::from_columns(x.n_rows(), old.into_iter().chain(new))?.with_schema(self.output.clone())
    }

    pub(super) fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let new = self.recipes.iter().map(|recipe| recipe.graph(x)).collect::<Result<Vec<_>>>()?;
        Ok(x.append(x.builder().concat(new)))
    }

    /// Whether each input column is read. Saving it keeps a small file from claiming a huge table.
    fn source_flags(&self) -> Vec<bool> {
        let mut flags = vec![false; self.input.n_columns()];
        self.recipes.iter().flat_map(R::sources).for_each(|j| flags[j] = true);
        flags
    }

    pub(super) fn to_node(&self, kind: &str) -> Result<Node> {
        Node::new(kind, 1, &(&self.input, self.source_flags(), &self.recipes))
    }

    pub(super) fn from_node(node: &Node, kind: &str) -> Result<Self> {
        let (input, flags, recipes): (Schema, Vec<bool>, Vec<R>) = node.decode(kind, 1)?;
        require(flags.len() == input.n_columns(), "the sources do not suit the columns")?;
        let loaded = Self::new(input, recipes)?;
        require(flags == loaded.source_flags(), "the sources do not suit the new columns")?;
        Ok(loaded)
    }

    pub(super) fn describe(&self) -> Description {
        let added: Vec<_> = self.output.names().skip(self.input.n_columns()).collect();
        let lines = added.iter().map(|name| format!("  {}\n", ml_core::internal::text::printable(name)));
        let heading = format!("adds {}\n", ml_core::internal::text::counted(added.len(), "column"));
        Description::new([heading].into_iter().chain(lines).collect::<String>(), json!({ "added": added }))
    }
}
