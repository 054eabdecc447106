//! What L-BFGS remembers, and the direction that follows from it.

use std::collections::VecDeque;

use super::descent::Iterate;
use super::newton::InverseHessian;
use super::{Objective, line_search};
use crate::linalg::{axpy, dot, norm};
use crate::{Result, validate};

/// A step s, the change y of the gradient over it, and s·y > 0.
struct Pair {
    s: Vec<f64>,
    y: Vec<f64>,
    curvature: f64,
}

pub(super) struct Memory {
    capacity: usize,
    pairs: VecDeque<Pair>,
    /// What the pairs correct; without it, a multiple of the identity.
    base: Option<InverseHessian>,
}

pub(super) fn difference(new: &[f64], old: &[f64]) -> Vec<f64> {
    new.iter().zip(old).map(|(new, old)| new - old).collect()
}

impl Memory {
    pub(super) fn new(capacity: usize) -> Result<Self> {
        validate::at_least("memory", capacity, 1)?;
        Ok(Self { capacity, pairs: VecDeque::new(), base: None })
    }

    pub(super) fn restart_from(&mut self, base: InverseHessian) {
        self.base = Some(base);
        self.pairs.clear();
    }

    /// Forgets everything, and says whether there was anything.
    pub(super) fn forget(&mut self) -> bool {
        self.base.take().is_some() | !std::mem::take(&mut self.pairs).is_empty()
    }

    pub(super) fn remember(&mut self, s: Vec<f64>, y: Vec<f64>) {
        let curvature = dot(&s, &y);
        if curvature > f64::EPSILON * norm(&s) * norm(&y) {
            if self.pairs.len() == self.capacity {
                self.pairs.pop_front();
            }
            self.pairs.push_back(Pair { s, y, curvature });
        }
    }

    /// What is known about the unknowns at the indices `free` alone.
    pub(super) fn restricted(&self, free: &[usize]) -> Self {
        let mut part = Self { capacity: self.capacity, pairs: VecDeque::new(), base: None };
        let take = |vector: &[f64]| free.iter().map(|&j| vector[j]).collect();
        self.pairs.iter().for_each(|pair| part.remember(take(&pair.s), take(&pair.y)));
        part
    }

    pub(super) fn step(&mut self, objective: &dyn Objective, at: &Iterate) -> Option<Iterate> {
        let search = |memory: &Self| line_search::search(objective, at, &memory.direction(&at.gradient), 1.0);
        // What was learned may be what misleads: then try once more along the gradient.
        let next = search(self).or_else(|| self.forget().then(|| search(self)).flatten())?;
        self.remember(difference(&next.point, &at.point), difference(&next.gradient, &at.gradient));
        Some(next)
    }

    /// −H⁻¹g by the two-loop recursion; with nothing learned, −g at unit length.
    pub(super) fn direction(&self, gradient: &[f64]) -> Vec<f64> {
        let mut direction: Vec<f64> = gradient.iter().map(|g| -g).collect();
        let mut shares = Vec::with_capacity(self.pairs.len());
        for pair in self.pairs.iter().rev() {
            let share = dot(&pair.s, &direction) / pair.curvature;
            axpy(-share, &pair.y, &mut direction);
            shares.push(share);
        }
        if let Some(base) = &self.base {
            base.apply(&mut direction);
        } else {
            let scale = self
                .pairs
                .back()
                .map_or_else(|| 1.0 / norm(gradient), |last| last.curvature / dot(&last.y, &last.y));
            direction.iter_mut().for_each(|d| *d *= scale);
        }
        for (pair, share) in self.pairs.iter().zip(shares.iter().rev()) {
            axpy(share - dot(&pair.y, &direction) / pair.curvature, &pair.s, &mut direction);
        }
        direction
    }
}
