//! Radial basis functions.
//!
//! Moody and Darken (1989), "Fast learning in networks of locally-tuned processing units".

use std::collections::BTreeSet;

use ml_core::graph::{Distance, Values};
use ml_core::internal::linalg::exp_in_place;
use ml_core::linalg::norm;
use ml_core::persist::{Node, require};
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Context, Dataset, Error, Features, Fit, Matrix, OwnedFeatures, Persist, Result, Schema,
    Transform, parallel, validate,
};
use ml_prob::KMeans;
use serde::{Deserialize, Serialize};

use super::{check_size, grid, reserve_output, usable_width};
use crate::linear_map::{finite_moments, overflow};

/// The centres need only cover the rows. Later rounds can be hundreds, and gain a fraction of a percent.
const PLACING_ROUNDS: usize = 50;
pub(crate) const NAME: &str = "rbf";
pub(crate) const DEFAULT_CENTERS: usize = 20;
const REMEDY: &str = "use fewer centres";

/// Where a [`RadialBasis`] puts its centres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Centers {
    /// At this many k-means centres of the training rows, after at most 50 rounds, or one per distinct row if
    /// there are fewer.
    KMeans(usize),
    /// On a grid with this many points over each column's range, so pointsᵈ in all.
    Grid(usize),
    /// At these rows.
    Given(Matrix),
}

/// Replaces each row x by exp(−‖x − c‖² / 2s²) for each centre c. Followed by a linear model, it is an RBF network.
///
/// ```
/// use ml_linear::{Centers, LogisticRegression, RadialBasis, prelude::*};
///
/// let data = ml_core::generate::xor(80, 0.1, 0)?; // no line separates these classes
/// let network = RadialBasis::new().centers(Centers::KMeans(4)).then(LogisticRegression::new()).fit(&data)?;
/// assert_eq!(network.predict(data.features())?, *data.target());
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct RadialBasis {
    /// Where the centres go. There are 20 by k-means unless this is set.
    #[setting(default = Centers::KMeans(DEFAULT_CENTERS), no_key)]
    centers: Centers,
    /// The width; `none` is the mean distance from a centre to the nearest other one.
    #[setting(range = positive())]
    width: Option<f64>,
}

impl RadialBasis {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    fn place(&self, data: &Dataset, context: &Context) -> Result<Matrix> {
        let moments = finite_moments(data, NAME)?;
        let n = data.n_rows();
        let d = data.n_columns();
        match &self.centers {
            Centers::KMeans(count) => {
                validate::at_least("centers", *count, 1)?;
                let count = reserve_output(NAME, n, n.min(*count) as f64, REMEDY, context)?;
                let count = distinct_rows(data.features(), count);
                Ok(KMeans::new()
                    .clusters(count)
                    .restarts(1)
                    .max_iter(PLACING_ROUNDS)
                    .fit_with(data, context)?
                    .centers())
            }
            Centers::Grid(points) => {
                validate::at_least("centers", *points, 1)?;
                let count = reserve_output(NAME, n.max(d), (*points as f64).powf(d as f64), REMEDY, context)?;
                let axes: Vec<Vec<f64>> = moments.iter().map(|moments| grid(moments, *points).0).collect();
                Ok(Matrix::from_fn(count, d, |k, j| axes[j][k / points.pow((d - 1 - j) as u32) % points]))
            }
            Centers::Given(centers)
                if centers.n_rows() > 0 && centers.n_columns() == d && centers.is_finite() =>
            {
                reserve_output(NAME, n, centers.n_rows() as f64, REMEDY, context).map(|_| centers.clone())
            }
            Centers::Given(centers) => Err(Error::setting(
                "centers",
                format!("{} × {}", centers.n_rows(), centers.n_columns()),
                format!("finite rows of {d} columns"),
            )),
        }
    }
}

/// The number of distinct rows of `x`, counted no further than `enough`.
fn distinct_rows(x: &Features, enough: usize) -> usize {
    let mut seen = BTreeSet::new();
    let mut row = vec![0.0; x.n_columns()];
    for i in 0..x.n_rows() {
        x.read_rows(i..i + 1, &mut row);
        // Adding 0 turns −0 into 0.
        seen.insert(row.iter().map(|value| (value + 0.0).to_bits()).collect::<Vec<u64>>());
        if seen.len() == enough {
            break;
        }
    }
    seen.len()
}

