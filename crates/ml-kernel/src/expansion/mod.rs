//! Functions f(x) = Σ βᵢ k(xᵢ, x) + b over shared rows xᵢ: the prediction of every kernel model.

mod layout;

use std::sync::Arc;

use ml_core::internal::linalg::RowStore;
use ml_core::linalg::max_abs;
use ml_core::parallel::{self, blocks};
use ml_core::persist::require;
use ml_core::{Features, Matrix, Result, Schema, validate};
use serde::{Deserialize, Serialize};

use self::layout::{Layout, weights};
use crate::Kernel;
use crate::evaluator::{Evaluator, EvaluatorWire};

/// One function. It is part of the model file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Function {
    /// The sorted positions of its rows among the shared ones.
    pub(crate) positions: Vec<usize>,
    pub(crate) coefficients: Vec<f64>,
    /// b, for rows measured from the evaluator's origin.
    pub(crate) bias: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Expansion {
    pub(crate) schema: Schema,
    pub(crate) evaluator: Evaluator,
    pub(crate) rows: RowStore,
    pub(crate) functions: Vec<Function>,
    layout: Arc<Layout>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ExpansionWire {
    schema: Schema,
    evaluator: EvaluatorWire,
    rows: RowStore,
    functions: Vec<Function>,
}

impl Expansion {
    pub(crate) fn new(
        schema: Schema,
        mut evaluator: Evaluator,
        rows: RowStore,
        functions: Vec<Function>,
    ) -> Self {
        evaluator.adapt(&rows);
        let layout = Arc::new(Layout::new(&evaluator, &rows, &functions));
        Self { schema, evaluator, rows, functions, layout }
    }

    /// The dense weights of function `f`, if the kernel is linear.
    pub(crate) fn weights(&self, f: usize) -> Option<Vec<f64>> {
        matches!(self.evaluator.kernel(), Kernel::Linear).then(|| {
            let mut dense = vec![0.0; self.rows.n_columns()];
            weights(&self.evaluator, &self.rows, &self.functions[f])
                .into_iter()
                .for_each(|(j, w)| dense[j] = w);
            dense
        })
    }

    /// The bias of function `f` for rows as the caller gives them.
    pub(crate) fn bias(&self, f: usize) -> f64 {
        self.functions[f].bias - self.weights(f).map_or(0.0, |w| self.evaluator.origin().row(0).dot(&w))
    }

    /// The value of every function (a column) at every row of `x`.
    pub(crate) fn values(&self, who: &str, x: &Features<'_>) -> Result<Matrix> {
        self.reduced(who, x, self.functions.len(), |values, out| out.copy_from_slice(values))
    }

    /// For each row of `x`, the `width` numbers that `reduce` writes over zeros given the functions' values there.
    pub(crate) fn reduced(
        &self,
        who: &str,
        x: &Features<'_>,
        width: usize,
        reduce: impl Fn(&[f64], &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        let x = self.schema.align(x)?;
        validate::matrix_size("the scores", x.n_rows(), width, "predict fewer rows at a time")?;
        let runs: Vec<_> =
            blocks(0..x.n_rows(), if self.functions.len() <= 512 { 128 } else { 32 }).collect();
        let outputs = parallel::try_map(runs.len(), |r| {
            let queries = self.evaluator.origin().read(&x, runs[r].clone());
            let sums = self.layout.sums(&self.evaluator, &queries);
            if !(max_abs(queries.values()).is_finite() && max_abs(&sums).is_finite()) {
                return Err(x.non_finite_cause(who));
            }
            let n_functions = self.functions.len();
            let mut output = vec![0.0; queries.n_rows() * width];
            for (i, out) in output.chunks_mut(width).enumerate() {
                reduce(&sums[i * n_functions..][..n_functions], out);
            }
            Ok(output)
        })?;
        Matrix::new(x.n_rows(), width, outputs.concat())
    }

    pub(crate) fn to_wire(&self) -> Result<ExpansionWire> {
        let Self { schema, rows, functions, .. } = self.clone();
        Ok(ExpansionWire { schema, evaluator: self.evaluator.to_wire()?, rows, functions })
    }

    pub(crate) fn from_wire(
        ExpansionWire { schema, evaluator, rows, functions }: ExpansionWire,
    ) -> Result<Self> {
        let evaluator = Evaluator::from_wire(evaluator)?;
        let d = schema.n_columns();
        let rows_fit = match evaluator.kernel() {
            Kernel::Precomputed => {
                !rows.is_sparse()
                    && rows.n_columns() == 1
                    && rows.values().iter().all(|&j| j >= 0.0 && (j as usize) < d)
            }
            _ => rows.n_columns() == d,
        };
        let origin = evaluator.origin();
        require(
            rows_fit && origin.n_columns() == d && origin.is_sparse() == rows.is_sparse(),
            "the rows do not fit the columns",
        )?;
        for Function { positions, coefficients, bias } in &functions {
            let indexed =
                positions.is_sorted_by(|a, b| a < b) && positions.iter().all(|&at| at < rows.n_rows());
            require(indexed && positions.len() == coefficients.len(), "a coefficient has no row")?;
            require(coefficients.iter().chain([bias]).all(|v| v.is_finite()), "a coefficient is not finite")?;
        }
        Ok(Self::new(schema, evaluator, rows, functions))
    }
}
