//! Bad input, and estimates that do not exist.

use ml_core::StopReason;
use ml_linear::{
    Caveat, Family, Glm, Link, LogisticRegression, Offset, Ols, Penalty, StandardErrors, prelude::*,
};

use crate::*;

fn names(terms: &[&str]) -> Vec<String> {
    terms.iter().map(|&name| name.to_owned()).collect()
}

/// Sixty rows, twenty of each area.
fn areas(y: impl Fn(usize) -> f64) -> Dataset<'static> {
    let table = Table::new().with_categorical("area", (0..60).map(|i| ["a", "b", "c"][i / 20])).unwrap();
    let table =
        table.with_numeric("age", Vec::from_iter((0..60).map(|i| f64::from(20 + i * 7 % 31)))).unwrap();
    Dataset::new(table.features().clone(), Vec::from_iter((0..60).map(y))).unwrap()
}

#[test]
fn a_target_outside_the_family_is_refused_with_its_row() {
    for (family, value) in [
        (Family::Poisson, -1.0),
        (Family::NegativeBinomial, -2.0),
        (Family::Tweedie, -0.5),
        (Family::Gamma, 0.0),
        (Family::Binomial, 1.5),
    ] {
        let data = areas(|i| if i == 41 { value } else { 0.5 });
        let later = data.select_rows(&Vec::from_iter(10..60)).unwrap();
        let error = Glm::new().family(family).fit(&later).unwrap_err().to_string();
        assert!(error.starts_with(&format!("the target of row 42 is {value};")), "{error}");
        let without = data.with_weights(Vec::from_iter((0..60).map(|i| f64::from(i != 41)))).unwrap();
        assert_close(
            &predictions(&Glm::new().family(family).fit(&without).unwrap(), later.features())[..1],
            &[0.5],
            1e-9,
        );
    }
    let error = Glm::new().family(Family::Poisson).fit(&areas(|_| 0.0)).unwrap_err();
    assert!(error.to_string().starts_with("every target is 0"));
}

#[test]
fn settings_that_contradict_each_other_or_the_data_are_refused() {
    let data = areas(|i| 1.0 + (i % 4) as f64);
    for (glm, words) in [
        (Glm::new().family(Family::Poisson).link(Link::Logit), "`link`"),
        (Glm::new().family(Family::Poisson).power(1.2), "`power`"),
        (Glm::new().dispersion(1.0), "`dispersion`"),
        (Glm::new().errors(StandardErrors::Cluster), "`Roles::group`"),
    ] {
        assert!(glm.fit(&data).unwrap_err().to_string().contains(words), "{words}");
    }
    assert!(
        Offset::exposure(Glm::new(), "age").fit(&data).unwrap_err().to_string().contains("needs a log link")
    );
    assert!(
        Offset::column(ml_linear::Ridge::new(), "age")
            .fit(&data)
            .unwrap_err()
            .to_string()
            .contains("cannot take an offset")
    );
    assert!(Offset::column(Glm::new(), "area").fit(&data).unwrap_err().to_string().contains("not numeric"));
}

#[test]
fn a_bad_or_absent_exposure_is_refused_with_its_place() {
    let learner = Offset::exposure(Glm::new().family(Family::Poisson), "years");
    let with_years = |third: f64| {
        let table = Table::new().with_numeric("x", [0.0, 1.0, 0.0, 1.0]).unwrap();
        let table = table.with_numeric("years", [1.0, 2.0, third, 4.0]).unwrap();
        Dataset::new(table.features().clone(), &[1.0, 2.0, 3.0, 4.0]).unwrap()
    };
    let model = learner.fit(&with_years(3.0)).unwrap();
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY].map(with_years) {
        for error in [learner.fit(&bad).unwrap_err(), model.predict(bad.features()).unwrap_err()] {
            assert!(error.to_string().starts_with("row 3, column `years` is"), "{error}");
        }
    }
    let error = model.predict(with_years(3.0).select_columns(&[0]).unwrap().features()).unwrap_err();
    assert!(error.to_string().contains("needs column `years`"), "{error}");
}

