//! L-BFGS with an L1 penalty.
//!
//! While no unknown changes sign the penalty is linear, so each step is a quasi-Newton step in the unknowns that are
//! free to move, cut off at 0 for those that would cross it.

use std::cell::RefCell;

use super::descent::{Iterate, Stopping};
use super::line_search::{DECREASE, NOISE, TRIALS};
use super::memory::{Memory, difference};
use super::{Minimum, Objective};
use crate::linalg::dot;
use crate::{Context, Result};

/// The penalised objective, whose gradient is the smallest subgradient.
struct Penalised<'a> {
    smooth: &'a dyn Objective,
    penalties: &'a [f64],
    /// The smooth part's gradient at the last point evaluated.
    smooth_gradient: RefCell<Vec<f64>>,
}

impl Objective for Penalised<'_> {
    fn evaluate(&self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let mut value = self.smooth.evaluate(x, gradient);
        gradient.clone_into(&mut self.smooth_gradient.borrow_mut());
        for ((slope, &x), &penalty) in gradient.iter_mut().zip(x).zip(self.penalties) {
            value += penalty * x.abs();
            *slope += if x == 0.0 { -slope.clamp(-penalty, penalty) } else { penalty.copysign(x) };
        }
        value
    }
}

pub(super) fn minimize(
    stopping: Stopping,
    mut memory: Memory,
    smooth: &dyn Objective,
    penalties: &[f64],
    start: &[f64],
    context: &Context,
) -> Result<Minimum> {
    let objective = Penalised { smooth, penalties, smooth_gradient: RefCell::default() };
    stopping.descend(&objective, start, context, &mut |at| {
        let before = objective.smooth_gradient.take();
        let next = search(&objective, &memory, at)
            .or_else(|| memory.forget().then(|| search(&objective, &memory, at)).flatten());
        if let Some(next) = &next {
            memory.remember(
                difference(&next.point, &at.point),
                difference(&objective.smooth_gradient.borrow(), &before),
            );
        }
        Ok(next)
    })
}

fn search(objective: &Penalised, memory: &Memory, at: &Iterate) -> Option<Iterate> {
    let Iterate { point, gradient, .. } = at;
    let free: Vec<usize> = (0..point.len()).filter(|&j| point[j] != 0.0 || gradient[j] != 0.0).collect();
    let direction =
        memory.restricted(&free).direction(&free.iter().map(|&j| gradient[j]).collect::<Vec<_>>());
    let mut length = 1.0;
    for _ in 0..TRIALS {
        let mut moved = point.clone();
        for (&j, step) in free.iter().zip(&direction) {
            let (side, target) =
                (if point[j] == 0.0 { -gradient[j] } else { point[j] }, point[j] + length * step);
            moved[j] =
                if objective.penalties[j] == 0.0 || target * side.signum() > 0.0 { target } else { 0.0 };
        }
        if moved == *point {
            break;
        }
        let step = difference(&moved, point);
        let (slope, trial) = (dot(gradient, &step), Iterate::at(objective, moved));
        let rise = trial.value - at.value;
        let level = rise.abs() <= NOISE * at.value.abs() && dot(&trial.gradient, &step) <= -0.8 * slope;
        if trial.is_finite() && slope < 0.0 && (rise <= DECREASE * slope || level) {
            return Some(trial);
        }
        length /= 2.0;
    }
    None
}
