//! Growing a tree whose histograms are counted by partitions.

use std::sync::Arc;

use ml_core::{Result, Rng};
use ml_trees::engine::Tree;

use super::{Grower, Grown};
use crate::boosting::GradientBoosting;
use crate::boosting::bundles::Binned;
use crate::boosting::histogram::HistogramBin;
use crate::boosting::loss::Objective;
use crate::boosting::partitioned::Counter;
use crate::boosting::siblings::{Listed, TablePool};
use crate::boosting::split::Rules;

impl Grower {
    pub(in crate::boosting) fn without_rows(
        settings: &GradientBoosting,
        binned: &Arc<Binned>,
        draws: usize,
        rng: Rng,
    ) -> Self {
        Self {
            settings: settings.clone(),
            binned: Arc::clone(binned),
            shards: Vec::new(),
            draws,
            rng,
            keeps_histograms: true,
            uses_threads: false,
            idle_histograms: Vec::new(),
            most_listed: 0,
            listed: Listed::default(),
            tables: TablePool::default(),
        }
    }

    /// The tree that [`grow`](Self::grow) would give, from the histogram of its `root` and those of `counter`.
    pub(in crate::boosting) fn grow_remotely(
        &mut self,
        root: Vec<HistogramBin>,
        counter: &mut Counter,
        objective: &Objective,
        rules: &Rules,
    ) -> Result<Grown> {
        let total =
            root[self.binned.spans[0].clone()].iter().fold(HistogramBin::default(), |sum, &cell| sum + cell);
        let mut tree = Tree::new(0.0);
        let mut divisions = Vec::new();
        let mut leaves = vec![self.root(total, root, rules)];
        while let Some((best, split)) = self.take_best(&mut leaves) {
            let offers = leaves.iter().enumerate().filter_map(|(k, leaf)| {
                let split = if k == best { &split } else { leaf.split.as_ref()? };
                self.open_sides(leaf, split, leaves.len(), rules)
                    .contains(&true)
                    .then_some((k, split, leaf.total))
            });
            let room = self.settings.leaf_limit() - leaves.len();
            let lighter = counter.divide(best, &split, offers.collect(), room)?;
            divisions.push(self.divide(&mut tree, &mut leaves, best, &split, rules, Some(lighter)));
        }
        let steps = self.newton_steps(&leaves, objective, rules);
        let grown = self.finish(tree, divisions, leaves, steps, rules);
        self.idle_histograms.clear();
        Ok(grown)
    }
}
