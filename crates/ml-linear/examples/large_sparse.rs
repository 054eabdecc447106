//! Lasso, ridge and logistic regression on 100,000 × 100,000 with 5 million entries, which dense would be 80 GB.

use ml_core::rand::RngExt;
use ml_linear::{Lasso, LogisticRegression, Penalty, Ridge, prelude::*};

const SIDE: usize = 100_000;
const PER_ROW: usize = 50;

fn main() -> ml_core::Result<()> {
    let mut rng = Context::new().rng(0);
    // One entry in each of 50 bands of columns. Every hundredth column matters.
    let band = SIDE / PER_ROW;
    let columns: Vec<u32> =
        (0..SIDE * PER_ROW).map(|k| (k % PER_ROW * band + rng.random_range(0..band)) as u32).collect();
    let values: Vec<f64> = columns.iter().map(|_| rng.random_range(0.5..1.5)).collect();
    let truth = |j: u32| f64::from(j.is_multiple_of(100));
    let rows = columns.chunks(PER_ROW).zip(values.chunks(PER_ROW));
    let y: Vec<f64> = rows
        .map(|(js, vs)| {
            js.iter().zip(vs).map(|(&j, v)| truth(j) * v).sum::<f64>() + rng.random_range(-0.5..0.5)
        })
        .collect();
    let offsets: Vec<usize> = (0..=SIDE).map(|i| i * PER_ROW).collect();
    let x = Features::from_csr(&offsets, &columns, &values, SIDE)?;

    let regression = Dataset::new(x.clone(), &y)?;
    let lasso = Lasso::new().alpha(1.5e-4).fit(&regression)?;
    assert!(lasso.coefficients().iter().zip(0..).all(|(b, j)| (*b > 0.1) == (truth(j) > 0.0)));
    let ridge = Ridge::new().alpha(10.0).fit(&regression)?;

    let classes = Dataset::new(x, y.iter().map(|&y| y > 0.5).collect::<Vec<_>>())?;
    let l2 = LogisticRegression::new().fit(&classes)?;
    let l1 = LogisticRegression::new().penalty(Penalty::L1).c(0.3).fit(&classes)?;
    for report in [lasso.report(), ridge.report(), l2.report(), l1.report()] {
        assert!(report.is_some_and(|report| report.converged()));
    }
    Ok(())
}
