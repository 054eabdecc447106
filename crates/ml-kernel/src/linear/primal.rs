//! Primal coordinate descent for the squared hinge with the L1 penalty.
//!
//! Each weight takes a soft-thresholded Newton step, halved until the objective falls enough. Every few sweeps,
//! extrapolation jumps along the valleys that collinear columns make.

use ml_core::linalg::{Cholesky, RowStore, axpy, dot};
use ml_core::rand::seq::SliceRandom;
use ml_core::{FitReport, Matrix, Result, SparseColumns, StopReason};

use super::{Line, Problem};

/// The share of the predicted decrease that a step must achieve.
const SUFFICIENT_DECREASE: f64 = 0.01;
/// The number of sweeps in one order, from which an extrapolation is made.
const CYCLE: usize = 8;
/// Small problems are cheap, and may have as much work per pass as one of this many values.
const LEAST_VALUES_PER_PASS: usize = 100_000;

/// The training rows, column by column.
pub(super) struct Columns {
    n_columns: usize,
    n_values: usize,
    sparse: Option<SparseColumns>,
    /// The transpose, unless the rows are sparse.
    dense: Matrix,
    every_row: Vec<u32>,
    ones: Vec<f64>,
}

impl Columns {
    pub(super) fn new(rows: &RowStore) -> Result<Self> {
        let (x, n, n_columns) = (rows.features()?, rows.n_rows(), rows.n_columns());
        let mut dense = Matrix::default();
        if !rows.is_sparse() {
            dense = Matrix::zeros(n_columns, n);
            x.read_columns(0..n, 0..n_columns, dense.as_mut_slice(), n);
        }
        let (every_row, ones) = ((0..n as u32).collect(), vec![1.0; n]);
        Ok(Self {
            n_columns,
            n_values: rows.values().len(),
            sparse: x.sparse_columns(),
            dense,
            every_row,
            ones,
        })
    }

    /// The rows and values of column `j`. The one past the last is the intercept's.
    fn get(&self, j: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone {
        let (rows, values) = match &self.sparse {
            _ if j == self.n_columns => (self.every_row.as_slice(), self.ones.as_slice()),
            Some(sparse) => sparse.column(j),
            None => (self.every_row.as_slice(), self.dense.row(j)),
        };
        rows.iter().zip(values).map(|(&i, &value)| (i as usize, value))
    }
}

#[derive(Clone)]
struct Descent<'a> {
    problem: &'a Problem<'a>,
    columns: &'a Columns,
    /// The weights, and then the intercept.
    weights: Vec<f64>,
    /// 1 − yᵢ f(xᵢ), of which the positive part is the slack.
    shortfalls: Vec<f64>,
    /// The objective at the start, if that is below 1.
    cost_scale: f64,
}

