//! The forward pass as a graph, in double precision.

use std::ops::Range;

use ml_core::Matrix;
use ml_core::graph::{Answers, Reduction, Values};

use super::TabularNetModel;
use super::lanes::{BEND_REACH, WAVE_TERMS};
use super::layout::WAVE_OUTPUTS;
use super::target::Head;

/// `Lanes::wave`.
fn wave(turns: Values<'_>) -> Values<'_> {
    let r = turns - (turns + 0.5).floor();
    let [lower @ .., highest] = WAVE_TERMS.map(f64::from);
    lower.iter().rev().fold(turns.builder().constant(highest), |value, &term| r * r * value + term)
}

/// `Lanes::bend`.
fn bend(z: Values<'_>) -> Values<'_> {
    let t = (z / f64::from(BEND_REACH)).clamp(-1.0, 1.0);
    z * (t * (t * t * -0.25 + 0.75) - 0.5)
}

impl TabularNetModel {
    pub(super) fn to_graph<'g>(&self, x: Values<'g>) -> Answers<'g> {
        let (scaled, levels) = self.encoding.graph(x);
        let clipped = scaled / (scaled * scaled / 9.0 + 1.0).sqrt();
        let flags = x.pick(self.encoding.flagged.iter().copied()).is_missing();
        let mut signals = self.inputs(clipped, flags, levels) * self.run(&self.layout.scales);
        for layer in &self.layout.layers {
            let weights = self.run(&layer.weights);
            let weights =
                Matrix::from_fn(layer.units, layer.inputs, |unit, j| weights[j * layer.stride + unit]);
            signals = signals.product(weights) + self.run(&layer.biases);
            if !layer.bends.is_empty() {
                signals = signals + bend(signals) * self.run(&layer.bends);
            }
        }
        match &self.head {
            Head::Classes(present) => {
                Answers::of_logits(signals, present, self.output.width()).with_scores(None)
            }
            Head::Value { mean, sd, trend, residual_mean, residual_sd } => {
                let standardized = trend.graph(scaled, clipped) + *residual_mean + signals * *residual_sd;
                Answers::of_values(standardized * *sd + *mean)
            }
        }
    }

    fn run(&self, range: &Range<usize>) -> Vec<f64> {
        self.parameters[range.clone()].iter().copied().map(f64::from).collect()
    }

    /// The inputs of the first layer, in the order of the layout and not yet scaled.
    fn inputs<'g>(&self, clipped: Values<'g>, flags: Values<'g>, levels: Values<'g>) -> Values<'g> {
        let layout = &self.layout;
        let size = layout.architecture.embedding_size;
        let mut inputs = clipped.builder().constant(vec![0.0; layout.n_inputs()]);
        if !layout.architecture.periodic.is_empty() {
            inputs = inputs.replaced(0.., self.periodic_embeddings(clipped));
        }
        inputs = inputs.replaced(layout.n_embedded.., clipped.append(flags));
        for (k, (lookup, category)) in layout.lookups.iter().zip(&self.encoding.categories).enumerate() {
            let own = match &lookup.table {
                Some(table) => {
                    let table = self.run(table);
                    levels.at(k).lookup(Matrix::from_fn(table.len() / size, size, |i, e| table[i * size + e]))
                }
                None => (levels.at(k) - 1.0).one_hot(category.own_levels()),
            };
            inputs = inputs.replaced(lookup.first_input.., own);
        }
        inputs
    }

    fn periodic_embeddings<'g>(&self, clipped: Values<'g>) -> Values<'g> {
        let periodic = &self.layout.architecture.periodic;
        let count = self.layout.architecture.frequencies;
        let pairs = self.run(&self.layout.waves);
        let (frequencies, phases): (Vec<f64>, Vec<f64>) =
            pairs.chunks(2).map(|pair| (pair[0], pair[1])).unzip();
        let repeated = clipped.pick(periodic.iter().flat_map(|&number| std::iter::repeat_n(number, count)));
        let waves = wave(repeated * frequencies + phases);
        // For each number and each of its outputs, each of its waves.
        let terms = || {
            (0..periodic.len() * WAVE_OUTPUTS).flat_map(move |output| {
                (0..count).map(move |w| (output / WAVE_OUTPUTS * count + w, output % WAVE_OUTPUTS))
            })
        };
        let mixes = self.run(&self.layout.mixes);
        let weights = Vec::from_iter(terms().map(|(w, e)| mixes[w * WAVE_OUTPUTS + e]));
        (waves.pick(terms().map(|(w, _)| w)) * weights).reduce(Reduction::Sum, count)
    }
}
