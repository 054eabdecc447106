//! Quadratic discriminant analysis.
//!
//! The shrinkage towards a multiple of the identity is that of Friedman (1989), "Regularized discriminant analysis".

use ml_core::graph::{Answers, Values};
use ml_core::linalg::{axpy, dot, multiply_into};
use ml_core::persist::{Node, require};
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Classes, Context, Dataset, Error, Features, Fit, Matrix, Persist, Predict, Prediction,
    Probabilities, Result,
};
use serde::{Deserialize, Serialize};

use super::scores::{decision_scores, probabilities, summary_getters};
use super::settings::{CovarianceSettings, Shrinkage, covariance_settings_setters};
use super::training::{Summary, Training};
use super::whitening::Whitening;
use crate::priors::{ClassPriors, prior_setters};

pub(super) const NAME: &str = "qda";

/// Quadratic discriminant analysis: each class is a normal with its own mean and covariance.
///
/// A class needs more rows than there are columns, or else [`Shrinkage`]. A class of one row takes the pooled
/// covariance of [`Lda`](crate::Lda). A constant column is ignored, and `variance_floor` makes a singular covariance
/// invertible.
///
/// ```
/// use ml_prob::{Qda, prelude::*};
///
/// let x = Features::from_column(&[-1.0, 1.0, -3.0, 3.0]);
/// let model = Qda::new().fit(&Dataset::new(x, &["narrow", "narrow", "wide", "wide"])?)?;
/// // At their common mean, the densities are in the inverse ratio of the deviations, 1 and 3.
/// let narrow = model.predict_proba(&Features::from_column(&[0.0, 5.0]))?.of("narrow")?;
/// assert!((narrow[0] - 0.75).abs() < 1e-12 && narrow[1] < 0.001);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Qda {
    #[setting(flatten)]
    covariance: CovarianceSettings,
    #[setting(flatten)]
    priors: ClassPriors,
    /// The fraction by which each covariance is pulled towards the identity in the columns' own units.
    #[setting(default = 0.0, range = at_least(0).at_most(1))]
    regularization: f64,
}

impl Qda {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    covariance_settings_setters!(covariance);
    prior_setters!(priors);
}

impl Fit for Qda {
    type Model = QdaModel;

    fn capabilities(&self) -> Capabilities {
        self.covariance.capabilities()
    }

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<QdaModel> {
        self.check_ranges()?;
        let mut training = Training::new(NAME, data, &self.covariance, &self.priors.priors, 2, context)?;
        let columns = training.summary.standardization.varying_columns();
        let factors = training.summary.standardization.factors();
        let factored = |mut covariance: Matrix| -> Result<ClassCovariance> {
            if self.regularization > 0.0 {
                covariance.as_mut_slice().iter_mut().for_each(|entry| *entry *= 1.0 - self.regularization);
                columns
                    .iter()
                    .for_each(|&j| covariance[(j, j)] += self.regularization * factors[j] * factors[j]);
                if !covariance.is_finite() {
                    return Err(data.features().non_finite_cause(NAME));
                }
            }
            let whitening = Whitening::new(&covariance, &columns, self.covariance.variance_floor)?;
            Ok(ClassCovariance { covariance, whitening })
        };
        let mut covariances = vec![None; training.summary.priors.len()];
        let mut singletons = Vec::new();
        let pooled = training.estimate(|code, estimate| {
            if estimate.sample_size > 1.0 {
                covariances[code] = Some(factored(estimate.covariance)?);
            } else {
                singletons.push(code);
            }
            Ok(())
        })?;
        if !singletons.is_empty() {
            let pooled = factored(pooled)?;
            singletons.into_iter().for_each(|code| covariances[code] = Some(pooled.clone()));
        }
        QdaModel::new(training.summary, covariances)
    }
}

/// In standardised coordinates. It is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ClassCovariance {
    covariance: Matrix,
    whitening: Whitening,
}

impl ClassCovariance {
    fn is_valid(&self, n_columns: usize) -> bool {
        let fits = |matrix: &Matrix| {
            matrix.n_rows() == n_columns && matrix.n_columns() == n_columns && matrix.is_finite()
        };
        fits(&self.covariance) && fits(&self.whitening.matrix) && self.whitening.log_determinant.is_finite()
    }
}

