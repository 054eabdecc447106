//! The operations that every graph is made of.

#![expect(clippy::exhaustive_enums, reason = "a translator must know them all")]

use std::ops::Range;
use std::sync::Arc;

use super::TreeSum;
use crate::Matrix;

/// The place of one value of a row.
pub type Slot = u32;

/// One operation, with the slots that it reads and writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// What it computes.
    pub operation: Operation,
    /// None is empty. In an operation by element, an operand of one slot stands for that value repeated.
    pub operands: Vec<Arc<[Slot]>>,
    /// Never empty.
    pub output: Range<Slot>,
}

/// What a [`Node`] computes.
#[derive(Clone, Debug)]
pub enum Operation {
    /// A function of each element.
    Map(Function),
    /// An operator between the elements of two operands.
    Combine(Operator),
    /// By element: the second operand where the first is 1, and the third where it is 0.
    Select,
    /// One value for each run of this many elements.
    Reduce(Reduction, usize),
    /// The dot product with each row.
    Product(Matrix),
    /// The distance to each row.
    Distances(Distance, Matrix),
    /// The row whose index is the operand, which is never negative. NaN, or an index past the end, takes the last row.
    Lookup(Matrix),
    /// The sums of the terms in the leaves that the operand reaches.
    Trees(TreeSum),
}

/// A function of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// |x|.
    Abs,
    /// ⌊x⌋.
    Floor,
    /// √x.
    Sqrt,
    /// eˣ.
    Exp,
    /// ln x.
    Ln,
    /// sin x.
    Sin,
    /// cos x.
    Cos,
    /// tanh x.
    Tanh,
    /// Whether x is NaN.
    IsMissing,
}

/// A function of two numbers. A comparison with NaN is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// a + b.
    Add,
    /// a − b.
    Subtract,
    /// a × b.
    Multiply,
    /// a / b.
    Divide,
    /// aᵇ.
    Power,
    /// Whether a < b.
    Less,
    /// Whether a ≤ b.
    LessOrEqual,
    /// Whether a = b.
    Equal,
}

/// One value from several. Only the sum is defined where there is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// Their sum, in any order.
    Sum,
    /// The greatest.
    Max,
    /// The index of the first of the greatest.
    ArgMax,
}

/// How far apart two rows are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// Σ (aⱼ − bⱼ)².
    Squared,
    /// Σ |aⱼ − bⱼ|.
    Absolute,
}
