//! The terms of a linear model that its user names: logarithms, interactions and reference levels.

mod model;

use std::collections::BTreeSet;

use ml_core::internal::text::{quoted, suggestion};
use ml_core::settings::{Form, Settings, Value, ValueType, syntax};
use ml_core::{Capabilities, Context, Dataset, Error, Features, Fit, Result, Schema, matrix_bytes, validate};
pub use model::TermsModel;
use model::{Product, Role};

use crate::step::{admit, any_table};

const NAME: &str = "terms";

/// `none`, one item, or `[A,B,...]`.
#[derive(Clone, Debug, Default, PartialEq)]
struct List(Vec<String>);

impl Value for List {
    fn value_type() -> ValueType {
        Form::Text.into()
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        let items = if text == "none" { Vec::new() } else { syntax::list(key, text)? };
        Ok(Self(items.into_iter().map(|item| syntax::unbracketed(item).to_owned()).collect()))
    }

    fn text(&self) -> String {
        let items = Vec::from_iter(self.0.iter().map(Value::text));
        if items.is_empty() { "none".to_owned() } else { format!("[{}]", items.join(",")) }
    }
}

/// Takes logarithms, adds interactions and chooses reference levels, as a formula does in R or statsmodels.
///
/// A category's reference level is its first, which a linear model then measures the others against. An interaction leaves
/// out the reference levels of its columns, so the main effects keep their meaning:
///
/// | `a` and `b` | adds |
/// |---|---|
/// | two numbers | their product, `a:b` |
/// | a number and a category | a column `a:b=level` for each other level, which is `a` there and 0 elsewhere |
/// | two categories | a category `a:b`, with a level `x:y` for each pair of other levels in the training rows |
///
/// ```
/// use ml_preprocess::{Terms, prelude::*};
///
/// let table = Table::new().with_numeric("income", [1.0, 10.0])?.with_categorical("sex", ["f", "m"])?;
/// let terms = Terms::new().log("income").interaction("income", "sex").reference("sex", "m");
/// let model = terms.fit(&Roles::new().apply(&table)?)?;
/// assert!(model.output_schema().names().eq(["log(income)", "sex", "log(income):sex=f"]));
/// assert_eq!(model.transform(table.features())?.to_matrix().row(1), [10f64.ln(), 0.0, 0.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Terms {
    /// The columns to replace by their natural logarithms, as `[A,B]`. An interaction then has the logarithm too.
    #[setting(default = List::default(), no_setter)]
    log: List,
    /// The pairs of columns that interact, as `[A:B,C:D]`.
    #[setting(default = List::default(), no_setter)]
    interactions: List,
    /// The reference level of some categorical columns, as `[COLUMN=LEVEL,COLUMN=LEVEL]`. That of any other is its first.
    #[setting(default = List::default(), no_setter)]
    reference: List,
}

impl Terms {
    /// No change to any column.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces `column` by its natural logarithm. May be repeated.
    #[must_use]
    pub fn log(mut self, column: &str) -> Self {
        self.log.0.push(column.to_owned());
        self
    }

    /// Adds the interaction of two columns. May be repeated.
    #[must_use]
    pub fn interaction(mut self, first: &str, second: &str) -> Self {
        self.interactions.0.push(format!("{first}:{second}"));
        self
    }

    /// Makes `level` the first category of `column`. May be repeated.
    #[must_use]
    pub fn reference(mut self, column: &str, level: &str) -> Self {
        self.reference.0.push(format!("{column}={level}"));
        self
    }

    fn roles(&self, schema: &Schema) -> Result<Vec<Role>> {
        let mut roles = vec![Role::Plain; schema.n_columns()];
        for name in &self.log.0 {
            let j = schema.index_of(name).map_err(|error| error.at("setting `log`"))?;
            if schema.dictionary(j).is_some() {
                return Err(Error::setting("log", quoted(name), "a numeric column"));
            }
            roles[j] = Role::Log;
        }
        for item in &self.reference.0 {
            let (j, level) = resolve("reference", item, '=', "`COLUMN=LEVEL`", |column, level| {
                let j = schema.index_of(column)?;
                let name = quoted(column);
                let not_categorical =
                    || Error::data(format!("column {name} is not categorical; read it as categories"));
                let known = schema.categories(j).ok_or_else(not_categorical)?;
                let unknown = || {
                    Error::data(format!(
                        "column {name} has no level {}; {}",
                        quoted(level),
                        suggestion(level, known)
                    ))
                };
                Ok((j, known.iter().position(|own| own == level).ok_or_else(unknown)?))
            })?;
            roles[j] = Role::Reference(level);
        }
        Ok(roles)
    }

