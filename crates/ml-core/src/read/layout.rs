//! Where the table starts in a delimited file, what its columns are called, and how it writes numbers.

use std::collections::HashSet;

use super::Reader;
use super::categories::tidy;
use super::dialect::Dialect;
use super::notes::Notes;
use super::number::{COMMA, POINT, spelled};
use super::sample::{Record, Sample, is_value, is_word};
use super::source::{Slab, malformed, utf8};
use crate::text::{counted, quoted};
use crate::{Column, Result, Schema};

const MOST_TITLE_ROWS: usize = 50;
const MOST_SPARE_COLUMNS: usize = 64;

pub(super) struct Layout {
    pub(super) dialect: Dialect,
    pub(super) names: Schema,
    /// Columns that may be mere artefacts of separators, and go if they stay empty.
    pub(super) unnamed: Vec<bool>,
    /// Cells from this one on may be absent from a row.
    pub(super) required: usize,
    /// Whether the first column only labels the rows.
    pub(super) indexed: bool,
    /// The decimal mark, where the caller named it or the first rows show just one.
    pub(super) decimal: Option<usize>,
}

impl Layout {
    /// Consumes the text before the first row of data.
    pub(super) fn take(slab: &mut Slab, reader: &Reader, notes: &mut Notes) -> Result<Self> {
        let separator = take_preamble(slab)?;
        let length = slab.whole_lines()?;
        let separator = reader.separator.map(|separator| separator as u8).or(separator);
        let sample = Sample::best(&slab.text[..length], slab.newline, separator, reader);
        let Some(top) = top_row(&sample, reader) else {
            return Err(malformed("there is no table; give a file with a line per row"));
        };
        let (first, dialect) = (&sample.records[top], sample.dialect);
        let at_line = format!("line {}", slab.line_at(first.start));
        if first.cells.is_empty() {
            dialect.record(&slab.text, first.start, usize::MAX).map_err(|(_, error)| error.at(&at_line))?;
        }
        slab.limits.check_columns(first.cells.len()).map_err(|error| error.at(&at_line))?;
        let rows: Vec<&Record> = sample.records[top + 1..].iter().filter(|record| !record.remark).collect();
        let headed = reader.header.unwrap_or_else(|| is_header(first, &rows, reader));

        if let Some(title) = sample.records[..top].iter().find(|record| !record.remark) {
            let title = quoted(title.cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str));
            let lines = counted(slab.line_at(first.start) - slab.first_line, "line");
            notes.add(
                "title",
                0,
                format!("skipped {lines} above the table, from {title}; `--skip-rows` changes that"),
            );
        }
        if reader.header.is_none() && (!headed || first.cells.iter().all(|cell| !is_word(cell))) {
            let (taken, flag) = if headed {
                ("the header", "--no-header")
            } else {
                ("data, so the columns are c1, c2, …", "--header")
            };
            notes.add("header", 0, format!("{at_line} looks like {taken}; `{flag}` changes that"));
        }
        let mut names = vec![String::new(); first.cells.len()];
        if headed {
            utf8(&slab.text[first.start..first.end]).map_err(|error| error.at(&at_line))?;
            first
                .cells
                .iter()
                .try_for_each(|name| slab.limits.check_cell(name.len()))
                .map_err(|e| e.at(&at_line))?;
            names = first.cells.iter().map(|name| tidy(name)).collect();
            if first.remark && (names[0].starts_with("# ") || dialect.separator == b' ') {
                names[0] = names[0].trim_start_matches(['#', ' ']).to_owned();
                names.drain(..usize::from(names[0].is_empty() && names.len() > 1));
            }
            if has_row_names(names.len(), &rows, &slab.text) {
                names.insert(0, String::new());
            }
        }
        let required = if headed {
            names.iter().rposition(|name| !name.is_empty()).map_or(1, |j| j + 1)
        } else {
            first.reach()
        };
        // A spreadsheet may leave thousands of separators after the last name.
        names.truncate(required + MOST_SPARE_COLUMNS);
        let indexed =
            headed && names.len() > 1 && matches!(&*names[0], "" | "Unnamed: 0") && labels_rows(&rows);
        let unnamed = (0..names.len()).map(|j| names[j].is_empty() && (headed || j >= required)).collect();
        let data = (!headed).then_some(first).into_iter().chain(rows.iter().copied());
        let decimal = match reader.decimal {
            Some(mark) => Some(if mark == ',' { COMMA } else { POINT }),
            None => decimal_mark(data.flat_map(|row| &row.cells), dialect, notes),
        };
        slab.consume(if headed { first.end } else { first.start });
        Ok(Self { dialect, names: distinct_names(names, notes)?, unnamed, required, indexed, decimal })
    }
}

