//! Parsing a run of whole records on one thread.

use std::collections::HashMap;

use super::Kind;
use super::dialect::{Cell, Dialect, Fault, utf8};
use crate::Schema;
use crate::text::{counted, quoted};

const GAPS: [&[u8]; 9] = [b"", b"NA", b"N/A", b"n/a", b"?", b"null", b"NULL", b"NaN", b"nan"];

/// The cells of one column that are neither numbers nor gaps.
#[derive(Default)]
pub(super) struct Words<'t> {
    pub(super) codes: HashMap<Cell<'t>, u32>,
    pub(super) count: usize,
    pub(super) first_offset: usize,
}

pub(super) struct Chunk<'t> {
    /// Row after row: a number, NaN for a gap, or the code of a word.
    pub(super) values: Vec<f64>,
    pub(super) words: Vec<Option<Box<Words<'t>>>>,
    /// In a file of one column a blank line is a gap, unless only blank lines follow.
    pub(super) trailing_blanks: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Parser<'a> {
    pub(super) dialect: Dialect,
    pub(super) names: &'a Schema,
    pub(super) kinds: &'a [Kind],
}

impl Parser<'_> {
    /// Parses the records of `text` from `at` on.
    pub(super) fn parse<'t>(self, text: &'t [u8], mut at: usize) -> Result<Chunk<'t>, Fault> {
        let (dialect, width) = (self.dialect, self.kinds.len());
        let words = std::iter::repeat_with(|| None).take(width).collect();
        let mut chunk =
            Chunk { values: Vec::with_capacity((text.len() - at) / 4), words, trailing_blanks: 0 };
        while at < text.len() {
            if let Some(next) = dialect.blank_line(text, at) {
                if width == 1 {
                    chunk.values.push(f64::NAN);
                    chunk.trailing_blanks += 1;
                }
                at = next;
                continue;
            }
            let record = at;
            for (j, &kind) in self.kinds.iter().enumerate() {
                let (value, end) = match self.plain_number(text, at, kind) {
                    Some(number) => number,
                    None => self.any_cell(text, at, j, &mut chunk.words[j])?,
                };
                if (text.get(end) == Some(&dialect.separator)) == (j + 1 == width) {
                    return Err(self.ragged(text, record));
                }
                chunk.values.push(value);
                at = end + 1;
            }
            chunk.trailing_blanks = 0;
        }
        Ok(chunk)
    }

    /// The common case, a number with nothing around it, parsed without first finding its end.
    #[inline(always)]
    fn plain_number(self, text: &[u8], at: usize, kind: Kind) -> Option<(f64, usize)> {
        if !matches!(kind, Kind::Inferred | Kind::Number) {
            return None;
        }
        let (value, length) = fast_float2::parse_partial::<f64, _>(&text[at..]).ok()?;
        (!value.is_nan() && self.dialect.ends_cell(*text.get(at + length)?)).then_some((value, at + length))
    }

    fn any_cell<'t>(
        self,
        text: &'t [u8],
        at: usize,
        j: usize,
        words: &mut Option<Box<Words<'t>>>,
    ) -> Result<(f64, usize), Fault> {
        let ((cell, end), kind) = (self.dialect.cell(text, at)?, self.kinds[j]);
        if kind == Kind::Skipped || GAPS.contains(&&*cell) {
            return Ok((f64::NAN, end));
        }
        if let Some(number) =
            fast_float2::parse::<f64, _>(&*cell).ok().filter(|v| kind != Kind::Text && !v.is_nan())
        {
            return Ok((number, end));
        }
        if kind == Kind::Number {
            let (name, cell) = (quoted(&self.names.name(j)), quoted(&String::from_utf8_lossy(&cell)));
            let message = format!(
                "column {name} must be numeric, but holds {cell}; correct the cell or leave it empty"
            );
            return Err(Fault { offset: at, message });
        }
        let words = words.get_or_insert_with(|| Box::new(Words { first_offset: at, ..Words::default() }));
        words.count += 1;
        if let Some(&code) = words.codes.get(&cell) {
            return Ok((f64::from(code), end));
        }
        utf8(&cell, at)?;
        let code = words.codes.len() as u32;
        words.codes.insert(cell, code);
        Ok((f64::from(code), end))
    }

    #[cold]
    fn ragged(self, text: &[u8], offset: usize) -> Fault {
        let (found, width) = match self.dialect.record(text, offset) {
            Ok((cells, _)) => (cells.len(), self.kinds.len()),
            Err(fault) => return fault,
        };
        let remedy =
            if found > width { "quote any cell that holds the separator" } else { "add the missing cells" };
        Fault {
            offset,
            message: format!(
                "the row has {}, but the first line has {width}; {remedy}",
                counted(found, "cell")
            ),
        }
    }
}
