//! The settings.

use ml_core::internal::weights;
use ml_core::settings::{InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Error, Fit, Result, Task, validate};

use crate::options::{HiddenLayers, ScheduleKind};
use crate::{Activation, Batch, Init, Loss, MlpModel, NAME, Optimizer, Precision, Schedule, train};

/// From this many rows on, a tenth of them can tell when to stop, and the rest hardly miss them.
const EARLY_STOPPING_ROWS: usize = 1000;
const MAX_AUTO_BATCH: usize = 200;

/// A fully connected network. The target decides whether it classifies, regresses or assigns label sets.
///
/// Each step descends the objective of one batch,
/// (Σᵢ wᵢ · loss(xᵢ, yᵢ) + ½ `alpha` · Σ W² + `l1` · Σ |W|) / B, where W runs over the weights but not the biases, and B
/// is the number of rows in the batch times the mean row weight. With [`Batch::Auto`] the penalties weigh as they would
/// in batches of 200. By default real targets are standardised first, and predictions
/// come back in their own units. Columns are used as they are.
///
/// ```
/// use ml_nn::{Mlp, ml_core::generate, prelude::*};
///
/// let (data, new) = (generate::moons(600, 0.1, 0)?, generate::moons(100, 0.05, 1)?);
/// let model = Mlp::new().hidden([32, 16]).early_stopping(true).fit(&data)?;
/// assert_eq!(model.predict(new.features())?, *new.target());
/// assert_eq!(model.widths(), [2, 32, 16, 1]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Mlp {
    /// The units in each hidden layer, such as `64x32`; `none` makes the model linear.
    #[setting(default = HiddenLayers(vec![100]), no_setter)]
    pub(crate) hidden: HiddenLayers,
    /// The hidden units' activation function.
    #[setting(default = Activation::Relu)]
    pub(crate) activation: Activation,
    /// The loss of one row; `auto` is `log-loss` for classes and label sets, and `squared-error` for real values.
    #[setting(default = Loss::Auto)]
    pub(crate) loss: Loss,
    /// The update rule. `lbfgs` suits small data.
    #[setting(default = Optimizer::Adam)]
    pub(crate) optimizer: Optimizer,
    /// The learning rate; `auto` is 0.001 for `adam` and 0.01 otherwise.
    #[setting(none = "auto", range = positive(), search = log(1e-4, 0.03))]
    learning_rate: Option<f64>,
    /// The most passes over the data; `auto` is 2000, or 200 with `tol=0`, or one period of the cosine.
    #[setting(none = "auto", range = at_least(1))]
    epochs: Option<usize>,
    /// The most rows in a step, or `full`; `auto` is from 16 to 200.
    #[setting(default = Batch::Auto, range = at_least(1), into)]
    batch: Batch,
    /// How the learning rate falls.
    #[setting(default = ScheduleKind::Constant, no_setter)]
    schedule: ScheduleKind,
    /// The power of `inverse`, or the factor of `exponential` or `step`; `auto` is 0.5, 0.95 and 0.5 in that order.
    #[setting(none = "auto", range = non_negative(), no_setter)]
    decay: Option<f64>,
    /// The epochs of a step or of the cosine; `auto` is 10 for `step`, and `epochs` or else 200 for `cosine`.
    #[setting(none = "auto", range = at_least(1), no_setter)]
    period: Option<usize>,
    /// The fraction of its velocity that `momentum` or `nesterov` keeps.
    #[setting(default = 0.9, range = at_least(0).below(1))]
    pub(crate) momentum: f64,
    /// Adam's decay of the mean gradient.
    #[setting(default = 0.9, range = at_least(0).below(1))]
    pub(crate) beta1: f64,
    /// Adam's decay of the mean squared gradient.
    #[setting(default = 0.999, range = at_least(0).below(1))]
    pub(crate) beta2: f64,
    /// The strength of the L2 penalty; `auto` is 0.0001, times the mean row weight if that is below 1.
    #[setting(none = "auto", range = non_negative(), search = log(1e-6, 1.0))]
    alpha: Option<f64>,
    /// The strength of the L1 penalty.
    ///
    /// Weights come to hover near 0, not to rest on it.
    #[setting(default = 0.0, range = non_negative())]
    pub(crate) l1: f64,
    /// The chance that a hidden unit is left out for a training row.
    ///
    /// The others are scaled up to match.
    #[setting(default = 0.0, range = at_least(0).below(1), search = linear(0.0, 0.5))]
    pub(crate) dropout: f64,
    /// Whether to keep the weights of the least validation loss; `auto` does from 1000 rows on, without `epochs`,
    /// `tol` or a schedule.
    ///
    /// Training stops `patience` epochs after that loss. It uses the [`Context`]'s validation rows, and holds some out
    /// if there are none. With `auto` the test of `tol` applies as well.
    #[setting(none = "auto")]
    pub(crate) early_stopping: Option<bool>,
    /// The fraction of rows that early stopping holds out.
    #[setting(default = 0.1, range = above(0).below(1))]
    pub(crate) validation_fraction: f64,
    /// The consecutive epochs without improvement that end training.
    #[setting(default = 10, range = at_least(1))]
    pub(crate) patience: usize,
    /// The least improvement of the training loss; `auto` is 0.0001, and 0 runs every epoch.
    ///
    /// It is measured from the best loss so far, and applies without early stopping.
    #[setting(none = "auto", range = non_negative())]
    tol: Option<f64>,
    /// How the first weights are drawn.
    #[setting(default = Init::Glorot)]
    pub(crate) init: Init,
    /// Whether each epoch takes the rows in a new random order.
    #[setting(default = true)]
    pub(crate) shuffle: bool,
    /// Whether real targets are learned in standard units, so that their own do not matter.
    #[setting(default = true)]
    pub(crate) standardize_target: bool,
    /// The number type of the weights and the arithmetic.
    #[setting(default = Precision::F32)]
    pub(crate) precision: Precision,
}

