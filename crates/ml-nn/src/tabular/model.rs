//! The fitted model.

use ml_core::graph::{Answers, Values};
use ml_core::linalg::softmax_in_place;
use ml_core::{
    Error, Features, FitReport, Matrix, Output, Predict, Prediction, Probabilities, Result, Schema, parallel,
    validate,
};
use rayon::prelude::*;

use super::NAME;
use super::encoding::Encoding;
use super::forward::Signals;
use super::lanes::BLOCK;
use super::layout::Layout;
use super::target::Head;
use crate::engine::{Aligned, all_finite};

/// The rows of one parallel task.
const TASK_ROWS: usize = 8 * BLOCK;

/// A fitted [`TabularNet`](crate::TabularNet).
///
/// A class that no training row had gets probability 0. The report counts the stages behind the weights, and has the
/// mean training loss of each.
#[derive(Clone, Debug)]
pub struct TabularNetModel {
    pub(super) schema: Schema,
    pub(super) output: Output,
    pub(super) encoding: Encoding,
    pub(super) head: Head,
    pub(super) layout: Layout,
    pub(super) parameters: Aligned<f32>,
    pub(super) report: FitReport,
}

impl TabularNetModel {
    /// The number of inputs after encoding and embedding, then of units in each layer.
    pub fn widths(&self) -> Vec<usize> {
        [self.layout.n_inputs()]
            .into_iter()
            .chain(self.layout.layers.iter().map(|layer| layer.units))
            .collect()
    }

    /// The number of parameters that training adjusted.
    pub fn n_parameters(&self) -> usize {
        self.layout.n_parameters()
    }

    /// For each row, the `width` numbers that `answer` makes of the values of the output units.
    fn answers(
        &self,
        x: &Features,
        width: usize,
        answer: impl Fn(&[f64], &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        let x = self.schema.align(x)?;
        x.require_no_infinity()?;
        validate::matrix_size("the predictions", x.n_rows(), width, "predict fewer rows at a time")?;
        let mut answers = Matrix::zeros(x.n_rows(), width);
        let scratch = || (Signals::new(&self.layout), vec![0.0; self.head.units()]);
        let fill = |(signals, values): &mut (Signals, Vec<f64>), (task, out): (usize, &mut [f64])| {
            let rows = self.encoding.encode(&x, task * TASK_ROWS..task * TASK_ROWS + out.len() / width);
            let mut finite = true;
            for block in parallel::blocks(0..rows.count, BLOCK) {
                let outputs = signals.forward(&self.layout, &self.parameters, &rows, block.clone(), None);
                for (lane, row) in block.enumerate() {
                    for (value, line) in values.iter_mut().zip(outputs.chunks_exact(BLOCK)) {
                        *value = self.head.value(rows.reals(row), line[lane]);
                    }
                    finite &= all_finite(values);
                    answer(values, &mut out[row * width..][..width]);
                }
            }
            finite
        };
        let tasks = answers.as_mut_slice().par_chunks_mut(TASK_ROWS * width).enumerate();
        if tasks.map_init(scratch, fill).all(|finite| finite) {
            Ok(answers)
        } else {
            Err(Error::numerical(format!("the predictions of {NAME} overflowed; rescale the target")))
        }
    }
}

impl Predict for TabularNetModel {
    ml_core::accessors!(schema: schema, output: output, report: report);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        Ok(self.to_graph(x))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        match self.head {
            Head::Classes(_) => Ok(self.predict_proba(x)?.most_probable().into()),
            Head::Value { .. } => Ok(self.answers(x, 1, |value, out| out.copy_from_slice(value))?.into()),
        }
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let (Head::Classes(present), Some(classes)) = (&self.head, self.output.classes()) else {
            return Err(Error::unsupported(
                "a network for regression gives no probabilities; use its predictions",
            ));
        };
        let probabilities = self.answers(x, classes.len(), |scores, out| {
            out.fill(f64::NEG_INFINITY);
            out[present[0] as usize] = 0.0;
            scores
                .iter()
                .rev()
                .zip(present.iter().rev())
                .for_each(|(&score, &code)| out[code as usize] = score);
            softmax_in_place(out);
        })?;
        Probabilities::new(classes.clone(), probabilities)
    }
}
