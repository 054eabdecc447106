//! All that is learned from the held-out answers, and what it should score on new rows.

use std::collections::BTreeMap;

use ml_core::internal::weighted_quantile;
use ml_core::internal::weights::relative;
use ml_core::split::inner_folds;
use ml_core::{Context, Dataset, Features, Labels, Matrix, Probabilities, Result, parallel};
use ml_eval::{Evaluation, Metric, Scoring};
use serde::{Deserialize, Serialize};

use super::calibration::{apply_power, fit_line, fit_power};
use super::criterion::{Criterion, evaluate, selection_metric};
use super::decision::Decision;
use super::selection::{blend, select};

/// The combination is cross-validated on this many parts of the held-out rows.
const PARTS: usize = 4;
/// Ranking metrics sort, so their weights are chosen on at most this many answers.
const MAX_RANKED_CELLS: usize = 20_000;
/// Above the normal's one-sided 5% point, since out-of-fold losses share their training rows and so vary about twice as
/// much as independent ones.
const SIGNIFICANT_Z: f64 = 2.5;

/// What turns the weighted mean of the members' answers into the model's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Finish {
    /// For probabilities, the inverse of the temperature.
    pub(super) power: f64,
    /// A value v becomes `slope` v + `shift`, but at least `floor`.
    pub(super) slope: f64,
    pub(super) shift: f64,
    pub(super) floor: f64,
    pub(super) decision: Decision,
}

impl Finish {
    pub(super) fn apply(&self, mut answers: Matrix, are_probabilities: bool) -> Matrix {
        if are_probabilities {
            apply_power(&mut answers, self.power);
        } else {
            answers.as_mut_slice().iter_mut().for_each(|value| *value = self.of_value(*value));
        }
        answers
    }

    pub(super) fn of_value(&self, value: f64) -> f64 {
        (self.slope * value + self.shift).max(self.floor)
    }
}

/// Held-out rows with each member's answers. The first member is the baseline.
pub(super) struct Held<'a> {
    pub(super) data: Dataset<'a>,
    pub(super) answers: Vec<Matrix>,
    /// As [`select`] takes them.
    pub(super) burdens: Vec<[f64; 2]>,
    /// Whether answers must stay in proportion to an exposure, which a shift or a floor would undo.
    pub(super) is_proportional: bool,
}

pub(super) struct Combination {
    pub(super) weights: Vec<f64>,
    pub(super) finish: Finish,
}

/// The answers of combinations that were fitted on other held-out rows.
pub(super) struct Assessment {
    pub(super) evaluation: Evaluation,
    /// The probabilities or values that it evaluates.
    pub(super) answers: Matrix,
    pub(super) beats_baseline: bool,
}

fn rows_of(matrix: &Matrix, rows: &[usize]) -> Result<Matrix> {
    Ok(Features::from(matrix).select_rows(rows)?.to_matrix())
}

/// The least answer that `metric` can score.
fn floor_for(metric: Metric, y: &[f64]) -> f64 {
    match metric {
        Metric::Rmsle => 0.0,
        Metric::PoissonDeviance => (1e-3 * y.iter().sum::<f64>() / y.len() as f64).max(f64::MIN_POSITIVE),
        _ => f64::MIN,
    }
}

