//! A start of EM that the caller gives, in whole or in part.

use ml_core::settings::{Settings, Value};
use ml_core::{Context, Error, Matrix, Result};

use super::Covariance;
use super::component::Component;
use super::widened::Widened;
use crate::kmeans::lloyd::Clustering;
use crate::kmeans::seeding;
use crate::mixture::schedule::Steps;

#[derive(Clone, Debug, PartialEq, Settings)]
#[settings(group)]
pub(super) struct GivenStart {
    /// The first means, as `[[0,0],[5,1]]`. The components keep this order, and there are no restarts.
    ///
    /// What is not given comes from k-means, which starts at them.
    #[setting(no_setter)]
    pub(super) start_means: Option<Matrix>,
    /// The first weights, as `0.3/0.7`. They sum to 1.
    #[setting(no_setter)]
    pub(super) start_weights: Option<Vec<f64>>,
    /// The first covariances, a row for each (one for `tied`): a matrix row by row, a diagonal, or a variance.
    #[setting(no_setter)]
    pub(super) start_covariances: Option<Matrix>,
}

/// EM whose first parameters are replaced by those that are given, which are in the frame of the points.
pub(super) struct Started<'a> {
    steps: Widened<'a>,
    means: Option<Matrix>,
    weights: Option<Vec<f64>>,
    covariances: Option<Vec<Matrix>>,
}

impl GivenStart {
    /// Checks what is given against `k` components and the points of `steps`.
    pub(super) fn begin<'a>(&self, k: usize, steps: Widened<'a>, context: &Context) -> Result<Started<'a>> {
        let points = steps.steps.points;
        let means = |given: &Matrix| {
            require_count("start_means", given.n_rows(), k)?;
            seeding::given(points, given, "start_means", &mut context.rng(0))
        };
        let covariances = |given| covariances(given, k, steps.steps.form, &points.frame.scale);
        Ok(Started {
            means: self.start_means.as_ref().map(means).transpose()?,
            weights: self.start_weights.as_ref().map(|given| weights(given, k)).transpose()?,
            covariances: self.start_covariances.as_ref().map(covariances).transpose()?,
            steps,
        })
    }
}

fn require_count(key: &str, count: usize, k: usize) -> Result<()> {
    if count == k {
        return Ok(());
    }
    Err(Error::setting(key, format!("of length {count}"), format!("of length {k}, as `components` is")))
}

fn weights(given: &[f64], k: usize) -> Result<Vec<f64>> {
    require_count("start_weights", given.len(), k)?;
    let total: f64 = given.iter().sum();
    if !(given.iter().all(|&weight| weight >= 0.0) && (total - 1.0).abs() < 1e-6) {
        return Err(Error::setting("start_weights", given.to_vec().text(), "fractions that sum to 1"));
    }
    Ok(given.iter().map(|weight| weight / total).collect())
}

/// As a [`Component`] holds them, for columns that were divided by `scale`.
fn covariances(given: &Matrix, k: usize, form: Covariance, scale: &[f64]) -> Result<Vec<Matrix>> {
    let d = scale.len();
    let (rows, width) = match form {
        Covariance::Full => (k, d * d),
        Covariance::Tied => (1, d * d),
        Covariance::Diagonal => (k, d),
        Covariance::Spherical => (k, 1),
    };
    if (given.n_rows(), given.n_columns()) != (rows, width) {
        let shape = format!("{} × {}", given.n_rows(), given.n_columns());
        return Err(Error::setting("start_covariances", shape, format!("{rows} × {width}")));
    }
    let of_component = |c: usize| {
        let row = given.row(c % rows);
        if form.is_matrix() {
            Matrix::from_fn(d, d, |i, j| row[i * d + j].midpoint(row[j * d + i]) / scale[i] / scale[j])
        } else {
            Matrix::from_fn(1, d, |_, j| row[j % width] / scale[j] / scale[j])
        }
    };
    Ok((0..k).map(of_component).collect())
}

impl Steps for Started<'_> {
    type Parameters = Vec<Component>;
    type Summary = Vec<f64>;

    fn seeds(&self) -> Option<&Matrix> {
        self.means.as_ref()
    }

    fn begin(&self, clustering: &Clustering) -> Result<Vec<Component>> {
        let replaced = |(k, found): (usize, Component)| {
            let weight = self.weights.as_ref().map_or(found.weight, |given| given[k]);
            let mean = self.means.as_ref().map_or(found.mean, |given| given.row(k).to_vec());
            let covariance = self.covariances.as_ref().map_or(found.covariance, |given| given[k].clone());
            Component::new(weight, mean, covariance, found.collapsed).ok_or_else(|| {
                Error::setting("start_covariances", format!("singular in row {}", k + 1), "positive definite")
            })
        };
        self.steps.begin(clustering)?.into_iter().enumerate().map(replaced).collect()
    }

    fn expect(&self, components: &Vec<Component>) -> Result<(f64, Vec<f64>)> {
        self.steps.expect(components)
    }

    fn maximize(&self, previous: &Vec<Component>, sums: Vec<f64>) -> Result<Vec<Component>> {
        self.steps.maximize(previous, sums)
    }

    fn total(&self, mean: f64) -> f64 {
        self.steps.total(mean)
    }
}
