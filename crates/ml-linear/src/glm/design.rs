//! The columns as the solver sees them.
//!
//! The unknowns are those of the standardised numeric columns, then the intercept, then one for each level of each
//! categorical column. A row holds the index of each of its levels, so a product with it costs one operation for a
//! column however many levels that has.

use std::ops::Range;

use ml_core::internal::linalg::{Block, Design as _, RowBlock, Standardized, vectorize};
use ml_core::linalg::Moments;
use ml_core::{Context, Features, Matrix, Reservation, Result, feature_bytes, parallel, validate};
use rayon::prelude::*;

use super::NAME;
use super::indices::Indices;

/// Below this fraction of entries that are not 0, numeric columns are packed as sparse rows.
const SPARSE_BELOW: f64 = 0.2;

/// A numeric column, which enters as (x − `shift`) / `scale`.
pub(super) struct Number {
    pub(super) column: usize,
    pub(super) mean: f64,
    pub(super) shift: f64,
    pub(super) scale: f64,
    /// Its standard deviation over `scale`, on which a penalty acts. 0 if it adds nothing to the intercept.
    pub(super) spread: f64,
}

/// A categorical column.
pub(super) struct Factor {
    pub(super) column: usize,
    /// An unknown for each category, and one for a category that the schema lacks.
    pub(super) levels: Range<usize>,
}

pub(super) struct Design<'a> {
    pub(super) numbers: Vec<Number>,
    pub(super) factors: Vec<Factor>,
    numeric: Features<'a>,
    /// A copy of numeric columns that are mostly 0. Others are standardised block by block, and never copied whole.
    packed: Option<Standardized>,
    levels: Indices,
    _memory: Reservation,
}

/// Room for the [`Rows`] of one block.
#[derive(Default)]
pub(super) struct RowBuffers {
    numeric: Block,
    levels: Vec<u32>,
}

/// Some consecutive rows of a [`Design`].
pub(super) struct Rows<'a> {
    pub(super) range: Range<usize>,
    /// The numeric columns, then one of ones.
    pub(super) numeric: &'a dyn RowBlock,
    pub(super) levels: &'a [u32],
    n_numeric: usize,
    n_factors: usize,
}

impl<'a> Design<'a> {
    /// Columns are shifted only if the model `has_intercept`.
    pub(super) fn new(
        x: &Features<'a>,
        weights: Option<&[f64]>,
        has_intercept: bool,
        context: &Context,
    ) -> Result<Self> {
        Self::build(x, |numeric| Moments::of_columns(numeric, weights), x.n_rows(), has_intercept, context)
    }

    /// For some of the `n_rows` whose numeric columns have these `moments`.
    pub(super) fn of_part(
        x: &Features<'a>,
        moments: &[Moments],
        n_rows: usize,
        has_intercept: bool,
        context: &Context,
    ) -> Result<Self> {
        Self::build(x, |_| moments.to_vec(), n_rows, has_intercept, context)
    }

    fn build(
        x: &Features<'a>,
        moments: impl FnOnce(&Features) -> Vec<Moments>,
        n_rows: usize,
        has_intercept: bool,
        context: &Context,
    ) -> Result<Self> {
        let schema = x.schema();
        let (categorical, others): (Vec<usize>, Vec<usize>) =
            (0..x.n_columns()).partition(|&j| schema.categories(j).is_some());
        let numeric = if categorical.is_empty() { x.clone() } else { x.select_columns(&others)? };
        let moments = moments(&numeric);
        if !moments.iter().all(|own| own.is_finite() && own.sd().is_finite()) {
            return Err(x.non_finite_cause(NAME));
        }
        let mut factors = Vec::new();
        let mut width = others.len() + 1;
        for &column in &categorical {
            let end = width + schema.categories(column).map_or(0, <[String]>::len) + 1;
            factors.push(Factor { column, levels: width..end });
            width = end;
        }
        validate::matrix_size("the coefficients", width, 1, "use fewer columns or categories")?;
        let n_nonzero: usize = moments.iter().map(Moments::n_nonzero).sum();
        let packs = (n_nonzero as f64) < SPARSE_BELOW * n_rows as f64 * others.len() as f64;
        let bytes = x.n_rows() as f64 * (Indices::size(width) * categorical.len()) as f64
            + if packs { feature_bytes(&numeric) } else { 0.0 };
        let memory =
            context.reserve("the solver's copy of the columns", bytes, "use fewer rows or columns")?;

        let number = |(&column, own): (&usize, &Moments)| {
            // As in `Standardized`, a column that is mostly 0 stays so.
            let shift = if has_intercept && 2 * own.n_nonzero() > n_rows { own.mean() } else { 0.0 };
            let size = own.sd().hypot(own.mean() - shift);
            let scale = if size >= f64::MIN_POSITIVE { size } else { 1.0 };
            let spread = if has_intercept { own.sd() } else { size } / scale;
            Number { column, mean: own.mean(), shift, scale, spread }
        };
        let numbers = Vec::from_iter(others.iter().zip(&moments).map(number));
        let pack = || {
            if has_intercept {
                return Standardized::of_part(&numeric, &moments, n_rows, true, 0.0);
            }
            let scale = Vec::from_iter(numbers.iter().map(|own| own.scale));
            Standardized::with_frame(&numeric, &vec![0.0; scale.len()], &scale, true)
        };
        let packed = packs.then(pack).transpose()?;

        let firsts = Vec::from_iter(factors.iter().map(|own| own.levels.start as u32));
        let levels = Indices::new(&x.select_columns(&categorical)?, &firsts, width);
        let levels = levels.ok_or_else(|| x.non_finite_cause(NAME))?;
        Ok(Self { numbers, factors, numeric, packed, levels, _memory: memory })
    }

