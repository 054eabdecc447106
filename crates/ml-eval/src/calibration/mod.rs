//! Turning scores into probabilities that match observed frequencies.

mod graph;
mod isotonic;
mod platt;
mod reliability;

use ml_core::describe::{Describe, Description, Units};
use ml_core::graph::{Answers, Values};
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::settings::{Choice, InRange, Settings};
use ml_core::structure::{Ensemble, Member, Structure, Summand};
use ml_core::{
    Capabilities, Context, Dataset, Error, Features, Fit, Labels, Matrix, Persist, Predict, Prediction,
    Probabilities, Result, parallel,
};
pub use reliability::{ReliabilityBin, ReliabilityCurve};
use serde::{Deserialize, Serialize};

use self::isotonic::Steps;
use self::platt::Sigmoid;
use crate::evaluation::if_offered;
use crate::metrics::rows::Rows;
use crate::out_of_fold::inner_scores;
use crate::wrapper::{
    by_class, class_scores, classes_of, classifying, describe_wrapper, described_by_inner, only_child,
};

const KIND: &str = "calibrated";

/// The shape of the map from a score to a probability.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Calibration {
    /// σ(a·score + b), by maximum likelihood against the targets (N₊ + 1) / (N₊ + 2) and 1 / (N₋ + 2).
    #[default]
    Platt,
    /// The non-decreasing function of least squared error, linear between training scores and constant beyond them.
    Isotonic,
}

/// Gives any classifier calibrated probabilities.
///
/// The map is fitted on out-of-fold decision scores, or on probabilities if the model has no scores, and the
/// classifier is then fitted on all rows. With more than two classes each is mapped against the rest, and the results
/// are scaled to sum to 1. The prediction is the most probable class after calibration.
///
/// ```
/// use ml_eval::{Baseline, Calibrated, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0; 8]), &[0, 0, 0, 0, 0, 0, 1, 1])?;
/// let model = Calibrated::isotonic(Baseline::new()).folds(2).fit(&data)?;
/// assert_eq!(model.predict_proba(data.features())?.matrix().row(0), [0.75, 0.25]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Calibrated<L> {
    /// The classifier, as `[SPEC]`.
    #[setting(key = "base", required)]
    inner: L,
    /// The number of stratified folds that give scores on unseen rows.
    #[setting(default = 5, range = at_least(2))]
    folds: usize,
    /// The map from scores to probabilities: `platt` (a sigmoid) or `isotonic`.
    #[setting(default = Calibration::Platt)]
    method: Calibration,
}

impl<L> Calibrated<L> {
    /// Calibrates `learner` by Platt's sigmoid.
    pub fn new(learner: L) -> Self {
        Self::with_defaults(learner)
    }

    /// Calibrates `learner` by isotonic regression, which needs more rows and assumes less.
    pub fn isotonic(learner: L) -> Self {
        Self::new(learner).method(Calibration::Isotonic)
    }
}

/// A column for each class, or for two classes only that of the second.
fn evidence(model: &impl Predict, x: &Features) -> Result<Matrix> {
    let n_classes = model.output().width();
    let margins = if_offered(model.decision_scores(x))?.and_then(|scores| by_class(scores, n_classes));
    let scores = margins.map_or_else(|| class_scores(model, x), Ok)?;
    Ok(if n_classes == 2 { Matrix::from_column(scores.column(1)) } else { scores })
}

impl<L: Fit<Model: Predict>> Fit for Calibrated<L> {
    type Model = CalibratedModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        self.check_ranges()?;
        let data = data.admit("calibration", &self.capabilities())?;
        let inner = inner_scores(&self.inner, &data, self.folds, context, evidence)?;
        CalibratedModel::from_scores(inner.whole, self.method, &inner.scores, &inner.tested)
    }

    fn capabilities(&self) -> Capabilities {
        classifying(self.inner.capabilities()).probabilities(true)
    }
}

/// A row for fitting a map.
#[derive(Clone, Copy)]
struct Example {
    score: f64,
    positive: bool,
    weight: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Map {
    /// For a class that no row had, or that every row had.
    Certain(bool),
    Sigmoid(Sigmoid),
    Steps(Steps),
}

impl Map {
    fn fit(method: Calibration, mut examples: Vec<Example>) -> Result<Self> {
        if examples.iter().all(|example| example.positive == examples[0].positive) {
            return Ok(Self::Certain(examples[0].positive));
        }
        // A fold that lacks a class may score it −∞: that counts as the lowest finite score.
        let finite = || examples.iter().map(|example| example.score).filter(|score| score.is_finite());
        let low = finite().reduce(f64::min).unwrap_or(-1.0);
        let high = finite().reduce(f64::max).unwrap_or(1.0);
        examples.iter_mut().for_each(|example| example.score = example.score.clamp(low, high) + 0.0);
        Ok(match method {
            Calibration::Platt => Self::Sigmoid(Sigmoid::fit(&examples)?),
            Calibration::Isotonic => Self::Steps(Steps::fit(examples)),
        })
    }

