//! The gradient of a batch, by backpropagation through one block after another.

use ml_core::internal::linalg::arch;
use ml_core::internal::linalg::vectorize;
use pulp::{Simd, WithSimd};

use super::forward::{Masks, Signals};
use super::lanes::{BLOCK, Lanes, line, line_mut};
use super::layout::{Layout, WAVE_OUTPUTS};
use super::target::{Examples, Head};
use crate::engine::{Aligned, Product};

pub(super) struct Backpropagation {
    pub(super) signals: Signals,
    /// In the order of the parameters. Whoever uses it sets it back to 0.
    pub(super) gradient: Aligned<f32>,
    masks: Masks,
    /// The gradient of the lines that a layer reads.
    upstream: Aligned<f32>,
    /// The gradient of a layer's sums, row after row.
    by_rows: Aligned<f32>,
}

impl Backpropagation {
    pub(super) fn new(layout: &Layout, masks: Masks) -> Self {
        let widest = layout.layers.iter().map(|layer| layer.inputs.max(layer.stride)).max().unwrap_or(0);
        Self {
            signals: Signals::new(layout),
            gradient: Aligned::zeros(layout.length),
            masks,
            upstream: Aligned::zeros(widest * BLOCK),
            by_rows: Aligned::zeros(widest * BLOCK),
        }
    }

    /// Returns the weighted sum of the losses of `batch`, and leaves `factor` times its gradient in `gradient`.
    pub(super) fn run(
        &mut self,
        layout: &Layout,
        parameters: &[f32],
        head: &Head,
        examples: &Examples,
        batch: &[usize],
        factor: f64,
    ) -> f64 {
        let size = layout.architecture.embedding_size;
        let mut loss = 0.0;
        for block in batch.chunks(BLOCK) {
            let chosen = block.iter().copied();
            let outputs =
                self.signals.forward(layout, parameters, &examples.rows, chosen, Some(&mut self.masks));
            for (lane, &row) in block.iter().enumerate() {
                let weight = examples.weights[row];
                loss += weight * head.loss(outputs, lane, examples.targets[row], (weight * factor) as f32);
            }
            outputs.chunks_exact_mut(BLOCK).for_each(|line| line[block.len()..].fill(0.0));
            arch().dispatch(Backward { work: self, layout, parameters });
            for (column, lookup) in layout.lookups.iter().enumerate() {
                let Some(table) = &lookup.table else { continue };
                let lines = self.upstream[lookup.first_input * BLOCK..].as_chunks::<BLOCK>().0;
                for (lane, &row) in block.iter().enumerate() {
                    let start = table.start + examples.rows.levels(row)[column] as usize * size;
                    let slopes = &mut self.gradient[start..][..size];
                    slopes.iter_mut().zip(lines).for_each(|(slope, line)| *slope += line[lane]);
                }
            }
        }
        self.split_first_layer(layout, parameters);
        loss
    }

    /// The first layer has gathered the gradient G of the products s·W of scales and weights. That of W is s·G and
    /// that of s is W·G, so the inputs themselves need none.
    fn split_first_layer(&mut self, layout: &Layout, parameters: &[f32]) {
        const WIDTH: usize = 16;
        let first = &layout.layers[0];
        vectorize(
            #[inline(always)]
            || {
                for (input, place) in layout.scales.clone().enumerate() {
                    let start = first.weights.start + input * first.stride;
                    let weights = parameters[start..][..first.stride].as_chunks::<WIDTH>().0;
                    let slopes = &mut self.gradient[start..][..first.stride];
                    let mut sums = [0.0; WIDTH];
                    for (slopes, weights) in slopes.as_chunks::<WIDTH>().0.iter().zip(weights) {
                        for lane in 0..WIDTH {
                            sums[lane] += slopes[lane] * weights[lane];
                        }
                    }
                    let scale = parameters[place];
                    for slope in slopes {
                        *slope *= scale;
                    }
                    self.gradient[place] = sums.iter().sum();
                }
            },
        );
    }
}

struct Backward<'a> {
    work: &'a mut Backpropagation,
    layout: &'a Layout,
    parameters: &'a [f32],
}

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        for depth in (0..self.layout.layers.len()).rev() {
            self.through_activations(simd, depth);
            self.through_weights(simd, depth);
        }
        self.through_embeddings(simd);
    }
}

