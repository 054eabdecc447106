//! A forest as a graph.

use ml_core::graph::{TreeSum, Values};

use super::{Distributions, RandomForestModel, distribution};

impl RandomForestModel {
    /// As `mean_votes`. Votes are divided only after the sum, so that a tie stays a tie in any order of adding.
    pub(super) fn mean_votes_in<'g>(&self, x: Values<'g>) -> Values<'g> {
        let unit = self.vote_unit();
        let trees = self.trees.iter().zip(&self.distributions).map(
            |(tree, Distributions { ends, probabilities })| {
                tree.to_plain(|plain, leaf| {
                    if ends.is_empty() {
                        return plain.new_leaf([(0, unit * tree.value(leaf))], 0.0);
                    }
                    let votes = distribution(ends, probabilities, tree.value(leaf));
                    plain.new_leaf(votes.iter().map(|&(class, probability)| (class, unit * probability)), 0.0)
                })
            },
        );
        x.through_trees(TreeSum::new(self.output.width(), trees)) / (unit * self.trees.len() as f64)
    }
}
