//! Boosting by filtering.

use ml_core::persist::{Node, require};
use ml_core::rand::RngExt;
use ml_core::rand::seq::SliceRandom;
use ml_core::{
    Capabilities, Context, Dataset, Error, Features, Fit, Label, Labels, Matrix, Output, Persist, Predict,
    Prediction, Probabilities, Result, Rng, Schema, Task, validate,
};

use super::panel::{self, Panel};

const NAME: &str = "filtering";
const MAX_DEPTH: usize = 8;

/// Schapire's boosting by filtering: three classifiers, each fitted on fresh rows.
///
/// The first expert takes rows as they come. The second takes rows of which the first gets half right, and the third
/// rows on which those two disagree. They vote, and if all differ the third decides. With two classes, experts of
/// error ε < ½ on their own rows make a committee of error at most 3ε² − 2ε³.
///
/// Filtering discards many rows, and running out is an error. It counts rows, so it takes no weights.
///
/// ```
/// use ml_ensemble::{Filtering, ml_core::generate, prelude::*};
/// use ml_trees::DecisionTree;
///
/// let endless = (0..).map(|seed| generate::moons(1000, 0.2, seed));
/// let model = Filtering::new(DecisionTree::stump(), 200).depth(2).fit_stream(endless, &Context::new())?;
/// assert_eq!(model.members().len(), 9);
/// assert!(model.rows_used() > 9 * 200);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Filtering<L> {
    learner: L,
    rows: usize,
    depth: usize,
    max_rows: usize,
}

/// A source of exactly as many fresh rows as are asked for.
type Draw<'a> = &'a mut dyn FnMut(usize) -> Result<Rows>;

#[derive(Default)]
struct Rows {
    values: Vec<f64>,
    labels: Vec<Label>,
}

impl Rows {
    fn features(&self, schema: &Schema) -> Result<Features<'_>> {
        Features::from_row_major(&self.values, schema.n_columns())?.with_schema(schema.clone())
    }
}

impl<L: Fit<Model: Predict>> Filtering<L> {
    /// Experts that are each `learner` fitted on `rows` rows.
    pub fn new(learner: L, rows: usize) -> Self {
        Self { learner, rows, depth: 1, max_rows: 10_000_000 }
    }

    ml_core::setters! {
        /// The levels of committees within committees, from 1 to 8 (default 1). There are 3 to this power models.
        depth: usize;
        /// The most rows to read (default ten million), which ends the search of an endless stream for a rare error.
        max_rows: usize;
    }

    /// Fits on `chunks` of rows in random order, reading only as many as it needs. The first chunk sets the columns.
    ///
    /// [`fit`](Fit::fit) does the same with one set, which it shuffles.
    pub fn fit_stream<'a>(
        &self,
        chunks: impl IntoIterator<Item = Result<Dataset<'a>>>,
        context: &Context<'_>,
    ) -> Result<FilteringModel<L::Model>> {
        validate::at_least("rows", self.rows, 1)?;
        validate::at_least("max_rows", self.max_rows, self.rows)?;
        if !(1..=MAX_DEPTH).contains(&self.depth) {
            return Err(Error::setting("depth", self.depth, format!("from 1 to {MAX_DEPTH}")));
        }
        let run_out = |used: usize| {
            Error::data(format!(
                "filtering ran out of rows after {used}; give more, or lower `rows` or `depth`"
            ))
        };
        let mut chunks = chunks.into_iter().map(|chunk| panel::admit(&chunk?, NAME, &self.capabilities()));
        let mut chunk = chunks.next().unwrap_or_else(|| Err(run_out(0)))?;
        let (schema, first_output) = (chunk.features().schema().clone(), chunk.output());
        validate::matrix_size("an expert's rows", self.rows, schema.n_columns(), "lower `rows`")?;
        let (mut classes, mut next, mut used) = (chunk.labels()?.classes().clone(), 0, 0);
        let mut draw = |count: usize| {
            if count > self.max_rows - used {
                return Err(Error::data(format!(
                    "filtering read {used} rows without finding enough for an expert; raise `max_rows`, or lower `rows` or `depth`"
                )));
            }
            let mut rows = Rows::default();
            while rows.labels.len() < count {
                if next == chunk.n_rows() {
                    let fresh = chunks.next().unwrap_or_else(|| Err(run_out(used)))?;
                    (chunk, next) = (fresh.with_features(schema.align(fresh.features())?)?, 0);
                    classes = classes.union(chunk.labels()?.classes());
                }
                let (taken, start) =
                    (next..chunk.n_rows().min(next + count - rows.labels.len()), rows.values.len());
                rows.values.resize(start + taken.len() * schema.n_columns(), 0.0);
                chunk.features().read_rows(taken.clone(), &mut rows.values[start..]);
                let labels = chunk.labels()?;
                rows.labels.extend(taken.clone().map(|i| labels.get(i).clone()));
                (next, used) = (taken.end, used + taken.len());
            }
            Ok(rows)
        };
        let members = self.grow(self.depth, &mut draw, &schema, context)?;
        let output = Output::new(&Labels::from_codes(classes, Vec::new())?.into(), first_output.name());
        Ok(FilteringModel { panel: Panel { schema, output, members }, rows_used: used })
    }

    /// The 3^`depth` models of one expert.
    fn grow(&self, depth: usize, draw: Draw, schema: &Schema, context: &Context) -> Result<Vec<L::Model>> {
        if depth == 0 {
            let rows = draw(self.rows)?;
            return Ok(vec![
                self.learner.fit_with(&Dataset::new(rows.features(schema)?, &rows.labels)?, context)?,
            ]);
        }
        let expert = |k: usize, draw: Draw| {
            let models = self.grow(depth - 1, draw, schema, &context.member(k));
            context
                .progress("expert", k + 1, 3, None)
                .and(models)
                .map_err(|e| e.at(format!("expert {}", k + 1)))
        };
        let mut rng = context.rng(0);
        let first = expert(0, draw)?;
        let second = expert(1, &mut |count| {
            sift(draw, halves(count, &mut rng), schema, |x, truth| {
                Ok(verdicts(&first, x)?.iter().zip(truth).map(|(said, truth)| said == truth).collect())
            })
        })?;
        let third = expert(2, &mut |count| {
            sift(draw, [count, 0], schema, |x, _| {
                Ok(verdicts(&first, x)?.iter().zip(verdicts(&second, x)?).map(|(a, b)| *a == b).collect())
            })
        })?;
        Ok([first, second, third].into_iter().flatten().collect())
    }
}

