//! Named logarithms, interactions and reference levels.

use ml_preprocess::{Terms, TermsModel, prelude::*};

fn table() -> Table {
    let table = Table::new().with_numeric("x", [1.0, 2.0, 4.0, 8.0]).unwrap();
    let table = table.with_numeric("time: s", [3.0, 0.0, f64::NAN, 5.0]).unwrap();
    let table = table.with_categorical("kind", [Some("a"), Some("b"), Some("c"), None]).unwrap();
    table.with_categorical("sex", ["m", "m", "f", "m"]).unwrap()
}

fn fit(terms: Terms) -> ml_core::Result<TermsModel> {
    terms.fit(&Roles::new().apply(&table())?)
}

#[test]
fn each_kind_of_interaction_leaves_out_the_reference_levels() {
    let terms = Terms::new().reference("kind", "b").interaction("x", "time: s").interaction("kind", "x");
    let model = fit(terms.interaction("kind", "sex").interaction("x", "kind")).unwrap();
    let model = TermsModel::from_bytes(&model.to_bytes().unwrap()).unwrap();
    let schema = model.output_schema();
    assert!(schema.names().skip(4).eq(["x:time: s", "x:kind=a", "x:kind=c", "kind:sex"]));
    assert_eq!(schema.categories(2).unwrap(), ["b", "a", "c"]);
    assert_eq!(schema.categories(7).unwrap(), ["(reference)", "a:m"]);
    assert_eq!(model.sources().unwrap()[4..], [[0, 1], [0, 2], [0, 2], [2, 3]]);
    let made = model.transform(table().features()).unwrap();
    let columns = [2, 4, 5, 6, 7].map(|j| format!("{:?}", made.column(j)));
    let expected = [
        "[1.0, 0.0, 2.0, NaN]",
        "[3.0, 0.0, NaN, 40.0]",
        "[1.0, 0.0, 0.0, 0.0]",
        "[0.0, 0.0, 4.0, 0.0]",
        "[1.0, 0.0, 0.0, 0.0]",
    ];
    assert_eq!(columns, expected);
}

#[test]
fn a_logarithm_stands_in_its_interactions_under_either_name() {
    let model = fit(Terms::new().log("x").interaction("log(x)", "x")).unwrap();
    assert_eq!(model.output_schema().name(4), "log(x):log(x)");
    assert_eq!(model.transform(table().features()).unwrap().column(4)[3], 8f64.ln().powi(2));
}

#[test]
fn faults_name_their_place() {
    for (terms, words) in [
        (Terms::new().log("kind"), "a numeric column"),
        (Terms::new().log("y"), "there is no column `y`"),
        (Terms::new().reference("kind", "d"), "has no level `d`"),
        (Terms::new().reference("x", "1"), "not categorical"),
        (Terms::new().interaction("x", "sx"), "setting `interactions`: there is no column `sx`"),
    ] {
        let error = fit(terms).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let error = fit(Terms::new().log("time: s")).unwrap().transform(table().features()).unwrap_err();
    assert!(error.to_string().starts_with("row 2, column `time: s` is 0, which has no logarithm"), "{error}");
}
