//! Gathering one column from the chunks, and deciding what its words mean.

use foldhash::HashMap;

use super::categories::{self, boolean};
use super::chunk::{Chunk, code_of, word};
use super::date::dated;
use super::notes::RowLines;
use super::number::{COMMA, POINT, Readings, spelled};
use super::source::malformed;
use super::{DateOrder, Kind};
use crate::text::{counted, quoted, significant};
use crate::{Column, Error, Result};

/// Gaps only among numbers and dates, since they could be categories.
const WEAK_GAPS: [&str; 12] = ["na", "n/a", "n.a.", "nan", "nat", "null", "none", "-", "--", "–", "—", "."];

#[derive(Default)]
pub(super) struct ColumnBuilder {
    pub(super) values: Vec<f64>,
    codes: HashMap<Box<[u8]>, u32>,
}

impl ColumnBuilder {
    /// Appends column `j` of `chunk`. Codes follow the order in which words first appear.
    pub(super) fn append(&mut self, chunk: &Chunk, j: usize) {
        let cells = chunk.column(j);
        let Some(words) = &chunk.words[j] else { return self.values.extend_from_slice(cells) };
        let mut in_order: Vec<&[u8]> = vec![&[]; words.len()];
        words.iter().for_each(|(text, &code)| in_order[code as usize] = text);
        let mut own = |text: &[u8]| {
            let next = self.codes.len() as u32;
            self.codes.get(text).copied().unwrap_or_else(|| *self.codes.entry(text.into()).or_insert(next))
        };
        let own: Vec<f64> = in_order.into_iter().map(|text| word(own(text))).collect();
        self.values.extend(cells.iter().map(|&value| code_of(value).map_or(value, |code| own[code])));
    }

    /// The finished column, or `None` if the spelling of its plain numbers matters, so that it must be read as words.
    pub(super) fn finish(self, rules: &Rules) -> Result<Option<Finished>> {
        let Self { mut values, codes } = self;
        values.shrink_to_fit();
        let numeric = Column::numeric(rules.name);
        if codes.is_empty() && rules.kind != Kind::Text {
            return Ok(Some(Finished { column: numeric, values, notes: Vec::new(), date_order: None }));
        }
        let mut words = vec![Word::default(); codes.len()];
        for (text, code) in codes {
            words[code as usize].text = String::from_utf8(text.into()).unwrap_or_default();
        }
        let mut n_plain = 0;
        for (row, &value) in values.iter().enumerate().rev() {
            match code_of(value) {
                Some(code) => (words[code].count, words[code].row) = (words[code].count + 1, row),
                None => n_plain += usize::from(!value.is_nan()),
            }
        }
        let mut judge =
            Judge { rules, words: &words, values: &values, n_plain, notes: Vec::new(), date_order: None };
        let (column, meanings) = match judge.verdict()? {
            Verdict::Numbers(meanings) => (numeric, meanings),
            Verdict::Dates(meanings) => (Column::dates(rules.name), meanings),
            Verdict::Categories if n_plain == 0 => categories::of(&words, rules, &mut judge.notes),
            Verdict::Categories | Verdict::Reread => return Ok(None),
        };
        let (notes, date_order) = (judge.notes, judge.date_order);
        values.iter_mut().for_each(|value| *value = code_of(*value).map_or(*value, |code| meanings[code]));
        Ok(Some(Finished { column, values, notes, date_order }))
    }
}

/// A distinct cell that is no plain number.
#[derive(Clone, Default)]
pub(super) struct Word {
    pub(super) text: String,
    pub(super) count: usize,
    /// Where it first appears.
    pub(super) row: usize,
}

/// What is known about a column beside its cells.
pub(super) struct Rules<'a> {
    pub(super) name: &'a str,
    pub(super) kind: Kind,
    /// The categories that a model knows.
    pub(super) known: Option<&'a [String]>,
    pub(super) decimal: Option<usize>,
    /// Whether the column's own cells cannot overrule `decimal`.
    pub(super) decimal_is_fixed: bool,
    pub(super) date_order: Option<DateOrder>,
    pub(super) lines: &'a RowLines,
}

