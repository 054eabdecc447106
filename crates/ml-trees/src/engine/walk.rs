//! Sending new rows down trees, a block or one at a time.

use std::ops::Range;

use ml_core::internal::linalg::prefetch;
use ml_core::internal::text::{counted, quoted};
use ml_core::linalg::max_abs;
use ml_core::{Error, Features, Matrix, Result, Schema, validate};
use rayon::prelude::*;

use super::descent::Descent;
use super::tree::Node;
use super::{Tree, scratch};

/// Streaming a large tree in costs less than missing its lines one by one, if the rows will touch a good part of them.
const MIN_STREAMED_NODES: usize = 1 << 11;
const STREAMED_NODES_PER_ROW: usize = 40;
const NODES_PER_LINE: usize = 4;

/// Consecutive rows, column after column, with the working space to walk them.
#[derive(Debug, Default)]
pub struct Block {
    rows: Range<usize>,
    values: Vec<f64>,
    stride: usize,
    pub(super) has_missing: bool,
    pub(super) ranks: Vec<u16>,
    pub(super) descent: Descent,
}

/// Whether `values`, which were read from `x`, have a missing value. An infinite one is an error that names its place
/// in `x`.
pub fn has_missing(values: &[f64], x: &Features) -> Result<bool> {
    let unusual = !max_abs(values).is_finite();
    if unusual && values.iter().fold(false, |any, v| any | v.is_infinite()) {
        x.require_no_infinity()?;
    }
    Ok(unusual)
}

impl Block {
    /// Reads `rows` of `x`. An infinite value is an error.
    pub fn load(&mut self, x: &Features, rows: Range<usize>) -> Result<()> {
        // An odd stride keeps the cells of one row out of each other's cache sets.
        self.stride = rows.len() | 1;
        let values = scratch(&mut self.values, self.stride * x.n_columns());
        x.read_columns(rows.clone(), 0..x.n_columns(), values, self.stride);
        values.chunks_mut(self.stride).for_each(|column| column[rows.len()..].fill(0.0));
        (self.rows, self.has_missing) = (rows, has_missing(values, x)?);
        Ok(())
    }

    /// Which rows these are.
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// Their values in column `j`.
    #[inline]
    pub fn column(&self, j: usize) -> &[f64] {
        &self.values[j * self.stride..][..self.rows.len()]
    }

    /// The leaf of `tree` that each row ends in.
    pub fn leaves(&mut self, tree: &Tree) -> &[u32] {
        if self.has_missing || tree.has_categories {
            self.descend(tree, |node, value| tree.branch(node, value))
        } else {
            self.descend(tree, |node, value| u32::from(value > node.number()))
        }
    }

    #[inline(always)]
    fn descend(&mut self, tree: &Tree, branch: impl Fn(Node, f64) -> u32) -> &[u32] {
        let values = self.values.as_slice();
        let stride = self.stride;
        let nodes = tree.nodes.as_slice();
        if (MIN_STREAMED_NODES..STREAMED_NODES_PER_ROW * self.rows.len()).contains(&nodes.len()) {
            nodes.iter().step_by(NODES_PER_LINE).for_each(prefetch);
        }
        let step = |row: usize, at: u32| {
            let node = nodes[at as usize];
            let next = node.first_child + branch(node, values[node.column() * stride + row]);
            std::hint::select_unpredictable(node.first_child == 0, at, next)
        };
        self.descent.run(self.rows.len(), nodes.len(), step, |at| nodes[at as usize].first_child == 0)
    }
}

/// A matrix of `width` numbers for each row of `x`, which `visit` fills from 0, a [`Block`] at a time and in parallel.
///
/// `x` is first aligned to `schema`, and an infinite value is an error. A block has at most `max_rows` rows. Where
/// blocks end depends on the number of threads, so a row's numbers must not depend on its neighbours.
pub fn map_blocks(
    x: &Features<'_>,
    schema: &Schema,
    width: usize,
    max_rows: usize,
    visit: impl Fn(&mut Block, &mut [f64]) + Sync,
) -> Result<Matrix> {
    map_runs(x, schema, width, max_rows, |x, rows, block, out| {
        block.load(x, rows).map(|()| visit(block, out))
    })
}

/// As [`map_blocks`], for a `visit` that reads the rows of the aligned features itself, into the spare block or not.
pub fn map_runs(
    x: &Features<'_>,
    schema: &Schema,
    width: usize,
    max_rows: usize,
    visit: impl Fn(&Features, Range<usize>, &mut Block, &mut [f64]) -> Result<()> + Sync,
) -> Result<Matrix> {
    const MAX_VALUES: usize = 1 << 19;
    const WORTH_A_THREAD: usize = 64;
    let x = schema.align(x)?;
    validate::matrix_size("the predictions", x.n_rows(), width, "predict fewer rows at a time")?;
    let n = x.n_rows();
    let threads = rayon::current_num_threads();
    let longest = (MAX_VALUES / x.n_columns().max(1)).clamp(1, max_rows.max(1));
    let length =
        n.div_ceil(n.div_ceil(longest).max(1).next_multiple_of(threads)).max(WORTH_A_THREAD).min(longest);
    let mut out = Matrix::zeros(n, width);
    let blocks = out.as_mut_slice().par_chunks_mut(length * width.max(1)).enumerate();
    blocks.try_for_each_init(Block::default, |block, (b, out)| {
        visit(&x, b * length..n.min((b + 1) * length), block, out)
    })?;
    Ok(out)
}

/// Calls `visit(t, leaf)` with the leaf of `row` in each tree `t`, in order and without allocating.
pub fn for_each_leaf(trees: &[Tree], row: &[f64], mut visit: impl FnMut(usize, usize)) {
    const ABREAST: usize = 8;
    for (g, group) in trees.chunks(ABREAST).enumerate() {
        let mut places = [0; ABREAST];
        let mut moved = true;
        while std::mem::take(&mut moved) {
            for (tree, at) in group.iter().zip(&mut places) {
                let node = tree.nodes[*at as usize];
                let next = node.first_child + tree.branch(node, row[node.column()]);
                *at = std::hint::select_unpredictable(node.first_child == 0, *at, next);
                moved |= node.first_child != 0;
            }
        }
        places[..group.len()].iter().enumerate().for_each(|(t, &leaf)| visit(g * ABREAST + t, leaf as usize));
    }
}

/// Requires `row` to hold a number, category index or missing value for each column of `schema`, and `out` to be
/// `width` long.
pub fn check_row(schema: &Schema, row: &[f64], out: &[f64], width: usize) -> Result<()> {
    if row.len() != schema.n_columns() {
        let found = counted(row.len(), "column");
        let fitted = schema.n_columns();
        return Err(Error::data(format!(
            "the row has {found}, but the model needs the {fitted} it was fitted on"
        )));
    }
    if out.len() != width {
        let found = counted(out.len(), "value");
        let needed = counted(width, "value");
        return Err(Error::data(format!("the output has room for {found}; give it room for {needed}")));
    }
    let refuse = |j: usize, remedy: &str| {
        Err(Error::data(format!(
            "column {} is {}; replace it with {remedy} or a missing value",
            quoted(&schema.name(j)),
            row[j]
        )))
    };
    if let Some(j) = row.iter().position(|v| v.is_infinite()) {
        return refuse(j, "a finite value");
    }
    let is_index = |v: f64| v.is_nan() || v == f64::from(v as u32);
    schema
        .categorical_columns()
        .find(|&j| !is_index(row[j]))
        .map_or(Ok(()), |j| refuse(j, "a category's index"))
}
