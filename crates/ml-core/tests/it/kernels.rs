//! Each fast kernel against a plain one.

use ml_core::internal::linalg::{Block, Design, RowBlock, Standardized};
use ml_core::linalg::{self, Cholesky, Moments, PivotedQr, Svd, SymmetricEigen};
use ml_core::{Features, Matrix};

use crate::{assert_close, random_matrix, sparse};

fn product(a: &Matrix, b: &Matrix) -> Matrix {
    Matrix::from_fn(a.n_rows(), b.n_columns(), |i, j| (0..a.n_columns()).map(|k| a[(i, k)] * b[(k, j)]).sum())
}

fn assert_within_ulps(fast: fn(&mut [f64]), plain: fn(f64) -> f64, inputs: Vec<f64>, ulps: u64) {
    let mut outputs = inputs.clone();
    fast(&mut outputs);
    for (x, found) in inputs.into_iter().zip(outputs) {
        let both_nan = found.is_nan() && plain(x).is_nan();
        assert!(
            both_nan || found.to_bits().abs_diff(plain(x).to_bits()) <= ulps,
            "at {x}: {found}, not {}",
            plain(x)
        );
    }
}

#[test]
fn elementary_functions_match_the_standard_library() {
    let spread = |scale: f64| random_matrix(20_000, 1, 1.0, 0).into_vec().into_iter().map(move |v| v * scale);
    let special = [0.0, 1.0, -800.0, 709.78, 800.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    assert_within_ulps(
        ml_core::internal::linalg::exp_in_place,
        f64::exp,
        spread(707.0).chain(spread(1.0)).chain(special).collect(),
        2,
    );
    let positive =
        spread(744.0).map(f64::exp).chain(spread(0.5).map(|v| 1.0 + v)).chain(spread(1e-9).map(|v| 1.0 + v));
    assert_within_ulps(ml_core::internal::linalg::ln_in_place, f64::ln, positive.chain(special).collect(), 2);
    assert_within_ulps(
        ml_core::internal::linalg::sigmoid_in_place,
        |x| 1.0 / (1.0 + (-x).exp()),
        spread(700.0).chain(spread(5.0)).chain(special).collect(),
        4,
    );
    assert!(spread(86.0).all(|x| {
        ml_core::internal::linalg::exp_f32(x as f32).to_bits().abs_diff((x as f32).exp().to_bits()) <= 2
    }));
}

#[test]
fn the_kernels_exponential_has_the_bits_of_the_general_one() {
    use ml_core::internal::linalg::SimdFloat;

    for x in (-9_000..860_000).map(|k| k as f32 * 1e-4) {
        assert_eq!(x.exp_of_negative(), ml_core::internal::linalg::exp_f32(-x), "{x}");
    }
    assert_eq!([0.0, 88.0, 1e30, f32::INFINITY].map(SimdFloat::exp_of_negative), [1.0, 0.0, 0.0, 0.0]);
    assert!(f32::NAN.exp_of_negative().is_nan());
}

#[test]
fn block_products_match_plain_loops_at_every_tile_edge() {
    for (n, d, k) in [(1, 1, 1), (31, 3, 2), (33, 7, 5), (512, 13, 9), (100, 101, 4), (64, 200, 1)] {
        let (x, w) = (random_matrix(n, d, 1.0, 1), random_matrix(k, d, 1.0, 2));
        let (mut block, mut scores) = (Block::default(), Block::default());
        block.load(&(&x).into(), 0..n, 0);
        block.multiply(w.as_slice(), &mut scores);
        let expected = product(&w, &x.transposed());
        (0..k).for_each(|c| assert_close(scores.column(c), expected.row(c), 1e-13));

        let (mut back, mut gram) = (vec![0.0; k * d], vec![0.0; d * d]);
        block.add_transposed(&scores, &mut back);
        assert_close(&back, product(&expected, &x).as_slice(), 1e-12);
        block.add_gram_triangle(&mut gram);
        let full = product(&x.transposed(), &x);
        assert_close(
            &gram,
            Matrix::from_fn(d, d, |i, j| if j <= i { full[(i, j)] } else { 0.0 }).as_slice(),
            1e-13,
        );
    }
}

#[test]
fn a_standardised_design_multiplies_alike_in_every_storage() {
    for density in [0.05, 0.9] {
        let (n, d) = (1300, 30);
        let thin = random_matrix(n, d, density, 3);
        let x = Matrix::from_fn(
            n,
            d,
            |i, j| if j == 4 && i % 9 != 0 { 50.0 + thin[(i, j)] } else { thin[(i, j)] },
        );
        for features in [Features::from(&x), sparse(&x)] {
            let design =
                Standardized::new(&features, &Moments::of_columns(&features, None), true, 0.0).unwrap();
            assert_eq!(design.n_entries() < n * d, density < 0.5);
            let z = Matrix::from_fn(n, d + 1, |i, j| {
                if j == d { 1.0 } else { (x[(i, j)] - design.shift()[j]) / design.scale()[j] }
            });
            let (w, v) = (random_matrix(d + 1, 1, 1.0, 4), random_matrix(n, 1, 1.0, 5));
            assert_close(&design.multiply(w.as_slice()), product(&z, &w).as_slice(), 1e-12);
            assert_close(
                &design.transpose_multiply(v.as_slice()),
                product(&z.transposed(), &v).as_slice(),
                1e-11,
            );
            let weighted = Matrix::from_fn(d + 1, n, |j, i| z[(i, j)] * v[(i, 0)]);
            assert_close(design.gram(v.as_slice()).as_slice(), product(&weighted, &z).as_slice(), 1e-11);
        }
    }
}

#[test]
fn weighted_moments_count_the_zeros_that_are_not_stored() {
    let x = Matrix::from_rows(&[[0.0, 3.0], [4.0, 3.0], [0.0, 3.0]]);
    for features in [Features::from(&x), sparse(&x)] {
        let found = Moments::of_columns(&features, Some(&[1.0, 1.0, 2.0]));
        assert_close(
            &[found[0].mean(), found[0].sd(), found[1].mean(), found[1].sd()],
            &[1.0, 3f64.sqrt(), 3.0, 0.0],
            1e-15,
        );
    }
}

#[test]
fn factorisations_multiply_back() {
    let a = random_matrix(150, 140, 1.0, 6);
    let qr = PivotedQr::new(a.view());
    let r = qr.r();
    let mut rebuilt = Matrix::from_fn(150, 140, |i, j| if i < 140 { r[(i, j)] } else { 0.0 });
    qr.apply_q(rebuilt.view_mut(), false);
    assert_close(
        rebuilt.as_slice(),
        Matrix::from_fn(150, 140, |i, j| a[(i, qr.order()[j])]).as_slice(),
        1e-13,
    );

    let svd = Svd::new(&a).unwrap();
    let scaled = Matrix::from_fn(150, 140, |i, k| svd.left[(k, i)] * svd.values[k]);
    assert_close(linalg::multiply(scaled.view(), svd.right.view()).as_slice(), a.as_slice(), 1e-12);

    let gram = product(&a.transposed(), &a);
    let huge = Matrix::from_fn(140, 140, |i, j| gram[(i, j)] * 1e30);
    let eigenvalues: Vec<f64> =
        SymmetricEigen::new(&huge).unwrap().values.iter().map(|value| (value / 1e30).sqrt()).collect();
    assert_close(&eigenvalues, &svd.values, 1e-11);
    assert_close(
        product(&Cholesky::new(&gram).unwrap().inverse(), &gram).as_slice(),
        Matrix::identity(140).as_slice(),
        1e-10,
    );
}

#[test]
fn cholesky_refuses_a_repeated_column() {
    for seed in 0..200 {
        let free = random_matrix(20, 5, 1.0, seed);
        let a = Matrix::from_fn(20, 6, |i, j| if j < 5 { free[(i, j)] } else { 0.3 * free[(i, 0)] });
        assert!(Cholesky::new(&product(&a.transposed(), &a)).is_none(), "seed {seed}");
    }
}
