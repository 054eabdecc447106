//! The problem on standardised columns, and the way back from its unknowns to a model's coefficients.

use ml_core::internal::linalg::{Design, Standardized};
use ml_core::{Dataset, Matrix, Result, validate};

use super::model::score_count;
use super::objective::MeanLoss;
use super::partitioned::Remote;
use super::{LogisticRegression, NAME};
use crate::linear_map::{LinearMap, finite_moments, overflow};

/// The objective divided by C times the total weight.
pub(super) struct Problem<'a> {
    pub(super) settings: &'a LogisticRegression,
    pub(super) data: &'a Dataset<'a>,
    pub(super) design: Standardized,
    /// The codes of the classes that get a score.
    pub(super) present: Vec<u32>,
    /// Each row's position in `present`.
    pub(super) codes: Vec<u32>,
    pub(super) weights: Vec<f64>,
    /// For each column of the design, the factors on |θ| and on θ²/2.
    pub(super) lasso: Vec<f64>,
    pub(super) ridge: Vec<f64>,
    /// If there is one, it has the rows.
    pub(super) remote: Option<&'a Remote<'a>>,
}

/// The factors on ‖β‖₁ and ½‖β‖² in the mean objective.
fn strengths(settings: &LogisticRegression, total_weight: f64) -> Result<(f64, f64)> {
    let (l1, l2) = settings.penalty_fractions();
    let per_weight = |fraction: f64| fraction / settings.c.unwrap_or(1.0) / total_weight;
    if per_weight(l1 + l2).is_finite() { Ok((per_weight(l1), per_weight(l2))) } else { Err(overflow(NAME)) }
}

/// The loss's curvature is at most ¼, which this floor on the columns' scales puts on a par with the penalty's.
pub(super) fn scale_floor(settings: &LogisticRegression, total_weight: f64) -> Result<f64> {
    Ok(2.0 * strengths(settings, total_weight)?.1.sqrt())
}

/// `data` standardised by their own moments, and the means of their columns.
pub(super) fn standardized(
    settings: &LogisticRegression,
    data: &Dataset,
) -> Result<(Standardized, Vec<f64>)> {
    let floor = scale_floor(settings, data.total_weight())?;
    let moments = finite_moments(data, NAME)?;
    let design = Standardized::new(data.features(), &moments, settings.intercept, floor)?;
    Ok((design, moments.iter().map(|column| column.mean()).collect()))
}

impl<'a> Problem<'a> {
    /// The penalty is divided by `total_weight`, which counts earlier batches too.
    pub(super) fn new(
        settings: &'a LogisticRegression,
        data: &'a Dataset<'a>,
        design: Standardized,
        present: Vec<u32>,
        total_weight: f64,
    ) -> Result<Self> {
        validate::matrix_size(
            "the coefficients",
            present.len(),
            design.n_columns(),
            "use fewer classes or columns",
        )?;
        let (l1, l2) = strengths(settings, total_weight)?;
        let per_column = |factor: &dyn Fn(f64) -> f64| {
            let features = design.scale().iter().map(|&scale| factor(scale).min(1e150));
            features.chain(design.has_intercept().then_some(0.0)).collect()
        };
        let lasso = per_column(&|scale| l1 / scale);
        let ridge = per_column(&|scale| l2 / scale / scale);
        let codes = data
            .labels()?
            .codes()
            .iter()
            .map(|code| present.partition_point(|other| other < code) as u32)
            .collect();
        let own_weight = data.total_weight();
        let weights = (0..data.n_rows())
            .map(|i| data.weights().map_or(1.0, |weights| weights[i]) / own_weight)
            .collect();
        Ok(Self { settings, data, design, present, codes, weights, lasso, ridge, remote: None })
    }

    pub(super) fn n_scores(&self) -> usize {
        score_count(self.present.len())
    }

    /// The number of observations that the rows stand for.
    pub(super) fn observations(&self) -> f64 {
        let (weight, n_rows) = match self.remote {
            Some(remote) => (remote.whole.weight, remote.whole.n_rows),
            None => (self.data.total_weight(), self.data.n_rows()),
        };
        if self.settings.frequency_weights { weight } else { n_rows as f64 }
    }

    pub(super) fn objective(&self) -> MeanLoss<'_> {
        let Self { design, codes, weights, ridge, .. } = self;
        let offsets = self.data.offsets();
        MeanLoss {
            design,
            codes,
            weights,
            offsets,
            loss: self.settings.loss,
            n_scores: self.n_scores(),
            ridge,
            remote: self.remote,
        }
    }

    pub(super) fn linear_map(&self, point: &[f64]) -> Result<LinearMap> {
        let k = self.n_scores();
        let d = self.data.n_columns();
        let mut unknowns = Matrix::new(k, self.design.n_columns(), point.to_vec())?;
        // Adding the same to every class's score changes nothing: where no L1 penalty chose, choose scores that sum to 0.
        for j in (0..unknowns.n_columns()).filter(|&j| k > 1 && self.lasso[j] == 0.0) {
            let mean = unknowns.column(j).iter().sum::<f64>() / k as f64;
            (0..k).for_each(|class| unknowns[(class, j)] -= mean);
        }
        let weights = Matrix::from_fn(k, d, |class, j| unknowns[(class, j)] / self.design.scale()[j]);
        let at_centre = if self.design.has_intercept() { unknowns.column(d) } else { vec![0.0; k] };
        LinearMap::new(self.data.features().schema(), self.design.shift().to_vec(), weights, at_centre)
            .finite(NAME)
    }
}
