//! The fitted model.

use ml_core::graph::{Answers, Values};
use ml_core::internal::text::{counted, quoted};
use ml_core::linalg::softmax_in_place;
use ml_core::{
    Classes, Dataset, Error, Features, FitReport, LabelSets, Matrix, Output, Predict, Prediction,
    Probabilities, Result, Schema, Target, Task, validate,
};
use rayon::prelude::*;

use crate::coding::Coding;
use crate::engine::{Head, Network, Shape};
use crate::{Activation, Layer, NAME, Optimizer, Precision};

/// What training needs in order to go on. Values are in the order of the weights.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct History {
    pub(crate) optimizer: Optimizer,
    pub(crate) steps: u64,
    /// Empty before the first step.
    pub(crate) memories: Vec<Vec<f64>>,
    pub(crate) validation_losses: Vec<f64>,
    pub(crate) best_epoch: usize,
    /// The last epoch's weights, if early stopping went back to earlier ones.
    pub(crate) latest: Option<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parts {
    pub(crate) schema: Schema,
    pub(crate) output: Output,
    pub(crate) coding: Coding,
    pub(crate) widths: Vec<usize>,
    pub(crate) activation: Activation,
    pub(crate) head: Head,
    pub(crate) precision: Precision,
    /// As [`Layer::flattened`] orders them.
    pub(crate) weights: Vec<f64>,
    pub(crate) history: History,
    pub(crate) report: FitReport,
}

#[derive(Clone, Debug)]
pub(crate) enum Packed {
    F32(Network<f32>),
    F64(Network<f64>),
}

/// A fitted [`Mlp`](crate::Mlp), with the state that [`Mlp::resume`](crate::Mlp::resume) needs.
///
/// A class that no training row had gets probability 0 and score −∞, and a tie goes to the first class. With squared
/// error and more than two classes, the probabilities are the sigmoid outputs divided by their sum. For label sets they
/// are each label's own, and a label is predicted above ½.
#[derive(Clone, Debug)]
pub struct MlpModel {
    pub(crate) parts: Parts,
    pub(crate) packed: Packed,
}

impl PartialEq for MlpModel {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl MlpModel {
    pub(crate) fn new(parts: Parts) -> Result<Self> {
        let shape = Shape::new(&parts.widths)?;
        let activation = parts.activation;
        let head = parts.head;
        let packed = match parts.precision {
            Precision::F32 => {
                Packed::F32(Network { values: shape.pack(&parts.weights), shape, activation, head })
            }
            Precision::F64 => {
                Packed::F64(Network { values: shape.pack(&parts.weights), shape, activation, head })
            }
        };
        Ok(Self { parts, packed })
    }

    /// The number of inputs, then of units in each layer.
    pub fn widths(&self) -> &[usize] {
        &self.parts.widths
    }

    /// A copy of the weights, from the first hidden layer to the outputs.
    pub fn layers(&self) -> Vec<Layer> {
        Layer::split(&self.parts.widths, &self.parts.weights)
    }

    /// The hidden units' activation.
    pub fn activation(&self) -> Activation {
        self.parts.activation
    }

    /// For each real output the pair (a, b) by which its unit's value o becomes the prediction a + b·o.
    pub fn target_scales(&self) -> &[(f64, f64)] {
        if let Coding::Values(scales) = &self.parts.coding { scales } else { &[] }
    }

    /// For each epoch, the mean loss of its rows as they were met, plus the penalty at its start. With L-BFGS, the
    /// objective after each step.
    pub fn loss_curve(&self) -> &[f64] {
        self.parts.report.history()
    }

    /// The mean loss of the validation rows after each epoch that ran with early stopping.
    pub fn validation_curve(&self) -> &[f64] {
        &self.parts.history.validation_losses
    }

    /// The number of epochs behind these weights: all of them, unless early stopping went back.
    pub fn best_epoch(&self) -> usize {
        self.parts.history.best_epoch
    }

    /// The activations of hidden layer `layer`, counted from 0, with a row for each row of `x`.
    pub fn activations(&self, x: &Features<'_>, layer: usize) -> Result<Matrix> {
        let hidden = self.widths().len() - 2;
        if layer >= hidden {
            return Err(Error::setting(
                "layer",
                layer,
                format!("below the number of hidden layers, {hidden}"),
            ));
        }
        self.signals(x, layer + 1)
    }

    fn signals(&self, x: &Features, depth: usize) -> Result<Matrix> {
        let x = self.parts.schema.align(x)?;
        match &self.packed {
            Packed::F32(network) => network.signals(&x, depth),
            Packed::F64(network) => network.signals(&x, depth),
        }
    }

    fn sums(&self, x: &Features) -> Result<Matrix> {
        self.signals(x, self.widths().len() - 1)
    }

