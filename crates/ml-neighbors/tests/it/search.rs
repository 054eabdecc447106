//! Every search method against a plain scan.

use ml_core::rand::RngExt;
use ml_core::{ErrorKind, generate};
use ml_neighbors::{Distance, Index, Method, Neighbor, NeighborSearch, prelude::*};
use proptest::prelude::*;

fn plain(distance: &Distance, a: &[f64], b: &[f64]) -> f64 {
    let differences = || a.iter().zip(b).map(|(a, b)| (a - b).abs());
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    match distance {
        Distance::Euclidean => differences().map(|difference| difference * difference).sum::<f64>().sqrt(),
        Distance::Manhattan => differences().sum(),
        Distance::Chebyshev => differences().fold(0.0, f64::max),
        &Distance::Minkowski(p) => {
            differences().map(|difference| difference.powf(p)).sum::<f64>().powf(1.0 / p)
        }
        Distance::Cosine if dot(a, a) * dot(b, b) == 0.0 => 1.0,
        Distance::Cosine => (1.0 - dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).clamp(0.0, 2.0),
        Distance::Hamming => {
            differences().filter(|&difference| difference > 0.0).count() as f64 / a.len() as f64
        }
        _ => (a[0] - b[0]).abs(),
    }
}

fn distances() -> [Distance; 8] {
    use Distance::{Chebyshev, Cosine, Euclidean, Hamming, Manhattan, Minkowski};
    let first_column = Distance::custom(|a: &[f64], b: &[f64]| (a[0] - b[0]).abs());
    [Euclidean, Manhattan, Chebyshev, Minkowski(1.5), Minkowski(3.0), Cosine, Hamming, first_column]
}

/// Every row's distance and number, in order.
fn scan(distance: &Distance, x: &Matrix, query: &[f64]) -> Vec<(f64, usize)> {
    let mut all: Vec<(f64, usize)> = x.rows().map(|row| plain(distance, query, row)).zip(0..).collect();
    all.sort_by(|a, b| a.partial_cmp(b).unwrap());
    all
}

fn pairs(neighbors: &[Neighbor]) -> Vec<(f64, usize)> {
    neighbors.iter().map(|neighbor| (neighbor.distance, neighbor.row)).collect()
}

