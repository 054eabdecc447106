//! A fitted forest: its predictions, merging and file.

mod graph;
mod member;

use std::ops::Range;

use ml_core::describe::Describe;
use ml_core::graph::{Answers, Values};
use ml_core::internal::text::quoted;
use ml_core::persist::{Node, require};
use ml_core::structure::{Link, PlainTree, Structure, Trees};
use ml_core::{
    Error, Features, Matrix, Output, Persist, Predict, Prediction, Probabilities, Result, Schema, Task,
};
use ml_trees::engine::{
    LeafWeights, Member, RankedTrees, Tree, check_row, for_each_leaf, map_blocks, normalized,
};

use self::member::TreeImportances;
use super::OutOfBag;
use super::distributions::{Distributions, distribution};

/// A fitted [`RandomForest`](crate::RandomForest).
#[derive(Clone, Debug, PartialEq)]
pub struct RandomForestModel {
    schema: Schema,
    output: Output,
    trees: Vec<Tree>,
    ranked: Option<RankedTrees>,
    distributions: Vec<Distributions>,
    /// One for each tree, or none if some were saved in version 1.
    leaf_weights: Vec<LeafWeights>,
    /// The sum over the trees of each one's normalised importances.
    pub(super) importances: Vec<f64>,
    /// One for each tree, or none if some were saved before version 3.
    tree_importances: Vec<TreeImportances>,
    pub(super) out_of_bag: Option<OutOfBag>,
}

impl RandomForestModel {
    pub(super) fn new(schema: Schema, output: Output, mut members: Vec<Member>) -> Self {
        let mut importances = vec![0.0; schema.n_columns()];
        members.iter().for_each(|member| ml_core::linalg::axpy(1.0, &member.importances, &mut importances));
        let tree_importances =
            members.iter().map(|member| TreeImportances::new(&member.importances)).collect();
        let leaf_weights =
            members.iter_mut().map(|member| std::mem::take(&mut member.leaf_weights)).collect();
        let parts = |Member { tree, ends, probabilities, .. }| (tree, Distributions { ends, probabilities });
        let (trees, distributions) = members.into_iter().map(parts).unzip();
        Self {
            schema,
            output,
            trees,
            ranked: None,
            distributions,
            leaf_weights,
            importances,
            tree_importances,
            out_of_bag: None,
        }
        .laid_out()
    }

    fn laid_out(self) -> Self {
        Self { ranked: RankedTrees::new(&self.trees, self.schema.n_columns()), ..self }
    }

    /// The trees. In regression a leaf holds its prediction; in classification its value means nothing outside.
    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// Each column's fraction of the fall in impurity, averaged over the trees.
    ///
    /// They are biased: they describe the training rows, and favour columns with many distinct values.
    pub fn importances(&self) -> Vec<f64> {
        normalized(self.importances.clone())
    }

    /// The predictions for training rows by the trees that did not see them, if they were asked for.
    pub fn out_of_bag(&self) -> Option<&OutOfBag> {
        self.out_of_bag.as_ref()
    }

    /// One forest of the trees of both, which should have been grown with different seeds or rows.
    ///
    /// The columns and their categories must be the same. The class lists are united, and out-of-bag figures dropped.
    pub fn merge(mut self, mut other: Self) -> Result<Self> {
        if self.schema != other.schema {
            let common = self.schema.n_columns().min(other.schema.n_columns());
            let place = (0..common).find(|&j| self.schema.column(j) != other.schema.column(j));
            let place = place
                .map_or("their columns".to_owned(), |j| format!("column {}", quoted(&self.schema.name(j))));
            return Err(Error::data(format!(
                "the forests differ in {place}; grow the second on features aligned to the schema of the first"
            )));
        }
        if self.output.task() != other.output.task() {
            return Err(Error::data(
                "one forest classifies and the other regresses; merge forests of one task",
            ));
        }
        if let (Some(ours), Some(theirs)) = (self.output.classes(), other.output.classes()) {
            let all = ours.union(theirs);
            for (classes, distributions) in
                [(ours, &mut self.distributions), (theirs, &mut other.distributions)]
            {
                let codes = classes.iter().map(|label| all.require(label)).collect::<Result<Vec<u32>>>()?;
                distributions
                    .iter_mut()
                    .flat_map(|tree| &mut tree.probabilities)
                    .for_each(|probability| probability.0 = codes[probability.0 as usize]);
            }
            self.output = self.output.with_classes(all);
        }
        self.trees.append(&mut other.trees);
        self.distributions.append(&mut other.distributions);
        self.leaf_weights.append(&mut other.leaf_weights);
        if self.leaf_weights.len() != self.trees.len() {
            self.leaf_weights.clear();
        }
        self.tree_importances.append(&mut other.tree_importances);
        if self.tree_importances.len() != self.trees.len() {
            self.tree_importances.clear();
        }
        ml_core::linalg::axpy(1.0, &other.importances, &mut self.importances);
        Ok(Self { out_of_bag: None, ..self }.laid_out())
    }

