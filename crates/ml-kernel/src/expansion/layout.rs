//! An expansion's rows in blocks for the tiled product. All functions that use a row share its kernel values.

use std::collections::BTreeMap;

use ml_core::internal::linalg::{PANEL_ROWS, RowStore, SimdFloat, vectorize};
use rayon::prelude::*;

use super::Function;
use crate::Kernel;
use crate::evaluator::{Evaluator, LEFT_ROWS, Left};

#[derive(Debug)]
pub(super) struct Layout {
    single: Vec<Block<f32>>,
    double: Vec<Block<f64>>,
    biases: Vec<f64>,
}

#[derive(Debug)]
struct Block<T> {
    rows: Left<T>,
    /// Sorted by function.
    terms: Vec<Term>,
}

/// β k(x, ·) in one function, for the row x of a block.
#[derive(Clone, Copy, Debug)]
struct Term {
    function: u32,
    row: u32,
    coefficient: f64,
}

/// For each row, the functions that use it and its coefficients there.
type Uses = Vec<Vec<(usize, f64)>>;

/// w = Σ βᵢxᵢ of a function with the linear kernel, as entries with sorted columns.
pub(super) fn weights(evaluator: &Evaluator, rows: &RowStore, function: &Function) -> Vec<(usize, f64)> {
    let placed = evaluator.placed(rows, &function.positions);
    let terms = placed.rows().zip(&function.coefficients);
    if rows.is_sparse() || function.positions.is_empty() {
        let mut sums = BTreeMap::new();
        terms.for_each(|(row, beta)| {
            row.entries().for_each(|(j, v)| *sums.entry(j).or_insert(0.0) += beta * v)
        });
        return sums.into_iter().collect();
    }
    let mut sums = vec![0.0; rows.n_columns()];
    terms.for_each(|(row, &beta)| row.add_to(beta, &mut sums));
    sums.into_iter().enumerate().collect()
}

impl Layout {
    pub(super) fn new(evaluator: &Evaluator, rows: &RowStore, functions: &[Function]) -> Self {
        let biases = functions.iter().map(|function| function.bias).collect();
        if matches!(evaluator.kernel(), Kernel::Linear) {
            // Each function collapses into one row, its weights.
            let mut collapsed = rows.blank();
            functions.iter().for_each(|function| collapsed.push(weights(evaluator, rows, function)));
            let uses = (0..functions.len()).map(|f| vec![(f, 1.0)]).collect();
            return Self::of_rows(&evaluator.without_origin(), &collapsed, &uses, biases);
        }
        let mut uses = vec![Vec::new(); rows.n_rows()];
        for (f, function) in functions.iter().enumerate() {
            for (&at, &beta) in function.positions.iter().zip(&function.coefficients) {
                uses[at].push((f, beta));
            }
        }
        Self::of_rows(evaluator, rows, &uses, biases)
    }

    fn of_rows(evaluator: &Evaluator, rows: &RowStore, uses: &Uses, biases: Vec<f64>) -> Self {
        if evaluator.is_single() {
            Self { single: blocks_of(evaluator, rows, uses), double: Vec::new(), biases }
        } else {
            Self { single: Vec::new(), double: blocks_of(evaluator, rows, uses), biases }
        }
    }

    /// The value of every function at each of `queries` in turn.
    pub(super) fn sums(&self, evaluator: &Evaluator, queries: &RowStore) -> Vec<f64> {
        if evaluator.is_single() {
            self.sums_over(&self.single, evaluator, queries)
        } else {
            self.sums_over(&self.double, evaluator, queries)
        }
    }

    fn sums_over<T: SimdFloat>(
        &self,
        blocks: &[Block<T>],
        evaluator: &Evaluator,
        queries: &RowStore,
    ) -> Vec<f64> {
        let right = evaluator.right(queries, &Vec::from_iter(0..queries.n_rows()));
        let n_panels = right.stride() / PANEL_ROWS;
        let mut sums = Vec::from_iter(
            self.biases.iter().flat_map(|&bias| std::iter::repeat_n([bias; PANEL_ROWS], n_panels)),
        );
        let mut values = vec![
            [T::default(); PANEL_ROWS];
            blocks.first().map_or(0, |block| block.rows.n_rows()) * n_panels
        ];
        for block in blocks {
            evaluator.fill(&block.rows, &right, values.as_flattened_mut());
            add_terms(&block.terms, &values, n_panels, &mut sums);
        }
        let mut by_query = Vec::with_capacity(queries.n_rows() * self.biases.len());
        for i in 0..queries.n_rows() {
            by_query.extend(sums.chunks_exact(n_panels).map(|function| function.as_flattened()[i]));
        }
        by_query
    }
}

fn blocks_of<T: SimdFloat>(evaluator: &Evaluator, rows: &RowStore, uses: &Uses) -> Vec<Block<T>> {
    let block = |picks: &[usize]| {
        let mut terms = Vec::new();
        for (row, &at) in (0..).zip(picks) {
            terms.extend(uses[at].iter().map(|&(f, coefficient)| Term {
                function: f as u32,
                row,
                coefficient,
            }));
        }
        terms.sort_by_key(|term| term.function);
        Block { rows: evaluator.left(rows, picks), terms }
    };
    evaluator.quickest_order(rows).par_chunks(LEFT_ROWS).map(block).collect()
}

/// `values` has `n_panels` for each row of a block, and `sums` for each function. A panel of sums stays in registers.
fn add_terms<T: SimdFloat>(
    terms: &[Term],
    values: &[[T; PANEL_ROWS]],
    n_panels: usize,
    sums: &mut [[f64; PANEL_ROWS]],
) {
    vectorize(
        #[inline(always)]
        || {
            for terms in terms.chunk_by(|a, b| a.function == b.function) {
                let own = &mut sums[terms[0].function as usize * n_panels..][..n_panels];
                for (panel, sums) in own.iter_mut().enumerate() {
                    let mut totals = *sums;
                    for term in terms {
                        let values = &values[term.row as usize * n_panels + panel];
                        for k in 0..PANEL_ROWS {
                            totals[k] += term.coefficient * values[k].into();
                        }
                    }
                    *sums = totals;
                }
            }
        },
    );
}
