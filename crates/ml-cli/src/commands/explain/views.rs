//! The summaries and pictures of `ml explain`.

use std::path::Path;

use clap::Args;
use ml_catalog::AnyModel;
use ml_catalog::ml_explain::{MeanAbsolute, Scores, partial_dependence, sample_rows};
use ml_core::internal::text::counted;
use ml_core::write::cell_text;
use ml_core::{Column, Context, Error, Features, Persist, Predict, Result, Schema, Table};
use ml_report::explanation as pictures;
use serde_json::{Value, json};

use super::{Explain, prepare};
use crate::explanations::score_json;
use crate::file_format::FileFormat;
use crate::files;
use crate::output::{Format, json_text, usage};
use crate::terminal::Terminal;

const WIDTH: f64 = 640.0;
/// The most rows that are explained for a picture of dots.
const PICTURE_ROWS: usize = 1000;

#[derive(Args)]
#[command(next_help_heading = "Views")]
pub(super) struct Views {
    /// Each column's mean absolute value, as a table or SVG
    #[arg(long, group = "view")]
    summary: bool,
    /// The mean answer as a column is set to each of its values, as a table or SVG
    #[arg(long, value_name = "COL", group = "view")]
    partial: Option<String>,
    /// Draw the steps from the base to the output of one row, counted from 1
    #[arg(long, value_name = "ROW", group = "view", value_parser = clap::value_parser!(u64).range(1..))]
    waterfall: Option<u64>,
    /// Draw the values of the columns that matter most, a dot for each row
    #[arg(long, group = "view")]
    beeswarm: bool,
    /// Draw a column's Shapley values against its cells
    #[arg(long, value_name = "COL", group = "view")]
    dependence: Option<String>,
    /// The class to show, of more than two [default: in a table all, in a waterfall the likeliest, else the first]
    #[arg(long, value_name = "CLASS", requires = "view")]
    class: Option<String>,
}

impl Views {
    pub(super) fn is_chosen(&self) -> bool {
        self.has_table() || self.waterfall.is_some() || self.beeswarm || self.dependence.is_some()
    }

    fn has_table(&self) -> bool {
        self.summary || self.partial.is_some()
    }

    fn score(&self, scores: &Scores) -> Result<Option<usize>> {
        self.class.as_ref().map(|name| scores.index_of(name)).transpose()
    }
}

/// A view in each form that it has.
struct View {
    svg: String,
    numbers: Option<(Table, Value)>,
}

impl Explain {
    pub(super) fn write_view(&self, context: &Context, format: Format, inputs: &[&Path]) -> Result<()> {
        let possible: &[FileFormat] = match format {
            Format::Json => &[FileFormat::Json],
            Format::Text if self.views.has_table() => {
                &[FileFormat::ROWS, &[FileFormat::Json, FileFormat::Svg]].concat()
            }
            Format::Text => &[FileFormat::Svg],
        };
        let format = self.destination.check(possible, inputs)?;
        let model = AnyModel::load(&self.model)?;
        let view = match (&self.views.partial, self.views.waterfall) {
            (Some(column), _) => self.partial(&model, column, context)?,
            (_, Some(row)) => View { svg: self.waterfall(&model, row, context)?, numbers: None },
            _ if self.views.summary => self.summary(&model, context)?,
            _ => View { svg: self.dots(&model, context)?, numbers: None },
        };
        let text = match (format, view.numbers) {
            (FileFormat::Json, numbers) => {
                json_text(&numbers.map_or_else(|| json!({ "svg": view.svg }), |own| own.1)) + "\n"
            }
            (FileFormat::Svg, _) | (_, None) => view.svg,
            (_, Some((table, _))) => {
                return self.destination.write_tables(format, std::iter::once(Ok(table)));
            }
        };
        files::write(self.destination.path(), |out| out.write_all(text.as_bytes()))
    }

