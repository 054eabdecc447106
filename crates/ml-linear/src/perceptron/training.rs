//! The perceptron's loop.

use ml_core::linalg::{axpy, dot, norm};
use ml_core::rand::seq::SliceRandom;
use ml_core::{Capabilities, Context, Dataset, Fit, FitReport, Matrix, Result, SparseRows, StopReason};

use super::hyperplane::{Hyperplane, Record};
use super::{Keep, NAME, Perceptron};
use crate::linear_map::{LinearMap, overflow};

/// Up to this many values stay in the caches, in whatever order they are visited.
const CACHED_VALUES: usize = 1 << 20;
const PRELOADED_VALUES: usize = 2048;

/// The learner that one-vs-rest runs. `rows` are the features of its data, unless those are sparse.
pub(super) struct TwoClasses<'a> {
    pub(super) settings: &'a Perceptron,
    pub(super) rows: Option<&'a Matrix>,
}

enum Rows<'a> {
    Dense(&'a Matrix),
    Sparse(SparseRows<'a>),
}

/// The rows as y·(x, `constant`), against weights (w, b).
struct Examples<'a> {
    rows: Rows<'a>,
    codes: &'a [u32],
    /// 1 with an intercept, and 0 without.
    constant: f64,
}

impl Examples<'_> {
    fn sign(&self, i: usize) -> f64 {
        2.0 * f64::from(self.codes[i]) - 1.0
    }

    /// Positive if row `i` is on its own side.
    fn agreement(&self, i: usize, weights: &[f64]) -> f64 {
        let d = weights.len() - 1;
        let product = match &self.rows {
            Rows::Dense(rows) => dot(rows.row(i), &weights[..d]),
            Rows::Sparse(rows) => {
                rows.row(i).0.iter().zip(rows.row(i).1).map(|(&j, v)| v * weights[j as usize]).sum()
            }
        };
        self.sign(i) * (product + weights[d])
    }

    fn is_right(&self, i: usize, weights: &[f64]) -> bool {
        self.agreement(i, weights) > 0.0
    }

    fn update(&self, i: usize, weights: &mut [f64]) {
        let (d, sign) = (weights.len() - 1, self.sign(i));
        match &self.rows {
            Rows::Dense(rows) => axpy(sign, rows.row(i), &mut weights[..d]),
            Rows::Sparse(rows) => {
                rows.row(i).0.iter().zip(rows.row(i).1).for_each(|(&j, v)| weights[j as usize] += sign * v)
            }
        }
        weights[d] += sign * self.constant;
    }

    /// Reads a value from each cache line of `rows`. These loads overlap, where those of the training loop would each
    /// wait behind a mispredicted branch.
    fn preload(&self, rows: &[usize]) {
        let Rows::Dense(x) = &self.rows else { return };
        let touch = |&i: &usize| {
            let lines = x.row(i).iter().step_by(8).chain(x.row(i).last());
            lines.fold(u64::from(self.codes[i]), |bits, value| bits ^ value.to_bits())
        };
        std::hint::black_box(rows.iter().map(touch).fold(0, |all, bits| all ^ bits));
    }

    fn length(&self, i: usize) -> f64 {
        match &self.rows {
            Rows::Dense(rows) => norm(rows.row(i)),
            Rows::Sparse(rows) => norm(rows.row(i).1),
        }
        .hypot(self.constant)
    }

    /// The number of rows that are wrong, counted no further than `enough`.
    fn errors(&self, weights: &[f64], enough: usize) -> usize {
        (0..self.codes.len()).filter(|&i| !self.is_right(i, weights)).take(enough).count()
    }
}

struct Pocket {
    keep: Keep,
    weights: Vec<f64>,
    run: usize,
    errors: usize,
}

impl Pocket {
    /// Considers `weights`, whose run of right answers has just ended at `run`.
    fn offer(&mut self, examples: &Examples, weights: &[f64], run: usize) {
        if self.keep == Keep::Last || run <= self.run {
            return;
        }
        if self.keep == Keep::Ratchet {
            let errors = examples.errors(weights, self.errors);
            if errors >= self.errors {
                return;
            }
            self.errors = errors;
        }
        self.weights.copy_from_slice(weights);
        self.run = run;
    }
}

impl Fit for TwoClasses<'_> {
    type Model = Hyperplane;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Hyperplane> {
        let (settings, n, d) = (self.settings, data.n_rows(), data.n_columns());
        let rows = self
            .rows
            .map(Rows::Dense)
            .or(data.features().sparse_rows().map(Rows::Sparse))
            .expect("dense rows are copied beforehand");
        let examples =
            Examples { rows, codes: data.labels()?.codes(), constant: f64::from(settings.intercept) };
        let mut weights = vec![0.0; d + 1];
        let mut pocket = Pocket { keep: settings.keep, weights: weights.clone(), run: 0, errors: n };
        let (mut order, mut rng) = ((0..n).collect::<Vec<usize>>(), context.rng(0));
        let (scattered, batch) =
            (settings.shuffle && n * d > CACHED_VALUES, PRELOADED_VALUES.div_ceil(d + 1));
        let (mut run, mut history) = (0, Vec::new());
        while history.len() < settings.epochs && history.last() != Some(&0.0) {
            if settings.shuffle {
                order.shuffle(&mut rng);
            }
            let mut updates = 0.0;
            for &i in order
                .chunks(batch)
                .inspect(|rows| {
                    if scattered {
                        examples.preload(rows)
                    }
                })
                .flatten()
            {
                if examples.is_right(i, &weights) {
                    run += 1;
                    continue;
                }
                pocket.offer(&examples, &weights, std::mem::take(&mut run));
                examples.update(i, &mut weights);
                updates += 1.0;
            }
            history.push(updates);
            context.progress("epoch", history.len(), settings.epochs, Some(updates))?;
        }
        let converged = history.last() == Some(&0.0);
        if !converged && settings.keep != Keep::Last {
            pocket.offer(&examples, &weights, run);
            weights = pocket.weights;
        }

        let (errors, radius) =
            (examples.errors(&weights, n), (0..n).map(|i| examples.length(i)).fold(0.0, f64::max));
        if !(radius * norm(&weights)).is_finite() {
            return Err(overflow(NAME));
        }
        let least = (0..n).map(|i| examples.agreement(i, &weights)).fold(f64::INFINITY, f64::min);
        let stop = if converged { StopReason::Converged } else { StopReason::IterationLimit };
        let record = Record {
            updates: history.iter().sum::<f64>() as usize,
            errors,
            radius,
            margin: (errors == 0).then(|| least / norm(&weights)),
            report: FitReport::new(stop, history.len(), history),
        };
        let map = LinearMap::new(
            data.features().schema(),
            vec![0.0; d],
            Matrix::new(1, d, weights[..d].to_vec())?,
            vec![weights[d]],
        );
        Ok(Hyperplane::new(map, record))
    }

    fn capabilities(&self) -> Capabilities {
        self.settings.capabilities()
    }
}
