//! `ml explain`.

mod views;

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use ml_catalog::AnyModel;
use ml_catalog::ml_explain::{Explainer, Prepared, Reference};
use ml_catalog::workflow::DataFile;
use ml_core::internal::text::significant;
use ml_core::{Context, Error, Features, Persist, Predict, Result, Table, parallel};

use self::views::Views;
use crate::destination::Destination;
use crate::explanations::{Explained, Header, write_json};
use crate::file_format::FileFormat;
use crate::files;
use crate::input::Source;
use crate::output::{Format, Level, say};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(after_help = "\
Writes Shapley values, a line for each row: `base`, each input column's value, and `output`, their sum. With more than
two classes there is a line for each class. A note gives the scale.

Examples:
  ml explain best.model new.csv --keep id -o reasons.csv
  ml explain best.model new.csv --waterfall 3 -o row3.svg
  ml explain best.model test.csv --summary
  ml explain best.model test.csv --partial age -o age.svg")]
pub(crate) struct Explain {
    /// A saved model
    model: PathBuf,
    #[command(flatten)]
    source: Source,
    /// Explain against these rows [default: what the model keeps of its training rows]
    #[arg(long, value_name = "DATA")]
    background: Option<PathBuf>,
    /// The most rows to draw from the background
    #[arg(long, value_name = "N", default_value_t = Explainer::MAX_BACKGROUND, hide_short_help = true)]
    max_background: usize,
    /// The orders of the columns to try, where a model has to be sampled
    #[arg(long, value_name = "N", default_value_t = Explainer::PERMUTATIONS, hide_short_help = true)]
    permutations: usize,
    /// Explain probabilities or values, even of a model that is exact only in log-odds or logarithms
    #[arg(long)]
    on_answers: bool,
    /// Copy a column's text in front of the values; may be repeated
    #[arg(long, value_name = "COL", conflicts_with = "view")]
    keep: Vec<String>,
    /// Add a column COL_error with the standard error of each sampled value
    #[arg(long, conflicts_with = "view")]
    errors: bool,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    views: Views,
}

impl Explain {
    pub(super) fn run(&self, context: &Context, format: Format) -> Result<()> {
        let mut inputs: Vec<&Path> = vec![&self.model, &self.source.path];
        inputs.extend(self.background.as_deref());
        if self.views.is_chosen() {
            return self.write_view(context, format, &inputs);
        }
        let format = self.destination.check_batches(format, &inputs)?;
        let model = AnyModel::load(&self.model)?;
        let mut largest_error: f64 = 0.0;
        let batches = self.batches(&model, context)?.inspect(|batch| {
            let Ok(Explained { explanation, .. }) = batch else { return };
            let errors =
                (0..explanation.scores().count()).filter_map(|score| explanation.standard_errors(score));
            errors
                .for_each(|own| largest_error = largest_error.max(ml_core::linalg::max_abs(own.as_slice())));
        });
        if format == FileFormat::Json {
            return files::write(self.destination.path(), |out| write_json(out, batches));
        }
        let mut header = None;
        let tables = batches.map(|batch| {
            let batch = batch?;
            batch.table(header.get_or_insert_with(|| Header::new(&batch, self.errors)))
        });
        self.destination.write_tables(format, tables)?;
        if largest_error > 0.0 && !self.errors {
            let largest = significant(largest_error, 2);
            say(
                Level::Note,
                format!(
                    "the largest standard error is {largest}; --errors writes them, and more --permutations lower them"
                ),
            );
        }
        Ok(())
    }

    fn file_for(&self, model: &AnyModel, path: &Path) -> DataFile {
        self.source.file_at(path).configure(|reader| reader.for_model(model.schema()))
    }

    fn explainer<'m>(&self, model: &'m AnyModel, context: &Context) -> Result<Explainer<'m>> {
        let explainer = Explainer::new(model)
            .max_background(self.max_background)
            .permutations(self.permutations)
            .on_answers(self.on_answers)
            .seed(context.seed());
        let Some(path) = &self.background else { return Ok(explainer) };
        Ok(explainer.background(self.file_for(model, path).read(&Terminal)?.features()))
    }

    /// The explanations of all the rows, in at least one batch and never many at once.
    fn batches<'a>(
        &'a self,
        model: &'a AnyModel,
        context: &Context,
    ) -> Result<impl Iterator<Item = Result<Explained>> + use<'a>> {
        let explainer = self.explainer(model, context)?;
        let mut file = self.file_for(model, &self.source.path);
        for name in &self.keep {
            file = file.configure(|reader| reader.keep(name));
        }
        let mut tables = file.batches(&Terminal)?;
        let first = tables
            .next()
            .ok_or_else(|| Error::data("there are no rows to explain").at(self.source.name()))??;
        let start = Instant::now();
        let prepared = prepare(&explainer, first.features())?;
        let mut setup_seconds = start.elapsed().as_secs_f64();
        let batch_rows = prepared.batch_rows();
        let mut rows_before = 0;
        let pieces = std::iter::once(Ok(first)).chain(tables).flat_map(move |table| {
            let pieces = table.and_then(|table| split(&table, batch_rows));
            let before = rows_before;
            match pieces {
                Ok(pieces) => {
                    rows_before += pieces.iter().map(Table::n_rows).sum::<usize>();
                    pieces.into_iter().map(|piece| Ok((before, piece))).collect()
                }
                Err(error) => vec![Err(error)],
            }
        });
        Ok(pieces.map(move |piece| {
            let (before, table) = piece?;
            let start = Instant::now();
            let explanation = prepared.explain(table.features()).map_err(|error| match before {
                0 => error.at(self.source.name()),
                _ => error.at(format!("after the first {before} rows")).at(self.source.name()),
            })?;
            let seconds = std::mem::take(&mut setup_seconds) + start.elapsed().as_secs_f64();
            Ok(Explained { explanation, kept: table.kept().cloned(), seconds })
        }))
    }
}

/// Also says what the values will mean.
fn prepare<'m>(explainer: &Explainer<'m>, first: &Features) -> Result<Prepared<'m>> {
    let prepared = explainer.prepare(first)?;
    say(Level::Note, prepared.legend());
    if prepared.legend().references.iter().any(|reference| matches!(reference, Reference::OwnRows(_))) {
        say(
            Level::Warning,
            "the values depend on which rows start the file; give the training rows with --background",
        );
    }
    Ok(prepared)
}

/// At least one view of `table`, each of at most `most_rows`.
fn split(table: &Table, most_rows: usize) -> Result<Vec<Table>> {
    if table.n_rows() <= most_rows {
        return Ok(vec![table.clone()]);
    }
    let piece = |rows: std::ops::Range<usize>| {
        let rows = Vec::from_iter(rows);
        let kept = table.kept().map(|kept| kept.select_rows(&rows)).transpose()?;
        Table::from(table.features().select_rows(&rows)?).with_kept(kept)
    };
    parallel::blocks(0..table.n_rows(), most_rows).map(piece).collect()
}
