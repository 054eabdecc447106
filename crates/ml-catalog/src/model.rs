//! A model whose type is known only at run time.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use ml_core::describe::{Describe, Description, Units};
use ml_core::graph::{Answers, Values};
use ml_core::persist::{Node, Provenance, require};
use ml_core::structure::Structure;
use ml_core::{
    Context, Dataset, Error, Features, FitReport, LabelSets, Matrix, Output, OwnedFeatures, Persist, Predict,
    Prediction, Probabilities, Result, Schema, Target, Transform,
};
use ml_preprocess::PcaModel;
use serde_json::{Map, Value};

use crate::Registry;
use crate::erased::{Fitted, Predictor};
use crate::principal_components::with_components;
use crate::reference_levels::with_reference_levels;
use crate::strongest_terms::with_strongest_terms;

/// Any fitted model or pipeline of the catalogue.
///
/// As a [`Transform`] it applies its preprocessing steps. As a [`Predict`] it goes on to the model after them.
#[derive(Clone)]
pub struct AnyModel {
    /// Never empty, and all but the last are steps.
    parts: Vec<Fitted>,
    no_output: Output,
    provenance: Option<Arc<Provenance>>,
}

impl AnyModel {
    pub(crate) fn new(parts: Vec<Fitted>) -> Result<Self> {
        let in_order = parts
            .split_last()
            .is_some_and(|(_, steps)| steps.iter().all(|part| matches!(part, Fitted::Step(_))));
        require(in_order, "its pipeline is empty or has a predictor before the end")?;
        Ok(Self { parts, no_output: Output::new(&Target::None, None), provenance: None })
    }

    pub(crate) fn with_provenance(self, provenance: Option<Provenance>) -> Self {
        Self { provenance: provenance.map(Arc::new), ..self }
    }

    /// How it was made, for [`reproduction`](crate::reproduction) and [`Workflow::refit_from`](crate::Workflow::refit_from).
    /// Typed models, the members of a saved ensemble and files before format 3 have no such record.
    pub fn provenance(&self) -> Option<&Provenance> {
        self.provenance.as_deref()
    }

    /// Whether it only transforms features, and does not predict.
    pub fn is_step(&self) -> bool {
        matches!(self.last(), Fitted::Step(_))
    }

    pub(crate) fn followed_by(self, rest: Self) -> Result<Self> {
        Self::new([self.parts, rest.parts].concat())
    }

    /// The last part of the pipeline that has the type `M`.
    pub fn downcast<M: Any>(&self) -> Option<&M> {
        self.parts.iter().rev().find_map(|part| (part.model() as &dyn Any).downcast_ref())
    }

    /// The kind of each part in order, as the model file names it.
    pub fn kinds(&self) -> Result<Vec<String>> {
        Ok(self.part_kinds().into_iter().map(String::from).collect())
    }

    /// What the last part learned. Its columns are those that the steps before it produce.
    ///
    /// Coefficients and centres are in the columns' own units, if the steps only fill, scale, select and encode.
    pub fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    /// Figures of the fit, where they apply: `converged`, `iterations`, `stopped_early`, `inertia`, `log_likelihood`.
    pub fn fit_figures(&self) -> Map<String, Value> {
        let mut figures = Map::new();
        if let Some(report) = self.report() {
            figures.insert("converged".to_owned(), report.converged().into());
            figures.insert("iterations".to_owned(), report.iterations().into());
            if matches!(
                report.stop_reason(),
                ml_core::StopReason::EarlyStopped | ml_core::StopReason::Plateau
            ) {
                figures.insert("stopped_early".to_owned(), true.into());
            }
        }
        if let Value::Object(own) = self.last().model().figures() {
            figures.extend(own);
        }
        figures
    }

    fn last(&self) -> &Fitted {
        &self.parts[self.parts.len() - 1]
    }

    fn steps(&self) -> impl Iterator<Item = &dyn Transform> {
        self.parts.iter().filter_map(|part| match part {
            Fitted::Step(step) => Some(&**step as &dyn Transform),
            Fitted::Predictor(_) => None,
        })
    }

    fn predictor(&self) -> Result<&dyn Predictor> {
        match self.last() {
            Fitted::Predictor(model) => Ok(&**model),
            Fitted::Step(_) => {
                Err(Error::unsupported("this model only prepares features; end the pipeline with a learner"))
            }
        }
    }

    fn prepared<'a>(&self, x: &Features<'a>) -> Result<Features<'a>> {
        self.steps().try_fold(x.clone(), |x, step| step.transform(&x))
    }
}

impl Predict for AnyModel {
    fn schema(&self) -> &Schema {
        self.input_schema()
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let last = self.predictor()?;
        Transform::graph(self, x)?.answered(last.schema(), last)
    }

