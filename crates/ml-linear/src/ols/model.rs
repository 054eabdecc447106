//! The fitted least-squares model and its per-row statistics.

use ml_core::persist::{Node, require};
use ml_core::structure::{Link, Structure};
use ml_core::{Dataset, Error, Features, Matrix, Output, Persist, Predict, Prediction, Result, Schema};
use serde::{Deserialize, Serialize};

use super::robust::RobustErrors;
use super::{NAME, OlsSummary};
use crate::inference::{Caveat, Observations, critical_value};
use crate::least_squares::{Reduction, Solution};
use crate::linear_map::{LinearMap, coefficient_getters};

/// What an interval is to contain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IntervalKind {
    /// The mean response at a row: a confidence interval.
    Mean,
    /// One new observation at a row, of the mean training weight: a prediction interval.
    Observation,
}

/// A fitted [`Ols`](super::Ols).
///
/// Its statistics assume independent normal noise whose variance is in inverse proportion to the row's weight, as in
/// weighted least squares. With [`frequency_weights`](super::Ols::frequency_weights) the weights are counts.
#[derive(Clone, Debug, PartialEq)]
pub struct OlsModel {
    pub(super) map: LinearMap,
    output: Output,
    pub(super) spread: Spread,
    pub(super) observations: Observations,
    pub(super) robust: Option<RobustErrors>,
}

/// What the statistics need of the training rows. Its serde form is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Spread {
    pub(super) intercept: bool,
    pub(super) total_weight: f64,
    /// x ↦ R⁻ᵀ(x − mean), with RᵀR = XᵀWX over the independent columns: its squared length is the leverage beyond
    /// the intercept's.
    pub(super) whitener: LinearMap,
    /// For each output, the roots of the residual and the total sum of squares.
    pub(super) norms: Vec<[f64; 2]>,
}

impl OlsModel {
    pub(super) fn new(
        reduction: &Reduction,
        solution: &Solution,
        schema: &Schema,
        output: Output,
        observations: Observations,
    ) -> Result<Self> {
        let frame = &reduction.frame;
        let rank = reduction.rank();
        let inverse = reduction.whitener();
        let root_weight = frame.weight_unit.sqrt();
        let whitener = reduction
            .centred_map(schema, rank, |i, p| if p < rank { inverse[(i, p)] / root_weight } else { 0.0 });
        let squares =
            solution.unexplained.iter().zip(&reduction.total).zip(&frame.unit[schema.n_columns()..]);
        let norms: Vec<_> = squares
            .map(|((&residual, &total), unit)| [residual, total].map(|s| s.sqrt() * root_weight * unit))
            .collect();
        if !norms.as_flattened().iter().all(|norm| norm.is_finite()) {
            return Err(crate::linear_map::overflow(NAME));
        }
        let spread = Spread {
            intercept: frame.intercept,
            total_weight: reduction.total_weight(),
            whitener: whitener.finite(NAME)?,
            norms,
        };
        let map = reduction.linear_map(solution, schema).finite(NAME)?;
        Ok(Self { map, output, spread, observations, robust: None })
    }

    coefficient_getters!();

    /// The number of linearly independent columns, after centring if there is an intercept, which is not counted.
    pub fn rank(&self) -> usize {
        self.spread.whitener.weights.n_rows()
    }

    /// The columns that the others determine, if there are any.
    pub fn caveats(&self) -> Vec<Caveat> {
        let LinearMap { schema, weights, .. } = &self.spread.whitener;
        let dependent = (0..schema.n_columns()).filter(|&j| (0..self.rank()).all(|k| weights[(k, j)] == 0.0));
        let names = Vec::from_iter(dependent.map(|j| schema.name(j).into_owned()));
        if names.is_empty() { Vec::new() } else { vec![Caveat::Collinear(names)] }
    }

    /// Standard errors, tests and measures of fit for the first (usually the only) output.
    ///
    /// Refused if the columns are dependent, or if no degrees of freedom are left for the noise.
    pub fn summary(&self) -> Result<OlsSummary> {
        self.summary_of(0)
    }

    /// As [`summary`](Self::summary), for any one of several outputs.
    pub fn summary_of(&self, output: usize) -> Result<OlsSummary> {
        if output >= self.output.width() {
            return Err(Error::setting("output", output, format!("below {}", self.output.width())));
        }
        OlsSummary::new(self, output)
    }

    /// Targets minus predictions: a row per row of `data` and a column per output.
    ///
    /// For the training data the predictions are the projection of the targets onto the column space, and these are
    /// the rest.
    pub fn residuals(&self, data: &Dataset<'_>) -> Result<Matrix> {
        let data = super::less_offsets(data)?;
        let fitted = self.map.apply(data.features(), NAME)?;
        let y = data.target().matrix()?;
        if y.n_columns() != fitted.n_columns() {
            return Err(Error::data(format!(
                "the target has {} columns, but the model {}; they must match",
                y.n_columns(),
                fitted.n_columns()
            )));
        }
        Ok(Matrix::from_fn(y.n_rows(), y.n_columns(), |i, c| y[(i, c)] - fitted[(i, c)]))
    }

