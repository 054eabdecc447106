//! Calling a class whenever its score reaches a threshold.

use ml_core::describe::{Describe, Description, Units};
use ml_core::graph::{Answers, Values};
use ml_core::internal::text::{quoted, significant};
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::settings::{Form, InRange, Settings, Value, ValueType};
use ml_core::structure::Structure;
use ml_core::{
    Capabilities, Context, Dataset, Error, Features, Fit, Label, Labels, Matrix, Persist, Predict,
    Prediction, Probabilities, Result, validate,
};

use crate::metrics::indicator;
use crate::out_of_fold::inner_scores;
use crate::positive::rarest_class;
use crate::roc::operating_points;
use crate::wrapper::{
    class_scores, classes_of, classifying, describe_wrapper, described_by_inner, margins_in, only_child,
};
use crate::{Counts, positive_class};

const KIND: &str = "threshold";

/// How a threshold is chosen. Of equally good thresholds the highest wins.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ThresholdRule {
    /// The greatest F1.
    F1,
    /// The least total cost.
    Cost {
        /// The cost of calling a negative row positive.
        false_positive: f64,
        /// The cost of missing a positive row.
        false_negative: f64,
    },
    /// The highest threshold whose recall is at least this.
    Recall(f64),
    /// This threshold, whatever the data. On a probability it must be between 0 and 1.
    Fixed(f64),
}

impl ThresholdRule {
    fn check(self) -> Result<()> {
        match self {
            Self::Cost { false_positive, false_negative } => {
                validate::positive("false_positive", false_positive)?;
                validate::positive("false_negative", false_negative)
            }
            Self::Recall(recall) => validate::unit_interval("recall", recall),
            Self::Fixed(threshold) if threshold.is_nan() => {
                Err(Error::setting("threshold", threshold, "a number"))
            }
            _ => Ok(()),
        }
    }

    /// The best threshold for `scores`, where `truth` says which rows are positive.
    ///
    /// It lies midway between the lowest score that is called positive and the next below, and is infinite if all rows
    /// are called alike.
    ///
    /// ```
    /// let truth = [false, true, false, true];
    /// let scores = [1.0, 2.0, 3.0, 4.0];
    /// assert_eq!(ml_eval::ThresholdRule::Recall(0.9).choose(&truth, &scores, None)?, 1.5);
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn choose(self, truth: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Result<f64> {
        self.check()?;
        let merit: &dyn Fn(&Counts) -> f64 = match self {
            Self::Fixed(threshold) => return Ok(threshold),
            Self::F1 => &|counts| counts.f1().unwrap_or(0.0),
            Self::Recall(least) => &move |counts| f64::from(counts.recall() >= Some(least)),
            Self::Cost { false_positive, false_negative } => &move |counts| {
                -false_positive * counts.false_positives - false_negative * counts.false_negatives
            },
        };
        let points = operating_points(truth, scores, weights)?;
        if points[0].1.support() == 0.0 {
            return Err(Error::data("no row is positive, so no threshold can be chosen; include some"));
        }
        let best =
            ml_core::linalg::argmax(&points.iter().map(|(_, counts)| merit(counts)).collect::<Vec<_>>());
        let Some(&(below, _)) = points.get(best + 1) else { return Ok(f64::NEG_INFINITY) };
        let middle = below.midpoint(points[best].0);
        Ok(if middle > below { middle } else { points[best].0 })
    }
}

/// Predicts the positive class wherever its score is at least a threshold, and elsewhere the best of the other classes.
///
/// The score is the class's probability, or its decision score if the model has no probabilities. The threshold is
/// chosen on out-of-fold scores, and the classifier is then fitted on all rows.
///
/// ```
/// use ml_eval::{Baseline, ThresholdRule, Thresholded, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0; 4]), &["well", "well", "well", "ill"])?;
/// let model = Thresholded::new(Baseline::new(), ThresholdRule::Fixed(0.2)).positive("ill").fit(&data)?;
/// assert_eq!(model.predict(data.features())?.labels()?.get(0), "ill");
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Thresholded<L> {
    /// The classifier, as `[SPEC]`.
    #[setting(key = "base", required)]
    inner: L,
    /// The number of stratified folds that give scores on unseen rows.
    #[setting(default = 5, range = at_least(2))]
    folds: usize,
    /// The class that the threshold is for. With `none`, it is 1, true, yes or else the rarest.
    #[setting(no_setter)]
    positive: Option<ClassName>,
    #[setting(required, no_key)]
    pub(super) rule: ThresholdRule,
}

#[derive(Clone, Debug, PartialEq)]
struct ClassName(Label);

impl Value for ClassName {
    fn value_type() -> ValueType {
        Form::Text.into()
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        String::parse(key, text).map(|name| Self(name.into()))
    }

    fn text(&self) -> String {
        self.0.to_string().text()
    }
}

impl<L> Thresholded<L> {
    /// Chooses a threshold for `learner` by `rule`.
    pub fn new(learner: L, rule: ThresholdRule) -> Self {
        Self::with_defaults(learner, rule)
    }

