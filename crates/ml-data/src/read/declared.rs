//! Obeying the reader's settings in the formats that declare their own kinds, such as ARFF and LIBSVM.

use std::borrow::Cow;
use std::sync::Arc;

use super::Reader;
use super::categories::sorted_categories;
use super::date::surrounding_century;
use super::notes::Notes;
use super::plan::{Kind, Plan};
use crate::cell_text::cell_text;
use crate::data::category_index::{CategoryIndex, Match};
use crate::notation::{Notation, has_fractions};
use crate::text::{HAS_UNSEEN, quoted};
use crate::{Column, Error, ErrorKind, Features, Message, OwnedFeatures, Remedy, Result, Schema, Table};

/// Refuses the settings of notation, which a `format` of fixed notation has no use for, except those that it `takes`.
pub(super) fn refuse_unused_settings(reader: &Reader, format: &str, takes: &[Remedy]) -> Result<()> {
    let settings = [
        (Remedy::Separator, reader.separator.is_some()),
        (Remedy::Quote, reader.quote.is_some()),
        (Remedy::Header(true), reader.header == Some(true)),
        (Remedy::Header(false), reader.header == Some(false)),
        (Remedy::Decimal(None), reader.decimal == Some(',')),
        (Remedy::DateOrder, reader.date_order.is_some()),
        (Remedy::NoUsualMissingWords, !reader.missing.usual),
        (Remedy::FirstYear(None), reader.first_year.is_some()),
    ];
    let unused = settings.into_iter().find(|(setting, is_given)| *is_given && !takes.contains(setting));
    let Some((setting, _)) = unused else { return Ok(()) };
    let fault = Message::from(format!("this is {format}, whose notation is fixed; leave out "));
    Err(Error::new(ErrorKind::Setting, fault.and(setting).and(", or pass ").and(Remedy::CsvFormat)))
}

/// Refuses the settings that say how to cut text into rows and cells, which a `format` of its own structure has no use for.
#[cfg(any(feature = "arrow", feature = "jsonl", feature = "xlsx"))]
pub(super) fn refuse_layout_settings(reader: &Reader, format: &str, takes: &[Remedy]) -> Result<()> {
    let settings = [
        (Remedy::Separator, reader.separator.is_some()),
        (Remedy::Quote, reader.quote.is_some()),
        (Remedy::Header(true), reader.header == Some(true)),
        (Remedy::Header(false), reader.header == Some(false)),
        (Remedy::SkipRows, reader.skip_rows.is_some()),
    ];
    match settings.into_iter().find(|(setting, is_given)| *is_given && !takes.contains(setting)) {
        Some((setting, _)) => {
            let fault = Message::from(format!("this is {format}, whose layout is fixed; leave out "));
            Err(Error::new(ErrorKind::Setting, fault.and(setting)))
        }
        None => Ok(()),
    }
}

/// Fills in what `notation` says about the `values` of a column.
pub(super) fn describe_values(notation: &mut Notation, column: &Column, values: &[f64]) {
    if column.dictionary().is_some() {
        return;
    }
    notation.empty = !values.is_empty() && values.iter().all(|value| value.is_nan());
    notation.fractions = !values.iter().any(|value| value.abs() > 1.0);
    if column.holds_dates() {
        notation.timed = has_fractions(values);
        notation.first_year = notation.first_year.or_else(|| surrounding_century(values));
    }
}