impl Mlp {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The units in each hidden layer (default one layer of 100). With none the model is linear.
    #[must_use]
    pub fn hidden(self, hidden: impl Into<Vec<usize>>) -> Self {
        Self { hidden: HiddenLayers(hidden.into()), ..self }
    }

    /// How the rate falls (default not at all).
    #[must_use]
    pub fn schedule(self, schedule: Schedule) -> Self {
        let (schedule, decay, period) = match schedule {
            Schedule::Constant => (ScheduleKind::Constant, None, None),
            Schedule::InverseTime(power) => (ScheduleKind::Inverse, Some(power), None),
            Schedule::Exponential(factor) => (ScheduleKind::Exponential, Some(factor), None),
            Schedule::Step { every, factor } => (ScheduleKind::Step, Some(factor), Some(every)),
            Schedule::Cosine(period) => (ScheduleKind::Cosine, None, Some(period)),
            Schedule::Adaptive => (ScheduleKind::Adaptive, None, None),
        };
        Self { schedule, decay, period, ..self }
    }

    /// Trains `model` for `epochs` more, with seed 0. See [`resume_with`](Self::resume_with).
    ///
    /// ```
    /// use ml_nn::{Mlp, ml_core::generate, prelude::*};
    ///
    /// let (data, five) = (generate::moons(100, 0.1, 0)?, Mlp::new().epochs(5));
    /// assert_eq!(five.resume(&five.fit(&data)?, &data)?, Mlp::new().epochs(10).fit(&data)?);
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn resume(&self, model: &MlpModel, data: &Dataset<'_>) -> Result<MlpModel> {
        self.resume_with(model, data, &Context::new())
    }

