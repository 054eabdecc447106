//! Kernel expansions as graphs, always in double precision.

use ml_core::graph::{Distance, Values, refusal};
use ml_core::internal::linalg::RowStore;
use ml_core::{Matrix, Result, validate};

use super::Evaluator;
use crate::Kernel;
use crate::expansion::Expansion;

const REMEDY: &str = "use fewer rows or columns";

fn dense(rows: &RowStore) -> Result<Matrix> {
    validate::matrix_size("the support vectors", rows.n_rows(), rows.n_columns(), REMEDY)?;
    let mut matrix = Matrix::zeros(rows.n_rows(), rows.n_columns());
    rows.rows().enumerate().for_each(|(i, row)| row.add_to(1.0, matrix.row_mut(i)));
    Ok(matrix)
}

impl Evaluator {
    /// The kernel of each of `rows` with `x`, which is measured from the origin.
    fn graph<'g>(&self, x: Values<'g>, rows: &RowStore) -> Result<Values<'g>> {
        let points = dense(&self.placed(rows, &Vec::from_iter(0..rows.n_rows())))?;
        let x = x * self.unit_factor();
        Ok(match self.kernel {
            Kernel::Linear => x.product(points),
            Kernel::Polynomial => (x.product(points) * self.gamma + self.coef0).pow(f64::from(self.degree)),
            Kernel::Sigmoid => (x.product(points) * self.gamma + self.coef0).tanh(),
            Kernel::Rbf => (-x.distances(Distance::Squared, points)).exp(),
            Kernel::Laplacian => (-x.distances(Distance::Absolute, points)).exp(),
            Kernel::Precomputed => x.pick(points.as_slice().iter().map(|&j| j as usize)),
            Kernel::Custom(_) => return Err(refusal("a custom kernel")),
        })
    }
}

impl Expansion {
    /// The value of every function for one row.
    pub(crate) fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        x.require_finite();
        let x = x - dense(self.evaluator.origin())?.as_slice();
        let count = self.functions.len();
        let sums = match (0..count).map(|f| self.weights(f)).collect::<Option<Vec<_>>>() {
            Some(weights) => x.product(Matrix::new(count, x.width(), weights.concat())?),
            None => {
                validate::matrix_size("the coefficients", count, self.rows.n_rows(), REMEDY)?;
                let mut coefficients = Matrix::zeros(count, self.rows.n_rows());
                for (f, function) in self.functions.iter().enumerate() {
                    let terms = function.positions.iter().zip(&function.coefficients);
                    terms.for_each(|(&at, &beta)| coefficients[(f, at)] = beta);
                }
                self.evaluator.graph(x, &self.rows)?.product(coefficients)
            }
        };
        let values = sums + Vec::from_iter(self.functions.iter().map(|function| function.bias));
        values.require_finite();
        Ok(values)
    }
}
