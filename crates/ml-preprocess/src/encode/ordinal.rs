//! Categories as ranks.

use std::collections::BTreeMap;

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::text::quoted;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::settings::{Form, InRange, Settings, Value, ValueType, syntax};
use ml_core::{
    Capabilities, Column, Context, Dataset, Error, Features, Fit, OwnedFeatures, Persist, Result, Schema,
    Transform,
};

use crate::step::{admit, aligned, any_table, category_weights, map_values};

/// Replaces each category by its rank, from 0, in a stated order or else among the training rows' sorted categories.
///
/// By default an unseen category becomes −1, and a missing value stays missing. Numeric columns pass through.
///
/// ```
/// use ml_preprocess::{Ordinal, prelude::*};
///
/// let table = Table::new().with_categorical("size", ["large", "small", "large"])?;
/// let model = Ordinal::new().order("size", ["small", "medium", "large"]).fit(&Roles::new().apply(&table)?)?;
/// assert_eq!(*model.transform(table.features())?.column(0), [2.0, 0.0, 2.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Ordinal {
    /// Stated orders, as `[COLUMN=LOW<MID<HIGH,...]`. With `none`, and in other columns, the categories are sorted.
    #[setting(key = "order", default = Orders::default(), no_setter)]
    orders: Orders,
    /// What an unseen category becomes; `none` is a missing value.
    #[setting(default = -1.0, range = finite())]
    unseen: Option<f64>,
    /// What a missing value in a categorical column becomes; with `none` it stays missing.
    #[setting(range = finite())]
    missing: Option<f64>,
}

/// The categories of each column that has a stated order, lowest first.
#[derive(Clone, Debug, Default, PartialEq)]
struct Orders(BTreeMap<String, Vec<String>>);

impl Value for Orders {
    fn value_type() -> ValueType {
        ValueType::from(Form::Text).or_word("none")
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        let mut orders = BTreeMap::new();
        if text == "none" {
            return Ok(Self(orders));
        }
        for order in syntax::list(key, text)? {
            let (column, categories) = order
                .split_once('=')
                .ok_or_else(|| Error::setting(key, quoted(order), "like [size=small<large]"))?;
            let categories = categories.split('<').map(|category| category.trim().to_owned());
            orders.insert(column.trim().to_owned(), categories.collect());
        }
        Ok(Self(orders))
    }

    fn text(&self) -> String {
        if self.0.is_empty() {
            return "none".to_owned();
        }
        let orders = self.0.iter().map(|(column, categories)| format!("{column}={}", categories.join("<")));
        format!("[{}]", orders.collect::<Vec<_>>().join(","))
    }
}

impl Ordinal {
    /// Sorts categories by value if all are numbers, and otherwise by code point.
    pub fn new() -> Self {
        Self::default()
    }

    /// States the order of the `categories` of a `column`, lowest first. It must list all in the training rows.
    #[must_use]
    pub fn order<S: Into<String>>(mut self, column: &str, categories: impl IntoIterator<Item = S>) -> Self {
        self.orders.0.insert(column.to_owned(), categories.into_iter().map(Into::into).collect());
        self
    }

    fn ranked(&self, data: &Dataset, j: usize) -> Result<Column> {
        let schema = data.features().schema();
        let name = schema.name(j);
        let stated = self.orders.0.get(&*schema.name(j));
        let fault = |what: String| Err(Error::data(format!("column {} {what}", quoted(&name))));
        let Some(all) = schema.categories(j) else {
            return match stated {
                Some(_) => {
                    fault("is numeric, so it has no order to state; read it as categorical".to_owned())
                }
                None => Ok(schema.column(j)),
            };
        };
        let mut seen: Vec<&String> = all
            .iter()
            .zip(category_weights(data, j))
            .filter(|&(_, weight)| weight > 0.0)
            .map(|c| c.0)
            .collect();
        if let Some(stated) = stated {
            return match seen.iter().find(|category| !stated.contains(category)) {
                Some(category) => fault(format!("has {}, which its `order` lacks; add it", quoted(category))),
                None => Ok(schema.column(j).with_categories(stated)),
            };
        }
        seen.sort();
        let number = |category: &str| category.parse::<f64>().unwrap_or(f64::NAN);
        if seen.iter().all(|category| !number(category).is_nan()) {
            seen.sort_by(|a, b| number(a).total_cmp(&number(b)));
        }
        Ok(schema.column(j).with_categories(seen))
    }
}

impl Fit for Ordinal {
    type Model = OrdinalModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<OrdinalModel> {
        self.check_ranges()?;
        let data = admit("ordinal", self, data)?;
        let schema = data.features().schema();
        self.orders.0.keys().try_for_each(|column| schema.index_of(column).map(drop))?;
        let columns = (0..data.n_columns()).map(|j| self.ranked(&data, j)).collect::<Result<_>>()?;
        let input = if schema.is_anonymous() { schema.clone() } else { Schema::new(columns)? };
        OrdinalModel::new(input, self.unseen, self.missing)
    }

    fn capabilities(&self) -> Capabilities {
        any_table().encodes_categories(true).encodes_missing_categories(self.missing.is_some())
    }
}

/// A fitted [`Ordinal`]. Its input schema lists each column's categories in the order of their ranks.
#[derive(Clone, Debug, PartialEq)]
pub struct OrdinalModel {
    input: Schema,
    output: Schema,
    unseen: Option<f64>,
    missing: Option<f64>,
}

impl OrdinalModel {
    fn new(input: Schema, unseen: Option<f64>, missing: Option<f64>) -> Result<Self> {
        let output = if input.is_anonymous() { input.clone() } else { Schema::numeric(input.names())? };
        Ok(Self { input, output, unseen, missing })
    }
}

impl Transform for OrdinalModel {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let unseen = |j: usize| self.input.categories(j).map_or(f64::NAN, |all| all.len() as f64);
        let ranks =
            x.equal(Vec::from_iter((0..x.width()).map(unseen))).select(self.unseen.unwrap_or(f64::NAN), x);
        let Some(missing) = self.missing else { return Ok(ranks) };
        let fill = |j: usize| if self.input.categories(j).is_some() { missing } else { f64::NAN };
        Ok(x.is_missing().select(Vec::from_iter((0..x.width()).map(fill)), ranks))
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let unseen = self.unseen.unwrap_or(f64::NAN);
        let missing = self.missing.unwrap_or(f64::NAN);
        // Matching the categories to the input schema is what ranks them.
        map_values(&aligned(&self.input, x)?, &self.output, |j| {
            let past_last = self.input.categories(j)?.len() as f64;
            Some(move |rank: f64| match rank {
                _ if rank == past_last => unseen,
                _ if rank.is_nan() => missing,
                _ => rank,
            })
        })
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(ml_core::structure::one_to_one(self.input_schema()))
    }
}

impl Persist for OrdinalModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 2, &(&self.input, self.unseen, self.missing))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (input, unseen, missing) = match node.version() {
            1 => (node.decode(Self::KIND, 1)?, Some(-1.0), None),
            _ => node.decode(Self::KIND, 2)?,
        };
        require([unseen, missing].into_iter().flatten().all(f64::is_finite), "a code is not finite")?;
        Self::new(input, unseen, missing)
    }
}

impl Describe for OrdinalModel {
    const KIND: &'static str = "ordinal";

    fn describe(&self) -> Description {
        describe_step(self, json!({}))
    }
}
