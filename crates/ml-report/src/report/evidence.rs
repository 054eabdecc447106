//! The rows that a model was measured on, with its loss and a guess's on each.

use ml_core::internal::text::significant;
use ml_core::rand::seq::index;
use ml_core::{Context, Dataset, Error, Fit, Label, Labels, Matrix, Result, Target, Task};
use ml_eval::{Baseline, Evaluation, Metric, Scoring};

use super::markup::percent;

/// A difference of so many standard errors is more than noise.
const MIN_Z_SCORE: f64 = 2.0;
/// The costs take the square of the number of classes.
const MAX_CLASSES: usize = 2000;

/// A weighted mean over some rows.
#[derive(Clone, Copy)]
pub(super) struct Mean {
    pub(super) value: f64,
    /// The variance of one row, and that of the mean.
    pub(super) row_variance: f64,
    pub(super) variance: f64,
    /// Kish's effective number of rows.
    pub(super) effective_rows: f64,
}

pub(super) struct Evidence {
    pub(super) data: Dataset<'static>,
    pub(super) evaluation: Evaluation,
    pub(super) scoring: Scoring,
    /// The scores to show. Those of a search allow for its choice, so they are not read from `evaluation`.
    pub(super) scores: Vec<(Metric, Option<f64>)>,
    /// The rows that weigh anything.
    pub(super) rows: Vec<usize>,
    /// Each row's weight, relative to the largest.
    pub(super) weights: Vec<f64>,
    /// Each row's cost or absolute error, and that of the best constant answer.
    pub(super) losses: Vec<f64>,
    pub(super) guess_losses: Vec<f64>,
}

impl Evidence {
    pub(super) fn new(
        data: Dataset<'static>,
        evaluation: Evaluation,
        scoring: &Scoring,
        scores: &[(Metric, Option<f64>)],
    ) -> Result<Self> {
        let mut weights = data.weights().map_or_else(|| vec![1.0; data.n_rows()], <[f64]>::to_vec);
        let largest = weights.iter().copied().fold(0.0, f64::max);
        if largest == 0.0 {
            return Err(Error::data("no row has both an answer and a weight; give at least one"));
        }
        weights.iter_mut().for_each(|weight| *weight /= largest);
        let mut evidence = Self {
            rows: (0..weights.len()).filter(|&i| weights[i] > 0.0).collect(),
            weights,
            data,
            evaluation,
            scoring: scoring.clone(),
            scores: scores.to_vec(),
            losses: Vec::new(),
            guess_losses: Vec::new(),
        };
        evidence.losses = evidence.losses_of(evidence.evaluation.predicted())?;
        let metric = if evidence.has_classes() { Metric::Cost } else { Metric::Mae };
        evidence.guess_losses = evidence.losses_of(evidence.guess(metric)?.predicted())?;
        Ok(evidence)
    }

    pub(super) fn has_classes(&self) -> bool {
        self.data.task() == Task::Classify
    }

    /// Whether mistakes were given costs.
    pub(super) fn has_costs(&self) -> bool {
        self.scoring.metrics().contains(&Metric::Cost)
    }

