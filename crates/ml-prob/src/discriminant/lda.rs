//! Linear discriminant analysis.
//!
//! Fisher (1936), "The use of multiple measurements in taxonomic problems".

use ml_core::faer::MatMut;
use ml_core::graph::{Answers, Values};
use ml_core::linalg::{dot, multiply, multiply_into};
use ml_core::persist::{Node, require};
use ml_core::settings::{InRange, Settings};
use ml_core::structure::{Linear, Link, Structure};
use ml_core::{
    Capabilities, Classes, Context, Dataset, Features, Fit, Label, Matrix, Persist, Predict, Prediction,
    Probabilities, Result,
};
use serde::{Deserialize, Serialize};

use super::scores::{decision_scores, probabilities, summary_getters};
use super::settings::{CovarianceSettings, Shrinkage, covariance_settings_setters};
use super::training::{Summary, Training};
use super::whitening::Whitening;
use crate::priors::{ClassPriors, Priors, prior_setters};

pub(super) const NAME: &str = "lda";

/// Linear discriminant analysis: each class is a normal with its own mean, and all have one covariance.
///
/// That covariance is Σ πₖ Σₖ, over the classes' priors πₖ and their covariances Σₖ after [`Shrinkage`]. A constant
/// column is ignored, and `variance_floor` makes a singular covariance invertible.
///
/// ```
/// use ml_prob::{Lda, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0, 2.0, 4.0, 6.0]), &["a", "a", "b", "b"])?;
/// let model = Lda::new().fit(&data)?;
/// // The means are 1 and 5 and the variance is 1, so the log-odds of `b` are 4 (x − 3).
/// assert!((model.coefficient_matrix()[(0, 0)] - 4.0).abs() < 1e-12);
/// assert!((model.predict_proba(&Features::from_column(&[3.0]))?.of("b")?[0] - 0.5).abs() < 1e-12);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Lda {
    #[setting(flatten)]
    covariance: CovarianceSettings,
    #[setting(flatten)]
    priors: ClassPriors,
    /// Whether the classes' covariances are pooled by the priors, and not by their fractions of the rows.
    #[setting(default = true)]
    pool_by_priors: bool,
}

impl Lda {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    covariance_settings_setters!(covariance);
    prior_setters!(priors);
}

impl Fit for Lda {
    type Model = LdaModel;

    fn capabilities(&self) -> Capabilities {
        self.covariance.capabilities()
    }

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<LdaModel> {
        self.check_ranges()?;
        let mut training = Training::new(NAME, data, &self.covariance, &self.priors.priors, 0, context)?;
        let priors = training.summary.priors.clone();
        if !self.pool_by_priors {
            let labels = data.labels()?;
            training.summary.priors =
                Priors::Observed.of_classes(labels.classes(), &labels.class_totals(data.weights()))?;
        }
        let pooled = training.estimate(|_, _| Ok(()))?;
        let summary = Summary { priors, ..training.summary };
        let columns = summary.standardization.varying_columns();
        let whitening = Whitening::new(&pooled, &columns, self.covariance.variance_floor)?;
        // ln p(z | k) = z·Σ⁻¹μₖ − ½ μₖ·Σ⁻¹μₖ, apart from terms without k.
        let whitened_means = multiply(summary.means.view(), whitening.matrix.view().transpose());
        let slopes = multiply(whitened_means.view(), whitening.matrix.view());
        let offsets: Vec<f64> = whitened_means.rows().map(|mean| -0.5 * dot(mean, mean)).collect();
        if !slopes.is_finite() || !offsets.iter().all(|offset| offset.is_finite()) {
            return Err(data.features().non_finite_cause(NAME));
        }
        LdaModel::new(Wire { summary, slopes, offsets, n_floored: whitening.n_floored })
    }
}

/// A fitted [`Lda`]. Its decision scores are linear in the features, and their softmax is the probabilities.
///
/// Two classes have one score, the log-odds of the second. More have one each, which is −∞ where the prior is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct LdaModel {
    summary: Summary,
    classes: Classes,
    /// On the standardised columns, a row for each class.
    slopes: Matrix,
    /// The log densities at z = 0.
    offsets: Vec<f64>,
    n_floored: usize,
}

