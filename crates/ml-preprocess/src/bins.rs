//! Cutting numeric columns into intervals.

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::text::significant;
use ml_core::linalg::Moments;
use ml_core::persist::{Node, require};
use ml_core::serde_json::{Value, json};
use ml_core::settings::{Choice, InRange, Settings};
use ml_core::{
    Capabilities, Column, Context, Dataset, Features, Fit, OwnedFeatures, Persist, Result, Schema, Transform,
};
use serde::{Deserialize, Serialize};

use crate::order::{Tally, between, observation};
use crate::step::{admit, aligned, any_table, map_values, overflow};

/// What stands in for a value once its bin is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum BinOutput {
    /// A category that names the interval, such as `[2, 5)`.
    #[default]
    Category,
    /// The bin's number, from 0.
    Index,
    /// The mean of the bin's training values.
    Mean,
    /// Their median.
    Median,
    /// The nearer of their least and greatest; the least on a tie.
    Boundary,
}

/// What all the bins of a column have the same of.
#[derive(Clone, Copy, Debug, PartialEq, Choice)]
enum Equal {
    Frequency,
    Width,
}

/// Cuts each numeric column into bins, to discretise or to smooth it.
///
/// A value on an edge is in the upper bin, and the outer bins are open-ended. A bin with no training value smooths to
/// its midpoint, or to its edges. Missing values and categorical columns pass through.
///
/// ```
/// use ml_preprocess::{BinOutput, Bins, prelude::*};
///
/// let x = Features::from_column(&[1.0, 2.0, 6.0, 10.0, 11.0, 18.0]);
/// let model = Bins::equal_frequency(2).output(BinOutput::Mean).fit(&Dataset::unlabelled(x.clone()))?;
/// assert_eq!(model.edges(0), [8.0]);
/// assert_eq!(*model.transform(&x)?.column(0), [3.0, 3.0, 3.0, 13.0, 13.0, 13.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Bins {
    /// The number of bins.
    #[setting(default = 5, range = at_least(2).at_most(MAX_BINS), search = log(2, 50), no_setter)]
    bins: usize,
    /// What the bins have in common: `frequency` or `width`.
    #[setting(default = Equal::Frequency, no_setter)]
    equal: Equal,
    /// What replaces a value: `category`, `index`, `mean`, `median` or `boundary`.
    #[setting(default = BinOutput::Category)]
    output: BinOutput,
}

pub(crate) const MAX_BINS: u32 = 10_000;

impl Bins {
    /// Cuts the training range into `bins` intervals of one width.
    pub fn equal_width(bins: usize) -> Self {
        Self { bins, equal: Equal::Width, ..Self::default() }
    }

    /// Cuts at the quantiles k / `bins`. Equal values stay together, so there may be fewer bins.
    pub fn equal_frequency(bins: usize) -> Self {
        Self { bins, equal: Equal::Frequency, ..Self::default() }
    }

    fn cut(&self, tally: &Tally, observation: f64) -> Cut {
        let min = tally.min();
        let max = tally.max();
        let mut edges = match self.equal {
            Equal::Width => (1..self.bins).map(|k| between(min, max, k as f64 / self.bins as f64)).collect(),
            Equal::Frequency => tally.equal_frequency_edges(self.bins),
        };
        edges.dedup();
        edges.retain(|&edge| edge > min);
        let bin = |k: usize| {
            let from = if k == 0 { min } else { edges[k - 1] };
            let to = edges.get(k).copied();
            let start = |edge: f64| tally.values.partition_point(|&v| v < edge);
            let inside = start(from)..to.map_or(tally.values.len(), start);
            let values = &tally.values[inside.clone()];
            let weights = &tally.weights[inside];
            let to = to.unwrap_or(max);
            let own = Tally::of_pairs(values.iter().copied().zip(weights.iter().copied()), observation);
            match (self.output, own) {
                (BinOutput::Category | BinOutput::Index, _) => [k as f64; 2],
                (BinOutput::Mean, Some(_)) => [Moments::of(values, Some(weights)).mean(); 2],
                (BinOutput::Median, Some(own)) => [own.quantile(0.5); 2],
                (BinOutput::Boundary, own) => own.map_or([from, to], |own| [own.min(), own.max()]),
                (_, None) => [from.midpoint(to); 2],
            }
        };
        Cut { replacements: (0..=edges.len()).map(bin).collect(), edges }
    }
}

