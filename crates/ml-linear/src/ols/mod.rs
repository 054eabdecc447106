//! Ordinary least squares.

use ml_core::persist::{Node, require};
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, Output, Persist, Predict, Prediction, Result, Schema, Task,
};
use serde::{Deserialize, Serialize};

use crate::least_squares::Problem;
use crate::linear_map::{LinearMap, coefficient_getters, intercept_setter};

const NAME: &str = "ols";

/// Least squares: minimises Σ wᵢ (yᵢ − b − β·xᵢ)², for one target or several.
///
/// Where columns are linearly dependent, β is the shortest of the solutions and [`OlsModel::rank`] says so. The
/// fitted values do not depend on the columns' units or offsets.
///
/// ```
/// use ml_linear::{Ols, prelude::*};
///
/// let x = Features::from_rows(&[[1.0, 11.0], [2.0, 12.0], [3.0, 13.0], [4.0, 14.0]]);
/// let model = Ols::new().fit(&Dataset::new(x, &[2.0, 4.0, 6.0, 8.0])?)?;
/// assert_eq!(model.rank(), 1);
/// assert!(model.coefficients().iter().all(|b| (b - 1.0).abs() < 1e-12));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ols {
    intercept: bool,
}

impl Default for Ols {
    fn default() -> Self {
        Self { intercept: true }
    }
}

impl Ols {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    intercept_setter!();
}

impl Fit for Ols {
    type Model = OlsModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<OlsModel> {
        let data = data.admit(NAME, &self.capabilities())?;
        let (reduction, solution) = Problem::new(NAME, &data, self.intercept, 0.0)?.solve(context)?;
        let map = reduction.linear_map(&solution, data.features().schema()).finite(NAME)?;
        Ok(OlsModel { map, output: data.output(), rank: reduction.rank() })
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Regress, Task::MultiOutput]).sparse(true).weights(true)
    }
}

/// A fitted [`Ols`].
#[derive(Clone, Debug, PartialEq)]
pub struct OlsModel {
    map: LinearMap,
    output: Output,
    rank: usize,
}

impl OlsModel {
    coefficient_getters!();

    /// The number of linearly independent columns, after centring if there is an intercept, which is not counted.
    pub fn rank(&self) -> usize {
        self.rank
    }
}

impl Predict for OlsModel {
    fn schema(&self) -> &Schema {
        &self.map.schema
    }

    fn output(&self) -> &Output {
        &self.output
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.map.apply(x, NAME)?.into())
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    map: LinearMap,
    output: Output,
    rank: usize,
}

impl Persist for OlsModel {
    fn to_node(&self) -> Result<Node> {
        let Self { map, output, rank } = self.clone();
        Node::new(NAME, 1, &Wire { map, output, rank })
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { map, output, rank } = node.decode(NAME, 1)?;
        require(rank <= map.schema.n_columns(), "the rank exceeds the columns")?;
        Ok(Self { map: map.validated(output.width())?, output, rank })
    }
}
