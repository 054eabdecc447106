//! A fitted Gaussian mixture.

use ml_core::describe::Describe;
use ml_core::graph::{Answers, Values};
use ml_core::internal::linalg::vectorize;
use ml_core::persist::{Node, require};
use ml_core::{
    Classes, Dataset, Features, FitReport, Labels, Matrix, Output, Persist, Predict, Prediction,
    Probabilities, Result, Rng, Schema, validate,
};
use serde::{Deserialize, Serialize};

use super::component::{Component, root_responsibilities};
use super::{Covariance, NAME};
use crate::distribution::{Categorical, Mixture, MultivariateNormal, normalized};
use crate::kmeans::final_objective;
use crate::mixture::InformationCriterion;
use crate::points::{Frame, Lane};

/// A mixture fitted by [`GaussianMixture`](super::GaussianMixture).
///
/// Its classes are the numbers of its components, from 0, and its probabilities are their responsibilities.
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianMixtureModel {
    schema: Schema,
    output: Output,
    frame: Frame,
    form: Covariance,
    components: Vec<Component>,
    total_weight: f64,
    report: FitReport,
}

impl GaussianMixtureModel {
    pub(super) fn new(
        schema: Schema,
        frame: Frame,
        form: Covariance,
        components: Vec<Component>,
        total_weight: f64,
        report: FitReport,
    ) -> Self {
        let output = Output::from_classes(Classes::new(0..components.len()));
        Self { schema, output, frame, form, components, total_weight, report }
    }

    /// Whether every figure is finite in the units of the data.
    pub(super) fn is_finite(&self) -> bool {
        let variances =
            |component| (0..self.schema.n_columns()).map(move |j| self.restored_covariance(component, j, j));
        self.means().is_finite()
            && self.log_likelihood().is_finite()
            && self.components.iter().flat_map(variances).all(f64::is_finite)
    }

    fn restored_covariance(&self, component: &Component, i: usize, j: usize) -> f64 {
        component.covariance_at(i, j) * (self.frame.scale[i] * self.frame.scale[j])
    }

    /// The weight of each component.
    pub fn weights(&self) -> Vec<f64> {
        self.components.iter().map(|component| component.weight).collect()
    }

    /// The expected number of training rows in each component.
    pub fn sizes(&self) -> Vec<f64> {
        self.weights().into_iter().map(|weight| weight * self.total_weight).collect()
    }

    /// The means, one per row.
    pub fn means(&self) -> Matrix {
        Matrix::from_fn(self.components.len(), self.schema.n_columns(), |k, j| {
            self.frame.restore(j, self.components[k].mean[j])
        })
    }

    /// The covariance of each component as a full matrix, whatever its form.
    pub fn covariances(&self) -> Vec<Matrix> {
        let d = self.schema.n_columns();
        self.components
            .iter()
            .map(|one| Matrix::from_fn(d, d, |i, j| self.restored_covariance(one, i, j)))
            .collect()
    }

    /// The standard deviation of each component (row) in each column.
    pub fn sds(&self) -> Matrix {
        let sd = |k: usize, j| self.components[k].covariance_at(j, j).sqrt() * self.frame.scale[j];
        Matrix::from_fn(self.components.len(), self.schema.n_columns(), sd)
    }

    getters! {
        /// The form of the covariances.
        form: Covariance,
    }

    /// The components whose variance is at the floor in some direction.
    pub fn collapsed(&self) -> Vec<usize> {
        (0..self.components.len()).filter(|&k| self.components[k].collapsed).collect()
    }

    /// The weighted log likelihood of the training rows. The report has it for the start and each iteration.
    pub fn log_likelihood(&self) -> f64 {
        final_objective(&self.report)
    }

    /// The number of free parameters.
    pub fn n_parameters(&self) -> usize {
        let k = self.components.len();
        let d = self.schema.n_columns();
        let spread = match self.form {
            Covariance::Full => k * d * (d + 1) / 2,
            Covariance::Diagonal => k * d,
            Covariance::Tied => d * (d + 1) / 2,
            Covariance::Spherical => k,
        };
        k - 1 + k * d + spread
    }

    /// AIC or BIC on the training rows.
    pub fn criterion(&self, criterion: InformationCriterion) -> f64 {
        criterion.value(self.log_likelihood(), self.n_parameters(), self.total_weight)
    }

    /// The log density of each row of `x`.
    pub fn log_densities(&self, x: &Features<'_>) -> Result<Vec<f64>> {
        let volume = self.frame.log_volume();
        self.map_rows(x, 1, |out, _, log_density| out[0] = log_density - volume)
    }

