//! Filling missing values with a statistic of the column, or a constant.

mod partitioned;

use std::sync::Arc;

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::linalg::Moments;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::settings::{Choice, InRange, Settings};
use ml_core::{
    Capabilities, Column, Context, Dataset, Error, Features, Fit, Origin, OwnedFeatures, Persist, Result,
    Schema, SparseRows, Transform, parallel, validate,
};
use serde::{Deserialize, Serialize};

use crate::order::{self, Tally};
use crate::spec::{CheckKeys, Tracked};
use crate::step::{admit, aligned, any_table, overflow};

#[derive(Clone, Copy, Debug, PartialEq, Choice)]
enum Strategy {
    Mean,
    Median,
    Mode,
    Constant,
}

/// Fills each missing value with a weighted statistic of its column in the training rows, or with a constant.
///
/// A categorical column gets its most frequent category, the first on a tie, unless a
/// [`category`](Self::category) is named. A column with no values at all gets 0, or if categorical an unseen category.
/// Free text passes through.
///
/// ```
/// use ml_preprocess::{Impute, prelude::*};
///
/// let data = Dataset::unlabelled(Features::from_column(&[1.0, 2.0, f64::NAN, 9.0]));
/// assert_eq!(Impute::median().fit(&data)?.fills(), [2.0]);
/// let flagged = Impute::mean().indicators(true).fit(&data)?;
/// assert_eq!(flagged.transform(data.features())?.to_matrix().row(2), [4.0, 1.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Impute {
    /// What fills a numeric column: `mean`, `median`, `mode` or `constant`.
    #[setting(default = Tracked::new(Strategy::Median), no_setter)]
    strategy: Tracked<Strategy>,
    /// The constant to fill with, which implies that strategy. With `none`, the constant is 0.
    #[setting(range = finite(), no_setter)]
    value: Option<f64>,
    /// The category that fills categorical columns, which is added to those that lack it. With `none`, it is the most
    /// frequent one, or `missing` if the strategy is `constant`.
    #[setting(into)]
    category: Option<String>,
    /// Whether to make a category, `(missing)`, of the missing values of a categorical column that has any in the
    /// training rows.
    ///
    /// A named [`category`](Self::category) takes precedence.
    #[setting(default = false)]
    missing_category: bool,
    /// Whether to append a 0/1 column, `name_missing`, for each column that has missing values in the training rows.
    #[setting(default = false)]
    indicators: bool,
    /// Whether missing values stay, unless they get a category of their own.
    #[setting(no_key, no_setter)]
    keeps_missing: bool,
}

impl CheckKeys for Impute {
    fn check_keys(&self) -> Result<()> {
        if self.value.is_some() && self.strategy.is_given && self.strategy.value != Strategy::Constant {
            return Err(Error::setting("value", "given", "left out unless `strategy` is constant"));
        }
        Ok(())
    }
}

impl Impute {
    /// The name of the category that [`missing_category`](Self::missing_category) adds.
    pub const MISSING: &'static str = "(missing)";

    fn by(strategy: Strategy) -> Self {
        Self { strategy: Tracked::new(strategy), ..Self::default() }
    }

    /// Fills numeric columns with their mean.
    pub fn mean() -> Self {
        Self::by(Strategy::Mean)
    }

    /// Fills numeric columns with their median.
    pub fn median() -> Self {
        Self::by(Strategy::Median)
    }

    /// Fills numeric columns with their most frequent value, the smallest on a tie.
    pub fn mode() -> Self {
        Self::by(Strategy::Mode)
    }

    /// Fills numeric columns with `value`, and categorical ones with the category `missing`.
    pub fn constant(value: f64) -> Self {
        Self { value: Some(value), ..Self::by(Strategy::Constant) }
    }

    /// Makes a [`missing_category`](Self::missing_category), and leaves every other missing value as it is.
    pub fn categories_only() -> Self {
        Self { keeps_missing: true, missing_category: true, ..Self::default() }
    }

    fn effective_strategy(&self) -> Strategy {
        if self.value.is_some() { Strategy::Constant } else { self.strategy.value }
    }

    /// The category that fills every categorical column, if one is named or implied.
    fn fill_category(&self) -> Option<&str> {
        let is_constant = self.effective_strategy() == Strategy::Constant;
        self.category.as_deref().or(is_constant.then_some("missing"))
    }

    /// The fill of a numeric column that has these `values`, and besides them zeros of the total weight `zeros`.
    fn numeric_fill(&self, values: &[f64], weights: Option<&[f64]>, zeros: f64, observation: f64) -> f64 {
        if self.keeps_missing {
            return f64::NAN;
        }
        let pairs = || {
            let weighted =
                values.iter().enumerate().map(|(i, &value)| (value, weights.map_or(1.0, |all| all[i])));
            weighted.chain([(0.0, zeros)])
        };
        let tally =
            || if zeros > 0.0 { Tally::of_pairs(pairs(), observation) } else { Tally::new(values, weights) };
        match self.effective_strategy() {
            Strategy::Mean => {
                let stored = Moments::of(values, weights);
                if zeros > 0.0 {
                    stored.mean() * (stored.weight() / (stored.weight() + zeros))
                } else {
                    stored.mean()
                }
            }
            Strategy::Median if zeros > 0.0 => tally().map_or(0.0, |tally| tally.quantile(0.5)),
            Strategy::Median => order::median(values, weights).unwrap_or(0.0),
            Strategy::Mode => tally().map_or(0.0, |tally| tally.mode()),
            Strategy::Constant => self.value.unwrap_or(0.0),
        }
    }

