//! A mixture of experts as a graph.

use ml_core::graph::Values;

use super::mixture::{Mixture, Unit};
use super::model::{Meaning, MixtureOfExpertsModel};

fn each(units: &[Unit], field: fn(&Unit) -> f64) -> Vec<f64> {
    units.iter().map(field).collect()
}

impl MixtureOfExpertsModel {
    /// The gate's mean of the experts' answers for one row.
    pub(super) fn mean_in<'g>(&self, x: Values<'g>) -> Values<'g> {
        let Mixture { experts, outputs, ref coefficients, .. } = self.mixture;
        let centred = x - each(&self.units, |unit| unit.least) - each(&self.units, |unit| unit.mean);
        let z = centred / each(&self.units, |unit| if unit.sd > 0.0 { unit.sd } else { f64::INFINITY });
        let scores = x.builder().constant(1.0).append(z).product(coefficients.clone());
        scores.require_finite();
        let gate = scores.pick(0..experts).softmax();
        let mut mean = x.builder().constant(0.0);
        for k in 0..experts {
            let own = scores.pick(experts + k * outputs..experts + (k + 1) * outputs);
            let answer = if matches!(self.meaning, Meaning::Classes(_)) { own.softmax() } else { own };
            mean = answer * gate.at(k) + mean;
        }
        match &self.meaning {
            Meaning::Classes(present) => mean.clamp(0.0, 1.0).spread(present, self.output.width(), 0.0),
            Meaning::Values(units) => {
                mean * each(units, |unit| unit.sd)
                    + each(units, |unit| unit.mean)
                    + each(units, |unit| unit.least)
            }
        }
    }
}
