//! A fitted sum of symmetric trees: its predictions and its file.

use ml_core::describe::Describe;
use ml_core::internal::linalg::vectorize;
use ml_core::persist::{Node, require};
use ml_core::structure::{self, Structure, Trees};
use ml_core::{
    Classes, Error, Features, FitReport, Matrix, Output, Persist, Predict, Prediction, Probabilities, Result,
    Schema,
};
use ml_trees::engine::{map_runs, normalized};
use serde::{Deserialize, Serialize};

use super::codes::{Codes, Coding};
use super::target::Link;
use super::tree::{Tree, find_leaves};

/// The most that all the trees may change a score, so that no sum of them overflows.
pub(super) const MAX_REACH: f64 = 1e30;
/// The rows that are predicted together.
const TILE: usize = 512;
/// From this many scores on, vectors run along a row's scores and not along the rows.
const WIDE: usize = 8;

/// The wire struct: a change here is a new version of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Learned {
    pub(super) schema: Schema,
    pub(super) output: Output,
    pub(super) link: Link,
    pub(super) baseline: Vec<f32>,
    /// In the order of their columns.
    pub(super) codings: Vec<Coding>,
    pub(super) trees: Vec<Tree>,
    /// For each column of the schema.
    pub(super) gains: Vec<f64>,
    pub(super) report: Option<FitReport>,
}

/// A fitted [`SymmetricBoosting`](crate::SymmetricBoosting).
///
/// With early stopping, its [`report`](Predict::report) has the validation loss before the first round and after each.
#[derive(Clone, Debug, PartialEq)]
pub struct SymmetricBoostingModel {
    pub(super) learned: Learned,
}

impl SymmetricBoostingModel {
    /// The number of rounds that were kept. Each has one tree.
    pub fn n_rounds(&self) -> usize {
        self.learned.trees.len()
    }

    /// Each column's fraction of the gains of all splits. They favour columns with many distinct values.
    pub fn importances(&self) -> Vec<f64> {
        normalized(self.learned.gains.clone())
    }

    fn classes(&self) -> Result<&Classes> {
        let refusal = || {
            Error::unsupported("a regression gives no probabilities or decision scores; use its predictions")
        };
        self.learned.output.classes().ok_or_else(refusal)
    }

    /// A row of the output's width for each of `x`: its scores, after `finish` has changed them in place.
    fn map_scores(&self, x: &Features, finish: fn(&Link, &mut [f64])) -> Result<Matrix> {
        let Learned { schema, output, link, baseline, codings, trees, .. } = &self.learned;
        let n_scores = baseline.len();
        let by_row = n_scores >= WIDE;
        map_runs(x, schema, output.width(), TILE, |x, rows, _, out| {
            let n = rows.len();
            let codes = Codes::of_rows(x, rows, codings)?;
            let mut leaves = vec![0; n];
            let mut scores: Vec<f32> = if by_row {
                baseline.repeat(n)
            } else {
                baseline.iter().flat_map(|&score| std::iter::repeat_n(score, n)).collect()
            };
            vectorize(
                #[inline(always)]
                || {
                    for tree in trees {
                        find_leaves(&tree.splits, &codes, 0, &mut leaves);
                        if by_row {
                            tree.add_by_row(&leaves, &mut scores);
                        } else {
                            tree.add_by_score(&leaves, &mut scores);
                        }
                    }
                },
            );
            for (i, row) in out.chunks_exact_mut(output.width()).enumerate() {
                for (k, score) in row[..n_scores].iter_mut().enumerate() {
                    *score = scores[if by_row { i * n_scores + k } else { k * n + i }].into();
                }
                finish(link, row);
            }
            Ok(())
        })
    }
}

impl Predict for SymmetricBoostingModel {
    fn schema(&self) -> &Schema {
        &self.learned.schema
    }

    fn output(&self) -> &Output {
        &self.learned.output
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        if self.learned.link.classifies() {
            Ok(self.predict_proba(x)?.most_probable().into())
        } else {
            Ok(self.map_scores(x, Link::answer)?.into())
        }
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        Probabilities::new(self.classes()?.clone(), self.map_scores(x, Link::answer)?)
    }

    /// The log-odds of the second of two classes, or else scores whose softmax is the probabilities.
    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        let count = self.classes()?.len();
        let scores = self.map_scores(x, Link::spread)?;
        Ok(if count == 2 {
            Matrix::from_column(scores.rows().map(|row| row[1] - row[0]).collect())
        } else {
            scores
        })
    }

    fn report(&self) -> Option<&FitReport> {
        self.learned.report.as_ref()
    }

    fn structure(&self) -> Structure<'_> {
        let Learned { link, baseline, codings, trees, .. } = &self.learned;
        let (link, centre, scale) = match link {
            Link::Values { centre, scale } => (structure::Link::Identity, *centre, *scale),
            Link::Classes(present) => (structure::Link::Logit(present.clone()), 0.0, 1.0),
        };
        Structure::Trees(Trees {
            baseline: baseline.iter().map(|&score| centre + scale * f64::from(score)).collect(),
            link,
            count: trees.len(),
            tree: Box::new(move |t| trees[t].to_plain(codings, scale)),
            has_weights: true,
        })
    }
}

impl Persist for SymmetricBoostingModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &self.learned)
    }

    fn from_node(node: Node) -> Result<Self> {
        let learned: Learned = node.decode(Self::KIND, 1)?;
        let Learned { schema, output, link, baseline, codings, trees, gains, .. } = &learned;
        require(link.suits(output), "the scores do not suit the target")?;
        require(baseline.len() == link.n_scores(), "the scores are miscounted")?;
        require(gains.len() == schema.n_columns(), "the columns are miscounted")?;
        require(
            codings.is_sorted_by(|a, b| a.column < b.column)
                && codings.iter().all(|coding| coding.suits(schema)),
            "the bins do not suit the columns",
        )?;
        require(trees.iter().all(|tree| tree.suits(codings.len(), baseline.len())), "a tree is misshapen")?;
        require(
            trees.iter().map(|tree| f64::from(tree.reach())).sum::<f64>() <= MAX_REACH
                && baseline.iter().all(|&score| f64::from(score).abs() <= MAX_REACH)
                && gains.iter().all(|&gain| gain.is_finite() && gain >= 0.0),
            "a number is out of range",
        )?;
        Ok(Self { learned })
    }
}

#[cfg(test)]
mod tests {
    use ml_core::{Dataset, Fit};

    use super::*;
    use crate::SymmetricBoosting;

    #[test]
    fn a_leaf_records_its_share_of_the_weight() -> Result<()> {
        let data = Dataset::new(Features::from_column(&[1.0, 2.0, 3.0]), &[0.0, 10.0, 11.0])?;
        let learner = SymmetricBoosting::new().rounds(1).depth(2).l2(0.0).subsample(1.0).split_noise(0.0);
        let model = learner.fit(&data.with_weights(vec![1.0, 4.0, 1e-9])?)?;
        // Above 1.5, then above 2.5: no row passes the second test alone.
        assert_eq!(model.learned.trees[0].shares, [u16::MAX / 5, 0, u16::MAX / 5 * 4, 1]);
        Ok(())
    }
}
