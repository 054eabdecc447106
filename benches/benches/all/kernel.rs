//! Support vector machines and kernel ridge regression.

use criterion::Criterion;
use ml_core::generate;
use ml_kernel::{KernelRidge, LinearSvc, OneClassSvm, Penalty, Svc, Svr};

use crate::fit_and_predict;

pub(crate) fn run(criterion: &mut Criterion) {
    let blobs = |rows, classes| generate::blobs(rows, 30, classes, 20.0, 0).unwrap();
    fit_and_predict(criterion, "svc/10k-x-30-2-classes", &Svc::new(), &blobs(10_000, 2));
    fit_and_predict(criterion, "svc/10k-x-30-10-classes", &Svc::new(), &blobs(10_000, 10));
    fit_and_predict(criterion, "one-class-svm/10k-x-30", &OneClassSvm::new().nu(0.1), &blobs(10_000, 2));
    let linear = LinearSvc::new().c(0.001);
    fit_and_predict(criterion, "linear-svc/50k-x-30", &linear, &blobs(50_000, 2));
    fit_and_predict(criterion, "linear-svc/50k-x-30-l1", &linear.penalty(Penalty::L1), &blobs(50_000, 2));

    let friedman = |rows| generate::friedman(rows, 10, 1.0, 0).unwrap();
    fit_and_predict(criterion, "svr/10k-x-10", &Svr::new(), &friedman(10_000));
    fit_and_predict(criterion, "kernel-ridge/2k-x-10", &KernelRidge::new(), &friedman(2000));
}
