//! The flags that say what to measure.

use clap::Args;
use ml_catalog::Workflow;
use ml_catalog::workflow::ClusterCriterion;
use ml_core::Result;
use ml_core::internal::text::quoted;

use crate::flags::SetIfGiven;
use crate::output::usage;

/// What to measure.
#[derive(Args)]
pub(crate) struct Measures {
    /// A measure beside the usual ones, such as average_precision or rmsle; may be repeated. The first decides a ranking
    #[arg(long, value_name = "NAME")]
    metric: Vec<String>,
    /// The class that precision, recall, F1 and AUC are about [default: 1, true or yes, else the rarer of two]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Measure the pinball loss at this quantile
    #[arg(long, value_name = "Q")]
    quantile: Option<f64>,
    /// Measure cost: N for missing CLASS, or with TRUE:PREDICTED=N for that one error, and 1 for others; may be repeated
    #[arg(long, value_name = "CLASS=N", allow_hyphen_values = true)]
    cost: Vec<String>,
}

impl Measures {
    /// The first `--metric`, for a learner that has no target.
    pub(crate) fn cluster_criterion(&self) -> Result<Option<ClusterCriterion>> {
        if self.positive.is_some() || self.quantile.is_some() || !self.cost.is_empty() {
            return Err(usage("clusters have no target; leave out --positive, --quantile and --cost"));
        }
        let criteria = self.metric.iter().map(|name| name.parse()).collect::<Result<Vec<_>>>()?;
        Ok(criteria.first().copied())
    }

    pub(crate) fn configure(&self, mut workflow: Workflow) -> Result<Workflow> {
        for name in &self.metric {
            workflow = workflow.metric(name.parse()?);
        }
        for flag in &self.cost {
            let (mistake, cost) = split_cost(flag).ok_or_else(|| {
                usage(format!("write --cost {} as CLASS=N or TRUE:PREDICTED=N", quoted(flag)))
            })?;
            workflow = workflow.cost(mistake, cost);
        }
        Ok(workflow
            .set_if_given(self.positive.as_deref(), Workflow::positive)
            .set_if_given(self.quantile, Workflow::quantile))
    }
}

fn split_cost(flag: &str) -> Option<(&str, f64)> {
    let (mistake, cost) = flag.rsplit_once('=')?;
    Some((mistake, cost.trim().parse().ok()?))
}