    /// Trains `model` for `epochs` more, on the same data or on others with its columns and classes.
    ///
    /// The layers, activation, loss, precision and scaling of targets stay the model's. Its optimiser's state is kept
    /// unless the optimiser is another. With the same settings, data and seed, two runs equal one of their joint length,
    /// except with L-BFGS, which starts without its remembered steps.
    pub fn resume_with(
        &self,
        model: &MlpModel,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<MlpModel> {
        let _memory = train::reserve(model.widths(), model.parts.precision, context)?;
        train::run(self, model, &model.matched(&self.admit(data)?)?, context)
    }

    /// The objective of `model` with all of `data` as one batch and no dropout, and its gradient by backpropagation.
    ///
    /// Of these settings only the penalties count.
    pub fn loss_and_gradient(
        &self,
        model: &MlpModel,
        data: &Dataset<'_>,
    ) -> Result<(f64, Vec<crate::Layer>)> {
        train::loss_and_gradient(self, model, &model.matched(&self.admit(data)?)?)
    }

    pub(crate) fn rate(&self) -> f64 {
        self.learning_rate.unwrap_or(if self.optimizer == Optimizer::Adam { 0.001 } else { 0.01 })
    }

    pub(crate) fn rate_schedule(&self) -> Schedule {
        match self.schedule {
            ScheduleKind::Constant => Schedule::Constant,
            ScheduleKind::Inverse => Schedule::InverseTime(self.decay.unwrap_or(0.5)),
            ScheduleKind::Exponential => Schedule::Exponential(self.decay.unwrap_or(0.95)),
            ScheduleKind::Step => {
                Schedule::Step { every: self.period.unwrap_or(10), factor: self.decay.unwrap_or(0.5) }
            }
            ScheduleKind::Cosine => Schedule::Cosine(self.period.or(self.epochs).unwrap_or(200)),
            ScheduleKind::Adaptive => Schedule::Adaptive,
        }
    }

    pub(crate) fn max_epochs(&self) -> usize {
        match (self.epochs, self.rate_schedule()) {
            (Some(epochs), _) | (None, Schedule::Cosine(epochs)) => epochs,
            (None, _) if self.tol == Some(0.0) => 200,
            (None, _) => 2000,
        }
    }

    pub(crate) fn tolerance(&self) -> f64 {
        self.tol.unwrap_or(1e-4)
    }

    pub(crate) fn stops_early(&self, n_rows: usize) -> bool {
        let length_is_open =
            self.epochs.is_none() && self.tol.is_none() && self.schedule == ScheduleKind::Constant;
        self.early_stopping.unwrap_or(length_is_open && n_rows >= EARLY_STOPPING_ROWS)
    }

    /// The strengths of the L2 and L1 penalties.
    pub(crate) fn penalties(&self, data: &Dataset) -> [f64; 2] {
        [self.alpha.unwrap_or_else(|| 1e-4 * weights::default_penalty_scale(data)), self.l1]
    }

    /// How many times an epoch counts the penalties. A smaller automatic batch does not make them stronger.
    pub(crate) fn penalties_per_epoch(&self, n_rows: usize) -> usize {
        if self.batch == Batch::Auto && self.optimizer != Optimizer::Rprop {
            n_rows.div_ceil(MAX_AUTO_BATCH)
        } else {
            self.steps_per_epoch(n_rows)
        }
    }

    pub(crate) fn steps_per_epoch(&self, n_rows: usize) -> usize {
        match (self.batch, self.optimizer) {
            (Batch::Full, _) | (_, Optimizer::Rprop) => 1,
            (Batch::Auto, _) => n_rows.div_ceil((n_rows / 32).clamp(16, MAX_AUTO_BATCH)),
            (Batch::Rows(rows), _) => n_rows.div_ceil(rows),
        }
    }

    fn admit<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        self.check_ranges()?;
        self.hidden.0.iter().try_for_each(|&units| validate::at_least("hidden", units, 1))?;
        self.rate_schedule().check_factor()?;
        let rprop = self.optimizer == Optimizer::Rprop;
        if let Batch::Rows(rows) = self.batch
            && rprop
            && rows < data.n_rows()
        {
            return Err(Error::setting("batch", rows, "`full` for RPROP, which needs exact signs"));
        }
        if rprop && self.schedule != ScheduleKind::Constant {
            return Err(Error::setting(
                "schedule",
                "set",
                "`constant` for RPROP, which adapts its own steps",
            ));
        }
        if self.optimizer == Optimizer::Lbfgs {
            self.check_for_lbfgs(data.n_rows())?;
        }
        data.admit(NAME, &self.capabilities())
    }

    /// A line search needs one smooth objective throughout.
    fn check_for_lbfgs(&self, n_rows: usize) -> Result<()> {
        let conflicts = [
            ("batch", matches!(self.batch, Batch::Rows(rows) if rows < n_rows)),
            ("schedule", self.schedule != ScheduleKind::Constant),
            ("dropout", self.dropout > 0.0),
            ("l1", self.l1 > 0.0),
            ("early_stopping", self.early_stopping == Some(true)),
        ];
        match conflicts.into_iter().find(|(_, conflicts)| *conflicts) {
            Some((key, _)) => Err(Error::setting(key, "set", "left out for L-BFGS")),
            None => Ok(()),
        }
    }
}

impl Fit for Mlp {
    type Model = MlpModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<MlpModel> {
        let data = self.admit(data)?;
        let widths = [&[data.n_columns()], &self.hidden.0[..], &[data.output().width()]].concat();
        let _memory = train::reserve(&widths, self.precision, context)?;
        train::run(self, &MlpModel::random(self, &data, context)?, &data, context)
    }

    fn capabilities(&self) -> Capabilities {
        let tasks: &[Task] = match self.loss {
            Loss::LogLoss => &[Task::Classify, Task::MultiLabel],
            _ => &[Task::Classify, Task::Regress, Task::MultiOutput, Task::MultiLabel],
        };
        Capabilities::new(tasks).sparse(true).weights(true).probabilities(true).wants_scaling(true)
    }
}
