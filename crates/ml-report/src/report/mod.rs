//! A saved model, a comparison or an ensemble as one page, with no script and nothing to fetch.

mod body;
mod calibration;
mod classification;
mod comparison;
mod decisions;
mod diagnosis;
mod drivers;
mod effort;
mod ensemble;
mod evidence;
mod markup;
mod opening;
mod overview;
mod page;
mod regression;
mod saved;
mod segments;

use ml_catalog::AnyModel;
use ml_catalog::workflow::{Automatic, Note, Ranking, TestScores};
use ml_core::persist::Provenance;
use ml_core::{Context, Error};

use self::effort::Model;
use self::page::page;

/// A page on how good a model is against guessing, where it errs, what drives it, and how to fit it again.
///
/// ```
/// use ml_catalog::{AnyLearner, Workflow, prelude::*};
/// use ml_report::Report;
///
/// let x: Vec<f64> = (0..50).map(f64::from).collect();
/// let y: Vec<f64> = x.iter().map(|x| 2.0 * x + x.sin()).collect();
/// let table = Table::new().with_numeric("area", x)?.with_numeric("price", y)?;
/// let workflow = Workflow::new().target("price").candidate(AnyLearner::parse("ridge")?);
/// let page = Report::new(&workflow.compare(table, &Context::new())?, "houses").render(&Context::new());
/// assert!(page.html.contains("<h1>Predicting price in houses</h1>") && page.missing_panels.is_empty());
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report<'a> {
    subject: Subject<'a>,
    data_name: String,
    notes: Vec<String>,
    warnings: Vec<String>,
    losers: Vec<String>,
    winner: Option<&'a AnyModel>,
    error_text: fn(&Error) -> String,
    refit_command: Option<fn(&Provenance) -> String>,
}

#[derive(Clone, Copy, Debug)]
enum Subject<'a> {
    Comparison(&'a Ranking),
    Ensemble(&'a Automatic),
    Saved(&'a AnyModel, &'a TestScores),
}

/// The outcome of [`Report::render`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page {
    /// The whole document.
    pub html: String,
    /// The name of each panel that could not be drawn, and why. The page says so in its place.
    pub missing_panels: Vec<(&'static str, Error)>,
}

impl<'a> Report<'a> {
    /// A report of `ranking`, whose title calls its data `data_name`.
    pub fn new(ranking: &'a Ranking, data_name: &str) -> Self {
        Self::of(Subject::Comparison(ranking), ranking.notes(), data_name)
    }

    /// A report of what [`Workflow::auto`](ml_catalog::Workflow::auto) `found`: its members, curves and importances.
    pub fn of_automatic(found: &'a Automatic, data_name: &str) -> Self {
        Self::of(Subject::Ensemble(found), found.notes(), data_name)
    }

    /// A report of `model` on the rows of `test`, which [`Workflow::score`](ml_catalog::Workflow::score) gave for it.
    ///
    /// ```
    /// use ml_catalog::{AnyLearner, Workflow, prelude::*};
    /// use ml_report::Report;
    ///
    /// let table = Table::new().with_numeric("x", [1.0, 2.0, 4.0])?.with_numeric("y", [0.5, 1.5, 3.0])?;
    /// let model = AnyLearner::parse("ridge")?.fit(&table.dataset("y")?)?;
    /// let test = Workflow::new().score(&model, &table)?;
    /// let page = Report::of_model(&model, &test, "three rows").render(&Context::new());
    /// assert!(page.html.contains("probably its training rows"));
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn of_model(model: &'a AnyModel, test: &'a TestScores, data_name: &str) -> Self {
        Self::of(Subject::Saved(model, test), &test.notes, data_name)
    }

    fn of(subject: Subject<'a>, notes: &[Note], data_name: &str) -> Self {
        let mut report = Self {
            subject,
            data_name: data_name.to_owned(),
            notes: Vec::new(),
            warnings: Vec::new(),
            losers: Vec::new(),
            winner: None,
            error_text: Error::to_string,
            refit_command: None,
        };
        for note in notes {
            let lines = match (report.is_about_loser(note), note.is_warning()) {
                (true, _) => &mut report.losers,
                (false, true) => &mut report.warnings,
                (false, false) => &mut report.notes,
            };
            lines.push(note.to_string());
        }
        report
    }

    /// Whether `note` is about a learner that was not chosen, and so casts no doubt on the model.
    pub fn is_about_loser(&self, note: &Note) -> bool {
        match (note, self.subject) {
            (Note::Failed { .. } | Note::Skipped(_), _) => true,
            (Note::NotConverged { learner, .. }, Subject::Comparison(ranking)) => {
                learner.to_string() != ranking.best().to_string()
            }
            _ => false,
        }
    }

    ml_core::setters! {
        /// The notes at the foot of the page (default: those of the run).
        notes: Vec<String>;
        /// The warnings at its head (default: those of the run, except about learners that lost).
        warnings: Vec<String>;
        /// The lines at its very end (default: the notes of the run that are [about losers](Self::is_about_loser)).
        losers: Vec<String>;
        /// How the page words the error of a panel that cannot be drawn (default: as it displays).
        error_text: fn(&Error) -> String;
    }

    /// The result of [`Ranking::fit_best`], if it is at hand, which saves fitting it again to explain it.
    #[must_use]
    pub fn winner(self, winner: Option<&'a AnyModel>) -> Self {
        Self { winner, ..self }
    }

    /// How the page words the command that fits the model again (default: it has only the table of the origin).
    #[must_use]
    pub fn refit_command(self, command: fn(&Provenance) -> String) -> Self {
        Self { refit_command: Some(command), ..self }
    }

    /// Writes the page, with the seed of `context` for the rows that are explained.
    ///
    /// A ranking's winner is fitted again: on all the rows to be explained, and on parts for its importances and learning curve.
    pub fn render(&self, context: &Context<'_>) -> Page {
        let seed = context.seed();
        match self.subject {
            Subject::Comparison(ranking) => {
                let body = comparison::body(ranking, context);
                let winner = self.winner.cloned().map_or_else(|| ranking.fit_best(context), Ok);
                page(
                    self,
                    body,
                    winner.as_ref().map(Model::Pipeline).map_err(Error::clone),
                    ranking.data(),
                    seed,
                )
            }
            Subject::Ensemble(found) => {
                page(self, ensemble::body(found), Ok(Model::Ensemble(found.model())), found.data(), seed)
            }
            Subject::Saved(model, test) => page(
                self,
                saved::body(model, test, &self.data_name),
                Ok(Model::Pipeline(model)),
                &test.data,
                seed,
            ),
        }
    }
}
