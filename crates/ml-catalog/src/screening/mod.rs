//! Looking over a table's columns before any learner sees them.

pub(crate) mod census;

use std::fmt;

use census::{Census, count_words, counted_categories, counted_serial_numbers};
use ml_core::internal::text::quoted;
use ml_core::{Dataset, Features, Result, parallel};

use crate::preparation::MAX_CUBIC_INDICATORS;
use crate::target_leakage::leaking_columns;

/// With fewer rows, any column may look like an identifier or a leak by chance.
pub(crate) const MIN_ROWS: usize = 30;

/// What [`screen`] found in a column, which each variant names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnNote {
    /// It was left out as an identifier.
    Identifier(String),
    /// It was left out as free text.
    FreeText(String),
    /// It was made a column of [text](ml_core::Column::text).
    Text(String),
    /// It has this many categories, so some learners pool the rarest.
    ManyCategories(String, usize),
    /// It alone almost determines the target, so it is probably not known when a prediction is needed.
    LeaksTarget(String),
}

impl ColumnNote {
    /// The name of the column.
    pub fn column(&self) -> &str {
        match self {
            Self::Identifier(name)
            | Self::FreeText(name)
            | Self::Text(name)
            | Self::ManyCategories(name, _)
            | Self::LeaksTarget(name) => name,
        }
    }

    pub(crate) fn is_warning(&self) -> bool {
        matches!(self, Self::LeaksTarget(_))
    }
}

impl fmt::Display for ColumnNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = quoted(self.column());
        match self {
            Self::Identifier(_) => write!(f, "left out column {name}, which looks like an identifier"),
            Self::FreeText(_) => write!(f, "left out column {name}, which looks like free text"),
            Self::Text(_) => {
                write!(f, "column {name} looks like free text, so its words are used as features")
            }
            Self::ManyCategories(_, count) => write!(
                f,
                "column {name} has {count} categories; learners that cannot afford a column for each, such as `ols`, \
                 pool the rarest"
            ),
            Self::LeaksTarget(_) => write!(
                f,
                "column {name} alone gives the target away; drop it unless it is known before the answer is"
            ),
        }
    }
}

/// The outcome of [`screen`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Screening<'a> {
    /// The data without identifiers, and with free text as columns of text.
    pub data: Dataset<'a>,
    /// What was left out, taken as text or will be cut down, and why.
    pub notes: Vec<ColumnNote>,
    /// The columns that give the target away.
    pub warnings: Vec<ColumnNote>,
}

/// Leaves out identifiers, marks free text as [text](ml_core::Column::text), and looks for columns that give the target away.
///
/// - A categorical column is text if its values average four words, and either over half of its cells are distinct, or most
///   values are in one or two rows and those are a tenth of the rows.
/// - Any other categorical column goes if over 90% of its cells are distinct.
/// - A numeric column goes if it holds distinct whole numbers and is named like `id`, `user_id` or `PassengerId`.
/// - A column gives the target away if rows that are next to each other in its order nearly always share their target.
///
/// What is left out does not depend on the target, so scores stay honest. A table of under 30 rows comes back as
/// it is, and so does a table that would lose every column.
///
/// ```
/// use ml_catalog::{ColumnNote, prelude::*, screen};
///
/// let numbers = |of: fn(i32) -> i32| (0..40).map(|i| f64::from(of(i))).collect::<Vec<_>>();
/// let table = Table::new()
///     .with_numeric("id", numbers(|i| i))?
///     .with_numeric("refund", numbers(|i| i % 2 * 50))?
///     .with_numeric("age", numbers(|i| i % 7))?
///     .with_numeric("returned", numbers(|i| i % 2))?;
/// let screening = screen(&table.dataset("returned")?)?;
/// assert_eq!(screening.data.n_columns(), 2);
/// assert_eq!(screening.warnings, [ColumnNote::LeaksTarget("refund".into())]);
/// # Ok::<(), ml_core::Error>(())
/// ```
pub fn screen<'a>(data: &Dataset<'a>) -> Result<Screening<'a>> {
    screen_except(data, |_| false)
}

/// As [`screen`], but keeps every column that `is_named`, whatever it looks like.
///
/// [`AnyLearner::names_column`](crate::AnyLearner::names_column) tells which columns a spec names.
pub fn screen_except<'a>(data: &Dataset<'a>, is_named: impl Fn(&str) -> bool) -> Result<Screening<'a>> {
    screen_for(data, true, is_named)
}

/// As [`screen_except`], but leaves free text out unless the learners have a use for it.
pub(crate) fn screen_for<'a>(
    data: &Dataset<'a>,
    uses_text: bool,
    is_named: impl Fn(&str) -> bool,
) -> Result<Screening<'a>> {
    let x = data.features();
    if x.n_rows() < MIN_ROWS {
        return Ok(Screening { data: data.clone(), notes: Vec::new(), warnings: Vec::new() });
    }
    let schema = x.schema();
    let n_screened = if schema.is_anonymous() { 0 } else { x.n_columns() };
    let mut reasons = parallel::try_map(n_screened, |j| Ok(finding(x, j, uses_text)))?;
    spare_if_none_would_stay(&mut reasons);

    let mut notes = Vec::new();
    let mut usable = Vec::new();
    let mut kept = Vec::new();
    let mut texts = Vec::new();
    for (j, reason) in reasons.into_iter().enumerate() {
        match reason {
            Some(reason) if is_named(reason.column()) => kept.push(j),
            Some(reason @ ColumnNote::Text(_)) => {
                texts.push(j);
                kept.push(j);
                notes.push(reason);
            }
            Some(reason) => notes.push(reason),
            None => {
                usable.push(j);
                kept.push(j);
                let n_categories = schema.categories(j).map_or(0, <[String]>::len);
                if n_categories > MAX_CUBIC_INDICATORS {
                    notes.push(ColumnNote::ManyCategories(schema.name(j).into_owned(), n_categories));
                }
            }
        }
    }
    let data =
        if texts.is_empty() { data.clone() } else { data.with_features(x.with_text_columns(&texts)?)? };
    let select = |columns: &[usize]| {
        if columns.len() < n_screened { data.select_columns(columns) } else { Ok(data.clone()) }
    };
    // The identifiers of a file that is sorted by its target would all seem to leak, so they are not searched.
    let warnings = leaking_columns(&select(&usable)?)?.into_iter().map(ColumnNote::LeaksTarget).collect();
    Ok(Screening { data: select(&kept)?, notes, warnings })
}

/// Clears the `reasons`, one for each column, if they would leave none.
pub(crate) fn spare_if_none_would_stay(reasons: &mut [Option<ColumnNote>]) {
    if reasons
        .iter()
        .all(|reason| matches!(reason, Some(ColumnNote::Identifier(_) | ColumnNote::FreeText(_))))
    {
        reasons.fill(None);
    }
}

/// Why column `j` is to be left out or taken as text, if it is.
fn finding(x: &Features, j: usize, uses_text: bool) -> Option<ColumnNote> {
    let name = x.schema().name(j);
    if x.schema().holds_text(j) {
        return (!uses_text).then(|| ColumnNote::FreeText(name.into_owned()));
    }
    let census = match x.schema().categories(j) {
        Some(_) => Census::of(counted_categories(x, j).map(|(text, count)| (count, count_words(text)))),
        None => Census::of(counted_serial_numbers(x, j)?.into_iter().map(|(_, count)| (count, 0))),
    };
    census.finding(&name, uses_text)
}
