use std::ops::ControlFlow;

use ml_core::conformance::{Check, Subject};
use ml_core::prelude::*;
use ml_core::{ErrorKind, Progress, Result, datasets, generate};
use ml_prob::{KMeans, Start};

use crate::{assert_close, assert_refused, assert_relative};

/// One plain round of Lloyd's iteration: the labels and inertia under `centers`, and the means that follow.
fn plain_round(x: &Matrix, centers: &Matrix) -> (Vec<u32>, f64, Matrix) {
    let mut labels = Vec::new();
    let mut inertia = 0.0;
    let mut sums = Matrix::zeros(centers.n_rows(), x.n_columns());
    let mut counts = vec![0.0; centers.n_rows()];
    for row in x.rows() {
        let distances =
            centers.rows().map(|center| row.iter().zip(center).map(|(a, b)| (a - b).powi(2)).sum::<f64>());
        let (k, distance) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        labels.push(k as u32);
        inertia += distance;
        counts[k] += 1.0;
        sums.row_mut(k).iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    }
    (labels, inertia, Matrix::from_fn(counts.len(), x.n_columns(), |k, j| sums[(k, j)] / counts[k]))
}

#[test]
fn it_conforms_from_either_start() {
    for start in [Start::KMeansPlusPlus, Start::Random] {
        Subject::predictor("k-means", KMeans::new().clusters(5).restarts(2).start(start))
            .bad_setting("clusters", KMeans::new().clusters(0))
            .bad_setting("restarts", KMeans::new().restarts(0))
            .bad_setting("max_iter", KMeans::new().max_iter(0))
            .bad_setting("tol", KMeans::new().tol(-1.0))
            .exempt(Check::Scale, "distances depend on the units")
            .assert_conforms();
    }
}

#[test]
fn iris_reaches_its_known_optimum() -> Result<()> {
    let model = KMeans::new().clusters(3).restarts(10).fit(&datasets::iris())?;
    assert_relative(model.inertia(), 78.851_441_426_146, 1e-10, "inertia");
    assert_close(model.centers().row(0), &[5.006, 3.428, 1.462, 0.246], 1e-12);
    Ok(())
}

#[test]
fn the_result_is_a_fixed_point_of_the_plain_iteration() -> Result<()> {
    for (n, d, k) in [(5000, 3, 13), (700, 19, 6), (33, 1, 4), (100, 2, 1), (301, 515, 7), (40, 512, 1)] {
        let data = generate::blobs(n, d, 4, 5.0, 7)?;
        let model = KMeans::new().clusters(k).restarts(1).tol(0.0).fit(&data)?;
        let (labels, inertia, means) = plain_round(&data.features().to_matrix(), &model.centers());
        assert_eq!(model.predict(data.features())?.labels()?.codes(), labels);
        assert_relative(model.inertia(), inertia, 1e-12, "inertia");
        assert_close(model.centers().as_slice(), means.as_slice(), 1e-12);
        let distances = model.distances(data.features())?;
        assert_relative(
            distances.rows().zip(labels).map(|(row, k)| row[k as usize].powi(2)).sum(),
            inertia,
            1e-12,
            "distances",
        );
        let report = model.report().unwrap();
        assert!(
            report.converged() && report.history().windows(2).all(|pair| pair[1] <= pair[0] * (1.0 + 1e-12))
        );
    }
    Ok(())
}

#[test]
fn skipping_rows_changes_no_round() -> Result<()> {
    for (n, d) in [(3000, 5), (700, 521)] {
        let data = generate::blobs(n, d, 3, 6.0, 1)?;
        let after = |rounds| KMeans::new().clusters(9).restarts(1).tol(0.0).max_iter(rounds).fit(&data);
        let x = data.features().to_matrix();
        let plain = (0..19).fold(after(1)?.centers(), |centers, _| plain_round(&x, &centers).2);
        assert_relative(after(20)?.inertia(), plain_round(&x, &plain).1, 1e-12, "inertia");
    }
    Ok(())
}

#[test]
fn columns_of_zeros_that_make_the_rows_long_change_no_cluster() -> Result<()> {
    // Whole numbers have exact ties, and the last row is far enough to drown the others' scores.
    let value = |i: usize, j: usize| if i == 150 { 1e12 } else { ((i * i + 3 * i * j) % 17) as f64 };
    let clusters = |d: usize, k: usize| -> Result<Vec<f64>> {
        let x = Matrix::from_fn(151, d, |i, j| if j < 2 { value(i, j) } else { 0.0 });
        let data = Dataset::unlabelled(x)
            .with_weights((0..151).map(|i| f64::from(1 + i % 3)).collect::<Vec<_>>())?;
        let model = KMeans::new().clusters(k).restarts(1).tol(0.0).fit(&data)?;
        Ok(model.centers().rows().flat_map(|center| center[..2].to_vec()).collect())
    };
    assert_close(&clusters(600, 6)?, &clusters(2, 6)?, 1e-9);
    assert_refused(clusters(600, 19), "18 distinct rows");
    Ok(())
}

