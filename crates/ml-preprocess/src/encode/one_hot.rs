//! Categories as indicator columns.

use ml_core::persist::{Node, require};
use ml_core::text::quoted;
use ml_core::{
    Capabilities, Column, Context, Dataset, Features, Fit, OwnedFeatures, Persist, Result, Schema, Transform,
    parallel, validate,
};
use serde::{Deserialize, Serialize};

/// Replaces each categorical column by a 0/1 column, `name=category`, for every category in the training rows.
///
/// An unseen category is 0 in all of them, and a gap is a gap in all of them. Numeric columns pass through.
///
/// ```
/// use ml_preprocess::{OneHot, prelude::*};
///
/// let train = Table::new().with_categorical("sky", ["rain", "sun"])?;
/// let new = Table::new().with_categorical("sky", ["sun", "fog"])?;
/// let model = OneHot::new().fit(&Roles::new().apply(&train)?)?;
/// assert_eq!(model.transform(new.features())?.to_matrix(), Matrix::from_rows(&[[0.0, 1.0], [0.0, 0.0]]));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct OneHot {}

impl OneHot {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Fit for OneHot {
    type Model = OneHotModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<OneHotModel> {
        let data = data.admit("one-hot", &self.capabilities())?;
        let x = data.features();
        x.require_no_infinity()?;
        let present = |j: usize| {
            let mut seen = vec![false; x.schema().categories(j).map_or(0, <[String]>::len) + 1];
            x.column(j).iter().filter(|v| !v.is_nan()).for_each(|&v| seen[v as usize] = true);
            (0..seen.len() - 1).filter(|&k| seen[k]).collect()
        };
        OneHotModel::new(x.schema().clone(), x.schema().categorical_columns().map(present).collect())
    }

    fn capabilities(&self) -> Capabilities {
        crate::any_table().encodes_categories(true)
    }
}

/// A fitted [`OneHot`].
#[derive(Clone, Debug, PartialEq)]
pub struct OneHotModel {
    input: Schema,
    output: Schema,
    /// For each categorical column in turn, the indices of the categories that get a column.
    encoded: Vec<Vec<usize>>,
}

impl OneHotModel {
    fn new(input: Schema, encoded: Vec<Vec<usize>>) -> Result<Self> {
        let mut model = Self { output: input.clone(), input, encoded };
        if !model.encoded.is_empty() {
            let column = |(j, kept): (usize, Option<&[usize]>)| match kept.zip(model.input.categories(j)) {
                None => vec![model.input.column(j)],
                Some((kept, all)) => kept
                    .iter()
                    .map(|&k| Column::numeric(format!("{}={}", model.input.name(j), all[k])))
                    .collect(),
            };
            model.output = Schema::derived(model.plan().flat_map(column).collect())?;
        }
        Ok(model)
    }

    /// Each input column, with its encoded categories if it is categorical.
    fn plan(&self) -> impl Iterator<Item = (usize, Option<&[usize]>)> {
        let mut encoded = self.encoded.iter().map(Vec::as_slice);
        (0..self.input.n_columns()).map(move |j| (j, self.input.categories(j).and_then(|_| encoded.next())))
    }
}

impl Transform for OneHotModel {
    fn input_schema(&self) -> &Schema {
        &self.input
    }

    fn output_schema(&self) -> &Schema {
        &self.output
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = self.input.align(x)?;
        x.require_no_infinity()?;
        let plan: Vec<_> = self.plan().collect();
        if let Some((widest, _)) = plan.iter().max_by_key(|(_, kept)| kept.map(<[usize]>::len)) {
            let remedy =
                format!("drop column {}, which has the most categories", quoted(&self.input.name(*widest)));
            validate::matrix_size("the one-hot columns", x.n_rows(), self.output.n_columns(), &remedy)?;
        }
        let groups = parallel::try_map(plan.len(), |j| {
            let column = x.shared_column(j);
            let Some(kept) = plan[j].1 else { return Ok(vec![column]) };
            let indicator = |k: f64| {
                column.iter().map(|&v| if v.is_nan() { v } else { f64::from(v == k) }).collect::<Vec<_>>()
            };
            Ok(kept.iter().map(|&k| indicator(k as f64).into()).collect())
        })?;
        Features::from_columns(x.n_rows(), groups.into_iter().flatten())?.with_schema(self.output.clone())
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    input: Schema,
    encoded: Vec<Vec<usize>>,
}

impl Persist for OneHotModel {
    fn to_node(&self) -> Result<Node> {
        Node::new("one-hot", 1, &Wire { input: self.input.clone(), encoded: self.encoded.clone() })
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { input, encoded } = node.decode("one-hot", 1)?;
        let counts: Vec<usize> =
            input.categorical_columns().filter_map(|j| input.categories(j)).map(<[String]>::len).collect();
        let in_range = |(kept, &count): (&Vec<usize>, &usize)| {
            kept.is_sorted_by(|a, b| a < b) && kept.iter().all(|&k| k < count)
        };
        require(
            encoded.len() == counts.len() && encoded.iter().zip(&counts).all(in_range),
            "the categories do not suit the columns",
        )?;
        Self::new(input, encoded)
    }
}
