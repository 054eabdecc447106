//! Three experts, or three ensembles of them, that vote.

use ml_core::describe::layouts::member_table;
use ml_core::describe::{Describe, Description};
use ml_core::graph::{Answers, Values};
use ml_core::internal::text::counted;
use ml_core::persist::{Node, require};
use ml_core::{Error, Features, Matrix, Persist, Predict, Prediction, Probabilities, Result, Task};

use super::answer::{Answer, ballots, verdicts};
use super::{MAX_DEPTH, NAME};
use crate::ensemble::panel::{self, Panel};

/// A fitted [`Filtering`](crate::Filtering).
///
/// Its probabilities are the fractions of the three votes; if all differ, the third counts twice.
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

    fn vote_fractions(&self, x: &Features) -> Result<Matrix> {
        let x = self.panel.schema.align(x)?;
        let mut vote_fractions = panel::zeros(x.n_rows(), self.output())?;
        let classes = self.output().classes().ok_or_else(|| Error::damaged("a classifier has no classes"))?;
        for (i, [a, b, c]) in (0..x.n_rows()).zip(ballots(self.members(), &x)?) {
            let votes = [&a, &b, &c, &c];
            let votes = &votes[..if a != b && a != c && b != c { 4 } else { 3 }];
            for vote in votes.iter().filter_map(|vote| vote.class()) {
                vote_fractions[(i, classes.require(vote)? as usize)] += 1.0 / votes.len() as f64;
            }
        }
        Ok(vote_fractions)
    }
}

impl<M: Predict> Predict for FilteringModel<M> {
    crate::ensemble::panel_accessors!();

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        super::graph::of_panel(&self.panel, x)
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        if self.output().classes().is_some() {
            return panel::decide(self.output(), self.vote_fractions(x)?);
        }
        let medians = verdicts(self.members(), &self.panel.schema.align(x)?)?;
        Ok(Vec::from_iter(medians.iter().map(Answer::value)).into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        panel::probabilities(self.output(), || self.vote_fractions(x))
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
            "the experts do not form groups of three",
        )?;
        Ok(Self { panel, rows_used })
    }
}

impl<M: Predict + Describe> Describe for FilteringModel<M> {
    const KIND: &'static str = NAME;

    fn describe(&self) -> Description {
        let (table, mut facts) = member_table(self.members(), &[]);
        facts["rows_used"] = self.rows_used.into();
        Description::new(format!("{table}\nfiltered from {}\n", counted(self.rows_used, "row")), facts)
    }
}
