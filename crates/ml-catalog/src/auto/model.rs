//! The fitted ensemble: its answers and its file.

use std::sync::Arc;

use ml_core::describe::Describe;
use ml_core::graph::{Answers, Values};
use ml_core::persist::{Node, Provenance, require};
use ml_core::structure::{self, Ensemble, Structure, Summand};
use ml_core::{
    Error, Features, LabelSets, Matrix, Output, Persist, Predict, Prediction, Probabilities, Result, Schema,
    Task, parallel,
};
use ml_eval::Metric;
use ml_eval::internal::Bounds;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibration::POWERS;
use super::combination::Finish;
use super::fold_model::{FoldModel, weighted_mean};
use crate::AnyModel;

/// Rows pass through every model in blocks of about this many cells, so that the steps' outputs stay small.
const BLOCK_CELLS: usize = 1 << 19;
const MIN_BLOCK_ROWS: usize = 256;
const MAX_BLOCK_ROWS: usize = 4096;

/// A member of an [`AutoModel`].
#[derive(Clone, Debug)]
pub struct Member {
    pub(super) spec: String,
    pub(super) weight: f64,
    pub(super) score: Option<f64>,
    pub(super) models: Vec<FoldModel>,
}

impl Member {
    /// Its learner, as a spec.
    pub fn spec(&self) -> &str {
        &self.spec
    }

    /// Its weight in the mean. The weights sum to 1.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// Its own out-of-fold value of the model's [metric](AutoModel::metric).
    pub fn score(&self) -> Option<f64> {
        self.score
    }

    /// Its model from each fold. The member answers with their mean. On a wide table, each reads only some columns.
    pub fn models(&self) -> impl ExactSizeIterator<Item = &AnyModel> {
        self.models.iter().map(|own| &own.model)
    }
}

/// A fitted [`Auto`](crate::Auto).
#[derive(Clone, Debug)]
pub struct AutoModel {
    pub(super) schema: Schema,
    pub(super) output: Output,
    pub(super) members: Vec<Member>,
    pub(super) finish: Finish,
    pub(super) metric: Metric,
    pub(super) expected: Vec<(Metric, Option<f64>)>,
    pub(super) importances: Vec<f64>,
    /// The specs of the members that failed.
    pub(super) failed: Vec<String>,
    /// Version 1 of the file has none.
    pub(super) bounds: Option<Bounds<AnyModel>>,
    pub(crate) provenance: Option<Arc<Provenance>>,
}

impl AutoModel {
    /// The members, the heaviest first.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The metric that the members were combined for.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// What the model should score on new rows, by its own metric and then the usual ones.
    pub fn expected_scores(&self) -> &[(Metric, Option<f64>)] {
        &self.expected
    }

    /// One of the [`expected_scores`](Self::expected_scores), if it was measured and is defined.
    pub fn expected(&self, metric: Metric) -> Option<f64> {
        self.expected.iter().find(|own| own.0 == metric)?.1
    }

    /// Each input column's fraction of how much the answers change when a column is shuffled.
    pub fn importances(&self) -> &[f64] {
        &self.importances
    }

    /// The temperature that calibrates the probabilities. Below 1 it sharpens them.
    pub fn temperature(&self) -> Option<f64> {
        self.output.classes().map(|_| 1.0 / self.finish.power)
    }

    /// The probability above which the second of two classes is predicted, if one was tuned.
    pub fn threshold(&self) -> Option<f64> {
        self.finish.decision.threshold()
    }

    /// How it was made, if by a [`Workflow`](crate::Workflow) or from a spec. See [`AnyModel::provenance`].
    pub fn provenance(&self) -> Option<&Provenance> {
        self.provenance.as_deref()
    }

    fn bounds(&self) -> Result<&Bounds<AnyModel>> {
        let refusal =
            "this ensemble was saved without the held-out scores that intervals and sets need; fit it again";
        self.bounds.as_ref().ok_or_else(|| Error::unsupported(refusal))
    }

