//! Telling identifiers and free text from the counts of a column's values.

use ml_core::Features;
use ml_core::internal::distinct::with_distinct;

use super::{ColumnNote, MIN_ROWS};

/// Free text has at least this many words on average.
const MIN_WORDS: usize = 4;
/// A value in no more rows than this is rare.
const MAX_RARE_ROWS: usize = 2;

/// The categories of column `j` that occur, each with its number of rows.
pub(crate) fn counted_categories<'x>(
    x: &'x Features,
    j: usize,
) -> impl Iterator<Item = (&'x String, usize)> + use<'x> {
    let categories = x.schema().categories(j).unwrap_or_default();
    let mut counts = vec![0; categories.len()];
    for &code in x.column(j).iter().filter(|code| !code.is_nan()) {
        if let Some(count) = counts.get_mut(code as usize) {
            *count += 1;
        }
    }
    categories.iter().zip(counts).filter(|own| own.1 > 0)
}

/// The same for numbers, unless their name or a value that is not whole shows that they are no identifiers.
pub(crate) fn counted_serial_numbers(x: &Features, j: usize) -> Option<Vec<(f64, usize)>> {
    let column = is_named_like_an_identifier(&x.schema().name(j)).then(|| x.column(j))?;
    let are_whole = column.iter().all(|value| value.fract() == 0.0);
    are_whole.then(|| {
        with_distinct(&column, None, |values, _| {
            values.map(|[value, count]| (value, count as usize)).collect()
        })
    })
}

/// What tells identifiers and free text from other columns.
#[derive(Default)]
pub(crate) struct Census {
    n_filled: f64,
    n_distinct: f64,
    /// In the distinct values.
    n_words: f64,
    n_rare: f64,
    n_rare_rows: f64,
}

impl Census {
    /// From the rows and the words of each distinct value.
    pub(crate) fn of(values: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut census = Self::default();
        for (rows, words) in values {
            census.n_filled += rows as f64;
            census.n_distinct += 1.0;
            census.n_words += words as f64;
            if rows <= MAX_RARE_ROWS {
                census.n_rare += 1.0;
                census.n_rare_rows += rows as f64;
            }
        }
        census
    }

    /// That of `n_filled` cells, if this is of a random `fraction` of their distinct values.
    pub(crate) fn of_all(self, fraction: f64, n_filled: usize) -> Self {
        let [n_distinct, n_words, n_rare, n_rare_rows] =
            [self.n_distinct, self.n_words, self.n_rare, self.n_rare_rows].map(|count| count / fraction);
        Self { n_filled: n_filled as f64, n_distinct, n_words, n_rare, n_rare_rows }
    }

    /// Why the column of this `name` is to be left out or taken as text, if it is.
    pub(crate) fn finding(&self, name: &str, uses_text: bool) -> Option<ColumnNote> {
        let Self { n_filled, n_distinct, n_words, n_rare, n_rare_rows } = *self;
        let is_wordy = n_words >= MIN_WORDS as f64 * n_distinct;
        let is_mostly_distinct = 2.0 * n_distinct > n_filled;
        let is_mostly_rare =
            n_rare >= MIN_ROWS as f64 && 2.0 * n_rare > n_distinct && 10.0 * n_rare_rows >= n_filled;
        if n_filled < MIN_ROWS as f64 {
            None
        } else if uses_text && is_wordy && (is_mostly_distinct || is_mostly_rare) {
            Some(ColumnNote::Text(name.to_owned()))
        } else if is_wordy && is_mostly_distinct {
            Some(ColumnNote::FreeText(name.to_owned()))
        } else if 10.0 * n_distinct > 9.0 * n_filled {
            Some(ColumnNote::Identifier(name.to_owned()))
        } else {
            None
        }
    }
}

/// Chinese, Japanese and the scripts of South-East Asia put no spaces between words, so their characters are counted.
pub(crate) fn count_words(text: &str) -> usize {
    let sixths_of_a_word = |c: char| match c {
        '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' => 3,
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => 1,
        _ => 0,
    };
    text.split_whitespace().count().max(text.chars().map(sixths_of_a_word).sum::<usize>() / 6)
}

/// Values alone do not tell: a year or a dose may count up too.
fn is_named_like_an_identifier(name: &str) -> bool {
    let lower = name.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).collect();
    words.first() == Some(&"id")
        || words.last().is_some_and(|last| matches!(*last, "id" | "uid" | "key"))
        || name.ends_with("Id")
        || name.strip_suffix("ID").is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || matches!(
            &*words.concat(),
            "index" | "idx" | "row" | "rowid" | "rownames" | "rownumber" | "no" | "userid" | ""
        )
}