    pub(super) fn n_rows(&self) -> usize {
        self.numeric.n_rows()
    }

    /// The index of the intercept among the unknowns.
    pub(super) fn intercept(&self) -> usize {
        self.numbers.len()
    }

    /// The number of unknowns.
    pub(super) fn width(&self) -> usize {
        self.factors.last().map_or(self.intercept() + 1, |last| last.levels.end)
    }

    /// Row after row, the unknown of each factor's level. They may be held in `scratch`.
    pub(super) fn levels_of<'s>(&'s self, rows: Range<usize>, scratch: &'s mut Vec<u32>) -> &'s [u32] {
        self.levels.read(rows.start * self.factors.len()..rows.end * self.factors.len(), scratch)
    }

    fn block_rows(&self, index: usize) -> Range<usize> {
        index * Block::ROWS..self.n_rows().min((index + 1) * Block::ROWS)
    }

    /// The standardised numeric columns of `rows`, then one of ones.
    pub(super) fn numeric_rows(&self, rows: &[usize]) -> Result<Matrix> {
        let x = self.numeric.select_rows(rows)?.to_matrix();
        let cell =
            |i: usize, j: usize| self.numbers.get(j).map_or(1.0, |own| (x[(i, j)] - own.shift) / own.scale);
        Ok(Matrix::from_fn(rows.len(), self.intercept() + 1, cell))
    }

    /// As [`numeric_rows`](Self::numeric_rows), into a block.
    pub(super) fn load(&self, rows: Range<usize>, block: &mut Block) {
        if self.numbers.is_empty() {
            block.reshape(rows.len(), 1);
        } else {
            block.load(&self.numeric, rows, 1);
        }
        vectorize(
            #[inline(always)]
            || {
                for (j, own) in self.numbers.iter().enumerate() {
                    let inverse = 1.0 / own.scale;
                    for value in block.column_mut(j) {
                        *value = (*value - own.shift) * inverse;
                    }
                }
            },
        );
        block.column_mut(self.intercept()).fill(1.0);
    }

    /// Block number `index`, which may be held in `scratch`.
    pub(super) fn rows<'s>(&'s self, index: usize, scratch: &'s mut RowBuffers) -> Rows<'s> {
        let range = self.block_rows(index);
        let numeric: &dyn RowBlock = match &self.packed {
            Some(packed) => packed.block(index),
            None => {
                self.load(range.clone(), &mut scratch.numeric);
                &scratch.numeric
            }
        };
        let levels = self.levels_of(range.clone(), &mut scratch.levels);
        Rows { range, numeric, levels, n_numeric: self.intercept() + 1, n_factors: self.factors.len() }
    }

    /// The number of pieces for a parallel sum of `length` values, each with work worth its own vector of sums.
    pub(super) fn n_pieces(&self, length: usize) -> usize {
        let numeric =
            self.packed.as_ref().map_or(self.n_rows() * (self.intercept() + 1), |own| own.n_entries());
        ((numeric + self.n_rows() * self.factors.len()) / (8 * length).max(1 << 13)).clamp(2, 32)
    }

    /// The sum of the `length` values that `add` contributes for runs of block numbers.
    pub(super) fn sum(&self, length: usize, add: impl Fn(Range<usize>, &mut [f64]) + Sync) -> Vec<f64> {
        let n_blocks = self.n_rows().div_ceil(Block::ROWS);
        parallel::sum(n_blocks, n_blocks.div_ceil(self.n_pieces(length)), length, add)
    }

    /// For the unknown of each level, the sum of `value` over its rows. The others get 0.
    pub(super) fn level_sums(&self, value: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
        self.sum(self.width(), |blocks, sums| {
            let mut scratch = Vec::new();
            for rows in blocks.map(|index| self.block_rows(index)) {
                let each_row =
                    self.levels_of(rows.clone(), &mut scratch).chunks_exact(self.factors.len().max(1));
                for (levels, value) in each_row.zip(rows.map(&value)) {
                    levels.iter().for_each(|&level| sums[level as usize] += value);
                }
            }
        })
    }

    /// X·`point`.
    pub(super) fn multiply(&self, point: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.n_rows()];
        let parts = product.par_chunks_mut(Block::ROWS).enumerate();
        parts.for_each_init(<(RowBuffers, Block)>::default, |(scratch, scores), (index, part)| {
            self.rows(index, scratch).multiply(point, scores);
            part.copy_from_slice(scores.column(0));
        });
        product
    }
}

impl Rows<'_> {
    /// Sets the one column of `out` to X·`point`.
    pub(super) fn multiply(&self, point: &[f64], out: &mut Block) {
        self.numeric.multiply(&point[..self.n_numeric], out);
        for (score, levels) in
            out.column_mut(0).iter_mut().zip(self.levels.chunks_exact(self.n_factors.max(1)))
        {
            *score += levels.iter().map(|&level| point[level as usize]).sum::<f64>();
        }
    }

    /// Adds Xᵀ·(the one column of `values`) to `out`.
    pub(super) fn add_transposed(&self, values: &Block, out: &mut [f64]) {
        self.numeric.add_transposed(values, &mut out[..self.n_numeric]);
        for (value, levels) in values.column(0).iter().zip(self.levels.chunks_exact(self.n_factors.max(1))) {
            levels.iter().for_each(|&level| out[level as usize] += value);
        }
    }
}
