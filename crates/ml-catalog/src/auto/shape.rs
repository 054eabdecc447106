//! All that the plan knows of a table.

use ml_core::{Dataset, Features, Result};
use ml_linear::{Family, OffsetColumns};

use crate::target_family::{family_with_offsets, skewed_family};

/// Distinct values are counted in a sample of this many rows and columns.
const SAMPLED_ROWS: usize = 1000;
const SAMPLED_COLUMNS: usize = 100;
/// The columns that preparation adds for a date, and for a text.
const DATE_PARTS: usize = 5;
const TEXT_COMPONENTS: usize = 32;
/// Of more columns than this, screening keeps at most `SCREENED_COLUMNS`.
const MAX_COLUMNS: usize = 1000;
pub(super) const SCREENED_COLUMNS: usize = 200;

#[derive(Clone, Debug)]
pub(super) struct Shape {
    /// The rows that one fold trains on.
    pub(super) rows: usize,
    /// After the preparation of dates and text.
    pub(super) columns: usize,
    /// The number of categories of each categorical column.
    pub(super) categories: Vec<usize>,
    /// The entries of a row, once categories are indicators, that are not 0.
    pub(super) entries: f64,
    /// The mean bytes of text in a row.
    pub(super) text_bytes: f64,
    /// 0 in a regression.
    pub(super) classes: usize,
    pub(super) has_positive_target: bool,
    /// The family of members with a link, if the target or the offsets call for any.
    pub(super) family: Option<Family>,
    pub(super) offsets: OffsetColumns,
    /// Of some columns, spread evenly.
    distinct_values: Vec<usize>,
}

fn spread(n: usize, most: usize) -> Vec<usize> {
    (0..n).step_by(n.div_ceil(most).max(1)).collect()
}

fn count_distinct(x: &Features, j: usize) -> usize {
    let mut values = x.column(j).into_owned();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup_by_key(|value| value.to_bits());
    values.len()
}

fn mean_text_bytes(x: &Features, j: usize) -> f64 {
    let texts = x.schema().dictionary(j).unwrap_or_default();
    let codes = x.column(j);
    let lengths = codes.iter().filter(|code| !code.is_nan()).filter_map(|&code| texts.get(code as usize));
    lengths.map(String::len).sum::<usize>() as f64 / x.n_rows() as f64
}

impl Shape {
    pub(super) fn of(data: &Dataset, offsets: OffsetColumns) -> Result<Self> {
        let family = if offsets.is_empty() {
            skewed_family(data)
        } else {
            Some(family_with_offsets(&offsets.apply(data)?, &offsets)?)
        };
        let x = data.features();
        let schema = x.schema();
        let sample = x.select_rows(&spread(x.n_rows(), SAMPLED_ROWS))?;
        let texts: Vec<usize> = schema.text_columns().collect();
        let n_dates = (0..x.n_columns()).filter(|&j| schema.holds_dates(j)).count();
        let columns = x.n_columns() + DATE_PARTS * n_dates + TEXT_COMPONENTS * texts.len();
        let categorical = schema.categorical_columns();
        let sampled_columns = spread(x.n_columns(), SAMPLED_COLUMNS).into_iter();
        Ok(Self {
            rows: x.n_rows(),
            columns,
            categories: categorical.map(|j| schema.categories(j).map_or(0, <[String]>::len)).collect(),
            entries: x
                .sparse_rows()
                .map_or(columns as f64, |rows| rows.n_entries() as f64 / x.n_rows() as f64),
            text_bytes: texts.iter().map(|&j| mean_text_bytes(&sample, j)).sum(),
            classes: data.labels().map_or(0, |labels| labels.present_codes().len()),
            has_positive_target: data.values().is_ok_and(|y| y.iter().all(|&y| y > 0.0)),
            family,
            offsets,
            distinct_values: sampled_columns.map(|j| count_distinct(&sample, j)).collect(),
        })
    }

    pub(super) fn with_rows(&self, rows: usize) -> Self {
        Self { rows, ..self.clone() }
    }

    /// Whether most members get only the most informative columns.
    pub(super) fn is_wide(&self) -> bool {
        // Screening knows nothing of offsets, and could drop their column.
        self.columns > MAX_COLUMNS && self.offsets.is_empty()
    }

    /// The shape after a usual choice.
    pub(super) fn narrowed(&self) -> Self {
        if self.is_wide() { self.with_columns(SCREENED_COLUMNS / 2) } else { self.clone() }
    }

    pub(super) fn with_columns(&self, columns: usize) -> Self {
        let categories = self.categories[..self.categories.len() * columns / self.columns].to_vec();
        Self { columns, categories, entries: columns as f64, ..self.clone() }
    }

    /// Whether a linear model would have many more columns than a row has entries, as with the terms of a text.
    pub(super) fn is_sparse_and_wide(&self) -> bool {
        self.text_bytes > 0.0
            || (self.encoded_columns() > MAX_COLUMNS && 5.0 * self.entries < self.encoded_columns() as f64)
    }

    /// The scores that boosting keeps for a row.
    pub(super) fn scores(&self) -> usize {
        if self.classes > 2 { self.classes } else { 1 }
    }

    pub(super) fn numeric_columns(&self) -> usize {
        self.columns - self.categories.len()
    }

    /// The columns once categories are indicators.
    pub(super) fn encoded_columns(&self) -> usize {
        self.numeric_columns() + self.categories.iter().sum::<usize>()
    }

    /// The mean number of bins that a column fills.
    pub(super) fn mean_bins(&self, max_bins: usize) -> f64 {
        let bins = self.distinct_values.iter().map(|&distinct| distinct.min(max_bins));
        bins.sum::<usize>() as f64 / self.distinct_values.len() as f64
    }
}
