//! Writing the terms.

use std::sync::Arc;

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::text::exact;
use ml_core::persist::{Node, require};
use ml_core::serde_json::{Value, json};
use ml_core::{Column, Error, Features, OwnedFeatures, Persist, Result, Schema, Transform, parallel};
use serde::{Deserialize, Serialize};

use super::NAME;
use crate::step::{aligned, overflow};

/// The level of an interaction of two categories wherever either is at its reference level.
const REFERENCE: &str = "(reference)";

/// What becomes of an input column.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Role {
    Plain,
    Log,
    /// This category moves to the front.
    Reference(usize),
}

/// A new column. Columns and levels are numbered as in the input.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Product {
    Numbers(usize, usize),
    Slope {
        number: usize,
        category: usize,
        level: usize,
    },
    /// With the sorted pairs of levels that get a level of their own.
    Categories(usize, usize, Vec<(usize, usize)>),
}

impl Product {
    fn sources(&self) -> [usize; 2] {
        match *self {
            Self::Numbers(a, b) | Self::Categories(a, b, _) | Self::Slope { number: a, category: b, .. } => {
                [a, b]
            }
        }
    }

    /// Named after the `changed` columns. `None` if it does not suit the `input`.
    fn column(&self, input: &Schema, changed: &[Column]) -> Option<Column> {
        let [a, b] = self.sources();
        let name = format!("{}:{}", changed.get(a)?.name(), changed.get(b)?.name());
        let is_number = |j: usize| input.dictionary(j).is_none();
        match self {
            Self::Numbers(..) => (is_number(a) && is_number(b)).then(|| Column::numeric(name)),
            Self::Slope { level, .. } => {
                let level = input.categories(b)?.get(*level)?;
                is_number(a).then(|| Column::numeric(format!("{name}={level}")))
            }
            Self::Categories(_, _, pairs) => {
                let first = input.categories(a)?;
                let second = input.categories(b)?;
                let levels =
                    pairs.iter().map(|&(x, y)| Some(format!("{}:{}", first.get(x)?, second.get(y)?)));
                let levels: Option<Vec<String>> =
                    [Some(REFERENCE.to_owned())].into_iter().chain(levels).collect();
                Some(Column::categorical(name, levels?))
            }
        }
    }

    /// From the values of its sources. A missing category, like an unseen one, interacts with nothing.
    fn value(&self, a: f64, b: f64) -> f64 {
        match self {
            Self::Numbers(..) => a * b,
            Self::Slope { level, .. } if b == *level as f64 => a,
            Self::Categories(_, _, pairs) if !a.is_nan() && !b.is_nan() => {
                pairs.binary_search(&(a as usize, b as usize)).map_or(0.0, |k| (k + 1) as f64)
            }
            _ => 0.0,
        }
    }

    /// As [`value`](Self::value), from all the columns.
    fn graph<'g>(&self, x: Values<'g>) -> Values<'g> {
        /// Above any number of categories, and so small that a pair's key is exact.
        const BASE: f64 = (1u64 << 26) as f64;
        let [a, b] = self.sources().map(|j| x.at(j));
        match self {
            Self::Numbers(..) => a * b,
            Self::Slope { level, .. } => b.equal(*level as f64).select(a, 0.0),
            Self::Categories(_, _, pairs) => {
                let keys = Vec::from_iter(pairs.iter().map(|&(a, b)| a as f64 * BASE + b as f64));
                (a * BASE + b).position(&keys).entry((1..=pairs.len()).map(|k| k as f64).chain([0.0]))
            }
        }
    }
}

/// A fitted [`Terms`](super::Terms).
#[derive(Clone, Debug, PartialEq)]
pub struct TermsModel {
    input: Schema,
    output: Schema,
    /// One for each input column.
    roles: Vec<Role>,
    products: Vec<Product>,
}