impl Rules<'_> {
    pub(super) fn cited(&self, word: &Word) -> String {
        format!("{} (line {})", quoted(&word.text), self.lines.of(word.row))
    }
}

/// Notes with their topics.
pub(super) type Remarks = Vec<(&'static str, String)>;

pub(super) struct Finished {
    pub(super) column: Column,
    pub(super) values: Vec<f64>,
    pub(super) notes: Remarks,
    /// The order that its dates prove.
    pub(super) date_order: Option<DateOrder>,
}

enum Verdict {
    /// The value of each word.
    Numbers(Vec<f64>),
    Dates(Vec<f64>),
    Categories,
    Reread,
}

struct Judge<'a> {
    rules: &'a Rules<'a>,
    words: &'a [Word],
    values: &'a [f64],
    n_plain: usize,
    notes: Remarks,
    date_order: Option<DateOrder>,
}

impl Judge<'_> {
    fn verdict(&mut self) -> Result<Verdict> {
        let (rules, words, name) = (self.rules, self.words, quoted(self.rules.name));
        if rules.kind == Kind::Text {
            return Ok(Verdict::Categories);
        }
        let number = |word: &Word| match boolean(&word.text).filter(|_| rules.kind == Kind::Number) {
            Some(truth) => ([Some(f64::from(truth)); 2], ""),
            None => spelled(&word.text),
        };
        let (numbers, units): (Vec<Readings>, Vec<&str>) = words.iter().map(number).unzip();
        let dates: Vec<Readings> = words.iter().map(|word| dated(word.text.trim())).collect();
        let (as_numbers, as_dates) = (self.support(&numbers), self.support(&dates));
        let are_dates = as_dates[0].max(as_dates[1]) > self.n_plain + as_numbers[0].max(as_numbers[1]);
        let (readings, support, fixed, likely) = match are_dates {
            true => (dates, as_dates, rules.date_order.map(|order| order as usize), None),
            false => (numbers, as_numbers, rules.decimal.filter(|_| rules.decimal_is_fixed), rules.decimal),
        };
        let proven = (support[0] != support[1]).then_some(usize::from(support[1] > support[0]));
        let doubtful = readings.iter().position(|both| matches!(both, [Some(a), Some(b)] if a != b));
        let choice = fixed.or(proven).or(likely).or(doubtful.is_none().then_some(POINT));
        let parsed_as = if fixed == Some(COMMA) { COMMA } else { POINT };
        if self.n_plain > 0 && (are_dates || choice != Some(parsed_as)) {
            return Ok(Verdict::Reread);
        }

        let meaning = |k: usize| readings[k][choice.unwrap_or(0)];
        let is_gap = |k: usize| {
            let text = words[k].text.trim();
            text.is_empty() || WEAK_GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(text))
        };
        let is_stray = |k: usize| meaning(k).is_none() && !is_gap(k);
        let n_good = self.n_plain + support[choice.unwrap_or(0)];
        let n_stray: usize = (0..words.len()).filter(|&k| is_stray(k)).map(|k| words[k].count).sum();
        let noun = if are_dates { "date" } else { "number" };
        let are_slips = n_stray > 0 && (n_good >= 9 * n_stray || (n_stray == 1 && n_good >= 3));
        if are_slips || (n_stray > 0 && rules.kind == Kind::Number) {
            return Err(self.strays(is_stray, n_stray, &counted(n_good, noun)));
        }
        if rules.kind != Kind::Number && (n_stray > 0 || n_good == 0) {
            if let Some(k) = (0..words.len()).find(|&k| is_stray(k)).filter(|_| n_good >= n_stray) {
                let (good, example) = (counted(n_good, noun), rules.cited(&words[k]));
                let note = format!(
                    "column {name} is read as categories: beside {good} it has words such as {example}; `--gap` makes a word a gap"
                );
                self.notes.push(("mixed", note));
            }
            return Ok(Verdict::Categories);
        }
        if let (None, Some(k)) = (choice, doubtful) {
            let (line, text) = (rules.lines.of(words[k].row), quoted(&words[k].text));
            let doubt = match are_dates {
                true => "its day or its month first; pass `--date-order dmy` or `--date-order mdy`",
                false => "a decimal mark or a thousands separator; pass `--decimal ,` or `--decimal .`",
            };
            return Err(malformed(format!("line {line}: {text} in column {name} may have {doubt}")));
        }
        if are_dates {
            self.date_order = proven.map(|order| [DateOrder::DayFirst, DateOrder::MonthFirst][order]);
        } else {
            self.require_one_unit(&units, |k| meaning(k).is_some_and(|value| value != 0.0))?;
        }
        let unusual = |k: &usize| are_dates || words[*k].text.parse::<f64>().ok() != meaning(*k);
        if let Some((k, value)) = (0..words.len()).filter(unusual).find_map(|k| Some((k, meaning(k)?))) {
            let (text, value) = (quoted(&words[k].text), significant(value, 12));
            let what = if are_dates { "days since 1970-01-01" } else { "numbers" };
            self.notes.push(("spelling", format!("column {name} is read as {what}: {text} is {value}")));
        }
        if let Some(k) = (0..words.len()).find(|&k| is_gap(k)) {
            self.notes.push(("gap", format!("column {name}: {} is read as a gap", rules.cited(&words[k]))));
        }
        let meanings = (0..words.len()).map(|k| meaning(k).unwrap_or(f64::NAN)).collect();
        Ok(if are_dates { Verdict::Dates(meanings) } else { Verdict::Numbers(meanings) })
    }

    /// The number of cells that each convention can read.
    fn support(&self, readings: &[Readings]) -> [usize; 2] {
        [0, 1].map(|c| {
            self.words.iter().zip(readings).filter(|(_, r)| r[c].is_some()).map(|(w, _)| w.count).sum()
        })
    }

    fn strays(&self, is_stray: impl Fn(usize) -> bool, n_stray: usize, good: &str) -> Error {
        let cells = self.values.iter().enumerate().filter_map(|(row, &value)| Some((row, code_of(value)?)));
        let found = cells.filter(|&(_, k)| is_stray(k)).take(5);
        let found: Vec<_> =
            found.map(|(row, k)| (self.rules.lines.of(row), quoted(&self.words[k].text))).collect();
        let mut others: String =
            found[1..].iter().map(|(line, text)| format!(", {text} on line {line}")).collect();
        if n_stray > found.len() {
            others += &format!(" and {} more", n_stray - found.len());
        }
        let ((line, text), name) = (&found[0], quoted(self.rules.name));
        malformed(match self.rules.kind {
            Kind::Number => format!(
                "line {line}: column {name} must be numeric, but holds {text}{others}; correct the cell or leave it empty"
            ),
            _ => format!(
                "line {line}: column {name} holds {text}{others} among {good}; correct that, name it as a `--gap`, or declare the column `--categorical`"
            ),
        })
    }

    /// Dollars beside euros, or 5% beside 5, cannot go on one scale. Zero is the same in any unit.
    fn require_one_unit(&self, units: &[&str], counts: impl Fn(usize) -> bool) -> Result<()> {
        let counted = || (0..units.len()).filter(|&k| counts(k));
        let Some(marked) = counted().find(|&k| !units[k].is_empty()) else { return Ok(()) };
        let percent = units[marked] == "%";
        let other = counted().find(|&k| units[k] != units[marked] && (percent || !units[k].is_empty()));
        let bare = || self.values.iter().position(|v| percent && !v.is_nan() && *v != 0.0);
        let (row, text) = match (other, bare()) {
            (Some(k), _) => (self.words[k].row, self.words[k].text.clone()),
            (None, Some(row)) => (row, self.values[row].to_string()),
            (None, None) => return Ok(()),
        };
        let (line, name, first) =
            (self.rules.lines.of(row), quoted(self.rules.name), self.rules.cited(&self.words[marked]));
        Err(malformed(format!(
            "line {line}: column {name} holds {} beside {first}; write all in one unit, or declare the column `--categorical`",
            quoted(&text)
        )))
    }
}