#[test]
fn near_clusters_are_told_apart_beside_a_far_one_and_ties_go_to_the_first() -> Result<()> {
    let x = Features::from_column(&[0.0, 1.0, 10.0, 11.0, 1e12]);
    let model = KMeans::new().clusters(3).fit(&Dataset::unlabelled(x.clone()))?;
    assert_eq!(model.predict(&x)?.labels()?.codes(), [0, 0, 1, 1, 2]);
    let pair = KMeans::new().clusters(2).fit(&Dataset::unlabelled(Features::from_column(&[7.0, 1.0])))?;
    assert_eq!(pair.predict(&Features::from_column(&[4.0, 1e18, -1e18]))?.labels()?.codes(), [0, 1, 0]);
    Ok(())
}

#[test]
fn no_cluster_ends_empty() -> Result<()> {
    for seed in 0..300 {
        let data = generate::blobs(24, 2, 3, 1.0, seed)?;
        let model = KMeans::new().clusters(10).restarts(1).start(Start::Random).fit(&data)?;
        assert!(
            model.predict(data.features())?.labels()?.class_totals(None).iter().all(|&count| count > 0.0)
        );
    }
    Ok(())
}

#[test]
fn too_few_distinct_rows_are_an_error_and_the_observer_can_cancel() {
    let data = Dataset::unlabelled(Features::from_column(&[0.1, 0.1, 0.7, 0.7]));
    assert_refused(KMeans::new().clusters(3).fit(&data), "only 2 distinct rows, but `clusters` is 3");
    assert_refused(KMeans::new().clusters(usize::MAX).fit(&data), "only 4 rows");
    let cancel = |_: &Progress<'_>| ControlFlow::Break(());
    let cancelled = KMeans::new().clusters(2).fit_with(&data, &Context::new().with_observer(&cancel));
    assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn the_sizes_are_those_that_it_predicts_even_with_ties() -> Result<()> {
    // On a grid many rows lie half way between two centres.
    let x = Matrix::from_fn(49, 2, |i, j| [i / 7, i % 7][j] as f64);
    let data = Dataset::unlabelled(&x).with_weights(Vec::from_iter((0..49).map(|i| f64::from(1 + i % 2))))?;
    for seed in 0..40 {
        let learner = KMeans::new().clusters(12).restarts(1).max_iter(1 + seed as usize % 3);
        let model = learner.fit_with(&data, &Context::new().with_seed(seed))?;
        let predicted = model.predict(data.features())?.labels()?.class_totals(data.weights());
        assert_eq!(model.sizes(), Some(&predicted[..]), "{seed}");
    }
    Ok(())
}

#[test]
fn given_centres_are_the_start_and_keep_their_order() -> Result<()> {
    let data = Dataset::unlabelled(Features::from_column(&[0.0, 2.0, 10.0, 12.0, 30.0, 32.0]));
    let from = |centers: &[f64]| KMeans::new().centers(Matrix::from_column(centers.to_vec())).fit(&data);
    assert_close(from(&[25.0, 0.0, 9.0])?.centers().as_slice(), &[31.0, 1.0, 11.0], 1e-12);
    // A local optimum, which k-means++ would avoid.
    let model = from(&[32.0, 6.0, 30.0])?;
    assert_close(model.centers().as_slice(), &[32.0, 6.0, 30.0], 1e-12);
    assert_eq!(model.sizes(), Some(&[1.0, 4.0, 1.0][..]));
    assert_eq!(model.predict(data.features())?.labels()?.codes(), [1, 1, 1, 1, 2, 0]);
    // Centres that coincide, or are near no row, are refilled.
    assert!(from(&[5.0, 5.0, 1e9])?.sizes().is_some_and(|sizes| !sizes.contains(&0.0)));

    assert_refused(from(&[0.0, f64::NAN]), "far from the data in row 2");
    assert_refused(from(&[1.0; 7]), "fewer distinct rows than the 7");
    assert_refused(KMeans::new().centers(Matrix::zeros(2, 3)).fit(&data), "a row of 1 number");
    Ok(())
}
