//! Each operation of a graph as ONNX operators that runtimes have for doubles.

use ml_core::Matrix;
use ml_core::graph::{Distance, Function, Node, Operation, Operator, Reduction, Slot};
use ml_core::linalg::{dot, sum};

use crate::messages::{Element, Tensor};
use crate::operands::Operands;
use crate::writer::Writer;
use crate::{oblivious, trees};

/// Up to this squared distance of the points from their mean, ‖x‖² + ‖p‖² − 2x·p loses less than 10⁻¹¹ near them.
const MAX_EXPANDED_SQUARE: f64 = 1e4;

/// Writes `node`, and tells `operands` where its output is.
pub(crate) fn translate(node: &Node, operands: &mut Operands) {
    let writer = operands.writer;
    let first = &*node.operands[0];
    let output = match &node.operation {
        Operation::Map(function) => writer.op(function_name(*function), &[&operands.numbers(first)]),
        Operation::Combine(operator) => {
            let second = &node.operands[1];
            let has_rows = operands.constants(second).is_none();
            let left = if has_rows { broadcast(operands, first) } else { operands.numbers(first) };
            writer.op(operator_name(*operator), &[&left, &broadcast(operands, second)])
        }
        Operation::Select => {
            let condition = operands.truths(first);
            let [yes, no] = [1, 2].map(|k| broadcast(operands, &node.operands[k]));
            writer.op("Where", &[&condition, &yes, &no])
        }
        Operation::Reduce(reduction, length) => {
            reduce(writer, &operands.numbers(first), *reduction, [node.output.len(), *length])
        }
        Operation::Product(weights) => product(writer, &operands.numbers(first), weights),
        Operation::Distances(distance, points) => {
            distances(writer, &operands.numbers(first), *distance, points)
        }
        Operation::Lookup(table) => {
            let index = operands.numbers(first);
            let last = writer.row(&[table.n_rows() as f64 - 1.0]);
            let within = writer.op("Where", &[&writer.op("Less", &[&index, &last]), &index, &last]);
            writer.op(
                "Gather",
                &[&matrix(writer, table), &writer.cast(&writer.reshape(&within, &[]), Element::Integer)],
            )
        }
        Operation::Trees(sum) => {
            let x = operands.numbers(first);
            oblivious::translate(writer, &x, first.len(), sum)
                .unwrap_or_else(|| trees::translate(writer, &x, sum))
        }
    };
    let is_truth = matches!(
        node.operation,
        Operation::Map(Function::IsMissing)
            | Operation::Combine(Operator::Less | Operator::LessOrEqual | Operator::Equal)
    );
    operands.define(node.output.clone(), output, is_truth);
}

/// As `numbers`, but constants are one row.
fn broadcast(operands: &mut Operands, slots: &[Slot]) -> String {
    // onnxruntime drops the addition of 0 and the multiplication by 1, and looks for them in single precision.
    let seems_neutral = |value: f64| [0.0, 1.0].iter().any(|&own| value as f32 == own as f32 && value != own);
    match operands.constants(slots) {
        Some(values) if !matches!(values[..], [only] if seems_neutral(only)) => operands.writer.row(&values),
        _ => operands.numbers(slots),
    }
}

fn function_name(function: Function) -> &'static str {
    match function {
        Function::Abs => "Abs",
        Function::Floor => "Floor",
        Function::Sqrt => "Sqrt",
        Function::Exp => "Exp",
        Function::Ln => "Log",
        Function::Sin => "Sin",
        Function::Cos => "Cos",
        Function::Tanh => "Tanh",
        Function::IsMissing => "IsNaN",
    }
}

fn operator_name(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "Add",
        Operator::Subtract => "Sub",
        Operator::Multiply => "Mul",
        Operator::Divide => "Div",
        Operator::Power => "Pow",
        Operator::Less => "Less",
        Operator::LessOrEqual => "LessOrEqual",
        Operator::Equal => "Equal",
    }
}

fn matrix(writer: &Writer, values: &Matrix) -> String {
    writer.constant(Tensor::doubles(&[values.n_rows(), values.n_columns()], values.as_slice()))
}

fn product(writer: &Writer, x: &str, weights: &Matrix) -> String {
    writer.op("MatMul", &[x, &matrix(writer, &weights.transposed())])
}

/// `shape` is the number of runs and their length.
fn reduce(writer: &Writer, x: &str, reduction: Reduction, shape: [usize; 2]) -> String {
    let runs = writer.reshape(x, &shape);
    match reduction {
        Reduction::Sum => writer.sum_along(&runs, 2),
        Reduction::Max => writer.op_with("ReduceMax", &[&runs, &writer.indices(&[2])], &[("keepdims", 0)]),
        Reduction::ArgMax => {
            writer.cast(&writer.op_with("ArgMax", &[&runs], &[("axis", 2), ("keepdims", 0)]), Element::Double)
        }
    }
}

/// By one matrix product where that is accurate, and otherwise column by column.
fn distances(writer: &Writer, x: &str, distance: Distance, points: &Matrix) -> String {
    let count = points.n_rows();
    let width = points.n_columns();
    // A whole number near the mean, whose subtraction from round data is exact.
    let origin = Vec::from_iter((0..width).map(|j| (sum(&points.column(j)) / count as f64).round()));
    let centred = Matrix::from_fn(count, width, |i, j| points[(i, j)] - origin[j]);
    let squares = Vec::from_iter(centred.rows().map(|point| dot(point, point)));
    if distance == Distance::Squared && squares.iter().all(|&square| square <= MAX_EXPANDED_SQUARE) {
        let x = writer.op("Sub", &[x, &writer.row(&origin)]);
        let cross = product(writer, &writer.op("Add", &[&x, &x]), &centred);
        let lengths =
            writer.op("Add", &[&writer.row_sums(&writer.op("Mul", &[&x, &x])), &writer.row(&squares)]);
        return writer.op("Sub", &[&lengths, &cross]);
    }
    let term = |j: usize| {
        let difference = writer.op("Sub", &[&writer.columns(x, &[j]), &writer.row(&points.column(j))]);
        match distance {
            Distance::Squared => writer.op("Mul", &[&difference, &difference]),
            Distance::Absolute => writer.op("Abs", &[&difference]),
        }
    };
    writer.total((0..width).map(term), count)
}
