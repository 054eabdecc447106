//! Lists of values, and the basic operations on them.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use super::{Builder, Distance, Function, Operation, Operator, Reduction, Slot, TreeSum};
use crate::Matrix;

/// Some values of one row. Arithmetic on them adds to a graph; picking and joining them costs nothing.
///
/// Operations go by element, and one value stands for itself repeated. Other widths that differ panic, as does an index
/// out of range.
#[derive(Clone, Copy)]
#[must_use]
pub struct Values<'g> {
    pub(super) builder: &'g Builder,
    pub(super) list: usize,
}

/// [`Values`], a number or a list of numbers.
pub trait Operand<'g> {
    /// It as values of the graph of `builder`.
    fn values(self, builder: &'g Builder) -> Values<'g>;
}

impl<'g> Operand<'g> for Values<'g> {
    fn values(self, _builder: &'g Builder) -> Values<'g> {
        self
    }
}

impl<'g> Operand<'g> for f64 {
    fn values(self, builder: &'g Builder) -> Values<'g> {
        builder.numbers(&[self])
    }
}

impl<'g, T: AsRef<[f64]> + ?Sized> Operand<'g> for &T {
    fn values(self, builder: &'g Builder) -> Values<'g> {
        builder.numbers(self.as_ref())
    }
}

impl<'g> Operand<'g> for Vec<f64> {
    fn values(self, builder: &'g Builder) -> Values<'g> {
        builder.numbers(&self)
    }
}

macro_rules! functions {
    ($($name:ident => $function:ident),*) => {$(
        #[doc = concat!("[`Function::", stringify!($function), "`] of each.")]
        pub fn $name(self) -> Self {
            self.by_element(Operation::Map(Function::$function), &[self])
        }
    )*};
}

macro_rules! operators {
    ($($name:ident => $operator:ident),*) => {$(
        #[doc = concat!("[`Operator::", stringify!($operator), "`] with `other`.")]
        pub fn $name(self, other: impl Operand<'g>) -> Self {
            self.combine(Operator::$operator, other)
        }
    )*};
}

impl<'g> Values<'g> {
    /// The graph that they belong to.
    pub fn builder(self) -> &'g Builder {
        self.builder
    }

    pub(super) fn slots(self) -> Arc<[Slot]> {
        self.builder.slots(self.list)
    }

    /// How many there are.
    pub fn width(self) -> usize {
        self.slots().len()
    }

    /// Those at the `indices`, which may repeat.
    pub fn pick(self, indices: impl IntoIterator<Item = usize>) -> Self {
        let slots = self.slots();
        self.builder.list(indices.into_iter().map(|j| slots[j]).collect())
    }

    /// The one at index `j`.
    pub fn at(self, j: usize) -> Self {
        self.pick([j])
    }

    /// These, and then `more`.
    pub fn append(self, more: impl Operand<'g>) -> Self {
        self.builder.concat([self, more.values(self.builder)])
    }

    /// What `replace` makes of each value and its index, side by side.
    pub fn map_columns(self, mut replace: impl FnMut(usize, Self) -> Self) -> Self {
        self.builder.concat((0..self.width()).map(|j| replace(j, self.at(j))))
    }

    /// The same values, but with `new` at the `indices`.
    pub fn replaced(self, indices: impl IntoIterator<Item = usize>, new: Self) -> Self {
        let mut slots = self.slots().to_vec();
        indices.into_iter().zip(&*new.slots()).for_each(|(j, &slot)| slots[j] = slot);
        self.builder.list(slots.into())
    }

    /// Makes the model refuse a row for which any of them is NaN or infinite.
    pub fn require_finite(self) {
        self.builder.require(self);
    }

    functions!(
        abs => Abs, floor => Floor, sqrt => Sqrt, exp => Exp, ln => Ln, sin => Sin, cos => Cos, tanh => Tanh,
        is_missing => IsMissing
    );

