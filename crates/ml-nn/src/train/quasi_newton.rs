//! Training by L-BFGS, on all rows at once.

use std::cell::RefCell;

use ml_core::optimize::Lbfgs;
use ml_core::{Context, Dataset, FitReport, Result, StopReason, matrix_bytes};

use super::source::Source;
use super::step::Stepper;
use crate::engine::{Network, Real};
use crate::model::{History, Parts};
use crate::{Mlp, MlpModel, Optimizer};

/// The steps that are remembered.
const PAIRS: usize = 10;

/// `network` is that of `model`. The remembered steps are not saved, so a resumed fit starts without them.
pub(super) fn run<T: Real>(
    settings: &Mlp,
    model: &MlpModel,
    network: &Network<T>,
    data: &Dataset,
    context: &Context,
) -> Result<MlpModel> {
    let parts = &model.parts;
    let bytes = matrix_bytes(2 * PAIRS, parts.weights.len());
    let _memory = context.reserve("the steps that L-BFGS remembers", bytes, "use another `optimizer`")?;
    let penalties = settings.penalties(data).map(|strength| strength / data.total_weight());
    // Any fault of the rows shows here, so a later failure is only a step too far.
    super::loss_and_gradient(settings, model, data)?;
    let source = Source::new(data, &parts.coding);
    let stepper = Stepper::for_whole_batch(network, &source);
    let state = RefCell::new((stepper, source));
    let objective = |weights: &[f64], gradient: &mut [f64]| {
        let (stepper, source) = &mut *state.borrow_mut();
        stepper.network.values = network.shape.pack(weights);
        let Ok((loss, slopes)) = stepper.whole_batch(source, penalties) else { return f64::NAN };
        gradient.copy_from_slice(&slopes);
        loss
    };
    let lbfgs = Lbfgs::new().memory(PAIRS).tol(settings.tolerance()).max_iter(settings.max_epochs());
    let minimum = lbfgs.minimize_with(&objective, &parts.weights, context)?;

    let mut losses = parts.report.history().to_vec();
    match minimum.report().history() {
        [at_start] => losses.push(*at_start),
        values => losses.extend(&values[1..]),
    }
    let stop = match minimum.report().stop_reason() {
        StopReason::IterationLimit => StopReason::EpochLimit,
        // Rounding, or a kink of ReLU, is where such a fit normally ends.
        StopReason::Stalled => StopReason::Plateau,
        other => other,
    };
    let history = History {
        optimizer: Optimizer::Lbfgs,
        steps: 0,
        memories: Vec::new(),
        best_epoch: losses.len(),
        latest: None,
        ..parts.history.clone()
    };
    // Rounded to the model's precision.
    let weights = network.shape.unpack(&network.shape.pack::<T>(minimum.point()));
    let report = FitReport::new(stop, losses.len(), losses);
    MlpModel::new(Parts { weights, history, report, ..parts.clone() })
}
