//! Principal component analysis.

mod axes;
mod model;
mod partitioned;

use ml_core::linalg::{Moments, argmax, norm};
use ml_core::settings::{InRange, Settings, syntax};
use ml_core::{
    Capabilities, Context, Dataset, Error, Fit, Matrix, Reservation, Result, Task, matrix_bytes, validate,
};
pub use model::PcaModel;

use self::axes::{Axes, Centred, Rows};
use crate::order::observation;
use crate::spec::CheckKeys;
use crate::step::overflow;

/// Projects centred rows on the directions of greatest variance: the leading eigenvectors of the covariance matrix.
///
/// The outputs are called `pc1`, `pc2`, …. Variances divide by n − 1, and each direction's largest entry is positive,
/// both as in scikit-learn. Columns are centred but not scaled, so standardise those of different units first.
///
/// ```
/// use ml_preprocess::{Pca, prelude::*};
///
/// let x = Features::from_rows(&[[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]]); // on one line
/// let model = Pca::new().variance(0.99).fit(&Dataset::unlabelled(x.clone()))?;
/// assert_eq!(model.components().n_rows(), 1);
/// assert!((model.transform(&x)?.column(0)[2] - 5.0).abs() < 1e-12);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Pca {
    /// How many components to keep. If this and `variance` are `none`, all are kept.
    #[setting(range = at_least(1), no_setter)]
    components: Option<usize>,
    /// Keep the fewest components that explain this fraction of the variance instead.
    #[setting(range = positive().at_most(1), no_setter)]
    variance: Option<f64>,
    /// Whether to scale each component to variance 1. One without variance becomes 0.
    #[setting(default = false)]
    whiten: bool,
}

impl CheckKeys for Pca {
    fn check_keys(&self) -> Result<()> {
        syntax::exclusive(&[("components", self.components.is_some()), ("variance", self.variance.is_some())])
    }
}

impl Pca {
    /// Keeps every component: as many as there are rows or columns, whichever is less.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps this many components.
    #[must_use]
    pub fn components(self, components: usize) -> Self {
        Self { components: Some(components), variance: None, ..self }
    }

    /// Keeps the fewest components that together explain at least this fraction of the variance.
    #[must_use]
    pub fn variance(self, fraction: f64) -> Self {
        Self { components: None, variance: Some(fraction), ..self }
    }

    /// How many of the singular `values`, which are in descending order, to keep.
    fn count(&self, values: &[f64]) -> usize {
        let Some(fraction) = self.variance else { return self.components.unwrap_or(values.len()) };
        let mut needed = (fraction - 1e-14) * values.iter().map(|s| s * s).sum::<f64>();
        let enough = values.iter().position(|s| {
            needed -= s * s;
            needed <= 0.0
        });
        enough.map_or(values.len(), |k| k + 1)
    }
}

/// How many rows there are.
#[derive(Clone, Copy)]
struct Size {
    n_rows: usize,
    weight: f64,
    /// The weight of one.
    observation: f64,
}

impl Pca {
    fn admit<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        self.check_ranges()?;
        self.check_keys()?;
        data.admit("pca", &self.capabilities())
    }

    fn reserve(&self, n: usize, d: usize, context: &Context) -> Result<Reservation> {
        if let Some(count) = self.components
            && count > n.min(d)
        {
            let available = n.min(d);
            return Err(Error::data(format!(
                "{n} rows and {d} columns have {available} `components`, not {count}; ask for fewer"
            )));
        }
        validate::matrix_size("the components", n.min(d), d, "select fewer columns first")?;
        // The components, and the products of the shorter side with their eigenvectors and the solver's workspace.
        let bytes = matrix_bytes(n.min(d), d + 3 * n.min(d));
        context.reserve("the components", bytes, "select fewer columns first")
    }

    /// The components of the `remote` rows, or else of those of `data`.
    fn solve(
        &self,
        data: &Dataset,
        size: Size,
        moments: &[Moments],
        remote: Option<&dyn Rows>,
    ) -> Result<PcaModel> {
        let n = size.n_rows;
        let d = data.n_columns();
        if !moments.iter().all(|m| m.is_finite() && (m.max() - m.min()).is_finite() && m.sd().is_finite()) {
            return Err(data.features().non_finite_cause("pca"));
        }
        if moments.iter().all(|m| m.sd() == 0.0) {
            return Err(Error::data(
                "every column is constant, so pca has no direction to find; give rows that differ",
            ));
        }
        let centred = Centred::new(data, moments, size.weight);
        let Axes { values, directions } =
            Axes::of(remote.unwrap_or(&centred), n > d, |values| self.count(values))?;
        let count = self.count(&values);
        let total = norm(&values);
        let negligible = values[0] * f64::EPSILON * n.max(d) as f64;
        let to_sample = (size.weight / (size.weight - size.observation)).sqrt();
        let deviation = |&s: &f64| if s > negligible { s * centred.unit * to_sample } else { 0.0 };
        let mut components = Matrix::from_fn(count, d, |k, j| directions[(k, j)]);
        for k in 0..count {
            let row = components.row_mut(k);
            let sign = row[argmax(&row.iter().map(|v| v.abs()).collect::<Vec<_>>())].signum();
            row.iter_mut().for_each(|v| *v *= sign);
        }
        let wire = model::Wire {
            input: data.features().schema().clone(),
            means: centred.means.clone(),
            components,
            deviations: values[..count].iter().map(deviation).collect(),
            variance_ratios: values[..count].iter().map(|s| (s / total).powi(2)).collect(),
            whiten: self.whiten,
        };
        PcaModel::new(wire).map_err(|_| overflow("pca"))
    }
}

impl Fit for Pca {
    type Model = PcaModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<PcaModel> {
        let data = self.admit(data)?;
        let _memory = self.reserve(data.n_rows(), data.n_columns(), context)?;
        let size = Size {
            n_rows: data.n_rows(),
            weight: data.total_weight(),
            observation: observation(data.weights()),
        };
        self.solve(&data, size, &Moments::of_columns(data.features(), data.weights()), None)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Unsupervised]).sparse(true).weights(true).wants_scaling(true)
    }
}
