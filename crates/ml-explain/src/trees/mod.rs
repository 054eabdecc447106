//! Exact values for sums of trees. The columns that come from one input are one player, before any path is weighed.

mod columns;
mod gauss;
mod interventional;
mod local;
mod quadrature;

use std::borrow::Cow;

use ml_core::internal::linalg::vectorize;
use ml_core::linalg::argmax;
use ml_core::structure::{PlainTree, TreeNode, Trees};
use ml_core::{Error, Features, Result, parallel};

use self::columns::Columns;
use self::interventional::Interventional;
use self::local::{FEW_TESTS, LocalTree, Node};
use self::quadrature::Quadrature;
use crate::attribution::Attribution;
use crate::frame::{Frame, Players, needs_background};
use crate::part::Part;
use crate::{Reference, Scores};

/// The rows of a tile.
pub(crate) const LANES: usize = 32;

/// A number for each row of a tile.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f64; LANES]);

impl Lanes {
    const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    fn add(&mut self, factor: f64, other: &Self) {
        for l in 0..LANES {
            self.0[l] += factor * other.0[l];
        }
    }

    #[inline(always)]
    fn set(&mut self, factor: f64, other: &Self) {
        for l in 0..LANES {
            self.0[l] = factor * other.0[l];
        }
    }
}

/// Columns, players and scores have the tree's own numbers.
trait Kernel {
    /// Readies for a `tree` that has a split, and adds its mean to the `base` of each score.
    fn load(&mut self, tree: &LocalTree, base: &mut [f64]);

    /// Adds the values of the first `n_rows` lanes to `out`, by score and then by player. `cells` are by column.
    fn explain(&mut self, tree: &LocalTree, cells: &[Lanes], n_rows: usize, out: &mut [Lanes]);
}

/// The one tree of probabilities in `trees`, with each leaf voting for its most probable class.
pub(crate) fn voting(trees: Trees<'_>) -> Trees<'_> {
    let Trees { baseline, link, count, tree, has_weights } = trees;
    let zeros = vec![0.0; baseline.len()];
    let vote = move |t: usize| {
        let PlainTree { nodes, terms } = tree(t);
        let mut voting = PlainTree::default();
        for mut node in nodes {
            if let TreeNode::Leaf { terms: own, weight } = node {
                let mut probabilities = baseline.clone();
                terms[own].iter().for_each(|&(class, p)| probabilities[class as usize] += p);
                node = voting.new_leaf([(argmax(&probabilities) as u32, 1.0)], weight);
            }
            voting.nodes.push(node);
        }
        voting
    };
    Trees { baseline: zeros, link, count, tree: Box::new(vote), has_weights }
}

pub(crate) fn part<'m>(trees: Trees<'m>, scores: Scores, frame: &Frame) -> Result<Part<'m>> {
    let first_score = crate::linear::first_score(&trees.link, &scores);
    if trees.baseline.len() != first_score + scores.count() {
        return Err(Error::data("the model's trees do not suit its target; correct its `structure`"));
    }
    let (reference, background) = match frame.background() {
        Some(rows) => {
            rows.require_no_infinity().map_err(|error| frame.refusal(error))?;
            (frame.reference, Some((Columns::new(rows), rows.n_rows())))
        }
        None if trees.has_weights => (Reference::Training, None),
        None => return Err(needs_background("this model was saved without the weights of its leaves")),
    };
    let sum = TreeSum { trees, first_score, players: frame.players() };
    let schema = frame.schema.clone();
    Ok(Part::new(scores, sum.players.method(), vec![reference], move |x| {
        let x = schema.align(x)?;
        Ok(match &background {
            Some((columns, n_rows)) => sum.attribute(&x, &mut Interventional::new(columns, *n_rows)),
            None => sum.attribute(&x, &mut Quadrature::default()),
        })
    }))
}

struct TreeSum<'m> {
    trees: Trees<'m>,
    first_score: usize,
    players: Players,
}

/// The outcomes of a tree's few tests. Rows with the same pattern of outcomes have the same values.
struct Patterns {
    /// The first row of each pattern that occurs.
    examples: Vec<usize>,
    /// For each row, the place of its pattern in `examples`.
    places: Vec<u16>,
}

