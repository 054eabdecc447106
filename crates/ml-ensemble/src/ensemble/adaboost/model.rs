//! The fitted model.

use ml_core::describe::layouts::member_table;
use ml_core::describe::{Describe, Description};
use ml_core::graph::{Answers, Values};
use ml_core::linalg::softmax_in_place;
use ml_core::persist::{Node, require};
use ml_core::serde_json::{Value, json};
use ml_core::structure::{Ensemble, Finish, Link, Member, Structure, Summand};
use ml_core::{
    Error, Features, FitReport, Matrix, Persist, Predict, Prediction, Probabilities, Result, StopReason,
    Task, parallel,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::NAME;
use crate::ensemble::graph::weighted_median;
use crate::ensemble::panel::{self, Panel};
use crate::ensemble::panel_accessors;

/// The rows whose predictions by all members are held at once.
const BLOCK: usize = 8192;

// Part of the model file: a change here is a new version of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Rounds {
    pub(super) weights: Vec<f64>,
    pub(super) errors: Vec<f64>,
    /// For each class, whether a training row had it.
    pub(super) present: Vec<bool>,
    pub(super) stop: Option<StopReason>,
}

/// A fitted [`AdaBoost`](crate::AdaBoost).
///
/// A class's score is the sum of the weights of the members that predict it, a tie goes to the first class, and the
/// probabilities are the softmax of the scores. A value is the members' weighted median, the lower in a tie.
/// [`report`](Predict::report) is given only if a perfect or useless round ended the fit.
#[derive(Clone, Debug, PartialEq)]
pub struct AdaBoostModel<M> {
    panel: Panel<M>,
    rounds: Rounds,
    report: Option<FitReport>,
}

impl<M: Predict> AdaBoostModel<M> {
    pub(super) fn new(panel: Panel<M>, rounds: Rounds) -> Self {
        let report = rounds.stop.map(|stop| FitReport::new(stop, rounds.errors.len(), rounds.errors.clone()));
        Self { panel, rounds, report }
    }

    /// The model of each round.
    pub fn members(&self) -> &[M] {
        &self.panel.members
    }

    /// The weight α of each round.
    pub fn weights(&self) -> &[f64] {
        &self.rounds.weights
    }

    /// The weighted error ε of each round.
    pub fn errors(&self) -> &[f64] {
        &self.rounds.errors
    }

    /// The predictions after the first round, after the first two, and so on.
    pub fn staged_predict<'a>(
        &'a self,
        x: &Features<'a>,
    ) -> Result<impl Iterator<Item = Result<Prediction>> + 'a> {
        let x = self.panel.schema.align(x)?;
        let mut scores = self.no_votes(x.n_rows())?;
        let mut values = Vec::new();
        Ok((0..self.members().len()).map(move |m| {
            let answers = self.ask(m, &x)?;
            if self.output().task() == Task::Classify {
                self.add_votes(&mut scores, m, &answers);
                return panel::decide(self.output(), softmax(scores.clone()));
            }
            values.push(answers);
            Ok(self.medians(&values).into())
        }))
    }

    fn ask(&self, m: usize, x: &Features) -> Result<Matrix> {
        panel::answers(&self.panel.members[m], x, &self.panel.output, false)
    }

    fn no_votes(&self, n_rows: usize) -> Result<Matrix> {
        let mut scores = panel::zeros(n_rows, self.output())?;
        let cells = scores.as_mut_slice().iter_mut().zip(self.rounds.present.iter().cycle());
        cells.filter(|(_, present)| !**present).for_each(|(score, _)| *score = f64::NEG_INFINITY);
        Ok(scores)
    }

    fn add_votes(&self, scores: &mut Matrix, m: usize, votes: &Matrix) {
        ml_core::linalg::axpy(self.weights()[m], votes.as_slice(), scores.as_mut_slice());
    }

    fn scores(&self, x: &Features) -> Result<Matrix> {
        let x = self.panel.schema.align(x)?;
        let mut scores = self.no_votes(x.n_rows())?;
        panel::in_turn(
            self.members().len(),
            |m| self.ask(m, &x),
            |m, votes| self.add_votes(&mut scores, m, &votes),
        )?;
        Ok(scores)
    }

    /// For each row, the weighted median of the `values` of the first members.
    fn medians(&self, values: &[Matrix]) -> Vec<f64> {
        let half = self.weights()[..values.len()].iter().sum::<f64>() / 2.0;
        let median = |pairs: &mut Vec<(f64, f64)>, i: usize| {
            pairs.clear();
            pairs.extend(values.iter().zip(self.weights()).map(|(own, &weight)| (own.as_slice()[i], weight)));
            pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut below = 0.0;
            let reached = pairs.iter().find(|(_, weight)| {
                below += weight;
                below >= half
            });
            reached.unwrap_or(&pairs[pairs.len() - 1]).0
        };
        (0..values[0].n_rows()).into_par_iter().with_min_len(256).map_init(Vec::new, median).collect()
    }
}

