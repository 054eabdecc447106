//! The sufficient statistics of every column in every class.

use ml_core::internal::rounding::{varies_by_rounding_alone, without_rounding_noise};
use ml_core::linalg::Moments;
use ml_core::{Classes, Dataset, Error, Features, Output, Result, Schema, parallel, validate};

use super::{ColumnModel, NAME, shifted_sums};
use crate::distribution::is_count;
use crate::estimate::{BernoulliStatistics, CategoricalStatistics, NormalStatistics, Statistics};
use crate::numeric::{distinct, position};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tally {
    pub(super) schema: Schema,
    pub(super) output: Output,
    pub(super) classes: Classes,
    pub(super) class_weights: Vec<f64>,
    pub(super) columns: Vec<ColumnTally>,
    /// The number of rows, if the pseudo-count is to follow their mean weight.
    pub(super) n_rows: Option<usize>,
}

/// One summary per class.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ColumnTally {
    Gaussian(Vec<NormalStatistics>),
    /// Over the sorted list of the values that occur.
    Categorical(Vec<f64>, Vec<CategoricalStatistics>),
    Bernoulli(Vec<BernoulliStatistics>),
    Multinomial(Vec<f64>),
}

impl ColumnTally {
    pub(super) fn model(&self) -> ColumnModel {
        match self {
            Self::Gaussian(_) => ColumnModel::Gaussian,
            Self::Categorical(..) => ColumnModel::Categorical,
            Self::Bernoulli(_) => ColumnModel::Bernoulli,
            Self::Multinomial(_) => ColumnModel::Multinomial,
        }
    }
}

/// The error for cell (`i`, `j`) of `x`, whose `value` is infinite or a negative count.
pub(super) fn unusable(x: &Features<'_>, i: usize, j: usize, value: f64) -> Error {
    x.require_no_infinity().err().unwrap_or_else(|| {
        Error::data(format!(
            "{} is {}, and multinomial naive Bayes needs counts of 0 or more; use Gaussian naive Bayes, or a \
             `min-max` step",
            x.place(i, j),
            ml_core::internal::text::exact(value)
        ))
    })
}

impl Tally {
    pub(super) fn of(data: &Dataset<'_>, models: &[ColumnModel], threshold: f64) -> Result<Self> {
        let x = data.features();
        let labels = data.labels()?;
        let class_weights = labels.class_totals(data.weights());
        validate::matrix_size(
            "the model",
            4 * class_weights.len(),
            x.n_columns(),
            "use fewer columns or classes",
        )?;
        let columns = match x.sparse_columns() {
            None => dense_columns(data, models, threshold, &class_weights)?,
            Some(sparse) => {
                let rows = Rows::new(data, threshold, &class_weights)?;
                parallel::try_map(x.n_columns(), |j| rows.sparse(j, models[j], sparse.column(j)))?
            }
        };
        Ok(Self {
            schema: x.schema().clone(),
            output: data.output(),
            classes: labels.classes().clone(),
            class_weights,
            columns,
            n_rows: Some(x.n_rows()),
        })
    }
}

/// Takes what one pass along the rows gives, if most columns are normal, and then the others one by one.
fn dense_columns(
    data: &Dataset,
    models: &[ColumnModel],
    threshold: f64,
    class_weights: &[f64],
) -> Result<Vec<ColumnTally>> {
    let x = data.features();
    let is_normal = |j: &usize| models[*j] == ColumnModel::Gaussian;
    let mut columns = vec![None; models.len()];
    if 2 * (0..models.len()).filter(is_normal).count() > models.len() {
        let normals = shifted_sums::normals(x, data.labels()?.codes(), data.weights(), class_weights);
        for (j, classes) in normals.into_iter().enumerate().filter(|(j, _)| is_normal(j)) {
            columns[j] = classes.map(ColumnTally::Gaussian);
        }
    }
    let others = Vec::from_iter((0..models.len()).filter(|&j| columns[j].is_none()));
    if !others.is_empty() {
        let rows = Rows::new(data, threshold, class_weights)?;
        let selected = if others.len() == models.len() { x.clone() } else { x.select_columns(&others)? };
        let tallies = selected.map_columns(|k, column| rows.dense(others[k], models[others[k]], column));
        for (&j, tally) in others.iter().zip(tallies) {
            columns[j] = Some(tally?);
        }
    }
    Ok(columns.into_iter().flatten().collect())
}

