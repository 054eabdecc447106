//! One tree of a forest, as a model.

use super::RandomForestModel;

impl RandomForestModel {
    /// The forest of tree `t` alone, if there is one. Its importances are 0, since those of one tree are not kept.
    pub fn member(&self, t: usize) -> Option<Self> {
        Some(
            Self {
                schema: self.schema.clone(),
                output: self.output.clone(),
                trees: vec![self.trees.get(t)?.clone()],
                ranked: None,
                distributions: vec![self.distributions[t].clone()],
                leaf_weights: Vec::from_iter(self.leaf_weights.get(t).cloned()),
                importances: vec![0.0; self.importances.len()],
                out_of_bag: None,
            }
            .laid_out(),
        )
    }
}
