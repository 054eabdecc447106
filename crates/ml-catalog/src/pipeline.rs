//! Fitting a row of learners whose types are erased.

use ml_core::internal::FittedStep;
use ml_core::{BoxedFit, Capabilities, Context, Dataset, Fit, Result};

use crate::AnyModel;
use crate::erased::{Fitted, Learner};

/// One or more learners in a row, fitted by the typed `Chain`.
pub(crate) struct Pipeline<'a>(pub(crate) &'a [Learner]);

impl Fit for Pipeline<'_> {
    type Model = AnyModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<AnyModel> {
        Ok(self.fit_step(data, context)?.0)
    }

    fn fit_step(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<(AnyModel, Option<Vec<usize>>)> {
        if let [only] = self.0 {
            let (fitted, rows) = (only.fit_step)(data, context)?;
            return Ok((AnyModel::new(vec![fitted])?, rows));
        }
        let (first, rest) = self.0.split_at(self.0.len() / 2);
        let (chain, rows) = Pipeline(first).then(Pipeline(rest)).fit_step(data, context)?;
        let (first, rest) = chain.into_parts();
        Ok((first.followed_by(rest)?, rows))
    }

    fn fit_in_stages(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Option<BoxedFit<AnyModel>>> {
        let ready = self.fit_steps(data, context)?;
        let fit =
            (self.last().fit_in_stages)(&ready.training, &context.clone().with_validation(ready.validation))?;
        Ok(fit.map(|fit| fit.map(|last| joined(ready.steps, last))))
    }

    fn capabilities(&self) -> Capabilities {
        self.0[1..].iter().fold(self.0[0].capabilities, |so_far, next| so_far.then(next.capabilities))
    }
}

pub(crate) enum Started {
    Staged(BoxedFit<AnyModel>),
    Finished(AnyModel),
}

/// The fitted steps, and what they give the last learner.
struct Ready<'a> {
    steps: Option<AnyModel>,
    training: Dataset<'a>,
    validation: Option<Dataset<'a>>,
}

fn joined(steps: Option<AnyModel>, last: Fitted) -> Result<AnyModel> {
    let last = AnyModel::new(vec![last])?;
    match steps {
        Some(steps) => steps.followed_by(last),
        None => Ok(last),
    }
}

impl Pipeline<'_> {
    fn last(&self) -> &Learner {
        &self.0[self.0.len() - 1]
    }

    fn fit_steps<'a>(&self, data: &Dataset<'a>, context: &Context<'a>) -> Result<Ready<'a>> {
        let mut ready =
            Ready { steps: None, training: data.clone(), validation: context.validation().cloned() };
        for learner in &self.0[..self.0.len() - 1] {
            let context = context.clone().with_validation(ready.validation.clone());
            let FittedStep { model: step, training, validation, .. } =
                FittedStep::new(&Pipeline(std::slice::from_ref(learner)), &ready.training, &context)?;
            ready.training = training;
            ready.validation = validation;
            ready.steps = Some(match ready.steps {
                Some(earlier) => earlier.followed_by(step)?,
                None => step,
            });
        }
        Ok(ready)
    }

    /// A fit in stages, or else a whole fit that has not seen the validation rows. The steps are fitted once either way.
    pub(crate) fn start(&self, data: &Dataset, context: &Context) -> Result<Started> {
        let Ready { steps, training, validation } = self.fit_steps(data, context)?;
        if let Some(fit) =
            (self.last().fit_in_stages)(&training, &context.clone().with_validation(validation))?
        {
            return Ok(Started::Staged(fit.map(|last| joined(steps, last))));
        }
        let (last, _) = (self.last().fit_step)(&training, &context.clone().with_validation(None))?;
        joined(steps, last).map(Started::Finished)
    }
}
