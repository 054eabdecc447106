//! A multilayer network as a graph, always in double precision.

use ml_core::Result;
use ml_core::graph::{Answers, Values, refusal};

use crate::coding::Coding;
use crate::engine::Head;
use crate::{Activation, MlpModel};

pub(crate) fn of_network<'g>(model: &MlpModel, x: Values<'g>) -> Result<Answers<'g>> {
    x.require_finite();
    let mut signals = x;
    for (depth, layer) in model.layers().iter().enumerate() {
        let inputs = match model.activation() {
            _ if depth == 0 => signals,
            Activation::Relu => signals.at_least(0.0),
            Activation::Tanh => signals.tanh(),
            Activation::Sigmoid => signals.sigmoid(),
            Activation::Identity => signals,
        };
        signals = inputs.product(layer.weights().clone()) + layer.biases();
    }
    signals.require_finite();
    let n_classes = model.parts.output.width();
    match &model.parts.coding {
        Coding::Values(scales) => {
            let (means, sds): (Vec<f64>, Vec<f64>) = scales.iter().copied().unzip();
            Ok(Answers::of_values(signals * sds + means))
        }
        Coding::Classes(present) => {
            let answers = Answers::of_logits(signals, present, n_classes);
            if model.parts.head != Head::SigmoidSquared || present.len() <= 2 {
                return Ok(answers);
            }
            let ln_sigmoids = signals.at_most(0.0) - ((-signals.abs()).exp() + 1.0).ln();
            Ok(Answers::of_logits(ln_sigmoids, present, n_classes).with_scores(answers.scores))
        }
        Coding::Labels(_) => Err(refusal("a model of label sets")),
    }
}
