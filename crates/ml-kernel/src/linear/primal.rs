//! Primal coordinate descent for the squared hinge with the L1 penalty.
//!
//! Each weight takes a soft-thresholded Newton step, halved until the objective falls enough. Every few sweeps,
//! extrapolation jumps along the valleys that collinear columns make.
//!
//! The step is the CDN method of Yuan, Chang, Hsieh and Lin (2010), "A comparison of optimization methods and software
//! for large-scale L1-regularized linear classification". The extrapolation is from Bertrand and Massias (2021),
//! "Anderson acceleration of coordinate descent".

use ml_core::internal::linalg::RowStore;
use ml_core::linalg::{Cholesky, axpy, dot};
use ml_core::rand::seq::SliceRandom;
use ml_core::{FitReport, Matrix, Result, SparseColumns, StopReason};

use super::{Hyperplane, Problem};

/// The fraction of the predicted decrease that a step must achieve.
const SUFFICIENT_DECREASE: f64 = 0.01;
/// The number of sweeps in one order, from which an extrapolation is made.
const CYCLE: usize = 8;
/// Small problems are cheap, and may have as much work per pass as one of this many values.
const MIN_VALUES_PER_PASS: usize = 100_000;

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
        let x = rows.features()?;
        let n = rows.n_rows();
        let n_columns = rows.n_columns();
        let mut dense = Matrix::default();
        if !rows.is_sparse() {
            dense = Matrix::zeros(n_columns, n);
            x.read_columns(0..n, 0..n_columns, dense.as_mut_slice(), n);
        }
        let every_row = (0..n as u32).collect();
        let ones = vec![1.0; n];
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
        let column = self.columns.get(j);
        let w = self.weights[j];
        let strength = if j < self.columns.n_columns { 1.0 } else { 0.0 };
        let mut slope = 0.0;
        let mut curvature = 0.0;
        let mut max_curvature = 0.0;
        for (i, x) in column.clone() {
            let weighted = 2.0 * costs[i] * x;
            let charged = if self.shortfalls[i] > 0.0 { weighted } else { 0.0 };
            slope -= charged * signs[i] * self.shortfalls[i];
            curvature += charged * x;
            max_curvature += weighted * x;
        }
        let violation = if w == 0.0 { slope.abs() - strength } else { (slope + strength.copysign(w)).abs() };
        // In these units it does not depend on the column's own. It is about the root of what a step would gain.
        let violation =
            if violation > 0.0 { violation / (max_curvature * self.cost_scale).sqrt() } else { violation };
        if violation <= 0.1 * settings.tol {
            return violation;
        }
        let curvature = f64::max(curvature, 1e-9 * max_curvature);
        let unpenalised = w - slope / curvature;
        let mut step = (unpenalised.abs() - strength / curvature).max(0.0).copysign(unpenalised) - w;
        for _ in 0..40 {
            let penalty = strength * ((w + step).abs() - w.abs());
            let enough = SUFFICIENT_DECREASE * (slope * step + penalty);
            let loss_change = |(i, x): (usize, f64)| {
                let old = self.shortfalls[i].max(0.0);
                let new = (self.shortfalls[i] - step * signs[i] * x).max(0.0);
                costs[i] * (new - old) * (new + old)
            };
            // The bound on the curvature often proves the decrease without a pass over the column.
            if step * (slope + 0.5 * step * max_curvature) + penalty <= enough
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

    /// Moves to the combination of `states` with these coefficients, which sum to 1, if that is better.
    fn try_combination<'s>(&mut self, states: impl IntoIterator<Item = (f64, &'s Self)>) -> bool
    where
        Self: 's,
    {
        let weights = vec![0.0; self.weights.len()];
        let shortfalls = vec![0.0; self.shortfalls.len()];
        let mut mixed = Self { weights, shortfalls, ..*self };
        for (coefficient, state) in states {
            axpy(coefficient, &state.weights, &mut mixed.weights);
            axpy(coefficient, &state.shortfalls, &mut mixed.shortfalls);
        }
        let is_better = mixed.objective() < self.objective();
        if is_better {
            *self = mixed;
        }
        is_better
    }

    /// Tries the combination of the `iterates` whose moves cancel best, and then longer and longer strides along
    /// the way from `earlier`: where the loss is flat, the penalty drives a steady drift that does not cancel.
    fn extrapolate(&mut self, iterates: &[Self], earlier: &Self) {
        let difference =
            |pair: &[Self]| pair[1].shortfalls.iter().zip(&pair[0].shortfalls).map(|(b, a)| b - a).collect();
        let moves: Vec<Vec<f64>> = iterates.windows(2).map(difference).collect();
        let gram = Matrix::from_fn(moves.len(), moves.len(), |a, b| dot(&moves[a], &moves[b]));
        if let Some(factor) = Cholesky::shifted(&gram, 1e-10 * gram[(0, 0)]) {
            let mut coefficients = vec![1.0; moves.len()];
            factor.solve_in_place(&mut coefficients);
            let total: f64 = coefficients.iter().sum();
            self.try_combination(
                coefficients.iter().map(|coefficient| coefficient / total).zip(&iterates[1..]),
            );
        }
        let now = self.clone();
        let mut stride = 0.5;
        while stride < 1e3 && self.try_combination([(1.0 + stride, &now), (-stride, earlier)]) {
            stride *= 2.0;
        }
        // A combination magnifies the rounding that lies between the weights and the shortfalls, and the next would again.
        self.shortfalls.fill(1.0);
        for (j, &weight) in self.weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            self.columns.get(j).for_each(|(i, x)| self.shortfalls[i] -= weight * self.problem.signs[i] * x);
        }
    }

    fn objective(&self) -> f64 {
        let values =
            self.shortfalls.iter().zip(&self.problem.signs).map(|(shortfall, sign)| sign * (1.0 - shortfall));
        self.problem.objective(&self.weights[..self.columns.n_columns], values)
    }
}