    /// `n_rows` draws, labelled with the components that they came from.
    pub fn sample(&self, n_rows: usize, rng: &mut Rng) -> Result<Dataset<'static>> {
        let choice = Categorical::new(&self.weights())?;
        let d = self.schema.n_columns();
        let mut values =
            Vec::with_capacity(validate::matrix_size("the sample", n_rows, d, "draw fewer rows")?);
        let codes: Vec<u32> = (0..n_rows).map(|_| choice.sample_index(rng) as u32).collect();
        for &k in &codes {
            values.extend(
                self.components[k as usize]
                    .sample(rng)
                    .iter()
                    .enumerate()
                    .map(|(j, &z)| self.frame.restore(j, z)),
            );
        }
        let x = Features::from(Matrix::new(n_rows, d, values)?).with_schema(self.schema.clone())?;
        Dataset::new(x, Labels::from_codes(Classes::new(0..self.components.len()), codes)?)
    }

    /// The model as a distribution, whose components have marginals and conditionals.
    pub fn distribution(&self) -> Result<Mixture<MultivariateNormal>> {
        let means = self.means();
        let components = means
            .rows()
            .zip(self.covariances())
            .map(|(mean, covariance)| MultivariateNormal::new(mean, covariance));
        Mixture::new(&self.weights(), components.collect::<Result<_>>()?)
    }

    /// `width` finite values for each row, which `write` makes from its responsibilities and log density in the frame.
    fn map_rows(
        &self,
        x: &Features<'_>,
        width: usize,
        write: impl Fn(&mut [f64], &[f64], f64) + Sync,
    ) -> Result<Vec<f64>> {
        let x = self.schema.align(x)?;
        let k = self.components.len();
        let values = self.frame.map_tiles(&x, width, |tile, out| {
            let mut centred = tile.to_vec();
            let mut roots = vec![Lane::default(); k];
            let mut responsibilities = vec![0.0; k];
            let (total, log_density) = vectorize(
                #[inline(always)]
                || root_responsibilities(&self.components, tile, &mut centred, &mut roots),
            );
            for (r, out) in out.chunks_exact_mut(width).enumerate() {
                responsibilities
                    .iter_mut()
                    .zip(&roots)
                    .for_each(|(responsibility, root)| *responsibility = root.0[r] * root.0[r] / total.0[r]);
                write(out, &responsibilities, log_density.0[r]);
            }
        })?;
        if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(x.non_finite_cause(NAME)) }
    }
}

impl Predict for GaussianMixtureModel {
    ml_core::accessors!(schema: schema, output: output, report: report);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let placed = (x - &self.frame.origin) / &self.frame.scale;
        let log_joints = x.builder().concat(self.components.iter().map(|component| component.graph(placed)));
        placed.require_finite();
        Ok(Answers::of_probabilities(log_joints.softmax()))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.predict_proba(x)?.most_probable().into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let k = self.components.len();
        let values = self.map_rows(x, k, |out, responsibilities, _| out.copy_from_slice(responsibilities))?;
        Probabilities::new(Classes::new(0..k), Matrix::new(x.n_rows(), k, values)?)
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    schema: Schema,
    origin: Vec<f64>,
    scale: Vec<f64>,
    form: Covariance,
    /// The weight, mean, covariance and collapse of each.
    components: Vec<(f64, Vec<f64>, Matrix, bool)>,
    total_weight: f64,
    report: FitReport,
}

impl Persist for GaussianMixtureModel {
    fn to_node(&self) -> Result<Node> {
        let Self { schema, frame: Frame { origin, scale }, form, components, total_weight, report, .. } =
            self.clone();
        let components =
            components.into_iter().map(|c| (c.weight, c.mean, c.covariance, c.collapsed)).collect();
        Node::new(Self::KIND, 1, &Wire { schema, origin, scale, form, components, total_weight, report })
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { schema, origin, scale, form, components, total_weight, report } =
            node.decode(Self::KIND, 1)?;
        let d = schema.n_columns();
        let frame = Frame::checked(origin, scale, d)?;
        let rebuild = |(weight, mean, covariance, collapsed): (f64, Vec<f64>, Matrix, bool)| {
            let shape = (mean.len(), covariance.n_rows(), covariance.n_columns());
            require(
                shape == (d, if form.is_matrix() { d } else { 1 }, d) && covariance.is_finite(),
                "a component does not fit the columns",
            )?;
            Component::new(weight, mean, covariance, collapsed)
                .ok_or_else(|| ml_core::Error::damaged("a covariance is not positive definite"))
        };
        let components = components.into_iter().map(rebuild).collect::<Result<_>>()?;
        let model = Self::new(schema, frame, form, components, total_weight, report);
        require(normalized("weights", &model.weights()).is_ok(), "the weights do not sum to 1")?;
        require(
            model.is_finite() && total_weight > 0.0 && total_weight.is_finite(),
            "a figure is out of range",
        )?;
        Ok(model)
    }
}
