//! Shapley values as a table and as JSON. Both have a line for each row and score.

use std::collections::HashSet;
use std::io::{self, Write};

use ml_catalog::ml_explain::{Explanation, Legend, Reference, Scores};
use ml_core::internal::text::quoted;
use ml_core::write::cell_text;
use ml_core::{Column, Features, OwnedFeatures, Result, Schema, Table};
use serde_json::{Value, json};

use crate::output::{Level, into_io_error, json_text, say_some};
use crate::predictions::{SpooledList, label_json};

const CLASS: &str = "class";
const BASE: &str = "base";
const OUTPUT: &str = "output";

/// The explanation of one batch of rows.
pub(crate) struct Explained {
    pub(crate) explanation: Explanation,
    pub(crate) kept: Option<OwnedFeatures>,
    /// The time that it took.
    pub(crate) seconds: f64,
}

/// The class of `score`, or the number of its output.
pub(crate) fn score_json(scores: &Scores, score: usize) -> Value {
    scores.class(score).map_or_else(|| json!(score + 1), label_json)
}

/// The names of the columns that come from the data, no two alike and none that of an answer.
pub(crate) struct Header {
    inputs: Vec<String>,
    kept: Vec<String>,
    /// Empty unless standard errors are written.
    errors: Vec<String>,
}

impl Header {
    /// Says which columns it had to rename.
    pub(crate) fn new(first: &Explained, with_errors: bool) -> Self {
        let names = |schema: &Schema| Vec::from_iter(schema.names().map(String::from));
        let inputs = names(first.explanation.schema());
        let kept = first.kept.as_ref().map(|kept| names(kept.schema())).unwrap_or_default();
        let errors =
            Vec::from_iter(inputs.iter().filter(|_| with_errors).map(|name| format!("{name}_error")));
        let claimed: HashSet<String> = inputs.iter().chain(&kept).chain(&errors).cloned().collect();
        let mut taken = HashSet::from([BASE, OUTPUT].map(String::from));
        taken.extend(first.explanation.scores().need_names().then(|| CLASS.to_owned()));
        let mut notes = Vec::new();
        let mut distinct = |names: Vec<String>, what: &str, suffix: &str| {
            let rename = |name: String| {
                let mut own = name.clone();
                while taken.contains(&own) || (own != name && claimed.contains(&own)) {
                    own += suffix;
                }
                if own != name {
                    notes.push(format!(
                        "the {what} {} is written as {}, since its name is taken",
                        quoted(&name),
                        quoted(&own)
                    ));
                }
                taken.insert(own.clone());
                own
            };
            Vec::from_iter(names.into_iter().map(rename))
        };
        let inputs = distinct(inputs, "input column", "_input");
        let kept = distinct(kept, "kept column", "_kept");
        let errors = distinct(errors, "column", "_error");
        say_some(Level::Note, notes.iter());
        Self { inputs, kept, errors }
    }
}

impl Explained {
    /// The row and score of each line.
    fn lines(&self) -> impl Iterator<Item = (usize, usize)> {
        let n_scores = self.explanation.scores().count();
        (0..self.explanation.rows().n_rows())
            .flat_map(move |row| (0..n_scores).map(move |score| (row, score)))
    }

    pub(crate) fn table(&self, header: &Header) -> Result<Table> {
        let explanation = &self.explanation;
        let scores = explanation.scores();
        let mut columns = Vec::new();
        let mut cells = Vec::new();
        let mut add = |column: Column, cell: &dyn Fn(usize, usize) -> f64| {
            columns.push(column);
            cells.push(Vec::from_iter(self.lines().map(|(row, score)| cell(row, score))));
        };
        if scores.need_names() {
            let names = (0..scores.count()).map(|score| scores.name(score));
            add(Column::categorical(CLASS, names), &|_, score| score as f64);
        }
        add(Column::numeric(BASE), &|_, score| explanation.base(score));
        for (j, name) in header.inputs.iter().enumerate() {
            add(Column::numeric(name), &|row, score| explanation.values(score)[(row, j)]);
        }
        add(Column::numeric(OUTPUT), &|row, score| explanation.output(score, row));
        for (j, name) in header.errors.iter().enumerate() {
            add(Column::numeric(name), &|row, score| {
                explanation.standard_errors(score).map_or(0.0, |own| own[(row, j)])
            });
        }
        let rows: Vec<usize> = self.lines().map(|line| line.0).collect();
        let table =
            Table::from(Features::from_columns(rows.len(), cells)?.with_schema(Schema::new(columns)?)?);
        let Some(kept) = &self.kept else { return Ok(table) };
        let mut kept = kept.select_rows(&rows)?;
        if !kept.schema().names().eq(header.kept.iter().map(String::as_str)) {
            let texts = |j: usize| kept.schema().dictionary(j).unwrap_or_default();
            let renamed = header.kept.iter().enumerate().map(|(j, name)| Column::categorical(name, texts(j)));
            let schema = Schema::new(renamed.collect())?;
            kept = kept.with_schema(schema)?;
        }
        table.with_kept(Some(kept))
    }