    fn answers(&self, x: &Features) -> Result<Matrix> {
        let x = self.schema.align(x)?;
        let width = self.output.width();
        let block_rows = (BLOCK_CELLS / (x.n_columns() + width)).clamp(MIN_BLOCK_ROWS, MAX_BLOCK_ROWS);
        let blocks = Vec::from_iter(parallel::blocks(0..x.n_rows(), block_rows));
        let by_block = parallel::try_map(blocks.len(), |k| {
            let models = self.members.iter().flat_map(|member| {
                member.models.iter().map(|model| (model, member.weight / member.models.len() as f64))
            });
            let mean = weighted_mean(models, &x.select_rows(&Vec::from_iter(blocks[k].clone()))?, width)?;
            Ok(self.finish.apply(mean, self.output.classes().is_some()).into_vec())
        })?;
        let answers = Matrix::new(x.n_rows(), width, by_block.concat())?;
        if answers.is_finite() { Ok(answers) } else { Err(x.non_finite_cause(Self::KIND)) }
    }
}

impl Predict for AutoModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        self.to_graph(x)
    }

    fn output(&self) -> &Output {
        &self.output
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let answers = self.answers(x)?;
        match self.output.classes() {
            Some(classes) => Ok(self.finish.decision.decide(&answers, classes)?.into()),
            None => Ok(answers.into()),
        }
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let refusal = || Error::unsupported("a regression gives no probabilities; use its predictions");
        Probabilities::new(self.output.classes().ok_or_else(refusal)?.clone(), self.answers(x)?)
    }

    fn predict_interval(&self, x: &Features<'_>, level: f64) -> Result<Vec<(f64, f64)>> {
        self.bounds()?.intervals(self, x, level)
    }

    fn predict_set(&self, x: &Features<'_>, level: f64) -> Result<LabelSets> {
        self.bounds()?.sets(self, x, level)
    }

    fn structure(&self) -> Structure<'_> {
        let members = self.members.iter().flat_map(|member| {
            let weight = member.weight / member.models.len() as f64;
            let models = member.models.iter();
            models.map(move |own| structure::Member::new(&own.model, weight).reading(own.columns.as_deref()))
        });
        let n_classes = self.output.classes().map(|classes| classes.len());
        let powered = move |p: f64| p.clamp(0.0, 1.0).powf(self.finish.power);
        Structure::Ensemble(Ensemble::sum(members, Summand::Answers).mapped(move |_, mean| match n_classes {
            None => self.finish.of_value(mean),
            Some(2) => powered(mean) / (powered(mean) + powered(1.0 - mean)),
            Some(_) => powered(mean),
        }))
    }
}

#[derive(Serialize, Deserialize)]
struct MemberWire {
    spec: String,
    weight: f64,
    score: Option<f64>,
    /// The screened columns of each of its models, which are the node's next children.
    columns: Vec<Option<Vec<usize>>>,
}

/// Metrics are saved by name. In version 2 the bounds are the last child.
#[derive(Serialize, Deserialize)]
struct Wire {
    schema: Schema,
    output: Output,
    members: Vec<MemberWire>,
    finish: Finish,
    metric: String,
    expected: Vec<(String, Option<f64>)>,
    importances: Vec<f64>,
    failed: Vec<String>,
}

