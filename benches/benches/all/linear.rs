//! Linear models.

use criterion::Criterion;
use ml_core::generate;
use ml_linear::{LogisticRegression, Ols, Ridge};

use crate::fit_and_predict;

pub(crate) fn run(criterion: &mut Criterion) {
    let tall = generate::linear(100_000, &[0.5; 50], 1.0, 1.0, 0).unwrap();
    fit_and_predict(criterion, "ols/100k-x-50", &Ols::new(), &tall);
    fit_and_predict(criterion, "ridge/100k-x-50", &Ridge::new(), &tall);

    for classes in [2, 10] {
        let blobs = generate::blobs(20_000, 30, classes, 20.0, 0).unwrap();
        fit_and_predict(
            criterion,
            &format!("logistic/20k-x-30-{classes}-classes"),
            &LogisticRegression::new(),
            &blobs,
        );
    }
}