impl Backward<'_> {
    #[inline(always)]
    fn through_activations<S: Simd>(&mut self, simd: S, depth: usize) {
        let Backpropagation { signals, gradient, masks, upstream, .. } = &mut *self.work;
        for (unit, place) in self.layout.layers[depth].bends.clone().enumerate() {
            let bend = self.parameters[place];
            let mask = masks.at(signals.places[depth][unit]);
            let sums = line_mut(&mut signals.sums[depth], unit);
            let upstream = line(upstream, unit);
            let mut bend_slope = Lanes::splat(simd, 0.0);
            for part in 0..Lanes::<S>::PARTS {
                let delta = Lanes::load(simd, upstream, part) * Lanes::load(simd, mask, part);
                let (curve, slope) = Lanes::load(simd, sums, part).bend();
                bend_slope = bend_slope + delta * curve;
                (delta * (slope * bend + 1.0)).store(sums, part);
            }
            gradient[place] += bend_slope.sum();
        }
    }

    #[inline(always)]
    fn through_weights<S: Simd>(&mut self, simd: S, depth: usize) {
        let Backpropagation { signals, gradient, upstream, by_rows, .. } = &mut *self.work;
        let layer = &self.layout.layers[depth];
        let deltas = &*signals.sums[depth];
        for (unit, slope) in gradient[layer.biases.clone()].iter_mut().enumerate() {
            let mut total = Lanes::splat(simd, 0.0);
            for part in 0..Lanes::<S>::PARTS {
                total = total + Lanes::load(simd, line(deltas, unit), part);
            }
            *slope += total.sum();
        }
        let by_rows = &mut by_rows[..BLOCK * layer.stride];
        transpose(deltas.as_chunks().0, by_rows);
        Product {
            rows: layer.inputs,
            width: layer.stride,
            left: if depth == 0 { &signals.inputs } else { &signals.incoming[depth] },
            left_stride: BLOCK,
            right: by_rows,
            out: &mut gradient[layer.weights.clone()],
            out_stride: layer.stride,
            accumulate: true,
        }
        .run();
        Product {
            rows: if depth == 0 { self.layout.n_embedded } else { layer.inputs },
            width: BLOCK,
            left: &self.parameters[layer.weights.clone()],
            left_stride: layer.stride,
            right: deltas,
            out: upstream,
            out_stride: BLOCK,
            accumulate: false,
        }
        .run();
    }

    #[inline(always)]
    fn through_embeddings<S: Simd>(&mut self, simd: S) {
        let Backpropagation { signals, gradient, upstream, .. } = &mut *self.work;
        let layout = self.layout;
        for (input, &scale) in self.parameters[layout.scales.start..][..layout.n_embedded].iter().enumerate()
        {
            for delta in line_mut(upstream, input) {
                *delta *= scale;
            }
        }
        let count = layout.architecture.frequencies;
        for (k, &number) in layout.architecture.periodic.iter().enumerate() {
            let values = line(&signals.inputs, layout.n_embedded + number);
            let deltas = &upstream[k * WAVE_OUTPUTS * BLOCK..][..WAVE_OUTPUTS * BLOCK];
            for index in k * count..(k + 1) * count {
                let at_wave = layout.waves.start + 2 * index;
                let at_mix = layout.mixes.start + WAVE_OUTPUTS * index;
                let mix = &self.parameters[at_mix..][..WAVE_OUTPUTS];
                let zero = Lanes::splat(simd, 0.0);
                let mut frequency_slope = zero;
                let mut phase_slope = zero;
                let mut mix_slopes = [zero; WAVE_OUTPUTS];
                for part in 0..Lanes::<S>::PARTS {
                    let x = Lanes::load(simd, values, part);
                    let (wave, slope) = (x * self.parameters[at_wave] + self.parameters[at_wave + 1]).wave();
                    let mut wave_delta = zero;
                    for e in 0..WAVE_OUTPUTS {
                        let delta = Lanes::load(simd, line(deltas, e), part);
                        mix_slopes[e] = mix_slopes[e] + delta * wave;
                        wave_delta = wave_delta + delta * mix[e];
                    }
                    frequency_slope = frequency_slope + wave_delta * slope * x;
                    phase_slope = phase_slope + wave_delta * slope;
                }
                gradient[at_wave] += frequency_slope.sum();
                gradient[at_wave + 1] += phase_slope.sum();
                for (total, slope) in gradient[at_mix..].iter_mut().zip(mix_slopes) {
                    *total += slope.sum();
                }
            }
        }
    }
}

/// Writes `lines` row after row, with 0 for padding.
fn transpose(lines: &[[f32; BLOCK]], by_rows: &mut [f32]) {
    const TILE: usize = 8;
    let (tiles, rest) = lines.as_chunks::<TILE>();
    let stride = by_rows.len() / BLOCK;
    for (lane, row) in (0..BLOCK).zip(by_rows.chunks_exact_mut(stride)) {
        let (whole, padding) = row.split_at_mut(tiles.len() * TILE);
        for (out, tile) in whole.as_chunks_mut::<TILE>().0.iter_mut().zip(tiles) {
            *out = std::array::from_fn(|unit| tile[unit][lane]);
        }
        padding.fill(0.0);
        padding.iter_mut().zip(rest).for_each(|(out, line)| *out = line[lane]);
    }
}
