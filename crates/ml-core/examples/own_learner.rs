//! A learner from scratch, nearest centroid, put through the conformance suite.

use ml_core::conformance::{Check, Subject};
use ml_core::linalg::{Moments, argmax, norm};
use ml_core::persist::{Node, require};
use ml_core::prelude::*;
use ml_core::{Capabilities, Error, Labels, Output, Prediction, Result, Schema};
use serde::{Deserialize, Serialize};

const NAME: &str = "nearest-centroid";

pub(crate) struct NearestCentroid;

#[derive(Serialize, Deserialize)]
pub(crate) struct Centroids {
    schema: Schema,
    output: Output,
    /// The code and the mean of each class that the training rows had.
    means: Vec<(u32, Vec<f64>)>,
}

impl Fit for NearestCentroid {
    type Model = Centroids;

    fn fit_with(&self, data: &Dataset, _context: &Context) -> Result<Centroids> {
        let data = data.admit(NAME, &self.capabilities())?;
        data.features().require_finite(NAME)?;
        let (labels, mut means) = (data.labels()?, Vec::new());
        for code in 0..labels.classes().len() as u32 {
            let class = data.select_rows(
                &(0..data.n_rows()).filter(|&i| labels.codes()[i] == code).collect::<Vec<_>>(),
            )?;
            if class.n_rows() > 0 {
                means.push((
                    code,
                    Moments::of_columns(class.features(), class.weights())
                        .iter()
                        .map(Moments::mean)
                        .collect(),
                ));
            }
        }
        Ok(Centroids { schema: data.features().schema().clone(), output: data.output(), means })
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Classify]).weights(true).wants_scaling(true)
    }
}

impl Predict for Centroids {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn output(&self) -> &Output {
        &self.output
    }

    fn predict(&self, x: &Features) -> Result<Prediction> {
        let x = self.schema.align(x)?;
        x.require_finite(NAME)?;
        let nearest = |row: &[f64]| {
            let closeness =
                |mean: &[f64]| -norm(&row.iter().zip(mean).map(|(v, m)| v - m).collect::<Vec<_>>());
            self.means[argmax(&self.means.iter().map(|(_, mean)| closeness(mean)).collect::<Vec<_>>())].0
        };
        let classes = self.output.classes().ok_or_else(|| Error::damaged("a classifier has no classes"))?;
        Ok(Labels::from_codes(classes.clone(), x.to_matrix().rows().map(nearest).collect())?.into())
    }
}

impl Persist for Centroids {
    fn to_node(&self) -> Result<Node> {
        Node::new(NAME, 1, self)
    }

    fn from_node(node: Node) -> Result<Self> {
        let model: Self = node.decode(NAME, 1)?;
        require(!model.means.is_empty(), "there are no centroids")?;
        Ok(model)
    }
}

pub(crate) fn main() {
    Subject::predictor(NAME, NearestCentroid).exempt(Check::Scale, "distances have units").assert_conforms();
}
