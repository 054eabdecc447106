//! The entry point: settings, and a model made ready for any number of batches.

use std::fmt;

use ml_core::structure::{Link, Structure};
use ml_core::{Error, Features, Matrix, OwnedFeatures, Predict, Remedy, Result, parallel, validate};

use crate::frame::Frame;
use crate::part::{Part, Wanted};
use crate::plan::Planner;
use crate::trees::LANES;
use crate::{Explanation, Legend, Reference, sample_rows};

const MAX_PERMUTATIONS: usize = 1 << 20;
/// A task takes at most so many rows, and so many values. Each task reads every tree again.
const MAX_TASK_ROWS: usize = 2048;
const MAX_TASK_VALUES: usize = 1 << 20;
/// The tasks of a batch for each thread.
const BATCH_TASKS: usize = 2;
/// Rows that stand in for a background are drawn from so many at the start, which any first batch has.
const LEADING_ROWS: usize = 1024;

/// Explains a model's answers by the Shapley values of its input columns.
///
/// ```
/// use ml_explain::{Explainer, Reference, prelude::*};
///
/// let data = ml_core::datasets::iris();
/// let model = ml_trees::DecisionTree::new().fit(&data)?;
/// let background = data.features().select_rows(&[0, 50, 100, 149])?;
/// let explanation = Explainer::new(&model).background(&background).explain(data.features())?;
/// assert_eq!(explanation.legend().references, [Reference::Background(4)]);
/// let virginica = explanation.scores().index_of(&data.labels()?.get(149).to_string())?;
/// assert!((explanation.base(virginica) - 0.5).abs() < 1e-12);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Explainer<'m> {
    model: &'m dyn Predict,
    background: Option<OwnedFeatures>,
    max_background: usize,
    permutations: usize,
    on_answers: bool,
    seed: u64,
}

impl<'m> Explainer<'m> {
    /// The default of [`max_background`](Self::max_background).
    pub const MAX_BACKGROUND: usize = 128;
    /// The default of [`permutations`](Self::permutations).
    pub const PERMUTATIONS: usize = 32;

    /// Explains `model` against what it keeps of its training rows.
    pub fn new(model: &'m dyn Predict) -> Self {
        Self {
            model,
            background: None,
            max_background: Self::MAX_BACKGROUND,
            permutations: Self::PERMUTATIONS,
            on_answers: false,
            seed: 0,
        }
    }

    /// Explains against these `rows`: a column that is left out takes its value from each of them in turn.
    pub fn background(self, rows: &Features<'_>) -> Self {
        Self { background: Some(rows.to_owned_features()), ..self }
    }

    /// Draws at most this many rows from the background. A linear model takes the means of them all.
    pub fn max_background(self, max_background: usize) -> Self {
        Self { max_background, ..self }
    }

    /// The orders of the columns to try for a model that is sampled. Each background row gets at least two.
    pub fn permutations(self, permutations: usize) -> Self {
        Self { permutations, ..self }
    }

    /// Whether to explain the values or probabilities, even if the model is exact only in logarithms or log-odds.
    pub fn on_answers(self, on_answers: bool) -> Self {
        Self { on_answers, ..self }
    }

    /// The seed for the orders, and for the rows drawn from the background.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The values for the rows of `x`.
    pub fn explain(&self, x: &Features<'_>) -> Result<Explanation> {
        self.prepare(x)?.explain(x)
    }

