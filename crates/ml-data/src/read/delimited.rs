//! Streaming a delimited file: a slab of text at a time, its chunks parsed in parallel.

use rayon::prelude::*;

use super::cells::{Cells, CellsBuilder};
use super::chunk::{Mode, Parser};
use super::column::TypedColumn;
use super::layout::Layout;
use super::line_filter::LineFilter;
use super::notes::Notes;
use super::number::{COMMA, POINT};
use super::plan::{ColumnContext, Kind, Plan};
use super::raw_columns::RawColumns;
use super::slab::Slab;
use super::source::{Input, Seekable, TableSource};
use super::{Limits, Reader, categories, conventions, declared, totals};
use crate::notation::is_code;
use crate::text::quoted;
use crate::{Features, Result, Schema, Table};

const CHUNK_BYTES: usize = 64 << 10;

pub(super) fn open<'a>(input: Input<'a>, reader: &Reader) -> Result<Box<dyn TableSource + 'a>> {
    Ok(Box::new(Delimited::new(input, reader)?))
}

struct Delimited<'a> {
    seekable: Option<Seekable<'a>>,
    slab: Slab<'a>,
    reader: Reader,
    layout: Layout,
    plans: Vec<Plan>,
    modes: Vec<Mode>,
    filter: LineFilter,
    quotes_mark_text: bool,
    notes: Notes,
}

/// The decimal mark that a column's plain numbers are parsed with.
fn decimal_mark(plan: &Plan) -> usize {
    plan.decimal.fixed.or(plan.decimal.likely).unwrap_or(POINT)
}

/// Numbers are parsed at once, unless the `first_cells` show that their spelling will matter.
fn mode<'c>(plan: &Plan, first_cells: impl Iterator<Item = &'c str>) -> Mode {
    let mut cells: Vec<&str> = first_cells.collect();
    let has_code = plan.kind == Kind::Inferred && cells.iter().any(|cell| is_code(cell));
    let may_be_classes = plan.is_target && {
        let n_cells = cells.len();
        cells.sort_unstable();
        cells.dedup();
        cells.len() <= (n_cells / 2).max(30)
    };
    match plan.kind {
        Kind::Skipped if plan.kept.is_none() => Mode::Skipped,
        Kind::Text | Kind::Classes => Mode::Words,
        _ if plan.kept.is_some() || has_code || may_be_classes => Mode::Words,
        _ if decimal_mark(plan) == COMMA => Mode::CommaNumbers,
        _ => Mode::PointNumbers,
    }
}

impl TableSource for Delimited<'_> {
    /// Every row. A column in which the spelling of numbers turns out to matter makes it start again.
    fn read_all(mut self: Box<Self>) -> Result<Table> {
        loop {
            let mut rows = RawColumns::new(self.plans.len());
            loop {
                let ends = self.chunk_ends()?;
                let Some(&length) = ends.last() else { break };
                let parser = Self::parser(&self.layout, &self.modes, &self.filter, self.slab.limits);
                let first_line = self.slab.first_line;
                let append = |text: &[u8]| rows.append(parser, text, &ends, first_line, &mut self.notes);
                let next_line = self.slab.read_ahead_during(length, append)?;
                self.slab.advance(next_line)?;
            }
            if let Some(table) = self.finish(rows, !self.reader.is_for_prediction())? {
                return Ok(table);
            }
            let input = Input::open(self.seekable.clone().expect("a stream is read in batches"))?;
            *self = Self { modes: self.modes, ..Self::new(input, &self.reader)? };
        }
    }

    /// The rows of the next slab, and whether there may be more. The first batch settles the kinds that are open.
    fn next_batch(&mut self) -> Result<(Table, bool)> {
        loop {
            let mut rows = RawColumns::new(self.plans.len());
            let ends = self.chunk_ends()?;
            let length = ends.last().copied();
            let parser = Self::parser(&self.layout, &self.modes, &self.filter, self.slab.limits);
            rows.append(parser, self.slab.bytes(), &ends, self.slab.first_line, &mut self.notes)?;
            if let Some(table) = self.finish(rows, false)? {
                self.slab.consume(length.unwrap_or(0));
                return Ok((table, length.is_some()));
            }
        }
    }
}

impl<'a> Delimited<'a> {
    fn new(input: Input<'a>, reader: &Reader) -> Result<Self> {
        let seekable = input.seekable();
        let mut slab = input.into_text(reader)?;
        let mut notes = Notes::default();
        let layout = Layout::take(&mut slab, reader, &mut notes)?;
        let mut plans = Plan::for_columns(reader, &layout.names)?;
        let by_position = reader.model.as_ref().is_some_and(Schema::is_anonymous);
        if layout.indexed && !plans[0].is_target && (plans[0].kind == Kind::Inferred || by_position) {
            plans[0].kind = Kind::Skipped;
            let note =
                "left out the unnamed first column, which only labels the rows; give it a name to keep it";
            notes.add("index", 0, note);
        }
        conventions::infer_conventions(&mut plans, &layout, &mut notes);
        Ok(Self {
            seekable,
            slab,
            reader: reader.clone(),
            modes: plans.iter().enumerate().map(|(j, plan)| mode(plan, layout.cells(j))).collect(),
            filter: LineFilter::new(&layout, &plans, reader.is_for_prediction()),
            quotes_mark_text: layout.quotes_mark_text(&plans),
            layout,
            plans,
            notes,
        })
    }

