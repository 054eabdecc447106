//! The fitted model.

use ml_core::linalg::{Moments, softmax_in_place};
use ml_core::rand::RngExt;
use ml_core::text::{counted, quoted};
use ml_core::{
    Classes, Context, Dataset, Error, Features, FitReport, LabelSets, Matrix, Output, Predict, Prediction,
    Probabilities, Result, Schema, StopReason, Target, Task, validate,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::engine::{Head, Network, Shape, all_finite};
use crate::{Activation, Layer, Loss, Mlp, NAME, Optimizer, Precision};

/// What the output units stand for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Coding {
    /// The mean and standard deviation of each real output.
    Values(Vec<(f64, f64)>),
    /// The rising codes of the classes that the training rows had. Two share one unit, which speaks for the second.
    Classes(Vec<u32>),
    /// The number of labels.
    Labels(usize),
}

impl Coding {
    pub(crate) fn units(&self) -> usize {
        match self {
            Self::Values(scales) => scales.len(),
            Self::Classes(present) if present.len() == 2 => 1,
            Self::Classes(present) => present.len(),
            Self::Labels(count) => *count,
        }
    }

    pub(crate) fn head(&self, loss: Loss) -> Head {
        match self {
            Self::Values(_) => Head::LinearSquared,
            Self::Classes(present) if present.len() == 1 => Head::SoftmaxEntropy,
            _ if loss == Loss::SquaredError => Head::SigmoidSquared,
            Self::Classes(present) if present.len() > 2 => Head::SoftmaxEntropy,
            _ => Head::SigmoidEntropy,
        }
    }
}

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

/// A fitted [`Mlp`], with the state that [`Mlp::resume`] needs.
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
    /// A network of given `layers`, from the first hidden one to the outputs, with the activation, loss and precision of
    /// `settings`. It predicts at once, and [`Mlp::resume`] trains it. Real targets are not scaled.
    ///
    /// The last layer needs one unit for two classes, and otherwise one for each class, label or real output.
    ///
    /// ```
    /// use ml_nn::{Layer, Mlp, MlpModel, prelude::*};
    ///
    /// let data = Dataset::new(Features::from_column(&[-2.0, 0.5]), &[2.0, 0.5])?;
    /// let layers = [
    ///     Layer::new(Matrix::from_rows(&[[1.0], [-1.0]]), [0.0, 0.0])?,
    ///     Layer::new(Matrix::from_rows(&[[1.0, 1.0]]), [0.0])?, // |x| = max(0, x) + max(0, −x)
    /// ];
    /// let model = MlpModel::from_layers(&Mlp::new(), &layers, data.features().schema().clone(), data.output())?;
    /// assert_eq!(model.predict(data.features())?, *data.target());
    /// assert_eq!(model.activations(data.features(), 0)?.row(0), [0.0, 2.0]);
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn from_layers(settings: &Mlp, layers: &[Layer], schema: Schema, output: Output) -> Result<Self> {
        let coding = match output.task() {
            Task::Classify => Coding::Classes((0..output.width() as u32).collect()),
            Task::MultiLabel => Coding::Labels(output.width()),
            _ => Coding::Values(vec![(0.0, 1.0); output.width()]),
        };
        let mut widths = vec![schema.n_columns()];
        for (layer, place) in layers.iter().zip(1..) {
            let (found, given) = (counted(layer.weights().n_columns(), "column"), widths[place - 1]);
            if layer.weights().n_columns() != given {
                return Err(Error::data(format!(
                    "layer {place} has {found}; give it one for each of its {given} inputs"
                )));
            }
            widths.push(layer.biases().len());
        }
        let (found, needed) = (layers.last().map_or(0, |layer| layer.biases().len()), coding.units());
        if found != needed || found == 0 {
            let found = counted(found, "output unit");
            return Err(Error::data(format!(
                "the layers end in {found}, but the target needs {needed}; make them agree"
            )));
        }
        Self::untrained(settings, (schema, output, coding), widths, Layer::flattened(layers))
    }

    pub(crate) fn random(settings: &Mlp, data: &Dataset, context: &Context) -> Result<Self> {
        let coding = match data.target() {
            Target::Classes(labels) => Coding::Classes(labels.present_codes()),
            Target::LabelSets(sets) => Coding::Labels(sets.classes().len()),
            target => {
                let values = target.matrix()?;
                let moments = match target.values() {
                    Ok(only) => vec![Moments::of(only, data.weights())],
                    Err(_) => Moments::of_columns(&values.into(), data.weights()),
                };
                Coding::Values(moments.iter().map(|moments| (moments.mean(), moments.sd())).collect())
            }
        };
        let widths = [&[data.n_columns()], &settings.hidden[..], &[coding.units()]].concat();
        let (mut weights, mut rng) = (Vec::new(), context.rng(0));
        for span in Shape::new(&widths)?.spans {
            let range = settings.init.range(span.inputs, span.units);
            let bias_range = range.min((span.inputs as f64).sqrt().recip());
            weights.extend((0..span.inputs * span.units).map(|_| rng.random_range(-range..range)));
            weights.extend((0..span.units).map(|_| rng.random_range(-bias_range..bias_range)));
        }
        Self::untrained(settings, (data.features().schema().clone(), data.output(), coding), widths, weights)
    }

    fn untrained(
        settings: &Mlp,
        (schema, output, coding): (Schema, Output, Coding),
        widths: Vec<usize>,
        mut weights: Vec<f64>,
    ) -> Result<Self> {
        let &Mlp { activation, precision, optimizer, loss, .. } = settings;
        if precision == Precision::F32 {
            weights.iter_mut().for_each(|weight| *weight = f64::from(*weight as f32));
        }
        if !all_finite(&weights) {
            return Err(Error::data("a weight is too large for `f32`; set `precision` to `f64`"));
        }
        let (memories, validation_losses) = (Vec::new(), Vec::new());
        let history =
            History { optimizer, steps: 0, memories, validation_losses, best_epoch: 0, latest: None };
        let (head, report) = (coding.head(loss), FitReport::new(StopReason::IterationLimit, 0, Vec::new()));
        Self::new(Parts {
            schema,
            output,
            coding,
            widths,
            activation,
            head,
            precision,
            weights,
            history,
            report,
        })
    }

    pub(crate) fn new(parts: Parts) -> Result<Self> {
        let (shape, activation, head) = (Shape::new(&parts.widths)?, parts.activation, parts.head);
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

    /// For each epoch, the mean loss of its rows as they were met, plus the penalty at its start.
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
        let (sums, k) = (self.sums(x)?, self.parts.output.width());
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
        let (data, own) =
            (data.with_features(self.parts.schema.align(data.features())?)?, &self.parts.output);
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
            ml_core::linalg::sigmoid_in_place(sums.as_mut_slice());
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