/// A coin decides where an odd row goes.
fn halves(count: usize, rng: &mut Rng) -> [usize; 2] {
    let half = (count + usize::from(rng.random::<bool>())) / 2;
    [half, count - half]
}

/// Draws until it has `wanted[0]` rows that fail the `test` and `wanted[1]` that pass, and reads no row beyond them.
fn sift(
    draw: Draw,
    mut wanted: [usize; 2],
    schema: &Schema,
    test: impl Fn(&Features, &[Label]) -> Result<Vec<bool>>,
) -> Result<Rows> {
    let mut kept = Rows::default();
    while wanted != [0, 0] {
        let rows = draw(wanted[0] + wanted[1])?;
        let passed = test(&rows.features(schema)?, &rows.labels)?;
        for ((values, label), passed) in
            rows.values.chunks_exact(schema.n_columns()).zip(rows.labels).zip(passed)
        {
            if wanted[usize::from(passed)] > 0 {
                wanted[usize::from(passed)] -= 1;
                kept.values.extend_from_slice(values);
                kept.labels.push(label);
            }
        }
    }
    Ok(kept)
}

/// The predictions of the expert that consists of `models`.
fn verdicts(models: &[impl Predict], x: &Features) -> Result<Vec<Label>> {
    if let [only] = models {
        return Ok(only.predict(x)?.labels()?.iter().cloned().collect());
    }
    Ok(ballots(models, x)?.map(|[a, b, c]| if a == b { a } else { c }).collect())
}

fn ballots<M: Predict>(models: &[M], x: &Features) -> Result<impl Iterator<Item = [Label; 3]> + use<M>> {
    let [a, b, c] = [0, 1, 2].map(|k| verdicts(&models[k * models.len() / 3..][..models.len() / 3], x));
    Ok(a?.into_iter().zip(b?).zip(c?).map(|((a, b), c)| [a, b, c]))
}

impl<L: Fit<Model: Predict>> Fit for Filtering<L> {
    type Model = FilteringModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        let mut order = Vec::from_iter(0..data.n_rows());
        order.shuffle(&mut context.rng(1));
        self.fit_stream([data.select_rows(&order)], context)
    }

    fn capabilities(&self) -> Capabilities {
        panel::common(std::slice::from_ref(&self.learner), &[Task::Classify]).weights(false).sparse(false)
    }
}

/// A fitted [`Filtering`]. Its probabilities are the shares of the three votes; if all differ, the third counts twice.
#[derive(Clone, Debug, PartialEq)]
pub struct FilteringModel<M> {
    panel: Panel<M>,
    rows_used: usize,
}

impl<M: Predict> FilteringModel<M> {
    /// The models. Each third of the list is one expert, and so on within it.
    pub fn members(&self) -> &[M] {
        &self.panel.members
    }

    /// The rows that were read, those discarded included.
    pub fn rows_used(&self) -> usize {
        self.rows_used
    }

    fn shares(&self, x: &Features) -> Result<Matrix> {
        let (x, mut shares) = (self.panel.schema.align(x)?, panel::zeros(x.n_rows(), self.output())?);
        let classes = self.output().classes().ok_or_else(|| Error::damaged("a classifier has no classes"))?;
        for (i, [a, b, c]) in (0..x.n_rows()).zip(ballots(self.members(), &x)?) {
            let votes = [&a, &b, &c, &c];
            let votes = &votes[..if a != b && a != c && b != c { 4 } else { 3 }];
            for &vote in votes {
                shares[(i, classes.require(vote)? as usize)] += 1.0 / votes.len() as f64;
            }
        }
        Ok(shares)
    }
}

impl<M: Predict> Predict for FilteringModel<M> {
    super::describe_panel!();

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        panel::decide(self.output(), self.shares(x)?)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        panel::probabilities(self.output(), || self.shares(x))
    }
}

impl<M: Predict + Persist> Persist for FilteringModel<M> {
    fn to_node(&self) -> Result<Node> {
        self.panel.to_node(NAME, &self.rows_used)
    }

    fn from_node(node: Node) -> Result<Self> {
        let (panel, rows_used) = Panel::from_node(node, NAME)?;
        let whole = (1..=MAX_DEPTH as u32).any(|depth| 3usize.pow(depth) == panel.members.len());
        require(
            whole && panel.output.task() == Task::Classify,
            "the experts do not form committees of three",
        )?;
        Ok(Self { panel, rows_used })
    }
}
