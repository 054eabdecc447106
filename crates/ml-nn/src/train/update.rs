//! The optimisers' update rules.
//!
//! Momentum: Sutskever, Martens, Dahl and Hinton (2013), "On the importance of initialization and momentum in deep
//! learning". RPROP: Riedmiller and Braun (1993), "A direct adaptive method for faster backpropagation learning". Adam:
//! Kingma and Ba (2015), "Adam: a method for stochastic optimization".

use ml_core::internal::linalg::vectorize;

use crate::engine::Real;
use crate::{Mlp, Optimizer};

/// One step's constants.
#[derive(Clone, Copy)]
pub(super) struct Update<T> {
    optimizer: Optimizer,
    rate: T,
    momentum: T,
    betas: [f64; 2],
}

impl<T: Real> Update<T> {
    /// Step number `step`, counted from 1.
    pub(super) fn new(settings: &Mlp, rate: f64, step: u64) -> Self {
        let optimizer = settings.optimizer;
        let betas = [settings.beta1, settings.beta2];
        let unbiased = |beta: f64| 1.0 - beta.powf(step as f64);
        let correction =
            if optimizer == Optimizer::Adam { unbiased(betas[1]).sqrt() / unbiased(betas[0]) } else { 1.0 };
        Self { optimizer, rate: T::of(rate * correction), momentum: T::of(settings.momentum), betas }
    }

    /// Moves `weights`. `first` is the velocity, Adam's mean or RPROP's last sign; `second` is Adam's mean square or
    /// RPROP's step. Both start at 0.
    pub(super) fn apply(self, weights: &mut [T], gradient: &[T], first: &mut [T], second: &mut [T]) {
        let Self { optimizer, rate, momentum, betas } = self;
        let cells = weights.iter_mut().zip(gradient).zip(first).zip(second);
        vectorize(
            #[inline(always)]
            move || match optimizer {
                Optimizer::Sgd => {
                    for (((w, &g), _), _) in cells {
                        *w = (*w - rate * g).flushed();
                    }
                }
                Optimizer::Momentum | Optimizer::Nesterov => {
                    let ahead = optimizer == Optimizer::Nesterov;
                    for (((w, &g), v), _) in cells {
                        *v = (momentum * *v - rate * g).flushed();
                        *w = (*w + if ahead { momentum * *v - rate * g } else { *v }).flushed();
                    }
                }
                Optimizer::Rprop => {
                    for (((w, &g), sign), step) in cells {
                        (*w, *sign, *step) =
                            rprop(*w, g.sign(), *sign, if *step > T::ZERO { *step } else { rate });
                    }
                }
                Optimizer::Lbfgs => unreachable!("it does not step by batches"),
                Optimizer::Adam => {
                    let old = betas.map(T::of);
                    let new = betas.map(|beta| T::of(1.0 - beta));
                    for (((w, &g), m), v) in cells {
                        let g = g.flushed();
                        let mean = old[0] * *m + new[0] * g;
                        let square = old[1] * *v + new[1] * (g * g);
                        (*m, *v) =
                            (mean.flushed(), if square < T::TINY * T::TINY { T::ZERO } else { square });
                        *w = (*w - rate * mean / (square.sqrt() + T::of(1e-8))).flushed();
                    }
                }
            },
        );
    }
}

/// The new weight, remembered sign and step. The last move was −`last` · `step`.
#[inline(always)]
fn rprop<T: Real>(weight: T, sign: T, last: T, step: T) -> (T, T, T) {
    let least = T::of(1e-6);
    let most = T::of(50.0);
    if sign * last < T::ZERO {
        let halved = step * T::of(0.5);
        return (weight + last * step, T::ZERO, if halved < least { least } else { halved });
    }
    let grown = if sign * last > T::ZERO { step * T::of(1.2) } else { step };
    let step = if grown > most { most } else { grown };
    (weight - sign * step, sign, step)
}

/// Adds the gradient of ½ `l2` · Σ W² + `l1` · Σ |W|.
pub(super) fn add_penalty<T: Real>(gradient: &mut [T], weights: &[T], [l2, l1]: [T; 2]) {
    vectorize(
        #[inline(always)]
        move || {
            for (g, &w) in gradient.iter_mut().zip(weights) {
                *g = *g + l2 * w + l1 * w.sign();
            }
        },
    );
}
