//! LIBSVM files: a label, then `index:value` for each entry that is not 0.

use std::collections::HashMap;

use super::cells::{Cells, CellsBuilder};
use super::column::TypedColumn;
use super::notes::{Notes, RowLines, malformed};
use super::number::POINT;
use super::plan::{ColumnContext, Kind, Plan};
use super::slab::Slab;
use super::source::{Input, TableSource};
use super::{Reader, declared};
use crate::notation::MissingWords;
use crate::text::quoted;
use crate::{Column, Features, Result, Schema, Table};

const LABEL: &str = "label";

pub(super) fn recognises(input: &mut Input, reader: &Reader) -> Result<bool> {
    Ok(reader.separator.is_none() && has_entries(input.peek_text(reader)?))
}

pub(super) fn open<'a>(input: Input<'a>, reader: &Reader) -> Result<Box<dyn TableSource + 'a>> {
    let slab = input.into_text(reader)?;
    declared::refuse_unused_settings(reader, "LIBSVM", &[])?;
    Ok(Box::new(Libsvm::new(slab, reader)?))
}

/// Whether the lines at the `start` of a file are labels with entries.
fn has_entries(start: &str) -> bool {
    let lines = || start.split(['\n', '\r']).map(content).filter(|line| !line.is_empty());
    let is_entry = |token: &str| {
        token.split_once(':').is_some_and(|(index, _)| index == "qid" || index.parse::<i128>().is_ok())
    };
    // Damage further down is for the parser to report.
    let first = lines().position(|line| line.split_whitespace().nth(1).is_some());
    first.is_some_and(|first| {
        lines().take(first + 1).all(|line| {
            let mut tokens = line.split_whitespace();
            tokens.next().is_some_and(|label| label.split(',').all(|l| l.parse::<f64>().is_ok()))
                && tokens.next().is_none_or(is_entry)
        })
    })
}

fn content(line: &str) -> &str {
    line.split('#').next().unwrap_or(line).trim()
}

struct Libsvm<'a> {
    slab: Slab<'a>,
    reader: Reader,
    /// With a model, the position of each index that it knows.
    positions: Option<HashMap<u32, u32>>,
    /// The words that the caller, or the model's training file, made missing values.
    missing: MissingWords,
    notes: Notes,
}

impl TableSource for Libsvm<'_> {
    fn next_batch(&mut self) -> Result<(Table, bool)> {
        self.read(false)
    }

    fn read_all(mut self: Box<Self>) -> Result<Table> {
        Ok(self.read(true)?.0)
    }
}

impl<'a> Libsvm<'a> {
    fn new(slab: Slab<'a>, reader: &Reader) -> Result<Self> {
        let index = |name: &str| {
            name.strip_prefix('c').and_then(|index| index.parse().ok()).ok_or_else(|| {
                malformed(format!(
                    "the model needs column {}, but LIBSVM files have only c1, c2, …; give CSV or ARFF",
                    quoted(name)
                ))
            })
        };
        let positions = reader.model.as_ref().map(|model| {
            model.names().zip(0..).map(|(name, j)| Ok((index(&name)?, j))).collect::<Result<_>>()
        });
        let mut missing = reader.missing.clone();
        let first = reader.named_model().filter(|model| model.n_columns() > 0).map(|model| model.column(0));
        if let Some(saved) = first.as_ref().and_then(Column::notation) {
            missing.named.extend_from_slice(&saved.missing.named);
        }
        let mut reader = reader.clone();
        if reader.model.as_ref().is_some_and(Schema::is_anonymous) {
            reader.named.entry(LABEL.to_owned()).or_insert((Kind::Skipped, None));
        }
        Ok(Self { slab, reader, positions: positions.transpose()?, missing, notes: Notes::default() })
    }

