//! Categories as means of the target (Micci-Barreca, 2001).

mod cross_fit;
mod model;

use cross_fit::Rows;
use ml_core::describe::Describe;
use ml_core::internal::group_effects::GroupSums;
use ml_core::internal::weights;
use ml_core::settings::{InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Fit, Result, matrix_bytes, parallel};
pub use model::TargetEncodeModel;
use model::Training;

use super::lookup::{Lookup, has_enough_categories};
use crate::levels::Levels;
use crate::response::{Response, any_labelled_table};
use crate::step::admit;

/// Replaces each category by the mean target of its rows, shrunk towards the mean of all, in a column `name (mean)`.
///
/// Two classes give the share of the second, and more give a column `name (mean of CLASS)` each. A missing value is a
/// category of its own, and an unseen category gets the mean of all rows.
///
/// In a pipeline, and from [`Fit::fit_transform`], a training row gets the mean of other rows alone.
///
/// ```
/// use ml_preprocess::{TargetEncode, prelude::*};
///
/// let table = Table::new()
///     .with_categorical("city", ["Oslo", "Oslo", "Rome", "Rome"])?
///     .with_numeric("price", [0.5, 2.5, 4.5, 6.5])?;
/// let model = TargetEncode::new().smoothing(2.0).fit(&table.dataset("price")?)?;
/// assert!(model.output_schema().names().eq(["city (mean)"]));
/// // Two rows of mean 1.5, and two more of the overall mean 3.5.
/// assert!((model.transform(table.features())?.column(0)[0] - 2.5).abs() < 1e-12);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct TargetEncode {
    /// How many rows of the overall mean are added to each category. `auto` is the variance within the categories
    /// over that between them, for each column.
    #[setting(none = "auto", range = non_negative(), search = log(1.0, 100.0))]
    smoothing: Option<f64>,
    /// Whether each category's smoothing is scaled by its variance over that of all rows. `auto` smoothing is then 1.
    ///
    /// A category whose rows agree, as a single row does, is then not shrunk at all.
    #[setting(default = false)]
    by_category: bool,
    /// The number of folds. A training row gets the mean of the other folds.
    #[setting(default = 5, range = at_least(2).at_most(100))]
    folds: usize,
    /// Whether a training row gets the mean of the rows before it in a random order, in place of the other folds.
    #[setting(default = false)]
    ordered: bool,
    /// Pass through the columns whose training rows have fewer categories than this. At 2, all are encoded.
    #[setting(default = 2, range = at_least(2))]
    min_categories: usize,
    /// A numeric column with at most this many distinct values stays, and gains a mean too. With `none`, none does.
    #[setting(range = at_least(2).at_most(10_000))]
    max_distinct: Option<usize>,
    /// Of more than two classes, only this many of the most frequent get a column.
    #[setting(default = 8, range = at_least(1))]
    max_classes: usize,
    /// Whether to keep each encoded categorical column as well.
    #[setting(default = false)]
    keep: bool,
}

impl TargetEncode {
    /// Replaces every categorical column, with smoothing that follows the data.
    pub fn new() -> Self {
        Self::default()
    }

    /// The levels of each column that may be encoded.
    fn candidates(&self, data: &Dataset) -> Result<Vec<Option<Levels>>> {
        let mut levels = Levels::of_columns(data.features(), self.max_distinct.unwrap_or(0))?;
        for own in &mut levels {
            own.take_if(
                |own| matches!(*own, Levels::Categories(count) if self.min_categories > count.max(2)),
            );
        }
        Ok(levels)
    }
}

/// The variance within the levels over that between them.
fn variance_ratio(rows: &Rows) -> f64 {
    let mut sums = GroupSums::new(rows.n_levels);
    for ((&code, value), &weight) in rows.codes.iter().zip(rows.target).zip(rows.weights) {
        sums.add(code as usize, value - rows.prior, weight);
    }
    sums.variance_ratio()
}

impl Fit for TargetEncode {
    type Model = TargetEncodeModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<TargetEncodeModel> {
        self.check_ranges()?;
        let data = admit(TargetEncodeModel::KIND, self, data)?;
        let x = data.features();
        let candidates = self.candidates(&data)?;
        let weights = weights::relative(&data);
        let response = Response::of(&data, &weights, self.max_classes)?;
        let priors = response.priors();
        let variances = response.variances();
        let units = response.units();
        let n_levels: usize = candidates.iter().flatten().map(Levels::count).sum();
        let bytes = matrix_bytes(x.n_rows() + n_levels, priors.len());
        let _held = context.reserve("the target's means", bytes, "lower `max_classes`")?;
        let targets = if n_levels > 0 { response.columns(&data)? } else { Vec::new() };
        let encode = |j: usize| {
            let levels = candidates[j].clone()?;
            let codes = levels.codes(&x.column(j));
            let is_numeric = matches!(levels, Levels::Values(_));
            if !is_numeric && !has_enough_categories(&levels, &codes, self.min_categories) {
                return None;
            }
            let means = |k: usize| {
                let mut rows = Rows {
                    codes: &codes,
                    n_levels: levels.count(),
                    target: &targets[k],
                    weights: &weights,
                    prior: priors[k],
                    smoothing: self.smoothing.unwrap_or(1.0),
                    variance: self.by_category.then_some(variances[k]),
                    units,
                };
                if self.smoothing.is_none() && !self.by_category {
                    rows.smoothing = variance_ratio(&rows);
                }
                (rows.table(), rows.smoothing)
            };
            let (tables, smoothing): (Vec<_>, Vec<f64>) = (0..targets.len()).map(means).unzip();
            Some((Lookup { levels, keep: self.keep || is_numeric, tables }, smoothing))
        };
        let encoded = parallel::try_map(x.n_columns(), |j| Ok(encode(j).unzip()))?;
        context.progress("column", x.n_columns(), x.n_columns(), None)?;
        let (columns, smoothing) = encoded.into_iter().unzip();
        let training = Training { response, smoothing, folds: self.folds, ordered: self.ordered };
        let model = TargetEncodeModel::new(x.schema().clone(), columns, training, self.by_category)?;
        model.lookups.reserve_output(x.n_rows(), context)?;
        Ok(model)
    }

    fn capabilities(&self) -> Capabilities {
        let encodes_all = !self.keep && self.min_categories <= 2;
        any_labelled_table().encodes_categories(encodes_all).encodes_missing_categories(encodes_all)
    }
}
