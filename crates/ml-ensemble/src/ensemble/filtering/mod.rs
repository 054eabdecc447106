//! Boosting by filtering.
//!
//! Schapire (1990), "The strength of weak learnability".

mod answer;
mod graph;
mod model;
mod stream;

use answer::{Answer, verdicts};
use ml_core::rand::RngExt;
use ml_core::settings::{InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Fit, Predict, Result, Schema, Task, validate};
pub use model::FilteringModel;
use stream::{Draw, Rows, Stream, shuffled, sift};

use super::panel::{self, Panel};

const NAME: &str = "filtering";
const MAX_DEPTH: usize = 8;
const ROWS_FROM_A_STREAM: usize = 1000;
/// Experts of fewer fresh rows than this learn too little, so a set that cannot supply them is read repeatedly.
const MIN_FRESH_ROWS: usize = 32;
const MAX_PASSES: usize = 100;

/// Schapire's boosting by filtering: three experts, each fitted on fresh rows.
///
/// The first expert takes rows as they come. The second takes rows of which the first gets half right, and the third
/// rows on which those two disagree. They vote, and if all differ the third decides. With two classes, experts of
/// error ε < ½ on their own rows make an ensemble of error at most 3ε² − 2ε³.
///
/// A value is right if it is within `tolerance` of the truth, two values disagree unless both are right or both are
/// wrong on the same side, and the vote is the median.
///
/// Filtering discards many rows, and running out of the `rows` asked for is an error. A row of twice the mean weight
/// can be drawn twice.
///
/// ```
/// use ml_ensemble::{Filtering, ml_core::generate, prelude::*};
/// use ml_trees::DecisionTree;
///
/// let endless = (0..).map(|seed| generate::moons(1000, 0.2, seed));
/// let model = Filtering::new(DecisionTree::stump()).rows(200).depth(2).fit_stream(endless, &Context::new())?;
/// assert_eq!(model.members().len(), 9);
/// assert!(model.rows_used() > 9 * 200);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Filtering<L> {
    /// The spec of the learner, in square brackets if it holds `,` or `+`.
    #[setting(required)]
    base: L,
    /// The rows of each expert; `none` finds a number that the data allow.
    ///
    /// That is 1000 from a stream, and from a set the first of a quarter, an eighth, … of its rows with which they do
    /// not run out. If that is under 32, each fit draws as many rows as the set has, and rows are used again.
    #[setting(range = at_least(1))]
    rows: Option<usize>,
    /// The levels of ensembles within ensembles. There are 3 to this power models.
    #[setting(default = 1, range = at_least(1).at_most(MAX_DEPTH as f64))]
    depth: usize,
    /// For values, the error that still counts as right. `none` is the upper quartile of the first expert's errors.
    ///
    /// Those errors are measured on `rows` further rows.
    #[setting(range = non_negative())]
    tolerance: Option<f64>,
    /// The most rows to read.
    ///
    /// It ends the search of an endless stream for a rare error.
    #[setting(default = 10_000_000, range = at_least(1))]
    max_rows: usize,
}

impl<L: Fit<Model: Predict>> Filtering<L> {
    /// Three experts that are each a fit of `learner`.
    pub fn new(learner: L) -> Self {
        Self::with_defaults(learner)
    }

