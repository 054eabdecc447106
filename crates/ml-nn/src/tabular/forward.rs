//! The forward pass over one block of rows.
//!
//! Vectors run along the rows, so no value of one row meets that of another.

use ml_core::Rng;
use ml_core::internal::linalg::arch;
use ml_core::rand::RngExt;
use ml_core::rand::seq::SliceRandom;
use pulp::{Simd, WithSimd};

use super::encoding::{Rows, smooth_clip};
use super::lanes::{BLOCK, Lanes, line, line_mut};
use super::layout::{Layout, WAVE_OUTPUTS};
use crate::engine::{Aligned, Product};

/// Dropout masks, as windows at random places of one shuffled pool. So a line costs one random number.
pub(super) struct Masks {
    pool: Vec<f32>,
    state: u64,
}

impl Masks {
    const PLACE_BITS: u32 = 11;

    pub(super) fn new(chance: f64, rng: &mut Rng) -> Self {
        let places = 1 << Self::PLACE_BITS;
        let kept = (((1.0 - chance) * places as f64).round() as usize).max(1);
        let mut pool = vec![0.0; places];
        pool[..kept].fill(places as f32 / kept as f32);
        pool.shuffle(rng);
        pool.extend_from_within(..BLOCK);
        Self { pool, state: rng.random() }
    }

    /// By Knuth's linear congruential generator.
    #[inline(always)]
    fn next_place(&mut self) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> (64 - Self::PLACE_BITS)) as usize
    }

    #[inline(always)]
    pub(super) fn at(&self, place: usize) -> &[f32] {
        &self.pool[place..][..BLOCK]
    }
}

/// The lines of one block at every depth.
pub(super) struct Signals {
    pub(super) inputs: Aligned<f32>,
    /// What each layer reads: the scaled inputs, and then the activations.
    pub(super) incoming: Vec<Aligned<f32>>,
    /// The weighted sums of each layer. The backward pass replaces them by their gradients.
    pub(super) sums: Vec<Aligned<f32>>,
    /// The place of each unit's mask.
    pub(super) places: Vec<Vec<usize>>,
}

impl Signals {
    pub(super) fn new(layout: &Layout) -> Self {
        Self {
            inputs: Aligned::zeros(layout.n_inputs() * BLOCK),
            incoming: layout.layers.iter().map(|layer| Aligned::zeros(layer.inputs * BLOCK)).collect(),
            sums: layout.layers.iter().map(|layer| Aligned::zeros(layer.units * BLOCK)).collect(),
            places: layout.layers.iter().map(|layer| vec![0; layer.units]).collect(),
        }
    }

    /// Passes up to [`BLOCK`] `chosen` rows through the network, and returns the lines of the outputs.
    pub(super) fn forward(
        &mut self,
        layout: &Layout,
        parameters: &[f32],
        rows: &Rows,
        chosen: impl Iterator<Item = usize>,
        masks: Option<&mut Masks>,
    ) -> &mut [f32] {
        let inputs = &mut *self.inputs;
        let size = layout.architecture.embedding_size;
        inputs.fill(0.0);
        for (lane, row) in chosen.enumerate() {
            let lines = inputs[layout.n_embedded * BLOCK..].as_chunks_mut::<BLOCK>().0;
            lines.iter_mut().zip(rows.reals(row)).for_each(|(line, &value)| line[lane] = value);
            for (lookup, &level) in layout.lookups.iter().zip(rows.levels(row)) {
                let lines = inputs[lookup.first_input * BLOCK..].as_chunks_mut::<BLOCK>().0;
                if let Some(table) = &lookup.table {
                    let embedding = &parameters[table.start + level as usize * size..][..size];
                    lines.iter_mut().zip(embedding).for_each(|(line, &value)| line[lane] = value);
                } else if level > 0 {
                    lines[level as usize - 1][lane] = 1.0;
                }
            }
        }
        arch().dispatch(Forward { signals: self, layout, parameters, masks });
        &mut self.sums[layout.layers.len() - 1]
    }
}

struct Forward<'a> {
    signals: &'a mut Signals,
    layout: &'a Layout,
    parameters: &'a [f32],
    masks: Option<&'a mut Masks>,
}

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        self.embed(simd);
        for (depth, layer) in self.layout.layers.iter().enumerate() {
            let sums = &mut *self.signals.sums[depth];
            for (unit, &bias) in self.parameters[layer.biases.clone()].iter().enumerate() {
                line_mut(sums, unit).fill(bias);
            }
            Product {
                rows: layer.units,
                width: BLOCK,
                left: &self.parameters[layer.weights.clone()],
                left_stride: layer.stride,
                right: &self.signals.incoming[depth],
                out: sums,
                out_stride: BLOCK,
                accumulate: true,
            }
            .run_transposed();
            self.activate(simd, depth);
        }
    }
}

impl Forward<'_> {
    /// Clips the numbers, makes their periodic embeddings, and scales every input.
    #[inline(always)]
    fn embed<S: Simd>(&mut self, simd: S) {
        let layout = self.layout;
        let (embedded, numbers) = self.signals.inputs.split_at_mut(layout.n_embedded * BLOCK);
        for value in &mut numbers[..layout.n_numbers * BLOCK] {
            *value = smooth_clip(*value);
        }
        let count = layout.architecture.frequencies;
        let waves = self.parameters[layout.waves.clone()].as_chunks::<2>().0;
        let mixes = self.parameters[layout.mixes.clone()].as_chunks::<WAVE_OUTPUTS>().0;
        for (k, &number) in layout.architecture.periodic.iter().enumerate() {
            for part in 0..Lanes::<S>::PARTS {
                let x = Lanes::load(simd, line(numbers, number), part);
                let mut outputs = [Lanes::splat(simd, 0.0); WAVE_OUTPUTS];
                for (&[frequency, phase], mix) in waves[k * count..][..count].iter().zip(&mixes[k * count..])
                {
                    let (wave, _) = (x * frequency + phase).wave();
                    for (output, &weight) in outputs.iter_mut().zip(mix) {
                        *output = *output + wave * weight;
                    }
                }
                for (e, output) in outputs.iter().enumerate() {
                    output.store(line_mut(embedded, k * WAVE_OUTPUTS + e), part);
                }
            }
        }
        for (input, &scale) in self.parameters[layout.scales.clone()].iter().enumerate() {
            let from = line(&self.signals.inputs, input);
            let to = line_mut(&mut self.signals.incoming[0], input);
            for part in 0..Lanes::<S>::PARTS {
                (Lanes::load(simd, from, part) * scale).store(to, part);
            }
        }
    }

    #[inline(always)]
    fn activate<S: Simd>(&mut self, simd: S, depth: usize) {
        for (unit, &bend) in self.parameters[self.layout.layers[depth].bends.clone()].iter().enumerate() {
            let sums = line(&self.signals.sums[depth], unit);
            let activations = line_mut(&mut self.signals.incoming[depth + 1], unit);
            let mut mask = &[1.0; BLOCK][..];
            if let Some(masks) = &mut self.masks {
                let place = masks.next_place();
                self.signals.places[depth][unit] = place;
                mask = masks.at(place);
            }
            for part in 0..Lanes::<S>::PARTS {
                let z = Lanes::load(simd, sums, part);
                ((z + z.bend().0 * bend) * Lanes::load(simd, mask, part)).store(activations, part);
            }
        }
    }
}
