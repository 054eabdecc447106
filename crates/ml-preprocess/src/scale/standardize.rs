//! Z-scores.

use std::sync::Arc;

use ml_core::linalg::Moments;
use ml_core::persist::{Node, require};
use ml_core::{
    Capabilities, Context, Dataset, Error, Features, Fit, OwnedFeatures, Persist, Result, Schema, Transform,
    parallel,
};
use serde::{Deserialize, Serialize};

/// Turns each numeric column into (x − mean) / sd, with the weighted mean and population deviation of the training rows.
///
/// A constant column becomes 0. Gaps and categorical columns pass through.
///
/// ```
/// use ml_preprocess::{Standardize, prelude::*};
///
/// let x = Features::from_column(&[10.0, 30.0]);
/// let model = Standardize::new().fit(&Dataset::unlabelled(x.clone()))?;
/// assert_eq!(*model.transform(&x)?.column(0), [-1.0, 1.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Standardize {}

impl Standardize {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Fit for Standardize {
    type Model = StandardizeModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<StandardizeModel> {
        let data = data.admit("standardize", &self.capabilities())?;
        let x = data.features();
        x.require_no_infinity()?;
        let of_column = |(j, moments): (usize, &Moments)| match x.schema().categories(j) {
            Some(_) => (0.0, 1.0),
            None => (moments.mean(), if moments.sd() == 0.0 { 1.0 } else { moments.sd() }),
        };
        let (means, scales) =
            Moments::of_columns(x, data.weights()).iter().enumerate().map(of_column).unzip();
        let model = StandardizeModel { schema: x.schema().clone(), means, scales };
        if model.is_sound() {
            Ok(model)
        } else {
            Err(Error::numerical("standardize overflowed on values this large; rescale the columns"))
        }
    }

    fn capabilities(&self) -> Capabilities {
        crate::any_table().scales(true)
    }
}

/// A fitted [`Standardize`].
#[derive(Clone, Debug, PartialEq)]
pub struct StandardizeModel {
    schema: Schema,
    means: Vec<f64>,
    scales: Vec<f64>,
}

impl StandardizeModel {
    /// What is subtracted from each column.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// What each column is then divided by: its standard deviation, or 1 if it is constant or categorical.
    pub fn scales(&self) -> &[f64] {
        &self.scales
    }

    fn is_sound(&self) -> bool {
        [&self.means, &self.scales]
            .iter()
            .all(|v| v.len() == self.schema.n_columns() && v.iter().all(|v| v.is_finite()))
            && self.scales.iter().all(|&scale| scale > 0.0)
    }
}

impl Transform for StandardizeModel {
    fn input_schema(&self) -> &Schema {
        &self.schema
    }

    fn output_schema(&self) -> &Schema {
        &self.schema
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = self.schema.align(x)?;
        let columns = parallel::try_map(x.n_columns(), |j| {
            let (mut column, mean, scale) = (x.shared_column(j), self.means[j], self.scales[j]);
            if (mean, scale) != (0.0, 1.0) {
                Arc::make_mut(&mut column).iter_mut().for_each(|v| *v = (*v - mean) / scale);
            }
            match column.iter().position(|v| v.is_infinite()) {
                None => Ok(column),
                Some(i) => Err(x.require_no_infinity().err().unwrap_or_else(|| {
                    Error::numerical(format!(
                        "{} is too far from the training values to standardise; correct it",
                        x.place(i, j)
                    ))
                })),
            }
        })?;
        Features::from_columns(x.n_rows(), columns)?.with_schema(self.schema.clone())
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    schema: Schema,
    means: Vec<f64>,
    scales: Vec<f64>,
}

impl Persist for StandardizeModel {
    fn to_node(&self) -> Result<Node> {
        let Self { schema, means, scales } = self.clone();
        Node::new("standardize", 1, &Wire { schema, means, scales })
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { schema, means, scales } = node.decode("standardize", 1)?;
        let model = Self { schema, means, scales };
        require(model.is_sound(), "the means and scales do not suit the columns")?;
        Ok(model)
    }
}
