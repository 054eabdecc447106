//! The rounds: choosing working sets, shrinking, and the test of optimality.

use ml_core::internal::linalg::SimdFloat;
use ml_core::{Error, Result, StopReason};

use super::columns::Columns;
use super::gram::GramMatrix;
use super::pairs::WorkingSet;
use super::rows::{Change, Kernels};
use super::{Problem, ProgressFn, SmoSettings, Solution, Term, Variable};
use crate::evaluator::overflow;

/// A round ends when its working set's violation has fallen to this fraction of the whole problem's.
const ROUND_REDUCTION: f64 = 0.1;
const STEPS_PER_VARIABLE: usize = 20;
/// A hard margin narrower than this fraction of the rows' radius in feature space is lost in rounding.
const MIN_MARGIN: f64 = 1e-6;

/// Variables set aside by one shrinking, with what it takes to bring their gradient up to date.
struct ShrunkSet {
    variables: Vec<usize>,
    gradient: Vec<f64>,
    /// The variables that stayed active, with their coefficients at the time.
    stayed: Vec<(usize, f64)>,
}

struct Solver<'a, T> {
    settings: SmoSettings,
    tol: f64,
    epsilon: f64,
    progress: ProgressFn<'a>,
    variables: Vec<Variable>,
    /// The sorted indices of the variables that are not shrunk. Positions below refer to this list.
    active: Vec<usize>,
    gradient: Vec<f64>,
    /// What each one's up and down slope add to its gradient.
    offsets: Vec<[f64; 2]>,
    columns: Columns<'a, T>,
    shrunk: Vec<ShrunkSet>,
    /// The positions of the working set, newest first.
    working: Vec<usize>,
    block: Vec<T>,
    /// The largest k(x, x) seen so far.
    squared_radius: f64,
    steps: usize,
    objective: f64,
}

fn offsets_of(variable: &Variable, epsilon: f64) -> [f64; 2] {
    [variable.up_offset(epsilon), variable.down_offset(epsilon)]
}

pub(super) fn solve<T: SimdFloat>(problem: Problem<'_>, progress: ProgressFn<'_>) -> Result<Solution> {
    let Problem { training, evaluator, settings, tol, cache_bytes, variables, epsilon, parallel } = problem;
    let kernels = Kernels { training, evaluator, parallel };
    let rows: Vec<usize> = variables.iter().map(|v| v.row).collect();
    let report = || progress(0, settings.step_limit(variables.len()), 0.0);
    let gram = GramMatrix::if_worthwhile(kernels, rows, cache_bytes, report)?;
    let solver = Solver::<T> {
        settings,
        tol,
        epsilon,
        progress,
        active: (0..variables.len()).collect(),
        gradient: variables.iter().map(|v| v.target).collect(),
        offsets: variables.iter().map(|v| offsets_of(v, epsilon)).collect(),
        variables,
        columns: Columns::new(kernels, gram.as_ref(), cache_bytes),
        shrunk: Vec::new(),
        working: Vec::new(),
        block: Vec::new(),
        squared_radius: 0.0,
        steps: 0,
        objective: 0.0,
    };
    solver.run()
}

