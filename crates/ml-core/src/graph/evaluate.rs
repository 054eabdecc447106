//! Running a graph for one row.

use super::{Distance, Function, Graph, Node, Operation, Operator, Reduction, Slot};
use crate::Matrix;
use crate::linalg::{argmax, dot, sum_by, vectorize};

/// The answers of a [`Graph`] for one row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The real outputs, or the code of the class.
    pub prediction: Vec<f64>,
    /// The probability of each class; none if the model gives none.
    pub probabilities: Vec<f64>,
}

impl Graph {
    /// The answers for `row`, on the calling thread. `None` if the model refuses the row, or it has the wrong length.
    ///
    /// `row` follows the model's [`schema`](crate::Predict::schema), with categories as indices and missing values as NaN.
    pub fn evaluate(&self, row: &[f64]) -> Option<Evaluation> {
        if row.len() != self.n_inputs {
            return None;
        }
        let mut memory = self.initial.clone();
        memory[..row.len()].copy_from_slice(row);
        let mut gathered = Vec::new();
        for node in &self.nodes {
            // A node's operands are all older than it.
            let (known, rest) = memory.split_at_mut(node.output.start as usize);
            run(node, known, &mut rest[..node.output.len()], &mut gathered);
        }
        let read = |slots: &[Slot]| slots.iter().map(|&slot| memory[slot as usize]).collect();
        let is_answered = self.required.iter().all(|&slot| memory[slot as usize].is_finite());
        is_answered.then(|| Evaluation {
            prediction: read(&self.prediction),
            probabilities: read(&self.probabilities),
        })
    }
}

fn run(node: &Node, known: &[f64], out: &mut [f64], gathered: &mut Vec<f64>) {
    let operands = &node.operands;
    let first = &*operands[0];
    match &node.operation {
        Operation::Map(function) => map(*function, first, known, out),
        Operation::Combine(operator) => combine(*operator, first, &operands[1], known, out),
        Operation::Select => {
            let element = |slots: &[Slot], i: usize| known[slots[i.min(slots.len() - 1)] as usize];
            for (i, out) in out.iter_mut().enumerate() {
                *out = element(&operands[if element(first, i) == 0.0 { 2 } else { 1 }], i);
            }
        }
        Operation::Lookup(table) => {
            let index = known[first[0] as usize];
            let last = table.n_rows() - 1;
            out.copy_from_slice(table.row(if index < last as f64 { index as usize } else { last }));
        }
        Operation::Reduce(reduction, length) => {
            for (out, run) in out.iter_mut().zip(gather(first, known, gathered).chunks_exact(*length)) {
                *out = match reduction {
                    Reduction::Sum => run.iter().sum(),
                    Reduction::Max => run[argmax(run)],
                    Reduction::ArgMax => argmax(run) as f64,
                };
            }
        }
        Operation::Product(weights) => {
            let x = gather(first, known, gathered);
            out.iter_mut().zip(weights.rows()).for_each(|(out, row)| *out = dot(row, x));
        }
        Operation::Distances(distance, points) => {
            distances(*distance, gather(first, known, gathered), points, out);
        }
        Operation::Trees(trees) => trees.add(gather(first, known, gathered), out),
    }
}

fn gather<'a>(slots: &[Slot], known: &[f64], gathered: &'a mut Vec<f64>) -> &'a [f64] {
    gathered.clear();
    gathered.extend(slots.iter().map(|&slot| known[slot as usize]));
    gathered
}

#[inline(always)]
fn each(slots: &[Slot], known: &[f64], out: &mut [f64], function: impl Fn(f64) -> f64) {
    out.iter_mut().zip(slots).for_each(|(out, &slot)| *out = function(known[slot as usize]));
}

fn map(function: Function, slots: &[Slot], known: &[f64], out: &mut [f64]) {
    match function {
        Function::Abs => each(slots, known, out, f64::abs),
        Function::Floor => each(slots, known, out, f64::floor),
        Function::Sqrt => each(slots, known, out, f64::sqrt),
        Function::Exp => each(slots, known, out, f64::exp),
        Function::Ln => each(slots, known, out, f64::ln),
        Function::Sin => each(slots, known, out, f64::sin),
        Function::Cos => each(slots, known, out, f64::cos),
        Function::Tanh => each(slots, known, out, f64::tanh),
        Function::IsMissing => each(slots, known, out, |x| x.is_nan().into()),
    }
}

#[inline(always)]
fn each_pair(a: &[Slot], b: &[Slot], known: &[f64], out: &mut [f64], operator: impl Fn(f64, f64) -> f64) {
    match (a, b) {
        (_, &[b]) => each(a, known, out, |a| operator(a, known[b as usize])),
        (&[a], _) => each(b, known, out, |b| operator(known[a as usize], b)),
        _ => {
            for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                *out = operator(known[a as usize], known[b as usize]);
            }
        }
    }
}

fn combine(operator: Operator, a: &[Slot], b: &[Slot], known: &[f64], out: &mut [f64]) {
    match operator {
        Operator::Add => each_pair(a, b, known, out, |a, b| a + b),
        Operator::Subtract => each_pair(a, b, known, out, |a, b| a - b),
        Operator::Multiply => each_pair(a, b, known, out, |a, b| a * b),
        Operator::Divide => each_pair(a, b, known, out, |a, b| a / b),
        Operator::Power => each_pair(a, b, known, out, f64::powf),
        Operator::Less => each_pair(a, b, known, out, |a, b| (a < b).into()),
        Operator::LessOrEqual => each_pair(a, b, known, out, |a, b| (a <= b).into()),
        Operator::Equal => each_pair(a, b, known, out, |a, b| (a == b).into()),
    }
}

fn distances(distance: Distance, x: &[f64], points: &Matrix, out: &mut [f64]) {
    vectorize(
        #[inline(always)]
        || {
            for (i, out) in out.iter_mut().enumerate() {
                *out = match distance {
                    Distance::Squared => sum_by(x, points.row(i), |a, b| (a - b) * (a - b)),
                    Distance::Absolute => sum_by(x, points.row(i), |a, b| (a - b).abs()),
                };
            }
        },
    );
}