    /// xᵀ(XᵀWX)⁻¹x for each row of `x`. For training rows that is the diagonal of the hat matrix, per unit of weight.
    pub fn leverage(&self, x: &Features<'_>) -> Result<Vec<f64>> {
        let of_intercept = f64::from(self.spread.intercept) / self.spread.total_weight;
        Ok(self
            .spread
            .whitener
            .squared_lengths(x, NAME)?
            .iter()
            .map(|square| square + of_intercept)
            .collect())
    }

    /// The projection of any vector `v`, with a value per training row, onto the column space of the training `data`.
    ///
    /// This is the hat matrix times `v`, without that n × n matrix.
    pub fn project(&self, data: &Dataset<'_>, v: &[f64]) -> Result<Vec<f64>> {
        let data = data.clone().with_target(v)?;
        let whitener = &self.spread.whitener;
        let mut weighted =
            v.iter().enumerate().map(|(i, v)| v * data.weights().map_or(1.0, |weights| weights[i]));
        let mean =
            f64::from(self.spread.intercept) * weighted.clone().sum::<f64>() / self.spread.total_weight;
        let mut components = vec![0.0; self.rank()];
        let mut projection = Vec::with_capacity(v.len());
        whitener.for_each_row(data.features(), NAME, |u| {
            ml_core::linalg::axpy(weighted.next().unwrap_or(0.0), u, &mut components)
        })?;
        whitener.for_each_row(data.features(), NAME, |u| {
            projection.push(mean + ml_core::linalg::dot(u, &components))
        })?;
        Ok(projection)
    }

    /// For each row of `x`, an interval of probability `level` for the first output. Refused as [`summary`](Self::summary) is.
    pub fn intervals(&self, x: &Features<'_>, kind: IntervalKind, level: f64) -> Result<Vec<(f64, f64)>> {
        let summary = self.summary()?;
        let reach = critical_value(Some(summary.residual_freedom()), level)? * summary.residual_sd();
        let of_noise = match kind {
            IntervalKind::Mean => 0.0,
            IntervalKind::Observation => self.observations.count / self.spread.total_weight,
        };
        let around = |(row, leverage): (&[f64], f64)| {
            let half = reach * (leverage + of_noise).sqrt();
            (row[0] - half, row[0] + half)
        };
        Ok(self.map.apply(x, NAME)?.rows().zip(self.leverage(x)?).map(around).collect())
    }

    /// The ratio of the largest to the smallest singular value of √w·[1 X], in the columns' own units; infinite if the
    /// columns are dependent.
    pub fn condition_number(&self) -> Result<f64> {
        super::summary::condition_number(self)
    }
}

impl Predict for OlsModel {
    ml_core::accessors!(schema: map.schema, output: output);

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.map.apply(x, NAME)?.into())
    }

    fn predict_interval(&self, x: &Features<'_>, level: f64) -> Result<Vec<(f64, f64)>> {
        if self.output.width() > 1 {
            return Err(ml_core::Error::unsupported("an interval is for one output; fit each on its own"));
        }
        self.intervals(x, IntervalKind::Observation, level)
    }

    fn structure(&self) -> Structure<'_> {
        self.map.structure(Link::Identity)
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    map: LinearMap,
    output: Output,
    spread: Spread,
    observations: Observations,
    robust: Option<RobustErrors>,
}

/// Version 2 had only classical standard errors.
#[derive(Deserialize)]
struct WireV2 {
    map: LinearMap,
    output: Output,
    spread: Spread,
    observations: Observations,
}

impl From<WireV2> for Wire {
    fn from(WireV2 { map, output, spread, observations }: WireV2) -> Self {
        Self { map, output, spread, observations, robust: None }
    }
}

/// Version 1 took every weight for a count.
#[derive(Deserialize)]
struct WireV1 {
    map: LinearMap,
    output: Output,
    spread: Spread,
}

impl From<WireV1> for Wire {
    fn from(WireV1 { map, output, spread }: WireV1) -> Self {
        Self { observations: Observations::counted(spread.total_weight), map, output, spread, robust: None }
    }
}

impl Persist for OlsModel {
    fn to_node(&self) -> Result<Node> {
        let Self { map, output, spread, observations, robust } = self.clone();
        Node::new(NAME, 3, &Wire { map, output, spread, observations, robust })
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { map, output, mut spread, observations, robust } = match node.version() {
            1 => node.decode::<WireV1>(NAME, 1)?.into(),
            2 => node.decode::<WireV2>(NAME, 2)?.into(),
            _ => node.decode(NAME, 3)?,
        };
        let rank = spread.whitener.weights.n_rows();
        spread.whitener = spread.whitener.validated(rank)?;
        require(
            spread.whitener.schema == map.schema && rank <= map.schema.n_columns(),
            "the rank does not suit the columns",
        )?;
        let sound = spread
            .norms
            .as_flattened()
            .iter()
            .chain([&spread.total_weight, &observations.count])
            .all(|v| v.is_finite() && *v >= 0.0);
        require(
            sound
                && observations.log_weights.is_finite()
                && spread.norms.len() == output.width()
                && output.width() > 0,
            "the statistics do not suit the target",
        )?;
        let n_coefficients = map.schema.n_columns() + usize::from(spread.intercept);
        require(
            robust.as_ref().is_none_or(|own| own.suit(output.width(), n_coefficients)),
            "the standard errors do not suit the coefficients",
        )?;
        Ok(Self { map: map.validated(output.width())?, output, spread, observations, robust })
    }
}
