//! Training data made ready for growing trees.

use ml_core::internal::linalg::power_of_two_near;
use ml_core::internal::rounding::{some_column_varies, without_rounding_noise};
use ml_core::linalg::max_abs;
use ml_core::{
    Context, Dataset, Error, ErrorKind, Features, Reservation, Result, Rng, Target, feature_bytes, validate,
};

use super::Grown;
use super::builder::{Builder, Job};
use super::indicators::Indicators;
use super::limits::Limits;
use super::ranks::{RankedColumn, midpoint, readable_midpoint};
use super::tree::MAX_COLUMNS;
use super::view::Response;
use crate::{Criterion, DecisionTree, Splits};

/// Ranked columns and targets, from which any number of trees can be grown.
pub struct Grower<'a> {
    pub(super) x: Features<'a>,
    pub(super) settings: DecisionTree,
    pub(super) criterion: Criterion,
    pub(super) columns: Vec<RankedColumn>,
    pub(super) response: Response,
    /// How many columns each node draws, if they are drawn.
    pub(super) draws: Option<usize>,
    pub(super) indicators: Option<Indicators>,
    pub(super) keeps_orders: bool,
    class_weights: Option<Vec<f64>>,
}

fn response_of(data: &Dataset) -> Result<Response> {
    if let Target::Classes(labels) = data.target() {
        return Ok(Response::Classes { codes: labels.codes().to_vec(), count: labels.classes().len() });
    }
    let values = data.values()?;
    let spread = values.iter().map(|value| (value - values[0]).abs()).fold(0.0, f64::max);
    if spread > 1e150 {
        return Err(Error::numerical(
            "the targets differ by over 1e150, so their variance overflows; rescale them",
        ));
    }
    Ok(Response::Values { values: values.to_vec(), unit: power_of_two_near(spread) })
}

impl<'a> Grower<'a> {
    /// Reserves the memory for ranking `data` and growing trees on them.
    pub fn reserve(data: &Dataset<'_>, context: &Context<'_>) -> Result<Reservation> {
        /// A row's target, weight and place in a node, with the buffers of a search.
        const ROW_BYTES: f64 = 64.0;
        // Every cell has a rank of at least a byte. Longer ranks and sorted orders come with distinct values.
        let bytes =
            data.n_rows() as f64 * (data.n_columns() as f64 + ROW_BYTES) + feature_bytes(data.features());
        context.reserve("the ranks of the columns", bytes, "select fewer rows or columns")
    }

