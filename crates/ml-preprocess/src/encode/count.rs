//! Categories as their frequencies.

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::weights;
use ml_core::persist::Node;
use ml_core::serde_json::json;
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, OwnedFeatures, Persist, Result, Schema, Transform,
    parallel,
};

use super::lookup::{Lookup, Lookups, has_enough_categories};
use crate::levels::Levels;
use crate::step::{admit, any_table};

/// Replaces each category by its share of the training rows' weight, in a column `name (share)`.
///
/// A missing value is a category of its own. A category of only one row, or of only one group, gets 0 as an unseen one
/// does: such rows are what shows a learner how to treat new categories. Numeric columns pass through.
///
/// ```
/// use ml_preprocess::{CountEncode, prelude::*};
///
/// let table = Table::new().with_categorical("sky", ["sun", "sun", "hail", "sun"])?;
/// let model = CountEncode::new().fit(&Roles::new().apply(&table)?)?;
/// assert!(model.output_schema().names().eq(["sky (share)"]));
/// assert_eq!(*model.transform(table.features())?.column(0), [0.75, 0.75, 0.0, 0.75]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct CountEncode {
    /// Pass through the columns whose training rows have fewer categories than this. At 2, all are encoded.
    #[setting(default = 2, range = at_least(2))]
    min_categories: usize,
    /// Whether to keep each encoded column as well.
    #[setting(default = false)]
    keep: bool,
}

impl CountEncode {
    /// Replaces every categorical column.
    pub fn new() -> Self {
        Self::default()
    }
}

/// The share of the weight at each level, or 0 if its rows have one `owner`.
fn shares(codes: &[u32], n_levels: usize, weights: &[f64], owner: impl Fn(usize) -> usize) -> Vec<f64> {
    // The weight, and the least and greatest owner.
    let mut levels = vec![(0.0, usize::MAX, 0); n_levels];
    for (i, (&code, weight)) in codes.iter().zip(weights).enumerate() {
        let (total, least, greatest) = &mut levels[code as usize];
        *total += weight;
        *least = owner(i).min(*least);
        *greatest = owner(i).max(*greatest);
    }
    let total: f64 = levels.iter().map(|level| level.0).sum();
    levels
        .into_iter()
        .map(|(own, least, greatest)| if least < greatest { own / total } else { 0.0 })
        .collect()
}

impl Fit for CountEncode {
    type Model = CountEncodeModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<CountEncodeModel> {
        self.check_ranges()?;
        let data = admit(CountEncodeModel::KIND, self, data)?;
        let x = data.features();
        let weights = weights::relative(&data);
        let groups = data.groups().filter(|groups| groups.iter().any(|&group| group != groups[0]));
        let lookup = |j: usize| {
            let count = x.schema().categories(j)?.len();
            if self.min_categories > count.max(2) {
                return None;
            }
            let levels = Levels::Categories(count);
            let codes = levels.codes(&x.column(j));
            has_enough_categories(&levels, &codes, self.min_categories).then(|| {
                let table =
                    shares(&codes, levels.count(), &weights, |i| groups.map_or(i, |own| own[i] as usize));
                Lookup { levels, keep: self.keep, tables: vec![table] }
            })
        };
        let model =
            CountEncodeModel::new(x.schema().clone(), parallel::try_map(x.n_columns(), |j| Ok(lookup(j)))?)?;
        model.lookups.reserve_output(x.n_rows(), context)?;
        Ok(model)
    }

    fn capabilities(&self) -> Capabilities {
        let encodes_all = !self.keep && self.min_categories <= 2;
        any_table().encodes_categories(encodes_all).encodes_missing_categories(encodes_all)
    }
}

/// A fitted [`CountEncode`].
#[derive(Clone, Debug, PartialEq)]
pub struct CountEncodeModel {
    lookups: Lookups,
}

impl CountEncodeModel {
    fn new(input: Schema, columns: Vec<Option<Lookup>>) -> Result<Self> {
        Ok(Self { lookups: Lookups::new(input, columns, &["share".to_owned()])? })
    }
}

impl Transform for CountEncodeModel {
    fn input_schema(&self) -> &Schema {
        &self.lookups.input
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        Ok(self.lookups.graph(x))
    }

    fn output_schema(&self) -> &Schema {
        &self.lookups.output
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        self.lookups.transform(x)
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(self.lookups.sources())
    }
}

impl Persist for CountEncodeModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &(&self.lookups.input, &self.lookups.columns))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (input, columns) = node.decode(Self::KIND, 1)?;
        Self::new(input, columns)
    }
}

impl Describe for CountEncodeModel {
    const KIND: &'static str = "count-encode";

    fn describe(&self) -> Description {
        describe_step(self, json!({}))
    }
}
