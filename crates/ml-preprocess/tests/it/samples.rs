//! Random columns for the tests of the steps that make features.

use ml_core::conformance::{Check, Subject};
use ml_core::persist::Node;
use ml_core::rand::RngExt;
use ml_preprocess::prelude::*;
use serde::de::{SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) fn uniform(n: usize, stream: u64) -> Vec<f64> {
    let mut rng = Context::new().rng(stream);
    (0..n).map(|_| rng.random()).collect()
}

pub(crate) fn codes(n: usize, count: usize, stream: u64) -> Vec<usize> {
    uniform(n, stream).into_iter().map(|u| (u * count as f64) as usize).collect()
}

pub(crate) fn with_codes(table: Table, name: &str, codes: &[usize]) -> Table {
    let texts = Vec::from_iter(codes.iter().map(|code| format!("k{code}")));
    table.with_categorical(name, texts.iter().map(String::as_str)).unwrap()
}

pub(crate) fn labelled(table: &Table, target: impl Into<Target>) -> Dataset<'static> {
    Dataset::new(table.features().to_owned_features(), target).unwrap()
}

pub(crate) fn names(step: &impl Transform) -> Vec<String> {
    step.output_schema().names().map(String::from).collect()
}

pub(crate) fn subject<S: Fit<Model: Transform + Persist + 'static> + 'static>(
    name: &str,
    step: S,
) -> Subject {
    let reason = "numeric columns pass through in their own units";
    Subject::transformer(name, step).exempt(Check::Shift, reason).exempt(Check::Scale, reason)
}

/// The bytes of a node's wire struct.
#[derive(Clone)]
struct Payload(Vec<u8>);

impl Serialize for Payload {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(usize::MAX, Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Payload {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("bytes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut bytes: A) -> Result<Self, A::Error> {
        Ok(Self(std::iter::from_fn(|| bytes.next_element::<u8>().ok()?).collect()))
    }
}

/// Requires that `model` loads as it was saved, and that no change of one byte makes it panic on `data`.
pub(crate) fn assert_survives_saving<M: Transform + Persist + PartialEq + std::fmt::Debug>(
    model: &M,
    data: &Dataset,
) {
    assert_eq!(*model, M::from_bytes(&model.to_bytes().unwrap()).unwrap());
    let few = data.select_rows(&Vec::from_iter(0..20)).unwrap();
    let node = model.to_node().unwrap();
    let payload: Payload = node.decode(node.kind(), node.version()).unwrap();
    let load = |payload: &Payload| M::from_node(Node::new(node.kind(), node.version(), payload).unwrap());
    assert_eq!(*model, load(&payload).unwrap());
    let mut rng = Context::new().rng(0);
    for _ in 0..2000 {
        let mut altered = payload.clone();
        let byte = &mut altered.0[rng.random_range(0..payload.0.len())];
        *byte = [byte.wrapping_add(1), byte.wrapping_sub(1), 0, 0xff][rng.random_range(0..4)];
        if let Ok(loaded) = load(&altered) {
            drop(loaded.transform(few.features()));
            drop(loaded.transform_training(&few, &Context::new()));
        }
    }
}