pub(super) fn solve(problem: &Problem<'_>, columns: &Columns) -> Result<Hyperplane> {
    let n = problem.signs.len();
    let d = columns.n_columns;
    let settings = problem.settings;
    let cost_scale = problem.costs.iter().sum::<f64>().min(1.0);
    let mut descent =
        Descent { problem, columns, weights: vec![0.0; d + 1], shortfalls: vec![1.0; n], cost_scale };
    let all = 0..d + usize::from(settings.intercept);
    let mut rng = problem.context.rng(0);
    let pass = (columns.n_values + n).max(MIN_VALUES_PER_PASS);
    let mut active: Vec<usize> = all.clone().collect();
    let mut work = 0;
    let mut history = Vec::new();
    let mut sweeps = 0usize;
    let mut iterates = vec![descent.clone()];
    let mut earlier = descent.clone();
    let stop = loop {
        problem.context.progress("pass", work / pass, settings.max_iter, history.last().copied())?;
        let whole = active.len() == all.len();
        let mut worst = 0.0f64;
        active.retain(|&j| {
            let violation = descent.step(j);
            worst = worst.max(violation);
            work += columns.get(j).len() + 1;
            violation > -0.1
        });
        sweeps += 1;
        if whole && worst <= settings.tol {
            break StopReason::Converged;
        } else if work / pass >= settings.max_iter {
            break StopReason::IterationLimit;
        }
        iterates.push(descent.clone());
        if worst <= settings.tol || iterates.len() > CYCLE {
            descent.extrapolate(&iterates, &earlier);
            earlier = std::mem::replace(&mut iterates, vec![descent.clone()]).swap_remove(0);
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
    Ok(Hyperplane {
        weights,
        bias,
        alphas,
        report: FitReport::new(stop, work.div_ceil(pass).min(settings.max_iter), history),
    })
}
