//! A fitted sum of trees: its predictions and its file.

use ml_core::describe::Describe;
use ml_core::linalg::softmax_in_place;
use ml_core::persist::{Node, require};
use ml_core::structure::{Link, Structure, Trees};
use ml_core::{
    Error, Features, FitReport, Matrix, Output, Persist, Predict, Prediction, Probabilities, Result, Schema,
};
use ml_trees::engine::{
    Block, LeafWeights, Tree, check_row, for_each_leaf, map_blocks, map_runs, normalized,
};
use serde::{Deserialize, Serialize};

use super::Loss;
use super::layout::{Layout, TILE};

/// For fewer rows than this, walking the trees is quicker than a tile that is mostly empty.
const MIN_TILE_ROWS: usize = 16;

/// The wire struct: a change here is a new version of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Learned {
    pub(super) schema: Schema,
    pub(super) output: Output,
    pub(super) loss: Loss,
    /// The codes of the classes that training had. Two share one score, and more have one each.
    pub(super) present: Vec<u32>,
    pub(super) baseline: Vec<f64>,
    /// Round after round, a tree for each score.
    pub(super) trees: Vec<Tree>,
    pub(super) gains: Vec<f64>,
    pub(super) training_loss: Vec<f64>,
    pub(super) report: Option<FitReport>,
}

/// A fitted [`GradientBoosting`](crate::GradientBoosting).
///
/// With early stopping, its [`report`](Predict::report) has the validation loss before the first round and after each.
#[derive(Clone, Debug, PartialEq)]
pub struct GradientBoostingModel {
    learned: Learned,
    /// One for each tree, or none if the model was saved in version 1.
    leaf_weights: Vec<LeafWeights>,
    layout: Option<Layout>,
}

impl GradientBoostingModel {
    pub(super) fn new(learned: Learned, leaf_weights: Vec<LeafWeights>) -> Self {
        Self { layout: Layout::new(&learned.trees), learned, leaf_weights }
    }

    /// The loss that was minimised.
    pub fn loss(&self) -> Loss {
        self.learned.loss
    }

    /// The number of rounds that were kept.
    pub fn n_rounds(&self) -> usize {
        self.learned.trees.len() / self.learned.baseline.len()
    }

    /// The scores before the first round: one, or one for each class that training had if there were more than two.
    pub fn baseline(&self) -> &[f64] {
        &self.learned.baseline
    }

    /// Round after round, a tree for each score. A leaf holds what it adds, the learning rate included.
    pub fn trees(&self) -> &[Tree] {
        &self.learned.trees
    }

    /// The mean loss of the training rows before the first round and after each.
    pub fn loss_curve(&self) -> &[f64] {
        &self.learned.training_loss
    }

    /// Each column's fraction of the gains of all splits. They favour columns with many distinct values.
    pub fn importances(&self) -> Vec<f64> {
        normalized(self.learned.gains.clone())
    }

    /// The predictions for `x` after each round, at about the cost of walking each tree once.
    pub fn staged_predict<'a>(
        &'a self,
        x: &Features<'a>,
    ) -> Result<impl Iterator<Item = Result<Prediction>> + 'a> {
        Ok(self.staged_answers(x)?.map(|answers| self.prediction(answers?)))
    }

    /// The class probabilities for `x` after each round.
    pub fn staged_predict_proba<'a>(
        &'a self,
        x: &Features<'a>,
    ) -> Result<impl Iterator<Item = Result<Probabilities>> + 'a> {
        let classes = self.classes()?;
        Ok(self.staged_answers(x)?.map(|answers| Probabilities::new(classes.clone(), answers?)))
    }

    /// Answers for one row without allocating: `out` gets the value, or the probability of each class.
    ///
    /// `row` follows the model's [`schema`](Predict::schema), with categories as indices and missing values as NaN.
    pub fn predict_row(&self, row: &[f64], out: &mut [f64]) -> Result<()> {
        let Learned { schema, output, baseline, trees, .. } = &self.learned;
        check_row(schema, row, out, output.width())?;
        out[..baseline.len()].copy_from_slice(baseline);
        let mut score = 0;
        for_each_leaf(trees, row, |t, leaf| {
            out[score] += trees[t].value(leaf);
            score = if score + 1 == baseline.len() { 0 } else { score + 1 };
        });
        self.link(out);
        Ok(())
    }

    fn classes(&self) -> Result<&ml_core::Classes> {
        let refusal = || {
            Error::unsupported("a regression gives no probabilities or decision scores; use its predictions")
        };
        self.learned.output.classes().ok_or_else(refusal)
    }

    /// Moves the scores at the start of `row` to the places of their classes. An absent class gets the least number.
    fn spread(&self, row: &mut [f64]) {
        let present = &self.learned.present;
        if present.len() == 2 {
            (row[0], row[1]) = (0.0, row[0]);
        }
        row[present.len()..].fill(f64::MIN);
        present.iter().enumerate().rev().for_each(|(k, &code)| row.swap(k, code as usize));
    }

    /// Turns the scores at the start of `row` into the answer.
    #[inline]
    fn link(&self, row: &mut [f64]) {
        match (self.learned.loss, &mut *row) {
            (Loss::LogLoss, [first, second]) if self.learned.present.len() == 2 => {
                let small = (-first.abs()).exp();
                let likelier = 1.0 / (1.0 + small);
                let other = small / (1.0 + small);
                (*first, *second) = if *first > 0.0 { (other, likelier) } else { (likelier, other) };
            }
            (Loss::LogLoss, _) => {
                self.spread(row);
                softmax_in_place(row);
            }
            (Loss::Poisson | Loss::Gamma | Loss::Tweedie, _) => row[0] = row[0].exp().min(f64::MAX),
            _ => {}
        }
    }

    /// A row of the output's width for each of `x`: its scores, after `finish` has changed them in place.
    fn map_scores(&self, x: &Features, finish: impl Fn(&mut [f64]) + Sync) -> Result<Matrix> {
        let Learned { schema, baseline, trees, .. } = &self.learned;
        let width = self.learned.output.width();
        map_runs(x, schema, width, TILE, |x, rows, block, out| {
            let mut sums: Vec<[f64; TILE]> = baseline.iter().map(|&score| [score; TILE]).collect();
            if rows.len() >= MIN_TILE_ROWS
                && let Some(layout) = &self.layout
            {
                layout.add(x, rows, &mut sums)?;
            } else {
                block.load(x, rows)?;
                for (t, tree) in trees.iter().enumerate() {
                    add_tree(block, tree, sums[t % baseline.len()].iter_mut());
                }
            }
            for (i, row) in out.chunks_exact_mut(width).enumerate() {
                row.iter_mut().zip(&sums).for_each(|(score, sums)| *score = sums[i]);
                finish(row);
            }
            Ok(())
        })
    }

    fn staged_answers<'a>(&'a self, x: &Features<'a>) -> Result<impl Iterator<Item = Result<Matrix>> + 'a> {
        let Learned { schema, baseline, trees, .. } = &self.learned;
        let width = self.learned.output.width();
        let x = schema.align(x)?;
        x.require_no_infinity()?;
        let mut scores = Matrix::from_fn(x.n_rows(), width, |_, k| baseline.get(k).copied().unwrap_or(0.0));
        Ok(trees.chunks(baseline.len()).map(move |round| {
            scores = map_blocks(&x, schema, width, TILE, |block, out| {
                out.copy_from_slice(&scores.as_slice()[block.rows().start * width..][..out.len()]);
                round
                    .iter()
                    .enumerate()
                    .for_each(|(k, tree)| add_tree(block, tree, out[k..].iter_mut().step_by(width)));
            })?;
            let mut answers = scores.clone();
            answers.as_mut_slice().chunks_exact_mut(width).for_each(|row| self.link(row));
            Ok(answers)
        }))
    }

    fn prediction(&self, answers: Matrix) -> Result<Prediction> {
        match self.learned.output.classes() {
            Some(classes) => Ok(Probabilities::new(classes.clone(), answers)?.most_probable().into()),
            None => Ok(answers.into()),
        }
    }
}

