//! What a workflow measures.

use ml_core::{Classes, Task};
use ml_eval::{Metric, Scoring};

use super::misuse::Misuse;
use crate::mistakes::with_cost;

/// The metrics that the user named, and their parameters.
#[derive(Clone, Debug, Default)]
pub(super) struct Measures {
    pub(super) metrics: Vec<Metric>,
    pub(super) positive: Option<String>,
    pub(super) quantile: Option<f64>,
    /// `CLASS` or `TRUE:PREDICTED`, and the cost of that mistake.
    pub(super) costs: Vec<(String, f64)>,
}

impl Measures {
    /// The named metrics and then those that their parameters imply, each once.
    fn requested(&self) -> Vec<Metric> {
        let pinball = self.quantile.is_some().then_some(Metric::Pinball);
        let cost = (!self.costs.is_empty()).then_some(Metric::Cost);
        let mut metrics = Vec::new();
        for metric in self.metrics.iter().copied().chain(pinball).chain(cost) {
            if !metrics.contains(&metric) {
                metrics.push(metric);
            }
        }
        metrics
    }

    /// The settings of `auto` that aim it at these measures, apart from the positive class.
    pub(super) fn as_aim(&self) -> Vec<(&'static str, String)> {
        let costs = Vec::from_iter(self.costs.iter().map(|(mistake, cost)| format!("[{mistake}={cost}]")));
        let mut aim = Vec::new();
        aim.extend(self.requested().first().map(|metric| ("metric", metric.name().to_owned())));
        aim.extend(self.quantile.map(|quantile| ("quantile", quantile.to_string())));
        aim.extend((!costs.is_empty()).then(|| ("costs", costs.join("/"))));
        aim
    }

    pub(super) fn suit(&self, task: Task) -> bool {
        let positive_suits = task == Task::Classify || self.positive.is_none();
        positive_suits && self.requested().iter().all(|metric| metric.suits(task))
    }

    /// The requested metrics and then the usual ones.
    pub(super) fn scoring(&self, task: Task, classes: Option<&Classes>) -> Result<Scoring, Misuse> {
        let metrics = self.requested();
        if let Some(&metric) = metrics.iter().find(|metric| !metric.suits(task)) {
            return Err(Misuse::UnsuitableMetric(metric, task));
        }
        let mut scoring = Scoring::from(metrics).and_usual(task);
        if let Some(quantile) = self.quantile {
            scoring = scoring.quantile(quantile);
        }
        if let Some(class) = self.positive.as_deref() {
            let classes = classes.ok_or(Misuse::PositiveWithoutClasses(task))?;
            classes.require(&class.into()).map_err(Misuse::UnknownPositive)?;
            scoring = scoring.positive(class);
        }
        if let Some(classes) = classes {
            for (mistake, cost) in &self.costs {
                scoring = with_cost(scoring, mistake, *cost, classes);
            }
        }
        Ok(scoring)
    }
}
