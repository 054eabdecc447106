//! Inference against statsmodels, on the tables that `xtask/python/reference/glm.py` credits.

use ml_core::settings::{Settings, Value as _};
use ml_linear::{
    FitSummary, Glm, LogisticRegression, Offset, OffsetColumns, Ols, Penalty, StandardErrors, prelude::*,
};

use crate::*;

const TOLERANCE: f64 = 1e-6;

/// The `columns` of one of the fixture's tables, with the `target`, any `weight`, and the clusters as groups.
fn rows_of(
    table: &Value,
    columns: &[&str],
    target: &str,
    weight: Option<&str>,
    task: Task,
) -> Dataset<'static> {
    let mut built = Table::new();
    for &name in columns.iter().chain(&[target, "cluster"]).chain(&weight) {
        let cells = table[name].as_array().unwrap();
        built = if cells[0].is_string() {
            built.with_categorical(name, cells.iter().map(|cell| cell.as_str().unwrap()))
        } else {
            built.with_numeric(name, numbers(&table[name]))
        }
        .unwrap();
    }
    let roles = Roles::new().target(target).task(task).group("cluster");
    weight.into_iter().fold(roles, Roles::weight).apply(&built).unwrap()
}

/// Each kind of error in a `case`, with its standard errors.
fn kinds(case: &Value) -> impl Iterator<Item = (StandardErrors, Vec<f64>)> {
    let each = case["errors"].as_object().unwrap().iter();
    each.map(|(name, errors)| (StandardErrors::parse("errors", name).unwrap(), numbers(errors)))
}

#[track_caller]
fn assert_fit(summary: &FitSummary, case: &Value) {
    let s = summary;
    let found = [s.deviance(), s.null_deviance(), s.dispersion(), s.log_likelihood(), s.aic(), s.bic()];
    assert_within(&found, &numbers(&case["fit"]), TOLERANCE, 0.0);
}

fn p_values(summary: &FitSummary) -> Vec<f64> {
    summary.coefficients().estimates().iter().map(|own| own.p_value.unwrap()).collect()
}

#[test]
fn every_family_and_kind_of_error_matches_statsmodels() {
    let fixture = fixture("glm");
    for case in fixture["glm"].as_array().unwrap() {
        let text = |key: &str| case[key].as_str();
        let named = case["columns"].as_array().unwrap().iter().filter_map(Value::as_str);
        let columns = Vec::from_iter(named.chain(text("exposure")));
        let table = &fixture["tables"][text("table").unwrap()];
        let data = rows_of(table, &columns, text("target").unwrap(), text("weight"), Task::Regress);
        let mut glm = Glm::new();
        for (key, value) in case["settings"].as_object().unwrap() {
            assert!(glm.assign(key, value.to_string().trim_matches('"')).unwrap());
        }
        assert_eq!(kinds(case).count(), 5);
        for (kind, errors) in kinds(case) {
            let learner = Offset::new(glm.clone().errors(kind), OffsetColumns::new(text("exposure"), None));
            let model = learner.fit(&data).unwrap();
            assert!(model.report().unwrap().converged(), "{glm:?}");
            let summary = model.inner().summary().unwrap();
            let values = Vec::from_iter(summary.coefficients().estimates().iter().map(|own| own.value));
            assert_within(&values, &numbers(&case["values"]), TOLERANCE, 0.0);
            assert_within(&summary.coefficients().standard_errors(), &errors, TOLERANCE, 0.0);
            assert_fit(&summary, case);
            let dispersion = model.inner().negative_binomial_dispersion().unwrap_or(0.0);
            assert_within(&[dispersion], &[case["dispersion"].as_f64().unwrap()], TOLERANCE, 0.0);
            if kind == StandardErrors::Classical {
                assert_within(&p_values(&summary), &numbers(&case["p_values"]), TOLERANCE, 1e-9);
            }
        }
    }
}

#[test]
fn least_squares_matches_statsmodels_for_every_kind_of_error() {
    let fixture = fixture("glm");
    let case = &fixture["ols"];
    let data = rows_of(
        &fixture["tables"]["birthwt"],
        &["age", "lwt", "smoke"],
        "bwt",
        Some("weight"),
        Task::Regress,
    );
    for (kind, errors) in kinds(case) {
        let model = Ols::new().errors(kind).fit(&data).unwrap();
        let summary = ml_linear::OlsModel::from_bytes(&model.to_bytes().unwrap()).unwrap().summary().unwrap();
        assert_within(&summary.coefficients().standard_errors(), &errors, TOLERANCE, 0.0);
        assert_within(&p_values(&summary), &numbers(&case["p_values"][kind.text()]), TOLERANCE, 0.0);
        assert_fit(&summary, case);
    }
}

#[test]
fn logistic_regression_matches_statsmodels_for_every_kind_of_error() {
    let fixture = fixture("glm");
    for case in fixture["logistic"].as_array().unwrap() {
        let target = case["target"].as_str().unwrap();
        let data =
            rows_of(&fixture["tables"]["birthwt"], &["age", "lwt", "smoke"], target, None, Task::Classify);
        for (kind, errors) in kinds(case) {
            let model = LogisticRegression::new().penalty(Penalty::None).errors(kind).fit(&data).unwrap();
            let found =
                Vec::from_iter(model.inference().unwrap().iter().flat_map(|own| own.1.standard_errors()));
            assert_within(&found, &errors, TOLERANCE, 0.0);
            let summary = model.summary().unwrap();
            assert_fit(&summary, case);
            assert_close(&[summary.pseudo_r2().unwrap()], &[case["pseudo_r2"].as_f64().unwrap()], TOLERANCE);
        }
    }
}

#[test]
fn frequency_weights_are_repeated_rows_for_every_kind_of_error() {
    let fixture = fixture("glm");
    let table = &fixture["tables"]["birthwt"];
    let data = rows_of(table, &["age", "race", "lwt"], "bwt", Some("weight"), Task::Regress);
    let counts = data.weights().unwrap().iter().enumerate();
    let repeats = Vec::from_iter(counts.flat_map(|(i, &count)| vec![i; count as usize]));
    let repeated = data.select_rows(&repeats).unwrap().without_weights();
    for (kind, _) in kinds(&fixture["ols"]) {
        let figures = |data: &Dataset| {
            let glm = Glm::new().family(ml_linear::Family::Gamma).errors(kind).frequency_weights(true);
            let summary = glm.fit(data).unwrap().summary().unwrap();
            [summary.coefficients().standard_errors(), vec![summary.bic(), summary.dispersion()]].concat()
        };
        assert_within(&figures(&data), &figures(&repeated), 1e-9, 0.0);
    }
}
