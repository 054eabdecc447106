//! Linear models.

use criterion::Criterion;
use ml_core::generate;
use ml_core::rand::RngExt;
use ml_linear::{
    BayesianLinear, ElasticNet, Family, GaussianBasis, Glm, Lasso, LogisticRegression, Ols, Penalty,
    Perceptron, Polynomial, RadialBasis, Ridge, prelude::*,
};

use crate::fit_and_predict;

/// Counts that rise with the first of eight categorical columns.
fn portfolio(n_rows: usize) -> Dataset<'static> {
    let mut rng = Context::new().rng(0);
    let names = Vec::from_iter((0..40).map(|level| format!("l{level:02}")));
    let mut table = Table::new();
    for j in 0..8 {
        let levels = (0..n_rows).map(|_| names[rng.random_range(0..5 * (j + 1))].as_str());
        table = table.with_categorical(&format!("c{j}"), Vec::from_iter(levels)).unwrap();
    }
    let first = table.features().column(0);
    let counts = Vec::from_iter(first.iter().map(|level| rng.random_range(0.0..2.0 + level).floor()));
    Dataset::new(table.features().clone(), counts).unwrap()
}

pub(crate) fn run(criterion: &mut Criterion) {
    let tall = generate::linear(100_000, &[0.5; 50], 1.0, 1.0, 0).unwrap();
    fit_and_predict(criterion, "ols/100k-x-50", &Ols::new(), &tall);
    fit_and_predict(criterion, "ridge/100k-x-50", &Ridge::new(), &tall);
    fit_and_predict(criterion, "ridge/100k-x-50-leave-one-out", &Ridge::new().leave_one_out(), &tall);
    fit_and_predict(criterion, "lasso/100k-x-50-cross-validated", &Lasso::new().cross_validated(), &tall);
    fit_and_predict(criterion, "bayesian-linear/100k-x-50", &BayesianLinear::new(), &tall);

    let few_matter: Vec<f64> = (0..4000).map(|j| f64::from(j % 100 == 0)).collect();
    let wide = generate::linear(500, &few_matter, 1.0, 1.0, 0).unwrap();
    fit_and_predict(criterion, "ridge/500-x-4000", &Ridge::new(), &wide);
    fit_and_predict(criterion, "lasso/500-x-4000", &Lasso::new().alpha(0.05), &wide);
    fit_and_predict(criterion, "elastic-net/500-x-4000", &ElasticNet::new().alpha(0.1), &wide);

    for classes in [2, 10] {
        let (blobs, shape) =
            (generate::blobs(20_000, 30, classes, 20.0, 0).unwrap(), format!("20k-x-30-{classes}-classes"));
        fit_and_predict(criterion, &format!("logistic/{shape}"), &LogisticRegression::new(), &blobs);
        fit_and_predict(
            criterion,
            &format!("logistic/{shape}-l1"),
            &LogisticRegression::new().penalty(Penalty::L1),
            &blobs,
        );
        fit_and_predict(criterion, &format!("perceptron/{shape}"), &Perceptron::new().epochs(10), &blobs);
        fit_and_predict(criterion, &format!("pocket/{shape}"), &Perceptron::pocket().epochs(10), &blobs);
    }

    let claims = portfolio(100_000);
    for (name, family) in [("poisson", Family::Poisson), ("tweedie", Family::Tweedie)] {
        let glm = Glm::new().family(family);
        fit_and_predict(criterion, &format!("glm/100k-x-8-categories-{name}"), &glm, &claims);
        let lasso = glm.alpha(1e-3).l1_ratio(1.0);
        fit_and_predict(criterion, &format!("glm/100k-x-8-categories-{name}-lasso"), &lasso, &claims);
    }

    let curved = generate::friedman(20_000, 5, 1.0, 0).unwrap();
    fit_and_predict(criterion, "poly/20k-x-5", &Polynomial::new().degree(3).then(Ridge::new()), &curved);
    fit_and_predict(criterion, "gaussian-basis/20k-x-5", &GaussianBasis::new().then(Ridge::new()), &curved);
    fit_and_predict(criterion, "rbf/20k-x-5", &RadialBasis::new().then(Ridge::new()), &curved);
}