    fn parser<'p>(layout: &Layout, modes: &'p [Mode], filter: &'p LineFilter, limits: Limits) -> Parser<'p> {
        Parser { dialect: layout.dialect, modes, required: layout.required, filter, limits }
    }

    /// Where the chunks of whole records end; none at the end of the file.
    fn chunk_ends(&mut self) -> Result<Vec<usize>> {
        let slab = &mut self.slab;
        let dialect = self.layout.dialect;
        loop {
            // In one column, blank lines are missing values unless they end the file, so they wait for what follows.
            let length = match self.plans.len() {
                1 => match slab.bytes().trim_ascii_end().len() {
                    0 => 0,
                    filled => dialect.next_line(slab.bytes(), filled),
                },
                _ => slab.text.len(),
            };
            let mut ends =
                dialect.record_ends(&slab.bytes()[..length], CHUNK_BYTES.max(64 * self.plans.len()));
            if slab.exhausted && length > *ends.last().unwrap_or(&0) {
                ends.push(length);
            }
            if slab.exhausted || !ends.is_empty() {
                return Ok(ends);
            }
            slab.fill()?;
        }
    }

    /// Leaves out the last row of `columns` if it sums the others, and says whether it did.
    fn remove_total(&mut self, columns: &mut [Cells], record: &[String], line: usize) -> bool {
        let used = columns.iter().zip(&self.plans).filter(|(_, plan)| plan.kind != Kind::Skipped);
        let is_total =
            totals::is_last_row_a_total(record, used.map(|(cells, plan)| (cells, decimal_mark(plan))));
        if is_total {
            columns.iter_mut().for_each(Cells::remove_last_row);
            self.notes.add(
                "total",
                0,
                format!("left out line {line}, which is the total of the rows above it"),
            );
        }
        is_total
    }

    /// The table, or `None` after changing the mode of columns that have to be read again.
    fn finish(&mut self, rows: RawColumns, may_end_in_total: bool) -> Result<Option<Table>> {
        let RawColumns { columns, mut n_rows, lines, last_record } = rows;
        let mut columns: Vec<Cells> = columns.into_par_iter().map(CellsBuilder::build).collect();
        if may_end_in_total
            && n_rows > 2
            && self.remove_total(&mut columns, &last_record, lines.of(n_rows - 1))
        {
            n_rows -= 1;
        }
        let names = &self.layout.names;
        let plans = &self.plans;
        let kept = (0..plans.len())
            .filter_map(|j| Some((plans[j].kept?, categories::verbatim(&names.name(j), &columns[j]))));
        let kept = declared::in_order(n_rows, kept.collect())?;

        let modes = &self.modes;
        let quotes_mark_text = self.quotes_mark_text;
        let finish = |(j, cells): (usize, Cells)| {
            let parsed_with = match modes[j] {
                Mode::PointNumbers => POINT,
                Mode::CommaNumbers => COMMA,
                Mode::Words | Mode::Skipped => decimal_mark(&plans[j]),
            };
            let context = ColumnContext {
                name: &names.name(j),
                plan: &plans[j],
                parsed_with,
                quotes_mark_text,
                is_typed: false,
                lines: &lines,
            };
            Ok((j, TypedColumn::of(cells, &context)?))
        };
        let used = columns.into_par_iter().enumerate().filter(|&(j, _)| plans[j].kind != Kind::Skipped);
        let finished: Vec<Result<(usize, Option<TypedColumn>)>> = used.map(finish).collect();
        let finished = finished.into_iter().collect::<Result<Vec<_>>>()?;
        let mut again = finished.iter().filter(|(_, column)| column.is_none()).peekable();
        if again.peek().is_some() {
            again.for_each(|&(j, _)| self.modes[j] = Mode::Words);
            return Ok(None);
        }
        let finished = finished.into_iter().filter_map(|(j, column)| Some((j, column?))).collect();
        self.table(finished, n_rows)?.with_kept(kept).map(Some)
    }

    fn table(&mut self, finished: Vec<(usize, TypedColumn)>, n_rows: usize) -> Result<Table> {
        // A file that groups thousands in one column would do so in all.
        let is_grouped = [POINT, COMMA].map(|mark| {
            finished
                .iter()
                .any(|(_, column)| column.notation.grouped && column.notation.decimal as usize == mark)
        });
        let mut schema = Vec::new();
        let mut values = Vec::new();
        for (j, mut column) in finished {
            let plan = &mut self.plans[j];
            if self.layout.unnamed[j] && plan.known.is_none() && column.values.iter().all(|v| v.is_nan()) {
                continue;
            }
            column.update_plan(plan);
            if plan.kind == Kind::Text {
                self.modes[j] = Mode::Words;
            } else if self.modes[j] != Mode::Words {
                self.modes[j] = mode(plan, std::iter::empty());
            }
            column.notes.into_iter().for_each(|(topic, note)| self.notes.add(topic, j, note));
            if self.layout.unnamed[j] && self.reader.model.is_none() {
                let name = quoted(column.column.name());
                self.notes.add("unnamed", 0, format!("column {} has no name, and is called {name}", j + 1));
            }
            column.notation.grouped = is_grouped[column.notation.decimal as usize];
            schema.push(column.column.with_notation(column.notation));
            values.push(column.values);
        }
        let features = Features::from_columns(n_rows, values)?.with_schema(Schema::new(schema)?)?;
        Ok(Table::from(features).with_notes(std::mem::take(&mut self.notes.unreported)))
    }
}
