//! The fitted means.

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::weights;
use ml_core::persist::{Node, require};
use ml_core::serde_json::{Map, json};
use ml_core::{Context, Dataset, Features, OwnedFeatures, Persist, Result, Schema, Transform, matrix_bytes};
use serde::{Deserialize, Serialize};

use super::cross_fit::{Plan, Rows};
use crate::encode::lookup::{Lookup, Lookups};
use crate::response::Response;

/// What it takes to encode the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Training {
    pub(super) response: Response,
    /// For each input column that is encoded, that of each mean. It may be infinite.
    pub(super) smoothing: Vec<Option<Vec<f64>>>,
    pub(super) folds: usize,
    pub(super) ordered: bool,
}

/// A fitted [`TargetEncode`](super::TargetEncode).
#[derive(Clone, Debug, PartialEq)]
pub struct TargetEncodeModel {
    pub(super) lookups: Lookups,
    training: Training,
    by_category: bool,
}

impl TargetEncodeModel {
    pub(super) fn new(
        input: Schema,
        columns: Vec<Option<Lookup>>,
        training: Training,
        by_category: bool,
    ) -> Result<Self> {
        let suffixes = training.response.names().unwrap_or_default();
        let widths = columns.iter().map(|own| own.as_ref().map(|own| own.tables.len()));
        require(
            (2..=100).contains(&training.folds)
                && widths.eq(training.smoothing.iter().map(|own| own.as_ref().map(Vec::len)))
                && training.smoothing.iter().flatten().flatten().all(|&rows| rows >= 0.0),
            "the smoothing does not suit the columns",
        )?;
        Ok(Self { lookups: Lookups::new(input, columns, &suffixes)?, training, by_category })
    }

    /// The smoothing of each mean that input `column` gives, in rows; none if it is not encoded.
    ///
    /// It is infinite, and the mean constant, where the categories differ no more than noise would make them.
    pub fn smoothing(&self, column: usize) -> &[f64] {
        self.training.smoothing.get(column).and_then(Option::as_deref).unwrap_or_default()
    }
}

impl Transform for TargetEncodeModel {
    fn input_schema(&self) -> &Schema {
        &self.lookups.input
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        Ok(self.lookups.graph(x))
    }

    fn output_schema(&self) -> &Schema {
        &self.lookups.output
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        self.lookups.transform(x)
    }

    fn transform_training(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<OwnedFeatures> {
        let Some(most_levels) = self.lookups.columns.iter().flatten().map(|own| own.levels.count()).max()
        else {
            return self.transform(data.features());
        };
        let Training { response, folds, ordered, .. } = &self.training;
        let priors = response.priors();
        let bytes = matrix_bytes(data.n_rows(), priors.len() + folds) + matrix_bytes(most_levels, 4 * folds);
        let _held = context.reserve("the folds' means", bytes, "lower `folds`")?;
        let plan = Plan::new(data, *folds, *ordered, context)?;
        let weights = weights::relative(data);
        let targets = response.columns(data)?;
        let variances = response.variances();
        let units = response.units();
        self.lookups.transform_by(data.features(), |j, lookup, codes| {
            let n_levels = lookup.levels.count();
            let means = |(k, &smoothing): (usize, &f64)| {
                plan.means(&Rows {
                    codes,
                    n_levels,
                    target: &targets[k],
                    weights: &weights,
                    prior: priors[k],
                    smoothing,
                    variance: self.by_category.then_some(variances[k]),
                    units,
                })
            };
            self.smoothing(j).iter().enumerate().map(means).collect()
        })
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(self.lookups.sources())
    }
}

impl Persist for TargetEncodeModel {
    fn to_node(&self) -> Result<Node> {
        let version_1 = (&self.lookups.input, &self.lookups.columns, &self.training);
        Node::new(Self::KIND, 2, &(version_1, self.by_category))
    }

    fn from_node(node: Node) -> Result<Self> {
        let ((input, columns, training), by_category) = match node.version() {
            1 => (node.decode(Self::KIND, 1)?, false),
            _ => node.decode(Self::KIND, 2)?,
        };
        Self::new(input, columns, training, by_category)
    }
}

impl Describe for TargetEncodeModel {
    const KIND: &'static str = "target-encode";

    fn describe(&self) -> Description {
        let columns = self.lookups.input.names().zip(&self.training.smoothing);
        let smoothing: Map<_, _> =
            columns.filter_map(|(name, own)| Some((name.into_owned(), json!(own.as_ref()?)))).collect();
        describe_step(self, json!({ "smoothing": smoothing }))
    }
}