    fn output(&self) -> &Output {
        self.predictor().map_or(&self.no_output, |model| model.output())
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        self.predictor()?.predict(&self.prepared(x)?)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        self.predictor()?.predict_proba(&self.prepared(x)?)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.predictor()?.decision_scores(&self.prepared(x)?)
    }

    fn predict_interval(&self, x: &Features<'_>, level: f64) -> Result<Vec<(f64, f64)>> {
        self.predictor()?.predict_interval(&self.prepared(x)?, level)
    }

    fn predict_set(&self, x: &Features<'_>, level: f64) -> Result<LabelSets> {
        self.predictor()?.predict_set(&self.prepared(x)?, level)
    }

    fn report(&self) -> Option<&FitReport> {
        self.predictor().ok()?.report()
    }

    fn structure(&self) -> Structure<'_> {
        self.predictor().map_or(Structure::Opaque, |last| Structure::Chain(self.steps().collect(), last))
    }
}

impl Transform for AnyModel {
    fn input_schema(&self) -> &Schema {
        match &self.parts[0] {
            Fitted::Predictor(model) => model.schema(),
            Fitted::Step(step) => step.input_schema(),
        }
    }

    fn output_schema(&self) -> &Schema {
        match self.last() {
            Fitted::Predictor(model) => model.schema(),
            Fitted::Step(step) => step.output_schema(),
        }
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let mut values = x;
        let mut schema = self.input_schema();
        for step in self.steps() {
            values = values.transformed(schema, step)?;
            schema = step.output_schema();
        }
        values.aligned(schema, self.output_schema())
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        Ok(self.output_schema().align(&self.prepared(x)?)?.to_owned_features())
    }

    fn transform_training(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<OwnedFeatures> {
        let mut data = data.clone();
        for step in self.steps() {
            data = data.with_features(step.transform_training(&data, context)?)?;
        }
        Ok(self.output_schema().align(data.features())?.to_owned_features())
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        let mut sources = ml_core::structure::chained_sources(self.input_schema(), self.steps())?;
        let written = self.steps().last().map_or(self.input_schema(), Transform::output_schema);
        let kept = ml_core::structure::matched_columns(self.output_schema(), written)?;
        Some(kept.into_iter().map(|j| std::mem::take(&mut sources[j])).collect())
    }
}

impl Persist for AnyModel {
    const STEPS: Option<usize> = None;

    fn to_node(&self) -> Result<Node> {
        let parts = self.parts.iter().map(|part| part.model().node()).collect::<Result<_>>()?;
        Ok(Node::chain(parts).with_provenance(self.provenance.clone()))
    }

    fn from_node(node: Node) -> Result<Self> {
        let provenance = node.provenance().cloned();
        let parts = node.into_steps().into_iter().map(Registry::load_part).collect::<Result<_>>()?;
        Ok(Self { provenance, ..Self::new(parts)? })
    }
}

impl Describe for AnyModel {
    const KIND: &'static str = Node::CHAIN;

    fn describe(&self) -> Description {
        Self::describe(self)
    }

    fn describe_in(&self, units: &Units) -> Description {
        let Fitted::Predictor(model) = self.last() else {
            let description = self.last().model().description(&Units::default());
            // Loadings are in the units that the steps before them gave.
            let is_pca = self.last().model().kind() == PcaModel::KIND;
            let own_units = self
                .steps()
                .take(self.parts.len() - 1)
                .try_fold(units.clone(), |units, step| units.after(step));
            return own_units.filter(|_| is_pca).unwrap_or_default().noted(description);
        };
        // The user named what a leading `terms` makes, so coefficients are restated in its units.
        let n_named = usize::from((self.parts[0].model() as &dyn Any).is::<ml_preprocess::TermsModel>());
        let own_units = self.steps().skip(n_named).try_fold(units.clone(), |units, step| units.after(step));
        let description = match own_units.filter(|own| own.suit(model.schema().n_columns())) {
            Some(own_units) => model.description(&own_units),
            None => units.noted(model.description(&Units::default())),
        };
        let description = match self.downcast() {
            Some(encoder) => with_strongest_terms(description, encoder),
            None => description,
        };
        let description = match self.downcast() {
            Some(pca) => with_components(description, pca),
            None => description,
        };
        match self.downcast() {
            Some(encoder) => with_reference_levels(description, encoder),
            None => description,
        }
    }

    fn fit_figures(&self) -> Value {
        Self::fit_figures(self).into()
    }

    fn part_kinds(&self) -> Vec<&'static str> {
        self.parts.iter().map(|part| part.model().kind()).collect()
    }
}

impl fmt::Debug for AnyModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AnyModel").field(&self.part_kinds()).finish()
    }
}
