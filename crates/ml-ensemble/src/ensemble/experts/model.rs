//! The fitted model.

use ml_core::graph::{Answers, Values};
use ml_core::linalg::softmax_in_place;
use ml_core::persist::{Node, require};
use ml_core::{
    Features, FitReport, Label, Matrix, Output, Persist, Predict, Prediction, Probabilities, Result, Schema,
    Task, validate,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::NAME;
use super::mixture::{Mixture, Unit, design, scores};
use crate::ensemble::panel;

/// What an expert's outputs stand for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Meaning {
    Values(Vec<Unit>),
    /// The sorted codes of the classes that the training rows had.
    Classes(Vec<u32>),
}

impl Meaning {
    pub(super) fn outputs(&self) -> usize {
        match self {
            Self::Values(units) => units.len(),
            Self::Classes(present) => present.len(),
        }
    }
}

/// A fitted [`MixtureOfExperts`](crate::MixtureOfExperts). It predicts the gate's mean of the experts' answers.
#[derive(Clone, Debug, PartialEq)]
pub struct MixtureOfExpertsModel {
    pub(super) schema: Schema,
    pub(super) output: Output,
    pub(super) units: Vec<Unit>,
    pub(super) meaning: Meaning,
    pub(super) mixture: Mixture,
    pub(super) report: FitReport,
}

impl MixtureOfExpertsModel {
    /// The gate's weight on each expert, for each row of `x`.
    pub fn gate_weights(&self, x: &Features<'_>) -> Result<Matrix> {
        self.for_rows(x, self.mixture.experts, |gate, _, out| out.copy_from_slice(gate))
    }

    /// A row for each expert: the intercept and coefficients of its score at the gate, in the columns' own units.
    pub fn gate(&self) -> Matrix {
        self.in_original_units(0, self.mixture.experts)
    }

    /// For each expert, a row for each real output or [class](Self::scored_classes): its intercept and coefficients, in
    /// the units of the data.
    pub fn experts(&self) -> Vec<Matrix> {
        let Mixture { experts, outputs, .. } = self.mixture;
        let expert = |k: usize| {
            let mut lines = self.in_original_units(experts + k * outputs, outputs);
            for (c, unit) in self.target_units().iter().enumerate() {
                let (intercept, slopes) = lines.row_mut(c).split_at_mut(1);
                intercept[0] = unit.original(intercept[0]);
                slopes.iter_mut().for_each(|slope| *slope *= unit.sd);
            }
            lines
        };
        (0..experts).map(expert).collect()
    }

