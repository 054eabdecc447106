//! Combinations of categorical columns.

use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::weights;
use ml_core::persist::Node;
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, OwnedFeatures, Persist, Result, Schema, Transform,
    matrix_bytes, parallel,
};

use super::appended::Appended;
use super::joint::Joint;
use super::screen::{Screen, pairs};
use crate::levels::Levels;
use crate::response::any_labelled_table;
use crate::step::admit;

const SAMPLE_ROWS: usize = 8192;
/// All pairs, and all triples, of this many of the most important columns are tried.
const PAIRED_COLUMNS: usize = 24;
const TRIPLED_COLUMNS: usize = 10;
/// This many of the best pairs are also tried with every other column.
const EXTENDED_PAIRS: usize = 4;

/// Adds categorical columns `a × b`, for the combinations of columns that explain what an additive model does not.
///
/// It combines categorical columns, and numeric ones with few values. A missing value counts as a category. Rare and
/// unseen combinations are the category `(other)`. Follow it with [`TargetEncode`](crate::TargetEncode).
///
/// ```
/// use ml_preprocess::{Cross, prelude::*};
///
/// let table = Table::new()
///     .with_categorical("hat", (0..200).map(|i| ["red", "blue"][i % 2]))?
///     .with_categorical("coat", (0..200).map(|i| ["red", "blue"][i / 2 % 2]))?
///     .with_categorical("match", (0..200).map(|i| ["yes", "no", "no", "yes"][i % 4]))?;
/// let model = Cross::new().fit(&table.dataset("match")?)?;
/// assert!(model.output_schema().names().eq(["hat", "coat", "hat × coat"]));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Cross {
    /// The most columns to add. Only those whose gain is beyond chance are added.
    #[setting(default = 8)]
    max_crosses: usize,
    /// The most columns in one combination.
    #[setting(default = 2, range = at_least(2).at_most(3))]
    order: usize,
    /// Numeric columns with at most this many distinct values are combined too.
    #[setting(default = 10, range = at_least(0).at_most(32))]
    max_distinct: usize,
    /// Pool the combinations that have fewer rows than this, whatever their weights.
    #[setting(default = 3, range = at_least(1))]
    min_count: usize,
    /// Pool the rarest combinations, so that a new column has at most this many categories, the pool included.
    #[setting(default = 1000, range = at_least(2))]
    max_categories: usize,
}

impl Cross {
    /// Up to eight pairs.
    pub fn new() -> Self {
        Self::default()
    }

    /// The columns of each combination to add, the best first.
    fn combinations(
        &self,
        data: &Dataset,
        is_discrete: &[bool],
        context: &Context,
    ) -> Result<Vec<Vec<usize>>> {
        let mut screen = Screen::new(data, is_discrete, SAMPLE_ROWS, context)?;
        let mut ranked = screen.ranked(|j| is_discrete[j]);
        ranked.truncate(PAIRED_COLUMNS);
        let cut = |screen: &Screen, parts: &Vec<usize>| {
            let cells = |k: usize| &screen.terms[parts[k]].cells;
            let pair = cells(0).crossed(cells(1));
            (if parts.len() == 2 { pair } else { pair.crossed(cells(2)) }, parts.clone())
        };
        let mut chosen =
            screen.choose(&Vec::from_iter(pairs(&ranked).map(Vec::from)), self.max_crosses, cut)?;
        if self.order == 3 {
            let best_pairs =
                chosen.iter().take(EXTENDED_PAIRS).map(|(pair, _)| ([pair[0], pair[1]], &ranked[..]));
            let few = &ranked[..ranked.len().min(TRIPLED_COLUMNS)];
            let triples = triples(best_pairs.chain(pairs(few).map(|pair| (pair, few))));
            chosen.extend(screen.choose(&triples, self.max_crosses, cut)?);
            chosen.sort_by(|a, b| b.1.total_cmp(&a.1));
            chosen.truncate(self.max_crosses);
        }
        let columns = |(parts, _): (Vec<usize>, f64)| {
            let mut columns: Vec<usize> = parts.into_iter().map(|k| screen.terms[k].column).collect();
            columns.sort_unstable();
            columns
        };
        Ok(chosen.into_iter().map(columns).collect())
    }

    fn joints(&self, data: &Dataset, context: &Context) -> Result<Vec<Joint>> {
        if self.max_crosses == 0 {
            return Ok(Vec::new());
        }
        let levels = Levels::of_columns(data.features(), self.max_distinct)?;
        if levels.iter().flatten().count() < 2 {
            return Ok(Vec::new());
        }
        let combinations =
            self.combinations(data, &Vec::from_iter(levels.iter().map(Option::is_some)), context)?;
        let bytes = matrix_bytes(data.n_rows(), combinations.len());
        context.reserve_step_output("the crossed columns", bytes, "lower `max_crosses`")?;
        let weights = weights::relative(data);
        let joints = parallel::try_map(combinations.len(), |k| {
            let parts = combinations[k].iter().filter_map(|&j| Some((j, levels[j].clone()?))).collect();
            Ok(Joint::fit(parts, data.features(), &weights, self.min_count, self.max_categories))
        })?;
        Ok(joints.into_iter().flatten().collect())
    }
}

/// The distinct sets of a pair and one of the terms that are listed with it.
fn triples<'a>(extensions: impl Iterator<Item = ([usize; 2], &'a [usize])>) -> Vec<Vec<usize>> {
    let mut triples = Vec::new();
    for ([a, b], thirds) in extensions {
        triples.extend(thirds.iter().filter(|&&c| c != a && c != b).map(|&c| vec![a, b, c]));
    }
    triples.iter_mut().for_each(|triple| triple.sort_unstable());
    triples.sort_unstable();
    triples.dedup();
    triples
}

impl Fit for Cross {
    type Model = CrossModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<CrossModel> {
        self.check_ranges()?;
        let data = admit(CrossModel::KIND, self, data)?;
        Ok(CrossModel {
            columns: Appended::new(data.features().schema().clone(), self.joints(&data, context)?)?,
        })
    }

    fn capabilities(&self) -> Capabilities {
        any_labelled_table()
    }
}

/// A fitted [`Cross`].
#[derive(Clone, Debug, PartialEq)]
pub struct CrossModel {
    columns: Appended<Joint>,
}

impl CrossModel {
    /// For each new column, the indices of the input columns that it is made from.
    pub fn sources(&self) -> Vec<Vec<usize>> {
        self.columns.sources()
    }
}

impl Transform for CrossModel {
    fn input_schema(&self) -> &Schema {
        &self.columns.input
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        self.columns.graph(x)
    }

    fn output_schema(&self) -> &Schema {
        &self.columns.output
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        self.columns.transform(x)
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(self.columns.all_sources())
    }
}

impl Persist for CrossModel {
    fn to_node(&self) -> Result<Node> {
        self.columns.to_node(Self::KIND)
    }

    fn from_node(node: Node) -> Result<Self> {
        Ok(Self { columns: Appended::from_node(&node, Self::KIND)? })
    }
}

impl Describe for CrossModel {
    const KIND: &'static str = "cross";

    fn describe(&self) -> Description {
        self.columns.describe()
    }
}