    /// Fits on `chunks` of rows in random order, reading only as many as it needs. The first chunk sets the columns.
    ///
    /// [`fit`](Fit::fit) does the same with one set, which it shuffles.
    pub fn fit_stream<'a>(
        &self,
        chunks: impl IntoIterator<Item = Result<Dataset<'a>>>,
        context: &Context<'_>,
    ) -> Result<FilteringModel<L::Model>> {
        self.check()?;
        let mut rng = context.rng(1);
        let chunks = chunks.into_iter().map(|chunk| {
            let chunk = panel::admit(&chunk?, NAME, &self.capabilities())?;
            if chunk.weights().is_some() { shuffled(&chunk, &mut rng) } else { Ok(chunk) }
        });
        self.filter(
            &mut Stream::new(chunks, self.max_rows)?,
            self.rows.unwrap_or(ROWS_FROM_A_STREAM),
            context,
        )
    }

    fn check(&self) -> Result<()> {
        self.check_ranges()?;
        validate::at_least("max_rows", self.max_rows, self.rows.unwrap_or(1))
    }

    fn filter<'a>(
        &self,
        stream: &mut Stream<'a, impl Iterator<Item = Result<Dataset<'a>>>>,
        rows: usize,
        context: &Context,
    ) -> Result<FilteringModel<L::Model>> {
        let schema = stream.schema.clone();
        validate::matrix_size("an expert's rows", rows, schema.n_columns(), "lower `rows`")?;
        let members = self.grow(self.depth, rows, &mut |count| stream.draw(count), &schema, context)?;
        Ok(FilteringModel {
            panel: Panel { schema, output: stream.output(), members },
            rows_used: stream.used,
        })
    }

    /// Fits on `data` read over and over, as many rows to an expert as it has.
    fn filter_reusing_rows(&self, data: &Dataset, context: &Context) -> Result<FilteringModel<L::Model>> {
        let mut rng = context.rng(2);
        let passes = (0..MAX_PASSES).map(|_| shuffled(data, &mut rng));
        let mut stream = Stream::new(passes, self.max_rows)?;
        match self.filter(&mut stream, data.n_rows(), context) {
            // The experts hardly err or disagree on these rows, so filtering has nothing to add.
            Err(_) if stream.ran_out => {
                let fit = |_, context: &Context| self.base.fit_with(data, context);
                let members = panel::each_member(3usize.pow(self.depth as u32), context, fit)?;
                Ok(FilteringModel { panel: Panel::new(data, members), rows_used: data.n_rows() })
            }
            outcome => outcome,
        }
    }

    /// The 3^`depth` models of one expert.
    fn grow(
        &self,
        depth: usize,
        rows: usize,
        draw: Draw,
        schema: &Schema,
        context: &Context,
    ) -> Result<Vec<L::Model>> {
        if depth == 0 {
            let rows = draw(rows)?;
            let data = Dataset::new(rows.features(schema)?, Answer::target(&rows.truth))?;
            return Ok(vec![self.base.fit_with(&data, context)?]);
        }
        let expert = |k: usize, draw: Draw| {
            let models = self.grow(depth - 1, rows, draw, schema, &context.member(k));
            context
                .progress("expert", k + 1, 3, None)
                .and(models)
                .map_err(|e| e.at(format!("expert {}", k + 1)))
        };
        let mut rng = context.rng(0);
        let first = expert(0, draw)?;
        let tolerance = match self.tolerance {
            None if first[0].output().task() == Task::Regress => {
                upper_quartile(&first, &draw(rows)?, schema)?
            }
            given => given.unwrap_or(0.0),
        };
        let second = expert(1, &mut |count| {
            // A coin decides where an odd row goes.
            let half = (count + usize::from(rng.random::<bool>())) / 2;
            sift(draw, [half, count - half], schema, |x, truth| {
                Ok(verdicts(&first, x)?
                    .iter()
                    .zip(truth)
                    .map(|(a, truth)| a.is_right(truth, tolerance))
                    .collect())
            })
        })?;
        let third = expert(2, &mut |count| {
            sift(draw, [count, 0], schema, |x, truth| {
                let both = verdicts(&first, x)?.into_iter().zip(verdicts(&second, x)?);
                Ok(both.zip(truth).map(|((a, b), truth)| a.agrees(&b, truth, tolerance)).collect())
            })
        })?;
        Ok([first, second, third].into_iter().flatten().collect())
    }
}

/// Of the errors of `expert` on `rows`: halfway between two of them, so that rounding moves no like row across it.
fn upper_quartile(expert: &[impl Predict], rows: &Rows, schema: &Schema) -> Result<f64> {
    let said = verdicts(expert, &rows.features(schema)?)?;
    let mut errors = Vec::from_iter(said.iter().zip(&rows.truth).map(|(a, b)| (a.value() - b.value()).abs()));
    errors.sort_unstable_by(f64::total_cmp);
    let above = errors.len() * 3 / 4;
    Ok(errors[above].midpoint(errors[above.saturating_sub(1)]))
}

impl<L: Fit<Model: Predict>> Fit for Filtering<L> {
    type Model = FilteringModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        self.check()?;
        let data = panel::admit(data, NAME, &self.capabilities())?;
        let data = shuffled(&data, &mut context.rng(1))?;
        let mut rows = self.rows.unwrap_or((data.n_rows().min(self.max_rows) / 4).max(1));
        loop {
            if self.rows.is_none() && rows < MIN_FRESH_ROWS {
                let within_limit = Vec::from_iter(0..data.n_rows().min(self.max_rows));
                return self.filter_reusing_rows(&data.select_rows(&within_limit)?, context);
            }
            let mut stream = Stream::new(std::iter::once(Ok(data.clone())), self.max_rows)?;
            match self.filter(&mut stream, rows, context) {
                Err(_) if stream.ran_out && self.rows.is_none() => rows /= 2,
                outcome => return outcome,
            }
        }
    }

    fn capabilities(&self) -> Capabilities {
        let learners = std::slice::from_ref(&self.base);
        panel::common(learners, &[Task::Classify, Task::Regress]).weights(true).sparse(false)
    }
}
