//! Nearest neighbours. linfa has only the index, so the vote is here, on both threads.

use linfa_nn::{CommonNearestNeighbour, NearestNeighbour, NearestNeighbourIndex, distance::L2Dist};
use rayon::prelude::*;

use crate::data::winner;
use crate::job::{Job, Outcome};

pub fn knn(job: &Job) -> Outcome {
    let search =
        if job.flag("tree") { CommonNearestNeighbour::KdTree } else { CommonNearestNeighbour::LinearSearch };
    let (x, y, test) = (job.train.by_rows::<f32>(), job.train.classes(), job.test.by_rows::<f32>());
    let (k, n_classes) = (job.count("k")?, job.train.n_classes());
    let vote = |index: &dyn NearestNeighbourIndex<f32>, row: usize| {
        Ok(winner(index.k_nearest(test.row(row), k)?.iter().map(|&(_, near)| y[near]), n_classes))
    };
    job.time(
        || Ok(search.from_batch(&x, L2Dist)?),
        |index| (0..test.nrows()).into_par_iter().map(|row| vote(index.as_ref(), row)).collect(),
        |_, guesses: Vec<usize>| Ok(job.test.accuracy(guesses)),
    )
}
