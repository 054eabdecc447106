//! The values of a tree's leaves.

use rayon::prelude::*;

use super::{Grower, Leaf};
use crate::boosting::loss::{Loss, Objective};
use crate::boosting::scored::OneScore;
use crate::boosting::split::Rules;

/// The longest Newton step on a logarithmic scale. Where the hessian is near 0 the quadratic approximation is poor.
const LONGEST_LOG_STEP: f64 = 10.0;

impl Grower {
    /// What each leaf adds to the score.
    pub(super) fn steps(
        &self,
        leaves: &[Leaf],
        rows: &OneScore,
        objective: &Objective,
        rules: &Rules,
    ) -> Vec<f64> {
        let rate = self.settings.learning_rate;
        if objective.searches_line() {
            let residuals =
                |leaf| Vec::from_iter(self.shards.iter().flat_map(|shard| shard.residuals(leaf, rows)));
            return (0..leaves.len())
                .into_par_iter()
                .map(|leaf| rate * objective.line_search(&mut residuals(leaf)))
                .collect();
        }
        self.newton_steps(leaves, objective, rules)
    }

    pub(super) fn newton_steps(&self, leaves: &[Leaf], objective: &Objective, rules: &Rules) -> Vec<f64> {
        let rate = self.settings.learning_rate;
        let longest = if objective.loss == Loss::SquaredError { f64::INFINITY } else { LONGEST_LOG_STEP };
        let newton = |leaf: &Leaf| {
            let (gradient, hessian, _) = rules.units.read(leaf.total);
            let step =
                -rules.shrunk(gradient) / (hessian + rules.l2) * (rules.units.hessian / rules.units.gradient);
            if hessian > 0.0 && hessian >= rules.min_hessian {
                rate * step.clamp(-longest, longest)
            } else {
                0.0
            }
        };
        leaves.iter().map(newton).collect()
    }
}