/// The table that `plans` make of `all` the file's columns.
pub(super) fn table(all: OwnedFeatures, plans: &[Plan], notes: &mut Notes) -> Result<Table> {
    let kept = kept_columns(&all, plans)?;
    let used: Vec<usize> = (0..plans.len()).filter(|&j| plans[j].kind != Kind::Skipped).collect();
    let plans: Vec<&Plan> = used.iter().map(|&j| &plans[j]).collect();
    let mut x = if used.len() < all.n_columns() { all.select_columns(&used)? } else { all };
    let mut columns: Vec<Column> = (0..x.n_columns()).map(|j| x.schema().column(j)).collect();

    let is_converted = |j: usize| {
        let wants_strings =
            plans[j].is_free_text() || (plans[j].kind == Kind::Text && plans[j].known.is_none());
        wants_strings && columns[j].categories().is_none()
    };
    let converted: Vec<bool> = (0..columns.len()).map(is_converted).collect();
    if converted.contains(&true) {
        let mut values: Vec<_> = (0..columns.len()).map(|j| x.shared_column(j)).collect();
        for j in (0..columns.len()).filter(|&j| converted[j]) {
            let (column, codes) = as_text(&x, j);
            columns[j] = column;
            values[j] = Arc::new(codes);
        }
        x = Features::from_columns(x.n_rows(), values)?;
    }
    for (j, (column, plan)) in columns.iter_mut().zip(plans).enumerate() {
        if plan.is_free_text() {
            *column = column.with_texts_of(column);
        }
        if let Some(note) = unseen_category(column, &x, j, plan) {
            notes.add("unseen", j, note);
        }
        // A sparse table may have millions of columns, and most have nothing to remember.
        if !x.is_sparse() || plan.missing != Default::default() {
            let mut notation = column.notation().cloned().unwrap_or_default();
            notation.missing = plan.missing.clone();
            if !x.is_sparse() {
                describe_values(&mut notation, column, &x.column(j));
            }
            *column = column.clone().with_notation(notation);
        }
    }
    let table = Table::from(x.with_schema(Schema::new(columns)?)?);
    Ok(table.with_kept(kept)?.with_notes(std::mem::take(&mut notes.unreported)))
}

fn unseen_category(column: &Column, x: &Features, j: usize, plan: &Plan) -> Option<String> {
    let own = column.categories()?;
    let index = CategoryIndex::new(plan.known.as_ref()?.categories()?);
    let is_unseen: Vec<bool> =
        own.iter().map(|text| index.find(text, &plan.missing) == Match::Unseen).collect();
    if !is_unseen.contains(&true) {
        return None;
    }
    let code = *x.column(j).iter().find(|code| !code.is_nan() && is_unseen[**code as usize])?;
    Some(format!("column {} {HAS_UNSEEN}, such as {}", quoted(column.name()), quoted(&own[code as usize])))
}

fn as_text(x: &Features, j: usize) -> (Column, Vec<f64>) {
    let column = x.schema().column(j);
    let texts: Vec<_> =
        x.column(j).iter().map(|&value| cell_text(&column, value + 0.0).map(Cow::into_owned)).collect();
    sorted_categories(column.name(), &texts)
}

fn kept_columns(all: &Features, plans: &[Plan]) -> Result<Option<OwnedFeatures>> {
    let kept = plans.iter().enumerate().filter_map(|(j, plan)| Some((plan.kept?, as_text(all, j))));
    in_order(all.n_rows(), kept.collect())
}

/// The features of `columns`, each given with its place.
pub(super) fn in_order(
    n_rows: usize,
    mut columns: Vec<(usize, (Column, Vec<f64>))>,
) -> Result<Option<OwnedFeatures>> {
    if columns.is_empty() {
        return Ok(None);
    }
    columns.sort_by_key(|&(place, _)| place);
    let (columns, values): (Vec<_>, Vec<_>) = columns.into_iter().map(|(_, column)| column).unzip();
    Features::from_columns(n_rows, values)?.with_schema(Schema::new(columns)?).map(Some)
}

/// Sparse rows leave zeros out, so those cannot be told from the zeros that mean a missing value.
pub(super) fn refuse_missing_zero(plans: &[Plan]) -> Result<()> {
    if plans.iter().any(|plan| plan.kind != Kind::Skipped && plan.missing.is_named("0")) {
        let message =
            "0 cannot be a missing value in sparse rows, which leave it out; convert the file to CSV first";
        return Err(Error::new(ErrorKind::Setting, message));
    }
    Ok(())
}