    /// The classes that logistic experts have scores for: those of the training rows.
    pub fn scored_classes(&self) -> Vec<&Label> {
        match (&self.meaning, self.output.classes()) {
            (Meaning::Classes(present), Some(classes)) => {
                present.iter().map(|&code| &classes[code as usize]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The standard deviation of each linear expert's noise, with a column for each real output.
    pub fn noise(&self) -> Matrix {
        let units = self.target_units();
        let variances = &self.mixture.variances;
        Matrix::from_fn(self.mixture.experts, units.len(), |k, c| {
            variances[k * units.len() + c].sqrt() * units[c].sd
        })
    }

    fn target_units(&self) -> &[Unit] {
        if let Meaning::Values(units) = &self.meaning { units } else { &[] }
    }

    fn in_original_units(&self, first: usize, count: usize) -> Matrix {
        let mut lines =
            Matrix::from_fn(count, self.units.len() + 1, |r, j| self.mixture.coefficients[(first + r, j)]);
        for r in 0..count {
            let (intercept, slopes) = lines.row_mut(r).split_at_mut(1);
            for (slope, unit) in slopes.iter_mut().zip(&self.units) {
                intercept[0] += *slope * unit.standard(0.0);
                *slope = if unit.sd > 0.0 { *slope / unit.sd } else { 0.0 };
            }
        }
        lines
    }

    /// Calls `fill(gate weights, experts' scores, zeros)` for each row.
    fn for_rows(
        &self,
        x: &Features,
        width: usize,
        fill: impl Fn(&[f64], &mut [f64], &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        const BLOCK: usize = 256;
        let x = self.schema.align(x)?;
        validate::matrix_size("the answers", x.n_rows(), width, "predict fewer rows at a time")?;
        let mut answers = Matrix::zeros(x.n_rows(), width);
        answers.as_mut_slice().par_chunks_mut(BLOCK * width).enumerate().for_each(|(b, out)| {
            let rows = design(&x, b * BLOCK..b * BLOCK + out.len() / width, &self.units);
            let mut scores = scores(&rows, self.mixture.coefficients.as_slice());
            for (i, out) in out.chunks_exact_mut(width).enumerate() {
                let (gate, own) = scores.row_mut(i).split_at_mut(self.mixture.experts);
                softmax_in_place(gate);
                fill(gate, own, out);
            }
        });
        // A missing value or infinity leaves no score of its row finite, so the gate's weights are NaN.
        if answers.is_finite() { Ok(answers) } else { Err(x.non_finite_cause(NAME)) }
    }

    fn mean(&self, x: &Features) -> Result<Matrix> {
        self.for_rows(x, self.output.width(), |gate, scores, out| {
            let experts = gate.iter().zip(scores.chunks_exact_mut(self.mixture.outputs));
            match &self.meaning {
                Meaning::Values(units) => {
                    experts.for_each(|(g, own)| {
                        out.iter_mut().zip(own).for_each(|(out, value)| *out += g * *value)
                    });
                    out.iter_mut().zip(units).for_each(|(out, unit)| *out = unit.original(*out));
                }
                Meaning::Classes(present) => {
                    for (g, own) in experts {
                        softmax_in_place(own);
                        present.iter().zip(own).for_each(|(&code, p)| out[code as usize] += g * *p);
                    }
                    out.iter_mut().for_each(|p| *p = p.clamp(0.0, 1.0));
                }
            }
        })
    }

    pub(super) fn is_finite(&self) -> bool {
        let units =
            self.units.iter().chain(self.target_units()).flat_map(|unit| [&unit.least, &unit.mean, &unit.sd]);
        self.mixture.coefficients.is_finite()
            && units.chain(&self.mixture.variances).all(|value| value.is_finite())
    }
}

impl Predict for MixtureOfExpertsModel {
    ml_core::accessors!(schema: schema, output: output, report: report);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        Ok(Answers::of_numbers(self.mean_in(x), &self.output))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        panel::decide(&self.output, self.mean(x)?)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        panel::probabilities(&self.output, || self.mean(x))
    }
}

impl Persist for MixtureOfExpertsModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(
            NAME,
            1,
            &(&self.meaning, &self.mixture, &self.units, &self.schema, &self.output, &self.report),
        )
    }

    fn from_node(node: Node) -> Result<Self> {
        let (meaning, mixture, units, schema, output, report) = node.decode(NAME, 1)?;
        let model = Self { schema, output, units, meaning, mixture, report };
        let Mixture { experts, outputs, coefficients, variances } = &model.mixture;
        let task = model.output.task();
        let suits = match &model.meaning {
            Meaning::Values(units) => {
                matches!(task, Task::Regress | Task::MultiOutput) && units.len() == model.output.width()
            }
            Meaning::Classes(present) => {
                let in_range = present.iter().all(|&code| (code as usize) < model.output.width());
                task == Task::Classify && in_range && present.is_sorted_by(|a, b| a < b)
            }
        };
        require(
            suits && *outputs > 0 && *outputs == model.meaning.outputs(),
            "the experts do not suit the target",
        )?;
        let whole = *experts > 0
            && experts.checked_mul(outputs + 1) == Some(coefficients.n_rows())
            && variances.len() == experts * model.target_units().len()
            && [coefficients.n_columns().wrapping_sub(1), model.units.len()] == [model.schema.n_columns(); 2];
        require(whole && model.is_finite(), "the coefficients do not suit the experts and columns")?;
        Ok(model)
    }
}