    /// Checks `settings` and ranks the columns of `data`, which must have come from [`Dataset::admit`].
    ///
    /// The settings for growth apply, class weights among them. Those for pruning and early stopping do not.
    pub fn new(settings: &DecisionTree, data: &Dataset<'a>) -> Result<Self> {
        let x = data.features();
        let criterion = settings.check(data.task())?;
        validate::matrix_size("the ranks", x.n_rows(), x.n_columns(), "select fewer rows or columns")?;
        if x.n_columns() > MAX_COLUMNS || x.n_rows() == 0 {
            let message =
                format!("a tree needs at least one row and at most {MAX_COLUMNS} columns; select others");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let draws = settings.max_features.map(|rule| rule.of(x.n_columns())).transpose()?;
        let response = response_of(data)?;
        let class_weights = settings.class_weight.factors(data)?;
        let ignores_noise = some_column_varies(x);
        let columns = x.map_columns(|j, column| {
            let column = if ignores_noise { without_rounding_noise(column) } else { column.into() };
            RankedColumn::new(&column, x.schema().categories(j).is_some(), settings.random_splits)
        });
        if columns.iter().any(|column| column.has_infinity) {
            x.require_no_infinity()?;
        }
        // Indicators and orders cost a node the same however few columns it looks at.
        let searches_most = !settings.random_splits && draws.is_none_or(|draws| 2 * draws >= columns.len());
        let indicators = searches_most.then(|| Indicators::new(&columns, x.n_rows())).flatten();
        let in_two = settings.splits == Splits::Binary || !columns.iter().any(|column| column.categorical);
        let x = x.clone();
        let settings = settings.clone();
        let keeps_orders = searches_most && in_two;
        Ok(Self { x, settings, criterion, columns, response, draws, indicators, keeps_orders, class_weights })
    }

    /// Grows a tree on this thread, with one weight for each row. At least one must be positive.
    ///
    /// In the limits, the weights together count as `size` rows: the number of draws, for a bootstrap sample.
    pub fn grow_member(&self, weights: &[f64], size: usize, rng: Rng) -> Grown {
        let (job, rows) = self.job(weights, size);
        Builder::new(&job, rows, rng, false).grow(0)
    }

    /// Grows a tree on all threads.
    pub(crate) fn grow(&self, weights: Option<&[f64]>, context: &Context) -> Result<Grown> {
        let n = self.x.n_rows();
        let (mut job, rows) = self.job(weights.unwrap_or(&vec![1.0; n]), n);
        job.readable = true;
        let report = |settled| context.progress("row", settled, n, None);
        // From inside the pool, handing out work does not put this thread to sleep.
        let grown =
            rayon::scope(|_| Builder::new(&job, rows, context.rng(0), true).grow_in_parallel(&report))?;
        report(n).map(|()| grown)
    }

    /// The threshold between two `ranks` of `column`, which are among those of `rows`.
    #[inline]
    pub(super) fn threshold(&self, column: usize, ranks: [u32; 2], rows: &[u32], readable: bool) -> f64 {
        let [low, high] = ranks.map(|rank| self.value_of(column, rank, rows));
        if readable {
            readable_midpoint(low, high, self.x.schema().holds_dates(column))
        } else {
            midpoint(low, high)
        }
    }

    /// The value of `rank` in `column`, which one of `rows` has.
    #[inline]
    fn value_of(&self, column: usize, rank: u32, rows: &[u32]) -> f64 {
        let ranked = &self.columns[column];
        ranked.values.get(rank as usize).copied().unwrap_or_else(|| {
            let row = rows.iter().find(|&&row| ranked.rank(row) == rank).expect("the rank is in the node");
            self.read(*row as usize, column) + 0.0
        })
    }

    #[inline]
    pub(super) fn read(&self, row: usize, column: usize) -> f64 {
        if let Some(values) = self.x.borrowed_column(column) {
            return values[row];
        }
        let mut value = [0.0];
        self.x.read_columns(row..row + 1, column..column + 1, &mut value, 1);
        value[0]
    }

    pub(crate) fn criterion(&self) -> Criterion {
        self.criterion
    }

    /// The weight of each class, unless all are 1.
    pub(crate) fn class_weights(&self) -> Option<&[f64]> {
        self.class_weights.as_deref()
    }

    pub(crate) fn columns_with_missing(&self) -> Vec<bool> {
        self.columns.iter().map(|column| column.has_missing).collect()
    }

    fn job(&self, weights: &[f64], size: usize) -> (Job<'_>, Vec<u32>) {
        // Weights are brought near 1 and kept above this, so that products of three neither overflow nor vanish.
        const LIGHTEST: f64 = 1e-90;
        const SLACK: f64 = 1e-12;
        assert_eq!(weights.len(), self.x.n_rows(), "lengths differ");
        let rows: Vec<u32> =
            (0..).zip(weights).filter(|(_, weight)| **weight > 0.0).map(|(row, _)| row).collect();
        let mut weights = weights.to_vec();
        if let (Some(factors), Response::Classes { codes, .. }) = (&self.class_weights, &self.response) {
            weights.iter_mut().zip(codes).for_each(|(weight, &code)| *weight *= factors[code as usize]);
        }
        let heaviest = max_abs(&weights);
        // Equal weights become exactly 1, so that their sums tie wherever counts of rows do.
        let are_equal = weights.iter().all(|&weight| weight == heaviest);
        let unit = if are_equal { heaviest } else { power_of_two_near(heaviest) };
        weights.iter_mut().for_each(|weight| *weight = (*weight / unit).max(LIGHTEST));
        let row_weight = weights.iter().sum::<f64>() / size as f64;
        let weight_counts_rows = are_equal && size == rows.len();
        let limits = if self.settings.limits_rows() && !weight_counts_rows {
            Limits::by_rows(&self.settings, row_weight, size, SLACK)
        } else {
            Limits::by_weight(&self.settings, row_weight, size, SLACK)
        };
        (Job::new(self, weights, unit, row_weight, limits, &rows), rows)
    }
}
