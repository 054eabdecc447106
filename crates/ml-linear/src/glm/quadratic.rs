//! One step of iteratively reweighted least squares: the minimum of the deviance's quadratic model plus the penalty.
//!
//! Under an L1 penalty it is coordinate descent on the Gram matrix, as in Friedman, Hastie and Tibshirani (2010),
//! "Regularization paths for generalized linear models via coordinate descent", section 2.2. No row is read again.

use ml_core::Matrix;
use ml_core::linalg::{Cholesky, axpy};

use super::problem::Unknowns;

/// Sweeps between two exact solutions on the unknowns that are not 0, and the most of those.
const SWEEPS: usize = 25;
const MAX_ROUNDS: usize = 200;
/// The descent ends when a sweep's greatest gain is this fraction of the first's.
const RELATIVE_GAIN: f64 = 1e-8;

/// A change of the free unknowns.
pub(super) struct Step {
    pub(super) changes: Vec<f64>,
    /// The rate at which the objective falls along it. Without an L1 penalty, the square of Newton's decrement.
    pub(super) descent: f64,
    /// Whether it is the minimum of the model.
    pub(super) is_optimal: bool,
}

/// A positive semidefinite system, scaled to a unit diagonal and shifted as little as lets it be factored.
struct System {
    factor: Cholesky,
    scale: Vec<f64>,
}

impl System {
    fn new(matrix: &Matrix, chosen: &[usize]) -> Option<Self> {
        let scale =
            Vec::from_iter(chosen.iter().map(|&j| matrix[(j, j)].max(f64::MIN_POSITIVE).sqrt().recip()));
        let entry = |a: usize, b: usize| matrix[(chosen[a], chosen[b])] * scale[a] * scale[b];
        let scaled = Matrix::from_fn(chosen.len(), chosen.len(), entry);
        let factor =
            [0.0, 1e-11, 1e-8, 1e-4].into_iter().find_map(|shift| Cholesky::shifted(&scaled, shift))?;
        Some(Self { factor, scale })
    }

    /// The step against `gradient`.
    fn step(&self, gradient: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut step = Vec::from_iter(gradient.zip(&self.scale).map(|(slope, scale)| -slope * scale));
        self.factor.solve_in_place(&mut step);
        step.iter_mut().zip(&self.scale).for_each(|(change, scale)| *change *= scale);
        step
    }
}

/// The curvature of the objective in the free unknowns. It may serve for several steps.
pub(super) struct Quadratic<'a> {
    unknowns: &'a Unknowns,
    hessian: Matrix,
    /// `None` under an L1 penalty.
    system: Option<System>,
}

impl<'a> Quadratic<'a> {
    /// From the deviance's `hessian`. `None` if that is not finite.
    pub(super) fn new(mut hessian: Matrix, unknowns: &'a Unknowns) -> Option<Self> {
        unknowns.ridge.iter().enumerate().for_each(|(k, ridge)| hessian[(k, k)] += ridge);
        if unknowns.lasso.iter().any(|&factor| factor > 0.0) {
            return hessian.is_finite().then_some(Self { unknowns, hessian, system: None });
        }
        let system = Some(System::new(&hessian, &Vec::from_iter(0..hessian.n_rows()))?);
        Some(Self { unknowns, hessian, system })
    }

    /// From `point`, where the deviance has this `gradient`. A gain below `negligible` need not be pursued.
    pub(super) fn step(&self, point: &[f64], gradient: &[f64], negligible: f64) -> Step {
        let Unknowns { free, lasso, ridge } = self.unknowns;
        let start = Vec::from_iter(free.iter().map(|&j| point[j]));
        let slopes = Vec::from_iter(free.iter().zip(ridge).map(|(&j, ridge)| gradient[j] + ridge * point[j]));
        let (changes, is_optimal) = match &self.system {
            Some(system) => (system.step(slopes.iter().copied()), true),
            None => {
                let mut descent = Descent { quadratic: self, values: start.clone(), slopes: slopes.clone() };
                let is_optimal = descent.run(negligible);
                (descent.values.iter().zip(&start).map(|(end, start)| end - start).collect(), is_optimal)
            }
        };
        let rise =
            |k: usize| slopes[k] * changes[k] + lasso[k] * ((start[k] + changes[k]).abs() - start[k].abs());
        let descent = -(0..free.len()).map(rise).sum::<f64>();
        Step { changes, descent, is_optimal }
    }
}

/// Coordinate descent in progress.
struct Descent<'a> {
    quadratic: &'a Quadratic<'a>,
    values: Vec<f64>,
    /// Of the model's smooth part, at the `values`.
    slopes: Vec<f64>,
}

impl Descent<'_> {
    /// Returns whether the optimality conditions were met.
    fn run(&mut self, negligible: f64) -> bool {
        let enough = negligible.max(RELATIVE_GAIN * self.sweep());
        for _ in 0..MAX_ROUNDS {
            if (0..SWEEPS).any(|_| self.sweep() <= enough) {
                return true;
            }
            self.solve_on_support();
        }
        false
    }

    fn set(&mut self, k: usize, value: f64) {
        if value != self.values[k] {
            axpy(value - self.values[k], self.quadratic.hessian.row(k), &mut self.slopes);
            self.values[k] = value;
        }
    }

    /// Minimises in each unknown in turn, and returns the greatest curvature times squared change.
    fn sweep(&mut self) -> f64 {
        let Quadratic { unknowns, hessian, .. } = self.quadratic;
        let mut greatest: f64 = 0.0;
        for k in (0..self.values.len()).filter(|&k| hessian[(k, k)] > 0.0) {
            let curvature = hessian[(k, k)];
            let pull = curvature * self.values[k] - self.slopes[k];
            let excess = pull.abs() - unknowns.lasso[k];
            let value = if excess > 0.0 { excess.copysign(pull) / curvature } else { 0.0 };
            greatest = greatest.max(curvature * (value - self.values[k]).powi(2));
            self.set(k, value);
        }
        greatest
    }

    /// Moves towards the minimum for the present signs, until an unknown reaches 0. Sweeps alone would crawl where columns are
    /// nearly dependent, as the levels of a category and the intercept are.
    fn solve_on_support(&mut self) {
        let Quadratic { unknowns: Unknowns { lasso, .. }, hessian, .. } = self.quadratic;
        let support = Vec::from_iter((0..lasso.len()).filter(|&k| self.values[k] != 0.0 || lasso[k] == 0.0));
        let Some(system) = System::new(hessian, &support) else { return };
        let step = system.step(support.iter().map(|&k| self.slopes[k] + lasso[k].copysign(self.values[k])));
        let to_zero = |(&k, &change): (&usize, &f64)| {
            if lasso[k] > 0.0 && self.values[k] * change < 0.0 {
                -self.values[k] / change
            } else {
                f64::INFINITY
            }
        };
        let reaches = Vec::from_iter(support.iter().zip(&step).map(to_zero));
        let length = reaches.iter().copied().fold(1.0, f64::min);
        for ((&k, change), reach) in support.iter().zip(step).zip(reaches) {
            self.set(k, if reach <= length { 0.0 } else { self.values[k] + length * change });
        }
    }
}
