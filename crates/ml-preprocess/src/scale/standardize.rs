//! Z-scores.

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::linalg::Moments;
use ml_core::persist::Node;
use ml_core::serde_json::json;
use ml_core::settings::Settings;
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, Origin, OwnedFeatures, Persist, Result, Schema, Transform,
    validate,
};

use ml_partition::{FitPartitions, Local, Partitions, Request, State};

use super::ScalerModel;
use crate::step::{admit, any_table};

/// A column is rare if less than this fraction of its values are not 0.
const RARE: f64 = 0.1;

/// Turns each numeric column into (x − mean) / sd, with the weighted mean and population deviation of the training rows.
///
/// A column that is constant, up to rounding, is only shifted to 0. Missing values and categorical columns pass through.
///
/// ```
/// use ml_preprocess::{Standardize, prelude::*};
///
/// let x = Features::from_column(&[10.0, 30.0]);
/// let model = Standardize::new().fit(&Dataset::unlabelled(x.clone()))?;
/// assert_eq!(*model.transform(&x)?.column(0), [-1.0, 1.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Standardize {
    /// Whether to subtract the mean. Without that, sparse features are taken and stay sparse.
    #[setting(default = true)]
    center: bool,
    /// Whether to divide by the deviation.
    #[setting(default = true)]
    scale: bool,
    /// Whether to neither centre nor magnify the columns that are over nine tenths 0.
    ///
    /// Sparse features are then taken and stay sparse. Such a column is divided by 0.3 times the root mean square of its
    /// non-zero values, which is the deviation of an indicator that is set in a tenth of the rows. Its own deviation is
    /// smaller, and would make the rarest columns the longest. Dense and sparse storage give the same values.
    #[setting(default = false)]
    keep_sparse: bool,
}

impl Standardize {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    fn model(&self, schema: &Schema, moments: &[Moments], n_rows: usize) -> Result<StandardizeModel> {
        let columns = moments.iter().map(|m| self.shift_and_spread(m, n_rows));
        let columns = columns.map(|(shift, spread)| (shift, if self.scale { spread } else { 1.0 })).collect();
        Ok(StandardizeModel { scaler: ScalerModel::new("standardize", schema, columns, (0.0, 1.0))? })
    }

    fn shift_and_spread(&self, moments: &Moments, n_rows: usize) -> (f64, f64) {
        let nonzero = moments.n_nonzero() as f64 / (n_rows - moments.n_gaps()) as f64;
        if self.keep_sparse && nonzero > 0.0 && nonzero < RARE {
            let typical_value = moments.sd().hypot(moments.mean()) / nonzero.sqrt();
            return (0.0, typical_value * (RARE * (1.0 - RARE)).sqrt());
        }
        (if self.center { moments.mean() } else { 0.0 }, moments.sd())
    }
}

impl Fit for Standardize {
    type Model = StandardizeModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<StandardizeModel> {
        let data = admit("standardize", self, data)?;
        validate::matrix_size("the columns' statistics", 8, data.n_columns(), "use fewer columns")?;
        let moments = Moments::of_columns(data.features(), data.weights());
        self.model(data.features().schema(), &moments, data.n_rows())
    }

    fn capabilities(&self) -> Capabilities {
        any_table().sparse(self.keep_sparse || !self.center).text(true).scales(self.scale)
    }
}

impl FitPartitions for Standardize {
    fn fit_partitions(
        &self,
        partitions: &Partitions<'_>,
        _context: &Context<'_>,
    ) -> Result<StandardizeModel> {
        let summary = partitions.summary()?;
        self.model(partitions.outline().features().schema(), &summary.columns, summary.n_rows)
    }

    fn answer(&self, _request: Request<'_>, _local: &mut Local) -> Result<State> {
        Ok(State::NOTHING)
    }
}

/// A fitted [`Standardize`].
#[derive(Clone, Debug, PartialEq)]
pub struct StandardizeModel {
    scaler: ScalerModel,
}

impl StandardizeModel {
    /// What is subtracted from each column.
    pub fn means(&self) -> &[f64] {
        self.scaler.shifts()
    }

    /// What each column is then divided by: its standard deviation, or 1 if it is constant or categorical.
    pub fn scales(&self) -> &[f64] {
        self.scaler.scales()
    }

    /// Z-scores back in the original units.
    pub fn inverse_transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        self.scaler.inverse_transform(x)
    }
}

impl Transform for StandardizeModel {
    ml_core::accessors!(input_schema: scaler.schema, output_schema: scaler.output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        self.scaler.graph(x)
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        self.scaler.transform(x)
    }

    fn lineage(&self) -> Option<Vec<Origin>> {
        self.scaler.lineage()
    }
}

impl Persist for StandardizeModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &(&self.scaler.schema, self.means(), self.scales()))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (schema, means, scales) = node.decode(Self::KIND, 1)?;
        Ok(Self { scaler: ScalerModel::from_wire((schema, means, scales, 0.0, 1.0))? })
    }
}

impl Describe for StandardizeModel {
    const KIND: &'static str = "standardize";

    fn describe(&self) -> Description {
        describe_step(self, json!({ "means": self.means(), "scales": self.scales() }))
    }
}
