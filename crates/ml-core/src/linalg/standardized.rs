//! The preconditioned copy of the features on which iterative linear solvers work.

use std::ops::Range;

use rayon::prelude::*;

use super::sparse_block::SparseBlock;
use super::{Block, Design, Moments, RowBlock};
use crate::{Features, Result, SparseRows, parallel, validate};

/// Below this fraction of non-zero entries, sparse blocks are faster than dense ones.
const SPARSE_BELOW: f64 = 0.2;

/// Features as z = (x − shift) / scale, followed by a column of ones if there is an intercept.
///
/// The storage is dense or sparse according to the values, whatever storage they came in. Columns that are mostly
/// zero are not shifted: they stay sparse, and their mean is small beside their spread anyway.
pub struct Standardized {
    n_rows: usize,
    n_entries: usize,
    intercept: bool,
    shift: Vec<f64>,
    scale: Vec<f64>,
    blocks: Vec<Box<dyn RowBlock + Send>>,
}

impl Standardized {
    /// Packs `x`, which must be finite, given its column `moments`.
    ///
    /// Each scale is √(mean square about the shift + `floor`²). A solver with an L2 penalty passes the root of that
    /// penalty's curvature as `floor`, which gives its Hessian an even diagonal whatever the units.
    pub fn new(x: &Features<'_>, moments: &[Moments], intercept: bool, floor: f64) -> Result<Self> {
        Self::of_part(x, moments, x.n_rows(), intercept, floor)
    }

    /// As [`new`](Self::new), where `x` is some of the `n_rows` that have these `moments`.
    pub fn of_part(
        x: &Features<'_>,
        moments: &[Moments],
        n_rows: usize,
        intercept: bool,
        floor: f64,
    ) -> Result<Self> {
        let shifted = |m: &Moments| intercept && 2 * m.n_nonzero() > n_rows;
        let shift: Vec<f64> = moments.iter().map(|m| if shifted(m) { m.mean() } else { 0.0 }).collect();
        let spread = moments.iter().zip(&shift).map(|(m, shift)| m.sd().hypot(m.mean() - shift).hypot(floor));
        let scale = spread.map(|s| if s >= f64::MIN_POSITIVE { s } else { 1.0 }).collect();
        let in_all: usize = moments.iter().map(|m| if shifted(m) { n_rows } else { m.n_nonzero() }).sum();
        let stored = (in_all as u128 * x.n_rows() as u128 / n_rows.max(1) as u128) as usize;
        // All that the shift leaves of a constant column is rounding error, which a solver would fit.
        let constant: Vec<usize> =
            (0..moments.len()).filter(|&j| shifted(&moments[j]) && moments[j].is_constant()).collect();
        Self::pack(x, shift, scale, intercept, stored, &constant)
    }

    /// Packs `x`, which must be finite, with a given `shift` and positive `scale` for each column.
    pub fn with_frame(x: &Features<'_>, shift: &[f64], scale: &[f64], intercept: bool) -> Result<Self> {
        let shifted = shift.iter().filter(|&&shift| shift != 0.0).count();
        let stored = x
            .sparse_rows()
            .map_or(x.n_rows() * x.n_columns(), |rows| rows.n_entries() + shifted * x.n_rows());
        Self::pack(x, shift.to_vec(), scale.to_vec(), intercept, stored, &[])
    }

    /// `stored` bounds the number of feature entries that are not 0 after the shift. The `constant` columns become 0.
    fn pack(
        x: &Features,
        shift: Vec<f64>,
        scale: Vec<f64>,
        intercept: bool,
        stored: usize,
        constant: &[usize],
    ) -> Result<Self> {
        let n_rows = x.n_rows();
        let mut design = Self { n_rows, n_entries: 0, intercept, shift, scale, blocks: Vec::new() };
        let stored = stored + n_rows * usize::from(intercept);
        let sparse = (stored as f64) < SPARSE_BELOW * n_rows as f64 * design.n_columns() as f64;
        design.n_entries = if sparse {
            stored
        } else {
            validate::matrix_size("the features", n_rows, design.n_columns(), "use fewer rows")?
        };
        let mut inverse: Vec<f64> = design.scale.iter().map(|s| 1.0 / s).collect();
        constant.iter().for_each(|&j| inverse[j] = 0.0);
        let shifted_columns: Vec<u32> =
            (0..).zip(&design.shift).filter(|(_, s)| **s != 0.0).map(|(j, _)| j).collect();
        let packer = Packer { design: &design, inverse: &inverse, shifted_columns: &shifted_columns };
        let pack = |index| -> Box<dyn RowBlock + Send> {
            let rows = design.block_rows(index);
            match (sparse, x.sparse_rows()) {
                (false, _) => Box::new(packer.dense(x, rows)),
                (true, Some(entries)) => Box::new(packer.sparse_from_sparse(entries, rows)),
                (true, None) => Box::new(packer.sparse_from_dense(x, rows)),
            }
        };
        design.blocks = (0..design.n_blocks()).into_par_iter().map(pack).collect();
        Ok(design)
    }