impl TermsModel {
    pub(super) fn new(input: Schema, roles: Vec<Role>, products: Vec<Product>) -> Result<Self> {
        require(roles.len() == input.n_columns(), "the terms do not suit the columns")?;
        if products.is_empty() && roles.iter().all(|&role| role == Role::Plain) {
            return Ok(Self { output: input.clone(), input, roles, products });
        }
        let changed = |(j, role): (usize, &Role)| match *role {
            Role::Plain => Some(input.column(j)),
            Role::Log => {
                input.dictionary(j).is_none().then(|| Column::numeric(format!("log({})", input.name(j))))
            }
            Role::Reference(level) => {
                let mut categories = input.categories(j)?.to_vec();
                categories.get_mut(..=level)?.rotate_right(1);
                Some(input.column(j).with_categories(categories))
            }
        };
        let unsuited = || Error::damaged("the terms do not suit the columns");
        let columns: Vec<Column> =
            roles.iter().enumerate().map(changed).collect::<Option<_>>().ok_or_else(unsuited)?;
        let added: Option<Vec<Column>> = products.iter().map(|own| own.column(&input, &columns)).collect();
        let output = Schema::derived([columns, added.ok_or_else(unsuited)?].concat())?;
        Ok(Self { input, output, roles, products })
    }

    /// The input columns that are replaced by their logarithms.
    pub fn logged_columns(&self) -> Vec<usize> {
        (0..self.roles.len()).filter(|&j| self.roles[j] == Role::Log).collect()
    }

    /// Column `j` of `x`, with its logarithms taken if it is to have them.
    fn logged(&self, x: &Features, j: usize) -> Result<Arc<Vec<f64>>> {
        let column = x.shared_column(j);
        if self.roles[j] != Role::Log {
            return Ok(column);
        }
        if let Some(i) = column.iter().position(|&value| value <= 0.0) {
            return Err(Error::data(format!(
                "{} is {}, which has no logarithm; correct it, or leave the column out of `log`",
                x.place(i, j),
                exact(column[i])
            )));
        }
        Ok(Arc::new(column.iter().map(|value| value.ln()).collect()))
    }
}

impl Transform for TermsModel {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = aligned(&self.input, x)?;
        let mut columns = parallel::try_map(x.n_columns(), |j| self.logged(&x, j))?;
        let added = parallel::try_map(self.products.len(), |k| {
            let product = &self.products[k];
            let [a, b] = product.sources().map(|j| &columns[j]);
            let values = Vec::from_iter(a.iter().zip(b.iter()).map(|(&a, &b)| product.value(a, b)));
            if values.iter().any(|value| value.is_infinite()) {
                Err(overflow(NAME))
            } else {
                Ok(Arc::new(values))
            }
        })?;
        for (column, role) in columns.iter_mut().zip(&self.roles) {
            let Role::Reference(level) = *role else { continue };
            for code in Arc::make_mut(column).iter_mut().filter(|code| **code <= level as f64) {
                *code = if *code == level as f64 { 0.0 } else { *code + 1.0 };
            }
        }
        columns.extend(added);
        Features::from_columns(x.n_rows(), columns)?.with_schema(self.output.with_texts_of(x.schema()))
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        let of_product = |product: &Product| {
            let [a, b] = product.sources();
            if a == b { vec![a] } else { vec![a.min(b), a.max(b)] }
        };
        Some((0..self.roles.len()).map(|j| vec![j]).chain(self.products.iter().map(of_product)).collect())
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let logged = self.logged_columns();
        x.pick(logged.clone()).less_or_equal(0.0).select(f64::NAN, 0.0).require_finite();
        let x = x.replaced(logged.clone(), x.pick(logged).ln());
        let added = self.products.iter().map(|product| product.graph(x));
        let moved = x.map_columns(|j, code| match self.roles[j] {
            Role::Reference(level) => code.equal(level as f64).select(0.0, code + code.less(level as f64)),
            _ => code,
        });
        Ok(moved.append(x.builder().concat(added)))
    }
}

impl Persist for TermsModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(NAME, 1, &(&self.input, &self.roles, &self.products))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (input, roles, products) = node.decode(NAME, 1)?;
        Self::new(input, roles, products)
    }
}

impl Describe for TermsModel {
    const KIND: &'static str = NAME;

    fn describe(&self) -> Description {
        describe_step(self, json!({ "terms": self.output.names().collect::<Value>() }))
    }
}
