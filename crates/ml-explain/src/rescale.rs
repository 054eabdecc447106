//! Carrying values through a function of the scores, so that they sum to its change from the base to the row.
//!
//! Each value is multiplied by the function's mean slope between the two: the rescale rule of DeepLIFT.

use ml_core::linalg::softmax_in_place;

use crate::attribution::Attribution;

/// A score that moved by less than this fraction of its terms has no secant worth the name.
const LEAST_MOVE: f64 = 1e-9;
/// The half-width, in the same unit, of the difference that is taken then.
const TANGENT_STEP: f64 = 1e-6;

/// A number for each score and row.
type ByScore = Vec<Vec<f64>>;

/// Replaces each score by `map` of it, and if it `normalizes` divides by their total. `outputs` are the rows' scores.
pub(crate) fn map_each(
    values: &mut Attribution,
    outputs: &ByScore,
    map: impl Fn(usize, f64) -> f64,
    normalizes: bool,
) {
    let n_scores = values.base.len();
    let image_of = |point: &dyn Fn(usize) -> f64| {
        let mut image: Vec<f64> = (0..n_scores).map(|k| map(k, point(k))).collect();
        // Where every class is ruled out, those that can occur at all are equally likely.
        if normalizes && image.iter().all(|&p| p == 0.0) {
            image = (0..n_scores).map(|k| f64::from(map(k, f64::MAX) > 0.0)).collect();
        }
        image
    };
    let start = image_of(&|k| values.base[k]);
    let ends: Vec<Vec<f64>> = (0..values.n_rows).map(|i| image_of(&|k| outputs[k][i])).collect();
    for (k, &base) in values.base.clone().iter().enumerate() {
        let slope = |(i, size): (usize, f64)| {
            let moved = outputs[k][i] - base;
            let step = TANGENT_STEP * size;
            if moved.abs() > LEAST_MOVE * size {
                (ends[i][k] - start[k]) / moved
            } else if step > 0.0 {
                (map(k, base + step) - map(k, base - step)) / (2.0 * step)
            } else {
                0.0
            }
        };
        let slopes: Vec<f64> =
            values.row_sums(k, base.abs(), f64::abs).into_iter().enumerate().map(slope).collect();
        scale_rows(values, k, &slopes);
    }
    values.base = start;
    if normalizes {
        normalize(values, &ends);
    }
}

fn scale_rows(values: &mut Attribution, score: usize, factors: &[f64]) {
    for input in 0..values.n_inputs {
        let span = values.span(score, input);
        values.values[span.clone()].iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
        if let Some(variances) = &mut values.variances {
            variances[span].iter_mut().zip(factors).for_each(|(v, factor)| *v = *v * factor * factor);
        }
    }
}

/// With g = qS and bars for the means of the two ends, Δq = (Δg − q̄ ΔS) / S̄ exactly. `ends` has g for each row.
fn normalize(values: &mut Attribution, ends: &[Vec<f64>]) {
    let start_total: f64 = values.base.iter().sum();
    values.base.iter_mut().for_each(|base| *base /= start_total);
    let totals: Vec<f64> = ends.iter().map(|end| end.iter().sum()).collect();
    let inverse_means: Vec<f64> = totals.iter().map(|total| 2.0 / (total + start_total)).collect();
    let mut shares = Vec::new();
    for k in 0..values.base.len() {
        scale_rows(values, k, &inverse_means);
        shares.push(
            ends.iter().zip(&totals).map(|(end, total)| (end[k] / total + values.base[k]) / 2.0).collect(),
        );
    }
    remove_total(values, &shares);
}

/// Replaces the scores z by their softmax p.
///
/// With m the logarithmic mean of p at the two ends, Δpₖ = mₖ (Δzₖ − Σ mΔz / Σ m) exactly, since Σ Δp = 0.
pub(crate) fn softmax(values: &mut Attribution) {
    let log_softmax = |mut scores: Vec<f64>| {
        let greatest = scores.iter().copied().fold(f64::MIN, f64::max);
        let log_total = scores.iter().map(|score| (score - greatest).exp()).sum::<f64>().ln();
        scores.iter_mut().for_each(|score| *score = *score - greatest - log_total);
        scores
    };
    let outputs = values.outputs();
    let start = log_softmax(values.base.clone());
    let mut means = vec![vec![0.0; values.n_rows]; start.len()];
    let mut shares = means.clone();
    for i in 0..values.n_rows {
        let end = log_softmax(outputs.iter().map(|scores| scores[i]).collect());
        let own: Vec<f64> = start.iter().zip(end).map(|(&a, b)| logarithmic_mean(a, b)).collect();
        let total: f64 = own.iter().sum();
        for (k, mean) in own.into_iter().enumerate() {
            means[k][i] = mean;
            shares[k][i] = mean / total;
        }
    }
    means.iter().enumerate().for_each(|(k, means)| scale_rows(values, k, means));
    remove_total(values, &shares);
    softmax_in_place(&mut values.base);
}

/// (eᵃ − eᵇ) / (a − b).
fn logarithmic_mean(a: f64, b: f64) -> f64 {
    let distance = (a - b).abs();
    a.max(b).exp() * if distance > 0.0 { -(-distance).exp_m1() / distance } else { 1.0 }
}

/// Takes from each score's value its share of the total over the scores, which then is 0.
fn remove_total(values: &mut Attribution, shares: &ByScore) {
    for input in 0..values.n_inputs {
        let spans: Vec<_> = (0..shares.len()).map(|k| values.span(k, input)).collect();
        let update = |cells: &mut [f64], change: fn(f64, f64, f64) -> f64| {
            let mut totals = vec![0.0; spans[0].len()];
            spans.iter().for_each(|span| ml_core::linalg::axpy(1.0, &cells[span.clone()], &mut totals));
            for (span, shares) in spans.iter().zip(shares) {
                for ((cell, &share), &total) in cells[span.clone()].iter_mut().zip(shares).zip(&totals) {
                    *cell = change(*cell, share, total);
                }
            }
        };
        update(&mut values.values, |own, share, total| own - share * total);
        if let Some(variances) = &mut values.variances {
            // As if the errors of the scores were independent.
            update(variances, |own, share, total| {
                (own * (1.0 - 2.0 * share) + share * share * total).max(0.0)
            });
        }
    }
}