/// A fitted [`Qda`]. Its decision scores are quadratic in the features, and their softmax is the probabilities.
///
/// Two classes have one score, the log-odds of the second. More have one each, which is −∞ where the prior is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct QdaModel {
    summary: Summary,
    classes: Classes,
    /// `None` for a class with no rows.
    covariances: Vec<Option<ClassCovariance>>,
}

impl QdaModel {
    fn new(summary: Summary, covariances: Vec<Option<ClassCovariance>>) -> Result<Self> {
        let classes = summary.checked_classes()?;
        let is_valid = |(class, &prior): (&Option<ClassCovariance>, &f64)| {
            class.as_ref().map_or(prior == 0.0, |class| class.is_valid(summary.schema.n_columns()))
        };
        let are_valid =
            covariances.len() == classes.len() && covariances.iter().zip(&summary.priors).all(is_valid);
        require(are_valid, "the covariances do not fit the classes and columns")?;
        Ok(Self { summary, classes, covariances })
    }

    summary_getters!();

    /// The covariance of each class, after shrinkage and before the floor; `None` for one with no training rows.
    pub fn covariances(&self) -> Vec<Option<Matrix>> {
        let sds = self.summary.standardization.sds();
        let restore = |class: &ClassCovariance| {
            Matrix::from_fn(sds.len(), sds.len(), |i, j| sds[i] * class.covariance[(i, j)] * sds[j])
        };
        self.covariances.iter().map(|class| class.as_ref().map(restore)).collect()
    }

    /// For each class, the number of directions in which its variance was raised to `variance_floor`.
    pub fn floored_directions(&self) -> Vec<usize> {
        self.covariances
            .iter()
            .map(|class| class.as_ref().map_or(0, |class| class.whitening.n_floored))
            .collect()
    }

    /// ln p(z | k) = −½ (‖Wₖ (z − μₖ)‖² + ln det Σₖ), apart from a constant.
    fn scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.summary.scores(NAME, x, |z, out| {
            let mut centred = z.clone();
            let mut whitened = z.clone();
            for (code, class) in self.covariances.iter().enumerate() {
                let Some(ClassCovariance { whitening, .. }) = class else { continue };
                centred.as_mut_slice().copy_from_slice(z.as_slice());
                for row in centred.as_mut_slice().chunks_exact_mut(z.n_columns()) {
                    axpy(-1.0, self.summary.means.row(code), row);
                }
                multiply_into(
                    whitened.view_mut(),
                    false,
                    centred.view(),
                    whitening.matrix.view().transpose(),
                );
                for (scores, row) in out.chunks_exact_mut(self.classes.len()).zip(whitened.rows()) {
                    scores[code] = -0.5 * (dot(row, row) + whitening.log_determinant);
                }
            }
        })
    }
}

impl Predict for QdaModel {
    ml_core::accessors!(schema: summary.schema, output: summary.output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        // Off two singular covariances, scores of 1 / `variance_floor` cancel, and the order of each sum shows.
        if self.floored_directions().iter().filter(|&&count| count > 0).count() > 1 {
            return Err(Error::unsupported(
                "`qda` has no exact form as a graph of arithmetic when its covariances are singular, as those of \
                 categories are; fit it with `shrinkage`",
            ));
        }
        let log_density = |z: Values<'g>, code: usize| {
            let Some(ClassCovariance { whitening, .. }) = &self.covariances[code] else {
                return z.builder().constant(0.0);
            };
            let whitened = (z - self.summary.means.row(code)).product(whitening.matrix.clone());
            ((whitened * whitened).sum() + whitening.log_determinant) * -0.5
        };
        Ok(self
            .summary
            .graph(x, |z| z.builder().concat((0..self.classes.len()).map(|code| log_density(z, code)))))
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
}

impl Persist for QdaModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(NAME, 1, &(&self.summary, &self.covariances))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (summary, covariances) = node.decode(NAME, 1)?;
        Self::new(summary, covariances)
    }
}