    /// States the positive class (default: the [`positive_class`] of two, and the rarest of more).
    #[must_use]
    pub fn positive(self, class: impl Into<Label>) -> Self {
        Self { positive: Some(ClassName(class.into())), ..self }
    }
}

impl<L: Fit<Model: Predict>> Fit for Thresholded<L> {
    type Model = ThresholdedModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        self.check_ranges()?;
        self.rule.check()?;
        let data = data.admit("threshold", &self.capabilities())?;
        let labels = data.labels()?;
        let positive = match &self.positive {
            Some(ClassName(class)) => class.clone(),
            None => {
                positive_class(labels, data.weights()).unwrap_or_else(|| rarest_class(labels, data.weights()))
            }
        };
        let code = labels.classes().require(&positive)? as usize;
        if let ThresholdRule::Fixed(threshold) = self.rule {
            if self.inner.capabilities().probabilities && !(0.0..=1.0).contains(&threshold) {
                return Err(Error::setting("threshold", threshold, "between 0 and 1, as a probability is"));
            }
            return ThresholdedModel::from_fitted(self.inner.fit_with(&data, context)?, positive, threshold);
        }
        let inner = inner_scores(&self.inner, &data, self.folds, context, class_scores)?;
        let truth = indicator(inner.tested.labels()?, &positive);
        let chosen = self.rule.choose(&truth, &inner.scores.column(code), inner.tested.weights());
        let threshold = chosen.map_err(|e| e.at(format!("class {}", quoted(&positive.to_string()))))?;
        ThresholdedModel::from_fitted(inner.whole, positive, threshold)
    }

    fn capabilities(&self) -> Capabilities {
        classifying(self.inner.capabilities())
    }
}

/// A fitted [`Thresholded`]. Its probabilities and scores are those of the classifier, unchanged.
#[derive(Clone, Debug, PartialEq)]
pub struct ThresholdedModel<M> {
    inner: M,
    positive: Label,
    threshold: f64,
}

impl<M: Predict> ThresholdedModel<M> {
    /// Applies a `threshold` to a `model` that is already fitted.
    pub fn from_fitted(model: M, positive: impl Into<Label>, threshold: f64) -> Result<Self> {
        ThresholdRule::Fixed(threshold).check()?;
        let classes = classes_of(&model)?;
        if classes.len() < 2 {
            return Err(Error::data("a threshold needs at least two classes; include rows of another"));
        }
        let positive = classes[classes.require(&positive.into())? as usize].clone();
        Ok(Self { inner: model, positive, threshold })
    }

    /// The classifier.
    pub fn inner(&self) -> &M {
        &self.inner
    }

    /// The class that the threshold applies to.
    pub fn positive(&self) -> &Label {
        &self.positive
    }

    /// The least score that is called positive.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }
}

impl<M: Predict> Predict for ThresholdedModel<M> {
    described_by_inner!();

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let inner = self.inner.graph(x)?;
        let classes = classes_of(self)?;
        let positive = classes.require(&self.positive)? as usize;
        let scores = inner.probabilities.map_or_else(|| margins_in(&inner, classes.len()), Ok)?;
        let others = || (0..classes.len()).filter(|&k| k != positive);
        let best_other = scores.pick(others()).argmax().entry(others().map(|k| k as f64));
        Ok(inner
            .with_prediction(scores.at(positive).less(self.threshold).select(best_other, positive as f64)))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let classes = classes_of(self)?;
        let positive = classes.require(&self.positive)? as usize;
        let decide = |scores: &[f64]| {
            let others = (0..scores.len()).filter(|&k| k != positive && scores[positive] < self.threshold);
            others.reduce(|best, k| if scores[k] > scores[best] { k } else { best }).unwrap_or(positive)
                as u32
        };
        Ok(Labels::from_codes(classes.clone(), class_scores(&self.inner, x)?.rows().map(decide).collect())?
            .into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        self.inner.predict_proba(x)
    }

    fn predict_set(&self, x: &Features<'_>, level: f64) -> Result<ml_core::LabelSets> {
        self.inner.predict_set(x, level)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.inner.decision_scores(x)
    }

    fn structure(&self) -> Structure<'_> {
        Structure::Wrapper(&self.inner)
    }
}

impl<M: Predict + Persist> Persist for ThresholdedModel<M> {
    fn to_node(&self) -> Result<Node> {
        let node = Node::new(KIND, 1, &(&self.positive, self.threshold))?;
        Ok(node.with_children(vec![self.inner.to_node()?]))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (positive, threshold): (Label, f64) = node.decode(KIND, 1)?;
        let model = Self::from_fitted(only_child(node)?, positive, threshold);
        require(model.is_ok(), "the threshold does not suit the classes")?;
        model
    }
}

impl<M: Describe> Describe for ThresholdedModel<M> {
    const KIND: &'static str = KIND;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let class = self.positive.to_string();
        let heading =
            format!("{} wherever its score is at least {}", quoted(&class), significant(self.threshold, 6));
        describe_wrapper(
            &heading,
            json!({ "positive": class, "threshold": self.threshold }),
            &self.inner.describe_in(units),
        )
    }
}