fn add_tree<'a>(block: &mut Block, tree: &Tree, sums: impl Iterator<Item = &'a mut f64>) {
    sums.zip(block.leaves(tree)).for_each(|(sum, &leaf)| *sum += tree.value(leaf as usize));
}

impl Predict for GradientBoostingModel {
    fn schema(&self) -> &Schema {
        &self.learned.schema
    }

    fn output(&self) -> &Output {
        &self.learned.output
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        self.prediction(self.map_scores(x, |row| self.link(row))?)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        Probabilities::new(self.classes()?.clone(), self.map_scores(x, |row| self.link(row))?)
    }

    /// The log-odds of the second of two classes, or else scores whose softmax is the probabilities.
    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        let count = self.classes()?.len();
        let scores = self.map_scores(x, |row| self.spread(row))?;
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
        let Learned { loss, present, baseline, trees, .. } = &self.learned;
        let link = match loss {
            Loss::LogLoss => Link::Logit(present.clone()),
            Loss::Poisson | Loss::Gamma | Loss::Tweedie => Link::Log,
            _ => Link::Identity,
        };
        let tree = move |t: usize| {
            let score = (t % baseline.len()) as u32;
            let weights = self.leaf_weights.get(t).map(|own| own.by_node(&trees[t]));
            let weight = |leaf: usize| weights.as_ref().map_or(0.0, |weights| weights[leaf]);
            trees[t].to_plain(|plain, leaf| plain.new_leaf([(score, trees[t].value(leaf))], weight(leaf)))
        };
        let baseline = baseline.clone();
        Structure::Trees(Trees {
            baseline,
            link,
            count: trees.len(),
            tree: Box::new(tree),
            has_weights: self.leaf_weights.len() == trees.len(),
        })
    }
}

impl Persist for GradientBoostingModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 2, &(&self.learned, &self.leaf_weights))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (learned, leaf_weights): (Learned, Vec<LeafWeights>) = match node.version() {
            1 => (node.decode(Self::KIND, 1)?, Vec::new()),
            _ => node.decode(Self::KIND, 2)?,
        };
        let Learned { schema, output, loss, present, baseline, trees, gains, .. } = &learned;
        let classes_suit = present.is_sorted_by(|a, b| a < b)
            && present.last().map_or(*loss != Loss::LogLoss, |&last| {
                *loss == Loss::LogLoss && (last as usize) < output.width()
            });
        require(output.task() == loss.task() && classes_suit, "the loss does not suit the target")?;
        let n_scores = if present.len() > 2 { present.len() } else { 1 };
        require(
            baseline.len() == n_scores && trees.len().is_multiple_of(n_scores),
            "the scores are miscounted",
        )?;
        require(gains.len() == schema.n_columns(), "the columns are miscounted")?;
        require(baseline.iter().chain(gains).all(|number| number.is_finite()), "a number is not finite")?;
        trees.iter().try_for_each(|tree| tree.check(schema))?;
        require(LeafWeights::all_suit(&leaf_weights, trees), "the weights do not suit the leaves")?;
        Ok(Self::new(learned, leaf_weights))
    }
}