fn assert_equals_a_scan(x: &Matrix, queries: &Matrix, distance: &Distance, methods: &[Method], k: usize) {
    let scans: Vec<_> = queries.rows().map(|query| scan(distance, x, query)).collect();
    // A radius that some row lies on exactly.
    let radius = scans[0][k - 1].0;
    for &method in methods {
        let index = NeighborSearch::new().metric(distance.clone()).method(method).index(&x.into()).unwrap();
        let nearest = index.nearest(&queries.into(), k).unwrap();
        let within = index.within(&queries.into(), radius).unwrap();
        for (i, all) in scans.iter().enumerate() {
            assert_eq!(pairs(&nearest[i]), all[..k], "{distance}, {method:?}, query {i}");
            assert_eq!(
                pairs(&within[i]),
                all[..all.partition_point(|&(d, _)| d <= radius)],
                "{distance}, {method:?}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_method_equals_a_plain_scan(
        seed: u64,
        n in 1..600usize,
        d in prop::sample::select(vec![1, 2, 3, 9, 20, 70]),
        k in 1..40usize,
        levels in prop::sample::select(vec![2, 5, 1 << 30]),
        unit in prop::sample::select(vec![1.0, 0.1, 1e-12, 1e9]),
        offsets in prop::sample::select(vec![[0.0, 0.0], [1e9, 1e9], [-1e6, 1e12]]),
    ) {
        let mut rng = Context::new().with_seed(seed).rng(0);
        // Few levels make many ties, and unequal offsets make two clusters far apart.
        let mut cell = |i: usize, _| (f64::from(rng.random_range(0..levels)) / f64::from(levels) + offsets[i % 2]) * unit;
let x = Matrix::from_fn(n, d, &mut cell);
let queries = Matrix::from_fn(9, d, &mut cell);
        for (at, distance) in distances().iter().enumerate() {
            let methods = [Method::Auto, Method::Brute, Method::KdTree];
            assert_equals_a_scan(&x, &queries, distance, &methods[..if at < 6 { 3 } else { 2 }], k.min(n));
        }
    }
}

#[test]
fn sparse_rows_equal_a_plain_scan() {
    let mut rng = Context::new().rng(0);
    let mut cell = |_, _| if rng.random_bool(0.03) { f64::from(rng.random_range(-2..4)) / 10.0 } else { 0.0 };
    let x = Matrix::from_fn(2100, 100, &mut cell);
    let queries = Matrix::from_fn(8, 100, &mut cell);
    distances().iter().for_each(|distance| assert_equals_a_scan(&x, &queries, distance, &[Method::Auto], 7));
}

#[test]
fn long_rows_near_a_subspace_equal_a_plain_scan() {
    let mut rng = Context::new().rng(0);
    let directions = Matrix::from_fn(6, 140, |_, _| rng.random_range(-1.0..1.0));
    for noise in [0.0, 0.05] {
        let mut rows = |n: usize| {
            let coordinates = Matrix::from_fn(n, 6, |_, _| f64::from(rng.random_range(0..4)));
            let flat = ml_core::linalg::multiply(coordinates.view(), directions.view());
            Matrix::from_fn(n, 140, |i, j| 1e3 + flat[(i, j)] + noise * rng.random_range(-1.0..1.0))
        };
        let x = rows(4200);
        let queries = rows(12);
        assert_equals_a_scan(&x, &queries, &Distance::Euclidean, &[Method::Brute], 9);
        assert_equals_a_scan(&x, &queries, &Distance::Cosine, &[Method::Brute], 9);
    }
}

#[test]
fn long_rows_in_clusters_equal_a_plain_scan_for_queries_near_and_far() {
    let mut rng = Context::new().rng(1);
    let centres = Matrix::from_fn(12, 140, |_, _| rng.random_range(-1.0..1.0));
    let mut rows = |n: usize, spread: fn(usize) -> f64| {
        let mixtures =
            Matrix::from_fn(n, 12, |i, k| f64::from(i % 12 == k) + spread(i) * rng.random_range(-1.0..1.0));
        ml_core::linalg::multiply(mixtures.view(), centres.view())
    };
    let x = rows(4300, |_| 0.1);
    let queries = rows(40, |i| [0.0, 0.1, 1.0, 1e3, 1e20][i % 5]);
    // More neighbours than one box holds, too.
    for k in [1, 150] {
        assert_equals_a_scan(&x, &queries, &Distance::Euclidean, &[Method::Brute], k);
    }
}

fn rows_found(index: &Index, query: f64, k: usize) -> Vec<usize> {
    index.nearest(&Features::from_column(&[query]), k).unwrap()[0]
        .iter()
        .map(|neighbor| neighbor.row)
        .collect()
}

#[test]
fn ties_go_to_the_earlier_row_in_any_units() {
    for method in [Method::Auto, Method::Brute, Method::KdTree] {
        for distance in &distances()[..5] {
            for unit in [1.0, 2f64.powi(-1000), 2f64.powi(1000), f64::from_bits(1)] {
                let x = [0.0, 1.0, 2.0, 3.0, 4.0].map(|v| v * unit);
                let index = NeighborSearch::new()
                    .method(method)
                    .metric(distance.clone())
                    .index(&Features::from_column(&x))
                    .unwrap();
                assert_eq!(rows_found(&index, 2.0 * unit, 4), [2, 1, 3, 0], "{method:?}, {distance}, {unit}");
            }
        }
    }
}

#[test]
fn a_query_far_beyond_the_rows_is_still_exact() {
    for method in [Method::Brute, Method::KdTree] {
        let index = NeighborSearch::new()
            .method(method)
            .index(&Features::from_column(&[0.0, 1e-200, 3e-200]))
            .unwrap();
        // From 1e200 all three are equally far in f64.
        assert_eq!([rows_found(&index, 1e-190, 2), rows_found(&index, 1e200, 2)], [[2, 1], [0, 1]]);
    }
}

#[test]
fn a_row_is_not_its_own_neighbour_but_its_copy_is() {
    let x = [vec![7.0; 200], vec![9.0]].concat();
    for method in [Method::Brute, Method::KdTree] {
        let others = NeighborSearch::new()
            .method(method)
            .index(&Features::from_column(&x))
            .unwrap()
            .nearest_others(2)
            .unwrap();
        assert_eq!(
            [1, 150, 200].map(|i| pairs(&others[i])),
            [[(0.0, 0), (0.0, 2)], [(0.0, 0), (0.0, 1)], [(2.0, 0), (2.0, 1)]]
        );
    }
}

#[test]
fn a_tree_is_chosen_only_where_it_skips_most_rows() {
    let method = |d| {
        NeighborSearch::new().index(generate::blobs(5000, d, 1, 1.0, 0).unwrap().features()).unwrap().method()
    };
    assert_eq!([method(3), method(20), method(100)], [Method::KdTree, Method::Brute, Method::Brute]);
}

#[test]
fn many_rows_get_a_tree_by_the_dimensions_that_they_fill() {
    let method = |filled: usize| {
        let noise = generate::blobs(17_000, filled, 1, 1.0, 0).unwrap().features().to_matrix();
        let x = Matrix::from_fn(17_000, 20, |i, j| noise[(i, j % filled)]);
        NeighborSearch::new().index(&(&x).into()).unwrap().method()
    };
    assert_eq!([method(3), method(20)], [Method::KdTree, Method::Brute]);
}

#[test]
fn a_tree_that_skips_nine_rows_in_ten_of_very_many_is_not_enough() {
    let data = generate::blobs(400_000, 12, 1, 1.0, 0).unwrap();
    assert_eq!(NeighborSearch::new().index(data.features()).unwrap().method(), Method::Brute);
}

#[test]
fn what_cannot_be_searched_is_an_error() {
    let x = Features::from_column(&[-1e308, 1e308]);
    let index = NeighborSearch::new().index(&x).unwrap();
    assert_eq!(index.nearest(&x, 2).unwrap_err().kind(), ErrorKind::Numerical);
    assert!(
        index
            .nearest(&x, 3)
            .unwrap_err()
            .to_string()
            .contains("`k` is 3, but must be at least 1 and at most 2")
    );
    assert!(index.within(&x, f64::NAN).unwrap_err().to_string().contains("`radius`"));
    assert!(
        NeighborSearch::new()
            .metric(Distance::Minkowski(0.5))
            .index(&x)
            .unwrap_err()
            .to_string()
            .contains("`p`")
    );
    assert!(
        NeighborSearch::new()
            .metric(Distance::Hamming)
            .method(Method::KdTree)
            .index(&x)
            .unwrap_err()
            .to_string()
            .contains("`method`")
    );
    let broken =
        NeighborSearch::new().metric(Distance::custom(|_: &[f64], _: &[f64]| f64::NAN)).index(&x).unwrap();
    assert!(
        broken
            .nearest(&x, 1)
            .unwrap_err()
            .to_string()
            .starts_with("the custom distance to stored row 1 is NaN")
    );
    assert_eq!(broken.to_bytes().unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn a_row_of_zeros_is_at_cosine_distance_one_from_every_row() {
    let x = Matrix::from_fn(100, 2, |i, j| f64::from(i % 3 == j));
    let queries = Matrix::from_rows(&[[0.0, 0.0], [-1.0, 0.0], [-1.0, 3.0]]);
    assert_equals_a_scan(&x, &queries, &Distance::Cosine, &[Method::Brute, Method::KdTree], 5);
}