    /// What the mean of the losses is called.
    pub(super) fn loss_name(&self) -> &'static str {
        match (self.has_classes(), self.has_costs()) {
            (true, true) => "mean cost",
            (true, false) => "error rate",
            (false, _) => "mean absolute error",
        }
    }

    pub(super) fn loss_text(&self, loss: f64) -> String {
        if self.has_classes() && !self.has_costs() { percent(loss) } else { significant(loss, 3) }
    }

    pub(super) fn score(&self, metric: Metric) -> Option<f64> {
        self.scores.iter().find(|own| own.0 == metric)?.1
    }

    /// The true classes, coded among those of the rows and of the model, and the cost of each answer to each.
    pub(super) fn truth_and_costs(&self) -> Result<(Labels, Matrix)> {
        let truth = self.data.labels()?;
        let classes = self.evaluation.predicted().labels()?.classes().union(truth.classes());
        if classes.len() > MAX_CLASSES {
            let count = classes.len();
            return Err(Error::unsupported(format!(
                "there are {count} classes, and a report takes at most {MAX_CLASSES}"
            )));
        }
        Ok((truth.recoded(&classes)?, self.scoring.cost_matrix(&classes)?))
    }

    fn losses_of(&self, predicted: &Target) -> Result<Vec<f64>> {
        if !self.has_classes() {
            let pairs = self.data.values()?.iter().zip(predicted.values()?);
            return Ok(pairs.map(|(truth, answer)| (truth - answer).abs()).collect());
        }
        let (truth, costs) = self.truth_and_costs()?;
        let answers = predicted.labels()?.recoded(truth.classes())?;
        let pairs = truth.codes().iter().zip(answers.codes());
        Ok(pairs.map(|(&truth, &answer)| costs[(truth as usize, answer as usize)]).collect())
    }

    pub(super) fn mean_over(&self, rows: &[usize], value: impl Fn(usize) -> f64) -> Mean {
        let sum =
            |term: &dyn Fn(usize, f64) -> f64| rows.iter().map(|&i| term(i, self.weights[i])).sum::<f64>();
        let total = sum(&|_, weight| weight);
        let mean = sum(&|i, weight| weight * value(i)) / total;
        Mean {
            value: mean,
            row_variance: sum(&|i, weight| weight * (value(i) - mean).powi(2)) / total,
            variance: sum(&|i, weight| (weight * (value(i) - mean) / total).powi(2)),
            effective_rows: 1.0 / sum(&|_, weight| (weight / total).powi(2)),
        }
    }

    pub(super) fn mean(&self, value: impl Fn(usize) -> f64) -> Mean {
        self.mean_over(&self.rows, value)
    }

    /// The weighted fraction of the rows that are of `class`.
    pub(super) fn share_of(&self, class: &Label) -> Result<f64> {
        let truth = self.data.labels()?;
        Ok(self.mean(|i| f64::from(truth.get(i) == class)).value)
    }

    /// The rows that count, by ascending `key`.
    pub(super) fn sorted_by(&self, key: impl Fn(usize) -> f64) -> Vec<usize> {
        let mut rows = self.rows.clone();
        rows.sort_by(|&a, &b| key(a).total_cmp(&key(b)));
        rows
    }

    fn quantile(&self, level: f64) -> Result<f64> {
        let truth = self.data.values()?;
        let rows = self.sorted_by(|i| truth[i]);
        let mut left = level * self.weights.iter().sum::<f64>();
        let reached = rows.iter().find(|&&i| {
            left -= self.weights[i];
            left <= 0.0
        });
        Ok(truth[*reached.unwrap_or(&rows[rows.len() - 1])])
    }

    /// One answer for all rows: the most frequent class or the mean, unless `metric` favours the cheapest or a quantile.
    pub(super) fn guess(&self, metric: Metric) -> Result<Evaluation> {
        let n_rows = self.data.n_rows();
        let constant = |answers: Target| Evaluation::of_predictions(answers, &self.data);
        let guess = match metric {
            Metric::Mae => constant(vec![self.quantile(0.5)?; n_rows].into()),
            Metric::Pinball => constant(vec![self.quantile(self.scoring.quantile_level())?; n_rows].into()),
            Metric::Cost => {
                let (truth, costs) = self.truth_and_costs()?;
                let totals = truth.class_totals(Some(&self.weights));
                let cost =
                    |answer: usize| (0..totals.len()).map(|k| totals[k] * costs[(k, answer)]).sum::<f64>();
                let cheapest = (0..totals.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
                constant(Labels::from_codes(truth.classes().clone(), vec![cheapest as u32; n_rows])?.into())
            }
            _ => {
                let mut data = self.data.clone().without_offsets();
                if self.has_classes() {
                    data = data.with_target(self.truth_and_costs()?.0)?;
                }
                Evaluation::new(&Baseline::new().fit(&data)?, &data)?
            }
        };
        self.evaluation
            .positive()
            .into_iter()
            .try_fold(guess.with_scoring(&self.scoring)?, Evaluation::with_positive)
    }

    /// Whether the answers, or else the order of the rows, are better than a guess's by more than noise.
    pub(super) fn beats_guessing(&self) -> Result<bool> {
        let is_gain =
            |gain: Mean| gain.effective_rows > 1.0 && gain.value > MIN_Z_SCORE * gain.variance.sqrt();
        let all = self.mean(|i| self.guess_losses[i] - self.losses[i]);
        if is_gain(all) {
            return Ok(true);
        }
        if self.has_classes() {
            let (Some(class), Some(auc)) = (self.evaluation.positive(), self.score(Metric::RocAuc)) else {
                return Ok(false);
            };
            // The variance of Mann and Whitney's statistic when the scores are random.
            let share = self.share_of(&class)?;
            let variance = 1.0 / (12.0 * all.effective_rows * share * (1.0 - share));
            return Ok(auc - 0.5 > MIN_Z_SCORE * variance.sqrt());
        }
        let truth = self.data.values()?;
        let predicted = self.evaluation.predicted().values()?;
        let is_quantile = self.scoring.metrics().contains(&Metric::Pinball);
        let level = self.scoring.quantile_level();
        let guess = if is_quantile { self.quantile(level)? } else { self.mean(|i| truth[i]).value };
        let loss =
            |error: f64| if is_quantile { error * (level - f64::from(error < 0.0)) } else { error * error };
        Ok(is_gain(self.mean(|i| loss(truth[i] - guess) - loss(truth[i] - predicted[i]))))
    }

    /// At most `count` of the rows that count, the same on every call.
    pub(super) fn thinned(&self, count: usize) -> Result<Dataset<'static>> {
        let drawn = index::sample(&mut Context::new().rng(0), self.rows.len(), count.min(self.rows.len()));
        let mut rows = Vec::from_iter(drawn.into_iter().map(|k| self.rows[k]));
        rows.sort_unstable();
        self.data.select_rows(&rows)
    }
}
