//! The first records of a file, and the separator and quote that make most sense of them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Reader;
use super::chunk::is_usual_gap;
use super::date::dated;
use super::dialect::Dialect;
use super::number::spelled;

const MOST_RECORDS: usize = 200;
const MOST_CELLS: usize = 20_000;
/// No UTF-8 text holds this byte.
const NO_QUOTE: u8 = 0xff;

pub(super) struct Record {
    pub(super) start: usize,
    pub(super) end: usize,
    /// None if its quotes are unbalanced.
    pub(super) cells: Vec<String>,
    pub(super) remark: bool,
    pub(super) after_blank: bool,
}

impl Record {
    pub(super) fn n_filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells without the empty ones at the end.
    pub(super) fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

pub(super) fn is_value(cell: &str) -> bool {
    spelled(cell).0 != [None; 2] || dated(cell) != [None; 2]
}

pub(super) fn is_word(cell: &str) -> bool {
    !is_usual_gap(cell.as_bytes()) && !is_value(cell)
}

pub(super) struct Sample {
    pub(super) dialect: Dialect,
    /// Without the empty lines.
    pub(super) records: Vec<Record>,
    /// The most frequent number of cells; on a tie, that which comes first.
    pub(super) width: usize,
    /// The share of the records that have that many.
    agreement: f64,
}

impl Sample {
    /// The sample under the separator that gives the most records the same number of cells.
    ///
    /// Commas also stand inside numbers and sentences, so they lose a tie; spaces must do better than all.
    pub(super) fn best(text: &[u8], newline: u8, separator: Option<u8>, reader: &Reader) -> Self {
        let take = |separator| {
            let with = |quote| Self::new(text, Dialect { separator, newline, quote }, reader);
            match reader.quote {
                Some(quote) => with(quote.map_or(NO_QUOTE, |quote| quote as u8)),
                None => {
                    let double = with(b'"');
                    let single = double.has_single_quotes(text).then(|| with(b'\''));
                    single
                        .filter(|single| single.records.iter().all(|r| !r.cells.is_empty()))
                        .unwrap_or(double)
                }
            }
        };
        if let Some(separator) = separator {
            return take(separator);
        }
        // No text holds the unit separator, so with it each line is one cell.
        let lines = take(0x1f);
        if lines.is_one_column_of_values() {
            return lines;
        }
        let samples = [b',', b'|', b';', b'\t'].map(take).into_iter().filter(|sample| sample.width > 1);
        let best = samples.max_by(|a, b| a.agreement.total_cmp(&b.agreement));
        let to_beat = best.as_ref().map_or(0.0, |best| best.agreement);
        let spaced =
            (to_beat < 1.0).then(|| take(b' ')).filter(|s| s.agreement > to_beat && s.is_spaced_table());
        spaced.or(best).unwrap_or_else(|| take(b','))
    }

    fn new(text: &[u8], dialect: Dialect, reader: &Reader) -> Self {
        let (mut records, mut at, mut n_cells, mut after_blank) = (Vec::new(), 0, 0, false);
        let within = |records: usize, cells, at| {
            records < 8 || records < MOST_RECORDS && cells < MOST_CELLS && at < 1 << 18
        };
        while at < text.len() && within(records.len(), n_cells, at) {
            let line_end = dialect.next_line(text, at);
            if dialect.is_empty_line(text, at) {
                (at, after_blank) = (line_end, true);
                continue;
            }
            let remark = dialect.is_remark(text, at, 0);
            let scope = if remark { &text[..line_end] } else { text };
            let (cells, end) =
                dialect.record(scope, at, reader.limits.most_columns()).unwrap_or((vec![], line_end));
            let cells: Vec<String> =
                cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect();
            n_cells += cells.len();
            let too_wide = cells.len() > reader.limits.most_columns();
            records.push(Record { start: at, end, cells, remark, after_blank });
            (at, after_blank) = (if too_wide { text.len() } else { end }, false);
        }
        let all_remarks = records.iter().all(|record| record.remark);
        let mut widths = BTreeMap::new();
        for (k, record) in records.iter().enumerate().filter(|(_, record)| all_remarks || !record.remark) {
            widths.entry(record.cells.len()).or_insert((0, Reverse(k))).0 += 1;
        }
        let total: usize = widths.values().map(|(count, _)| count).sum();
        // One ragged or broken line must not hide the separator of a short file.
        let likely =
            |&(width, (count, _)): &(usize, (usize, Reverse<usize>))| width > 1 && 2 * count >= total;
        let first = records.iter().find(|record| !record.remark).map_or(0, |record| record.cells.len());
        let candidates = widths.into_iter().filter(|entry| likely(entry) || entry.0 > 1 && first > 1);
        let (width, (count, _)) = candidates.max_by_key(|&(_, rank)| rank).unwrap_or((1, (0, Reverse(0))));
        Self { dialect, records, width, agreement: count as f64 / total.max(1) as f64 }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| !record.remark)
    }

    fn has_single_quotes(&self, text: &[u8]) -> bool {
        let cells = || self.rows().flat_map(|record| &record.cells);
        let opens_double = |record: &Record| {
            let mut pieces = text[record.start..record.end].split(|&byte| self.dialect.ends_cell(byte));
            pieces.any(|piece| piece.trim_ascii_start().starts_with(b"\""))
        };
        cells().any(|cell| cell.starts_with('\'')) && !self.rows().any(opens_double)
    }

    /// A name over lines such as `1,5` or `2024-01-31 10:00`, which a separator would cut in two.
    fn is_one_column_of_values(&self) -> bool {
        let mut lines = self.rows().map(|record| record.cells.first().map_or("\"", String::as_str));
        let named =
            lines.next().is_some_and(|name| is_word(name) && !name.contains([',', ';', '\t', '|', '"', ' ']));
        named && lines.all(|line| !is_word(line))
    }

    /// Phrases have spaces too, so there must be numbers, and a first line of several cells or an empty one after it.
    fn is_spaced_table(&self) -> bool {
        let rows: Vec<&Record> = self.rows().collect();
        let headed = rows.first().is_some_and(|row| row.cells.len() > 1)
            || rows.get(1).is_some_and(|row| row.after_blank);
        let has_value = |row: &&&Record| row.cells.iter().any(|cell| is_value(cell));
        let punctuated = rows.iter().flat_map(|row| &row.cells).any(|cell| cell.ends_with([',', ';', '|']));
        let regular = self.agreement == 1.0 && self.width > 2 && rows.len() > 2;
        self.width > 1
            && headed
            && !punctuated
            && self.agreement >= 0.5
            && (regular || 2 * rows.iter().filter(has_value).count() >= rows.len())
    }
}