impl<T: SimdFloat> Solver<'_, T> {
    fn run(mut self) -> Result<Solution> {
        let tol = self.tol;
        let limit = self.settings.step_limit(self.variables.len());
        let hard = self.variables.iter().any(|v| v.upper.is_infinite());
        self.start()?;
        let mut history = Vec::new();
        let mut rounds = 0usize;
        let mut rechecked = false;
        let mut stalled = false;
        let stop = loop {
            let (max_up, min_down) = self.extremes()?;
            let stop = if max_up - min_down <= tol {
                Some(StopReason::Converged)
            } else if self.steps >= limit {
                Some(StopReason::IterationLimit)
            } else {
                stalled.then_some(StopReason::Stalled)
            };
            // Shrunk variables get one early look, so that the last digits are not won on the wrong problem.
            let nearly_done = !rechecked && max_up - min_down <= 10.0 * tol;
            rechecked |= nearly_done;
            if (stop.is_some() || nearly_done) && !self.shrunk.is_empty() {
                self.unshrink()?;
                stalled = false;
                continue;
            }
            if let Some(stop) = stop {
                break stop;
            }
            self.report()?;
            if self.settings.shrinking && !hard {
                self.shrink(max_up, min_down);
            }
            self.select_working_set(max_up, min_down);
            stalled =
                !self.optimise((ROUND_REDUCTION * (max_up - min_down)).max(0.5 * tol), limit - self.steps)?;
            if hard {
                self.rescale()?;
            }
            rounds += 1;
            if rounds.is_multiple_of((rounds / 64).next_power_of_two()) {
                history.push(self.objective);
            }
        };
        if hard && stop != StopReason::Converged {
            return Err(Error::data(format!(
                "no hard margin was found in {} steps, so the classes may not be separable; use a finite `c` or raise `max_iter`",
                self.steps
            )));
        }
        self.solution(stop, history)
    }

    fn report(&self) -> Result<()> {
        (self.progress)(self.steps, self.settings.step_limit(self.variables.len()), self.objective)
    }

    fn rows(&self, variables: &[usize]) -> Vec<usize> {
        variables.iter().map(|&v| self.variables[v].row).collect()
    }

    fn working_size(&self) -> usize {
        if self.variables.len() <= 4096 { 128 } else { 512 }
    }

    fn start(&mut self) -> Result<()> {
        let zeros = self.active.iter().map(|&v| (v, 0.0));
        let mut gradient = std::mem::take(&mut self.gradient);
        self.update_gradient(zeros, &self.active, &mut gradient)?;
        self.gradient = gradient;
        self.objective = self.objectives().1;
        self.columns.reset(&self.rows(&self.active));
        Ok(())
    }

    /// Updates the `gradient` of `variables` for all that the coefficients have moved since they were as in `then`.
    fn update_gradient(
        &self,
        then: impl Iterator<Item = (usize, f64)>,
        variables: &[usize],
        gradient: &mut [f64],
    ) -> Result<()> {
        let moved = then.map(|(v, beta)| (self.variables[v], beta)).filter(|(now, beta)| now.beta != *beta);
        let changes: Vec<Change> =
            moved.map(|(now, beta)| Change { row: now.row, step: now.beta - beta, recurs: false }).collect();
        if changes.is_empty() {
            return Ok(());
        }
        let mut columns = self.columns.uncached();
        columns.reset(&self.rows(variables));
        changes.chunks(960).try_for_each(|changes| {
            columns.subtract(changes, gradient);
            self.report()
        })
    }

    /// The up and down slopes of each active variable.
    fn slopes(&self) -> impl Iterator<Item = (f64, f64)> {
        self.gradient.iter().zip(&self.offsets).map(|(g, [up, down])| (g + up, g + down))
    }

    fn refresh_offsets(&mut self) {
        self.offsets = self.active.iter().map(|&v| offsets_of(&self.variables[v], self.epsilon)).collect();
    }

    /// The highest up slope and the lowest down slope.
    fn extremes(&self) -> Result<(f64, f64)> {
        if !ml_core::linalg::max_abs(&self.gradient).is_finite() {
            return Err(overflow());
        }
        let start = (f64::NEG_INFINITY, f64::INFINITY);
        // No slope is NaN, so plain comparisons do, and are quicker than `max` and `min`.
        Ok(self.slopes().fold(start, |(max_up, min_down), (up, down)| {
            (if up > max_up { up } else { max_up }, if down < min_down { down } else { min_down })
        }))
    }

    /// Sets aside the variables that belong to no violating pair, if there are enough to be worth repacking the rest.
    fn shrink(&mut self, max_up: f64, min_down: f64) {
        if self.active.len() <= self.working_size() {
            return;
        }
        let idle: Vec<bool> = self.slopes().map(|(up, down)| (up < min_down) & (down > max_up)).collect();
        if 4 * idle.iter().filter(|&&idle| idle).count() < idle.len() {
            return;
        }
        let (gone, kept): (Vec<usize>, Vec<usize>) = (0..idle.len()).partition(|&at| idle[at]);
        let pick = |positions: &[usize]| -> (Vec<usize>, Vec<f64>) {
            positions.iter().map(|&at| (self.active[at], self.gradient[at])).unzip()
        };
        let (variables, gradient) = pick(&gone);
        (self.active, self.gradient) = pick(&kept);
        self.refresh_offsets();
        let stayed = self.active.iter().map(|&v| (v, self.variables[v].beta)).collect();
        self.shrunk.push(ShrunkSet { variables, gradient, stayed });
        self.working = self.working.iter().filter_map(|at| kept.binary_search(at).ok()).collect();
        self.columns.narrow(&kept, &self.rows(&self.active));
    }

    /// Makes every variable active again.
    fn unshrink(&mut self) -> Result<()> {
        self.columns.reset(&[]);
        let mut whole = vec![0.0; self.variables.len()];
        self.active.iter().zip(&self.gradient).for_each(|(&v, &g)| whole[v] = g);
        for ShrunkSet { variables, mut gradient, stayed } in std::mem::take(&mut self.shrunk) {
            self.update_gradient(stayed.into_iter(), &variables, &mut gradient)?;
            variables.iter().zip(gradient).for_each(|(&v, g)| whole[v] = g);
        }
        self.working.iter_mut().for_each(|at| *at = self.active[*at]);
        self.active = (0..whole.len()).collect();
        self.gradient = whole;
        self.refresh_offsets();
        self.columns.reset(&self.rows(&self.active));
        Ok(())
    }

    /// Keeps the newest free variables of the working set, and fills it up with the worst violators on each side.
    fn select_working_set(&mut self, max_up: f64, min_down: f64) {
        let size = self.working_size();
        if self.active.len() <= size {
            self.working = (0..self.active.len()).collect();
            return;
        }
        let is_free = |at: &usize| self.variables[self.active[*at]].is_free();
        let kept: Vec<usize> = self.working.iter().copied().filter(is_free).take(size / 2).collect();
        let mut taken = vec![false; self.active.len()];
        kept.iter().for_each(|&at| taken[at] = true);
        // Without branches: every variable is written, and only a violator is stepped over.
        let mut up_violators = vec![(0.0, 0); self.active.len()];
        let mut down_violators = vec![(0.0, 0); self.active.len()];
        let mut n_up = 0;
        let mut n_down = 0;
        for (at, ((up, down), &is_taken)) in self.slopes().zip(&taken).enumerate() {
            up_violators[n_up] = (-up, at);
            down_violators[n_down] = (down, at);
            n_up += usize::from((up > min_down) & !is_taken);
            n_down += usize::from((down < max_up) & !is_taken);
        }
        up_violators.truncate(n_up);
        down_violators.truncate(n_down);
        let per_side = (size - kept.len()) / 2;
        self.working.clear();
        for mut side in [up_violators, down_violators] {
            let order = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
            if side.len() > per_side {
                side.select_nth_unstable_by(per_side, order);
                side.truncate(per_side);
            }
            side.sort_unstable_by(order);
            self.working.extend(
                side.iter().map(|&(_, at)| at).filter(|&at| !std::mem::replace(&mut taken[at], true)),
            );
        }
        self.working.extend(kept);
    }

    /// Solves the working set to `tolerance`, and says whether any coefficient moved.
    fn optimise(&mut self, tolerance: f64, steps_left: usize) -> Result<bool> {
        let mut variables: Vec<Variable> =
            self.working.iter().map(|&at| self.variables[self.active[at]]).collect();
        let rows: Vec<usize> = variables.iter().map(|v| v.row).collect();
        let stride = self.columns.block(&self.working, &rows, &mut self.block);
        for k in 0..rows.len() {
            let own: f64 = self.block[k * stride + k].into();
            if !(4.0 * own).is_finite() {
                return Err(overflow());
            }
            self.squared_radius = self.squared_radius.max(own);
        }
        let gradient = self.working.iter().map(|&at| self.gradient[at]).collect();
        let set = WorkingSet {
            variables: &mut variables,
            gradient,
            block: &self.block,
            stride,
            epsilon: self.epsilon,
        };
        let (steps, gain) = set.optimise(tolerance, steps_left.min(STEPS_PER_VARIABLE * stride));
        if gain.is_nan() {
            return Err(overflow());
        }
        self.steps += steps;
        self.objective += gain;

        let mut changes = Vec::new();
        for (&at, new) in self.working.iter().zip(variables) {
            let old = std::mem::replace(&mut self.variables[self.active[at]], new);
            self.offsets[at] = offsets_of(&new, self.epsilon);
            if new.beta != old.beta {
                changes.push(Change {
                    row: new.row,
                    step: new.beta - old.beta,
                    recurs: new.is_free() && old.is_free(),
                });
            }
        }
        self.columns.subtract(&changes, &mut self.gradient);
        Ok(!changes.is_empty())
    }

    /// ‖w‖² and the dual objective. Every variable must be active.
    fn objectives(&self) -> (f64, f64) {
        let terms = || self.variables.iter().zip(&self.gradient);
        let squared_norm: f64 = terms().map(|(v, g)| v.beta * (v.target - g)).sum();
        let linear: f64 = terms().map(|(v, _)| v.beta * v.target - self.epsilon * v.beta.abs()).sum();
        (squared_norm, linear - 0.5 * squared_norm)
    }

    /// For a hard margin, scales β to its best length, and fails if that proves the classes inseparable.
    ///
    /// With s = Σ|β|, 2‖w‖/s is the distance between a point in each class's convex hull, so no margin exceeds
    /// ‖w‖/s. If the hulls overlap, the scaling makes s grow geometrically instead of by one step at a time.
    fn rescale(&mut self) -> Result<()> {
        let squared_norm = self.objectives().0;
        let total = self.variables.iter().map(|v| v.beta.abs()).sum::<f64>();
        let widest_margin = squared_norm.sqrt() / total;
        if widest_margin.is_nan() || widest_margin <= MIN_MARGIN * self.squared_radius.sqrt() {
            return Err(Error::data(
                "the classes are not separable with this kernel, so there is no hard margin; use a finite `c`",
            ));
        }
        let factor = total / squared_norm;
        for (v, g) in self.variables.iter_mut().zip(&mut self.gradient) {
            v.beta *= factor;
            *g = v.target - factor * (v.target - *g);
        }
        self.refresh_offsets();
        self.objective = 0.5 * factor * total;
        Ok(())
    }

    fn solution(self, stop: StopReason, mut history: Vec<f64>) -> Result<Solution> {
        // Every bias between the highest up slope and the lowest down slope is optimal. A free variable pins it.
        let on_margin = self.slopes().zip(&self.variables).filter(|(_, v)| v.is_free());
        let (sum, count) = on_margin.fold((0.0, 0.0), |(sum, count), ((up, _), _)| (sum + up, count + 1.0));
        let bias = match self.extremes()? {
            _ if count > 0.0 => sum / count,
            (max_up, min_down) if max_up.is_infinite() => min_down,
            (max_up, min_down) => max_up / 2.0 + min_down / 2.0,
        };
        let (squared_norm, dual) = self.objectives();
        let mut terms = Vec::new();
        let mut primal = 0.5 * squared_norm;
        for (v, g) in self.variables.iter().zip(&self.gradient) {
            let cost = if g - bias > 0.0 { v.upper } else { -v.lower };
            let charged = cost > 0.0 && cost.is_finite();
            let slack = if charged { ((g - bias).abs() - self.epsilon).max(0.0) } else { 0.0 };
            primal += bias * v.beta + if charged { cost * slack } else { 0.0 };
            if v.beta != 0.0 {
                terms.push(Term { row: v.row, beta: v.beta, slack });
            }
        }
        if !(primal + dual + bias).is_finite() {
            return Err(Error::numerical(
                "the objective overflowed; rescale the columns or the target, or lower `c`",
            ));
        }
        history.pop();
        history.push(dual);
        Ok(Solution { terms, bias, squared_norm, primal, dual, stop, steps: self.steps, history })
    }
}
