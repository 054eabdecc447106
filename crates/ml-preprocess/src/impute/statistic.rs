//! Filling gaps with a statistic of the column.

use std::sync::Arc;

use ml_core::linalg::Moments;
use ml_core::persist::{Node, require};
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, OwnedFeatures, Persist, Result, Schema, Transform,
    parallel,
};
use serde::{Deserialize, Serialize};

use crate::order;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Strategy {
    Mean,
    Median,
    Mode,
}

/// Fills each gap with a weighted statistic of its column in the training rows.
///
/// A categorical column always gets its most frequent category, the first on a tie. A column with no values at all
/// gets 0, or if categorical an unseen category.
///
/// ```
/// use ml_preprocess::{Impute, prelude::*};
///
/// let x = Features::from_column(&[1.0, 2.0, f64::NAN, 9.0]);
/// assert_eq!(Impute::median().fit(&Dataset::unlabelled(x.clone()))?.fills(), [2.0]);
/// assert_eq!(Impute::mean().fit(&Dataset::unlabelled(x))?.fills(), [4.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Impute {
    strategy: Strategy,
}

impl Impute {
    /// Fills numeric columns with their mean.
    pub fn mean() -> Self {
        Self { strategy: Strategy::Mean }
    }

    /// Fills numeric columns with their median.
    pub fn median() -> Self {
        Self { strategy: Strategy::Median }
    }

    /// Fills numeric columns with their most frequent value, the smallest on a tie.
    pub fn mode() -> Self {
        Self { strategy: Strategy::Mode }
    }
}

impl Fit for Impute {
    type Model = ImputeModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<ImputeModel> {
        let data = data.admit("impute", &self.capabilities())?;
        let (x, weights) = (data.features(), data.weights());
        x.require_no_infinity()?;
        let fills = x.map_columns(|j, column| match (x.schema().categories(j), self.strategy) {
            (Some(categories), _) => order::mode(column, weights).unwrap_or(categories.len() as f64),
            (None, Strategy::Mean) => Moments::of(column, weights).mean(),
            (None, Strategy::Median) => order::median(column, weights).unwrap_or(0.0),
            (None, Strategy::Mode) => order::mode(column, weights).unwrap_or(0.0),
        });
        if !fills.iter().all(|fill| fill.is_finite()) {
            return Err(ml_core::Error::numerical(
                "impute overflowed on values this large; rescale the columns",
            ));
        }
        Ok(ImputeModel { schema: x.schema().clone(), fills })
    }

    fn capabilities(&self) -> Capabilities {
        crate::any_table().fills_gaps(true)
    }
}

/// A fitted [`Impute`].
#[derive(Clone, Debug, PartialEq)]
pub struct ImputeModel {
    schema: Schema,
    fills: Vec<f64>,
}

impl ImputeModel {
    /// What goes into each column's gaps: a number, or the index of a category.
    pub fn fills(&self) -> &[f64] {
        &self.fills
    }
}

impl Transform for ImputeModel {
    fn input_schema(&self) -> &Schema {
        &self.schema
    }

    fn output_schema(&self) -> &Schema {
        &self.schema
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = self.schema.align(x)?;
        x.require_no_infinity()?;
        let columns = parallel::try_map(x.n_columns(), |j| {
            let mut column = x.shared_column(j);
            if column.iter().any(|v| v.is_nan()) {
                Arc::make_mut(&mut column).iter_mut().filter(|v| v.is_nan()).for_each(|v| *v = self.fills[j]);
            }
            Ok(column)
        })?;
        Features::from_columns(x.n_rows(), columns)?.with_schema(self.schema.clone())
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    schema: Schema,
    fills: Vec<f64>,
}

impl Persist for ImputeModel {
    fn to_node(&self) -> Result<Node> {
        Node::new("impute", 1, &Wire { schema: self.schema.clone(), fills: self.fills.clone() })
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { schema, fills } = node.decode("impute", 1)?;
        require(
            fills.len() == schema.n_columns() && fills.iter().all(|v| v.is_finite()),
            "the fills do not suit the columns",
        )?;
        Ok(Self { schema, fills })
    }
}
