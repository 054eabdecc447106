//! Exposures and offsets for learners of the catalogue.

use ml_core::{Capabilities, Context, Dataset, Error, Fit, Labels, Result, Target, Task};
use ml_eval::Baseline;
use ml_linear::internal::family::{Response, best_constant};
use ml_linear::{
    Caveat, Family, GlmModel, LogisticRegressionModel, Offset, OffsetColumns, OffsetModel, OlsModel,
};

use crate::erased::Learner;
use crate::target_family::family_with_offsets;
use crate::{AnyLearner, AnyModel};

/// The baseline that honours offsets: one rate for every exposure, or one constant beside every offset.
struct OffsetBaseline(OffsetColumns);

/// The best constant of a family, as the model of a [`Baseline`].
struct ConstantOf(Family);

impl Fit for ConstantOf {
    type Model = AnyModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<AnyModel> {
        let data = data.admit("baseline", &self.capabilities())?;
        let response = Response::new(self.0, 0.0);
        response.check_target(&data, "baseline")?;
        let y = match data.labels() {
            Ok(labels) if labels.classes().len() != 2 => {
                return Err(Error::unsupported("an offset needs values or two classes; leave it out"));
            }
            Ok(labels) => labels.codes().iter().map(|&code| f64::from(code)).collect(),
            Err(_) => data.values()?.to_vec(),
        };
        let mean = self.0.links()[0].mean(best_constant(response, &y, data.weights(), data.offsets())?.score);
        // Two rows whose plain baseline is that mean.
        let (target, weights): (Target, _) = match data.labels() {
            Ok(labels) => {
                (Labels::from_codes(labels.classes().clone(), vec![0, 1])?.into(), [1.0 - mean, mean])
            }
            Err(_) => (vec![mean; 2].into(), [1.0; 2]),
        };
        let rows = data.select_rows(&[0, 0])?.without_offsets().with_target(target)?.with_weights(weights)?;
        AnyLearner::predictor("baseline", Baseline::new()).fit_with(&rows, context)
    }

    fn capabilities(&self) -> Capabilities {
        Baseline::new().capabilities().with_tasks(&[Task::Classify, Task::Regress]).offsets(true)
    }
}

impl Fit for OffsetBaseline {
    type Model = OffsetModel<AnyModel>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        let family = match family_with_offsets(&self.0.apply(data)?, &self.0)? {
            Family::Gamma | Family::Tweedie => Family::Poisson,
            family => family,
        };
        Offset::new(ConstantOf(family), self.0.clone()).link(family.links()[0]).fit_with(data, context)
    }

    fn capabilities(&self) -> Capabilities {
        ConstantOf(Family::Gaussian).capabilities().offsets(false)
    }
}

/// `base`, with all its preparation, behind the `columns`.
pub(crate) fn behind_offsets(base: AnyLearner, columns: &OffsetColumns) -> Learner {
    if crate::compare::is_baseline(&base) {
        return Learner::predictor(OffsetBaseline(columns.clone()));
    }
    Learner::predictor(Offset::new(base, columns.clone()))
}

impl AnyModel {
    /// The model behind any exposure or offset: the one that reads the other columns, and that has the steps.
    pub fn without_offsets(&self) -> &Self {
        self.downcast::<OffsetModel<Self>>().map_or(self, OffsetModel::inner)
    }

    /// The terms of an unpenalised `glm`, `logistic` or `ols` that are collinear or separated.
    pub fn caveats(&self) -> Vec<Caveat> {
        let model = self.without_offsets();
        let of_glm = model.downcast().map(GlmModel::caveats);
        let of_logistic = model.downcast().map(LogisticRegressionModel::caveats);
        of_glm.or(of_logistic).or_else(|| model.downcast().map(OlsModel::caveats)).unwrap_or_default()
    }
}
