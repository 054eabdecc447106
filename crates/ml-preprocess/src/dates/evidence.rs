//! Testing whether the target follows a cycle, beyond its linear trend in time.

use ml_core::internal::CalendarPlace;
use ml_core::linalg::Moments;
use ml_core::{Dataset, Result, Target};
use serde::{Deserialize, Serialize};

use super::parts::Cycle;

/// The normal quantile of the test: a cycle that the target does not follow passes about once in 500 times.
const THRESHOLD: f64 = 2.88;
/// Residuals below this fraction of the target's size are rounding error.
const ROUNDING: f64 = 1e-12;

/// For each cycle, the weighted residuals of each stretch, and then the squared weights.
const CYCLE_SUMS: usize = 2 * Cycle::MAX_STRETCHES;
/// The squared residuals come first.
const RESPONSE_SUMS: usize = 1 + Cycle::ALL.len() * CYCLE_SUMS;

/// A training row that has a date.
pub(super) struct DatedRow {
    pub(super) row: usize,
    pub(super) days: f64,
    pub(super) place: CalendarPlace,
}

impl DatedRow {
    pub(super) fn all(column: &[f64]) -> Vec<Self> {
        let dated = |(row, &days): (usize, &f64)| Some(Self { row, days, place: CalendarPlace::of(days)? });
        column.iter().enumerate().filter_map(dated).collect()
    }
}

/// A quantity of each row.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Variable {
    Time,
    Output(usize),
    IsClass(u32),
}

impl Variable {
    /// The time, and then each output or class of the target of `data`, whose rows have the `present` classes.
    pub(super) fn all(data: &Dataset, present: &[u32]) -> Option<Vec<Self>> {
        let responses = match data.target() {
            Target::Values(values) => Vec::from_iter((0..values.n_columns()).map(Self::Output)),
            // The indicator of one class follows from those of the others.
            Target::Classes(_) => present.iter().skip(1).map(|&code| Self::IsClass(code)).collect(),
            _ => return None,
        };
        Some([vec![Self::Time], responses].concat())
    }

    fn of(self, data: &Dataset, rows: &[DatedRow]) -> Vec<f64> {
        let value = |own: &DatedRow| match (self, data.target()) {
            (Self::Output(k), Target::Values(values)) => values.row(own.row).get(k).copied().unwrap_or(0.0),
            (Self::IsClass(code), Target::Classes(labels)) => f64::from(labels.codes()[own.row] == code),
            _ => own.days,
        };
        rows.iter().map(value).collect()
    }
}

fn weights_of(data: &Dataset, rows: &[DatedRow]) -> Vec<f64> {
    rows.iter().map(|own| data.weights().map_or(1.0, |all| all[own.row])).collect()
}

pub(super) fn moments(variables: &[Variable], data: &Dataset, rows: &[DatedRow]) -> Vec<Moments> {
    let weights = weights_of(data, rows);
    variables.iter().map(|variable| Moments::of(&variable.of(data, rows), Some(&weights))).collect()
}

/// Sums over some of the rows, whose weights are taken as fractions of the weight of all.
#[derive(Serialize, Deserialize)]
pub(super) struct Pass {
    /// The time first, each with its moments in all the rows.
    variables: Vec<(Variable, Moments)>,
    /// Of each response in time. Until they are known, it sums the product of each variable with the time.
    slopes: Option<Vec<f64>>,
}

impl Pass {
    pub(super) fn length(&self) -> usize {
        self.slopes.as_ref().map_or(self.variables.len(), |slopes| slopes.len() * RESPONSE_SUMS)
    }

    pub(super) fn sums(&self, data: &Dataset, rows: &[DatedRow]) -> Vec<f64> {
        let [time, responses @ ..] = &self.variables[..] else { return Vec::new() };
        let weights = Vec::from_iter(weights_of(data, rows).iter().map(|weight| weight / time.1.weight()));
        let centred = |(variable, moments): &(Variable, Moments)| {
            let size = moments.min().abs().max(moments.max().abs()).max(f64::MIN_POSITIVE);
            Vec::from_iter(variable.of(data, rows).iter().map(|value| value / size - moments.mean() / size))
        };
        let mean_product =
            |a: &[f64], b: &[f64]| weights.iter().zip(a).zip(b).map(|((w, a), b)| w * a * b).sum::<f64>();
        let times = centred(time);
        let Some(slopes) = &self.slopes else {
            return self.variables.iter().map(|own| mean_product(&times, &centred(own))).collect();
        };
        let mut sums = vec![0.0; self.length()];
        for ((response, slope), sums) in responses.iter().zip(slopes).zip(sums.chunks_mut(RESPONSE_SUMS)) {
            let mut residuals = centred(response);
            residuals.iter_mut().zip(&times).for_each(|(residual, time)| *residual -= slope * time);
            sums[0] = mean_product(&residuals, &residuals);
            for (cycle, sums) in Cycle::ALL.into_iter().zip(sums[1..].chunks_mut(CYCLE_SUMS)) {
                for ((own, weight), residual) in rows.iter().zip(&weights).zip(&residuals) {
                    let stretch = cycle.stretch(&own.place);
                    sums[stretch] += weight * residual;
                    sums[Cycle::MAX_STRETCHES + stretch] += weight * weight;
                }
            }
        }
        sums
    }
}

/// The cycles whose stretches differ in any of the `variables` after the time. `sum` makes a pass over all the rows.
pub(super) fn followed(
    variables: Vec<Variable>,
    moments: Vec<Moments>,
    sum: impl Fn(&Pass) -> Result<Vec<f64>>,
) -> Result<Vec<Cycle>> {
    let mut pass = Pass { variables: variables.into_iter().zip(moments).collect(), slopes: None };
    let products = sum(&pass)?;
    pass.slopes = Some(products[1..].iter().map(|own| own / products[0].max(f64::MIN_POSITIVE)).collect());
    let sums = sum(&pass)?;
    let is_followed = |k: usize| {
        let mut responses = sums.chunks(RESPONSE_SUMS);
        responses
            .any(|own| own[0].sqrt() > ROUNDING && differs(&own[1 + k * CYCLE_SUMS..][..CYCLE_SUMS], own[0]))
    };
    Ok((0..Cycle::ALL.len()).filter(|&k| is_followed(k)).map(|k| Cycle::ALL[k]).collect())
}

/// The score test of equal means in the stretches of a cycle. Its χ² is made normal by Wilson and Hilferty's cube root.
fn differs(sums: &[f64], residual_variance: f64) -> bool {
    let (sums, variances) = sums.split_at(Cycle::MAX_STRETCHES);
    let filled = || sums.iter().zip(variances).filter(|(_, variance)| **variance > 0.0);
    let statistic: f64 = filled().map(|(sum, variance)| sum * sum / variance / residual_variance).sum();
    let degrees = filled().count() as f64 - 1.0;
    let variance = 2.0 / (9.0 * degrees);
    degrees > 0.0 && (statistic / degrees).cbrt() - (1.0 - variance) > THRESHOLD * variance.sqrt()
}
