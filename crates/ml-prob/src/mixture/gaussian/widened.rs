//! EM that adds to the variances after each M step.

use ml_core::Result;

use super::component::Component;
use super::steps::{GaussianSteps, singular};
use crate::kmeans::lloyd::Clustering;
use crate::mixture::schedule::Steps;

pub(super) struct Widened<'a> {
    pub(super) steps: GaussianSteps<'a>,
    /// In the columns' own units.
    pub(super) added_variance: f64,
}

impl Widened<'_> {
    fn widened(&self, components: Vec<Component>) -> Result<Vec<Component>> {
        if self.added_variance == 0.0 {
            return Ok(components);
        }
        let is_tied = self.steps.form == super::Covariance::Tied;
        let widen = |component: Component| {
            // One without weight has kept its last covariance, which was widened then.
            if component.weight == 0.0 && !is_tied {
                return Ok(component);
            }
            let Component { weight, mean, mut covariance, collapsed, .. } = component;
            for (j, scale) in self.steps.points.frame.scale.iter().enumerate() {
                let row = if covariance.n_rows() == 1 { 0 } else { j };
                covariance[(row, j)] += self.added_variance / scale / scale;
            }
            Component::new(weight, mean, covariance, collapsed).ok_or_else(singular)
        };
        components.into_iter().map(widen).collect()
    }
}

impl Steps for Widened<'_> {
    type Parameters = Vec<Component>;
    type Summary = Vec<f64>;

    fn begin(&self, clustering: &Clustering) -> Result<Vec<Component>> {
        self.widened(self.steps.begin(clustering)?)
    }

    fn expect(&self, components: &Vec<Component>) -> Result<(f64, Vec<f64>)> {
        self.steps.expect(components)
    }

    fn maximize(&self, previous: &Vec<Component>, sums: Vec<f64>) -> Result<Vec<Component>> {
        self.widened(self.steps.maximize(previous, sums)?)
    }

    fn total(&self, mean: f64) -> f64 {
        self.steps.total(mean)
    }
}
