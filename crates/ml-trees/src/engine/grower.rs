//! Training data made ready for growing trees.

use ml_core::linalg::{max_abs, power_of_two_near};
use ml_core::rand::{Rng as _, SeedableRng};
use ml_core::{Context, Dataset, Error, ErrorKind, Result, Rng, Target, parallel, validate};

use super::Grown;
use super::builder::{Builder, Job};
use super::ranks::RankedColumn;
use super::tree::MAX_COLUMNS;
use super::view::Response;
use crate::{Criterion, DecisionTree};

/// Ranked columns and targets, from which any number of trees can be grown.
pub struct Grower {
    pub(super) settings: DecisionTree,
    pub(super) criterion: Criterion,
    pub(super) columns: Vec<RankedColumn>,
    pub(super) response: Response,
    /// How many columns each node draws, if they are drawn.
    pub(super) draws: Option<usize>,
    class_weights: Option<Vec<f64>>,
    n_rows: usize,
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

impl Grower {
    /// Checks `settings` and ranks the columns of `data`, which must have come from [`Dataset::admit`].
    ///
    /// The settings for growth apply, class weights among them. Those for pruning and early stopping do not.
    pub fn new(settings: &DecisionTree, data: &Dataset<'_>) -> Result<Self> {
        let (x, criterion) = (data.features(), settings.check(data.task())?);
        validate::matrix_size("the ranks", x.n_rows(), x.n_columns(), "select fewer rows or columns")?;
        if x.n_columns() > MAX_COLUMNS || x.n_rows() == 0 {
            let message =
                format!("a tree needs at least one row and at most {MAX_COLUMNS} columns; select others");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let draws = settings.max_features.map(|rule| rule.of(x.n_columns())).transpose()?;
        let (response, class_weights) = (response_of(data)?, settings.class_weight.factors(data)?);
        let columns =
            x.map_columns(|j, column| RankedColumn::new(column, x.schema().categories(j).is_some()));
        if columns.iter().any(RankedColumn::has_infinity) {
            x.require_no_infinity()?;
        }
        let (settings, n_rows) = (settings.clone(), x.n_rows());
        Ok(Self { settings, criterion, columns, response, draws, class_weights, n_rows })
    }

    /// Grows a tree on this thread, with one weight for each row. At least one must be positive.
    pub fn grow_member(&self, weights: &[f64], rng: Rng) -> Grown {
        let (job, rows) = self.job(weights);
        Builder::new(&job, rows, self.varying_columns(), rng).grow(0)
    }

    /// Grows a tree on all threads: first the columns of the large nodes are shared out, then the subtrees below.
    pub(crate) fn grow(&self, weights: Option<&[f64]>, context: &Context) -> Result<Grown> {
        let (job, rows) = self.job(weights.unwrap_or(&vec![1.0; self.n_rows]));
        let (n, mut rng) = (rows.len(), context.rng(0));
        let seed = rng.next_u64();
        let builder = Builder::new(&job, rows, self.varying_columns(), rng);
        let (mut grown, subtrees) = builder.grow_top(&|settled| context.progress("row", settled, n, None))?;
        let parts = parallel::try_map(subtrees.len(), |k| {
            let (subtree, rng) = (&subtrees[k], Rng::seed_from_u64(seed.wrapping_add(k as u64)));
            Ok(Builder::new(&job, subtree.rows.clone(), subtree.columns.clone(), rng).grow(subtree.depth))
        })?;
        subtrees.iter().zip(parts).for_each(|(subtree, part)| grown.graft(subtree.node, part));
        context.progress("row", n, n, None)?;
        Ok(grown)
    }

    pub(crate) fn criterion(&self) -> Criterion {
        self.criterion
    }

    /// The weight of each class, unless all are 1.
    pub(crate) fn class_weights(&self) -> Option<&[f64]> {
        self.class_weights.as_deref()
    }

    pub(crate) fn columns_with_gaps(&self) -> Vec<bool> {
        self.columns.iter().map(RankedColumn::has_gaps).collect()
    }

    fn varying_columns(&self) -> Vec<u32> {
        (0..).zip(&self.columns).filter(|(_, column)| column.values.len() > 1).map(|(j, _)| j).collect()
    }

    fn job(&self, weights: &[f64]) -> (Job<'_>, Vec<u32>) {
        // Weights are brought near 1 and kept above this, so that products of three neither overflow nor vanish.
        const LIGHTEST: f64 = 1e-90;
        assert_eq!(weights.len(), self.n_rows, "lengths differ");
        let rows: Vec<u32> =
            (0..).zip(weights).filter(|(_, weight)| **weight > 0.0).map(|(row, _)| row).collect();
        let mut weights = weights.to_vec();
        if let (Some(factors), Response::Classes { codes, .. }) = (&self.class_weights, &self.response) {
            weights.iter_mut().zip(codes).for_each(|(weight, &code)| *weight *= factors[code as usize]);
        }
        let unit = power_of_two_near(max_abs(&weights));
        let scale = unit.recip();
        weights.iter_mut().for_each(|weight| *weight = (*weight * scale).max(LIGHTEST));
        (Job::new(self, weights, unit, &rows), rows)
    }
}