#[test]
fn a_level_with_only_zeros_is_named_and_the_rest_is_the_fit_without_it() {
    for family in [Family::Poisson, Family::Tweedie, Family::NegativeBinomial, Family::Binomial] {
        let value =
            |i: usize| if family == Family::Binomial { (i % 3 % 2) as f64 } else { (i * i % 7) as f64 };
        for (empty, separated) in [(2, &["area=c"][..]), (0, &["(intercept)", "area=b", "area=c"])] {
            let data = areas(|i| if i / 20 == empty { 0.0 } else { value(i) });
            let model = Glm::new().family(family).fit(&data).unwrap();
            assert_eq!(model.report().unwrap().stop_reason(), StopReason::Separable, "{family:?}");
            let level = names(&[["area=a", "area=b", "area=c"][empty]]);
            assert_eq!(model.caveats(), [Caveat::OnlyZeros(level), Caveat::Separated(names(separated))]);

            let others = data.select_rows(&Vec::from_iter((0..60).filter(|i| i / 20 != empty))).unwrap();
            let without = Glm::new().family(family).fit(&others).unwrap();
            assert_close(
                &predictions(&model, others.features()),
                &predictions(&without, others.features()),
                1e-6,
            );
            let table = model.summary().unwrap().coefficients().clone();
            assert_eq!(table.estimates().len(), 4 - separated.len());
            assert!(table.standard_errors().iter().all(|&error| error > 0.0 && error < 10.0));
            assert!(Glm::new().family(family).alpha(1e-3).fit(&data).unwrap().report().unwrap().converged());
        }
    }
}

#[test]
fn a_column_that_separates_the_classes_is_named() {
    let noise = random_matrix(80, 1, 1.0, 0).into_vec();
    // The dose settles every row, or all but those where it is 0.
    for undecided in [0, 20] {
        let dose = Vec::from_iter(
            (0..80).map(|i| if i < undecided { 0.0 } else { [-1.0, 1.0][i % 2] * (1 + i % 5) as f64 }),
        );
        let table =
            Table::new().with_numeric("noise", noise.clone()).unwrap().with_numeric("dose", dose).unwrap();
        let data = Dataset::new(table.features().clone(), [0, 1].repeat(40)).unwrap();
        for link in [Link::Logit, Link::Probit, Link::Cloglog] {
            let model = Glm::new().family(Family::Binomial).link(link).fit(&data).unwrap();
            assert_eq!(model.report().unwrap().stop_reason(), StopReason::Separable, "{link:?}, {undecided}");
            assert!(model.caveats()[0].terms().contains(&"dose".to_owned()));
            assert!(model.predict_proba(data.features()).unwrap().matrix().is_finite());
            assert_eq!(model.summary().is_ok(), undecided > 0);
        }
        let logistic = LogisticRegression::new().penalty(Penalty::None).fit(&data).unwrap();
        assert_eq!(logistic.caveats(), [Caveat::Separated(names(&["dose"]))]);
    }
}

#[test]
fn collinear_columns_are_named_and_the_others_keep_their_errors() {
    let free = random_matrix(90, 2, 1.0, 0);
    let x = Matrix::from_fn(90, 4, |i, j| {
        [free[(i, 0)], free[(i, 1)], 3.0 - free[(i, 0)] + 2.0 * free[(i, 1)], 7.0][j]
    });
    let data = Dataset::new(&x, Vec::from_iter((0..90).map(|i| f64::from(i % 4)))).unwrap();
    let glm = Glm::new().family(Family::Poisson);
    let model = glm.fit(&data).unwrap();
    assert_eq!(model.caveats(), [Caveat::Collinear(names(&["c3", "c4"]))]);
    let figures = |model: &ml_linear::GlmModel| {
        let summary = model.summary().unwrap();
        [summary.coefficients().standard_errors(), vec![summary.aic()]].concat()
    };
    assert_close(
        &figures(&model),
        &figures(&glm.fit(&data.select_columns(&[0, 1]).unwrap()).unwrap()),
        1e-10,
    );

    let of_ols = Ols::new().fit(&data).unwrap().caveats();
    assert!(of_ols[0].terms().len() == 2 && of_ols[0].terms()[1] == "c4", "{of_ols:?}");
    let classes = data.with_target([0, 1].repeat(45)).unwrap();
    assert_eq!(
        LogisticRegression::new().penalty(Penalty::None).fit(&classes).unwrap().caveats(),
        model.caveats()
    );
}

#[test]
fn a_fit_that_is_cut_short_or_too_wide_to_see_its_separation_does_not_claim_convergence() {
    let model = Glm::new().family(Family::Poisson).max_iter(1).fit(&areas(|i| (i * i) as f64)).unwrap();
    assert_eq!(model.report().unwrap().stop_reason(), StopReason::IterationLimit);
    assert!(model.summary().unwrap_err().to_string().contains("did not converge"));

    let levels = Vec::from_iter((0..4200).map(|i| format!("l{:04}", i / 2)));
    let table = Table::new().with_categorical("id", levels.iter().map(String::as_str)).unwrap();
    let y = Vec::from_iter((0..4200).map(|i| if i / 2 == 9 { 0.0 } else { f64::from(1 + i % 3) }));
    let model =
        Glm::new().family(Family::Poisson).fit(&Dataset::new(table.features().clone(), y).unwrap()).unwrap();
    assert_eq!(model.report().unwrap().stop_reason(), StopReason::Separable);
    assert_eq!(model.caveats(), [Caveat::OnlyZeros(names(&["id=l0009"]))]);
}