/// Passes blank lines, and returns the separator of a line such as `sep=;`, which Excel understands.
fn take_preamble(slab: &mut Slab) -> Result<Option<u8>> {
    while slab.whole_lines()? > 0 && slab.text.trim_ascii().is_empty() {
        slab.consume(slab.text.len());
    }
    let line = slab.text.split(|&byte| byte == slab.newline).next().unwrap_or_default();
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
    let (records, width) = (&sample.records, sample.width);
    let fits = |record: &Record| record.cells.len() == width && !record.cells[0].starts_with("# ");
    let first = records
        .iter()
        .position(|r| !r.remark || (fits(r) && width > 1 && !r.cells[0].starts_with(['-', '=', '+', '`'])))?;
    if reader.skip_rows.is_some() {
        return Some(first);
    }
    // Titles are thinner than the header, or stand apart from it and have another shape.
    let reach =
        sample.rows().filter(|row| row.cells.len() == width).map(Record::reach).max().unwrap_or(width);
    let is_title_over = |title: &Record, k: usize| {
        let (filled, below) = (title.n_filled(), records[k].n_filled());
        title.remark
            || (filled < below && filled <= (below / 2).max(2))
            || (records[k].after_blank && title.cells.len() != width)
    };
    let names = |record: &Record| {
        let words = record.cells.iter().filter(|cell| is_word(cell)).count();
        record.cells.len() >= reach
            && words == record.n_filled()
            && words + 1 >= reach
            && words >= reach.min(2)
    };
    let mut candidates =
        (first..records.len()).take(MOST_TITLE_ROWS).filter(|&k| k == first || !records[k].remark);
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
    let below = |j: usize| rows.iter().filter_map(move |row| row.cells.get(j)).take(50);
    let cells = || first.cells.iter().enumerate();
    let over_values =
        |j| below(j).filter(|cell| is_value(cell)).count() > below(j).filter(|cell| is_word(cell)).count();
    let known: HashSet<_> =
        reader.model.iter().filter(|model| !model.is_anonymous()).flat_map(Schema::names).collect();
    if first.remark
        || cells().any(|(_, cell)| known.contains(&**cell) || reader.named.contains_key(cell))
        || cells().any(|(j, cell)| is_word(cell) && over_values(j))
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
fn has_row_names(n_names: usize, rows: &[&Record], text: &[u8]) -> bool {
    let labelled = |(row, k): (&&Record, usize)| {
        row.cells.len() == n_names + 1 && (text[row.start] == b'"' || row.cells[0] == k.to_string())
    };
    rows.len() > 2
        && rows.iter().zip(1..).all(labelled)
        && rows.iter().any(|row| row.reach() > n_names)
        && labels_rows(rows)
}

/// Whether the first cells are distinct, and whole numbers or text.
fn labels_rows(rows: &[&Record]) -> bool {
    let mut seen = HashSet::new();
    let mut labels = rows.iter().filter_map(|row| row.cells.first());
    labels.all(|label| (label.parse::<u64>().is_ok() || is_word(label)) && seen.insert(label))
}

/// The one mark that some cell can only be read with.
fn decimal_mark<'c>(
    cells: impl Iterator<Item = &'c String>,
    dialect: Dialect,
    notes: &mut Notes,
) -> Option<usize> {
    let (mut shown, mut doubtful) = ([false; 2], None);
    for cell in cells.filter(|cell| cell.contains(['.', ','])).take(5000) {
        match spelled(cell).0 {
            [Some(_), None] => shown[POINT] = true,
            [None, Some(_)] => shown[COMMA] = true,
            [Some(_), Some(_)] if cell.contains('.') => doubtful = doubtful.or(Some(cell)),
            _ => {}
        }
    }
    match (shown, doubtful.map(|cell| quoted(cell))) {
        ([true, false], _) => Some(POINT),
        // Between commas, a quoted `1,2` may be a list, and says nothing about a bare `1.234`.
        ([false, true], Some(_)) if dialect.separator == b',' => None,
        ([false, true], doubtful) => {
            let grouped = doubtful
                .map_or(String::new(), |cell| format!(", and the point in {cell} as grouping thousands"));
            notes.add(
                "decimal",
                0,
                format!("read commas in numbers as decimal marks{grouped}; `--decimal .` changes that"),
            );
            Some(COMMA)
        }
        ([false, false], Some(cell)) if dialect.separator == b';' => {
            notes.add(
                "decimal",
                0,
                format!(
                    "read the point in {cell} as a decimal mark; if it groups thousands, pass `--decimal ,`"
                ),
            );
            None
        }
        _ => None,
    }
}

/// An empty name becomes `c1`, `c2`, … by its position, and a repeated one gets a number that no other name has.
fn distinct_names(names: Vec<String>, notes: &mut Notes) -> Result<Schema> {
    let (mut taken, mut seen): (HashSet<String>, _) = (names.iter().cloned().collect(), HashSet::new());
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
