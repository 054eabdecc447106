//! Appending ONNX nodes and constants. A tensor is known by its name.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use crate::messages::{Attribute, Element, Graph, Node, Tensor};

pub(crate) const ML_DOMAIN: &str = "ai.onnx.ml";

pub(crate) struct Writer {
    /// No column's name starts with it.
    prefix: String,
    n_names: Cell<usize>,
    nodes: RefCell<Vec<Node>>,
    /// Each distinct constant, with the number in its name.
    constants: RefCell<HashMap<Tensor, usize>>,
    /// The shape n × 1.
    column_shape: String,
}

impl Writer {
    /// For a graph with these `inputs`, of which there is at least one.
    pub(crate) fn new(inputs: &[String]) -> Self {
        let mut prefix = "t".to_owned();
        while inputs.iter().any(|name| name.starts_with(&prefix)) {
            prefix.push('_');
        }
        let mut writer = Self {
            prefix,
            n_names: Cell::new(0),
            nodes: RefCell::default(),
            constants: RefCell::default(),
            column_shape: String::new(),
        };
        writer.column_shape = writer.op("Shape", &[&inputs[0]]);
        writer
    }

    fn next_number(&self) -> usize {
        self.n_names.replace(self.n_names.get() + 1)
    }

    fn push(&self, domain: &str, op_type: &str, inputs: &[&str], attribute: Vec<Attribute>, output: &str) {
        self.nodes.borrow_mut().push(Node {
            input: inputs.iter().map(|&name| name.into()).collect(),
            output: vec![output.into()],
            op_type: op_type.into(),
            attribute,
            domain: domain.into(),
        });
    }

    /// The output of an operator of any `domain`.
    pub(crate) fn op_of(
        &self,
        domain: &str,
        op_type: &str,
        inputs: &[&str],
        attributes: Vec<Attribute>,
    ) -> String {
        let output = format!("{}{}", self.prefix, self.next_number());
        self.push(domain, op_type, inputs, attributes, &output);
        output
    }

    pub(crate) fn op(&self, op_type: &str, inputs: &[&str]) -> String {
        self.op_of("", op_type, inputs, Vec::new())
    }

    pub(crate) fn op_with(&self, op_type: &str, inputs: &[&str], attributes: &[(&str, i64)]) -> String {
        let attributes = attributes.iter().map(|&(name, value)| Attribute::integer(name, value));
        self.op_of("", op_type, inputs, attributes.collect())
    }

    /// Gives `tensor` the `name` of an output.
    pub(crate) fn publish(&self, tensor: &str, name: &str) {
        self.push("", "Identity", &[tensor], Vec::new(), name);
    }

    pub(crate) fn constant(&self, tensor: Tensor) -> String {
        let number = *self.constants.borrow_mut().entry(tensor).or_insert_with(|| self.next_number());
        format!("{}{number}", self.prefix)
    }

    /// One constant row.
    pub(crate) fn row(&self, values: &[f64]) -> String {
        self.constant(Tensor::doubles(&[1, values.len()], values))
    }

    /// A constant row, once for each input row.
    pub(crate) fn rows(&self, values: &[f64]) -> String {
        self.op("Expand", &[&self.row(values), &self.column_shape])
    }

    pub(crate) fn indices(&self, values: &[usize]) -> String {
        self.constant(Tensor::integers(&[values.len()], values))
    }

    pub(crate) fn cast(&self, tensor: &str, to: Element) -> String {
        self.op_with("Cast", &[tensor], &[("to", to as i64)])
    }

    pub(crate) fn concat(&self, tensors: &[String]) -> String {
        match tensors {
            [only] => only.clone(),
            _ => self.op_with("Concat", &Vec::from_iter(tensors.iter().map(String::as_str)), &[("axis", 1)]),
        }
    }

    pub(crate) fn columns(&self, tensor: &str, indices: &[usize]) -> String {
        self.op_with("Gather", &[tensor, &self.indices(indices)], &[("axis", 1)])
    }

    /// `tensor` with each row in this `shape`.
    pub(crate) fn reshape(&self, tensor: &str, shape: &[usize]) -> String {
        // A length of 0 keeps the number of rows.
        self.op("Reshape", &[tensor, &self.indices(&[&[0], shape].concat())])
    }

    /// The sums along `axis`, which is dropped.
    pub(crate) fn sum_along(&self, tensor: &str, axis: usize) -> String {
        self.op_with("ReduceSum", &[tensor, &self.indices(&[axis])], &[("keepdims", 0)])
    }

    /// The sum of each row, as a column.
    pub(crate) fn row_sums(&self, tensor: &str) -> String {
        self.op("ReduceSum", &[tensor, &self.indices(&[1])])
    }

    /// The sum of `terms`, or `width` zeros. Each is added as it is made, so a runtime need not hold them all.
    pub(crate) fn total(&self, terms: impl Iterator<Item = String>, width: usize) -> String {
        terms
            .reduce(|sum, term| self.op("Add", &[&sum, &term]))
            .unwrap_or_else(|| self.rows(&vec![0.0; width]))
    }

    /// The nodes and constants.
    pub(crate) fn finish(self) -> Graph {
        let mut constants = Vec::from_iter(self.constants.into_inner());
        constants.sort_unstable_by_key(|&(_, number)| number);
        let named = |(mut tensor, number): (Tensor, usize)| {
            tensor.name = format!("{}{number}", self.prefix);
            tensor
        };
        let initializer = constants.into_iter().map(named).collect();
        Graph { node: self.nodes.into_inner(), initializer, name: "pipeline".into(), ..Graph::default() }
    }
}
