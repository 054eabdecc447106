//! The Bayes decision for a cost matrix.

use ml_core::linalg::{argmax, max_abs};
use ml_core::persist::{Node, require};
use ml_core::{
    Capabilities, Classes, Context, Dataset, Error, Features, Fit, Label, Labels, Matrix, Persist, Predict,
    Prediction, Probabilities, Result, validate,
};

use crate::wrapper::{classes_of, classifying, described_by_inner, only_child};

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
#[derive(Clone, Debug, PartialEq)]
pub struct MinimumRisk<L> {
    inner: L,
    costs: Option<Matrix>,
    named: Vec<(Label, Label, f64)>,
}

impl<L> MinimumRisk<L> {
    /// Decides from the probabilities of `learner`.
    pub fn new(learner: L) -> Self {
        Self { inner: learner, costs: None, named: Vec::new() }
    }

    ml_core::setters! {
        /// Sets every cost: a row for each true class and a column for each predicted class, both in sorted order.
        costs: Matrix;
    }

    /// Sets the cost of answering `predicted` when the class is `truth`. A gain is a negative cost.
    #[must_use]
    pub fn cost(mut self, truth: impl Into<Label>, predicted: impl Into<Label>, cost: f64) -> Self {
        self.named.push((truth.into(), predicted.into(), cost));
        self
    }
}

fn check(costs: &Matrix, classes: &Classes) -> Result<()> {
    let (rows, columns, k) = (costs.n_rows(), costs.n_columns(), classes.len());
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
        let (classes, k) = (data.labels()?.classes(), data.output().width());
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
        let (p, k) = (self.inner.predict_proba(x)?.into_matrix(), self.costs.n_rows());
        let risk = |i: usize, answer: usize| {
            p.row(i).iter().zip(self.costs.rows()).map(|(p, c)| p * c[answer]).sum()
        };
        Ok(Matrix::from_fn(p.n_rows(), k, risk))
    }
}

impl<M: Predict> Predict for MinimumRiskModel<M> {
    described_by_inner!();

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let mut gains = self.risks(x)?;
        gains.as_mut_slice().iter_mut().for_each(|risk| *risk = -*risk);
        let codes = gains.rows().map(|row| argmax(row) as u32).collect();
        Ok(Labels::from_codes(classes_of(self)?.clone(), codes)?.into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        self.inner.predict_proba(x)
    }
}

impl<M: Predict + Persist> Persist for MinimumRiskModel<M> {
    fn to_node(&self) -> Result<Node> {
        Ok(Node::new("minimum-risk", 1, &self.costs)?.with_children(vec![self.inner.to_node()?]))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (costs, inner): (Matrix, M) = (node.decode("minimum-risk", 1)?, only_child(node)?);
        require(
            classes_of(&inner).and_then(|k| check(&costs, k)).is_ok(),
            "the costs do not suit the classes",
        )?;
        Ok(Self { inner, costs })
    }
}