    fn apply(&self, score: f64) -> f64 {
        match self {
            Self::Certain(positive) => f64::from(*positive),
            Self::Sigmoid(sigmoid) => sigmoid.apply(score),
            Self::Steps(steps) => steps.apply(score),
        }
    }

    fn is_sound(&self) -> bool {
        match self {
            Self::Certain(_) => true,
            Self::Sigmoid(sigmoid) => sigmoid.is_sound(),
            Self::Steps(steps) => steps.is_sound(),
        }
    }
}

/// A fitted [`Calibrated`].
#[derive(Clone, Debug, PartialEq)]
pub struct CalibratedModel<M> {
    inner: M,
    /// One for each column of evidence.
    maps: Vec<Map>,
}

impl<M: Predict> CalibratedModel<M> {
    /// Calibrates a `model` that is already fitted, on `held_out` rows that it has not seen.
    pub fn from_fitted(model: M, method: Calibration, held_out: &Dataset<'_>) -> Result<Self> {
        let scores = evidence(&model, held_out.features())?;
        Self::from_scores(model, method, &scores, held_out)
    }

    fn from_scores(inner: M, method: Calibration, scores: &Matrix, data: &Dataset) -> Result<Self> {
        let classes = classes_of(&inner)?;
        let truth: Labels = data.labels()?.recoded(classes)?;
        let rows = Rows::new(truth.n_rows(), scores.n_rows(), data.weights())?;
        require_numbers(scores, data.features())?;
        let maps = parallel::try_map(scores.n_columns(), |k| {
            let class = if classes.len() == 2 { 1 } else { k as u32 };
            let example = |(i, weight): (usize, f64)| Example {
                score: scores[(i, k)],
                positive: truth.codes()[i] == class,
                weight,
            };
            Map::fit(method, rows.iter().map(example).collect())
        })?;
        if !maps.iter().all(Map::is_sound) {
            return Err(Error::numerical("calibration overflowed on scores this large; rescale the columns"));
        }
        Ok(Self { inner, maps })
    }

    /// The classifier whose scores are mapped.
    pub fn inner(&self) -> &M {
        &self.inner
    }
}

fn require_numbers(scores: &Matrix, x: &Features) -> Result<()> {
    match scores.rows().position(|row| row.iter().any(|score| score.is_nan())) {
        None => Ok(()),
        Some(i) => Err(Error::numerical(format!(
            "the classifier's score for row {} is NaN; rescale the columns",
            x.source_row(i) + 1
        ))),
    }
}

impl<M: Predict> Predict for CalibratedModel<M> {
    described_by_inner!();

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        graph::calibrated(&self.inner.graph(x)?, &self.maps, self.output().width())
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.predict_proba(x)?.most_probable().into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let classes = classes_of(self)?;
        let scores = evidence(&self.inner, x)?;
        require_numbers(&scores, x)?;
        let mut p = Matrix::zeros(scores.n_rows(), classes.len());
        for (i, scores) in scores.rows().enumerate() {
            let row = p.row_mut(i);
            if let [first, second] = row {
                *second = self.maps[0].apply(scores[0]);
                *first = 1.0 - *second;
                continue;
            }
            row.iter_mut().zip(&self.maps).zip(scores).for_each(|((p, map), &score)| *p = map.apply(score));
            if row.iter().all(|&p| p == 0.0) {
                row.iter_mut()
                    .zip(&self.maps)
                    .for_each(|(p, map)| *p = f64::from(*map != Map::Certain(false)));
            }
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|p| *p /= total);
        }
        Probabilities::new(classes.clone(), p)
    }

    fn structure(&self) -> Structure<'_> {
        let inner = Ensemble::sum([Member::new(&self.inner, 1.0)], Summand::Evidence);
        // Two classes have one map.
        Structure::Ensemble(
            inner.mapped(|class, score| self.maps[class.min(self.maps.len() - 1)].apply(score)),
        )
    }
}

impl<M: Predict + Persist> Persist for CalibratedModel<M> {
    fn to_node(&self) -> Result<Node> {
        Ok(Node::new(KIND, 1, &self.maps)?.with_children(vec![self.inner.to_node()?]))
    }

    fn from_node(node: Node) -> Result<Self> {
        let maps: Vec<Map> = node.decode(KIND, 1)?;
        let inner: M = only_child(node)?;
        let needed =
            inner.output().classes().map(|classes| if classes.len() == 2 { 1 } else { classes.len() });
        require(
            Some(maps.len()) == needed && maps.iter().all(Map::is_sound),
            "the maps do not suit the classes",
        )?;
        Ok(Self { inner, maps })
    }
}

impl<M: Describe> Describe for CalibratedModel<M> {
    const KIND: &'static str = KIND;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        describe_wrapper("calibrated probabilities", json!({}), &self.inner.describe_in(units))
    }
}
