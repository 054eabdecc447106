//! Where the table starts in a delimited file, and what its columns are called.

use std::collections::{BTreeSet, HashSet};

use super::Reader;
use super::dialect::Dialect;
use super::notes::{Notes, malformed, reversible};
use super::plan::Plan;
use super::sample::{MAX_TITLE_ROWS, Record, Sample, is_missing, is_value, is_word};
use super::slab::Slab;
use crate::data::category_index::normalize_text;
use crate::formula::unguarded;
use crate::notation::{is_code, is_usual_missing_word};
use crate::text::{counted, quoted};
use crate::{Column, Remedy, Result, Schema};

const MAX_SPARE_COLUMNS: usize = 64;

pub(super) struct Layout {
    pub(super) dialect: Dialect,
    pub(super) names: Schema,
    /// Columns that may be mere artefacts of separators, and go if they stay empty.
    pub(super) unnamed: Vec<bool>,
    /// Cells from this one on may be absent from a row.
    pub(super) required: usize,
    /// Whether the first column only labels the rows.
    pub(super) indexed: bool,
    /// The text of the header, unless a row could be the same.
    pub(super) header: Option<String>,
    /// The first rows of data.
    rows: Vec<Record>,
}

impl Layout {
    /// Consumes the text before the first row of data.
    pub(super) fn take(slab: &mut Slab, reader: &Reader, notes: &mut Notes) -> Result<Self> {
        let separator = take_preamble(slab)?;
        let separator = reader.separator.map(|separator| separator as u8).or(separator);
        let sample = sample_with_a_row(slab, separator, reader)?;
        let Some((top, has_header)) = start_of_table(&sample, reader) else {
            return Err(malformed("there is no table; give a file with a line per row"));
        };
        let first = &sample.records[top];
        let dialect = sample.dialect;
        let at_line = format!("line {}", slab.line_at(first.start));
        if first.cells.is_empty() {
            dialect.record(slab.bytes(), first.start, usize::MAX).map_err(|(_, error)| error.at(&at_line))?;
        }
        slab.limits.check_columns(first.cells.len()).map_err(|error| error.at(&at_line))?;
        let rows: Vec<&Record> =
            sample.records[top + 1..].iter().filter(|record| !record.is_comment).collect();

        let title = sample.records[..top].iter().find(|record| !record.is_comment);
        if let Some(title) = title {
            let title = quoted(title.cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str));
            let lines = counted(slab.line_at(first.start) - slab.first_line, "line");
            let choice = format!("skipped {lines} above the table, from {title}");
            notes.add("title", 0, reversible(choice, Remedy::SkipRows));
        }
        let has_word = first.cells.iter().any(|cell| is_word(cell));
        if reader.header.is_none() && !(has_header && has_word) {
            let taken = if has_header { "the header" } else { "data, so the columns are c1, c2, …" };
            let choice = format!("{at_line} looks like {taken}");
            notes.add("header", 0, reversible(choice, Remedy::Header(!has_header)));
        }
        let mut names = vec![String::new(); first.cells.len()];
        let mut required = first.filled_width();
        if has_header {
            first
                .cells
                .iter()
                .try_for_each(|name| slab.limits.check_cell(name.len()))
                .map_err(|e| e.at(&at_line))?;
            names = header_names(first, dialect);
            if has_row_names(names.len(), &rows, reader) {
                names.insert(0, String::new());
            }
            required = names.iter().rposition(|name| !name.is_empty()).map_or(1, |j| j + 1);
        }
        // A spreadsheet may leave thousands of separators after the last name.
        names.truncate(required + MAX_SPARE_COLUMNS);
        let indexed =
            has_header && names.len() > 1 && matches!(&*names[0], "" | "Unnamed: 0") && labels_rows(&rows);
        let unnamed =
            (0..names.len()).map(|j| names[j].is_empty() && (has_header || j >= required)).collect();
        let is_distinct = has_header && has_word && (names.len() > 1 || stands_over_values(&rows, 0));
        let header =
            is_distinct.then(|| slab.text[first.start..first.end].trim_end_matches(['\r', '\n']).to_owned());
        // Above a first row that is data, the parser tells rows from comments as it does below.
        slab.consume(match title {
            _ if has_header => first.end,
            None if reader.model.is_some() && names.len() > 1 => 0,
            _ => first.start,
        });
        let rows = sample
            .records
            .into_iter()
            .skip(top + usize::from(has_header))
            .filter(|record| !record.is_comment)
            .collect();
        Ok(Self { dialect, names: distinct_names(names, notes)?, unnamed, required, indexed, header, rows })
    }

    /// The cells of column `j` in the first rows.
    pub(super) fn cells(&self, j: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |row| row.cells.get(j).map(String::as_str))
    }

    /// Whether column `j` has more values than words in the first rows.
    pub(super) fn holds_values(&self, j: usize) -> bool {
        is_mostly_values(self.cells(j))
    }

    /// Whether a missing word in quotes is meant as text. It is not if the columns of numbers have such words, or if they
    /// are quoted like everything else.
    pub(super) fn quotes_mark_text(&self, plans: &[Plan]) -> bool {
        let cells = || self.rows.iter().flat_map(|row| row.cells.iter().zip(&row.quoted).enumerate());
        let all_quoted = cells().all(|(_, (text, &quoted))| quoted || text.is_empty());
        let says_nothing = |text: &str| if all_quoted { is_value(text) } else { is_usual_missing_word(text) };
        let holds_only_values = |j: usize| {
            plans.get(j).is_some_and(Plan::takes_values)
                && self.cells(j).all(|cell| !is_word(cell) && !is_code(cell))
                && self.cells(j).any(is_value)
        };
        let suspects: BTreeSet<usize> =
            cells().filter(|&(_, (text, &quoted))| quoted && says_nothing(text)).map(|(j, _)| j).collect();
        !suspects.into_iter().any(holds_only_values)
    }
}