/// What the columns share.
struct Rows<'a> {
    x: &'a Features<'a>,
    codes: &'a [u32],
    weights: Option<&'a [f64]>,
    threshold: f64,
    class_weights: &'a [f64],
    /// Each row's place when the rows are grouped by class, where each group starts, and the weights so grouped.
    places: Vec<usize>,
    starts: Vec<usize>,
    grouped_weights: Option<Vec<f64>>,
}

impl<'a> Rows<'a> {
    fn new(data: &'a Dataset<'_>, threshold: f64, class_weights: &'a [f64]) -> Result<Self> {
        let labels = data.labels()?;
        let weights = data.weights();
        let mut starts = vec![0];
        labels
            .class_totals(None)
            .iter()
            .for_each(|&count| starts.push(starts[starts.len() - 1] + count as usize));
        let mut next = starts.clone();
        let place = |&code: &u32| {
            next[code as usize] += 1;
            next[code as usize] - 1
        };
        let places = labels.codes().iter().map(place).collect();
        let mut rows = Self {
            x: data.features(),
            codes: labels.codes(),
            weights,
            threshold,
            class_weights,
            places,
            starts,
            grouped_weights: None,
        };
        rows.grouped_weights = weights.map(|weights| rows.grouped(weights));
        Ok(rows)
    }

    /// `column`, grouped by class.
    fn grouped(&self, column: &[f64]) -> Vec<f64> {
        let mut grouped = vec![0.0; column.len()];
        self.places.iter().zip(column).for_each(|(&place, &value)| grouped[place] = value);
        grouped
    }

    /// The class and weight of row `i`.
    #[inline]
    fn row(&self, i: usize) -> (usize, f64) {
        (self.codes[i] as usize, self.weights.map_or(1.0, |weights| weights[i]))
    }

    fn dense(&self, j: usize, model: ColumnModel, column: &[f64]) -> Result<ColumnTally> {
        match model {
            ColumnModel::Gaussian => self.gaussian(&without_rounding_noise(column)),
            ColumnModel::Categorical => self.categorical(j, column),
            ColumnModel::Bernoulli => self.bernoulli(j, column.iter().copied().enumerate()),
            ColumnModel::Multinomial => self.multinomial(j, column.iter().copied().enumerate()),
        }
    }

    fn sparse(
        &self,
        j: usize,
        model: ColumnModel,
        (indices, values): (&[u32], &[f64]),
    ) -> Result<ColumnTally> {
        let entries = indices.iter().map(|&i| i as usize).zip(values.iter().copied());
        match model {
            ColumnModel::Bernoulli => self.bernoulli(j, entries),
            ColumnModel::Multinomial => self.multinomial(j, entries),
            ColumnModel::Gaussian if values.len() == self.codes.len() => self.dense(j, model, values),
            ColumnModel::Gaussian => self.sparse_gaussian(entries),
            ColumnModel::Categorical => {
                let mut column = vec![0.0; self.codes.len()];
                entries.for_each(|(i, value)| column[i] = value);
                self.dense(j, model, &column)
            }
        }
    }

    fn gaussian(&self, column: &[f64]) -> Result<ColumnTally> {
        let mut grouped = self.grouped(column);
        let of_class = |ends: &[usize]| {
            let values = &mut grouped[ends[0]..ends[1]];
            let weights = self.grouped_weights.as_ref().map(|weights| &weights[ends[0]..ends[1]]);
            // About the rounded mean, the offset keeps the digits that rounding took.
            let mean = Moments::of(values, weights).mean();
            let origin = if mean.is_finite() { mean } else { 0.0 };
            values.iter_mut().for_each(|value| *value -= origin);
            let moments = Moments::of(values, weights);
            let usable = !moments.has_infinity() && moments.mean().is_finite() && moments.sd().is_finite();
            if usable { Ok(NormalStatistics::from_moments(origin, &moments)) } else { Err(overflow(self.x)) }
        };
        self.starts.windows(2).map(of_class).collect::<Result<_>>().map(ColumnTally::Gaussian)
    }

