//! All that is learned from a model's held-out answers.

use ml_core::persist::{Node, require};
use ml_core::{
    Context, Dataset, Error, Features, Fit, LabelSets, Matrix, Output, Persist, Predict, Result, Schema, Task,
};
use serde::{Deserialize, Serialize};

use super::difficulty::{Difficulty, Scaling};
use super::quantiles::Quantiles;
use super::sets::SetScore;

const KIND: &str = "conformal-bounds";

// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Intervals,
    Sets(SetScore),
}

/// What turns a model's answers into intervals or sets. `D` is the model of the difficulty.
#[derive(Clone, Debug, PartialEq)]
pub struct Bounds<D> {
    shape: Shape,
    quantiles: Quantiles,
    difficulty: Option<Difficulty<D>>,
}

fn errors(held: &Dataset, predicted: &[f64]) -> Result<Vec<f64>> {
    Ok(held.values()?.iter().zip(predicted).map(|(y, predicted)| (y - predicted).abs()).collect())
}

fn scaled_quantiles(held: &Dataset, errors: &[f64], scales: &[f64]) -> Result<Quantiles> {
    Quantiles::new(&Vec::from_iter(errors.iter().zip(scales).map(|(error, scale)| error / scale)), held)
}

impl<D> Bounds<D> {
    /// The greatest level that the held-out rows suffice for.
    pub fn max_level(&self) -> f64 {
        self.quantiles.max_level()
    }

    /// Whether the widths of the intervals differ from row to row.
    pub fn is_adaptive(&self) -> bool {
        self.difficulty.is_some()
    }

    /// What the bounds are, in a few words.
    pub fn summary(&self) -> &'static str {
        match self.shape {
            Shape::Sets(_) => "sets of classes",
            Shape::Intervals if self.is_adaptive() => "intervals that widen where errors are larger",
            Shape::Intervals => "intervals of one width",
        }
    }
}

impl<D: Predict> Bounds<D> {
    pub(super) fn of_class_scores(held: &Dataset, scores: &Matrix, score: SetScore) -> Result<Self> {
        let labels = held.labels()?;
        if scores.n_columns() != labels.classes().len() {
            return Err(Error::unsupported(
                "the model has other classes than the target; choose another `base`",
            ));
        }
        let own = Vec::from_iter(scores.rows().zip(labels.codes()).map(|(row, &code)| row[code as usize]));
        Ok(Self { shape: Shape::Sets(score), quantiles: Quantiles::new(&own, held)?, difficulty: None })
    }

    /// For sets, from the `probabilities` of the `held` rows.
    pub fn of_probabilities(held: &Dataset, probabilities: Matrix, score: SetScore) -> Result<Self> {
        Self::of_class_scores(held, &score.of_probabilities(probabilities), score)
    }

    /// For intervals of one width, from the `predicted` values of the `held` rows.
    pub fn of_one_width(held: &Dataset, predicted: &[f64]) -> Result<Self> {
        let quantiles = Quantiles::new(&errors(held, predicted)?, held)?;
        Ok(Self { shape: Shape::Intervals, quantiles, difficulty: None })
    }

    /// For intervals whose widths `learner` finds from the prediction and these `columns`.
    pub fn of_values(
        held: &Dataset,
        predicted: &[f64],
        learner: &impl Fit<Model = D>,
        columns: &[usize],
        context: &Context,
    ) -> Result<Self> {
        let errors = errors(held, predicted)?;
        let Some((difficulty, scales)) =
            Difficulty::fit(learner, held, predicted, &errors, columns, context)?
        else {
            return Self::of_one_width(held, predicted);
        };
        let quantiles = scaled_quantiles(held, &errors, &scales)?;
        Ok(Self { shape: Shape::Intervals, quantiles, difficulty: Some(difficulty) })
    }

