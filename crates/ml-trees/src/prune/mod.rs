//! Cutting a grown tree back.

mod cost_complexity;
mod validation;

pub(crate) use cost_complexity::tally_by_alpha;
pub use cost_complexity::{PruningScore, PruningStep};
pub(crate) use validation::{Tally, stopped_early};

use crate::DecisionTreeModel;

impl DecisionTreeModel {
    fn cut(&self, is_cut: impl Fn(usize) -> bool) -> Self {
        Self { grown: self.grown.pruned(is_cut), about: self.about.clone() }
    }
}