impl Fit for Bins {
    type Model = BinsModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<BinsModel> {
        self.check_ranges()?;
        let data = admit("bins", self, data)?;
        let input = data.features().schema().clone();
        let weights = data.weights();
        let cuts = data.features().map_columns(|j, column| {
            let one_bin = || Cut { edges: Vec::new(), replacements: vec![[0.0; 2]] };
            let cut = |tally: Tally| self.cut(&tally, observation(weights));
            input.categories(j).is_none().then(|| Tally::new(column, weights).map_or_else(one_bin, cut))
        });
        if !cuts.iter().flatten().all(Cut::is_sound) {
            return Err(overflow("bins"));
        }
        BinsModel::new(input, cuts, self.output == BinOutput::Category)
    }

    fn capabilities(&self) -> Capabilities {
        any_table()
    }
}

/// The bins of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Cut {
    edges: Vec<f64>,
    /// For each bin, two values of which the nearer replaces a value.
    replacements: Vec<[f64; 2]>,
}

impl Cut {
    fn is_sound(&self) -> bool {
        self.replacements.len() == self.edges.len() + 1
            && self.edges.is_sorted_by(|a, b| a < b)
            && self.edges.iter().chain(self.replacements.as_flattened()).all(|v| v.is_finite())
    }

    fn apply(&self, value: f64) -> f64 {
        let [low, high] = self.replacements[self.edges.partition_point(|&edge| edge <= value)];
        if value - low <= high - value { low } else { high }
    }

    fn graph<'g>(&self, value: Values<'g>) -> Values<'g> {
        let pair = value.rank(&self.edges).lookup(ml_core::Matrix::from_rows(&self.replacements));
        let low = pair.at(0);
        let high = pair.at(1);
        value.is_missing().select(value, (value - low).less_or_equal(high - value).select(low, high))
    }

    /// The intervals, with as many digits as tell their edges apart.
    fn names(&self) -> Vec<String> {
        let shown =
            |digits: usize| self.edges.iter().map(|&edge| significant(edge, digits)).collect::<Vec<_>>();
        let distinct = (4..17).map(shown).find(|edges| edges.windows(2).all(|pair| pair[0] != pair[1]));
        let edges = distinct.unwrap_or_else(|| self.edges.iter().map(|edge| format!("{edge:?}")).collect());
        let name = |k: usize| match (k.checked_sub(1).map(|before| &edges[before]), edges.get(k)) {
            (Some(low), Some(high)) => format!("[{low}, {high})"),
            (Some(low), None) => format!(">= {low}"),
            (None, Some(high)) => format!("< {high}"),
            (None, None) => "any".to_owned(),
        };
        (0..=edges.len()).map(name).collect()
    }
}

/// A fitted [`Bins`].
#[derive(Clone, Debug, PartialEq)]
pub struct BinsModel {
    input: Schema,
    output: Schema,
    /// `None` for a categorical column.
    cuts: Vec<Option<Cut>>,
    categorical: bool,
}

impl BinsModel {
    fn new(input: Schema, cuts: Vec<Option<Cut>>, categorical: bool) -> Result<Self> {
        let column = |(j, cut): (usize, &Option<Cut>)| match cut {
            Some(cut) => Column::categorical(input.name(j), cut.names()),
            None => input.column(j),
        };
        let output = if categorical {
            Schema::new(cuts.iter().enumerate().map(column).collect())?
        } else {
            input.clone()
        };
        Ok(Self { input, output, cuts, categorical })
    }

    /// The sorted edges between the bins of column `j`; none if it is categorical or constant, or out of range.
    pub fn edges(&self, j: usize) -> &[f64] {
        self.cuts.get(j).and_then(Option::as_ref).map_or(&[], |cut| &cut.edges)
    }
}

impl Transform for BinsModel {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        Ok(x.map_columns(|j, value| self.cuts[j].as_ref().map_or(value, |cut| cut.graph(value))))
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        map_values(&aligned(&self.input, x)?, &self.output, |j| {
            self.cuts[j].as_ref().map(|cut| |v: f64| if v.is_nan() { v } else { cut.apply(v) })
        })
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(ml_core::structure::one_to_one(self.input_schema()))
    }
}

impl Persist for BinsModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &(&self.input, &self.cuts, self.categorical))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (input, cuts, categorical): (Schema, Vec<Option<Cut>>, bool) = node.decode(Self::KIND, 1)?;
        require(
            cuts.len() == input.n_columns() && cuts.iter().flatten().all(Cut::is_sound),
            "the bins do not suit the columns",
        )?;
        Self::new(input, cuts, categorical)
    }
}

impl Describe for BinsModel {
    const KIND: &'static str = "bins";

    fn describe(&self) -> Description {
        let edges: Value = (0..self.input.n_columns()).map(|j| self.edges(j)).collect();
        describe_step(self, json!({ "edges": edges }))
    }
}
