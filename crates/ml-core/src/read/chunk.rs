//! Parsing a run of whole records on one thread.

use foldhash::HashMap;
use memchr::memchr_iter;

use super::Limits;
use super::dialect::{Cell, Dialect, Fault, fault};
use super::short_decimal::short_decimal;
use super::source::{malformed, utf8};
use crate::text::counted;

/// Words are stored among the numbers as NaNs with these upper bits, and their code in the lower 32.
const WORD: u64 = 0x7ff8_0001 << 32;

#[inline]
pub(super) fn word(code: u32) -> f64 {
    f64::from_bits(WORD | u64::from(code))
}

#[inline]
pub(super) fn code_of(value: f64) -> Option<usize> {
    (value.to_bits() >> 32 == WORD >> 32).then_some(value.to_bits() as u32 as usize)
}

#[inline]
pub(super) fn is_usual_gap(cell: &[u8]) -> bool {
    matches!(cell, b"" | b"NA" | b"N/A" | b"n/a" | b"#N/A" | b"<NA>" | b"?" | b"\\N")
        || matches!(cell, b"null" | b"NULL" | b"NaN" | b"nan")
}

/// What is made of a column's cells while parsing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Plain numbers are parsed, and other cells kept as words.
    Numbers,
    Words,
    Skipped,
}

#[derive(Default)]
pub(super) struct Chunk<'t> {
    /// Column after column, each with `room` cells: a number, NaN for a gap, or a [`word`].
    values: Vec<f64>,
    room: usize,
    pub(super) n_rows: usize,
    /// Each column's words with their codes, which count up from 0.
    pub(super) words: Vec<Option<HashMap<Cell<'t>, u32>>>,
    pub(super) n_lines: usize,
    /// The line of each row within the chunk; empty if every line is one row.
    pub(super) row_lines: Vec<usize>,
    /// The offset of the first comment, and of the first row of bare separators.
    pub(super) passed: [Option<usize>; 2],
}

impl Chunk<'_> {
    pub(super) fn column(&self, j: usize) -> &[f64] {
        &self.values[j * self.room..][..self.n_rows]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Parser<'a> {
    pub(super) dialect: Dialect,
    pub(super) modes: &'a [Mode],
    pub(super) required: usize,
    pub(super) decimal_comma: bool,
    pub(super) gaps: &'a [String],
    pub(super) usual_gaps: bool,
    pub(super) limits: Limits,
}

