//! Starting a fit, and running it to its end.

use ml_core::internal::split_for_early_stopping;
use ml_core::internal::weights::relative;
use ml_core::settings::InRange;
use ml_core::{BoxedFit, Capabilities, Context, Dataset, Error, Fit, FitReport, Result, StopReason, Task};

use super::rounds::Rounds;
use super::target::Link;
use super::{SymmetricBoosting, SymmetricBoostingModel};

impl Fit for SymmetricBoosting {
    type Model = SymmetricBoostingModel;

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Classify, Task::Regress])
            .gaps(true)
            .categories(true)
            .sparse(true)
            .weights(true)
            .probabilities(true)
    }

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<SymmetricBoostingModel> {
        let data = self.admit(data)?;
        let fraction = self.early_stopping.then_some(self.validation_fraction);
        let (training, validation) = split_for_early_stopping(data, fraction, context)?;
        let context = context.clone().with_validation(validation);
        // From inside the pool, handing out the many small steps of a round does not put this thread to sleep.
        rayon::scope(|_| self.run(self.start(&training, &context)?, &context))
    }

    fn fit_in_stages(
        &self,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<Option<BoxedFit<SymmetricBoostingModel>>> {
        self.start(&self.admit(data)?, context).map(Some)
    }
}

impl SymmetricBoosting {
    fn admit<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        self.check_ranges()?;
        data.admit("symmetric boosting", &self.capabilities())
    }

    fn start(&self, training: &Dataset, context: &Context) -> Result<BoxedFit<SymmetricBoostingModel>> {
        let weights = relative(training);
        let link = Link::new(training, &weights)?;
        Ok(match link.n_scores() {
            1 => Box::new(Rounds::<1>::new(self, training, link, weights, context)?),
            2..=4 => Box::new(Rounds::<2>::new(self, training, link, weights, context)?),
            _ => Box::new(Rounds::<4>::new(self, training, link, weights, context)?),
        })
    }

    fn run(
        &self,
        mut fit: BoxedFit<SymmetricBoostingModel>,
        context: &Context,
    ) -> Result<SymmetricBoostingModel> {
        let rounds = fit.stages_left();
        let mut losses: Vec<f64> = Vec::new();
        let mut best = 0;
        let mut stop = if rounds == 0 { StopReason::EarlyStopped } else { StopReason::RoundLimit };
        for round in 0..=rounds {
            if self.early_stopping {
                let refusal = "no row has a positive weight and a class that training has; give at least one";
                losses.push(
                    fit.validation_loss()?.ok_or_else(|| Error::data(refusal).at("in the validation set"))?,
                );
            }
            context.progress("round", round, rounds, losses.last().copied())?;
            if !self.early_stopping || losses[round] < losses[best] {
                best = round;
                fit.keep();
            }
            if round - best >= self.patience {
                stop = StopReason::EarlyStopped;
                break;
            }
            fit.advance(1)?;
        }
        let mut model = fit.finish()?;
        model.learned.report = self.early_stopping.then(|| FitReport::new(stop, losses.len() - 1, losses));
        Ok(model)
    }
}