    /// The same difficulty, with the scores of other `held` rows.
    pub(super) fn calibrated_on(self, held: &Dataset, predicted: &[f64]) -> Result<Self> {
        let scales = self.scales(held.features(), predicted)?;
        Ok(Self { quantiles: scaled_quantiles(held, &errors(held, predicted)?, &scales)?, ..self })
    }

    fn scales(&self, x: &Features, predicted: &[f64]) -> Result<Vec<f64>> {
        self.difficulty
            .as_ref()
            .map_or_else(|| Ok(vec![1.0; predicted.len()]), |own| own.scales(x, predicted))
    }

    /// The interval of each row of `x` around the prediction of `model`, whose held-out answers these bounds are from.
    pub fn intervals(&self, model: &impl Predict, x: &Features, level: f64) -> Result<Vec<(f64, f64)>> {
        if self.shape != Shape::Intervals {
            return Err(Error::unsupported("a classifier gives no intervals; ask for its sets of classes"));
        }
        let threshold = self.quantiles.threshold(level)?;
        let x = model.schema().align(x)?;
        let predicted = model.predict(&x)?;
        let predicted = predicted.values()?;
        let around = |(value, scale): (&f64, f64)| (value - threshold * scale, value + threshold * scale);
        let intervals = Vec::from_iter(predicted.iter().zip(self.scales(&x, predicted)?).map(around));
        if intervals.iter().all(|(lower, upper)| lower.is_finite() && upper.is_finite()) {
            Ok(intervals)
        } else {
            Err(x.non_finite_cause(super::KIND))
        }
    }

    /// The set of each row of `x` from `model`, whose held-out answers these bounds are from.
    pub fn sets(&self, model: &impl Predict, x: &Features, level: f64) -> Result<LabelSets> {
        let (Shape::Sets(score), Some(classes)) = (self.shape, model.output().classes()) else {
            return Err(Error::unsupported("a regression gives no sets of classes; ask for its intervals"));
        };
        let threshold = self.quantiles.threshold(level)?;
        let scores = score.of_model(model, x)?;
        LabelSets::from_flags(
            classes.clone(),
            scores.as_slice().iter().map(|&own| own <= threshold).collect(),
        )
    }

    /// Requires loaded bounds to suit a model with this `schema` and `output`.
    pub fn check(&self, schema: &Schema, output: &Output) -> Result<()> {
        let task = if self.shape == Shape::Intervals { Task::Regress } else { Task::Classify };
        require(output.task() == task, "the bounds are for another task")?;
        let mut columns = self.difficulty.iter().flat_map(|own| &own.scaling.columns);
        require(columns.all(|&j| j < schema.n_columns()), "the difficulty reads a column that is not there")
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    shape: Shape,
    quantiles: Quantiles,
    /// If there is one, the model of the difficulty is the node's child.
    scaling: Option<Scaling>,
}

impl<D: Persist> Persist for Bounds<D> {
    fn to_node(&self) -> Result<Node> {
        let scaling = self.difficulty.as_ref().map(|own| own.scaling.clone());
        let children = self.difficulty.iter().map(|own| own.model.to_node()).collect::<Result<_>>()?;
        let wire = Wire { shape: self.shape, quantiles: self.quantiles.clone(), scaling };
        Ok(Node::new(KIND, 1, &wire)?.with_children(children))
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { shape, quantiles, scaling } = node.decode(KIND, 1)?;
        require(quantiles.is_sound(), "the held-out scores are out of order")?;
        require(scaling.as_ref().is_none_or(Scaling::is_sound), "the difficulty is out of range")?;
        let mut children = node.into_children();
        require(children.len() == usize::from(scaling.is_some()), "the difficulty has no model, or several")?;
        let difficulty = match scaling.zip(children.pop()) {
            Some((scaling, child)) => Some(Difficulty { model: D::from_node(child)?, scaling }),
            None => None,
        };
        Ok(Self { shape, quantiles, difficulty })
    }
}
