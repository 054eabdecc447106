//! One tree of a forest, as a model.

use serde::{Deserialize, Serialize};

use super::RandomForestModel;

/// The columns that lowered a tree's impurity, each with its fraction of the fall.
// Part of the model file: a change here is a new version of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TreeImportances(Vec<(u32, f64)>);

impl TreeImportances {
    pub(super) fn new(by_column: &[f64]) -> Self {
        Self((0..).zip(by_column.iter().copied()).filter(|&(_, fraction)| fraction > 0.0).collect())
    }

    pub(super) fn suit(&self, n_columns: usize) -> bool {
        self.0.iter().all(|&(j, fraction)| (j as usize) < n_columns && (0.0..=1.0).contains(&fraction))
    }
}

impl RandomForestModel {
    /// The forest of tree `t` alone, if there is one. Its importances are 0 if the forest was saved without them.
    pub fn member(&self, t: usize) -> Option<Self> {
        let own = self.tree_importances.get(t);
        let mut importances = vec![0.0; self.importances.len()];
        for &(j, fraction) in own.iter().flat_map(|own| &own.0) {
            importances[j as usize] = fraction;
        }
        Some(
            Self {
                schema: self.schema.clone(),
                output: self.output.clone(),
                trees: vec![self.trees.get(t)?.clone()],
                ranked: None,
                distributions: vec![self.distributions[t].clone()],
                leaf_weights: Vec::from_iter(self.leaf_weights.get(t).cloned()),
                importances,
                tree_importances: Vec::from_iter(own.cloned()),
                out_of_bag: None,
            }
            .laid_out(),
        )
    }
}
