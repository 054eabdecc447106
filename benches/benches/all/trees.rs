//! Single trees.

use criterion::Criterion;
use ml_core::generate;
use ml_trees::{DecisionTree, Pruning};

use crate::fit_and_predict;

pub(crate) fn run(criterion: &mut Criterion) {
    let blobs = generate::blobs(50_000, 20, 5, 20.0, 0).unwrap();
    fit_and_predict(criterion, "tree/50k-x-20-5-classes", &DecisionTree::new(), &blobs);
    let friedman = generate::friedman(50_000, 10, 1.0, 0).unwrap();
    fit_and_predict(criterion, "tree/50k-x-10-regression", &DecisionTree::new(), &friedman);
    let pruned = DecisionTree::new().pruning(Pruning::CrossValidated);
    fit_and_predict(criterion, "tree/50k-x-10-cross-validated", &pruned, &friedman);
}