impl Patterns {
    fn new(tree: &LocalTree, columns: &[Cow<[f64]>], n_rows: usize) -> Self {
        let mut places = vec![0u16; n_rows];
        vectorize(
            #[inline(always)]
            || {
                for test in &tree.tests {
                    test.apply(&columns[test.column], &mut places, |bits, right| {
                        *bits = *bits << 1 | u16::from(right)
                    });
                }
            },
        );
        let mut place_of = vec![u16::MAX; 1 << tree.tests.len()];
        let mut examples = Vec::new();
        for (i, pattern) in places.iter_mut().enumerate() {
            let place = &mut place_of[usize::from(*pattern)];
            if *place == u16::MAX {
                *place = examples.len() as u16;
                examples.push(i);
            }
            *pattern = *place;
        }
        Self { examples, places }
    }
}

impl TreeSum<'_> {
    /// A row's values are summed in the order of the trees, so they do not depend on the other rows.
    fn attribute(&self, x: &Features, kernel: &mut dyn Kernel) -> Attribution {
        let Self { trees, first_score, players } = self;
        let mut values =
            Attribution::zeros(trees.baseline[*first_score..].to_vec(), players.n_inputs, x.n_rows());
        let mut tree = LocalTree::new(x.n_columns(), players.inputs.len(), values.base.len());
        let all_columns = Columns::new(x);
        for t in 0..trees.count {
            tree.load(&(trees.tree)(t), &players.of_column, *first_score);
            let mut base = vec![0.0; tree.scores.members.len()];
            if let Node::Leaf(_) = tree.nodes[0] {
                tree.terms.iter().for_each(|&(score, value)| base[score] += value);
            } else {
                kernel.load(&tree, &mut base);
                let columns = all_columns.select(&tree.columns.members);
                if tree.tests.len() <= FEW_TESTS {
                    self.add_by_pattern(&tree, &columns, kernel, &mut values);
                } else {
                    self.add_by_tile(&tree, &columns, kernel, &mut values);
                }
            }
            tree.scores.members.iter().zip(base).for_each(|(&score, mean)| values.base[score] += mean);
        }
        values
    }

    /// For each output of a kernel and each input that shares in it: the output, where the input's rows start, and the share.
    fn targets(&self, tree: &LocalTree, values: &Attribution) -> Vec<(usize, usize, f64)> {
        let mut targets = Vec::new();
        for (k, &score) in tree.scores.members.iter().enumerate() {
            for (j, &player) in tree.players.members.iter().enumerate() {
                let output = k * tree.players.members.len() + j;
                let shares = self.players.shares(player);
                targets.extend(shares.map(|(input, share)| (output, values.span(score, input).start, share)));
            }
        }
        targets
    }

    fn add_by_tile(
        &self,
        tree: &LocalTree,
        columns: &[Cow<[f64]>],
        kernel: &mut dyn Kernel,
        values: &mut Attribution,
    ) {
        let targets = self.targets(tree, values);
        let mut cells = vec![Lanes::ZERO; columns.len()];
        let mut out = vec![Lanes::ZERO; tree.scores.members.len() * tree.players.members.len()];
        for rows in parallel::blocks(0..values.n_rows, LANES) {
            for (tile, column) in cells.iter_mut().zip(columns) {
                tile.0[..rows.len()].copy_from_slice(&column[rows.clone()]);
            }
            out.fill(Lanes::ZERO);
            kernel.explain(tree, &cells, rows.len(), &mut out);
            for &(output, start, share) in &targets {
                let sums = &mut values.values[start..][rows.clone()];
                sums.iter_mut().zip(&out[output].0).for_each(|(sum, value)| *sum += share * value);
            }
        }
    }

    fn add_by_pattern(
        &self,
        tree: &LocalTree,
        columns: &[Cow<[f64]>],
        kernel: &mut dyn Kernel,
        values: &mut Attribution,
    ) {
        let Patterns { examples, places } = Patterns::new(tree, columns, values.n_rows);
        let n_outputs = tree.scores.members.len() * tree.players.members.len();
        let mut cells = vec![Lanes::ZERO; columns.len()];
        let mut tiles = vec![Lanes::ZERO; n_outputs * examples.len().div_ceil(LANES)];
        for (rows, out) in examples.chunks(LANES).zip(tiles.chunks_mut(n_outputs.max(1))) {
            for (tile, column) in cells.iter_mut().zip(columns) {
                tile.0.iter_mut().zip(rows).for_each(|(cell, &i)| *cell = column[i]);
            }
            kernel.explain(tree, &cells, rows.len(), out);
        }
        let mut table = Vec::new();
        for (output, start, share) in self.targets(tree, values) {
            table.clear();
            tiles
                .chunks(n_outputs)
                .for_each(|out| table.extend(out[output].0.iter().map(|value| share * value)));
            values.values[start..]
                .iter_mut()
                .zip(&places)
                .for_each(|(sum, &place)| *sum += table[usize::from(place)]);
        }
    }
}
