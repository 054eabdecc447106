//! Streaming a delimited file: a slab of text at a time, its chunks parsed in parallel.

use std::io::{Read, Seek};

use rayon::prelude::*;

use super::chunk::Parser;
use super::column::ColumnBuilder;
use super::dialect::{Cell, Dialect, Fault, utf8};
use super::{Kind, Reader};
use crate::{Error, ErrorKind, Features, Result, Schema, Table};

const SLAB_BYTES: usize = 4 << 20;
const CHUNK_BYTES: usize = 128 << 10;

pub(super) fn read(reader: &Reader, source: &mut (impl Read + Seek)) -> Result<Table> {
    let mut slab = Slab::open(source)?;
    let names = slab.take_header(reader)?;
    let mut kinds = reader.kinds(&names)?;
    let mut columns = slab.read_columns(&names, &kinds)?;

    let mut again = false;
    for (j, column) in columns.iter().enumerate() {
        if column.is_mixed(&names.name(j))? {
            (kinds[j], again) = (Kind::Text, true);
        }
    }
    if again {
        drop(columns);
        source.rewind().map_err(unreadable)?;
        let mut slab = Slab::open(source)?;
        slab.take_header(reader)?;
        columns = slab.read_columns(&names, &kinds)?;
    }

    let n_rows = columns.iter().map(|column| column.values.len()).max().unwrap_or(0);
    let kept = columns.into_par_iter().enumerate().filter(|&(j, _)| kinds[j] != Kind::Skipped);
    let (schema, values): (Vec<_>, Vec<_>) =
        kept.map(|(j, column)| column.finish(&names.name(j), kinds[j] == Kind::Text)).unzip();
    Ok(Features::from_columns(n_rows, values)?.with_schema(Schema::new(schema)?)?.into())
}

fn unreadable(cause: std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("reading failed: {cause}"))
}

/// The text that has been read and not yet parsed. It starts at a record.
struct Slab<'a> {
    source: &'a mut dyn Read,
    text: Vec<u8>,
    exhausted: bool,
    first_line: usize,
    dialect: Dialect,
}

impl<'a> Slab<'a> {
    fn open(source: &'a mut dyn Read) -> Result<Self> {
        let mut slab =
            Self { source, text: Vec::new(), exhausted: false, first_line: 1, dialect: Dialect::detect(b"") };
        slab.fill()?;
        if slab.text.starts_with("\u{feff}".as_bytes()) {
            slab.consume(3);
        }
        if slab.text.iter().take(1024).any(|&byte| byte == 0) {
            return Err(Error::new(
                ErrorKind::Parse,
                "this is not UTF-8 text; save the table as CSV in UTF-8",
            ));
        }
        slab.dialect = Dialect::detect(&slab.text);
        Ok(slab)
    }

    /// Reads on. A record longer than the slab doubles it.
    fn fill(&mut self) -> Result<()> {
        let wanted = SLAB_BYTES.max(self.text.len());
        self.text.reserve(wanted);
        self.exhausted =
            self.source.take(wanted as u64).read_to_end(&mut self.text).map_err(unreadable)? < wanted;
        Ok(())
    }

    fn consume(&mut self, length: usize) {
        self.first_line = self.line_at(length);
        self.text.drain(..length);
    }

    fn line_at(&self, offset: usize) -> usize {
        self.first_line + self.dialect.count_lines(&self.text[..offset])
    }

    fn located(&self, fault: Fault) -> Error {
        Error::new(ErrorKind::Parse, format!("line {}: {}", self.line_at(fault.offset), fault.message))
    }

    /// Where the chunks of whole records end; none at the end of the file.
    fn chunk_ends(&mut self) -> Result<Vec<usize>> {
        loop {
            let mut ends = self.dialect.record_ends(&self.text, CHUNK_BYTES);
            if self.exhausted && self.text.len() > *ends.last().unwrap_or(&0) {
                ends.push(self.text.len());
            }
            if self.exhausted || !ends.is_empty() {
                return Ok(ends);
            }
            self.fill()?;
        }
    }

    /// The column names. An empty one becomes `c1`, `c2`, … by its position.
    fn take_header(&mut self, reader: &Reader) -> Result<Schema> {
        loop {
            let Some(&whole) = self.chunk_ends()?.last() else {
                return Err(Error::new(
                    ErrorKind::Parse,
                    "there is no text; give a table with a line per row",
                ));
            };
            let mut at = 0;
            while let Some(next) = self.dialect.blank_line(&self.text, at).filter(|_| at < whole) {
                at = next.min(whole);
            }
            self.consume(at);
            if at < whole {
                break;
            }
        }
        let (cells, end) = self.dialect.record(&self.text, 0).map_err(|fault| self.located(fault))?;
        let numbered = Schema::anonymous(cells.len());
        if reader.no_header {
            return Schema::numeric(numbered.names());
        }
        let name = |(j, cell): (usize, &Cell)| match utf8(cell, 0) {
            Ok("") => Ok(numbered.name(j).into_owned()),
            Ok(name) => Ok(name.to_owned()),
            Err(fault) => Err(self.located(fault)),
        };
        let names = cells.iter().enumerate().map(name).collect::<Result<Vec<String>>>()?;
        let names = Schema::numeric(names).map_err(|e| e.at(format!("line {}", self.first_line)))?;
        self.consume(end);
        Ok(names)
    }

    fn read_columns(mut self, names: &Schema, kinds: &[Kind]) -> Result<Vec<ColumnBuilder>> {
        let parser = Parser { dialect: self.dialect, names, kinds };
        let mut columns: Vec<ColumnBuilder> = kinds.iter().map(|_| ColumnBuilder::default()).collect();
        let mut trailing_blanks = 0;
        while let ends @ [.., last] = &self.chunk_ends()?[..] {
            let (text, first_line) = (&self.text, self.first_line);
            let parse = |k: usize| parser.parse(&text[..ends[k]], if k == 0 { 0 } else { ends[k - 1] });
            let chunks: Vec<_> = (0..ends.len()).into_par_iter().map(parse).collect();
            let chunks =
                chunks.into_iter().collect::<Result<Vec<_>, Fault>>().map_err(|fault| self.located(fault))?;
            let line_at = |offset: usize| first_line + parser.dialect.count_lines(&text[..offset]);
            // Neighbouring columns share cache lines of a chunk, so they are gathered together.
            columns.par_chunks_mut(8).enumerate().for_each(|(group, columns)| {
                for chunk in &chunks {
                    let wanted = (8 * group..).zip(&mut *columns).filter(|(j, _)| kinds[*j] != Kind::Skipped);
                    wanted.for_each(|(j, column)| column.append(chunk, j, &line_at));
                }
            });
            for chunk in chunks {
                let all_blank = chunk.trailing_blanks == chunk.values.len();
                trailing_blanks = chunk.trailing_blanks + if all_blank { trailing_blanks } else { 0 };
            }
            self.consume(*last);
        }
        columns
            .iter_mut()
            .for_each(|column| column.values.truncate(column.values.len().saturating_sub(trailing_blanks)));
        Ok(columns)
    }
}