    fn products(&self, x: &Features, roles: &[Role]) -> Result<Vec<Product>> {
        let schema = x.schema();
        let column = |name: &str| {
            let logged =
                name.strip_prefix("log(").and_then(|rest| schema.index_of(rest.strip_suffix(')')?).ok());
            let j = logged.filter(|&j| roles[j] == Role::Log).map_or_else(|| schema.index_of(name), Ok)?;
            if schema.holds_text(j) {
                return Err(Error::data(format!(
                    "column {} is free text; name numbers or categories",
                    quoted(name)
                )));
            }
            Ok(j)
        };
        let mut seen = BTreeSet::new();
        let mut products = Vec::new();
        for item in &self.interactions.0 {
            let (a, b) = resolve("interactions", item, ':', "`A:B`", |a, b| Ok((column(a)?, column(b)?)))?;
            if !seen.insert((a.min(b), a.max(b))) {
                continue;
            }
            match (schema.categories(a), schema.categories(b)) {
                (None, None) => products.push(Product::Numbers(a, b)),
                (Some(_), Some(_)) => {
                    let each = contrasts(x, a, roles).into_iter().zip(contrasts(x, b, roles));
                    let pairs = BTreeSet::from_iter(each.filter_map(|(first, second)| first.zip(second)));
                    products.push(Product::Categories(a, b, pairs.into_iter().collect()));
                }
                (first, _) => {
                    let (number, category) = if first.is_none() { (a, b) } else { (b, a) };
                    let levels = BTreeSet::from_iter(contrasts(x, category, roles).into_iter().flatten());
                    products.extend(levels.into_iter().map(|level| Product::Slope {
                        number,
                        category,
                        level,
                    }));
                }
            }
        }
        Ok(products)
    }
}

/// What `read` makes of the two halves of `item`. Names may hold the `separator` too, so each place is tried.
fn resolve<T>(
    key: &str,
    item: &str,
    separator: char,
    form: &str,
    read: impl Fn(&str, &str) -> Result<T>,
) -> Result<T> {
    let mut attempts =
        item.match_indices(separator).map(|(at, _)| read(item[..at].trim(), item[at + 1..].trim()));
    let first = attempts.next().ok_or_else(|| Error::setting(key, quoted(item), form))?;
    first.or_else(|error| attempts.find_map(Result::ok).ok_or_else(|| error.at(format!("setting `{key}`"))))
}

/// Each row's level in the categorical column `j`, unless that is the reference, missing or unseen.
fn contrasts(x: &Features, j: usize, roles: &[Role]) -> Vec<Option<usize>> {
    let count = x.schema().categories(j).map_or(0, <[String]>::len) as f64;
    let levels = Vec::from_iter(x.column(j).iter().map(|&code| (code < count).then_some(code as usize)));
    let reference = if let Role::Reference(level) = roles[j] {
        Some(level)
    } else {
        levels.iter().flatten().min().copied()
    };
    levels.into_iter().map(|level| level.filter(|&own| Some(own) != reference)).collect()
}

impl Fit for Terms {
    type Model = TermsModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<TermsModel> {
        let data = admit(NAME, self, data)?;
        let x = data.features();
        let roles = self.roles(x.schema())?;
        let products = self.products(x, &roles)?;
        let remedy = "name fewer interactions, or columns with fewer categories";
        validate::matrix_size("the interactions", x.n_rows(), products.len(), remedy)?;
        context.reserve_step_output("the interactions", matrix_bytes(x.n_rows(), products.len()), remedy)?;
        TermsModel::new(x.schema().clone(), roles, products)
    }

    fn capabilities(&self) -> Capabilities {
        any_table().text(true)
    }
}
