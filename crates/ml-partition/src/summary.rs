//! The counts and moments that most learners start from.

use ml_core::linalg::{Moments, axpy};
use ml_core::{Dataset, Error, Result};
use serde::{Deserialize, Serialize};

use crate::garbled;

/// The rows and the weight of each category of one column.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CategoryTotals {
    /// The number of rows.
    pub counts: Vec<f64>,
    /// Their weight.
    pub weights: Vec<f64>,
}

/// What one pass tells of some rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The first partition that it covers.
    pub number: usize,
    /// At least 1.
    pub n_rows: usize,
    /// The total weight.
    pub weight: f64,
    /// The least weight of a row.
    pub least_weight: f64,
    /// The greatest.
    pub greatest_weight: f64,
    /// The weight of each class; empty without classes.
    pub class_weights: Vec<f64>,
    /// Of a real target, or of the codes of the classes.
    pub target: Moments,
    /// Of each column.
    pub columns: Vec<Moments>,
    /// For each column; empty unless it is categorical.
    pub categories: Vec<CategoryTotals>,
}

fn n_categories(data: &Dataset, j: usize) -> usize {
    data.features().schema().categories(j).map_or(0, <[String]>::len)
}

impl Summary {
    pub(crate) fn of(number: usize, data: &Dataset) -> Self {
        let weights = data.weights();
        let of_column = |j: usize| {
            let count = n_categories(data, j);
            let mut totals = CategoryTotals { counts: vec![0.0; count], weights: vec![0.0; count] };
            if count > 0 {
                for (i, &code) in
                    data.features().column(j).iter().enumerate().filter(|own| *own.1 < count as f64)
                {
                    totals.counts[code as usize] += 1.0;
                    totals.weights[code as usize] += weights.map_or(1.0, |all| all[i]);
                }
            }
            totals
        };
        let target = match (data.labels(), data.values()) {
            (Ok(labels), _) => {
                Moments::of(&Vec::from_iter(labels.codes().iter().map(|&k| f64::from(k))), weights)
            }
            (_, Ok(values)) => Moments::of(values, weights),
            _ => Moments::of(&[], None),
        };
        let of_weights = Moments::of(weights.unwrap_or(&[1.0]), None);
        Self {
            number,
            n_rows: data.n_rows(),
            weight: data.total_weight(),
            least_weight: of_weights.min(),
            greatest_weight: of_weights.max(),
            class_weights: data.labels().map_or(Vec::new(), |labels| labels.class_totals(weights)),
            target,
            columns: Moments::of_columns(data.features(), weights),
            categories: (0..data.n_columns()).map(of_column).collect(),
        }
    }

    /// Whether it can be of rows like those of `outline`.
    pub(crate) fn suits(&self, outline: &Dataset) -> bool {
        let has_length = |(j, own): (usize, &CategoryTotals)| {
            own.counts.len() == n_categories(outline, j) && own.weights.len() == own.counts.len()
        };
        let is_counted =
            |own: &Moments| own.n_gaps() <= self.n_rows && own.n_nonzero() <= self.n_rows - own.n_gaps();
        (1..=u32::MAX as usize).contains(&self.n_rows)
            && self.least_weight > 0.0
            && self.weight >= self.least_weight
            && self.class_weights.len() == outline.output().classes().map_or(0, |classes| classes.len())
            && self.columns.len() == outline.n_columns()
            && self.categories.len() == outline.n_columns()
            && self.columns.iter().all(is_counted)
            && self.categories.iter().enumerate().all(has_length)
    }

    /// The summary of all the `parts`, which [`Partitions::summaries`](crate::Partitions::summaries) gave.
    pub fn merged(parts: &[Self]) -> Result<Self> {
        let Some((first, others)) = parts.split_first() else {
            return Err(Error::data(
                "no partition has a row with a target and a weight above 0; give at least one",
            ));
        };
        let mut all = first.clone();
        for part in others {
            all.n_rows =
                all.n_rows.checked_add(part.n_rows).ok_or_else(|| garbled("there are too many rows"))?;
            all.weight += part.weight;
            all.least_weight = all.least_weight.min(part.least_weight);
            all.greatest_weight = all.greatest_weight.max(part.greatest_weight);
            all.target = all.target.merge(part.target);
            axpy(1.0, &part.class_weights, &mut all.class_weights);
            all.columns.iter_mut().zip(&part.columns).for_each(|(own, &added)| *own = own.merge(added));
            for (own, added) in all.categories.iter_mut().zip(&part.categories) {
                axpy(1.0, &added.counts, &mut own.counts);
                axpy(1.0, &added.weights, &mut own.weights);
            }
        }
        if all.weight.is_finite() {
            Ok(all)
        } else {
            Err(Error::data("the sum of the weights overflows; scale them down"))
        }
    }

    /// The mean weight of a row.
    pub fn mean_weight(&self) -> f64 {
        self.weight / self.n_rows as f64
    }

    /// The codes of the classes that have rows.
    pub fn present_codes(&self) -> Vec<u32> {
        (0..).zip(&self.class_weights).filter(|(_, weight)| **weight > 0.0).map(|(code, _)| code).collect()
    }
}
