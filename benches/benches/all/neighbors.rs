//! Nearest neighbours.

use criterion::Criterion;
use ml_core::{generate, prelude::*};
use ml_neighbors::{Distance, EditedNeighbors, Knn};

use crate::fit_and_predict;

pub(crate) fn run(criterion: &mut Criterion) {
    let (narrow, wide) =
        (generate::blobs(50_000, 4, 5, 3.0, 0).unwrap(), generate::blobs(10_000, 100, 5, 20.0, 0).unwrap());
    fit_and_predict(criterion, "knn/50k-x-4", &Knn::new(), &narrow);
    fit_and_predict(criterion, "knn/10k-x-100", &Knn::new(), &wide);
    fit_and_predict(criterion, "knn/10k-x-100-manhattan", &Knn::new().metric(Distance::Manhattan), &wide);
    criterion.bench_function("knn/50k-x-4/leave-one-out", |b| {
        b.iter(|| Knn::new().leave_one_out(&narrow, 20, &Context::new()).unwrap());
    });
    criterion.bench_function("edited-neighbors/50k-x-4/fit", |b| {
        b.iter(|| EditedNeighbors::new().fit(&narrow).unwrap())
    });
}
