//! Finding the slots of a graph among the tensors that are written so far.

use std::collections::HashMap;
use std::ops::Range;

use ml_core::graph::{Graph, Slot};

use crate::messages::Element;
use crate::writer::Writer;

/// The tensor that holds a run of slots.
struct Source {
    slots: Range<Slot>,
    name: String,
    is_truth: bool,
}

pub(crate) struct Operands<'a> {
    pub(crate) writer: &'a Writer,
    constants: &'a [f64],
    /// In the order of their slots.
    sources: Vec<Source>,
    assembled: HashMap<Vec<Slot>, String>,
}

impl<'a> Operands<'a> {
    pub(crate) fn new(writer: &'a Writer, graph: &'a Graph) -> Self {
        Self { writer, constants: graph.constants(), sources: Vec::new(), assembled: HashMap::new() }
    }

    /// Notes that the tensor `name`, of doubles or else of booleans, holds the next `slots`.
    pub(crate) fn define(&mut self, slots: Range<Slot>, name: String, is_truth: bool) {
        self.sources.push(Source { slots, name, is_truth });
    }

    /// `None` for a constant.
    fn source_of(&self, slot: Slot) -> Option<usize> {
        let at = self.sources.partition_point(|source| source.slots.end <= slot);
        self.sources.get(at)?.slots.contains(&slot).then_some(at)
    }

    /// The source that is exactly these `slots`.
    fn whole_source(&self, slots: &[Slot]) -> Option<&Source> {
        let source = &self.sources[self.source_of(slots[0])?];
        source.slots.clone().eq(slots.iter().copied()).then_some(source)
    }

    /// The values of `slots`, if all are constants.
    pub(crate) fn constants(&self, slots: &[Slot]) -> Option<Vec<f64>> {
        slots
            .iter()
            .map(|&slot| self.source_of(slot).is_none().then(|| self.constants[slot as usize]))
            .collect()
    }

    /// The `slots` as doubles, with a row for each input row.
    pub(crate) fn numbers(&mut self, slots: &[Slot]) -> String {
        if let Some(name) = self.assembled.get(slots) {
            return name.clone();
        }
        let name = match self.whole_source(slots) {
            Some(source) if source.is_truth => self.writer.cast(&source.name, Element::Double),
            Some(source) => source.name.clone(),
            None => self.assemble(slots),
        };
        self.assembled.insert(slots.to_vec(), name.clone());
        name
    }

    /// The same as booleans.
    pub(crate) fn truths(&mut self, slots: &[Slot]) -> String {
        match self.whole_source(slots) {
            Some(source) if source.is_truth => source.name.clone(),
            _ => self.writer.cast(&self.numbers(slots), Element::Truth),
        }
    }

    /// Joins the sources of `slots` and their constants, and picks from that.
    fn assemble(&mut self, slots: &[Slot]) -> String {
        let mut parts = Vec::new();
        let mut starts = HashMap::new();
        let mut width = 0;
        for source in slots.iter().filter_map(|&slot| self.source_of(slot)).collect::<Vec<_>>() {
            starts.entry(source).or_insert_with(|| {
                let own = Vec::from_iter(self.sources[source].slots.clone());
                parts.push(self.numbers(&own));
                width += own.len();
                width - own.len()
            });
        }
        let mut constants = Vec::new();
        let position = |&slot: &Slot| match self.source_of(slot) {
            Some(source) => starts[&source] + (slot - self.sources[source].slots.start) as usize,
            None => {
                constants.push(self.constants[slot as usize]);
                width + constants.len() - 1
            }
        };
        let positions: Vec<usize> = slots.iter().map(position).collect();
        if !constants.is_empty() {
            parts.push(self.writer.rows(&constants));
        }
        let joined = self.writer.concat(&parts);
        let is_in_order = positions.iter().copied().eq(0..width + constants.len());
        if is_in_order { joined } else { self.writer.columns(&joined, &positions) }
    }
}
