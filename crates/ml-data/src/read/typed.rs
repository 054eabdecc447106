//! From the cells of a file that declares their types to a table: Parquet, Arrow and JSON Lines.
//!
//! Numbers and dates are taken as they are, and text stays text. Only where a setting or a model wants another kind do the
//! cells go through the inference of delimited text, as words.

use foldhash::HashMap;
use rayon::prelude::*;

use super::cells::{Cells, CellsBuilder, Word, code_of, word};
use super::column::TypedColumn;
use super::layout::distinct_names;
use super::notes::{Notes, RowLines};
use super::number::POINT;
use super::plan::{ColumnContext, Kind, Plan};
use super::{Reader, categories, declared};
use crate::data::category_index::normalize_text;
use crate::notation::{Notation, is_usual_missing_word};
use crate::stored_type::StoredType;
use crate::text::{exact, quoted};
use crate::{Column, Error, Features, Message, Remedy, Result, Schema, Table};

/// Fewer cells than this are handled on the calling thread, so that one row does not queue behind a fit.
const MIN_PARALLEL_CELLS: usize = 1 << 12;

/// One reading of one of the file's columns. A column that is both used and kept is read twice.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) column: usize,
    is_kept: bool,
}

/// The columns of a file, and what is made of them.
pub(super) struct TypedFile {
    names: Schema,
    plans: Vec<Plan>,
    /// In the order of the columns.
    pub(super) requests: Vec<Request>,
    pub(super) notes: Notes,
}

impl TypedFile {
    pub(super) fn new<'n>(reader: &Reader, names: impl Iterator<Item = &'n str>) -> Result<Self> {
        let names: Vec<String> = names.map(normalize_text).collect();
        reader.limits.check_columns(names.len())?;
        let mut notes = Notes::default();
        let names = distinct_names(names, &mut notes)?;
        let mut plans = Plan::for_columns(reader, &names)?;
        let by_position = reader.model.as_ref().is_some_and(Schema::is_anonymous);
        let mut requests = Vec::new();
        for (column, plan) in plans.iter_mut().enumerate() {
            let is_pandas_index = names.name(column).starts_with("__index_level_");
            if is_pandas_index && !plan.is_target && (plan.kind == Kind::Inferred || by_position) {
                plan.kind = Kind::Skipped;
                let note =
                    "left out the unnamed index, which only labels the rows; give it a name to keep it";
                notes.add("index", 0, note);
            }
            if plan.kind != Kind::Skipped {
                requests.push(Request { column, is_kept: false });
            }
            if plan.kept.is_some() {
                requests.push(Request { column, is_kept: true });
            }
        }
        Ok(Self { names, plans, requests, notes })
    }

    /// The name of a column in quotes.
    pub(super) fn quoted_name(&self, column: usize) -> String {
        quoted(&self.names.name(column))
    }

    /// The error for a used `column` that holds `what` a table cannot.
    pub(super) fn unusable(&self, column: usize, what: &str) -> Error {
        let name = self.quoted_name(column);
        let fault =
            format!("column {name} holds {what}, which a table cannot; flatten it, or leave it out with ");
        Error::unsupported(Message::from(fault).and(Remedy::Skip))
    }

    /// Says that the file marks `column` as categorical, whatever the type of its values.
    #[cfg(feature = "arrow")]
    pub(super) fn declare_categorical(&mut self, column: usize) {
        if self.plans[column].kind == Kind::Inferred {
            self.plans[column].kind = Kind::Text;
        }
    }

    /// Whether numbers and dates are wanted as words, with every digit.
    pub(super) fn wants_text(&self, request: Request) -> bool {
        request.is_kept || matches!(self.plans[request.column].kind, Kind::Text | Kind::Classes)
    }

    /// The least number of requests that is worth a task of its own.
    pub(super) fn requests_per_task(n_rows: usize) -> usize {
        MIN_PARALLEL_CELLS.div_ceil(n_rows.max(1))
    }

    /// The table of `n_rows` from the cells of each request. It settles the kinds that are open.
    pub(super) fn table(
        &mut self,
        n_rows: usize,
        cells: Vec<(CellsBuilder, StoredType)>,
        lines: &RowLines,
    ) -> Result<Table> {
        let finish = |((cells, stored), request): ((CellsBuilder, StoredType), &Request)| {
            let name = self.names.name(request.column);
            let cells = without_unused_words(cells.build());
            if request.is_kept {
                return Ok(kept_column(&name, &cells, stored));
            }
            used_column(&name, cells, stored, &self.plans[request.column], lines)
        };
        let tasks = cells.into_par_iter().zip(&self.requests).with_min_len(Self::requests_per_task(n_rows));
        let finished: Vec<Result<TypedColumn>> = tasks.map(finish).collect();

        let mut kept = Vec::new();
        let mut columns = Vec::new();
        let mut values = Vec::new();
        for (column, request) in finished.into_iter().zip(&self.requests) {
            let column = column?;
            let plan = &mut self.plans[request.column];
            if let Some(place) = plan.kept.filter(|_| request.is_kept) {
                kept.push((place, (column.column.with_notation(column.notation), column.values)));
                continue;
            }
            column.update_plan(plan);
            column.notes.into_iter().for_each(|(topic, note)| self.notes.add(topic, request.column, note));
            columns.push(column.column.with_notation(column.notation));
            values.push(column.values);
        }
        let features = Features::from_columns(n_rows, values)?.renamed(&Schema::new(columns)?);
        let table = Table::from(features).with_notes(std::mem::take(&mut self.notes.unreported));
        table.with_kept(declared::in_order(n_rows, kept)?)
    }
}