    fn classes(&self, wanted: &str) -> Result<&Classes> {
        self.parts.output.classes().ok_or_else(|| {
            Error::unsupported(format!("a network for regression gives no {wanted}; use its predictions"))
        })
    }

    /// The output sums with a column for each class of the target.
    fn class_scores(&self, x: &Features, present: &[u32]) -> Result<Matrix> {
        let sums = self.sums(x)?;
        let k = self.parts.output.width();
        if sums.n_columns() == k {
            return Ok(sums);
        }
        let size = validate::matrix_size("the probabilities", x.n_rows(), k, "predict fewer rows at a time")?;
        let mut scores = vec![f64::NEG_INFINITY; size];
        for (all, own) in scores.chunks_exact_mut(k).zip(sums.rows()) {
            all[present[0] as usize] = 0.0;
            own.iter().rev().zip(present.iter().rev()).for_each(|(&sum, &code)| all[code as usize] = sum);
        }
        Matrix::new(x.n_rows(), k, scores)
    }

    /// `data` with the model's columns and class codes.
    pub(crate) fn aligned<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        let data = data.with_features(self.parts.schema.align(data.features())?)?;
        let own = &self.parts.output;
        match (data.target(), own.classes()) {
            (Target::Classes(labels), Some(classes)) if own.task() == Task::Classify => {
                let labels = labels.recoded(classes)?;
                data.with_target(labels)
            }
            (target, _) if Output::new(target, own.name()) == *own => Ok(data),
            _ => Err(Error::data(format!(
                "the target is not of the model's kind ({}, {}); give one that is",
                own.task(),
                counted(own.width(), "output")
            ))),
        }
    }

    /// As [`aligned`](Self::aligned), for rows to train on: the model must be able to learn their targets.
    pub(crate) fn matched<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        let data = self.aligned(data)?;
        let beyond = match (data.target(), &self.parts.coding) {
            (Target::Classes(labels), Coding::Classes(present)) => {
                let code = labels.codes().iter().find(|code| present.binary_search(code).is_err());
                code.map(|&code| format!("class {}", quoted(&labels.classes()[code as usize].to_string())))
            }
            (Target::Values(values), Coding::Values(scales)) => {
                let mut cells = values.rows().flat_map(|row| row.iter().zip(scales));
                cells
                    .any(|(value, (mean, sd))| *sd == 0.0 && value != mean)
                    .then(|| "a varying target".to_owned())
            }
            _ => None,
        };
        beyond.map_or(Ok(data), |what| {
            Err(Error::data(format!("the network was fitted without {what}; fit a new one")))
        })
    }
}

impl Predict for MlpModel {
    ml_core::accessors!(schema: parts.schema, output: parts.output, report: parts.report);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        crate::graph::of_network(self, x)
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        match &self.parts.coding {
            Coding::Classes(_) => Ok(self.predict_proba(x)?.most_probable().into()),
            Coding::Labels(_) => {
                let flags = self.sums(x)?.as_slice().iter().map(|&sum| sum > 0.0).collect();
                Ok(LabelSets::from_flags(self.classes("labels")?.clone(), flags)?.into())
            }
            Coding::Values(scales) => {
                let mut values = self.sums(x)?;
                let cells = values.as_mut_slice().iter_mut().zip(scales.iter().cycle());
                cells.for_each(|(value, (mean, sd))| *value = mean + sd * *value);
                if values.is_finite() { Ok(values.into()) } else { Err(x.non_finite_cause(NAME)) }
            }
        }
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let classes = self.classes("probabilities")?;
        let ln_sigmoid = |z: f64| z.min(0.0) - (-z.abs()).exp().ln_1p();
        let Coding::Classes(present) = &self.parts.coding else {
            let mut sums = self.sums(x)?;
            ml_core::internal::linalg::sigmoid_in_place(sums.as_mut_slice());
            return Probabilities::new(classes.clone(), sums);
        };
        let mut scores = self.class_scores(x, present)?;
        let separate_sigmoids = self.parts.head == Head::SigmoidSquared && present.len() > 2;
        scores.as_mut_slice().par_chunks_mut(classes.len()).with_min_len(1024).for_each(|row| {
            if separate_sigmoids {
                row.iter_mut().for_each(|score| *score = ln_sigmoid(*score));
            }
            softmax_in_place(row);
        });
        Probabilities::new(classes.clone(), scores)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        let two = self.classes("decision scores")?.len() == 2;
        let Coding::Classes(present) = &self.parts.coding else { return self.sums(x) };
        let scores = self.class_scores(x, present)?;
        Ok(if two { Matrix::from_column(scores.rows().map(|row| row[1] - row[0]).collect()) } else { scores })
    }
}