    /// Answers for one row without allocating: `out` gets the value, or the probability of each class.
    ///
    /// `row` follows the model's [`schema`](Predict::schema), with categories as indices and missing values as NaN.
    pub fn predict_row(&self, row: &[f64], out: &mut [f64]) -> Result<()> {
        check_row(&self.schema, row, out, self.output.width())?;
        out.fill(0.0);
        let unit = self.vote_unit();
        for_each_leaf(&self.trees, row, |t, leaf| {
            self.add_votes(t, unit, std::iter::once((self.trees[t].value(leaf), &mut *out)));
        });
        out.iter_mut().for_each(|sum| *sum /= unit * self.trees.len() as f64);
        Ok(())
    }

    /// A power of two so small that the sum of all votes cannot overflow.
    pub(super) fn vote_unit(&self) -> f64 {
        1.0 / self.trees.len().next_power_of_two() as f64
    }

    /// Adds the vote of tree `t`, whose leaf has this value, to each row's sums.
    #[inline(always)]
    pub(super) fn add_votes<'a>(
        &self,
        t: usize,
        unit: f64,
        rows: impl Iterator<Item = (f64, &'a mut [f64])>,
    ) {
        let Distributions { ends, probabilities } = &self.distributions[t];
        if ends.is_empty() {
            return rows.for_each(|(value, sums)| sums[0] += unit * value);
        }
        let ends = ends.as_slice();
        let probabilities = probabilities.as_slice();
        for (value, sums) in rows {
            distribution(ends, probabilities, value)
                .iter()
                .for_each(|&(class, probability)| sums[class as usize] += unit * probability);
        }
    }

    /// Calls `visit(t, rows, values, out)` for each block of rows and each tree `t`, with the value of each row's leaf.
    /// `out` has `width` numbers a row.
    pub(super) fn sum_over_trees(
        &self,
        x: &Features,
        width: usize,
        visit: impl Fn(usize, Range<usize>, &[f64], &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        // Blocks are long, so that a tree is fetched from memory once for many rows, but fit the L2 cache.
        const CACHE_BYTES: usize = 1 << 20;
        let row_bytes = self.schema.n_columns().max(1) * if self.ranked.is_some() { 2 } else { 8 };
        // Unless the trees outgrow that cache themselves: then fetching them is most of the cost.
        const LARGE_TREE_NODES: usize = 1 << 15;
        let has_large_trees = self.ranked.is_none() && self.trees[0].n_nodes() > LARGE_TREE_NODES;
        let max_rows = if has_large_trees { 1 << 14 } else { (CACHE_BYTES / row_bytes).min(1 << 13) };
        map_blocks(x, &self.schema, width, max_rows, |block, out| {
            let rows = block.rows();
            let mut values = vec![0.0; block.rows().len()];
            let mut visit = |t: usize, leaves: &[u32]| {
                // In a loop of their own, many of these cache misses overlap.
                let tree = &self.trees[t];
                values.iter_mut().zip(leaves).for_each(|(value, &leaf)| *value = tree.value(leaf as usize));
                visit(t, rows.clone(), &values, out);
            };
            match &self.ranked {
                Some(ranked) => ranked.walk(block, visit),
                None => self.trees.iter().enumerate().for_each(|(t, tree)| visit(t, block.leaves(tree))),
            }
        })
    }

    fn plain_tree(&self, t: usize) -> PlainTree {
        let tree = &self.trees[t];
        let count = self.trees.len() as f64;
        let Distributions { ends, probabilities } = &self.distributions[t];
        let weights = self.leaf_weights.get(t).map(|own| own.by_node(tree));
        tree.to_plain(|plain, leaf| {
            let weight = weights.as_ref().map_or(0.0, |weights| weights[leaf]);
            if ends.is_empty() {
                return plain.new_leaf([(0, tree.value(leaf) / count)], weight);
            }
            let votes = distribution(ends, probabilities, tree.value(leaf));
            plain.new_leaf(votes.iter().map(|&(class, probability)| (class, probability / count)), weight)
        })
    }

    fn mean_votes(&self, x: &Features) -> Result<Matrix> {
        let width = self.output.width();
        let unit = self.vote_unit();
        let mut sums = self.sum_over_trees(x, width, |t, _, values, out| {
            self.add_votes(t, unit, values.iter().copied().zip(out.chunks_exact_mut(width)));
        })?;
        sums.as_mut_slice().iter_mut().for_each(|sum| *sum /= unit * self.trees.len() as f64);
        Ok(sums)
    }
}

impl Predict for RandomForestModel {
    ml_core::accessors!(schema: schema, output: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        Ok(Answers::of_numbers(self.mean_votes_in(x), &self.output))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        match self.output.classes() {
            Some(_) => Ok(self.predict_proba(x)?.most_probable().into()),
            None => Ok(self.mean_votes(x)?.into()),
        }
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        match self.output.classes() {
            Some(classes) => Probabilities::new(classes.clone(), self.mean_votes(x)?),
            None => {
                Err(Error::unsupported("a regression forest gives no probabilities; use its predictions"))
            }
        }
    }