    fn sparse_gaussian(&self, entries: impl Iterator<Item = (usize, f64)>) -> Result<ColumnTally> {
        let mut classes = vec![NormalStatistics::new(); self.class_weights.len()];
        let mut stored = vec![0.0; classes.len()];
        for (i, value) in entries {
            let (class, weight) = self.row(i);
            stored[class] += weight;
            if !value.is_nan() {
                classes[class].add(&value, weight).map_err(|_| overflow(self.x))?;
            }
        }
        for ((class, total), stored) in classes.iter_mut().zip(self.class_weights).zip(stored) {
            class.add(&0.0, (total - stored).max(0.0))?;
        }
        Ok(ColumnTally::Gaussian(classes))
    }

    fn categorical(&self, j: usize, column: &[f64]) -> Result<ColumnTally> {
        let values: Vec<f64> = match self.x.schema().categories(j) {
            Some(categories) => {
                let mut seen = vec![false; categories.len() + 1];
                column
                    .iter()
                    .filter(|&&value| is_count(value))
                    .for_each(|&value| seen[value as usize] = true);
                (0..categories.len()).filter(|&index| seen[index]).map(|index| index as f64).collect()
            }
            // Such a column is a constant, which says nothing.
            None if varies_by_rounding_alone(column) => Vec::new(),
            None => distinct(column),
        };
        if values.iter().any(|value| value.is_infinite()) {
            return Err(overflow(self.x));
        }
        validate::matrix_size(
            "a column's table",
            self.class_weights.len(),
            values.len(),
            "drop or bin the column",
        )?;
        let mut classes = vec![CategoricalStatistics::new(values.len()); self.class_weights.len()];
        for (i, index) in
            column.iter().enumerate().filter_map(|(i, &value)| Some((i, position(&values, value)?)))
        {
            let (class, weight) = self.row(i);
            classes[class].add(&(index as f64), weight)?;
        }
        Ok(ColumnTally::Categorical(values, classes))
    }

    /// Rows without an entry are 0.
    fn bernoulli(&self, j: usize, entries: impl Iterator<Item = (usize, f64)>) -> Result<ColumnTally> {
        // The weights of zeros, of ones and of all entries.
        let mut sums = vec![[0.0; 3]; self.class_weights.len()];
        for (i, value) in entries {
            if value.is_infinite() {
                return Err(unusable(self.x, i, j, value));
            }
            let (class, weight) = self.row(i);
            sums[class][usize::from(value > self.threshold)] += if value.is_nan() { 0.0 } else { weight };
            sums[class][2] += weight;
        }
        let of_class = |(mut sums, total): ([f64; 3], &f64)| {
            sums[usize::from(0.0 > self.threshold)] += (total - sums[2]).max(0.0);
            BernoulliStatistics::from_counts([sums[0], sums[1]])
        };
        sums.into_iter()
            .zip(self.class_weights)
            .map(of_class)
            .collect::<Result<_>>()
            .map(ColumnTally::Bernoulli)
    }

    fn multinomial(&self, j: usize, entries: impl Iterator<Item = (usize, f64)>) -> Result<ColumnTally> {
        let mut sums = vec![0.0; self.class_weights.len()];
        for (i, value) in entries {
            if value < 0.0 || value.is_infinite() {
                return Err(unusable(self.x, i, j, value));
            }
            let (class, weight) = self.row(i);
            sums[class] += if value.is_nan() { 0.0 } else { weight * value };
        }
        Ok(ColumnTally::Multinomial(sums))
    }
}

/// The error for a result that is not finite: the first infinite cell of `x`, or else overflow.
fn overflow(x: &Features<'_>) -> Error {
    x.require_no_infinity().err().unwrap_or_else(too_large)
}

pub(super) fn too_large() -> Error {
    Error::numerical(format!("{NAME} overflowed on values this large; rescale the columns or the weights"))
}