impl Descent<'_> {
    /// Improves weight `j`. Returns how far it was from the KKT conditions; a negative number is how firmly it is 0.
    fn step(&mut self, j: usize) -> f64 {
        let Problem { signs, costs, settings, .. } = self.problem;
        let (column, w) = (self.columns.get(j), self.weights[j]);
        let strength = if j < self.columns.n_columns { 1.0 } else { 0.0 };
        let (mut slope, mut curvature, mut most_curvature) = (0.0, 0.0, 0.0);
        for (i, x) in column.clone() {
            let weighted = 2.0 * costs[i] * x;
            let charged = if self.shortfalls[i] > 0.0 { weighted } else { 0.0 };
            slope -= charged * signs[i] * self.shortfalls[i];
            curvature += charged * x;
            most_curvature += weighted * x;
        }
        let violation = if w == 0.0 { slope.abs() - strength } else { (slope + strength.copysign(w)).abs() };
        // In these units it does not depend on the column's own. It is about the root of what a step would gain.
        let violation =
            if violation > 0.0 { violation / (most_curvature * self.cost_scale).sqrt() } else { violation };
        if violation <= 0.1 * settings.tol {
            return violation;
        }
        let curvature = f64::max(curvature, 1e-9 * most_curvature);
        let unpenalised = w - slope / curvature;
        let mut step = (unpenalised.abs() - strength / curvature).max(0.0).copysign(unpenalised) - w;
        for _ in 0..40 {
            let penalty = strength * ((w + step).abs() - w.abs());
            let enough = SUFFICIENT_DECREASE * (slope * step + penalty);
            let loss_change = |(i, x): (usize, f64)| {
                let (old, new) =
                    (self.shortfalls[i].max(0.0), (self.shortfalls[i] - step * signs[i] * x).max(0.0));
                costs[i] * (new - old) * (new + old)
            };
            // The bound on the curvature often proves the decrease without a pass over the column.
            if step * (slope + 0.5 * step * most_curvature) + penalty <= enough
                || column.clone().map(loss_change).sum::<f64>() + penalty <= enough
            {
                self.weights[j] += step;
                column.for_each(|(i, x)| self.shortfalls[i] -= step * signs[i] * x);
                break;
            }
            step /= 2.0;
        }
        violation
    }

    /// Moves to the combination of `states` with these shares, which sum to 1, if that is better.
    fn try_mixture<'s>(&mut self, states: impl IntoIterator<Item = (f64, &'s Self)>) -> bool
    where
        Self: 's,
    {
        let (weights, shortfalls) = (vec![0.0; self.weights.len()], vec![0.0; self.shortfalls.len()]);
        let mut mixed = Self { weights, shortfalls, ..*self };
        for (share, state) in states {
            axpy(share, &state.weights, &mut mixed.weights);
            axpy(share, &state.shortfalls, &mut mixed.shortfalls);
        }
        let is_better = mixed.objective() < self.objective();
        if is_better {
            *self = mixed;
        }
        is_better
    }

    /// Tries the mixture of the `trail` of states whose moves cancel best, and then longer and longer strides along
    /// the way from `earlier`: where the loss is flat, the penalty drives a steady drift that does not cancel.
    fn extrapolate(&mut self, trail: &[Self], earlier: &Self) {
        let difference =
            |pair: &[Self]| pair[1].shortfalls.iter().zip(&pair[0].shortfalls).map(|(b, a)| b - a).collect();
        let moves: Vec<Vec<f64>> = trail.windows(2).map(difference).collect();
        let gram = Matrix::from_fn(moves.len(), moves.len(), |a, b| dot(&moves[a], &moves[b]));
        if let Some(factor) = Cholesky::shifted(&gram, 1e-10 * gram[(0, 0)]) {
            let mut shares = vec![1.0; moves.len()];
            factor.solve_in_place(&mut shares);
            let total: f64 = shares.iter().sum();
            self.try_mixture(shares.iter().map(|share| share / total).zip(&trail[1..]));
        }
        let (now, mut stride) = (self.clone(), 0.5);
        while stride < 1e3 && self.try_mixture([(1.0 + stride, &now), (-stride, earlier)]) {
            stride *= 2.0;
        }
    }

    fn objective(&self) -> f64 {
        let values =
            self.shortfalls.iter().zip(&self.problem.signs).map(|(shortfall, sign)| sign * (1.0 - shortfall));
        self.problem.objective(&self.weights[..self.columns.n_columns], values)
    }
}

pub(super) fn solve(problem: &Problem<'_>, columns: &Columns) -> Result<Line> {
    let (n, d, settings) = (problem.signs.len(), columns.n_columns, problem.settings);
    let cost_scale = problem.costs.iter().sum::<f64>().min(1.0);
    let mut descent =
        Descent { problem, columns, weights: vec![0.0; d + 1], shortfalls: vec![1.0; n], cost_scale };
    let all = 0..d + usize::from(settings.intercept);
    let (mut rng, pass) = (problem.context.rng(0), (columns.n_values + n).max(LEAST_VALUES_PER_PASS));
    let (mut active, mut work, mut history): (Vec<usize>, _, _) = (all.clone().collect(), 0, Vec::new());
    let (mut sweeps, mut trail, mut earlier) = (0usize, vec![descent.clone()], descent.clone());
    let stop = loop {
        problem.context.progress("pass", work / pass, settings.max_iter, history.last().copied())?;
        let (whole, mut worst) = (active.len() == all.len(), 0.0f64);
        active.retain(|&j| {
            let violation = descent.step(j);
            (worst, work) = (worst.max(violation), work + columns.get(j).len() + 1);
            violation > -0.1
        });
        sweeps += 1;
        if whole && worst <= settings.tol {
            break StopReason::Converged;
        } else if work / pass >= settings.max_iter {
            break StopReason::IterationLimit;
        }
        trail.push(descent.clone());
        if worst <= settings.tol || trail.len() > CYCLE {
            descent.extrapolate(&trail, &earlier);
            earlier = std::mem::replace(&mut trail, vec![descent.clone()]).swap_remove(0);
            active = all.clone().collect();
            active.shuffle(&mut rng);
        }
        if sweeps.is_power_of_two() {
            history.push(descent.objective());
        }
    };
    history.push(descent.objective());
    let Descent { mut weights, shortfalls, .. } = descent;
    let bias = weights.remove(d);
    let alphas = shortfalls
        .iter()
        .zip(problem.costs)
        .map(|(shortfall, cost)| 2.0 * cost * shortfall.max(0.0))
        .collect();
    Ok(Line {
        weights,
        bias,
        alphas,
        report: FitReport::new(stop, work.div_ceil(pass).min(settings.max_iter), history),
    })
}
