use ml_preprocess::{Impute, OneHot, Standardize, prelude::*};

fn transformed<S: Fit<Model: Transform>>(step: S, values: &[f64]) -> Vec<f64> {
    let x = Features::from_column(values);
    step.fit(&Dataset::unlabelled(x.clone())).unwrap().transform(&x).unwrap().column(0).into_owned()
}

#[test]
fn a_constant_column_standardises_to_zero() {
    assert_eq!(transformed(Standardize::new(), &[0.1, 0.1, 0.1]), [0.0; 3]);
}

#[test]
fn z_scores_do_not_depend_on_units() {
    for unit in [1e-300, 1e-20, 1.0, 1e300] {
        let z = transformed(Standardize::new(), &[unit, 2.0 * unit, 3.0 * unit]);
        let expected = [-(1.5f64.sqrt()), 0.0, 1.5f64.sqrt()];
        assert!(z.iter().zip(expected).all(|(z, e)| (z - e).abs() < 1e-14), "{unit}: {z:?}");
    }
}

#[test]
fn fills_match_hand_worked_values() {
    let values = [4.0, 1.0, f64::NAN, 4.0, 1.0, 10.0, 2.0];
    assert_eq!(transformed(Impute::median(), &values)[2], 3.0);
    assert_eq!(transformed(Impute::mode(), &values)[2], 1.0);
    assert!((transformed(Impute::mean(), &values)[2] - 22.0 / 6.0).abs() < 1e-15);
}

#[test]
fn the_weighted_median_is_that_of_repeated_rows() {
    let median = |weights: [f64; 3]| {
        let data =
            Dataset::unlabelled(Features::from_column(&[1.0, 2.0, 6.0])).with_weights(weights).unwrap();
        Impute::median().fit(&data).unwrap().fills()[0]
    };
    assert_eq!([median([1.0, 1.0, 2.0]), median([1.0, 1.0, 3.0]), median([1.0, 0.0, 1.0])], [4.0, 6.0, 3.5]);
}

#[test]
fn one_hot_tells_gaps_from_unseen_categories_and_keeps_names_distinct() {
    let train =
        Table::new().with_numeric("k=a", [7.0, 8.0]).unwrap().with_categorical("k", ["a", "b"]).unwrap();
    let new = Table::new()
        .with_categorical("k", [None, Some("c")])
        .unwrap()
        .with_numeric("k=a", [1.0, 2.0])
        .unwrap();
    let model = OneHot::new().fit(&Roles::new().apply(&train).unwrap()).unwrap();
    assert!(model.output_schema().names().eq(["k=a", "k=a_2", "k=b"]));
    let out = model.transform(new.features()).unwrap().to_matrix();
    assert!(out.row(0)[1..].iter().all(|v| v.is_nan()));
    assert_eq!(out.row(1), [2.0, 0.0, 0.0]);
}