    /// The index of the category that fills `column`; one past the `known` ones for a new or unseen category.
    fn categorical_fill(
        &self,
        column: &[f64],
        weights: Option<&[f64]>,
        known: &[String],
        observation: f64,
    ) -> f64 {
        let index_of = |name: &str| known.iter().position(|own| own == name).unwrap_or(known.len()) as f64;
        if let Some(name) = self.fill_category() {
            index_of(name)
        } else if self.missing_category && has_missing(column) {
            index_of(Self::MISSING)
        } else if self.keeps_missing {
            f64::NAN
        } else {
            // Categories are few, so they are counted and not sorted.
            let mut totals = vec![0.0; known.len() + 1];
            for (i, &code) in column.iter().enumerate().filter(|(_, code)| !code.is_nan()) {
                totals[code as usize] += weights.map_or(1.0, |all| all[i]);
            }
            let pairs = totals.into_iter().enumerate().map(|(code, total)| (code as f64, total));
            Tally::of_pairs(pairs, observation).map_or(known.len() as f64, |tally| tally.mode())
        }
    }

    /// From each column's fill, and whether it has a missing value.
    fn model(&self, input: Schema, columns: Vec<(f64, bool)>) -> Result<ImputeModel> {
        let (fills, had_missing): (Vec<f64>, Vec<bool>) = columns.into_iter().unzip();
        if !self.keeps_missing && !(0..fills.len()).all(|j| fills[j].is_finite() || input.holds_text(j)) {
            return Err(overflow("impute"));
        }
        let flagged = (0..fills.len()).filter(|&j| self.indicators && had_missing[j]).collect();
        let adds_category = self.missing_category && input.categorical_columns().any(|j| had_missing[j]);
        let category = self.fill_category().or(adds_category.then_some(Self::MISSING)).map(String::from);
        ImputeModel::new(Wire { input, fills, flagged, category })
    }

    /// Each column's fill, and whether it has a missing value.
    fn fills(&self, data: &Dataset) -> Result<Vec<(f64, bool)>> {
        let x = data.features();
        let weights = data.weights();
        let observation = order::observation(weights);
        let of_column = |j: usize, column: &[f64]| {
            let fill = match x.schema().categories(j) {
                Some(known) => self.categorical_fill(column, weights, known, observation),
                None if x.schema().holds_text(j) => f64::NAN,
                None => self.numeric_fill(column, weights, 0.0, observation),
            };
            (fill, has_missing(column))
        };
        validate::matrix_size("the columns' statistics", 8, x.n_columns(), "use fewer columns")?;
        let Some(columns) = x.sparse_columns() else { return Ok(x.map_columns(of_column)) };
        let total = data.total_weight();
        parallel::try_map(x.n_columns(), |j| {
            let (rows, values) = columns.column(j);
            if rows.len() == x.n_rows() || x.schema().dictionary(j).is_some() {
                return Ok(of_column(j, &x.column(j)));
            }
            let own: Option<Vec<f64>> = weights.map(|all| rows.iter().map(|&i| all[i as usize]).collect());
            let stored = own.as_ref().map_or(rows.len() as f64, |own| own.iter().sum());
            let zeros = (total - stored).max(observation);
            if !self.keeps_missing && self.effective_strategy() == Strategy::Median && zeros > 2.0 * stored {
                return Ok((0.0, has_missing(values)));
            }
            Ok((self.numeric_fill(values, own.as_deref(), zeros, observation), has_missing(values)))
        })
    }
}

fn has_missing(values: &[f64]) -> bool {
    values.iter().any(|value| value.is_nan())
}

impl Fit for Impute {
    type Model = ImputeModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<ImputeModel> {
        self.check_ranges()?;
        self.check_keys()?;
        let data = admit("impute", self, data)?;
        self.model(data.features().schema().clone(), self.fills(&data)?)
    }

