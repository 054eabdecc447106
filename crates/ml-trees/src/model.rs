//! A fitted tree: its predictions and its file.

use ml_core::describe::Describe;
use ml_core::graph::{Answers, TreeSum, Values};
use ml_core::persist::{Node, require};
use ml_core::structure::{Link, PlainTree, Structure, Trees};
use ml_core::{
    Dataset, Error, Features, Labels, Matrix, Output, Persist, Predict, Prediction, Probabilities, Result,
    Schema,
};
use serde::{Deserialize, Serialize};

use crate::Criterion;
use crate::engine::{Grower, Grown, check_row, map_blocks};

/// A fitted [`DecisionTree`](crate::DecisionTree). Its `Display` form is the tree as indented text.
#[derive(Clone, Debug, PartialEq)]
pub struct DecisionTreeModel {
    pub(crate) grown: Grown,
    pub(crate) about: About,
}

/// All that a model keeps beside its nodes.
// Part of the model file: a change here is a new version of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct About {
    pub(crate) schema: Schema,
    pub(crate) output: Output,
    pub(crate) criterion: Criterion,
    /// By column. Printed conditions speak of missing values only where training had some.
    pub(crate) had_missing: Vec<bool>,
    pub(crate) class_weights: Option<Vec<f64>>,
    pub(crate) ccp_alpha: f64,
}

impl DecisionTreeModel {
    pub(crate) fn new(grower: &Grower, grown: Grown, data: &Dataset) -> Self {
        let about = About {
            schema: data.features().schema().clone(),
            output: data.output(),
            criterion: grower.criterion(),
            had_missing: grower.columns_with_missing(),
            class_weights: grower.class_weights().map(<[f64]>::to_vec),
            ccp_alpha: 0.0,
        };
        Self { grown, about }
    }

    /// The criterion that the tree was grown with.
    pub fn criterion(&self) -> Criterion {
        self.about.criterion
    }

    /// The α that it was pruned with, whether given or chosen by cross-validation; otherwise 0.
    pub fn ccp_alpha(&self) -> f64 {
        self.about.ccp_alpha
    }

    /// The number of nodes, leaves included.
    pub fn n_nodes(&self) -> usize {
        self.grown.tree().n_nodes()
    }

    /// The number of leaves.
    pub fn n_leaves(&self) -> usize {
        self.grown.tree().leaves().count()
    }

    /// The number of splits on the longest path.
    pub fn depth(&self) -> usize {
        self.grown.tree().depth()
    }

    /// Each column's fraction of the fall in impurity; all 0 if there was none.
    ///
    /// They describe the training rows, and favour columns with many distinct values.
    pub fn importances(&self) -> Vec<f64> {
        self.grown.importances(self.about.schema.n_columns())
    }

    /// The [`index`](crate::TreeNode::index) of the leaf that each row ends in.
    pub fn apply(&self, x: &Features<'_>) -> Result<Vec<usize>> {
        let leaves = self.map_leaves(x, 1, |leaf, out| out[0] = leaf as f64)?;
        Ok(leaves.as_slice().iter().map(|&leaf| leaf as usize).collect())
    }

    /// Answers for one row without allocating: `out` gets the value, or the probability of each class.
    ///
    /// `row` follows the model's [`schema`](Predict::schema), with categories as indices and missing values as NaN.
    pub fn predict_row(&self, row: &[f64], out: &mut [f64]) -> Result<()> {
        check_row(&self.about.schema, row, out, self.about.output.width())?;
        self.write_answer(self.grown.tree().leaf_of(row), out);
        Ok(())
    }

    pub(crate) fn write_answer(&self, node: usize, out: &mut [f64]) {
        out.fill(if self.about.output.classes().is_some() { 0.0 } else { self.grown.value(node) });
        self.grown
            .probabilities(node)
            .iter()
            .for_each(|&(class, probability)| out[class as usize] = probability);
    }

    fn map_leaves(
        &self,
        x: &Features,
        width: usize,
        write: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        const ROWS: usize = 512;
        map_blocks(x, &self.about.schema, width, ROWS, |block, out| {
            let leaves = block.leaves(self.grown.tree());
            leaves.iter().zip(out.chunks_exact_mut(width)).for_each(|(&leaf, out)| write(leaf as usize, out));
        })
    }
}

impl Predict for DecisionTreeModel {
    ml_core::accessors!(schema: about.schema, output: about.output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let tree = self.grown.tree();
        let value = tree.to_plain(|plain, leaf| plain.new_leaf([(0, tree.value(leaf))], 0.0));
        let prediction = x.through_trees(TreeSum::new(1, [value]));
        let Some(classes) = self.about.output.classes() else { return Ok(Answers::of_values(prediction)) };
        let fractions =
            tree.to_plain(|plain, leaf| plain.new_leaf(self.grown.probabilities(leaf).to_vec(), 0.0));
        let probabilities = x.through_trees(TreeSum::new(classes.len(), [fractions]));
        Ok(Answers::of_probabilities(probabilities).with_prediction(prediction))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let values = self.map_leaves(x, 1, |leaf, out| out[0] = self.grown.tree().value(leaf))?;
        let Some(classes) = self.about.output.classes() else { return Ok(values.into()) };
        Ok(Labels::from_codes(classes.clone(), values.as_slice().iter().map(|&code| code as u32).collect())?
            .into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let Some(classes) = self.about.output.classes() else {
            return Err(Error::unsupported("a regression tree gives no probabilities; use its predictions"));
        };
        Probabilities::new(
            classes.clone(),
            self.map_leaves(x, classes.len(), |leaf, out| self.write_answer(leaf, out))?,
        )
    }

    fn structure(&self) -> Structure<'_> {
        let grown = &self.grown;
        let leaf = move |plain: &mut PlainTree, node| match self.about.output.classes() {
            Some(_) => plain.new_leaf(grown.probabilities(node).iter().copied(), grown.weight(node)),
            None => plain.new_leaf([(0, grown.value(node))], grown.weight(node)),
        };
        Structure::Trees(Trees {
            baseline: vec![0.0; self.about.output.width()],
            link: Link::Identity,
            count: 1,
            tree: Box::new(move |_| grown.tree().to_plain(leaf)),
            has_weights: true,
        })
    }
}

impl Persist for DecisionTreeModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &(&self.about, &self.grown))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (about, grown): (About, Grown) = node.decode(Self::KIND, 1)?;
        let About { schema, output, criterion, had_missing, class_weights, ccp_alpha } = &about;
        grown.check(schema, output)?;
        require(criterion.task() == output.task(), "the criterion does not suit the target")?;
        require(had_missing.len() == schema.n_columns(), "the columns are miscounted")?;
        let suit = |factors: &Vec<f64>| {
            factors.len() == output.width() && factors.iter().all(|f| f.is_finite() && *f > 0.0)
        };
        require(class_weights.as_ref().is_none_or(suit) && *ccp_alpha >= 0.0, "a setting is out of range")?;
        Ok(Self { grown, about })
    }
}
