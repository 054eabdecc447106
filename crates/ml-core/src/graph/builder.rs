//! Collecting the nodes of a graph.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Function, Graph, Node, Operand, Operation, Operator, Slot, Values};

/// A graph in the making, which its [`Values`] add to.
pub struct Builder {
    n_inputs: usize,
    state: RefCell<State>,
}

/// An operation by element, which is cheap to compare.
#[derive(PartialEq, Eq, Hash)]
enum Elementwise {
    Map(Function),
    Combine(Operator),
    Select,
}

type Operands = Vec<Arc<[Slot]>>;

#[derive(Default)]
struct State {
    /// The value of each slot that is a constant.
    slots: Vec<Option<f64>>,
    /// By the bits of the value.
    constants: HashMap<u64, Slot>,
    /// The slots of each `Values`.
    lists: Vec<Arc<[Slot]>>,
    nodes: Vec<Node>,
    /// The first output slot of each such node, so that the members of an ensemble share the steps that they repeat.
    known: HashMap<(Elementwise, Operands), Slot>,
    required: Vec<Slot>,
}

impl Builder {
    pub(super) fn new(n_inputs: usize) -> Self {
        Self { n_inputs, state: State { slots: vec![None; n_inputs], ..State::default() }.into() }
    }

    pub(super) fn inputs(&self) -> Values<'_> {
        self.list((0..self.n_inputs as Slot).collect())
    }

    /// A number or a list of numbers as values.
    pub fn constant<'g>(&'g self, numbers: impl Operand<'g>) -> Values<'g> {
        numbers.values(self)
    }

    /// The `parts` side by side.
    pub fn concat<'g>(&'g self, parts: impl IntoIterator<Item = Values<'g>>) -> Values<'g> {
        let mut slots = Vec::new();
        parts.into_iter().for_each(|part| slots.extend_from_slice(&part.slots()));
        self.list(slots.into())
    }

    pub(super) fn numbers(&self, numbers: &[f64]) -> Values<'_> {
        let slot_of = |&number: &f64| {
            let State { slots, constants, .. } = &mut *self.state.borrow_mut();
            *constants.entry(number.to_bits()).or_insert_with(|| {
                slots.push(Some(number));
                slots.len() as Slot - 1
            })
        };
        self.list(numbers.iter().map(slot_of).collect())
    }

    pub(super) fn list(&self, slots: Arc<[Slot]>) -> Values<'_> {
        let lists = &mut self.state.borrow_mut().lists;
        lists.push(slots);
        Values { builder: self, list: lists.len() - 1 }
    }

    pub(super) fn slots(&self, list: usize) -> Arc<[Slot]> {
        Arc::clone(&self.state.borrow().lists[list])
    }

    /// Whether every one of `values` is the constant `number`.
    pub(super) fn are_all(&self, values: Values<'_>, number: f64) -> bool {
        let state = self.state.borrow();
        values.slots().iter().all(|&slot| state.slots[slot as usize] == Some(number))
    }

    pub(super) fn require(&self, values: Values<'_>) {
        let slots = values.slots();
        self.state.borrow_mut().required.extend_from_slice(&slots);
    }

    /// The `width` values of a new node.
    pub(super) fn node(&self, operation: Operation, operands: &[Values<'_>], width: usize) -> Values<'_> {
        let operands: Operands = operands.iter().map(|operand| operand.slots()).collect();
        if operands.iter().any(|slots| slots.is_empty()) || width == 0 {
            // What has outputs without inputs is an empty sum.
            return self.numbers(&vec![0.0; width]);
        }
        let first = self.state.borrow_mut().add(operation, operands, width);
        self.list((first..first + width as Slot).collect())
    }

    /// The graph of the nodes that the answers need.
    pub(super) fn finish(&self, prediction: Values<'_>, probabilities: Values<'_>) -> Graph {
        let prediction = prediction.slots().to_vec();
        let probabilities = probabilities.slots().to_vec();
        let State { slots, nodes, mut required, .. } = self.state.take();
        required.sort_unstable();
        required.dedup();
        let mut is_needed = vec![false; slots.len()];
        required
            .iter()
            .chain(&prediction)
            .chain(&probabilities)
            .for_each(|&slot| is_needed[slot as usize] = true);
        let mut needed = Vec::new();
        for node in nodes.into_iter().rev() {
            if node.output.clone().any(|slot| is_needed[slot as usize]) {
                node.operands
                    .iter()
                    .flat_map(|slots| &**slots)
                    .for_each(|&slot| is_needed[slot as usize] = true);
                needed.push(node);
            }
        }
        needed.reverse();
        let initial = slots.into_iter().map(|constant| constant.unwrap_or(0.0)).collect();
        Graph { n_inputs: self.n_inputs, initial, nodes: needed, prediction, probabilities, required }
    }
}

impl State {
    /// The first output slot of the node.
    fn add(&mut self, operation: Operation, operands: Operands, width: usize) -> Slot {
        let first = self.slots.len() as Slot;
        let elementwise = match operation {
            Operation::Map(function) => Some(Elementwise::Map(function)),
            Operation::Combine(operator) => Some(Elementwise::Combine(operator)),
            Operation::Select => Some(Elementwise::Select),
            _ => None,
        };
        if let Some(elementwise) = elementwise {
            let known = *self.known.entry((elementwise, operands.clone())).or_insert(first);
            if known != first {
                return known;
            }
        }
        self.slots.resize(self.slots.len() + width, None);
        self.nodes.push(Node { operation, operands, output: first..first + width as Slot });
        first
    }
}
