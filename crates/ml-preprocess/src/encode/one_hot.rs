//! Categories as indicator columns.

use std::sync::Arc;

use ml_core::persist::{Node, require};
use ml_core::text::quoted;
use ml_core::{
    Capabilities, Column, Context, Dataset, Features, Fit, OwnedFeatures, Persist, Result, Schema, Transform,
    parallel, validate,
};
use serde::{Deserialize, Serialize};

use crate::step::{admit, aligned, any_table, category_weights};

/// Replaces each categorical column by a 0/1 column, `name=category`, for every category in the training rows.
///
/// Rare categories can be pooled in a column `name=(other)`. An unseen category joins that pool if there is one, and is
/// otherwise 0 throughout. A gap is a gap in all of them. Numeric columns pass through.
///
/// ```
/// use ml_preprocess::{OneHot, prelude::*};
///
/// let train = Table::new().with_categorical("sky", ["rain", "sun", "sun", "hail"])?;
/// let new = Table::new().with_categorical("sky", ["sun", "fog"])?;
/// let model = OneHot::new().min_count(2).fit(&Roles::new().apply(&train)?)?;
/// assert!(model.output_schema().names().eq(["sky=sun", "sky=(other)"]));
/// assert_eq!(model.transform(new.features())?.to_matrix(), Matrix::identity(2));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OneHot {
    min_count: usize,
    max_categories: Option<usize>,
    drop_first: bool,
    sparse: bool,
}

impl OneHot {
    /// A dense column for every category.
    pub fn new() -> Self {
        Self::default()
    }

    ml_core::setters! {
        /// Pools the categories whose total weight is below this (default 0).
        min_count: usize;
        /// Pools the rarest categories, the later on a tie, so that a column becomes at most this many, the pool included.
        max_categories: impl Into<Option<usize>>;
        /// Leaves out each column's first category, so that the indicators and an intercept are not collinear.
        drop_first: bool;
        /// Writes sparse features, whose size does not grow with the number of categories (default false).
        sparse: bool;
    }

    fn encoding(&self, weights: &[f64]) -> Encoding {
        let mut kept: Vec<usize> = (0..weights.len()).filter(|&k| weights[k] > 0.0).collect();
        let seen = kept.len();
        kept.retain(|&k| weights[k] >= self.min_count as f64);
        if let Some(most) =
            self.max_categories.filter(|&most| kept.len() + usize::from(kept.len() < seen) > most)
        {
            kept.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
            kept.truncate(most - 1);
            kept.sort_unstable();
        }
        let pooled = kept.len() < seen;
        let reference = (self.drop_first && !kept.is_empty()).then(|| kept.remove(0));
        Encoding { kept, reference, pooled }
    }
}

impl Fit for OneHot {
    type Model = OneHotModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<OneHotModel> {
        self.max_categories.map_or(Ok(()), |most| validate::at_least("max_categories", most, 2))?;
        let data = admit("one-hot", self, data)?;
        let input = data.features().schema().clone();
        let encodings =
            input.categorical_columns().map(|j| self.encoding(&category_weights(&data, j))).collect();
        OneHotModel::new(input, encodings, self.sparse)
    }

    fn capabilities(&self) -> Capabilities {
        any_table().encodes_categories(true)
    }
}

/// What becomes of one categorical column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Encoding {
    /// The rising indices of the categories that get a column.
    kept: Vec<usize>,
    /// The category that is 0 throughout.
    reference: Option<usize>,
    /// Whether a last column stands for every other category.
    pooled: bool,
}

impl Encoding {
    fn width(&self) -> usize {
        self.kept.len() + usize::from(self.pooled)
    }

    /// Which of the new columns is 1 for each of `count` categories, and then for an unseen one.
    fn slots(&self, count: usize) -> Vec<Option<usize>> {
        let mut slots = vec![self.pooled.then_some(self.kept.len()); count + 1];
        self.kept.iter().enumerate().for_each(|(slot, &k)| slots[k] = Some(slot));
        self.reference.iter().for_each(|&k| slots[k] = None);
        slots
    }
}

/// A fitted [`OneHot`].
#[derive(Clone, Debug, PartialEq)]
pub struct OneHotModel {
    input: Schema,
    output: Schema,
    /// One for each categorical column in turn.
    encodings: Vec<Encoding>,
    sparse: bool,
}

/// An input column, with the number of its indicators and its [`Encoding::slots`] if it is categorical.
type Source = (Arc<Vec<f64>>, Option<(usize, Vec<Option<usize>>)>);

