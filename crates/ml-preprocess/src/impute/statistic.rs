//! Filling missing values with a statistic of the column, or a constant.

mod model;
mod partitioned;

use ml_core::linalg::Moments;
use ml_core::settings::{Choice, InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Error, Fit, Result, Schema, parallel, validate};
pub use model::ImputeModel;
use model::Wire;

use crate::order::{self, Tally};
use crate::spec::{CheckKeys, Tracked};
use crate::step::{admit, any_table, overflow};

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
    /// Whether to leave out each column that has no values in the training rows. Any indicator of it stays.
    #[setting(default = false)]
    drop_empty: bool,
    /// Whether missing values stay, unless they get a category of their own.
    #[setting(no_key, no_setter)]
    keeps_missing: bool,
}

/// What training found in one column.
struct Finding {
    fill: f64,
    has_missing: bool,
    is_empty: bool,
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

    fn model(&self, input: Schema, columns: &[Finding]) -> Result<ImputeModel> {
        let fills = Vec::from_iter(columns.iter().map(|column| column.fill));
        if !self.keeps_missing && !(0..fills.len()).all(|j| fills[j].is_finite() || input.holds_text(j)) {
            return Err(overflow("impute"));
        }
        let flagged = (0..fills.len()).filter(|&j| self.indicators && columns[j].has_missing).collect();
        let dropped = Vec::from_iter((0..fills.len()).filter(|&j| self.drop_empty && columns[j].is_empty));
        if !dropped.is_empty() && dropped.len() == fills.len() {
            return Err(Error::data("no column has a value, so none would be left; change `drop_empty`"));
        }
        let adds_category =
            self.missing_category && input.categorical_columns().any(|j| columns[j].has_missing);
        let category = self.fill_category().or(adds_category.then_some(Self::MISSING)).map(String::from);
        ImputeModel::new(Wire { input, fills, flagged, category }, dropped)
    }

    fn findings(&self, data: &Dataset) -> Result<Vec<Finding>> {
        let x = data.features();
        let weights = data.weights();
        let observation = order::observation(weights);
        let of_column = |j: usize, column: &[f64]| {
            let fill = match x.schema().categories(j) {
                Some(known) => self.categorical_fill(column, weights, known, observation),
                None if x.schema().holds_text(j) => f64::NAN,
                None => self.numeric_fill(column, weights, 0.0, observation),
            };
            Finding {
                fill,
                has_missing: has_missing(column),
                is_empty: column.iter().all(|value| value.is_nan()),
            }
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
            let is_zero =
                !self.keeps_missing && self.effective_strategy() == Strategy::Median && zeros > 2.0 * stored;
            let fill =
                if is_zero { 0.0 } else { self.numeric_fill(values, own.as_deref(), zeros, observation) };
            Ok(Finding { fill, has_missing: has_missing(values), is_empty: false })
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
        self.model(data.features().schema().clone(), &self.findings(&data)?)
    }

    fn capabilities(&self) -> Capabilities {
        any_table().sparse(true).text(true).fills_gaps(!self.keeps_missing)
    }
}