    /// Readies the model for many batches, of which `first` is the first.
    ///
    /// Its rows are the reference only if there is no background, the model keeps none, and it refuses missing values.
    pub fn prepare(&self, first: &Features<'_>) -> Result<Prepared<'m>> {
        validate::at_least("max_background", self.max_background, 1)?;
        if !(2..=MAX_PERMUTATIONS).contains(&self.permutations) {
            return Err(Error::setting(
                "permutations",
                self.permutations,
                format!("from 2 to {MAX_PERMUTATIONS}"),
            ));
        }
        let schema = self.model.schema();
        if let Some(rows) = &self.background {
            let rows = schema.align(rows).map_err(|error| error.at("in the background"))?;
            if rows.n_rows() == 0 {
                return Err(Error::data("the background has no rows; give at least one"));
            }
            let rows = if self.is_linear(self.model) {
                rows
            } else {
                sample_rows(&rows, self.max_background, self.seed)?
            };
            return self.against(Reference::Background(rows.n_rows()), &rows);
        }
        let missing = Features::from(Matrix::from_fn(1, schema.n_columns(), |_, _| f64::NAN));
        match self.against(Reference::Missing, &missing.with_schema(schema.clone())?) {
            Err(error)
                if error.message().remedies().any(|own| own == Remedy::Background) && first.n_rows() > 0 =>
            {
                let leading = first.select_rows(&Vec::from_iter(0..first.n_rows().min(LEADING_ROWS)))?;
                let rows = sample_rows(&schema.align(&leading)?, self.max_background, self.seed)?;
                self.against(Reference::OwnRows(rows.n_rows()), &rows)
            }
            prepared => prepared,
        }
    }

    fn against(&self, reference: Reference, rows: &Features) -> Result<Prepared<'m>> {
        let frame = Frame::of_inputs(reference, rows.to_owned_features());
        let wanted = if self.on_answers { Wanted::Answers } else { Wanted::Any };
        let part = Planner::new(self.seed, self.permutations.div_ceil(2)).plan(self.model, &frame, wanted)?;
        Ok(Prepared { model: self.model, part })
    }

    /// Whether only the means of a background matter to `model`.
    fn is_linear(&self, model: &dyn Predict) -> bool {
        match model.structure() {
            Structure::Linear(linear) => {
                !(self.on_answers && matches!(linear.link, Link::Margin(_) | Link::Named(_)))
            }
            Structure::Chain(steps, last) => {
                steps.iter().all(|step| step.sources().is_some()) && self.is_linear(last)
            }
            Structure::Wrapper(inner) => self.is_linear(inner),
            Structure::Offset(offset) => self.is_linear(offset.base),
            _ => false,
        }
    }
}

/// A model that an [`Explainer`] has made ready. A row's values depend on no other row, batch or thread.
pub struct Prepared<'m> {
    model: &'m dyn Predict,
    part: Part<'m>,
}

impl Prepared<'_> {
    /// What is explained, how, and against what.
    pub fn legend(&self) -> &Legend {
        &self.part.legend
    }

    fn task_rows(&self) -> usize {
        let row_values = self.legend().scores.count() * self.model.schema().n_columns();
        (MAX_TASK_VALUES / row_values.max(1)).clamp(1, MAX_TASK_ROWS)
    }

    /// A number of rows that keeps every thread busy, and whose values take some megabytes for each.
    pub fn batch_rows(&self) -> usize {
        self.task_rows() * BATCH_TASKS * rayon::current_num_threads()
    }

    /// The values for the rows of `x`.
    pub fn explain(&self, x: &Features<'_>) -> Result<Explanation> {
        let x = self.model.schema().align(x)?;
        let n_rows = x.n_rows();
        let n_scores = self.legend().scores.count();
        validate::matrix_size(
            "the values",
            n_rows,
            n_scores * x.n_columns(),
            "explain fewer rows at a time",
        )?;
        // Rows that the model would refuse get its own words.
        self.model.predict(&x)?;
        let n_tasks = n_rows.div_ceil(self.task_rows()).max(1).next_multiple_of(rayon::current_num_threads());
        let length = n_rows.div_ceil(n_tasks).next_multiple_of(LANES).clamp(1, self.task_rows());
        let blocks = parallel::try_map(n_rows.div_ceil(length).max(1), |k| {
            (self.part.attribute)(&x.select_rows(&Vec::from_iter(k * length..n_rows.min((k + 1) * length)))?)
        })?;
        Explanation::new(self.legend().clone(), x.to_owned_features(), &blocks)
    }
}

impl fmt::Debug for Explainer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explainer").field("permutations", &self.permutations).finish_non_exhaustive()
    }
}

impl fmt::Debug for Prepared<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prepared").field("legend", self.legend()).finish_non_exhaustive()
    }
}
