//! Deciding whether a column holds numbers, dates, times or categories, and by which conventions.

use super::cells::{Cells, Word, code_of};
use super::date::{POSIX_FIRST_YEAR, first_year};
use super::notes::{ColumnNotes, malformed, reversible};
use super::number::{COMMA, POINT};
use super::plan::{ColumnContext, Convention, Kind};
use super::readings::{ColumnReadings, Reading};
use super::units;
use crate::calendar;
use crate::data::schema;
use crate::notation::{DateOrder, DecimalMark, Notation, is_code, is_whole};
use crate::text::{counted, quoted, significant};
use crate::{Error, Message, Remedy, Result};

/// Missing only among numbers and dates, since they could be categories.
const WEAK_MISSING_WORDS: [&str; 12] =
    ["na", "n/a", "n.a.", "nan", "nat", "null", "none", "-", "--", "–", "—", "."];
/// A column with more distinct words than this holds no classes, and their spelling is not kept.
const MAX_SPELLINGS: usize = 1000;

pub(super) fn is_weak_missing_word(text: &str) -> bool {
    WEAK_MISSING_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

pub(super) enum InferredType {
    /// `word_values` has the value of each word.
    Values {
        kind: schema::Kind,
        notation: Notation,
        word_values: Vec<f64>,
    },
    Categories,
    /// Its plain numbers were parsed by a convention that does not hold.
    ReadAgain,
}

pub(super) fn infer_type(
    cells: &Cells,
    context: &ColumnContext,
    notes: &mut ColumnNotes,
) -> Result<InferredType> {
    let plan = context.plan;
    // Most columns have no words, and are spared a pass.
    let n_plain = if cells.words.is_empty() { 0 } else { cells.plain_numbers().count() };
    let readings = ColumnReadings::best(&cells.words, n_plain, plan);
    let are_numbers = readings.kind == schema::Kind::Numbers;
    let convention = if are_numbers { plan.decimal } else { plan.date_order };
    // A comma in dollars groups thousands. A point alone settles nothing: pesos have the same sign, and group by points.
    let follows_custom = !are_numbers || cells.words.iter().any(|word| word.text.contains(','));
    let customary =
        if follows_custom { readings.words.iter().find_map(|reading| reading.customary) } else { None };
    let settled = convention.fixed.or(readings.proven());
    let choice = settled.or(convention.likely).or(customary);
    let inference = Inference { cells, context, readings, n_plain, choice: choice.unwrap_or(0) };
    if n_plain > 0 && (!are_numbers || inference.choice != context.parsed_with) {
        return Ok(InferredType::ReadAgain);
    }
    if plan.kind != Kind::Number && inference.are_categories(notes)? {
        return Ok(InferredType::Categories);
    }
    if inference.n_stray() > 0 {
        return Err(inference.stray_error(convention));
    }
    if settled.is_none() {
        inference
            .require_no_ambiguity(choice, plan.grouped || (customary.is_some() && customary == choice))?;
    }
    inference.values(notes)
}

struct Inference<'a> {
    cells: &'a Cells,
    context: &'a ColumnContext<'a>,
    readings: ColumnReadings<'a>,
    n_plain: usize,
    /// The convention that words are read by.
    choice: usize,
}