    fn structure(&self) -> Structure<'_> {
        Structure::Trees(Trees {
            baseline: vec![0.0; self.output.width()],
            link: Link::Identity,
            count: self.trees.len(),
            tree: Box::new(|t| self.plain_tree(t)),
            has_weights: !self.leaf_weights.is_empty(),
        })
    }
}

impl Persist for RandomForestModel {
    fn to_node(&self) -> Result<Node> {
        let Self { schema, output, trees, distributions, importances, out_of_bag, .. } = self;
        let version_1 = (schema, output, trees, distributions, importances, out_of_bag);
        Node::new(Self::KIND, 3, &(version_1, &self.leaf_weights, &self.tree_importances))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (version_1, leaf_weights, tree_importances) = match node.version() {
            1 => (node.decode(Self::KIND, 1)?, Vec::new(), Vec::new()),
            2 => node.decode(Self::KIND, 2).map(|(version_1, weights)| (version_1, weights, Vec::new()))?,
            _ => node.decode(Self::KIND, 3)?,
        };
        let (schema, output, trees, distributions, importances, out_of_bag) = version_1;
        let model = Self {
            schema,
            output,
            trees,
            ranked: None,
            distributions,
            leaf_weights,
            importances,
            tree_importances,
            out_of_bag,
        };
        let Self { schema, output, trees, distributions, importances, out_of_bag, .. } = &model;
        require(!trees.is_empty() && trees.len() == distributions.len(), "the trees are miscounted")?;
        trees.iter().try_for_each(|tree| tree.check(schema))?;
        require(LeafWeights::all_suit(&model.leaf_weights, trees), "the weights do not suit the leaves")?;
        require(
            [0, trees.len()].contains(&model.tree_importances.len())
                && model.tree_importances.iter().all(|own| own.suit(schema.n_columns())),
            "the importances do not suit the trees",
        )?;
        let suits = |(tree, distributions): (&Tree, &Distributions)| match output.task() {
            Task::Classify => distributions.suit(tree, output.width()),
            task => task == Task::Regress && distributions.ends.is_empty(),
        };
        require(trees.iter().zip(distributions).all(suits), "the leaves do not suit the target")?;
        let sound =
            importances.len() == schema.n_columns() && importances.iter().all(|v| v.is_finite() && *v >= 0.0);
        require(
            sound && out_of_bag.as_ref().is_none_or(|unseen| unseen.suits(output)),
            "a summary is out of range",
        )?;
        Ok(model.laid_out())
    }
}
