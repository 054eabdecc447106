//! The Bayes decision for a cost matrix.

use ml_core::describe::{Describe, Description, Units};
use ml_core::graph::{Answers, Values};
use ml_core::linalg::{argmax, max_abs};
use ml_core::persist::{Node, require};
use ml_core::serde_json::{self, json};
use ml_core::settings::Settings;
use ml_core::structure::Structure;
use ml_core::{
    Capabilities, Classes, Context, Dataset, Error, Features, Fit, Label, Labels, Matrix, Persist, Predict,
    Prediction, Probabilities, Result, validate,
};

use crate::wrapper::{classes_of, classifying, describe_wrapper, described_by_inner, only_child};

const KIND: &str = "minimum-risk";

/// Predicts the class a of least risk Σₖ p(k | x) · cost(k, a), over any probabilistic classifier.
///
/// A tie goes to the first class. Unless told otherwise, an error costs 1 and a right answer 0. The decision is only
/// as good as the probabilities: see [`Calibrated`](crate::Calibrated).
///
/// ```
/// use ml_eval::{Baseline, MinimumRisk, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0; 4]), &["well", "well", "well", "ill"])?;
/// let model = MinimumRisk::new(Baseline::new()).cost("ill", "well", 10.0).fit(&data)?;
/// assert_eq!(model.risks(data.features())?.row(0), [0.75, 2.5]); // of saying ill, and well
/// assert_eq!(model.predict(data.features())?.labels()?.get(0), "ill");
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct MinimumRisk<L> {
    /// The classifier, as `[SPEC]`.
    #[setting(key = "base", required)]
    inner: L,
    /// A row of costs for each true class in sorted order, as `[[0,1],[5,0]]`. With `none`, every error costs 1.
    #[setting(no_setter)]
    costs: Option<Matrix>,
    #[setting(no_key, no_setter)]
    named: Vec<(Label, Label, f64)>,
}

impl<L> MinimumRisk<L> {
    /// Decides from the probabilities of `learner`.
    pub fn new(learner: L) -> Self {
        Self::with_defaults(learner)
    }

    /// Sets every cost: a row for each true class and a column for each predicted class, both in sorted order.
    #[must_use]
    pub fn costs(self, costs: Matrix) -> Self {
        Self { costs: Some(costs), ..self }
    }

    /// Sets the cost of answering `predicted` when the class is `truth`. A gain is a negative cost.
    #[must_use]
    pub fn cost(mut self, truth: impl Into<Label>, predicted: impl Into<Label>, cost: f64) -> Self {
        self.named.push((truth.into(), predicted.into(), cost));
        self
    }
}

fn check(costs: &Matrix, classes: &Classes) -> Result<()> {
    let rows = costs.n_rows();
    let columns = costs.n_columns();
    let k = classes.len();
    if (rows, columns) != (k, k) {
        let needed = format!("{k} × {k}, a row and a column for each class");
        return Err(Error::setting("costs", format!("{rows} × {columns}"), needed));
    }
    match max_abs(costs.as_slice()) {
        largest if largest < 1e300 => Ok(()),
        largest => Err(Error::setting("costs", format!("as large as {largest:e}"), "finite, below 1e300")),
    }
}

impl<L: Fit<Model: Predict>> Fit for MinimumRisk<L> {
    type Model = MinimumRiskModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        let data = data.admit("minimum-risk", &self.capabilities())?;
        if !self.inner.capabilities().probabilities {
            return Err(Error::unsupported(
                "minimum-risk needs probabilities; calibrate the classifier first",
            ));
        }
        let classes = data.labels()?.classes();
        let k = data.output().width();
        validate::matrix_size("the costs", k, k, "treat a target with this many values as regression")?;
        let mut costs = self.costs.clone().unwrap_or_else(|| Matrix::from_fn(k, k, |i, j| f64::from(i != j)));
        check(&costs, classes)?;
        for (truth, predicted, cost) in &self.named {
            costs[(classes.require(truth)? as usize, classes.require(predicted)? as usize)] = *cost;
        }
        MinimumRiskModel::from_fitted(self.inner.fit_with(&data, context)?, costs)
    }

    fn capabilities(&self) -> Capabilities {
        classifying(self.inner.capabilities())
    }
}

/// A fitted [`MinimumRisk`]. Its probabilities are those of the classifier, unchanged.
#[derive(Clone, Debug, PartialEq)]
pub struct MinimumRiskModel<M> {
    inner: M,
    costs: Matrix,
}

impl<M: Predict> MinimumRiskModel<M> {
    /// Decides from a `model` that is already fitted, with `costs` as in [`MinimumRisk::costs`].
    pub fn from_fitted(model: M, costs: Matrix) -> Result<Self> {
        check(&costs, classes_of(&model)?)?;
        Ok(Self { inner: model, costs })
    }

    /// The classifier.
    pub fn inner(&self) -> &M {
        &self.inner
    }

    /// The cost for each true class (a row) and predicted class (a column).
    pub fn costs(&self) -> &Matrix {
        &self.costs
    }

    /// For each row, the expected cost of predicting each class.
    pub fn risks(&self, x: &Features<'_>) -> Result<Matrix> {
        let p = self.inner.predict_proba(x)?.into_matrix();
        let k = self.costs.n_rows();
        let risk = |i: usize, answer: usize| {
            p.row(i).iter().zip(self.costs.rows()).map(|(p, c)| p * c[answer]).sum()
        };
        Ok(Matrix::from_fn(p.n_rows(), k, risk))
    }
}

impl<M: Predict> Predict for MinimumRiskModel<M> {
    described_by_inner!();

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let inner = self.inner.graph(x)?;
        let probabilities =
            inner.probabilities.ok_or_else(|| Error::unsupported("minimum-risk needs probabilities"))?;
        Ok(inner.with_prediction(probabilities.least_expected_cost(&self.costs)).with_scores(None))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let mut gains = self.risks(x)?;
        gains.as_mut_slice().iter_mut().for_each(|risk| *risk = -*risk);
        let codes = gains.rows().map(|row| argmax(row) as u32).collect();
        Ok(Labels::from_codes(classes_of(self)?.clone(), codes)?.into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        self.inner.predict_proba(x)
    }

    fn predict_set(&self, x: &Features<'_>, level: f64) -> Result<ml_core::LabelSets> {
        self.inner.predict_set(x, level)
    }

    fn structure(&self) -> Structure<'_> {
        Structure::Wrapper(&self.inner)
    }
}

impl<M: Predict + Persist> Persist for MinimumRiskModel<M> {
    fn to_node(&self) -> Result<Node> {
        Ok(Node::new(KIND, 1, &self.costs)?.with_children(vec![self.inner.to_node()?]))
    }

    fn from_node(node: Node) -> Result<Self> {
        let costs: Matrix = node.decode(KIND, 1)?;
        let inner: M = only_child(node)?;
        require(
            classes_of(&inner).and_then(|k| check(&costs, k)).is_ok(),
            "the costs do not suit the classes",
        )?;
        Ok(Self { inner, costs })
    }
}

impl<M: Describe> Describe for MinimumRiskModel<M> {
    const KIND: &'static str = KIND;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let costs: serde_json::Value = self.costs.rows().collect();
        describe_wrapper(
            &format!("the least expected cost under {costs}"),
            json!({ "costs": costs }),
            &self.inner.describe_in(units),
        )
    }
}
