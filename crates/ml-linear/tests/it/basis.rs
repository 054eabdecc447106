use ml_core::ErrorKind;
use ml_linear::{
    Centers, GaussianBasis, Interactions, Ols, Polynomial, RadialBasis, SigmoidBasis, prelude::*,
};

use crate::*;

fn expanded<S: Fit<Model: Transform>>(step: S, x: &Features) -> Matrix {
    step.fit(&Dataset::unlabelled(x.clone())).unwrap().transform(x).unwrap().to_matrix()
}

#[test]
fn monomials_come_in_graded_order() {
    let of = |interactions| {
        expanded(
            Polynomial::new().degree(3).interactions(interactions),
            &Features::from_rows(&[[2.0, 3.0, 5.0]]),
        )
        .into_vec()
    };
    let all = [2, 3, 5, 4, 6, 10, 9, 15, 25, 8, 12, 20, 18, 30, 50, 27, 45, 75, 125];
    assert_eq!(of(Interactions::All), all.map(f64::from));
    assert_eq!(of(Interactions::None), [2, 3, 5, 4, 9, 25, 8, 27, 125].map(f64::from));
    assert_eq!(of(Interactions::Only), [2, 3, 5, 6, 10, 15, 30].map(f64::from));
}

#[test]
fn a_grid_of_radial_functions_matches_the_formula() {
    // The centres are (0,0), (0,4), (3,0), (3,4), each 3 from its nearest.
    let found = expanded(
        RadialBasis::new().centers(Centers::Grid(2)),
        &Features::from_rows(&[[0.0, 0.0], [3.0, 4.0]]),
    );
    assert_close(found.row(0), &[0.0, 16.0, 9.0, 25.0].map(|square: f64| (-square / 18.0).exp()), 1e-15);
    let given = RadialBasis::new().centers(Centers::Given(Matrix::from_rows(&[[1.0]]))).width(2.0);
    assert_close(expanded(given, &Features::from_column(&[3.0])).row(0), &[(-0.5f64).exp()], 1e-15);
}

#[test]
fn every_basis_lets_least_squares_fit_a_sine() {
    fn worst_error<S: Fit<Model: Transform>>(step: S) -> f64 {
        let x: Vec<f64> = (0..200).map(|i| f64::from(i) / 32.0).collect();
        let data =
            Dataset::new(Features::from_column(&x), x.iter().map(|x| x.sin()).collect::<Vec<_>>()).unwrap();
        let fitted = predictions(&step.then(Ols::new()).fit(&data).unwrap(), data.features());
        fitted.iter().zip(data.values().unwrap()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
    }
    let errors = [
        worst_error(Polynomial::new().degree(7)),
        worst_error(GaussianBasis::new().count(20)),
        worst_error(SigmoidBasis::new()),
        worst_error(RadialBasis::new().width(1.0)),
    ];
    assert!(errors.iter().all(|&error| error < 0.05), "{errors:?}");
}

#[test]
fn an_expansion_that_cannot_fit_in_memory_is_refused_before_it_is_made() {
    let wide = Dataset::unlabelled(Matrix::zeros(3, 1000));
    let message = Polynomial::new().degree(10).fit(&wide).unwrap_err().to_string();
    assert_eq!(
        message,
        "poly would make 2.91e23 columns, above the limit of 1000000; lower `degree`, or use fewer columns"
    );
    assert_eq!(RadialBasis::new().centers(Centers::Grid(3)).fit(&wide).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(GaussianBasis::new().count(usize::MAX).fit(&wide).unwrap_err().kind(), ErrorKind::Limit);
    let tall = Dataset::unlabelled(Matrix::zeros(20_000, 100));
    assert!(
        Polynomial::new().degree(3).fit(&tall).unwrap_err().to_string().contains("20000 × 176850 (26 GiB)")
    );
}

#[test]
fn the_constant_monomial_comes_first() {
    let found = expanded(Polynomial::new().constant(true), &Features::from_column(&[3.0, 0.0]));
    assert_eq!(found.into_vec(), [1.0, 3.0, 9.0, 1.0, 0.0, 0.0]);
}