    /// The lists beside `values` and `kept`.
    fn list_names(&self) -> Vec<&'static str> {
        let mut names = vec![BASE, OUTPUT];
        names.extend(self.explanation.scores().need_names().then_some(CLASS));
        names.extend(self.explanation.standard_errors(0).map(|_| "standard_errors"));
        names
    }

    fn entry(&self, list: &str, row: usize, score: usize) -> Value {
        match list {
            BASE => json!(self.explanation.base(score)),
            OUTPUT => json!(self.explanation.output(score, row)),
            CLASS => score_json(self.explanation.scores(), score),
            _ => json!(self.explanation.standard_errors(score).map(|errors| errors.row(row))),
        }
    }
}

/// The keys that say what the numbers mean.
pub(crate) fn legend_json(legend: &Legend) -> Value {
    let name = |reference: &Reference| match reference {
        Reference::Training => "training",
        Reference::Missing => "missing",
        Reference::Background(_) => "background",
        _ => "data",
    };
    let mut keys = json!({
        "scale": legend.scores.scale().to_string(),
        "method": legend.method.to_string(),
        "references": Vec::from_iter(legend.references.iter().map(name)),
    });
    if !legend.scores.need_names() && legend.scores.class(0).is_some() {
        keys["positive"] = score_json(&legend.scores, 0);
    }
    keys
}

/// `columns` and `values`, then the lists that waited in temporary files, the legend and the time. There is a batch.
pub(crate) fn write_json(
    out: &mut dyn Write,
    batches: impl Iterator<Item = Result<Explained>>,
) -> io::Result<()> {
    let mut lists = Vec::new();
    let mut kept_lists = Vec::new();
    let mut last_keys = json!({});
    let mut seconds = 0.0;
    let mut comma = "";
    for (k, batch) in batches.enumerate() {
        let batch = batch.map_err(into_io_error)?;
        let kept = batch
            .kept
            .iter()
            .flat_map(|kept| (0..kept.n_columns()).map(|j| (kept.schema().column(j), kept.column(j))));
        let kept = Vec::from_iter(kept);
        if k == 0 {
            let columns = Value::from_iter(batch.explanation.schema().names());
            write!(out, "{{\"columns\":{},\"values\":[", json_text(&columns))?;
            for name in batch.list_names() {
                lists.push((name, SpooledList::new()?));
            }
            for (column, _) in &kept {
                kept_lists.push((json!(column.name()), SpooledList::new()?));
            }
            last_keys = legend_json(batch.explanation.legend());
        }
        seconds += batch.seconds;
        for (row, score) in batch.lines() {
            out.write_all(comma.as_bytes())?;
            out.write_all(&serde_json::to_vec(batch.explanation.values(score).row(row))?)?;
            for (name, list) in &mut lists {
                write!(list.0, "{comma}{}", json_text(&batch.entry(name, row, score)))?;
            }
            for ((_, list), (column, codes)) in kept_lists.iter_mut().zip(&kept) {
                write!(
                    list.0,
                    "{comma}{}",
                    json_text(&json!(cell_text(column, codes[row]).unwrap_or_default()))
                )?;
            }
            comma = ",";
        }
    }
    write!(out, "]")?;
    for (name, list) in lists {
        write!(out, ",\"{name}\":")?;
        list.copy_to(out)?;
    }
    let has_kept = !kept_lists.is_empty();
    for (k, (name, list)) in kept_lists.into_iter().enumerate() {
        write!(out, ",{}{}:", if k == 0 { "\"kept\":{" } else { "" }, json_text(&name))?;
        list.copy_to(out)?;
    }
    last_keys["explain_seconds"] = json!(seconds);
    // Without its opening brace, it ends this object.
    writeln!(out, "{},{}", if has_kept { "}" } else { "" }, &json_text(&last_keys)[1..])
}
