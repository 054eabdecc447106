//! One batch. Threads share the rows for the forward and backward passes, and then the weights for the gradient and the
//! update, which follow each other band by band while the band is in cache. Nothing here allocates.

use ml_core::Result;
use rayon::prelude::*;

use super::source::Source;
use super::update::{Update, add_penalty};
use crate::engine::{Aligned, Dropout, Network, Real, Span, TILE_ROWS, Tape, Transposed};

/// A larger batch is taken in pieces, whose gradients add up.
const PIECE_ROWS: usize = 84 * TILE_ROWS;
/// The multiply-adds of one product that make it worth waking a thread.
const WORK_PER_THREAD: usize = 400_000;
const BAND_ROWS: usize = 8 * TILE_ROWS;

/// What to do with the next rows of a source.
#[derive(Clone, Copy)]
pub(super) struct Step<T> {
    pub(super) rows: usize,
    pub(super) dropout: Option<Dropout>,
    /// The factors on the L2 and L1 penalties.
    pub(super) penalties: [f64; 2],
    pub(super) update: Option<Update<T>>,
}

pub(super) struct Stepper<T: Real> {
    pub(super) network: Network<T>,
    pub(super) gradient: Aligned<T>,
    pub(super) memories: [Aligned<T>; 2],
    transposed: Transposed<T>,
    tapes: Vec<Tape<T>>,
    tape_rows: usize,
}

impl<T: Real> Stepper<T> {
    pub(super) fn new(network: Network<T>, memories: [Aligned<T>; 2], batch_rows: usize) -> Self {
        let shape = &network.shape;
        let rows = network.rows_at_once(PIECE_ROWS).min(batch_rows);
        let threads = (rows * shape.length / WORK_PER_THREAD).clamp(1, rayon::current_num_threads());
        let tape_rows = rows.div_ceil(threads).next_multiple_of(TILE_ROWS);
        Self {
            gradient: Aligned::zeros(shape.length),
            transposed: Transposed::new(shape),
            tapes: (0..rows.div_ceil(tape_rows)).map(|_| Tape::for_training(shape, tape_rows)).collect(),
            tape_rows,
            memories,
            network,
        }
    }

    /// For [`whole_batch`](Self::whole_batch) on `source`.
    pub(super) fn for_whole_batch(network: &Network<T>, source: &Source<T>) -> Self {
        let memories = [(); 2].map(|()| Aligned::zeros(network.shape.length));
        Self::new(network.clone(), memories, source.n_rows)
    }

    /// The objective with all rows as one batch, and its gradient without the padding.
    pub(super) fn whole_batch(
        &mut self,
        source: &mut Source<T>,
        penalties: [f64; 2],
    ) -> Result<(f64, Vec<f64>)> {
        let rows = source.n_rows;
        source.window.rewind(None);
        let loss = self.step(source, Step { rows, dropout: None, penalties, update: None })? / rows as f64;
        let penalty = self.network.penalty(penalties[0], penalties[1]);
        Ok((loss + penalty, self.network.shape.unpack(&self.gradient)))
    }

    /// The weighted mean loss of all rows, without penalties.
    pub(super) fn mean_loss(&mut self, source: &mut Source<T>) -> Result<f64> {
        source.window.rewind(None);
        let mut done = 0;
        let mut loss = 0.0;
        while done < source.n_rows {
            done += self.propagate(source, source.n_rows - done, None, &mut loss)?;
        }
        Ok(loss / source.n_rows as f64)
    }

    /// Finds the gradient of the next batch, makes any update, and returns the weighted sum of the rows' losses.
    pub(super) fn step(&mut self, source: &mut Source<T>, step: Step<T>) -> Result<f64> {
        self.transposed.refresh(&self.network);
        let mut done = 0;
        let mut loss = 0.0;
        while done < step.rows {
            let from_here = Step { dropout: step.dropout.map(|dropout| dropout.skip(done)), ..step };
            let rows = self.propagate(source, step.rows - done, Some(from_here), &mut loss)?;
            for layer in 0..self.network.shape.spans.len() {
                self.descend(layer, rows, done > 0, (done + rows == step.rows).then_some(step));
            }
            done += rows;
        }
        Ok(loss)
    }

    /// Takes up to `max_rows` rows forward, and for a `step` backward too. Adds to `loss`, and returns the number of rows.
    fn propagate(
        &mut self,
        source: &mut Source<T>,
        max_rows: usize,
        step: Option<Step<T>>,
        loss: &mut f64,
    ) -> Result<usize> {
        let Self { network, transposed, tapes, tape_rows, .. } = self;
        let taken = source.window.take(max_rows.min(tapes.len() * *tape_rows))?;
        let targets = &source.targets;
        let tapes = &mut tapes[..taken.len().div_ceil(*tape_rows)];
        let run = |(t, tape): (usize, &mut Tape<T>)| {
            let first = t * *tape_rows;
            let dropout = step.and_then(|step| step.dropout).map(|dropout| dropout.skip(first));
            tape.load((first..taken.len().min(first + *tape_rows)).map(|i| taken.values(i)));
            tape.forward(network, network.shape.spans.len(), dropout);
            let scale = step.map_or(0.0, |step| 1.0 / step.rows as f64);
            tape.score(network, scale, |i, out| targets.write(taken.row(first + i), out));
            if step.is_some() {
                tape.backward(network, transposed, dropout);
            }
        };
        tapes.par_iter_mut().enumerate().for_each(run);
        *loss = tapes.iter().flat_map(Tape::losses).fold(*loss, |sum, row| sum + row);
        Ok(taken.len())
    }

    /// Writes or adds the gradient of one layer over the `rows` on the tapes. The last piece of a batch finishes its step.
    fn descend(&mut self, layer: usize, rows: usize, accumulate: bool, finish: Option<Step<T>>) {
        let span @ Span { inputs, stride, .. } = self.network.shape.spans[layer];
        let tapes = &self.tapes[..rows.div_ceil(self.tape_rows)];
        let band = BAND_ROWS * stride;
        let [first, second] = &mut self.memories;
        let buffers = [&mut self.network.values, &mut self.gradient, first, second];
        let bands = buffers.map(|buffer| buffer[span.all()].par_chunks_mut(band));
        let [weights, gradient, first, second] = bands;
        let all = (weights, gradient, first, second).into_par_iter().enumerate();
        all.with_min_len((WORK_PER_THREAD / 2).div_ceil(band * rows)).for_each(
            |(b, (weights, gradient, first, second))| {
                for (t, tape) in tapes.iter().enumerate() {
                    tape.gradient(layer, b * BAND_ROWS, gradient, accumulate || t > 0);
                }
                let Some(step) = finish else { return };
                let without_biases = weights.len().min((inputs - b * BAND_ROWS) * stride);
                add_penalty(gradient, &weights[..without_biases], step.penalties.map(T::of));
                if let Some(update) = step.update {
                    update.apply(weights, gradient, first, second);
                }
            },
        );
    }
}