    fn summary(&self, model: &AnyModel, context: &Context) -> Result<View> {
        let mut means: Option<MeanAbsolute> = None;
        for batch in self.batches(model, context)? {
            let explanation = batch?.explanation;
            self.views.score(explanation.scores())?;
            match &mut means {
                Some(means) => means.add(&explanation),
                None => means = Some(explanation.mean_absolute()),
            }
        }
        let means = means.filter(|means| means.n_rows() > 0);
        let means =
            means.ok_or_else(|| Error::data("there are no rows to explain").at(self.source.name()))?;
        let score = self.views.score(means.scores())?;
        let named =
            means.ranked(score).into_iter().map(|(j, mean)| (means.schema().name(j).into_owned(), mean));
        let (names, values): (Vec<String>, Vec<f64>) = named.unzip();
        let table = Table::new()
            .with_categorical("column", names.iter().map(String::as_str))?
            .with_numeric("mean_absolute", values.clone())?;
        let scale = means.scores().scale().to_string();
        let json =
            json!({ "columns": names, "mean_absolute": values, "scale": scale, "rows": means.n_rows() });
        Ok(View { svg: pictures::mean_absolute(&means, score, WIDTH)?, numbers: Some((table, json)) })
    }

    fn partial(&self, model: &AnyModel, column: &str, context: &Context) -> Result<View> {
        let rows = self.file_for(model, &self.source.path).read(&Terminal)?;
        let dependence = partial_dependence(model, rows.features(), column, context.seed())?;
        let scores = &dependence.scores;
        let chosen = self.views.score(scores)?;
        let shown = chosen.map_or(0..scores.count(), |score| score..score + 1);
        let mut columns = vec![dependence.column.clone()];
        columns.extend(shown.clone().map(|score| Column::numeric(format!("mean {}", scores.title(score)))));
        let mut cells = vec![dependence.grid.clone()];
        cells.extend(shown.clone().map(|score| dependence.means.column(score)));
        let table =
            Features::from_columns(dependence.grid.len(), cells)?.with_schema(Schema::derived(columns)?)?;
        let own = &dependence.column;
        let is_number = own.categories().is_none() && !own.holds_dates() && !own.holds_times();
        let point = |&cell: &f64| if is_number { json!(cell) } else { json!(cell_text(own, cell)) };
        let mut json = json!({
            "column": own.name(),
            "grid": Value::from_iter(dependence.grid.iter().map(point)),
            "means": Value::from_iter(dependence.means.rows().map(|row| &row[shown.clone()])),
            "scale": scores.scale().to_string(),
            "rows": dependence.n_rows,
        });
        if scores.class(0).is_some() {
            json["classes"] = shown.map(|score| score_json(scores, score)).collect();
        }
        let svg = pictures::partial_dependence(&dependence, chosen.unwrap_or(0), WIDTH)?;
        Ok(View { svg, numbers: Some((table.into(), json)) })
    }

    fn waterfall(&self, model: &AnyModel, row: u64, context: &Context) -> Result<String> {
        let explainer = self.explainer(model, context)?;
        let mut prepared = None;
        let mut rows_before = 0;
        for table in self.file_for(model, &self.source.path).batches(&Terminal)? {
            let table = table?;
            let ready = prepared.take().map_or_else(|| prepare(&explainer, table.features()), Ok)?;
            if row <= (rows_before + table.n_rows()) as u64 {
                let explanation =
                    ready.explain(&table.features().select_rows(&[row as usize - 1 - rows_before])?)?;
                let score =
                    self.views.score(explanation.scores())?.unwrap_or_else(|| explanation.leading_score(0));
                return pictures::waterfall(
                    &explanation,
                    score,
                    0,
                    &format!("Why row {row} got its answer"),
                    WIDTH,
                );
            }
            rows_before += table.n_rows();
            prepared = Some(ready);
        }
        Err(usage(format!(
            "--waterfall is {row}, but {} has {}",
            self.source.name(),
            counted(rows_before, "row")
        )))
    }

    fn dots(&self, model: &AnyModel, context: &Context) -> Result<String> {
        let column = self.views.dependence.as_ref().map(|name| model.schema().index_of(name)).transpose()?;
        let explainer = self.explainer(model, context)?;
        let rows = self.file_for(model, &self.source.path).read(&Terminal)?;
        let prepared = prepare(&explainer, rows.features())?;
        let score = self.views.score(&prepared.legend().scores)?.unwrap_or(0);
        let explanation = prepared.explain(&sample_rows(rows.features(), PICTURE_ROWS, context.seed())?)?;
        match column {
            Some(column) => pictures::dependence(&explanation, score, column, WIDTH),
            None => pictures::beeswarm(&explanation, score, WIDTH),
        }
    }
}
