//! Limited-memory BFGS.

use std::collections::VecDeque;

use super::descent::{Iterate, Stopping, stopping_setters};
use super::newton::InverseHessian;
use super::{Curvature, Minimum, Objective, line_search};
use crate::linalg::{axpy, dot, norm};
use crate::{Context, Result, validate};

/// L-BFGS: a quasi-Newton method that learns curvature from its last few steps, in memory linear in the unknowns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lbfgs {
    stopping: Stopping,
    memory: usize,
}

impl Default for Lbfgs {
    fn default() -> Self {
        Self { stopping: Stopping { tol: 1e-8, max_iter: 1000 }, memory: 10 }
    }
}

impl Lbfgs {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    stopping_setters!(1000);

    /// The number of steps remembered (default 10).
    #[must_use]
    pub fn memory(self, memory: usize) -> Self {
        Self { memory, ..self }
    }

    /// Minimises `objective` from `start`.
    pub fn minimize(&self, objective: &impl Objective, start: &[f64]) -> Result<Minimum> {
        self.minimize_with(objective, start, &Context::new())
    }

    /// As [`minimize`](Self::minimize), reporting each step to the observer of `context`.
    pub fn minimize_with(
        &self,
        objective: &dyn Objective,
        start: &[f64],
        context: &Context<'_>,
    ) -> Result<Minimum> {
        let mut memory = Memory::new(self.memory)?;
        self.stopping.descend(objective, start, context, &mut |at| Ok(memory.step(objective, at)))
    }

    /// As [`minimize_with`](Self::minimize_with), but after every `period` steps the true Hessian replaces what was
    /// learned.
    ///
    /// With `period` near the cost of a Hessian in gradient evaluations, this takes at most about twice as long as
    /// the better of L-BFGS and Newton, and usually less than either.
    pub fn minimize_with_hessians(
        &self,
        objective: &dyn Curvature,
        period: usize,
        start: &[f64],
        context: &Context<'_>,
    ) -> Result<Minimum> {
        validate::at_least("period", period, 1)?;
        let (mut memory, mut steps) = (Memory::new(self.memory)?, 0usize);
        self.stopping.descend(objective, start, context, &mut |at| {
            steps += 1;
            if steps.is_multiple_of(period) {
                memory.base = Some(InverseHessian::at(objective, &at.point)?);
                memory.pairs.clear();
            }
            Ok(memory.step(objective, at))
        })
    }
}

/// A step s, the change y of the gradient over it, and s·y > 0.
struct Pair {
    s: Vec<f64>,
    y: Vec<f64>,
    curvature: f64,
}

struct Memory {
    capacity: usize,
    pairs: VecDeque<Pair>,
    /// What the pairs correct; without it, a multiple of the identity.
    base: Option<InverseHessian>,
}

impl Memory {
    fn new(capacity: usize) -> Result<Self> {
        validate::at_least("memory", capacity, 1)?;
        Ok(Self { capacity, pairs: VecDeque::new(), base: None })
    }

    fn step(&mut self, objective: &dyn Objective, at: &Iterate) -> Option<Iterate> {
        let next = self.search(objective, at).or_else(|| {
            // What was learned may be what misleads: try once more along the gradient.
            let informed = self.base.take().is_some() | !std::mem::take(&mut self.pairs).is_empty();
            informed.then(|| self.search(objective, at)).flatten()
        })?;
        let difference =
            |new: &[f64], old: &[f64]| -> Vec<f64> { new.iter().zip(old).map(|(a, b)| a - b).collect() };
        let (s, y) = (difference(&next.point, &at.point), difference(&next.gradient, &at.gradient));
        let curvature = dot(&s, &y);
        if curvature > f64::EPSILON * norm(&s) * norm(&y) {
            if self.pairs.len() == self.capacity {
                self.pairs.pop_front();
            }
            self.pairs.push_back(Pair { s, y, curvature });
        }
        Some(next)
    }

    fn search(&self, objective: &dyn Objective, at: &Iterate) -> Option<Iterate> {
        let blind = self.pairs.is_empty() && self.base.is_none();
        let first = if blind { 1.0 / norm(&at.gradient) } else { 1.0 };
        line_search::search(objective, at, &self.direction(&at.gradient), first)
    }

    /// −H⁻¹g by the two-loop recursion.
    fn direction(&self, gradient: &[f64]) -> Vec<f64> {
        let mut direction: Vec<f64> = gradient.iter().map(|g| -g).collect();
        let mut shares = Vec::with_capacity(self.pairs.len());
        for pair in self.pairs.iter().rev() {
            let share = dot(&pair.s, &direction) / pair.curvature;
            axpy(-share, &pair.y, &mut direction);
            shares.push(share);
        }
        match (&self.base, self.pairs.back()) {
            (Some(base), _) => base.apply(&mut direction),
            (None, Some(last)) => {
                let scale = last.curvature / dot(&last.y, &last.y);
                direction.iter_mut().for_each(|d| *d *= scale);
            }
            (None, None) => {}
        }
        for (pair, share) in self.pairs.iter().zip(shares.iter().rev()) {
            axpy(share - dot(&pair.y, &direction) / pair.curvature, &pair.s, &mut direction);
        }
        direction
    }
}
