//! The distribution of each column in each class.
//!
//! The Bernoulli and multinomial models are those of McCallum and Nigam (1998), "A comparison of event models for
//! naive Bayes text classification".

use ml_core::linalg::norm;
use ml_core::{Matrix, Result, Rng};

use super::settings::ModelSettings;
use super::tally::{ColumnTally, Tally, too_large};
use crate::Distribution;
use crate::distribution::{Bernoulli, Categorical, Normal, Poisson};
use crate::estimate::{NormalStatistics, Statistics, smoothed};

/// What a [`NaiveBayesModel`](super::NaiveBayesModel) learned about one column. Lists have an entry per class.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Likelihood {
    /// The column held only this value, or only missing values if it is NaN, and says nothing about the class.
    Constant(f64),
    /// A normal.
    #[non_exhaustive]
    Gaussian {
        /// The means.
        means: Vec<f64>,
        /// The standard deviations, after the floor.
        sds: Vec<f64>,
    },
    /// A table.
    #[non_exhaustive]
    Categorical {
        /// The values that occurred, sorted. Those of a categorical column are indices into its categories.
        values: Vec<f64>,
        /// A row per class and a column per value.
        probabilities: Matrix,
    },
    /// The probability of a value above the threshold.
    Bernoulli(Vec<f64>),
    /// The column's fraction of the counts.
    Multinomial(Vec<f64>),
}

/// The estimates of a tally under some settings.
pub(super) struct Estimates<'a> {
    pub(super) settings: &'a ModelSettings,
    pub(super) tally: &'a Tally,
    /// The pseudo-count, in the units of the weights.
    pub(super) alpha: f64,
    /// For each class, the sum of the multinomial columns; and their number.
    count_totals: Vec<f64>,
    n_count_columns: f64,
    /// The root of what is added to every variance.
    added_sd: f64,
}

/// The statistics of all the `classes` together.
fn whole(classes: &[NormalStatistics]) -> Result<NormalStatistics> {
    let mut whole = NormalStatistics::new();
    classes.iter().try_for_each(|class| whole.merge(class)).map_err(|_| too_large())?;
    Ok(whole)
}

impl<'a> Estimates<'a> {
    pub(super) fn new(settings: &'a ModelSettings, tally: &'a Tally) -> Result<Self> {
        let mut count_totals = vec![0.0; tally.class_weights.len()];
        let mut n_count_columns = 0.0;
        let mut added_sd: f64 = 0.0;
        for column in &tally.columns {
            if let ColumnTally::Gaussian(classes) = column {
                added_sd = added_sd.max(settings.variance_smoothing.sqrt() * whole(classes)?.sd());
            }
            if let ColumnTally::Multinomial(sums) = column {
                count_totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
                n_count_columns += 1.0;
            }
        }
        let finite = added_sd.is_finite() && count_totals.iter().all(|total| total.is_finite());
        let total_weight: f64 = tally.class_weights.iter().sum();
        let alpha =
            settings.alpha * tally.n_rows.map_or(1.0, |n_rows| (total_weight / n_rows as f64).min(1.0));
        if finite {
            Ok(Self { settings, tally, alpha, count_totals, n_count_columns, added_sd })
        } else {
            Err(too_large())
        }
    }

    /// Each class's statistics with the deviation it is to have, or the constant if the column is one.
    pub(super) fn normals(&self, classes: &[NormalStatistics]) -> Result<Result<Vec<NormalStatistics>, f64>> {
        let whole = whole(classes)?;
        if whole.sd() == 0.0 && (self.added_sd == 0.0 || whole.weight() == 0.0) {
            return Ok(Err(if whole.weight() > 0.0 { whole.mean() } else { f64::NAN }));
        }
        let pooled = norm(
            &classes
                .iter()
                .map(|class| (class.weight() / whole.weight()).sqrt() * class.sd())
                .collect::<Vec<_>>(),
        );
        let finish = |&class: &NormalStatistics| {
            let mut class = if class.weight() > 0.0 { class } else { whole };
            class.sd = if self.settings.shared_variance { pooled } else { class.sd };
            if self.added_sd > 0.0 {
                class.sd = norm(&[class.sd, self.added_sd]);
            }
            class.sd = class.floored_sd(&whole, self.settings.variance_floor).max(f64::MIN_POSITIVE);
            class
        };
        Ok(Ok(classes.iter().map(finish).collect()))
    }

    pub(super) fn likelihood(&self, j: usize) -> Result<Likelihood> {
        let alpha = self.alpha;
        Ok(match &self.tally.columns[j] {
            ColumnTally::Gaussian(classes) => {
                self.normals(classes)?.map_or_else(Likelihood::Constant, |classes| Likelihood::Gaussian {
                    means: classes.iter().map(NormalStatistics::mean).collect(),
                    sds: classes.iter().map(NormalStatistics::sd).collect(),
                })
            }
            ColumnTally::Categorical(values, _) if values.is_empty() => Likelihood::Constant(f64::NAN),
            ColumnTally::Categorical(values, classes) => {
                let fractions = classes.iter().flat_map(|class| class.smoothed(alpha)).collect();
                Likelihood::Categorical {
                    values: values.clone(),
                    probabilities: Matrix::new(classes.len(), values.len(), fractions)?,
                }
            }
            ColumnTally::Bernoulli(classes) => {
                Likelihood::Bernoulli(classes.iter().map(|class| class.smoothed(alpha)[1]).collect())
            }
            ColumnTally::Multinomial(sums) => Likelihood::Multinomial(
                sums.iter()
                    .zip(&self.count_totals)
                    .map(|(&sum, &total)| smoothed(sum, total, alpha, self.n_count_columns))
                    .collect(),
            ),
        })
    }

    /// A value of column `j` for each of the classes `codes`.
    pub(super) fn sample(&self, j: usize, codes: &[u32], rng: &mut Rng) -> Result<Vec<f64>> {
        fn draw<D: Distribution<Value = f64>>(
            laws: impl Iterator<Item = Result<D>>,
            codes: &[u32],
            rng: &mut Rng,
        ) -> Result<Vec<f64>> {
            let laws = laws.collect::<Result<Vec<D>>>()?;
            Ok(codes.iter().map(|&class| laws[class as usize].sample(rng)).collect())
        }
        match self.likelihood(j)? {
            Likelihood::Constant(value) => Ok(vec![value; codes.len()]),
            Likelihood::Gaussian { means, sds } => {
                draw(means.iter().zip(sds).map(|(&mean, sd)| Normal::new(mean, sd)), codes, rng)
            }
            Likelihood::Categorical { values, probabilities } => {
                let indices = draw(probabilities.rows().map(Categorical::new), codes, rng)?;
                Ok(indices.iter().map(|&index| values[index as usize]).collect())
            }
            Likelihood::Bernoulli(chances) => {
                let threshold = self.settings.threshold;
                let above = (threshold.floor() + 1.0).max(threshold.next_up());
                let flags = draw(chances.into_iter().map(Bernoulli::new), codes, rng)?;
                Ok(flags.iter().map(|&flag| if flag == 1.0 { above } else { threshold.floor() }).collect())
            }
            // A multinomial whose total is Poisson has independent Poisson counts.
            Likelihood::Multinomial(fractions) => {
                let lengths = self
                    .count_totals
                    .iter()
                    .zip(&self.tally.class_weights)
                    .map(|(total, &weight)| if weight > 0.0 { total / weight } else { 0.0 });
                draw(
                    fractions.iter().zip(lengths).map(|(fraction, length)| Poisson::new(fraction * length)),
                    codes,
                    rng,
                )
            }
        }
    }
}