impl Wire {
    fn check(&self, n_children: usize) -> Result<()> {
        let Self { schema, output, members, finish, importances, .. } = self;
        require(matches!(output.task(), Task::Classify | Task::Regress), "it has no single target")?;
        let counts_suit = members.iter().all(|member| !member.columns.is_empty())
            && members.iter().map(|member| member.columns.len()).sum::<usize>() == n_children;
        require(counts_suit, "the members are miscounted")?;
        let mut screened = members.iter().flat_map(|member| member.columns.iter().flatten().flatten());
        require(screened.all(|&j| j < schema.n_columns()), "a member reads a column that is not there")?;
        let total: f64 = members.iter().map(|member| member.weight).sum();
        let are_weights = members.iter().all(|member| member.weight > 0.0) && (total - 1.0).abs() < 1e-9;
        require(are_weights, "the weights do not sum to 1")?;
        let is_finite = [finish.slope, finish.shift, finish.floor].iter().all(|number| number.is_finite());
        require(is_finite && POWERS.contains(&finish.power), "the calibration is out of range")?;
        require(finish.decision.suits(output.width()), "the decision rule does not suit the classes")?;
        require(importances.len() == schema.n_columns(), "the columns are miscounted")
    }
}

fn metric_named(name: &str) -> Result<Metric> {
    let metric = name.parse();
    require(metric.is_ok(), "it names an unknown metric")?;
    metric
}

impl Persist for AutoModel {
    fn to_node(&self) -> Result<Node> {
        let member_wire = |member: &Member| MemberWire {
            spec: member.spec.clone(),
            weight: member.weight,
            score: member.score,
            columns: member.models.iter().map(|own| own.columns.as_deref().map(Vec::from)).collect(),
        };
        let wire = Wire {
            schema: self.schema.clone(),
            output: self.output.clone(),
            members: self.members.iter().map(member_wire).collect(),
            finish: self.finish.clone(),
            metric: self.metric.name().to_owned(),
            expected: self
                .expected
                .iter()
                .map(|&(metric, score)| (metric.name().to_owned(), score))
                .collect(),
            importances: self.importances.clone(),
            failed: self.failed.clone(),
        };
        let models: Vec<&AnyModel> = self.members.iter().flat_map(Member::models).collect();
        let mut children = parallel::try_map(models.len(), |k| models[k].to_node())?;
        children.extend(self.bounds.as_ref().map(Bounds::to_node).transpose()?);
        let version = if self.bounds.is_some() { 2 } else { 1 };
        Ok(Node::new(Self::KIND, version, &wire)?
            .with_children(children)
            .with_provenance(self.provenance.clone()))
    }

    fn from_node(node: Node) -> Result<Self> {
        let has_bounds = node.version() != 1;
        let wire: Wire = node.decode(Self::KIND, if has_bounds { 2 } else { 1 })?;
        let provenance = node.provenance().cloned();
        let mut children = node.into_children();
        let bounds = children.pop_if(|_| has_bounds).map(Bounds::<AnyModel>::from_node).transpose()?;
        if let Some(bounds) = &bounds {
            bounds.check(&wire.schema, &wire.output)?;
        }
        wire.check(children.len())?;
        let loaded: Vec<Result<AnyModel>> = children.into_par_iter().map(AnyModel::from_node).collect();
        let models = loaded.into_iter().collect::<Result<Vec<_>>>()?;
        let suits = |model: &AnyModel| {
            model.output().task() == wire.output.task() && model.output().classes() == wire.output.classes()
        };
        require(models.iter().all(suits), "a member has another target")?;
        let mut models = models.into_iter();
        let fold_model =
            |(columns, model): (Option<Vec<usize>>, _)| FoldModel { model, columns: columns.map(Into::into) };
        let member = |MemberWire { spec, weight, score, columns }| Member {
            spec,
            weight,
            score,
            models: columns.into_iter().zip(&mut models).map(fold_model).collect(),
        };
        let expected = wire.expected.iter().map(|(name, score)| Ok((metric_named(name)?, *score)));
        Ok(Self {
            metric: metric_named(&wire.metric)?,
            expected: expected.collect::<Result<_>>()?,
            members: wire.members.into_iter().map(member).collect(),
            schema: wire.schema,
            output: wire.output,
            finish: wire.finish,
            importances: wire.importances,
            failed: wire.failed,
            bounds,
            provenance,
        })
    }
}
