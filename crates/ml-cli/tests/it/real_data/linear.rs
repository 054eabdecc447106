use ml_catalog::{AnyModel, prelude::*};
use serde_json::Value;

use super::test_score;
use crate::{json_in, ml_in};

#[test]
#[ignore = "needs ML_DATA"]
fn logistic_on_adult_scores_and_predicts_alike_everywhere() {
    let folder = tempfile::tempdir().unwrap();
    let fit = "fit {real}/adult.train.csv --target income --model logistic --test {real}/adult.test.csv -o adult.model";
    let accuracy = json_in(folder.path(), fit)["test"]["accuracy"].as_f64().unwrap();
    assert!(accuracy >= 0.850, "{accuracy}");

    let table = Table::read(format!("{}/adult.test.csv", std::env::var("ML_DATA").unwrap())).unwrap();
    let from_rust =
        AnyModel::load(folder.path().join("adult.model")).unwrap().predict(table.features()).unwrap();
    let from_command = ml_in(folder.path(), "predict adult.model {real}/adult.test.csv").stdout;
    assert!(from_command.lines().skip(1).eq(from_rust.labels().unwrap().iter().map(Label::to_string)));
}

#[test]
#[ignore = "needs ML_DATA"]
fn ols_on_california() {
    let r2 = test_score("california", "median_house_value", "ols", "r2");
    assert!(r2 >= 0.635, "{r2}");
}

/// The least number of digits in which `found` agrees with the `certified` list; against 0, by absolute error.
fn correct_digits(found: &[Value], certified: &Value) -> f64 {
    assert_eq!(found.len(), certified.as_array().unwrap().len());
    let pairs = found
        .iter()
        .zip(certified.as_array().unwrap())
        .map(|(a, b)| (a.as_f64().unwrap(), b.as_f64().unwrap()));
    pairs.map(|(a, b)| -((a - b) / if b == 0.0 { 1.0 } else { b }).abs().log10()).fold(16.0, f64::min)
}

#[test]
#[ignore = "needs ML_DATA"]
fn least_squares_reaches_the_nist_certified_values() {
    let folder = tempfile::tempdir().unwrap();
    let certified =
        std::fs::read(format!("{}/nist/certified.json", std::env::var("ML_DATA").unwrap())).unwrap();
    for (name, case) in serde_json::from_slice::<serde_json::Map<String, Value>>(&certified).unwrap() {
        let degree = &case["degree"];
        json_in(
            folder.path(),
            &format!("fit {{real}}/nist/{name}.csv --target y --model ols --prep poly:degree={degree} -o m"),
        );
        let shown = json_in(folder.path(), "show m");
        let estimates =
            [std::slice::from_ref(&shown["intercept"]), shown["coefficients"].as_array().unwrap()].concat();
        let estimates = correct_digits(&estimates, &case["estimates"]);
        let errors = correct_digits(shown["standard_errors"].as_array().unwrap(), &case["standard_errors"]);
        // Rounding Filip's powers to f64 already changes the exact answer in the eighth digit.
        let (least, least_errors) = if name == "filip" { (7.0, 6.0) } else { (12.0, 7.0) };
        assert!(estimates >= least && errors >= least_errors, "{name}: {estimates} and {errors} digits");
    }
}
