//! Rows that occur more than once.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::persist::Node;
use ml_core::serde_json::json;
use ml_core::settings::Settings;
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, OwnedFeatures, Persist, Result, Schema, Target, Transform,
};

use crate::step::{admit, aligned, any_table};

/// Equal values, and all missing values, have equal bits.
fn bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}

/// Each row that equals an earlier one in every feature and in the target, with the first such row. Missing values
/// count as equal.
///
/// ```
/// use ml_preprocess::{duplicate_rows, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[1.0, 2.0, 1.0, 1.0]), &["a", "a", "a", "b"])?;
/// assert_eq!(duplicate_rows(&data), [(2, 0)]);
/// # Ok::<(), ml_core::Error>(())
/// ```
pub fn duplicate_rows(data: &Dataset<'_>) -> Vec<(usize, usize)> {
    let x = data.features();
    let mut first_with = HashMap::new();
    let mut dense = vec![0.0; if x.is_sparse() { 0 } else { x.n_columns() }];
    let earlier = |i: usize| {
        let mut key: Vec<u64> = match data.target() {
            Target::Values(values) => values.row(i).iter().map(|&v| bits(v)).collect(),
            Target::Classes(labels) => vec![labels.codes()[i].into()],
            Target::LabelSets(sets) => sets.flags(i).iter().map(|&flag| flag.into()).collect(),
            _ => Vec::new(),
        };
        if let Some((columns, values)) = x.sparse_rows().map(|rows| rows.row(i)) {
            key.extend(
                columns
                    .iter()
                    .zip(values)
                    .filter(|(_, v)| **v != 0.0)
                    .flat_map(|(&j, &v)| [j.into(), bits(v)]),
            );
        } else {
            x.read_rows(i..i + 1, &mut dense);
            key.extend(dense.iter().map(|&v| bits(v)));
        }
        match first_with.entry(key) {
            Entry::Occupied(first) => Some((i, *first.get())),
            Entry::Vacant(place) => {
                place.insert(i);
                None
            }
        }
    };
    (0..x.n_rows()).filter_map(earlier).collect()
}

/// Keeps only the first of equal training rows, as [`duplicate_rows`] finds them, for the rest of a pipeline.
///
/// New rows all pass through. It takes no weights, since a weight stands for copies of a row.
///
/// Copies that are split between training and test rows flatter a model, and this step cannot prevent that. For an
/// honest estimate, remove them from the whole dataset first with [`distinct_rows`](Self::distinct_rows).
#[derive(Clone, Debug, PartialEq, Settings)]
#[non_exhaustive]
pub struct DropDuplicates {}

impl DropDuplicates {
    /// There are no settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The rows of `data` that equal no earlier one, for [`Dataset::select_rows`].
    pub fn distinct_rows(data: &Dataset<'_>) -> Vec<usize> {
        let mut copies = duplicate_rows(data).into_iter().peekable();
        (0..data.n_rows()).filter(|&i| copies.next_if(|&(copy, _)| copy == i).is_none()).collect()
    }
}

impl Fit for DropDuplicates {
    type Model = DropDuplicatesModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<DropDuplicatesModel> {
        Ok(DropDuplicatesModel { schema: admit("drop-duplicates", self, data)?.features().schema().clone() })
    }

    fn fit_step(
        &self,
        data: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<(Self::Model, Option<Vec<usize>>)> {
        Ok((self.fit_with(data, context)?, Some(Self::distinct_rows(data))))
    }

    fn capabilities(&self) -> Capabilities {
        any_table().sparse(true).weights(false)
    }
}

/// A fitted [`DropDuplicates`], which changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct DropDuplicatesModel {
    schema: Schema,
}

impl Transform for DropDuplicatesModel {
    ml_core::accessors!(input_schema: schema, output_schema: schema);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        Ok(x)
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        Ok(aligned(&self.schema, x)?.to_owned_features())
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(ml_core::structure::one_to_one(self.input_schema()))
    }
}

impl Persist for DropDuplicatesModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &self.schema)
    }

    fn from_node(node: Node) -> Result<Self> {
        Ok(Self { schema: node.decode(Self::KIND, 1)? })
    }
}

impl Describe for DropDuplicatesModel {
    const KIND: &'static str = "drop-duplicates";

    fn describe(&self) -> Description {
        describe_step(self, json!({}))
    }
}
