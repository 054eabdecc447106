//! What the learners that wrap a classifier share.

use ml_core::describe::Description;
use ml_core::graph::{Answers, Values};
use ml_core::persist::Node;
use ml_core::serde_json::Value;
use ml_core::{Capabilities, Classes, Error, Features, Matrix, Persist, Predict, Result, Task};

use crate::evaluation::if_offered;

/// What a wrapper can take: whatever the `inner` learner can, for classification alone.
pub(crate) fn classifying(inner: Capabilities) -> Capabilities {
    inner.with_tasks(&[Task::Classify]).offsets(false)
}

/// The classes of a `model` that must be a classifier.
pub(crate) fn classes_of(model: &impl Predict) -> Result<&Classes> {
    let classes = if model.output().task() == Task::Classify { model.output().classes() } else { None };
    classes.ok_or_else(|| Error::unsupported("this needs a classifier; give a model that predicts classes"))
}

/// Decision `scores` with a column for each of `n_classes`, if that is what they stand for.
pub(crate) fn by_class(scores: Matrix, n_classes: usize) -> Option<Matrix> {
    match (scores.n_columns(), n_classes) {
        (1, 2) => Some(Matrix::from_fn(scores.n_rows(), 2, |i, k| [-1.0, 1.0][k] * scores[(i, 0)])),
        (found, needed) => (found == needed).then_some(scores),
    }
}

/// A column for each class: its probability, or else its decision score.
pub(crate) fn class_scores(model: &impl Predict, x: &Features) -> Result<Matrix> {
    if let Some(probabilities) = if_offered(model.predict_proba(x))? {
        return Ok(probabilities.into_matrix());
    }
    let scores =
        if_offered(model.decision_scores(x))?.and_then(|scores| by_class(scores, model.output().width()));
    scores.ok_or_else(|| {
        Error::unsupported("this needs probabilities or decision scores; choose another classifier")
    })
}

/// The decision scores of a graph, [`by_class`].
pub(crate) fn margins_in<'g>(answers: &Answers<'g>, n_classes: usize) -> Result<Values<'g>> {
    match answers.scores {
        Some(score) if score.width() == 1 && n_classes == 2 => Ok((-score).append(score)),
        Some(scores) if scores.width() == n_classes => Ok(scores),
        _ => {
            Err(Error::unsupported("this needs probabilities or decision scores; choose another classifier"))
        }
    }
}

/// The one model that `node` wraps.
pub(crate) fn only_child<M: Persist>(node: Node) -> Result<M> {
    let [child] = node.into_children().try_into().map_err(|_| Error::damaged("a wrapper needs one model"))?;
    M::from_node(child)
}

/// A `heading` and the wrapper's own `facts`, then the description of the `inner` model.
pub(crate) fn describe_wrapper(heading: &str, mut facts: Value, inner: &Description) -> Description {
    facts["base"] = inner.facts().clone().into();
    Description::new(format!("{heading}, from this classifier:\n\n{}", inner.text()), facts)
}

/// The methods of `Predict` that a wrapper leaves to its field `inner`.
macro_rules! described_by_inner {
    () => {
        fn schema(&self) -> &ml_core::Schema {
            self.inner.schema()
        }

        fn output(&self) -> &ml_core::Output {
            self.inner.output()
        }

        fn report(&self) -> Option<&ml_core::FitReport> {
            self.inner.report()
        }
    };
}
pub(crate) use described_by_inner;