fn softmax(mut scores: Matrix) -> Matrix {
    (0..scores.n_rows()).for_each(|i| _ = softmax_in_place(scores.row_mut(i)));
    scores
}

impl<M: Predict> Predict for AdaBoostModel<M> {
    panel_accessors!();

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let answers =
            (0..self.members().len()).map(|m| self.panel.ask_in(x, m, false)).collect::<Result<Vec<_>>>()?;
        if self.output().task() != Task::Classify {
            ml_core::validate::matrix_size(
                "the comparisons of the rounds",
                32 * answers.len(),
                answers.len(),
                "use fewer rounds",
            )?;
            return Ok(Answers::of_values(weighted_median(x.builder().concat(answers), self.weights())));
        }
        let start = x.builder().constant(self.no_votes(1)?.as_slice());
        let rounds = answers.into_iter().zip(self.weights());
        Ok(Answers::of_log_odds(rounds.fold(start, |scores, (votes, &weight)| votes * weight + scores)))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        if self.output().task() == Task::Classify {
            return panel::decide(self.output(), softmax(self.scores(x)?));
        }
        let x = self.panel.schema.align(x)?;
        let mut medians = Vec::new();
        for rows in parallel::blocks(0..x.n_rows(), BLOCK) {
            let block = x.select_rows(&Vec::from_iter(rows))?;
            medians.extend(self.medians(&parallel::try_map(self.members().len(), |m| self.ask(m, &block))?));
        }
        Ok(medians.into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        panel::probabilities(self.output(), || self.scores(x).map(softmax))
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        match self.rounds.present.len() {
            0 => Err(Error::unsupported(
                "an ensemble for regression gives no decision scores; use its predictions",
            )),
            2 => Ok(Matrix::from_column(self.scores(x)?.rows().map(|row| row[1] - row[0]).collect())),
            _ => self.scores(x),
        }
    }

    fn report(&self) -> Option<&FitReport> {
        self.report.as_ref()
    }

    fn structure(&self) -> Structure<'_> {
        // A regression answers with a median, which is no sum.
        if self.output().task() != Task::Classify {
            return Structure::Opaque;
        }
        let members =
            self.members().iter().zip(self.weights()).map(|(model, &weight)| Member::new(model, weight));
        let present = (0..).zip(&self.rounds.present).filter(|(_, present)| **present).map(|(code, _)| code);
        let finish = Finish::Link(Link::Logit(present.collect()));
        Structure::Ensemble(Ensemble::sum(members, Summand::Votes).finished(finish))
    }
}

impl<M: Predict + Persist> Persist for AdaBoostModel<M> {
    fn to_node(&self) -> Result<Node> {
        self.panel.to_node(NAME, &self.rounds)
    }

    fn from_node(node: Node) -> Result<Self> {
        let (panel, rounds) = Panel::from_node::<Rounds>(node, NAME)?;
        let Rounds { weights, errors, present, .. } = &rounds;
        let finite = weights.iter().chain(errors).sum::<f64>().is_finite()
            && weights.iter().all(|&member_weight| member_weight > 0.0);
        require(
            finite && [weights.len(), errors.len()] == [panel.members.len(); 2],
            "the rounds do not add up",
        )?;
        let suits = match panel.output.task() {
            Task::Classify => present.len() == panel.output.width() && present.contains(&true),
            task => task == Task::Regress && present.is_empty(),
        };
        require(suits, "the classes do not suit the target")?;
        Ok(Self::new(panel, rounds))
    }
}

impl<M: Predict + Describe> Describe for AdaBoostModel<M> {
    const KIND: &'static str = NAME;

    fn describe(&self) -> Description {
        let figures = [("weight", self.weights()), ("error", self.errors())];
        let (text, facts) = member_table(self.members(), &figures);
        Description::new(text, facts)
    }

    fn fit_figures(&self) -> Value {
        json!({ "iterations": self.members().len() })
    }
}