    fn capabilities(&self) -> Capabilities {
        any_table().sparse(true).text(true).fills_gaps(!self.keeps_missing)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wire {
    input: Schema,
    fills: Vec<f64>,
    /// The columns that get an indicator.
    flagged: Vec<usize>,
    category: Option<String>,
}

/// A fitted [`Impute`].
#[derive(Clone, Debug, PartialEq)]
pub struct ImputeModel {
    learned: Wire,
    output: Schema,
}

impl ImputeModel {
    fn new(learned: Wire) -> Result<Self> {
        let Wire { input, flagged, category, .. } = &learned;
        if flagged.is_empty() && (category.is_none() || input.is_anonymous()) {
            return Ok(Self { output: input.clone(), learned });
        }
        let column = |j: usize| match input.categories(j).zip(category.as_ref()) {
            Some((known, added)) if !known.contains(added) => {
                input.column(j).with_categories(known.iter().chain([added]))
            }
            _ => input.column(j),
        };
        let indicators = flagged.iter().map(|&j| Column::numeric(format!("{}_missing", input.name(j))));
        Ok(Self {
            output: Schema::derived((0..input.n_columns()).map(column).chain(indicators).collect())?,
            learned,
        })
    }

    /// What goes into each column's missing values: a number, or the index of a category. NaN where they stay.
    pub fn fills(&self) -> &[f64] {
        &self.learned.fills
    }

    /// The index that stood for an unseen category of column `j`, if an added category takes it. It then moves up.
    fn displaced_index(&self, j: usize) -> Option<f64> {
        let before = self.learned.input.categories(j)?.len();
        (self.output.categories(j)?.len() > before).then_some(before as f64)
    }

    /// The stored entries of `rows` filled in, and the indicators after them.
    fn fill_sparse(&self, rows: SparseRows) -> Result<OwnedFeatures> {
        let Wire { fills, flagged, .. } = &self.learned;
        let displaced: Vec<Option<f64>> = (0..fills.len()).map(|j| self.displaced_index(j)).collect();
        let filled = |(j, &value): (usize, &f64)| match displaced[j] {
            _ if value.is_nan() => fills[j],
            Some(index) if value == index => value + 1.0,
            _ => value,
        };
        let mut offsets = vec![0];
        let mut columns = Vec::with_capacity(rows.n_entries());
        let mut values = Vec::with_capacity(columns.capacity());
        for (own, stored) in (0..rows.n_rows()).map(|i| rows.row(i)) {
            let entries = || own.iter().map(|&j| j as usize).zip(stored);
            columns.extend(own);
            values.extend(entries().map(filled));
            let missing = entries().filter(|(_, value)| value.is_nan());
            let indicators = missing.filter_map(|(j, _)| flagged.binary_search(&j).ok());
            columns.extend(indicators.map(|k| (fills.len() + k) as u32));
            values.resize(columns.len(), 1.0);
            offsets.push(values.len());
        }
        Features::from_owned_csr(offsets, columns, values, self.output.n_columns())
    }
}

impl Transform for ImputeModel {
    ml_core::accessors!(input_schema: learned.input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let (widened, indices): (Vec<usize>, Vec<f64>) =
            (0..x.width()).filter_map(|j| Some((j, self.displaced_index(j)?))).unzip();
        let codes = x.pick(widened.clone());
        let filled = x.replaced(widened, codes + codes.equal(indices)).fill_missing(self.fills());
        Ok(filled.append(x.pick(self.learned.flagged.clone()).is_missing()))
    }

    fn lineage(&self) -> Option<Vec<Origin>> {
        let columns = (0..self.learned.input.n_columns()).map(Origin::column);
        Some(columns.chain(self.learned.flagged.iter().copied().map(Origin::indicator)).collect())
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = aligned(&self.learned.input, x)?;
        let output = self.output.with_texts_of(x.schema());
        // An index of 0 is not stored, so it cannot be moved up.
        if let Some(rows) = x.sparse_rows()
            && x.schema().categorical_columns().all(|j| self.displaced_index(j) != Some(0.0))
        {
            return self.fill_sparse(rows)?.with_schema(output);
        }
        validate::matrix_size("the filled columns", x.n_rows(), x.n_columns(), "use fewer rows or columns")?;
        let mut columns = parallel::try_map(x.n_columns(), |j| {
            let mut column = x.shared_column(j);
            let fill = self.fills()[j];
            if let Some(index) = self.displaced_index(j) {
                Arc::make_mut(&mut column).iter_mut().for_each(|v| *v += f64::from(*v == index));
            }
            if column.iter().any(|v| v.is_nan()) {
                Arc::make_mut(&mut column).iter_mut().filter(|v| v.is_nan()).for_each(|v| *v = fill);
            }
            Ok(column)
        })?;
        for &j in &self.learned.flagged {
            columns.push(Arc::new(x.column(j).iter().map(|v| f64::from(v.is_nan())).collect()));
        }
        Features::from_columns(x.n_rows(), columns)?.with_schema(output)
    }
}

impl Persist for ImputeModel {
    fn to_node(&self) -> Result<Node> {
        // Version 2 has the same fields, and allows NaN as a fill.
        let version = if has_missing(self.fills()) { 2 } else { 1 };
        Node::new(Self::KIND, version, &self.learned)
    }

    fn from_node(node: Node) -> Result<Self> {
        let wire: Wire = node.decode(Self::KIND, node.version().clamp(1, 2))?;
        let width = wire.input.n_columns();
        require(
            wire.fills.len() == width
                && wire.fills.iter().all(|v| v.is_finite() || (v.is_nan() && node.version() == 2))
                && wire.flagged.is_sorted_by(|a, b| a < b)
                && wire.flagged.iter().all(|&j| j < width),
            "the fills do not suit the columns",
        )?;
        Self::new(wire)
    }
}

impl Describe for ImputeModel {
    const KIND: &'static str = "impute";

    fn describe(&self) -> Description {
        describe_step(self, json!({ "fills": self.fills() }))
    }
}
