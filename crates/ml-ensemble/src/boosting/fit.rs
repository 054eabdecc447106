//! Running the rounds of boosting: to the end, until the validation loss stops falling, or as a caller says.

use ml_core::internal::split_for_early_stopping;
use ml_core::settings::InRange;
use ml_core::{
    BoxedFit, Capabilities, Context, Dataset, Fit, FitReport, Reservation, Result, StagedFit, StopReason,
    Task,
};

use super::booster::Booster;
use super::record::Rounds;
use super::{GradientBoosting, GradientBoostingModel, Loss};
use crate::size;

impl Fit for GradientBoosting {
    type Model = GradientBoostingModel;

    fn capabilities(&self) -> Capabilities {
        let tasks = self.loss.map_or(vec![Task::Classify, Task::Regress], |loss| vec![loss.task()]);
        let classifies = tasks.contains(&Task::Classify);
        Capabilities::new(&tasks)
            .gaps(true)
            .categories(true)
            .sparse(true)
            .weights(true)
            .offsets(true)
            .probabilities(classifies)
    }

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<GradientBoostingModel> {
        let data = self.admit(data)?;
        let fraction = self.early_stopping.then_some(self.validation_fraction);
        let (training, validation) = split_for_early_stopping(data, fraction, context)?;
        // From inside the pool, handing out the many small steps of a round does not put this thread to sleep.
        rayon::scope(|_| {
            let mut booster = Booster::new(self, &training, validation.as_ref(), context)?;
            let report = self.boost(&mut booster, context)?;
            booster.record.into_model(report)
        })
    }

    fn fit_in_stages(
        &self,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<Option<BoxedFit<GradientBoostingModel>>> {
        let booster = Booster::new(self, &self.admit(data)?, context.validation(), context)?;
        let tree_memory =
            size::reserve("rounds", booster.record.round_limit, booster.max_round_bytes(), context)?;
        // The squared error of `Loss` is halved.
        let is_squared = self.loss.map_or(data.task() == Task::Regress, |loss| loss == Loss::SquaredError);
        let loss_factor = if is_squared { 2.0 } else { 1.0 };
        Ok(Some(Box::new(Staged { booster, loss_factor, _tree_memory: tree_memory })))
    }
}

impl GradientBoosting {
    pub(super) fn admit<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        self.check_ranges()?;
        let who = self
            .loss
            .map_or("gradient boosting".to_owned(), |loss| format!("boosting whose `loss` is {loss}"));
        data.admit(&who, &self.capabilities())
    }

    /// Runs the rounds and keeps those of the model. There is a report if it may stop early.
    pub(super) fn boost(&self, booster: &mut impl Rounds, context: &Context) -> Result<Option<FitReport>> {
        let rounds = booster.record().round_limit;
        let mut validation_losses = Vec::new();
        let mut best_round = 0;
        let mut stop = StopReason::RoundLimit;
        let mut tree_memory = None;
        for round in 0..=rounds {
            context.progress(
                "round",
                round,
                rounds,
                booster.record().learned.training_loss.last().copied(),
            )?;
            if let Some(loss) = booster.validation_loss()? {
                validation_losses.push(loss);
                if loss < validation_losses[best_round] * (1.0 - self.tol) {
                    best_round = round;
                    booster.record().keep();
                }
                if round - best_round >= self.patience || rounds == 0 {
                    stop = StopReason::EarlyStopped;
                    break;
                }
            }
            if round == rounds {
                break;
            }
            booster.run_round()?;
            // Early stopping may end any number of rounds in time, so there only those so far count.
            let foreseen = if self.early_stopping { round + 1 } else { rounds };
            if round == 0 || self.early_stopping {
                drop(tree_memory.take());
                tree_memory =
                    Some(size::reserve("rounds", foreseen, booster.record().round_bytes(), context)?);
            }
        }
        if !self.early_stopping {
            booster.record().keep();
            return Ok(None);
        }
        Ok(Some(FitReport::new(stop, validation_losses.len() - 1, validation_losses)))
    }
}

struct Staged {
    booster: Booster,
    loss_factor: f64,
    _tree_memory: Reservation,
}

impl StagedFit for Staged {
    type Model = GradientBoostingModel;

    fn stages_left(&self) -> usize {
        self.booster.record.round_limit - self.booster.record.n_rounds()
    }

    fn advance(&mut self, stages: usize) -> Result<()> {
        let rounds = stages.min(self.stages_left());
        rayon::scope(|_| (0..rounds).try_for_each(|_| self.booster.run_round()))
    }

    fn validation_loss(&mut self) -> Result<Option<f64>> {
        Ok(self.booster.validation_loss()?.map(|loss| self.loss_factor * loss))
    }

    fn keep(&mut self) {
        self.booster.record.keep();
    }

    fn finish(self: Box<Self>) -> Result<GradientBoostingModel> {
        self.booster.record.into_model(None)
    }
}
