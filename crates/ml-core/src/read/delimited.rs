//! Streaming a delimited file: a slab of text at a time, its chunks parsed in parallel.

use rayon::prelude::*;

use super::chunk::{Mode, Parser};
use super::column::{ColumnBuilder, Finished, Rules};
use super::layout::Layout;
use super::notes::{Notes, RowLines};
use super::number::COMMA;
use super::source::Slab;
use super::{DateOrder, Kind, Reader};
use crate::text::quoted;
use crate::{Column, Features, Result, Schema, Table};

const CHUNK_BYTES: usize = 64 << 10;

pub(super) struct Delimited<'a> {
    slab: Slab<'a>,
    reader: Reader,
    layout: Layout,
    plans: Vec<Plan>,
    modes: Vec<Mode>,
    notes: Notes,
}

/// What is settled about a column before its cells are read.
struct Plan {
    kind: Kind,
    /// The column as a model knows it.
    known: Option<Column>,
    date_order: Option<DateOrder>,
}

/// The rows so far.
struct Gathered {
    columns: Vec<ColumnBuilder>,
    n_rows: usize,
    lines: RowLines,
}

impl<'a> Delimited<'a> {
    pub(super) fn open(mut slab: Slab<'a>, reader: &Reader) -> Result<Self> {
        let mut notes = Notes::default();
        let layout = Layout::take(&mut slab, reader, &mut notes)?;
        let plan = |(kind, known)| Plan { kind, known, date_order: reader.date_order };
        let mut plans: Vec<Plan> = reader.kinds(&layout.names)?.into_iter().map(plan).collect();
        let by_position = reader.model.as_ref().is_some_and(Schema::is_anonymous);
        if layout.indexed && (plans[0].kind == Kind::Inferred || by_position) {
            plans[0].kind = Kind::Skipped;
            let note =
                "left out the unnamed first column, which only labels the rows; give it a name to keep it";
            notes.add("index", 0, note.to_owned());
        }
        let mode = |plan: &Plan| match plan.kind {
            Kind::Inferred | Kind::Number => Mode::Numbers,
            Kind::Text => Mode::Words,
            Kind::Skipped => Mode::Skipped,
        };
        Ok(Self {
            slab,
            reader: reader.clone(),
            layout,
            modes: plans.iter().map(mode).collect(),
            plans,
            notes,
        })
    }

    /// Every row. A column in which the spelling of numbers turns out to matter makes it start `again`.
    pub(super) fn read_all(mut self, again: &dyn Fn() -> Result<Slab<'a>>) -> Result<Table> {
        loop {
            let mut rows = self.no_rows();
            while let Some((length, next_line)) = self.gather(&mut rows)? {
                self.slab.consume_up_to(length, next_line);
            }
            if let Some(table) = self.finish(rows)? {
                return Ok(table);
            }
            self = Self { modes: self.modes, ..Self::open(again()?, &self.reader)? };
        }
    }

    /// The rows of the next slab, and whether there may be more. The first batch settles the kinds that are open.
    pub(super) fn next_batch(&mut self) -> Result<(Table, bool)> {
        loop {
            let mut rows = self.no_rows();
            let length = self.gather(&mut rows)?.map(|(length, _)| length);
            if let Some(table) = self.finish(rows)? {
                self.slab.consume(length.unwrap_or(0));
                return Ok((table, length.is_some()));
            }
        }
    }

    fn no_rows(&self) -> Gathered {
        let columns = self.plans.iter().map(|_| ColumnBuilder::default()).collect();
        Gathered { columns, n_rows: 0, lines: RowLines::default() }
    }

    /// Where the chunks of whole records end; none at the end of the file.
    fn chunk_ends(&mut self) -> Result<Vec<usize>> {
        let (slab, dialect) = (&mut self.slab, self.layout.dialect);
        loop {
            // In one column, blank lines are gaps unless they end the file, so they wait for what follows.
            let length = match self.plans.len() {
                1 => match slab.text.trim_ascii_end().len() {
                    0 => 0,
                    filled => dialect.next_line(&slab.text, filled),
                },
                _ => slab.text.len(),
            };
            let mut ends = dialect.record_ends(&slab.text[..length], CHUNK_BYTES.max(64 * self.plans.len()));
            if slab.exhausted && length > *ends.last().unwrap_or(&0) {
                ends.push(length);
            }
            if slab.exhausted || !ends.is_empty() {
                return Ok(ends);
            }
            slab.fill()?;
        }
    }