impl Parser<'_> {
    /// Parses the records of `text` from `start` on.
    pub(super) fn parse<'t>(self, text: &'t [u8], start: usize) -> Result<Chunk<'t>, Fault> {
        let (dialect, width) = (self.dialect, self.modes.len());
        let n_lines = memchr_iter(dialect.newline, &text[start..]).count();
        // A row takes a byte for each required cell. An odd length keeps its cells out of each other's cache sets.
        let room = (n_lines.min((text.len() - start) / self.required.max(1)) + 1) | 1;
        let (values, words) = (vec![f64::NAN; room * width], vec![None; width]);
        let mut chunk = Chunk { values, room, words, n_lines, ..Chunk::default() };
        let (mut at, mut starts) = (start, Vec::new());
        while at < text.len() {
            let next_line = || dialect.next_line(text, at);
            // In a file of one column, an empty line is a gap.
            if width > 1 && dialect.is_empty_line(text, at) {
                if !text[at..next_line()].trim_ascii().is_empty() {
                    chunk.passed[1].get_or_insert(at);
                }
                at = next_line();
            } else if dialect.is_remark(text, at, width) {
                chunk.passed[0].get_or_insert(at);
                at = next_line();
            } else {
                starts.push(at);
                at = self.row(text, at, &mut chunk)?;
                chunk.n_rows += 1;
            }
        }
        if starts.len() != n_lines || text.last() != Some(&dialect.newline) {
            let (mut line, mut from) = (0, start);
            chunk.row_lines.extend(starts.into_iter().map(|at| {
                line += memchr_iter(dialect.newline, &text[std::mem::replace(&mut from, at)..at]).count();
                line
            }));
        }
        Ok(chunk)
    }

    /// Appends the row at `start`, and returns the position after it.
    #[inline]
    fn row<'t>(self, text: &'t [u8], start: usize, chunk: &mut Chunk<'t>) -> Result<usize, Fault> {
        let (mut at, shortcut) = (start, self.gaps.is_empty());
        for (j, &mode) in self.modes.iter().enumerate() {
            let plain = if shortcut && mode == Mode::Numbers { self.plain_number(text, at) } else { None };
            let (value, end) = match plain {
                Some(number) => number,
                None => self.any_cell(text, at, mode, &mut chunk.words[j])?,
            };
            chunk.values[j * chunk.room + chunk.n_rows] = value;
            at = end + 1;
            if text.get(end).is_none_or(|&byte| byte == self.dialect.newline) {
                // Spaces at the end of a line do not make a cell.
                let phantom = self.dialect.separator == b' ' && value.is_nan();
                if j + 1 < self.required || phantom {
                    self.check_width(text, start)?;
                }
                return Ok(at);
            }
        }
        self.check_width(text, start)
    }

    /// The common case, a number with nothing around it, parsed without first finding its end.
    #[inline(always)]
    fn plain_number(self, text: &[u8], at: usize) -> Option<(f64, usize)> {
        let ended = |(value, length): (f64, usize)| {
            self.dialect.ends_cell(*text.get(at + length)?).then_some((value, at + length))
        };
        if self.decimal_comma {
            return short_decimal(&text[at..], b',')
                .filter(|_| self.dialect.separator != b',')
                .and_then(ended);
        }
        let any =
            || fast_float2::parse_partial::<f64, _>(&text[at..]).ok().filter(|(value, _)| !value.is_nan());
        short_decimal(&text[at..], b'.').and_then(ended).or_else(|| any().and_then(ended))
    }

    fn any_cell<'t>(
        self,
        text: &'t [u8],
        at: usize,
        mode: Mode,
        words: &mut Option<HashMap<Cell<'t>, u32>>,
    ) -> Result<(f64, usize), Fault> {
        let (cell, end) = self.dialect.cell(text, at)?;
        self.limits.check_cell(cell.len()).map_err(|error| fault(at, error))?;
        let usual = if self.usual_gaps { is_usual_gap(&cell) } else { cell.is_empty() };
        if mode == Mode::Skipped || usual || self.gaps.iter().any(|gap| *gap.as_bytes() == *cell) {
            return Ok((f64::NAN, end));
        }
        if mode == Mode::Numbers
            && let Some(number) = self.number(&cell).filter(|v| !v.is_nan())
        {
            return Ok((number, end));
        }
        let words = words.get_or_insert_default();
        if let Some(&code) = words.get(&cell) {
            return Ok((word(code), end));
        }
        utf8(&cell).map_err(|error| fault(at, error))?;
        let code = words.len() as u32;
        words.insert(cell, code);
        Ok((word(code), end))
    }

    fn number(self, cell: &[u8]) -> Option<f64> {
        if !self.decimal_comma {
            return fast_float2::parse(cell).ok();
        }
        let mut buffer = [0; 32];
        let swapped = buffer.get_mut(..cell.len())?;
        for (to, &from) in swapped.iter_mut().zip(cell) {
            *to = match from {
                b',' => b'.',
                b'.' => return None,
                other => other,
            };
        }
        fast_float2::parse(swapped).ok()
    }

    /// The position after the row at `start`, if it has the required cells and only empty ones beyond the last column.
    fn check_width(self, text: &[u8], start: usize) -> Result<usize, Fault> {
        let (cells, end) = self.dialect.record(text, start, self.limits.most_columns())?;
        self.limits.check_columns(cells.len()).map_err(|error| fault(start, error))?;
        let (width, remedy) = if cells.len() < self.required {
            (self.required, "add the missing cells, or name the `--separator`")
        } else if cells.iter().skip(self.modes.len()).any(|cell| !cell.is_empty()) {
            (self.modes.len(), "quote any cell that holds the separator, or pass `--skip-rows` for a title")
        } else {
            return Ok(end);
        };
        let found = counted(cells.len(), "cell");
        Err(fault(start, malformed(format!("the row has {found}, but the first line has {width}; {remedy}"))))
    }
}