/// The first records. If they come from a pipe that has paused, this waits for a row below the header.
fn sample_with_a_row(slab: &mut Slab, separator: Option<u8>, reader: &Reader) -> Result<Sample> {
    loop {
        let length = slab.whole_lines()?;
        let sample = Sample::best(&slab.bytes()[..length], slab.newline, separator, reader);
        let has_row = |(top, has_header)| top + usize::from(has_header) < sample.records.len();
        if !slab.is_paused || start_of_table(&sample, reader).is_some_and(has_row) {
            return Ok(sample);
        }
        slab.fill()?;
    }
}

fn is_mostly_values<'c>(cells: impl Iterator<Item = &'c str>) -> bool {
    let votes =
        cells.take(50).filter(|cell| !is_missing(cell)).map(|cell| if is_value(cell) { 1 } else { -1 });
    votes.sum::<i32>() > 0
}

fn stands_over_values(rows: &[&Record], j: usize) -> bool {
    is_mostly_values(rows.iter().filter_map(|row| row.cells.get(j).map(String::as_str)))
}

/// The first record of the table, and whether it is the header.
fn start_of_table(sample: &Sample, reader: &Reader) -> Option<(usize, bool)> {
    if reader.skip_rows.is_none()
        && let Some(model) = reader.named_model()
    {
        if reader.header != Some(false)
            && let Some(k) = sample.header_of(model)
        {
            return Some((k, true));
        }
        if reader.header != Some(true)
            && let Some(k) = first_row_by_position(sample, model)
        {
            return Some((k, false));
        }
    }
    let top = top_row(sample, reader)?;
    let rows: Vec<&Record> = sample.records[top + 1..].iter().filter(|record| !record.is_comment).collect();
    Some((top, reader.header.unwrap_or_else(|| is_header(&sample.records[top], &rows, reader))))
}

