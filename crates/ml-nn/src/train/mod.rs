//! Training, from random weights or from those of an earlier fit.

mod epochs;
mod quasi_newton;
mod source;
mod step;
mod update;
mod window;

use ml_core::split::inner_hold_out;
use ml_core::{Context, Dataset, Fit, Reservation, Result};

use self::source::Source;
use self::step::Stepper;
use crate::engine::{Network, Real, all_finite};
use crate::model::Packed;
use crate::{Layer, Mlp, MlpModel, NAME, Optimizer, Precision};

/// Reserves the memory for training a network whose layers have these `widths`.
pub(crate) fn reserve(widths: &[usize], precision: Precision, context: &Context) -> Result<Reservation> {
    /// The first, current, best, transposed and final weights, the gradient, and the optimiser's two memories.
    const WORKING_COPIES: f64 = 8.0;
    /// The first and the final model, and the optimiser's memories in the latter, are in double precision.
    const SAVED_COPIES: f64 = 6.0;
    let n_weights: f64 = widths.windows(2).map(|pair| (pair[0] as f64 + 1.0) * pair[1] as f64).sum();
    let working_bytes = if precision == Precision::F32 { 4.0 } else { 8.0 };
    let bytes = n_weights * (WORKING_COPIES * working_bytes + SAVED_COPIES * 8.0);
    context.reserve(
        "the weights and the optimiser's state",
        bytes,
        "use fewer columns or smaller `hidden` layers",
    )
}

/// `data` are admitted and matched to `model`.
pub(crate) fn run(settings: &Mlp, model: &MlpModel, data: &Dataset, context: &Context) -> Result<MlpModel> {
    if settings.optimizer == Optimizer::Lbfgs {
        return rayon::scope(|_| match &model.packed {
            Packed::F32(network) => quasi_newton::run(settings, model, network, data, context),
            Packed::F64(network) => quasi_newton::run(settings, model, network, data, context),
        });
    }
    let (training, validation) = match context.validation() {
        _ if !settings.stops_early(data.n_rows()) => (data.clone(), None),
        Some(rows) => {
            let checked = rows.admit(NAME, &settings.capabilities()).and_then(|rows| model.aligned(&rows));
            let checked = checked.and_then(|rows| rows.features().require_finite(NAME).map(|()| rows));
            (data.clone(), Some(checked.map_err(|e| e.at("validation rows"))?))
        }
        None => {
            let split = inner_hold_out(data, settings.validation_fraction, context);
            let (training, held_out) = split.map_err(|e| e.at("early stopping"))?.apply(data)?;
            (training, Some(held_out))
        }
    };
    let job = epochs::Job { settings, model, training: &training, validation: validation.as_ref(), context };
    // Inside the pool, a step hands work to other threads without a queue or a sleep.
    rayon::scope(|_| match &model.packed {
        Packed::F32(network) => job.run(network),
        Packed::F64(network) => job.run(network),
    })
}

pub(crate) fn loss_and_gradient(
    settings: &Mlp,
    model: &MlpModel,
    data: &Dataset,
) -> Result<(f64, Vec<Layer>)> {
    let penalties = settings.penalties(data).map(|strength| strength / data.total_weight());
    let (loss, gradient) = match &model.packed {
        Packed::F32(network) => whole_batch(network, &mut Source::new(data, &model.parts.coding), penalties),
        Packed::F64(network) => whole_batch(network, &mut Source::new(data, &model.parts.coding), penalties),
    }?;
    if !(loss.is_finite() && all_finite(&gradient)) {
        return Err(data.features().non_finite_cause(NAME));
    }
    Ok((loss, Layer::split(model.widths(), &gradient)))
}

fn whole_batch<T: Real>(
    network: &Network<T>,
    source: &mut Source<T>,
    penalties: [f64; 2],
) -> Result<(f64, Vec<f64>)> {
    Stepper::for_whole_batch(network, source).whole_batch(source, penalties)
}