impl Held<'_> {
    fn select_rows(&self, rows: &[usize]) -> Result<Self> {
        let answers = self.answers.iter().map(|own| rows_of(own, rows)).collect::<Result<_>>()?;
        Ok(Self { data: self.data.select_rows(rows)?, answers, burdens: self.burdens.clone(), ..*self })
    }

    /// The weights by log loss or squared error, which are quick to find.
    pub(super) fn additive_weights(&self, scoring: &Scoring) -> Vec<f64> {
        select(&Criterion::additive(&self.data, scoring), &self.answers, &self.burdens)
    }

    /// What moves `answers` for the mean to the quantile that the metric is least at, if it is such a metric.
    fn shift_for(&self, answers: &Matrix, scoring: &Scoring) -> Result<f64> {
        let level = match scoring.metrics()[0] {
            Metric::Mae => 0.5,
            Metric::Pinball => scoring.quantile_level(),
            _ => return Ok(0.0),
        };
        let residuals = self.data.values()?.iter().zip(answers.as_slice()).map(|(y, answer)| y - answer);
        let mut pairs: Vec<[f64; 2]> = residuals.zip(relative(&self.data)).map(Into::into).collect();
        Ok(weighted_quantile(&mut pairs, level))
    }

    fn finish_for(&self, blended: &Matrix, scoring: &Scoring) -> Result<Finish> {
        let mut finish =
            Finish { power: 1.0, slope: 1.0, shift: 0.0, floor: f64::MIN, decision: Decision::MostProbable };
        if let Ok(labels) = self.data.labels() {
            finish.power = fit_power(blended, labels.codes(), &relative(&self.data));
            finish.decision = Decision::fit(&finish.apply(blended.clone(), true), &self.data, scoring)?;
        } else if !self.is_proportional {
            if selection_metric(scoring.metrics()[0], self.data.task()) == Metric::Mse {
                (finish.slope, finish.shift) =
                    fit_line(blended.as_slice(), self.data.values()?, &relative(&self.data));
            } else {
                finish.shift = self.shift_for(blended, scoring)?;
            }
            finish.floor = floor_for(scoring.metrics()[0], self.data.values()?);
        }
        Ok(finish)
    }

    fn weights_for(&self, scoring: &Scoring) -> Result<Vec<f64>> {
        let metric = selection_metric(scoring.metrics()[0], self.data.task());
        if matches!(metric, Metric::LogLoss | Metric::Mse) {
            return Ok(self.additive_weights(scoring));
        }
        let stride = self.answers[0].as_slice().len().div_ceil(MAX_RANKED_CELLS);
        let mut held = self.select_rows(&Vec::from_iter((0..self.data.n_rows()).step_by(stride)))?;
        if self.data.labels().is_err() {
            // Each member is judged as it would answer alone: moved to the quantile, and above the floor.
            let finished = |own: &Matrix| Ok(held.finish_for(own, scoring)?.apply(own.clone(), false));
            held.answers = held.answers.iter().map(finished).collect::<Result<_>>()?;
        }
        let criterion = Criterion::new(&held.data, scoring, metric);
        if criterion.loss(criterion.project(&held.answers[0])).is_infinite() {
            // The metric is undefined on these rows, as AUC is on one class.
            return Ok(self.additive_weights(scoring));
        }
        Ok(select(&criterion, &held.answers, &held.burdens))
    }

    /// The weights, calibration and decision rule for the first metric of `scoring`.
    pub(super) fn combine(&self, scoring: &Scoring) -> Result<Combination> {
        let weights = self.weights_for(scoring)?;
        let finish = self.finish_for(&blend(&self.answers, &weights), scoring)?;
        Ok(Combination { weights, finish })
    }

    /// The first metric of `scoring` for the weighted mean of the members: shifted for values, but before any
    /// calibration or tuned threshold for classes.
    pub(super) fn score(&self, weights: &[f64], scoring: &Scoring) -> Result<Option<f64>> {
        let mut answers = blend(&self.answers, weights);
        let metric = scoring.metrics()[0];
        if self.data.labels().is_ok() {
            // Rounding may lift a mean of ones above 1.
            answers.as_mut_slice().iter_mut().for_each(|p| *p = p.min(1.0));
        } else {
            answers = self.finish_for(&answers, scoring)?.apply(answers, false);
        }
        evaluate(answers, &self.data, scoring)?.score(metric)
    }

    /// Cross-validates [`combine`](Self::combine), so that no row is scored by weights that it helped to choose.
    pub(super) fn assess(&self, scoring: &Scoring, context: &Context) -> Result<Assessment> {
        let n = self.data.n_rows();
        let classes = self.data.labels().ok().map(Labels::classes);
        let parts: Vec<(Vec<usize>, Vec<usize>)> = if n == 1 {
            vec![(vec![0], vec![0])]
        } else {
            let splits = inner_folds(&self.data.clone().without_times(), PARTS, context)?;
            splits.iter().map(|split| (split.train().to_vec(), split.test().to_vec())).collect()
        };
        let by_part = parallel::try_map(parts.len(), |k| {
            let Combination { weights, finish } = self.select_rows(&parts[k].0)?.combine(scoring)?;
            let blended = blend(&self.select_rows(&parts[k].1)?.answers, &weights);
            let answers = finish.apply(blended.clone(), classes.is_some());
            let decided = classes.map(|classes| finish.decision.decide(&answers, classes)).transpose()?;
            Ok((blended, answers, decided))
        })?;

        let mut blended = self.answers[0].clone();
        let mut answers = self.answers[0].clone();
        let mut codes = vec![0; n];
        for ((_, tested), (own_blend, own_answers, decided)) in parts.iter().zip(&by_part) {
            for (k, &i) in tested.iter().enumerate() {
                blended.row_mut(i).copy_from_slice(own_blend.row(k));
                answers.row_mut(i).copy_from_slice(own_answers.row(k));
                codes[i] = decided.as_ref().map_or(0, |labels| labels.codes()[k]);
            }
        }
        let evaluation = match classes {
            Some(classes) => {
                Evaluation::of_predictions(Labels::from_codes(classes.clone(), codes)?.into(), &self.data)
                    .with_probabilities(Probabilities::new(classes.clone(), answers.clone())?)
            }
            None => Evaluation::of_predictions(answers.clone().into(), &self.data),
        };
        let beats_baseline = self.beats_baseline(&blended, scoring);
        Ok(Assessment { evaluation: evaluation.with_scoring(scoring)?, answers, beats_baseline })
    }

    /// A paired test of the rows' losses, in which a group counts as one observation.
    fn beats_baseline(&self, answers: &Matrix, scoring: &Scoring) -> bool {
        let criterion = Criterion::additive(&self.data, scoring);
        let pairs = criterion.row_losses(&self.answers[0]).into_iter().zip(criterion.row_losses(answers));
        let mut gains = BTreeMap::<usize, f64>::new();
        for (i, (baseline, own)) in pairs.enumerate() {
            let unit = self.data.groups().map_or(i, |groups| groups[i] as usize);
            *gains.entry(unit).or_default() += baseline - own;
        }
        let total: f64 = gains.values().sum();
        let mean = total / gains.len() as f64;
        total > SIGNIFICANT_Z * gains.values().map(|gain| (gain - mean).powi(2)).sum::<f64>().sqrt()
    }
}