    /// The rest of the file or its next slab, and whether there may be more.
    ///
    /// The column of index `k` is called `ck`, so a model finds its columns whichever index a file starts at.
    fn read(&mut self, all: bool) -> Result<(Table, bool)> {
        let mut rows = Rows { offsets: vec![0], lowest: 1, ..Rows::default() };
        let limits = self.slab.limits;
        let positions = &self.positions;
        let missing = &self.missing;
        let notes = &mut self.notes;
        let mut row: Vec<(u32, f64)> = Vec::new();
        let mut visit = |line: &str, number: usize| {
            let mut tokens = content(line).split_whitespace();
            let Some(label) = tokens.next() else { return Ok(true) };
            limits.check_cell(label.len())?;
            if value(label, missing).is_none() {
                return Err(malformed(format!("the label is {}; it must be one number", quoted(label))));
            }
            for token in tokens.filter(|token| !token.starts_with("qid:")) {
                limits.check_cell(token.len())?;
                let entry = token
                    .split_once(':')
                    .and_then(|(index, text)| Some((index.parse().ok()?, value(text, missing)?)));
                let (index, value) = entry
                    .ok_or_else(|| malformed(format!("{} is no entry; write index:value", quoted(token))))?;
                row.push((limits.check_index(index)?, value));
            }
            row.sort_unstable_by_key(|&(index, _)| index);
            if let Some(pair) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(malformed(format!("index {} comes twice; give it once", pair[0].0)));
            }
            if let Some(positions) = positions {
                to_positions(&mut row, positions, number, notes);
            }
            rows.push(label, row.drain(..), number);
            Ok(true)
        };
        let mut more = self.slab.take_lines(&mut visit)?;
        while more && all {
            more = self.slab.take_lines(&mut visit)?;
        }
        Ok((self.table(rows)?, more))
    }

    fn table(&mut self, rows: Rows) -> Result<Table> {
        let Rows { offsets, mut indices, mut values, labels, lines, lowest, highest } = rows;
        let mut columns: Vec<Column> = match &self.reader.model {
            Some(model) => model.names().map(Column::numeric).collect(),
            None => (lowest..=highest).map(|index| Column::numeric(format!("c{index}"))).collect(),
        };
        let base = if self.positions.is_some() { 0 } else { lowest };
        let last = columns.len();
        indices
            .iter_mut()
            .for_each(|index| *index = if *index == u32::MAX { last as u32 } else { *index - base });
        columns.push(Column::numeric(LABEL));
        self.slab.limits.check_sparse_columns(columns.len())?;
        let plans = Plan::for_columns(&self.reader, &Schema::new(columns.clone())?)?;
        declared::refuse_missing_zero(&plans)?;

        let (label, label_values) = label_column(labels.build(), &plans[last], &lines)?;
        columns[last] = label;
        offsets[1..].iter().zip(label_values).for_each(|(&end, label)| values[end - 1] = label);
        let all = Features::from_owned_csr(offsets, indices, values, columns.len())?
            .with_schema(Schema::new(columns)?)?;
        declared::table(all, &plans, &mut self.notes)
    }
}

/// The rows so far. Each ends in an entry for its label, which gets its position and value once all are known.
#[derive(Default)]
struct Rows {
    offsets: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
    labels: CellsBuilder,
    lines: RowLines,
    lowest: u32,
    highest: u32,
}

impl Rows {
    fn push(&mut self, label: &str, entries: impl Iterator<Item = (u32, f64)>, line: usize) {
        self.lines.set(self.labels.values.len(), line);
        let label = self.labels.word(label.as_bytes());
        self.labels.values.push(label);
        for (index, value) in entries {
            self.lowest = self.lowest.min(index);
            self.highest = self.highest.max(index);
            self.indices.push(index);
            self.values.push(value);
        }
        self.indices.push(u32::MAX);
        self.values.push(f64::NAN);
        self.offsets.push(self.indices.len());
    }
}

/// Labels are read as the cells of a delimited file are, so that classes keep their spelling.
fn label_column(cells: Cells, plan: &Plan, lines: &RowLines) -> Result<(Column, Vec<f64>)> {
    if plan.kind == Kind::Skipped {
        return Ok(super::categories::verbatim(LABEL, &cells));
    }
    let mut plan = plan.clone();
    plan.decimal.fixed = Some(POINT);
    let context = ColumnContext {
        name: LABEL,
        plan: &plan,
        parsed_with: POINT,
        quotes_mark_text: false,
        is_typed: false,
        lines,
    };
    let finished = TypedColumn::of(cells, &context)?.ok_or_else(|| malformed("the labels cannot be read"))?;
    Ok((finished.column.with_notation(finished.notation), finished.values))
}

/// Turns the indices of `row` into a model's `positions`, and leaves out those that it does not use.
fn to_positions(row: &mut Vec<(u32, f64)>, positions: &HashMap<u32, u32>, line: usize, notes: &mut Notes) {
    row.retain_mut(|(index, _)| {
        if let Some(&position) = positions.get(index) {
            *index = position;
            return true;
        }
        let is_zero = *index == 0;
        if !notes.has("index", usize::from(is_zero)) {
            let advice = if is_zero { "; it was fitted on indices from 1, so check the base" } else { "" };
            let note = format!(
                "ignored indices that the model does not use, such as {index} on line {line}{advice}"
            );
            notes.add("index", usize::from(is_zero), note);
        }
        false
    });
    row.sort_unstable_by_key(|&(position, _)| position);
}

fn value(text: &str, missing: &MissingWords) -> Option<f64> {
    if text == "?" || missing.is_named(text) { Some(f64::NAN) } else { fast_float2::parse(text).ok() }
}