    operators!(pow => Power, less => Less, less_or_equal => LessOrEqual, equal => Equal);

    /// Whether each is above `other`.
    pub fn greater(self, other: impl Operand<'g>) -> Self {
        other.values(self.builder).less(self)
    }

    /// Whether each is at least `other`.
    pub fn greater_or_equal(self, other: impl Operand<'g>) -> Self {
        other.values(self.builder).less_or_equal(self)
    }

    /// `yes` where these truth values are 1, and `no` where they are 0.
    pub fn select(self, yes: impl Operand<'g>, no: impl Operand<'g>) -> Self {
        self.by_element(Operation::Select, &[self, yes.values(self.builder), no.values(self.builder)])
    }

    /// One value for each run of `length`, which divides the width.
    pub fn reduce(self, reduction: Reduction, length: usize) -> Self {
        assert!(length > 0 && self.width().is_multiple_of(length), "the runs do not divide the values");
        self.builder.node(Operation::Reduce(reduction, length), &[self], self.width() / length)
    }

    /// The dot product with each row of `weights`.
    pub fn product(self, weights: Matrix) -> Self {
        assert_eq!(self.width(), weights.n_columns(), "widths differ");
        let width = weights.n_rows();
        self.builder.node(Operation::Product(weights), &[self], width)
    }

    /// The distance to each row of `points`.
    pub fn distances(self, distance: Distance, points: Matrix) -> Self {
        assert_eq!(self.width(), points.n_columns(), "widths differ");
        let width = points.n_rows();
        self.builder.node(Operation::Distances(distance, points), &[self], width)
    }

    /// The row of `table` whose index is this one value. A missing value, or an index past the end, takes the last row.
    pub fn lookup(self, table: Matrix) -> Self {
        assert!(self.width() == 1 && table.n_rows() > 0, "a lookup needs one index and a row");
        let width = table.n_columns();
        self.builder.node(Operation::Lookup(table), &[self], width)
    }

    /// The sums of `trees`, whose columns are these values.
    pub fn through_trees(self, trees: TreeSum) -> Self {
        let width = trees.n_sums();
        let columns = self.pick(trees.columns().iter().copied());
        // Trees without a split read nothing, and a node needs an operand.
        let operand = if columns.width() == 0 { self.builder.constant(0.0) } else { columns };
        self.builder.node(Operation::Trees(trees), &[operand], width)
    }

    fn combine(self, operator: Operator, other: impl Operand<'g>) -> Self {
        let other = other.values(self.builder);
        let changes_nothing = match operator {
            Operator::Add | Operator::Subtract => self.builder.are_all(other, 0.0),
            Operator::Multiply | Operator::Divide | Operator::Power => self.builder.are_all(other, 1.0),
            _ => false,
        };
        if changes_nothing && [1, self.width()].contains(&other.width()) {
            return self;
        }
        self.by_element(Operation::Combine(operator), &[self, other])
    }

    fn by_element(self, operation: Operation, operands: &[Self]) -> Self {
        let widths = || operands.iter().map(|operand| operand.width()).filter(|&width| width != 1);
        let width = widths().next().unwrap_or(1);
        assert!(widths().all(|own| own == width), "widths differ");
        self.builder.node(operation, operands, width)
    }
}

macro_rules! arithmetic {
    ($($name:ident::$method:ident => $operator:ident),*) => {$(
        impl<'g, T: Operand<'g>> $name<T> for Values<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.combine(Operator::$operator, other)
            }
        }

        impl<'g> $name<Values<'g>> for f64 {
            type Output = Values<'g>;

            fn $method(self, other: Values<'g>) -> Values<'g> {
                self.values(other.builder).combine(Operator::$operator, other)
            }
        }
    )*};
}

arithmetic!(Add::add => Add, Sub::sub => Subtract, Mul::mul => Multiply, Div::div => Divide);

impl Neg for Values<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.combine(Operator::Multiply, -1.0)
    }
}
