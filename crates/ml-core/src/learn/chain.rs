//! Fitting and applying pipelines.

use super::{Chain, Context, Fit, FitReport, Predict, Transform};
use crate::graph::Values;
use crate::persist::{Node, Persist};
use crate::structure::Structure;
use crate::{
    Capabilities, Dataset, Features, LabelSets, Matrix, Output, OwnedFeatures, Prediction, Probabilities,
    Result, Schema,
};

/// A fitted step, and the rows that it hands to the next part of a pipeline.
#[non_exhaustive]
pub struct FittedStep<M> {
    /// The step's model.
    pub model: M,
    /// The training rows that it kept, unless it kept all.
    pub kept: Option<Vec<usize>>,
    /// Those rows, transformed for training.
    pub training: Dataset<'static>,
    /// The validation rows, transformed.
    pub validation: Option<Dataset<'static>>,
}

impl<M: Transform> FittedStep<M> {
    /// Fits `step`. Offsets are for the last learner, so they pass it by.
    pub fn new(step: &impl Fit<Model = M>, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self> {
        let (model, kept) = step.fit_step(&data.clone().without_offsets(), context)?;
        let training = match &kept {
            Some(rows) => data.select_rows(rows)?,
            None => data.clone(),
        };
        let features = model.transform_training(&training.clone().without_offsets(), context)?;
        let transformed = |data: &Dataset<'_>| data.with_features(model.transform(data.features())?);
        let validation =
            context.validation().map(transformed).transpose().map_err(|e| e.at("validation rows"))?;
        Ok(Self { kept, training: training.with_features(features)?, validation, model })
    }
}

impl<A: Fit<Model: Transform>, B: Fit> Fit for Chain<A, B> {
    type Model = ChainModel<A::Model, B::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        Ok(self.fit_step(data, context)?.0)
    }

    fn capabilities(&self) -> Capabilities {
        self.first.capabilities().then(self.last.capabilities())
    }

    fn fit_step(
        &self,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<(Self::Model, Option<Vec<usize>>)> {
        let FittedStep { model: first, kept, training, validation } =
            FittedStep::new(&self.first, data, context)?;
        let (last, kept_later) =
            self.last.fit_step(&training, &context.clone().with_validation(validation))?;
        let kept = match (kept, kept_later) {
            (Some(outer), Some(inner)) => Some(inner.iter().filter_map(|&i| outer.get(i).copied()).collect()),
            (outer, inner) => outer.or(inner),
        };
        Ok((ChainModel { first, last }, kept))
    }
}

/// A fitted [`Chain`]. It predicts or transforms, as its last part does.
#[derive(Clone, Debug, PartialEq)]
pub struct ChainModel<A, B> {
    first: A,
    last: B,
}

impl<A, B> ChainModel<A, B> {
    /// A pipeline of parts that are already fitted.
    pub fn new(first: A, last: B) -> Self {
        Self { first, last }
    }

    /// The two parts.
    pub fn into_parts(self) -> (A, B) {
        (self.first, self.last)
    }

    /// The fitted steps before the last.
    pub fn first(&self) -> &A {
        &self.first
    }

    /// The last fitted part.
    pub fn last(&self) -> &B {
        &self.last
    }
}

impl<A: Transform, B: Predict> Predict for ChainModel<A, B> {
    fn schema(&self) -> &Schema {
        self.first.input_schema()
    }

    fn output(&self) -> &Output {
        self.last.output()
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        self.last.predict(&self.first.transform(x)?)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        self.last.predict_proba(&self.first.transform(x)?)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.last.decision_scores(&self.first.transform(x)?)
    }

    fn predict_interval(&self, x: &Features<'_>, level: f64) -> Result<Vec<(f64, f64)>> {
        self.last.predict_interval(&self.first.transform(x)?, level)
    }

    fn predict_set(&self, x: &Features<'_>, level: f64) -> Result<LabelSets> {
        self.last.predict_set(&self.first.transform(x)?, level)
    }

    fn report(&self) -> Option<&FitReport> {
        self.last.report()
    }

    fn structure(&self) -> Structure<'_> {
        Structure::Chain(vec![&self.first], &self.last)
    }
}

impl<A: Transform, B: Transform> Transform for ChainModel<A, B> {
    fn input_schema(&self) -> &Schema {
        self.first.input_schema()
    }

    fn output_schema(&self) -> &Schema {
        self.last.output_schema()
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        self.last.transform(&self.first.transform(x)?)
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        self.first.graph(x)?.transformed(self.first.output_schema(), &self.last)
    }

    fn transform_training(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<OwnedFeatures> {
        let data = data.with_features(self.first.transform_training(data, context)?)?;
        self.last.transform_training(&data, context)
    }

    fn lineage(&self) -> Option<Vec<super::Origin>> {
        let earlier = self.first.lineage()?;
        let later = self.last.lineage()?;
        later.iter().map(|origin| (origin.source < earlier.len()).then(|| origin.through(&earlier))).collect()
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        crate::structure::chained_sources(self.input_schema(), [&self.first as &dyn Transform, &self.last])
    }
}

impl<A: Persist, B: Persist> Persist for ChainModel<A, B> {
    const STEPS: Option<usize> = match (A::STEPS, B::STEPS) {
        (Some(a), Some(b)) => Some(a + b),
        _ => None,
    };

    fn to_node(&self) -> Result<Node> {
        Ok(Node::chain(vec![self.first.to_node()?, self.last.to_node()?]))
    }

    fn from_node(node: Node) -> Result<Self> {
        let mut steps = node.into_steps();
        let n = steps.len();
        let cut = A::STEPS.unwrap_or(n.saturating_sub(B::STEPS.unwrap_or(1)));
        if cut == 0 || cut >= n || Self::STEPS.is_some_and(|expected| expected != n) {
            let kinds: Vec<&str> = steps.iter().map(Node::kind).collect();
            return Err(Node::other_kind(&kinds.join(" + "), "a pipeline of another length"));
        }
        let last = steps.split_off(cut);
        Ok(Self { first: A::from_node(Node::chain(steps))?, last: B::from_node(Node::chain(last))? })
    }
}