/// The mean distance from a centre to the nearest distinct one, over at most a few hundred of them.
fn mean_spacing(centers: &Matrix) -> f64 {
    let nearest = |center: &[f64]| {
        let mut difference = center.to_vec();
        let distances = centers.rows().map(|other| {
            difference.iter_mut().zip(center).zip(other).for_each(|((out, a), b)| *out = a - b);
            norm(&difference)
        });
        distances.filter(|&distance| distance > 0.0).reduce(f64::min).unwrap_or(0.0)
    };
    let spacings: Vec<f64> = centers.rows().step_by(1 + centers.n_rows() / 256).map(nearest).collect();
    spacings.iter().map(|spacing| spacing / spacings.len() as f64).sum()
}

impl Fit for RadialBasis {
    type Model = RadialBasisModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<RadialBasisModel> {
        self.check_ranges()?;
        let data = data.admit(NAME, &self.capabilities())?;
        let centers = self.place(&data, context)?;
        let width = self.width.unwrap_or_else(|| usable_width(mean_spacing(&centers)));
        let wire = Wire { input: data.features().schema().clone(), centers, width };
        if wire.is_sound() { RadialBasisModel::new(wire) } else { Err(overflow(NAME)) }
    }

    fn capabilities(&self) -> Capabilities {
        super::capabilities().wants_scaling(!matches!(self.centers, Centers::Given(_))).scales(true)
    }
}

/// A fitted [`RadialBasis`]. Its columns are `rbf1`, `rbf2`, ….
#[derive(Clone, Debug, PartialEq)]
pub struct RadialBasisModel {
    input: Schema,
    output: Schema,
    centers: Matrix,
    width: f64,
}

impl RadialBasisModel {
    fn new(Wire { input, centers, width }: Wire) -> Result<Self> {
        Ok(Self {
            output: Schema::numeric((1..=centers.n_rows()).map(|k| format!("rbf{k}")))?,
            input,
            centers,
            width,
        })
    }

    /// The centres, as rows.
    pub fn centers(&self) -> &Matrix {
        &self.centers
    }

    /// The width.
    pub fn width(&self) -> f64 {
        self.width
    }
}

impl Transform for RadialBasisModel {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        x.require_finite();
        let Some(origin) = self.centers.rows().next() else { return Ok(x.pick([])) };
        let placed = |k: usize, j: usize| (self.centers[(k, j)] - origin[j]) / self.width;
        let centers = Matrix::from_fn(self.centers.n_rows(), origin.len(), placed);
        Ok((((x - origin) / self.width).distances(Distance::Squared, centers) * -0.5).exp())
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = self.input.align(x)?;
        x.require_finite(NAME)?;
        check_size(NAME, x.n_rows(), self.centers.n_rows() as f64, "transform fewer rows at a time")?;
        let inputs = x.map_columns(|_, column| column.to_vec());
        let inverse = 1.0 / self.width;
        let columns = parallel::try_map(self.centers.n_rows(), |k| {
            let mut exponents = vec![0.0; x.n_rows()];
            for (column, center) in inputs.iter().zip(self.centers.row(k)) {
                exponents
                    .iter_mut()
                    .zip(column)
                    .for_each(|(sum, v)| *sum -= ((v - center) * inverse).powi(2) / 2.0);
            }
            exp_in_place(&mut exponents);
            Ok(exponents)
        })?;
        Features::from_columns(x.n_rows(), columns)?.with_schema(self.output.clone())
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    input: Schema,
    centers: Matrix,
    width: f64,
}

impl Wire {
    fn is_sound(&self) -> bool {
        let d = self.input.n_columns();
        d > 0
            && self.centers.n_columns() == d
            && self.centers.is_finite()
            && self.width.is_normal()
            && self.width > 0.0
    }
}

impl Persist for RadialBasisModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(
            NAME,
            1,
            &Wire { input: self.input.clone(), centers: self.centers.clone(), width: self.width },
        )
    }

    fn from_node(node: Node) -> Result<Self> {
        let wire: Wire = node.decode(NAME, 1)?;
        require(wire.is_sound(), "the centres do not suit the columns")?;
        Self::new(wire)
    }
}
