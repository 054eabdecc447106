//! `Fit`, `Predict` and `Transform`, and the `Chain` that `Fit::then` returns.

use super::{BoxedFit, Context, FitReport};
use crate::graph::{self, Answers, Values};
use crate::structure::Structure;
use crate::{
    Capabilities, Dataset, Error, Features, LabelSets, Matrix, Output, OwnedFeatures, Prediction,
    Probabilities, Result, Schema,
};

/// Settings that can be fitted to data. Fitting never changes them: it returns a model.
pub trait Fit: Send + Sync {
    /// What fitting produces.
    type Model: Send + Sync;

    /// Fits with the seed, validation set and observer of `context`.
    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model>;

    /// What data this learner takes and what its model offers.
    fn capabilities(&self) -> Capabilities;

    /// Fits with seed 0, no validation set and no observer.
    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model> {
        self.fit_with(data, &Context::new())
    }

    /// Fits as a step of a [`Chain`], and returns with the model the rows of `data` that later steps are to
    /// train on (`None` for all).
    ///
    /// This is the hook for steps that remove training rows. It never runs at prediction.
    fn fit_step(
        &self,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<(Self::Model, Option<Vec<usize>>)> {
        Ok((self.fit_with(data, context)?, None))
    }

    /// Fits a step, and returns with it the features that a later learner should train on.
    ///
    /// See [`Transform::transform_training`] for how these differ from the transformed rows.
    fn fit_transform(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<(Self::Model, OwnedFeatures)>
    where
        Self::Model: Transform,
    {
        let model = self.fit_with(data, context)?;
        let features = model.transform_training(data, context)?;
        Ok((model, features))
    }

    /// Prepares a fit that the caller advances and stops, or `None` if this learner has no stages.
    ///
    /// It trains on all of `data`, measures on the validation rows of `context`, and ignores its own settings for
    /// stopping early.
    fn fit_in_stages(
        &self,
        _data: &Dataset<'_>,
        _context: &Context<'_>,
    ) -> Result<Option<BoxedFit<Self::Model>>> {
        Ok(None)
    }

    /// A pipeline that fits this step, transforms the data and fits `next` on the result.
    fn then<Next: Fit>(self, next: Next) -> Chain<Self, Next>
    where
        Self: Sized,
        Self::Model: Transform,
    {
        Chain::new(self, next)
    }
}

/// A step followed by another step or a learner, made by [`Fit::then`].
///
/// The step is fitted on the training rows alone and then applied to the validation rows, so nothing leaks.
#[derive(Clone, Debug)]
pub struct Chain<A, B> {
    pub(super) first: A,
    pub(super) last: B,
}

impl<A, B> Chain<A, B> {
    fn new(first: A, last: B) -> Self {
        Self { first, last }
    }

    /// The same pipeline with the steps before the last changed.
    pub fn map_first<C>(self, change: impl FnOnce(A) -> C) -> Chain<C, B> {
        Chain::new(change(self.first), self.last)
    }

    /// The same pipeline with its last part changed, which is how a search reaches that part's settings.
    pub fn map_last<C>(self, change: impl FnOnce(B) -> C) -> Chain<A, C> {
        Chain::new(self.first, change(self.last))
    }
}

/// A fitted model that answers for new rows. Columns are matched as in [`Schema::align`].
pub trait Predict: Send + Sync {
    /// The columns that the model reads.
    fn schema(&self) -> &Schema;

    /// What the model predicts.
    fn output(&self) -> &Output;

    /// One prediction per row. For a model with probabilities it is a most probable class.
    fn predict(&self, x: &Features<'_>) -> Result<Prediction>;

    /// The probability of every class for each row.
    fn predict_proba(&self, _x: &Features<'_>) -> Result<Probabilities> {
        let wrap =
            if self.output().task() == crate::Task::Classify { ", or wrap it in `calibrated`" } else { "" };
        Err(Error::unsupported(format!(
            "this model gives no probabilities; use a classifier that has them{wrap}"
        )))
    }

    /// Unnormalised evidence: a column per class, or for two classes one column that is positive for the second.
    fn decision_scores(&self, _x: &Features<'_>) -> Result<Matrix> {
        Err(Error::unsupported("this model gives no decision scores; use its predictions or probabilities"))
    }

    /// For each row, the lower and upper end of an interval that holds its value with probability `level`.
    fn predict_interval(&self, _x: &Features<'_>, _level: f64) -> Result<Vec<(f64, f64)>> {
        Err(Error::unsupported("this model gives no intervals; fit its learner inside `conformal`"))
    }

    /// For each row, a set that holds its class with probability `level`.
    fn predict_set(&self, _x: &Features<'_>, _level: f64) -> Result<LabelSets> {
        Err(Error::unsupported("this model gives no sets of classes; fit its learner inside `conformal`"))
    }

    /// The answers for one row as a [`graph`], where `x` has the columns of the [`schema`](Self::schema).
    ///
    /// By default it follows from the [`structure`](Self::structure), and an opaque model is refused by name. A model
    /// whose structure is not the whole of its answer must override this.
    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        graph::of_structure(self, x)
    }

    /// How the fit went, if it was iterative.
    fn report(&self) -> Option<&FitReport> {
        None
    }

    /// How the model computes its answers.
    fn structure(&self) -> Structure<'_> {
        Structure::Opaque
    }
}

/// A fitted step that turns features into other features, row for row.
pub trait Transform: Send + Sync {
    /// The columns that the step reads.
    fn input_schema(&self) -> &Schema;

    /// The columns that the step writes.
    fn output_schema(&self) -> &Schema;

    /// The transformed rows, as many as `x` has.
    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures>;

    /// The transformed rows of `data`, which the step was fitted on, for a later learner to train on.
    ///
    /// A step that reads the target cross-fits here, so that no row's features depend on its own target.
    fn transform_training(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<OwnedFeatures> {
        self.transform(data.features())
    }

    /// The output for one row as a [`graph`], where `x` has the columns of the [`input_schema`](Self::input_schema).
    ///
    /// By default the step is refused by name.
    fn graph<'g>(&self, _x: Values<'g>) -> Result<Values<'g>> {
        Err(graph::refusal_of::<Self>())
    }

    /// The origin of each output column, if each is a rescaled copy or an indicator of one input column.
    ///
    /// After such steps a model describes itself in the units of the data.
    fn lineage(&self) -> Option<Vec<super::Origin>> {
        None
    }

    /// For each output column, the sorted input columns that it is made from. `None` if each may depend on all.
    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(self.lineage()?.iter().map(|origin| vec![origin.source]).collect())
    }
}