impl LdaModel {
    fn new(Wire { summary, slopes, offsets, n_floored }: Wire) -> Result<Self> {
        let classes = summary.checked_classes()?;
        let shaped = slopes.n_rows() == classes.len() && slopes.n_columns() == summary.schema.n_columns();
        require(shaped && offsets.len() == classes.len(), "the coefficients have the wrong shape")?;
        let finite = slopes.is_finite() && offsets.iter().all(|offset| offset.is_finite());
        require(finite, "a coefficient is not finite")?;
        Ok(Self { summary, classes, slopes, offsets, n_floored })
    }

    summary_getters!();

    /// The number of directions in which the pooled variance was raised to `variance_floor`.
    pub fn floored_directions(&self) -> usize {
        self.n_floored
    }

    /// The class of each decision score.
    pub fn scored_classes(&self) -> &[Label] {
        &self.classes[usize::from(self.classes.len() == 2)..]
    }

    /// The coefficients of the decision scores, a row for each of the [`scored_classes`](Self::scored_classes).
    pub fn coefficient_matrix(&self) -> Matrix {
        let factors = self.summary.standardization.factors();
        let slopes = decision_scores(self.slopes.transposed());
        Matrix::from_fn(slopes.n_columns(), factors.len(), |k, j| slopes[(j, k)] * factors[j])
    }

    /// The intercept of each decision score.
    pub fn intercepts(&self) -> Vec<f64> {
        let at_mean = Matrix::from_fn(1, self.classes.len(), |_, k| self.offsets[k] + self.priors()[k].ln());
        let at_mean = decision_scores(at_mean);
        let mean = self.summary.standardization.means();
        let coefficients = self.coefficient_matrix();
        coefficients.rows().zip(at_mean.row(0)).map(|(row, score)| score - dot(row, mean)).collect()
    }

    fn scores(&self, x: &Features<'_>) -> Result<Matrix> {
        let k = self.classes.len();
        self.summary.scores(NAME, x, |z, out| {
            out.chunks_exact_mut(k).for_each(|row| row.copy_from_slice(&self.offsets));
            let out = MatMut::from_row_major_slice_mut(out, z.n_rows(), k);
            multiply_into(out, true, z.view(), self.slopes.view().transpose());
        })
    }
}

impl Predict for LdaModel {
    ml_core::accessors!(schema: summary.schema, output: summary.output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        Ok(self.summary.graph(x, |z| z.product(self.slopes.clone()) + &self.offsets))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.predict_proba(x)?.most_probable().into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        probabilities(&self.classes, self.scores(x)?)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        Ok(decision_scores(self.scores(x)?))
    }

    fn structure(&self) -> Structure<'_> {
        let present: Vec<usize> = (0..self.classes.len()).filter(|&k| self.priors()[k] > 0.0).collect();
        let factors = self.summary.standardization.factors();
        let by_class = |k: usize, j: usize| match factors.get(j) {
            Some(factor) => self.slopes[(present[k], j)] * factor,
            None => self.offsets[present[k]] + self.priors()[present[k]].ln(),
        };
        // A row for each column, and a last one for the scores at the mean.
        let d = factors.len();
        let terms = decision_scores(Matrix::from_fn(d + 1, present.len(), |j, k| by_class(k, j)));
        Structure::Linear(Linear {
            centre: self.summary.standardization.means().to_vec(),
            weights: Matrix::from_fn(terms.n_columns(), d, |k, j| terms[(j, k)]),
            at_centre: terms.row(d).to_vec(),
            link: Link::Logit(present.iter().map(|&k| k as u32).collect()),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    summary: Summary,
    slopes: Matrix,
    offsets: Vec<f64>,
    n_floored: usize,
}

impl Persist for LdaModel {
    fn to_node(&self) -> Result<Node> {
        let Self { summary, slopes, offsets, n_floored, .. } = self.clone();
        Node::new(NAME, 1, &Wire { summary, slopes, offsets, n_floored })
    }

    fn from_node(node: Node) -> Result<Self> {
        Self::new(node.decode(NAME, 1)?)
    }
}