/// For a model of a file without a header: the first record, if it can be one of the model's rows.
fn first_row_by_position(sample: &Sample, model: &Schema) -> Option<usize> {
    let k = sample.records.iter().position(|record| !record.is_comment)?;
    let fits = |j: usize| {
        let position = model.name(j).strip_prefix('c')?.parse::<usize>().ok()?;
        let cell = sample.records[k].cells.get(position.checked_sub(1)?)?;
        let is_named_missing = model.column(j).notation().is_some_and(|saved| saved.missing.is_named(cell));
        let has_digit = cell.contains(|c: char| c.is_ascii_digit());
        Some(model.dictionary(j).is_some() || !is_word(cell) || has_digit || is_named_missing)
    };
    (0..model.n_columns()).all(|j| fits(j) == Some(true)).then_some(k)
}

fn header_names(header: &Record, dialect: Dialect) -> Vec<String> {
    let mut names: Vec<String> = header.cells.iter().map(|name| normalize_text(unguarded(name))).collect();
    if header.is_comment && (names[0].starts_with("# ") || dialect.separator == b' ') {
        names[0] = names[0].trim_start_matches(['#', ' ']).to_owned();
        names.drain(..usize::from(names[0].is_empty() && names.len() > 1));
    }
    names
}

/// Passes blank lines, and returns the separator of a line such as `sep=;`, which Excel understands.
fn take_preamble(slab: &mut Slab) -> Result<Option<u8>> {
    while slab.whole_lines()? > 0 && slab.bytes().trim_ascii().is_empty() {
        slab.consume(slab.text.len());
    }
    let line = slab.bytes().split(|&byte| byte == slab.newline).next().unwrap_or_default();
    match *line.strip_suffix(b"\r").unwrap_or(line) {
        [b's', b'e', b'p', b'=', separator] | [b'"', b's', b'e', b'p', b'=', separator, b'"']
            if separator.is_ascii() =>
        {
            slab.consume((line.len() + 1).min(slab.text.len()));
            Ok(Some(separator))
        }
        _ => Ok(None),
    }
}

/// The record that is the header or, without one, the first row.
fn top_row(sample: &Sample, reader: &Reader) -> Option<usize> {
    let records = &sample.records;
    let width = sample.width;
    let fits = |record: &Record| record.cells.len() == width && !record.cells[0].starts_with("# ");
    let first = records.iter().position(|r| {
        !r.is_comment || (fits(r) && width > 1 && !r.cells[0].starts_with(['-', '=', '+', '`']))
    })?;
    if reader.skip_rows.is_some() {
        return Some(first);
    }
    // Titles are thinner than the header, or stand apart from it and have another shape.
    let filled_width =
        sample.rows().filter(|row| row.cells.len() == width).map(Record::filled_width).max().unwrap_or(width);
    let is_title_over = |title: &Record, k: usize| {
        let filled = title.n_filled();
        let below = records[k].n_filled();
        title.is_comment
            || (filled < below && filled <= (below / 2).max(2))
            || (records[k].after_blank && title.cells.len() != width)
    };
    let names = |record: &Record| {
        let words = record.cells.iter().filter(|cell| is_word(cell)).count();
        record.cells.len() >= filled_width
            && words == record.n_filled()
            && words + 1 >= filled_width
            && words >= filled_width.min(2)
    };
    let mut candidates =
        (first..records.len()).take(MAX_TITLE_ROWS).filter(|&k| k == first || !records[k].is_comment);
    let named = candidates.clone().find(|&k| names(&records[k]));
    if let Some(k) = named.filter(|&k| records[first..k].iter().all(|title| is_title_over(title, k))) {
        return Some(k);
    }
    // NumPy writes its header as a comment.
    let commented = |record: &Record| {
        let spare = usize::from(
            record.cells.first().is_some_and(|cell| cell == "#") && sample.dialect.separator == b' ',
        );
        record.cells.len() == width + spare
            && width > 1
            && record.cells[0].starts_with('#')
            && record.cells.iter().all(|c| is_word(c))
    };
    if first > 0
        && reader.header != Some(false)
        && commented(&records[first - 1])
        && records[first].cells.iter().any(|c| is_value(c))
    {
        return Some(first - 1);
    }
    let lone = |k: &usize| records[*k].cells.len() == 1 && is_word(&records[*k].cells[0]);
    let past_titles =
        candidates.find(|k| !lone(k)).filter(|&k| width > 2 || width == 2 && records[k].after_blank);
    Some(past_titles.unwrap_or(first))
}