impl Inference<'_> {
    fn words(&self) -> impl Iterator<Item = (&Word, &Reading<'_>)> {
        self.cells.words.iter().zip(&self.readings.words)
    }

    /// The words that are values, with those.
    fn valued(&self) -> impl Iterator<Item = (&Word, &Reading<'_>, f64)> {
        self.words().filter_map(|(word, reading)| Some((word, reading, reading.values[self.choice]?)))
    }

    /// Whether `word` is neither a value nor missing.
    fn is_stray(&self, word: &Word, reading: &Reading) -> bool {
        let text = word.trimmed();
        reading.values[self.choice].is_none()
            && !self.context.plan.missing.contains(text)
            && !is_weak_missing_word(text)
    }

    fn strays(&self) -> impl Iterator<Item = &Word> {
        self.words().filter(|(word, reading)| self.is_stray(word, reading)).map(|(word, _)| word)
    }

    fn n_stray(&self) -> usize {
        self.strays().map(|word| word.count).sum()
    }

    fn n_values(&self) -> usize {
        self.n_plain + self.readings.support[self.choice]
    }

    fn counted_values(&self) -> String {
        let noun = match self.readings.kind {
            schema::Kind::Dates => "date",
            schema::Kind::Times => "time",
            _ => "number",
        };
        counted(self.n_values(), noun)
    }

    /// False also where a few stray words stand among values, which is an error.
    fn are_categories(&self, notes: &mut ColumnNotes) -> Result<bool> {
        let context = self.context;
        let name = quoted(self.context.name);
        let n_values = self.n_values();
        let n_stray = self.n_stray();
        if n_values == 0 {
            let is_text = |word: &Word| {
                let missing = &context.plan.missing;
                let in_quotes = word.quoted && context.quotes_mark_text && !missing.is_named(word.trimmed());
                in_quotes || !missing.contains(word.trimmed())
            };
            return Ok(self.cells.words.iter().any(is_text));
        }
        if let Some(code) = self.code() {
            let choice =
                format!("column {name} is read as categories, since {} is a code", context.cite(code));
            notes.push(("code", reversible(choice, Remedy::Numeric)));
            return Ok(true);
        }
        if context.plan.kind == Kind::Classes {
            let whole = self.readings.kind == schema::Kind::Numbers
                && self.valued().all(|(.., value)| is_whole(value));
            return Ok(!whole || n_stray > 0);
        }
        let may_be_category = self.valued().any(|(_, reading, _)| reading.may_be_category);
        let are_typos = n_values >= 9 * n_stray || (n_stray == 1 && n_values >= 3 && !may_be_category);
        if !are_typos
            && n_values >= n_stray
            && let Some(stray) = self.strays().next()
        {
            let values = self.counted_values();
            let example = context.cite(stray);
            let note = format!(
                "column {name} is read as categories: beside {values} it has words such as {example}; "
            );
            notes.push(("mixed", Message::from(note).and(Remedy::MissingWord).and(" makes a word missing")));
        }
        Ok(!are_typos)
    }

    /// A word that shows the column to hold codes: one that a number would not give back, among whole numbers.
    fn code(&self) -> Option<&Word> {
        let codes = || self.valued().map(|(word, ..)| word).filter(|word| is_code(word.trimmed()));
        let first = codes().next()?;
        let values = || self.cells.plain_numbers().chain(self.valued().map(|(.., value)| value));
        let all_whole = values().all(|value| value.fract() == 0.0);
        if !codes().all(|word| word.trimmed().starts_with('0')) {
            return all_whole.then_some(first);
        }
        // Fixed-width measurements have signs, and the codes of diseases have points.
        let frequent = 10 * codes().map(|word| word.count).sum::<usize>() >= self.n_values();
        (values().all(|value| value >= 0.0) && (all_whole || frequent)).then_some(first)
    }

    fn stray_error(&self, convention: Convention) -> Error {
        const LISTED: usize = 5;
        let words = &self.cells.words;
        let cells =
            self.cells.values.iter().enumerate().filter_map(|(row, &value)| Some((row, code_of(value)?)));
        let found: Vec<_> =
            cells.filter(|&(_, k)| self.is_stray(&words[k], &self.readings.words[k])).take(LISTED).collect();
        let cite = |&(row, k): &(usize, usize)| (self.context.lines.place(row), quoted(words[k].trimmed()));
        let mut others: String =
            found[1..].iter().map(cite).map(|(place, text)| format!(", {text} on {place}")).collect();
        if self.n_stray() > found.len() {
            others += &format!(" and {} more", self.n_stray() - found.len());
        }
        let (place, text) = cite(&found[0]);
        let name = quoted(self.context.name);
        let fits_the_other = self.readings.words[found[0].1].values[1 - self.choice].is_some();
        let must_be_numeric = self.context.plan.kind == Kind::Number;
        let column = Message::from(format!("{place}: column {name} "));
        if fits_the_other && (convention.fixed.is_some() || must_be_numeric) {
            let (what, remedy) = match self.readings.kind {
                schema::Kind::Dates => ("date order", Remedy::DateOrder),
                _ => ("decimal mark", Remedy::Decimal(None)),
            };
            let fault = format!("holds {text}{others}, with another {what} than it is read with");
            return malformed(column.and(fault).and("; write all alike, or check ").and(remedy));
        }
        if must_be_numeric {
            let fault = format!("must be numeric, but holds {text}{others}");
            return malformed(column.and(fault).and("; correct the cell or leave it empty"));
        }
        let fault = format!("holds {text}{others} among {}", self.counted_values());
        let remedies = Message::from("; correct that, name it as a ")
            .and(Remedy::MissingWord)
            .and(", or declare the column ")
            .and(Remedy::Categorical);
        malformed(column.and(fault).and(remedies))
    }

    /// The `choice` is a presumption. A mark is taken to group thousands only if it is known that they are `grouped`.
    fn require_no_ambiguity(&self, choice: Option<usize>, grouped: bool) -> Result<()> {
        let are_dates = self.readings.kind == schema::Kind::Dates;
        let is_safe = |word: &Word| match choice {
            Some(_) if are_dates => true,
            Some(mark) => grouped || !word.text.contains(grouping_mark(mark)),
            None => word.trimmed().parse::<f64>().is_ok(),
        };
        let Some((word, _)) = self.words().find(|(word, reading)| reading.is_ambiguous() && !is_safe(word))
        else {
            return Ok(());
        };
        let (readings, one, other) = if are_dates {
            ("its day or its month first", Remedy::DayFirst, Remedy::MonthFirst)
        } else {
            (
                "a decimal mark or a thousands separator",
                Remedy::Decimal(Some(',')),
                Remedy::Decimal(Some('.')),
            )
        };
        let place = self.context.lines.place(word.row);
        let text = quoted(word.trimmed());
        let name = quoted(self.context.name);
        let fault = format!("{place}: {text} in column {name} may have {readings}; pass ");
        Err(malformed(Message::from(fault).and(one).and(" or ").and(other)))
    }

    fn values(&self, notes: &mut ColumnNotes) -> Result<InferredType> {
        let plan = self.context.plan;
        let mut word_values: Vec<f64> = self
            .readings
            .words
            .iter()
            .map(|reading| reading.values[self.choice].unwrap_or(f64::NAN))
            .collect();
        let mut notation = Notation::default();
        if self.readings.kind == schema::Kind::Numbers {
            let has_groups = self.valued().any(|(word, ..)| word.text.contains(grouping_mark(self.choice)));
            notation.decimal = if self.choice == COMMA { DecimalMark::Comma } else { DecimalMark::Point };
            notation.grouped = has_groups || (plan.grouped && plan.decimal.fixed.is_some());
            notation.unit = units::of_column(self.cells, &self.readings.words, &word_values, self.context)?;
        } else {
            if self.valued().any(|(_, reading, _)| reading.values[0] != reading.values[1])
                || plan.date_order.fixed.is_some()
            {
                notation.date_order = Some([DateOrder::DayFirst, DateOrder::MonthFirst][self.choice]);
            }
            notation.first_year = self.place_short_years(&mut word_values)?;
        }
        if word_values.len() <= MAX_SPELLINGS {
            let spelled = word_values.iter().zip(&self.cells.words).filter(|(value, _)| !value.is_nan());
            notation.spellings =
                spelled.map(|(value, word)| (value + 0.0, word.trimmed().to_owned())).collect();
            // The sort is stable, so the first spelling of a value stays.
            notation.spellings.sort_by(|a, b| a.0.total_cmp(&b.0));
            notation.spellings.dedup_by_key(|(value, _)| *value);
        }
        notes.extend(self.conversion_notes(&word_values, &notation));
        Ok(InferredType::Values { kind: self.readings.kind.clone(), notation, word_values })
    }

    /// Moves the dates with two-digit years into their century, and returns its first year unless that is the default.
    fn place_short_years(&self, word_values: &mut [f64]) -> Result<Option<i16>> {
        let short: Vec<usize> = (0..word_values.len())
            .filter(|&k| self.readings.words[k].short_year && !word_values[k].is_nan())
            .collect();
        let given = self.context.plan.first_year;
        let Some(first) = given.or_else(|| first_year(short.iter().map(|&k| word_values[k]))) else {
            let latest = short.iter().max_by(|&&a, &&b| word_values[a].total_cmp(&word_values[b]));
            let word = &self.cells.words[latest.copied().unwrap_or_default()];
            let place = self.context.lines.place(word.row);
            let text = quoted(word.trimmed());
            let name = quoted(self.context.name);
            return Err(unknown_century(&format!("{place}: {text} in column {name}")));
        };
        for k in short {
            word_values[k] = calendar::in_century(word_values[k], first).unwrap_or(word_values[k]);
        }
        Ok(given.or(Some(first).filter(|&first| first != POSIX_FIRST_YEAR)))
    }

    /// What was read as what. A column that is written as in a model's training file needs no note.
    fn conversion_notes(&self, word_values: &[f64], notation: &Notation) -> ColumnNotes {
        let context = self.context;
        let name = quoted(self.context.name);
        let mut notes = ColumnNotes::new();
        let as_saved = context.plan.saved().is_some_and(|saved| {
            let same_order = notation.date_order.is_none_or(|order| saved.date_order == Some(order));
            same_order && (self.readings.kind != schema::Kind::Numbers || saved.decimal == notation.decimal)
        });
        let plain = |word: &Word| {
            let text = if context.parsed_with == COMMA {
                word.trimmed().replace(',', ".")
            } else {
                word.trimmed().to_owned()
            };
            text.parse::<f64>().ok()
        };
        let mut words = self.cells.words.iter().zip(word_values);
        if let Some((word, &value)) =
            words.find(|&(word, &value)| !as_saved && !value.is_nan() && plain(word) != Some(value))
        {
            let what = match self.readings.kind {
                schema::Kind::Dates => "days since 1970-01-01",
                schema::Kind::Times => "fractions of a day",
                _ => "numbers",
            };
            let text = quoted(word.trimmed());
            let value = significant(value, 12);
            notes.push(("spelling", format!("column {name} is read as {what}: {text} is {value}").into()));
        }
        let is_weak = |word: &&Word| {
            is_weak_missing_word(word.trimmed()) && !context.plan.missing.contains(word.trimmed())
        };
        if let Some(word) = self.cells.words.iter().find(is_weak) {
            notes.push((
                "missing",
                format!("column {name}: {} is read as missing", context.cite(word)).into(),
            ));
        }
        notes
    }
}

/// The error for a `date` whose two-digit year cannot be placed.
pub(super) fn unknown_century(date: &str) -> Error {
    let message = Message::from(format!("{date} may be in this century or the last; "))
        .and("write years with four digits, or pass the earliest as ")
        .and(Remedy::FirstYear(Some(1930)));
    malformed(message)
}

fn grouping_mark(decimal: usize) -> char {
    if decimal == POINT { ',' } else { '.' }
}
