//! Stochastic gradient descent, on all the rows or on one batch after another.

use ml_core::internal::linalg::{Design, Standardized};
use ml_core::optimize::{Objective, Sgd, Terms};
use ml_core::{ClassWeight, Context, Dataset, Error, Predict, Result};
use serde::{Deserialize, Serialize};

use super::diagnosis::Uncertainty;
use super::objective::MeanLoss;
use super::problem::{Problem, standardized};
use super::{LogisticRegression, LogisticRegressionModel, NAME, Solver};

/// What the next batch needs to know of the earlier ones. Its serde form is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stream {
    scale: Vec<f64>,
    total_weight: f64,
    updates: usize,
}

impl Stream {
    pub(super) fn suits(&self, n_columns: usize) -> bool {
        self.scale.len() == n_columns
            && self.scale.iter().chain([&self.total_weight]).all(|v| v.is_finite() && *v > 0.0)
    }
}

pub(super) fn sgd(settings: &LogisticRegression) -> Sgd {
    Sgd::new()
        .tol(settings.tol)
        .batch(settings.batch)
        .schedule(settings.schedule)
        .learning_rate(settings.learning_rate.unwrap_or(1.0))
}

/// Term i is n times row i's contribution to the loss, plus the whole penalty.
impl Terms for Problem<'_> {
    fn n_terms(&self) -> usize {
        self.codes.len()
    }

    fn evaluate_terms(&self, x: &[f64], indices: &[usize], gradient: &mut [f64]) -> f64 {
        if indices.len() == self.n_terms() {
            return self.objective().evaluate(x, gradient);
        }
        let whole = &self.design;
        let rows = self.data.features().select_rows(indices);
        let design = rows.and_then(|rows| {
            Standardized::with_frame(&rows, whole.shift(), whole.scale(), whole.has_intercept())
        });
        let Ok(design) = &design else { return f64::NAN };
        let factor = self.n_terms() as f64 / indices.len() as f64;
        let (codes, weights): (Vec<u32>, Vec<f64>) =
            indices.iter().map(|&i| (self.codes[i], self.weights[i] * factor)).unzip();
        MeanLoss { design, codes: &codes, weights: &weights, ..self.objective() }.evaluate(x, gradient)
    }
}

impl LogisticRegression {
    /// One epoch of SGD over `batch`, going on from the `earlier` model if there is one. The `solver` is not used.
    ///
    /// The first batch fixes the columns, their scaling and the class list, so it should be typical and should list
    /// every class (see [`Labels::recoded`](ml_core::Labels::recoded)). The rate goes on falling from batch to batch, and
    /// the penalty is shared out over all the weight seen so far. The state survives saving and loading.
    ///
    /// ```
    /// use ml_linear::{LogisticRegression, prelude::*};
    ///
    /// let (learner, mut model) = (LogisticRegression::new(), None);
    /// for seed in 0..20 {
    ///     let batch = ml_core::generate::moons(200, 0.1, seed)?;
    ///     model = Some(learner.fit_batch(model.as_ref(), &batch, &Context::new())?);
    /// }
    /// assert!(model.unwrap().coefficient_matrix().row(0)[1] < -3.0); // class 1 is the lower moon
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn fit_batch(
        &self,
        earlier: Option<&LogisticRegressionModel>,
        batch: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<LogisticRegressionModel> {
        if self.class_weight == ClassWeight::Balanced {
            return Err(Error::setting(
                "class_weight",
                "balanced",
                "given factors, since one batch does not show the balance",
            ));
        }
        self.require_free_intercept("in batches")?;
        let settings = &self.clone().solver(Solver::Sgd);
        let data =
            &settings.admit(&earlier.map_or_else(|| Ok(batch.clone()), |model| as_for(model, batch))?)?;
        let (design, mut stream) = match earlier {
            None => {
                let (design, _) = standardized(settings, data)?;
                let scale = design.scale().to_vec();
                (design, Stream { scale, total_weight: 0.0, updates: 0 })
            }
            Some(model) => {
                let stream = model.stream.clone().ok_or_else(|| {
                    Error::unsupported("the earlier model was not fitted in batches; start from `None`")
                })?;
                data.features().require_finite(NAME)?;
                (
                    Standardized::with_frame(
                        data.features(),
                        &model.map.centre,
                        &stream.scale,
                        settings.intercept,
                    )?,
                    stream,
                )
            }
        };
        stream.total_weight += data.total_weight();
        let every_class = (0..data.labels()?.classes().len() as u32).collect();
        let problem = Problem::new(settings, data, design, every_class, stream.total_weight)?;

        let mut start = vec![0.0; problem.n_scores() * problem.design.n_columns()];
        if let Some(LogisticRegressionModel { map, .. }) = earlier {
            for ((unknowns, weights), at_centre) in
                start.chunks_mut(problem.design.n_columns()).zip(map.weights.rows()).zip(&map.at_centre)
            {
                let values = weights
                    .iter()
                    .zip(&stream.scale)
                    .map(|(weight, scale)| weight * scale)
                    .chain([*at_centre]);
                unknowns.iter_mut().zip(values).for_each(|(unknown, value)| *unknown = value);
            }
        }
        let minimum = sgd(settings)
            .epochs(1)
            .earlier_updates(stream.updates)
            .minimize_with(&problem, &start, context)?;
        stream.updates = stream.updates.saturating_add(data.n_rows().div_ceil(settings.batch));
        Ok(LogisticRegressionModel {
            map: problem.linear_map(minimum.point())?,
            output: earlier.map_or_else(|| data.output(), |model| model.output.clone()),
            present: problem.present,
            report: minimum.report().clone(),
            uncertainty: Uncertainty::NotConverged,
            stream: Some(stream),
            errors: settings.errors,
            deviance: None,
            caveat: None,
        })
    }
}

/// `batch` in the columns and classes of `model`.
fn as_for<'a>(model: &LogisticRegressionModel, batch: &Dataset<'a>) -> Result<Dataset<'a>> {
    let classes = model.output.classes().ok_or_else(|| Error::damaged("a classifier has no classes"))?;
    batch
        .with_features(model.schema().align(batch.features())?)?
        .with_target(batch.labels()?.recoded(classes)?)
}