/// Whether `first` holds names. With no sign either way, words are names and numbers are data.
fn is_header(first: &Record, rows: &[&Record], reader: &Reader) -> bool {
    let cells = || first.cells.iter().enumerate();
    // Files that were joined end to end repeat their header.
    let others: Vec<&Record> = rows.iter().copied().filter(|row| row.cells != first.cells).collect();
    let known: HashSet<_> = reader.named_model().into_iter().flat_map(Schema::names).collect();
    if first.is_comment
        || cells().any(|(_, cell)| known.contains(&**cell) || reader.names(cell))
        || cells().any(|(j, cell)| is_word(cell) && stands_over_values(&others, j))
    {
        return true;
    }
    let recurs = |(j, cell): (usize, &String)| rows.iter().any(|row| row.cells.get(j) == Some(cell));
    let numbers =
        |record: &Record| record.cells.iter().filter_map(|cell| cell.parse().ok()).collect::<Vec<f64>>();
    if !first.cells.iter().any(|cell| is_value(cell)) {
        return first.cells.len() < 2 || !cells().all(recurs);
    }
    // Years, or the 0, 1, 2 of pandas, over rows of another sort.
    let years = |v: &[f64]| {
        v.len() > 1
            && v.is_sorted_by(|a, b| a < b)
            && v.iter().all(|y| y.fract() == 0.0 && (1800.0..2200.0).contains(y))
    };
    let counts = |v: &[f64]| {
        v.len() > 1
            && first.cells.iter().filter(|c| !c.is_empty()).enumerate().all(|(j, c)| *c == j.to_string())
    };
    let own = numbers(first);
    (years(&own) && !rows.iter().any(|row| years(&numbers(row))))
        || (counts(&own)
            && rows.iter().any(|row| row.cells.iter().any(|cell| cell.contains('.') || is_word(cell))))
}

/// Whether rows have a label for which the header has no cell, as R's `write.table` leaves them.
fn has_row_names(n_names: usize, rows: &[&Record], reader: &Reader) -> bool {
    let labelled = |(row, k): (&&Record, usize)| {
        row.cells.len() == n_names + 1 && (row.quoted[0] || row.cells[0] == k.to_string())
    };
    // A model's few rows may come from a longer file.
    let enough = reader.model.is_some() && rows.iter().all(|row| row.quoted.first() == Some(&true));
    (enough || rows.len() > 2)
        && rows.iter().zip(1..).all(labelled)
        && rows.iter().any(|row| row.filled_width() > n_names)
        && labels_rows(rows)
}

/// Whether the first cells are distinct, and whole numbers or text.
fn labels_rows(rows: &[&Record]) -> bool {
    let mut seen = HashSet::new();
    let mut labels = rows.iter().filter_map(|row| row.cells.first());
    labels.all(|label| (label.parse::<u64>().is_ok() || is_word(label)) && seen.insert(label))
}

/// An empty name becomes `c1`, `c2`, … by its position, and a repeated one gets a number that no other name has.
pub(super) fn distinct_names(names: Vec<String>, notes: &mut Notes) -> Result<Schema> {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut seen = HashSet::new();
    let mut copies = std::collections::HashMap::new();
    let mut columns = Vec::with_capacity(names.len());
    for (j, given) in names.iter().enumerate() {
        let stem = if given.is_empty() { format!("c{}", j + 1) } else { given.clone() };
        let mut name = stem.clone();
        if given.is_empty() || !seen.insert(given) {
            while !taken.insert(name.clone()) {
                name = format!(
                    "{stem}_{}",
                    copies.entry(stem.clone()).and_modify(|copy| *copy += 1).or_insert(2)
                );
            }
            if !given.is_empty() {
                notes.add(
                    "names",
                    0,
                    format!(
                        "column {} repeats the name {}, and is called {}",
                        j + 1,
                        quoted(given),
                        quoted(&name)
                    ),
                );
            }
        }
        columns.push(Column::numeric(name));
    }
    Schema::new(columns)
}