impl OneHotModel {
    fn new(input: Schema, encodings: Vec<Encoding>, sparse: bool) -> Result<Self> {
        let mut model = Self { output: input.clone(), input, encodings, sparse };
        if !model.encodings.is_empty() {
            let columns = |(j, encoding): (usize, Option<(&Encoding, &[String])>)| {
                let Some((encoding, all)) = encoding else { return vec![model.input.column(j)] };
                let names = encoding
                    .kept
                    .iter()
                    .map(|&k| all[k].as_str())
                    .chain(encoding.pooled.then_some("(other)"));
                names.map(|name| Column::numeric(format!("{}={name}", model.input.name(j)))).collect()
            };
            model.output = Schema::derived(model.plan().flat_map(columns).collect())?;
        }
        Ok(model)
    }

    /// Each input column, with its encoding and categories if it is categorical.
    fn plan(&self) -> impl Iterator<Item = (usize, Option<(&Encoding, &[String])>)> {
        let mut encodings = self.encodings.iter();
        let encoding = move |j| (j, self.input.categories(j).and_then(|all| Some((encodings.next()?, all))));
        (0..self.input.n_columns()).map(encoding)
    }

    fn dense(&self, n_rows: usize, sources: &[Source]) -> Result<OwnedFeatures> {
        if let Some((widest, _)) = self.plan().max_by_key(|(_, encoding)| encoding.map(|(e, _)| e.width())) {
            let name = quoted(&self.input.name(widest));
            let remedy = format!("drop column {name}, pool its rare categories, or ask for sparse output");
            validate::matrix_size("the one-hot columns", n_rows, self.output.n_columns(), &remedy)?;
        }
        let groups = parallel::try_map(sources.len(), |j| {
            let (column, Some((width, slots))) = &sources[j] else { return Ok(vec![sources[j].0.clone()]) };
            let mut indicators: Vec<Vec<f64>> = (0..*width).map(|_| vec![0.0; n_rows]).collect();
            for (i, &code) in column.iter().enumerate() {
                if code.is_nan() {
                    indicators.iter_mut().for_each(|indicator| indicator[i] = code);
                } else if let Some(slot) = slots[code as usize] {
                    indicators[slot][i] = 1.0;
                }
            }
            Ok(indicators.into_iter().map(Arc::new).collect())
        })?;
        Features::from_columns(n_rows, groups.into_iter().flatten())
    }

    fn sparse(&self, n_rows: usize, sources: &[Source]) -> Result<OwnedFeatures> {
        let entries = |(column, slots): &Source| {
            slots
                .as_ref()
                .map_or(0, |(width, _)| width.saturating_mul(column.iter().filter(|v| v.is_nan()).count()))
        };
        let gaps = sources.iter().map(entries).fold(0, usize::saturating_add);
        validate::matrix_size("the gaps in the one-hot columns", gaps, 2, "add an `impute` step first")?;
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for i in 0..n_rows {
            let mut first = 0;
            for (column, slots) in sources {
                let (cell, width) = (column[i], slots.as_ref().map_or(1, |(width, _)| *width));
                let (span, value) = match slots {
                    Some((_, slots)) if !cell.is_nan() => {
                        (slots[cell as usize].map_or(0..0, |k| k..k + 1), 1.0)
                    }
                    _ => (0..if cell == 0.0 { 0 } else { width }, cell),
                };
                columns.extend(span.map(|k| (first + k) as u32));
                values.resize(columns.len(), value);
                first += width;
            }
            offsets.push(values.len());
        }
        Features::from_owned_csr(offsets, columns, values, self.output.n_columns())
    }
}

impl Transform for OneHotModel {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let (x, plan) = (aligned(&self.input, x)?, self.plan().collect::<Vec<_>>());
        let sources: Vec<Source> = parallel::try_map(plan.len(), |j| {
            Ok((
                x.shared_column(j),
                plan[j].1.map(|(encoding, all)| (encoding.width(), encoding.slots(all.len()))),
            ))
        })?;
        let encoded =
            if self.sparse { self.sparse(x.n_rows(), &sources) } else { self.dense(x.n_rows(), &sources) };
        encoded?.with_schema(self.output.clone())
    }
}

impl Persist for OneHotModel {
    fn to_node(&self) -> Result<Node> {
        Node::new("one-hot", 1, &(&self.input, &self.encodings, self.sparse))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (input, encodings, sparse): (Schema, Vec<Encoding>, bool) = node.decode("one-hot", 1)?;
        let counts: Vec<usize> =
            input.categorical_columns().filter_map(|j| input.categories(j)).map(<[String]>::len).collect();
        let in_range = |(Encoding { kept, reference, .. }, &count): (&Encoding, &usize)| {
            kept.is_sorted_by(|a, b| a < b) && kept.iter().chain(reference).all(|&k| k < count)
        };
        require(
            encodings.len() == counts.len() && encodings.iter().zip(&counts).all(in_range),
            "the categories do not suit the columns",
        )?;
        Self::new(input, encodings, sparse)
    }
}