    /// What was subtracted from each feature column.
    pub fn shift(&self) -> &[f64] {
        &self.shift
    }

    /// What each feature column was then divided by.
    pub fn scale(&self) -> &[f64] {
        &self.scale
    }

    /// Whether the last column is the ones of an intercept.
    pub fn has_intercept(&self) -> bool {
        self.intercept
    }
}

impl Design for Standardized {
    fn n_rows(&self) -> usize {
        self.n_rows
    }

    fn n_columns(&self) -> usize {
        self.shift.len() + usize::from(self.intercept)
    }

    fn n_entries(&self) -> usize {
        self.n_entries
    }

    fn block(&self, index: usize) -> &dyn RowBlock {
        &*self.blocks[index]
    }
}

struct Packer<'a> {
    design: &'a Standardized,
    inverse: &'a [f64],
    shifted_columns: &'a [u32],
}

impl Packer<'_> {
    fn dense(&self, x: &Features, rows: Range<usize>) -> Block {
        let mut block = Block::default();
        block.load(x, rows, usize::from(self.design.intercept));
        for (j, (shift, inverse)) in self.design.shift.iter().zip(self.inverse).enumerate() {
            block.column_mut(j).iter_mut().for_each(|v| *v = (*v - shift) * inverse);
        }
        if self.design.intercept {
            block.column_mut(x.n_columns()).fill(1.0);
        }
        block
    }

    fn empty(&self, n_rows: usize) -> SparseBlock {
        SparseBlock::new(self.design.n_columns(), (self.design.n_entries / self.design.n_rows + 1) * n_rows)
    }

    #[inline]
    fn push(&self, block: &mut SparseBlock, j: u32, value: f64) {
        let shift = self.design.shift[j as usize];
        if value != shift {
            block.push(j, (value - shift) * self.inverse[j as usize]);
        }
    }

    fn end_row(&self, block: &mut SparseBlock) {
        if self.design.intercept {
            block.push(self.inverse.len() as u32, 1.0);
        }
        block.end_row();
    }

    fn sparse_from_sparse(&self, entries: SparseRows, rows: Range<usize>) -> SparseBlock {
        let mut block = self.empty(rows.len());
        for (columns, values) in rows.map(|i| entries.row(i)) {
            // In a shifted column the zeros that are not stored become entries.
            let mut shifted = self.shifted_columns.iter().copied().peekable();
            for (&j, &value) in columns.iter().zip(values) {
                while let Some(earlier) = shifted.next_if(|&k| k < j) {
                    self.push(&mut block, earlier, 0.0);
                }
                shifted.next_if_eq(&j);
                self.push(&mut block, j, value);
            }
            shifted.for_each(|j| self.push(&mut block, j, 0.0));
            self.end_row(&mut block);
        }
        block
    }

    fn sparse_from_dense(&self, x: &Features, rows: Range<usize>) -> SparseBlock {
        const ROWS: usize = 64;
        let mut block = self.empty(rows.len());
        let d = x.n_columns();
        let mut buffer = vec![0.0; ROWS * d];
        let mut kept = vec![0; d + 1];
        for part in parallel::blocks(rows, ROWS) {
            x.read_rows(part.clone(), &mut buffer);
            for row in buffer.chunks_exact(d).take(part.len()) {
                // Which entries are zero is unpredictable, so they are found without a branch.
                let mut count = 0;
                for (j, (value, shift)) in (0..).zip(row.iter().zip(&self.design.shift)) {
                    kept[count] = j;
                    count += usize::from(value != shift);
                }
                kept[..count].iter().for_each(|&j| self.push(&mut block, j, row[j as usize]));
                self.end_row(&mut block);
            }
        }
        block
    }
}