    /// Appends the whole records at hand to `rows`, and returns the length of their text and the line after it.
    fn gather(&mut self, rows: &mut Gathered) -> Result<Option<(usize, usize)>> {
        let ends = self.chunk_ends()?;
        let (slab, modes) = (&self.slab, &self.modes[..]);
        let parser = Parser {
            dialect: self.layout.dialect,
            modes,
            required: self.layout.required,
            decimal_comma: self.layout.decimal == Some(COMMA),
            gaps: &self.reader.gaps,
            usual_gaps: !self.reader.no_usual_gaps,
            limits: slab.limits,
        };
        let text = &slab.text[..];
        let parse = |k: usize| parser.parse(&text[..ends[k]], if k == 0 { 0 } else { ends[k - 1] });
        let chunks: Vec<_> = (0..ends.len()).into_par_iter().map(parse).collect();
        let chunks = chunks.into_iter().collect::<Result<Vec<_>, _>>();
        let chunks = chunks.map_err(|(offset, error)| error.at(format!("line {}", slab.line_at(offset))))?;
        let wanted = rows.columns.par_iter_mut().enumerate().filter(|(j, _)| modes[*j] != Mode::Skipped);
        wanted.for_each(|(j, column)| chunks.iter().for_each(|chunk| column.append(chunk, j)));
        let mut line = slab.first_line;
        for chunk in &chunks {
            rows.lines.set(rows.n_rows, line);
            chunk.row_lines.iter().zip(rows.n_rows..).for_each(|(own, row)| rows.lines.set(row, line + own));
            rows.n_rows += chunk.n_rows;
            line += chunk.n_lines;
        }
        for (k, what) in ["comment lines", "rows of bare separators"].into_iter().enumerate() {
            if let Some(offset) = chunks.iter().find_map(|chunk| chunk.passed[k]) {
                self.notes.add(
                    what,
                    0,
                    format!("skipped {what}, the first on line {}", slab.line_at(offset)),
                );
            }
        }
        Ok(ends.last().map(|&length| (length, line)))
    }

    /// The table, or `None` after changing the mode of columns that have to be read again.
    fn finish(&mut self, rows: Gathered) -> Result<Option<Table>> {
        let Gathered { columns, n_rows, lines } = rows;
        let (layout, plans) = (&self.layout, &self.plans);
        let decimal_is_fixed = self.reader.decimal.is_some() || layout.decimal == Some(COMMA);
        let finish = |(j, column): (usize, ColumnBuilder)| {
            let Plan { kind, ref known, date_order } = plans[j];
            let (name, known) = (&layout.names.name(j), known.as_ref().and_then(Column::categories));
            let rules = Rules {
                name,
                kind,
                known,
                decimal: layout.decimal,
                decimal_is_fixed,
                date_order,
                lines: &lines,
            };
            Ok((j, column.finish(&rules)?))
        };
        let kept = columns.into_par_iter().enumerate().filter(|&(j, _)| plans[j].kind != Kind::Skipped);
        let finished: Vec<Result<(usize, Option<Finished>)>> = kept.map(finish).collect();
        let finished = finished.into_iter().collect::<Result<Vec<_>>>()?;
        let mut again = finished.iter().filter(|(_, column)| column.is_none()).peekable();
        if again.peek().is_some() {
            again.for_each(|&(j, _)| self.modes[j] = Mode::Words);
            return Ok(None);
        }

        let (mut schema, mut values) = (Vec::new(), Vec::new());
        for (j, done) in finished.into_iter().filter_map(|(j, done)| Some((j, done?))) {
            let plan = &mut self.plans[j];
            if self.layout.unnamed[j] && plan.known.is_none() && done.values.iter().all(|v| v.is_nan()) {
                continue;
            }
            plan.kind = if done.column.categories().is_some() { Kind::Text } else { Kind::Number };
            if plan.kind == Kind::Text {
                self.modes[j] = Mode::Words;
            }
            plan.date_order = plan.date_order.or(done.date_order);
            done.notes.into_iter().for_each(|(topic, note)| self.notes.add(topic, j, note));
            if self.layout.unnamed[j] && self.reader.model.is_none() {
                self.notes.add(
                    "unnamed",
                    0,
                    format!("column {} has no name, and is called {}", j + 1, quoted(done.column.name())),
                );
            }
            schema.push(done.column);
            values.push(done.values);
        }
        let features = Features::from_columns(n_rows, values)?.with_schema(Schema::new(schema)?)?;
        Ok(Some(Table::from(features).with_notes(std::mem::take(&mut self.notes.fresh))))
    }
}
