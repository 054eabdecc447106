//! Three experts, or three committees of them, that vote.

use ml_core::persist::{Node, require};
use ml_core::{Error, Features, Matrix, Persist, Predict, Prediction, Probabilities, Result, Task};

use super::answer::{Answer, ballots, verdicts};
use super::{MAX_DEPTH, NAME};
use crate::committee::panel::{self, Panel};

/// A fitted [`Filtering`](crate::Filtering).
///
/// Its probabilities are the shares of the three votes; if all differ, the third counts twice.
#[derive(Clone, Debug, PartialEq)]
pub struct FilteringModel<M> {
    pub(super) panel: Panel<M>,
    pub(super) rows_used: usize,
}

impl<M: Predict> FilteringModel<M> {
    /// The models. Each third of the list is one expert, and so on within it.
    pub fn members(&self) -> &[M] {
        &self.panel.members
    }

    /// The rows that were read, those discarded included.
    pub fn rows_used(&self) -> usize {
        self.rows_used
    }

    fn shares(&self, x: &Features) -> Result<Matrix> {
        let (x, mut shares) = (self.panel.schema.align(x)?, panel::zeros(x.n_rows(), self.output())?);
        let classes = self.output().classes().ok_or_else(|| Error::damaged("a classifier has no classes"))?;
        for (i, [a, b, c]) in (0..x.n_rows()).zip(ballots(self.members(), &x)?) {
            let votes = [&a, &b, &c, &c];
            let votes = &votes[..if a != b && a != c && b != c { 4 } else { 3 }];
            for vote in votes.iter().filter_map(|vote| vote.class()) {
                shares[(i, classes.require(vote)? as usize)] += 1.0 / votes.len() as f64;
            }
        }
        Ok(shares)
    }
}

impl<M: Predict> Predict for FilteringModel<M> {
    crate::committee::describe_panel!();

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        if self.output().classes().is_some() {
            return panel::decide(self.output(), self.shares(x)?);
        }
        let medians = verdicts(self.members(), &self.panel.schema.align(x)?)?;
        Ok(Vec::from_iter(medians.iter().map(Answer::value)).into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        panel::probabilities(self.output(), || self.shares(x))
    }
}

impl<M: Predict + Persist> Persist for FilteringModel<M> {
    fn to_node(&self) -> Result<Node> {
        self.panel.to_node(NAME, &self.rows_used)
    }

    fn from_node(node: Node) -> Result<Self> {
        let (panel, rows_used) = Panel::from_node(node, NAME)?;
        let whole = (1..=MAX_DEPTH as u32).any(|depth| 3usize.pow(depth) == panel.members.len());
        require(
            whole && panel.output.task() != Task::MultiOutput,
            "the experts do not form committees of three",
        )?;
        Ok(Self { panel, rows_used })
    }
}