/// A dictionary may have entries that no row has, and a null has a value beneath it.
fn without_unused_words(mut cells: Cells) -> Cells {
    if cells.words.iter().all(|word| word.count > 0) {
        return cells;
    }
    let mut recoded = Vec::with_capacity(cells.words.len());
    let mut n_used = 0;
    for own in &cells.words {
        recoded.push(word(n_used));
        n_used += u32::from(own.count > 0);
    }
    cells.words.retain(|word| word.count > 0);
    cells.values.iter_mut().for_each(|value| *value = code_of(*value).map_or(*value, |code| recoded[code]));
    cells
}

fn kept_column(name: &str, cells: &Cells, stored: StoredType) -> TypedColumn {
    let (column, values) = categories::verbatim(name, cells);
    let notation = Notation { stored: Some(stored), ..Notation::default() };
    TypedColumn { column, notation, values, notes: Vec::new() }
}

fn used_column(
    name: &str,
    mut cells: Cells,
    stored: StoredType,
    plan: &Plan,
    lines: &RowLines,
) -> Result<TypedColumn> {
    if cells.words.is_empty() && plan.takes_values() {
        return Ok(values_column(name, cells.values, stored, plan));
    }
    let mut plan = plan.clone();
    let is_text = matches!(stored, StoredType::Text | StoredType::Boolean);
    if is_text && plan.kind != Kind::Number {
        plan.kind = Kind::Text;
    }
    let is_typed = plan.kind == Kind::Text;
    if is_typed {
        cells.words.iter_mut().for_each(|word| word.quoted = is_usual_missing_word(word.trimmed()));
    }
    let has_numbers = cells.has_plain_numbers();
    if has_numbers {
        spell_numbers(&mut cells);
    }
    if has_numbers || !(is_text || stored == StoredType::Undeclared) {
        plan.decimal.fixed = Some(POINT);
    }
    let context =
        ColumnContext { name, plan: &plan, parsed_with: POINT, quotes_mark_text: true, is_typed, lines };
    let mut column = TypedColumn::of(cells, &context)?.expect("only plain numbers are read again");
    if column.column.dictionary().is_some() {
        // Categories of any other type would read back as values.
        let reads_back = stored == StoredType::Boolean || !is_typed;
        column.notation.stored = Some(if reads_back { stored } else { StoredType::Text });
    }
    Ok(column)
}

/// Numbers, dates or times that the file holds as such.
fn values_column(name: &str, mut values: Vec<f64>, stored: StoredType, plan: &Plan) -> TypedColumn {
    let column = match stored {
        StoredType::Date | StoredType::Timestamp { .. } => Column::dates(name),
        StoredType::Time | StoredType::Duration => Column::times(name),
        _ => Column::numeric(name),
    };
    let missing = plan.missing.numbers();
    if !missing.is_empty() && !column.holds_dates() && !column.holds_times() {
        values.iter_mut().filter(|value| missing.contains(value)).for_each(|value| *value = f64::NAN);
    }
    let mut notation = Notation {
        missing: plan.missing.clone(),
        // A typed number has no unit: it is the value that the training file's cell stood for.
        unit: plan.saved().map(|saved| saved.unit.clone()).unwrap_or_default(),
        stored: Some(stored),
        ..Notation::default()
    };
    declared::describe_values(&mut notation, &column, &values);
    TypedColumn { column, notation, values, notes: Vec::new() }
}

/// Makes words of the numbers that stand among words.
fn spell_numbers(cells: &mut Cells) {
    let mut codes = HashMap::default();
    for (row, value) in cells.values.iter_mut().enumerate().filter(|(_, value)| !value.is_nan()) {
        let code = *codes.entry(value.to_bits()).or_insert_with(|| {
            cells.words.push(Word { text: exact(*value).to_string(), quoted: false, count: 0, row });
            cells.words.len() - 1
        });
        cells.words[code].count += 1;
        *value = word(code as u32);
    }
}
