//! Finding identifiers and free text before any categories are agreed, which would bring all their values to the driver.
//!
//! A partition sends the counts of the values whose hashes are least. Those are a random sample of the distinct values, and
//! the same one in every partition: Beyer et al. (2007), "On synopses for distinct-value estimation under multiset operations".

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use ml_core::internal::text::quoted;
use ml_core::{Error, Features, Result, Table, parallel};
use ml_partition::Partitions;
use serde::{Deserialize, Serialize};

use super::{Columns, Order};
use crate::screening::census::{Census, count_words, counted_categories, counted_serial_numbers};
use crate::screening::{MIN_ROWS, spare_if_none_would_stay};
use crate::{AnyLearner, ColumnNote};

/// The most values of one column that the driver gets. Beyond that the counts are off by about 0.14%.
const MAX_VALUES: usize = 1 << 19;
const MIN_VALUES_OF_PARTITION: usize = 64;

/// Of one column of one partition.
#[derive(Serialize, Deserialize)]
pub(super) struct Sample {
    name: String,
    is_text: bool,
    n_rows: usize,
    n_filled: usize,
    has_categories: bool,
    /// Whether it has those or serial numbers.
    is_counted: bool,
    /// Every value whose hash is at most this is in the sample.
    ceiling: u64,
    /// A hash, with the rows and the words of its value.
    values: Vec<(u64, usize, usize)>,
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Sample {
    fn of(x: &Features, j: usize, size: usize) -> Self {
        let has_categories = x.schema().categories(j).is_some();
        let counted = if has_categories {
            Some(Vec::from_iter(
                counted_categories(x, j).map(|(text, rows)| (hash(text), rows, count_words(text))),
            ))
        } else {
            let hashed = |(value, rows): (f64, usize)| (hash(value.to_bits()), rows, 0);
            counted_serial_numbers(x, j).map(|all| all.into_iter().map(hashed).collect())
        };
        let is_counted = counted.is_some();
        let mut values = counted.unwrap_or_default();
        let n_filled = values.iter().map(|own| own.1).sum();
        let mut ceiling = u64::MAX;
        if values.len() > size {
            ceiling = values.select_nth_unstable(size).1.0.saturating_sub(1);
            values.truncate(size);
        }
        let name = x.schema().name(j).into_owned();
        Self {
            name,
            is_text: x.schema().holds_text(j),
            n_rows: x.n_rows(),
            n_filled,
            has_categories,
            is_counted,
            ceiling,
            values,
        }
    }

    /// Of at most `size` values of each feature, in the rows of `table` that have a target.
    pub(super) fn all(table: &Table, columns: &Columns, size: usize) -> Result<Vec<Self>> {
        let mut x = table.features().clone();
        let roles = columns.target.iter().chain(&columns.weight).map(|name| table.schema().index_of(name));
        let roles = roles.collect::<Result<Vec<usize>>>()?;
        if columns.target.is_some() {
            let target = table.features().column(roles[0]);
            let rows = Vec::from_iter((0..target.len()).filter(|&i| !target[i].is_nan()));
            if rows.len() < target.len() {
                x = x.select_rows(&rows)?;
            }
        }
        let features = Vec::from_iter((0..x.n_columns()).filter(|j| !roles.contains(j)));
        parallel::try_map(features.len(), |k| Ok(Self::of(&x, features[k], size)))
    }
}

/// Why the column of which these are the `samples` is to be left out or taken as text, if it is.
fn finding(samples: &[&Sample], uses_text: bool) -> Option<ColumnNote> {
    let name = samples.first()?.name.clone();
    if samples.iter().any(|own| own.is_text) {
        return Some(if uses_text { ColumnNote::Text(name) } else { ColumnNote::FreeText(name) });
    }
    let ceiling = samples.iter().map(|own| own.ceiling).min()?;
    let mut values =
        Vec::from_iter(samples.iter().flat_map(|own| &own.values).filter(|own| own.0 <= ceiling));
    values.sort_unstable();
    let rows_of =
        |equal: &[&(u64, usize, usize)]| equal.iter().map(|own| own.1).fold(0, usize::saturating_add);
    let census = Census::of(values.chunk_by(|a, b| a.0 == b.0).map(|equal| (rows_of(equal), equal[0].2)));
    let n_filled = samples.iter().map(|own| own.n_filled).fold(0, usize::saturating_add);
    // A partition in which a column of categories is all missing may take it for numbers.
    let has_other_numbers =
        samples.iter().any(|own| !own.is_counted) && !samples.iter().any(|own| own.has_categories);
    census
        .of_all(ceiling as f64 / u64::MAX as f64, n_filled)
        .finding(&name, uses_text)
        .filter(|_| !has_other_numbers)
}

/// The names of the columns that one process would leave out.
pub(super) fn unwanted(
    partitions: &Partitions,
    learner: &AnyLearner,
    columns: &Columns,
) -> Result<Vec<String>> {
    let size = (MAX_VALUES / partitions.n_partitions().max(1)).max(MIN_VALUES_OF_PARTITION);
    let parts = partitions.ask_hosts::<Vec<Sample>>(&Order::Sample { columns: columns.clone(), size })?;
    let parts = Vec::from_iter(parts.into_iter().map(|part| part.1));
    let n_rows = parts.iter().filter_map(|part| Some(part.first()?.n_rows)).fold(0, usize::saturating_add);
    if n_rows < MIN_ROWS {
        return Ok(Vec::new());
    }
    let of_column = |(j, first): (usize, &Sample)| {
        // Columns that differ between the partitions are refused later.
        let samples = parts.iter().filter_map(|part| part.get(j)).filter(|own| own.name == first.name);
        finding(&Vec::from_iter(samples), learner.uses_text())
    };
    let mut reasons = Vec::from_iter(parts[0].iter().enumerate().map(of_column));
    spare_if_none_would_stay(&mut reasons);
    let is_named = |name: &str| {
        let mut named = columns.categorical.iter().chain(&columns.exposure).chain(&columns.offset);
        named.any(|own| own == name) || learner.names_column(name)
    };
    let name_of = |reason: ColumnNote| match reason {
        ColumnNote::Text(name) => Err(Error::unsupported(format!(
            "column {} looks like free text, which a fit on partitions cannot take; drop it, or name it as categorical",
            quoted(&name)
        ))),
        other => Ok(other.column().to_owned()),
    };
    reasons.into_iter().flatten().filter(|reason| !is_named(reason.column())).map(name_of).collect()
}
