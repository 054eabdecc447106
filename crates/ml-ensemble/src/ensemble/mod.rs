//! Ensembles over any learner or fitted model, and the mixture of experts.

mod adaboost;
mod bagging;
mod experts;
mod filtering;
mod graph;
mod panel;
mod sampling;
mod stacking;
mod voting;

pub use adaboost::{AdaBoost, AdaBoostLoss, AdaBoostModel};
pub use bagging::{Bagging, BaggingModel};
pub use experts::{MixtureOfExperts, MixtureOfExpertsModel};
pub use filtering::{Filtering, FilteringModel};
pub use stacking::{Stacking, StackingModel};
pub use voting::{Vote, Voting, VotingModel};

/// `Predict::schema` and `Predict::output` of a model with a field `panel`.
macro_rules! panel_accessors {
    () => {
        ml_core::accessors!(schema: panel.schema, output: panel.output);
    };
}
use panel_accessors;
