//! Committees over any learner, and the mixture of experts.

use criterion::Criterion;
use ml_core::generate;
use ml_ensemble::{AdaBoost, Bagging, Filtering, MixtureOfExperts, Stacking, Voting};
use ml_linear::Ols;
use ml_trees::DecisionTree;

use crate::fit_and_predict;

pub(crate) fn run(criterion: &mut Criterion) {
    let (classes, values) =
        (generate::blobs(10_000, 10, 2, 15.0, 0).unwrap(), generate::friedman(10_000, 10, 1.0, 0).unwrap());
    let trees = [4, 8].map(|depth| DecisionTree::new().max_depth(depth));
    fit_and_predict(criterion, "bagging/10k-x-10", &Bagging::new(trees[1].clone()).trees(20), &values);
    fit_and_predict(criterion, "adaboost/10k-x-10", &AdaBoost::new(DecisionTree::stump()), &classes);
    fit_and_predict(
        criterion,
        "filtering/10k-x-10",
        &Filtering::new(DecisionTree::stump()).rows(500),
        &classes,
    );
    fit_and_predict(criterion, "experts/10k-x-10", &MixtureOfExperts::new(), &values);
    fit_and_predict(criterion, "voting/10k-x-10", &Voting::new(trees.clone()), &classes);
    fit_and_predict(criterion, "stacking/10k-x-10", &Stacking::new(trees, Ols::new()), &values);
}
