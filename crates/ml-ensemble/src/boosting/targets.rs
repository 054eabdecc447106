//! Targets and weights as the losses take them.

use ml_core::{Dataset, Error, Labels, Result, Task};
use ml_linear::internal::family::Response;

use super::{GradientBoosting, Loss};

/// How the targets and weights of any rows are read for one fit.
pub(super) struct TargetReader<'a> {
    pub(super) training: &'a Dataset<'a>,
    pub(super) loss: Loss,
    /// The codes of the classes that training has.
    pub(super) present: Vec<u32>,
    class_weights: Option<Vec<f64>>,
    /// For a loss that refuses some targets.
    response: Option<Response>,
}

impl<'a> TargetReader<'a> {
    pub(super) fn new(settings: &GradientBoosting, training: &'a Dataset<'a>) -> Result<Self> {
        let usual = if training.task() == Task::Classify { Loss::LogLoss } else { Loss::SquaredError };
        let loss = settings.loss.unwrap_or(usual);
        let present = training.labels().map_or(Vec::new(), Labels::present_codes);
        if training.offsets().is_some() && loss == Loss::LogLoss && present.len() != 2 {
            return Err(Error::unsupported("an offset needs values or two classes; leave it out"));
        }
        let response = loss.log_family().map(|family| Response::new(family, settings.power));
        Ok(Self {
            training,
            loss,
            present,
            class_weights: settings.class_weight.factors(training)?,
            response,
        })
    }

    /// A row of a class that training lacks gets weight 0: no score could lower its loss.
    pub(super) fn read(&self, data: &Dataset) -> Result<(Vec<f64>, Vec<f64>)> {
        let mut weights = data.weights().map_or_else(|| vec![1.0; data.n_rows()], <[f64]>::to_vec);
        let Ok(known) = self.training.labels() else {
            if let Some(response) = self.response {
                response.check_target(&data.clone().without_weights(), "loss")?;
            }
            return Ok((data.values()?.to_vec(), weights));
        };
        let meaning = |label| {
            let code = known.classes().code(label)?;
            let factor = self.class_weights.as_ref().map_or(1.0, |factors| factors[code as usize]);
            Some((self.present.binary_search(&code).ok()? as f64, factor))
        };
        let labels = data.labels()?;
        let codes = data.labels()?.codes();
        let meanings: Vec<(f64, f64)> =
            labels.classes().iter().map(|label| meaning(label).unwrap_or((0.0, 0.0))).collect();
        weights.iter_mut().zip(codes).for_each(|(weight, &code)| *weight *= meanings[code as usize].1);
        Ok((codes.iter().map(|&code| meanings[code as usize].0).collect(), weights))
    }
}
