//! The loss of one block of scores, with its derivatives.
//!
//! One column of scores stands for two classes, and otherwise there is a column per class.

use ml_core::internal::linalg::{Block, exp, ln, sigmoid_in_place, vectorize};
use ml_core::linalg::{softmax_in_place, sum};

use super::Loss;
use crate::family::terms::binomial;

/// The classes and weights of a block's rows.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) codes: &'a [u32],
    pub(super) weights: &'a [f64],
}

/// Returns the weighted loss, and replaces each score by the loss's derivative in it.
pub(super) fn to_derivatives(loss: Loss, scores: &mut Block, rows: Rows) -> f64 {
    if loss == Loss::SquaredError {
        return squared_error(scores, rows);
    }
    let mut losses = [0.0; Block::ROWS];
    let losses = &mut losses[..rows.codes.len()];
    if scores.n_columns() == 1 {
        binary(scores.column_mut(0), rows, losses);
        return sum(losses);
    }
    rows.codes.iter().enumerate().for_each(|(i, &code)| losses[i] = scores.column(code as usize)[i]);
    softmax(scores, rows.weights, losses);
    rows.codes
        .iter()
        .enumerate()
        .for_each(|(i, &code)| scores.column_mut(code as usize)[i] -= rows.weights[i]);
    sum(losses)
}

fn squared_error(scores: &mut Block, rows: Rows) -> f64 {
    let mut total = 0.0;
    if scores.n_columns() == 1 {
        sigmoid_in_place(scores.column_mut(0));
        for (p, (&code, weight)) in scores.column_mut(0).iter_mut().zip(rows.codes.iter().zip(rows.weights)) {
            let error = *p - f64::from(code);
            total += weight * error * error / 2.0;
            *p *= weight * error * (1.0 - *p);
        }
        return total;
    }
    let mut p = vec![0.0; scores.n_columns()];
    for (i, (&code, weight)) in rows.codes.iter().zip(rows.weights).enumerate() {
        p.iter_mut().enumerate().for_each(|(k, p)| *p = scores.column(k)[i]);
        softmax_in_place(&mut p);
        let error = |k: usize| p[k] - f64::from(k == code as usize);
        let shared: f64 = (0..p.len()).map(|k| p[k] * error(k)).sum();
        total += weight * (0..p.len()).map(|k| error(k).powi(2)).sum::<f64>() / 2.0;
        (0..p.len()).for_each(|k| scores.column_mut(k)[i] = weight * p[k] * (error(k) - shared));
    }
    total
}

fn binary(scores: &mut [f64], rows: Rows, losses: &mut [f64]) {
    vectorize(
        #[inline(always)]
        || {
            for ((score, loss), (&code, weight)) in
                scores.iter_mut().zip(losses).zip(rows.codes.iter().zip(rows.weights))
            {
                let terms = binomial(if code == 0 { 0.0 } else { 1.0 }, *score);
                *loss = weight * terms.loss;
                *score = weight * terms.gradient;
            }
        },
    );
}

/// Replaces each score by weight · probability, and each row's `own` score by weight · (ln Σ exp − own).
fn softmax(scores: &mut Block, weights: &[f64], own: &mut [f64]) {
    vectorize(
        #[inline(always)]
        || {
            let mut tops = [f64::NEG_INFINITY; Block::ROWS];
            let mut totals = [0.0; Block::ROWS];
            for k in 0..scores.n_columns() {
                for (top, &score) in tops.iter_mut().zip(scores.column(k)) {
                    *top = if score > *top { score } else { *top };
                }
            }
            for k in 0..scores.n_columns() {
                for ((score, top), total) in scores.column_mut(k).iter_mut().zip(&tops).zip(&mut totals) {
                    *score = exp(*score - top);
                    *total += *score;
                }
            }
            for ((own, weight), (top, total)) in own.iter_mut().zip(weights).zip(tops.iter().zip(&mut totals))
            {
                *own = weight * (top - *own + ln(*total));
                *total = weight / *total;
            }
            for k in 0..scores.n_columns() {
                for (score, factor) in scores.column_mut(k).iter_mut().zip(&totals) {
                    *score *= factor;
                }
            }
        },
    );
}

/// Calls `visit` with each row's second derivative of the weighted loss in scores k and l, for every l ≤ k in turn.
pub(super) fn curvatures(scores: &mut Block, weights: &[f64], mut visit: impl FnMut(&[f64])) {
    let mut values = [0.0; Block::ROWS];
    let values = &mut values[..weights.len()];
    if scores.n_columns() == 1 {
        vectorize(
            #[inline(always)]
            || {
                for ((value, score), weight) in values.iter_mut().zip(scores.column(0)).zip(weights) {
                    *value = weight * binomial(0.0, *score).curvature;
                }
            },
        );
        return visit(values);
    }
    softmax(scores, &[1.0; Block::ROWS], values);
    for k in 0..scores.n_columns() {
        for l in 0..=k {
            let same = f64::from(k == l);
            let pairs = scores.column(k).iter().zip(scores.column(l));
            values
                .iter_mut()
                .zip(pairs)
                .zip(weights)
                .for_each(|((value, (p, q)), weight)| *value = weight * p * (same - q));
            visit(values);
        }
    }
}
