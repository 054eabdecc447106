//! Generalised linear models, exposures and named terms.

use serde_json::{Value, json};

use crate::commands::folder_with;
use crate::{json_in, ml_in};

const CLAIMS: &str = "{data}/insurance.csv --target Claims --categorical District --exposure Holders";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn claims_with_an_exposure_from_start_to_end() {
    let new = "District,Group,Age,Holders\n1,<1l,<25,10\n1,<1l,<25,20\n";
    let folder = folder_with(&[("new.csv", new), ("bare.csv", "District,Group,Age\n1,<1l,<25\n")]);
    let model = "--model terms:reference=[Group=<1l,Age=<25]+glm:family=poisson";
    json_in(folder.path(), &format!("fit {CLAIMS} {model} -o m"));
    let shown = json_in(folder.path(), "show m");
    assert!(
        (number(&shown["deviance"]) - 51.42003).abs() < 1e-5
            && (number(&shown["aic"]) - 388.7416).abs() < 1e-4
    );
    assert_eq!(shown["reference_levels"], json!({ "District": "1", "Group": "<1l", "Age": "<25" }));
    assert_eq!((&shown["exposure"], &shown["columns"][2]), (&json!("Holders"), &json!("District=4")));
    assert_eq!(
        ["coefficients", "standard_errors", "p_values"].map(|key| shown[key].as_array().unwrap().len()),
        [9, 10, 10]
    );
    assert!(ml_in(folder.path(), "show m").stdout.contains("rate ratio"));

    let lines = ml_in(folder.path(), "predict m new.csv").stdout;
    let expected = Vec::from_iter(lines.lines().skip(1).map(|line| line.parse::<f64>().unwrap()));
    let rate = number(&shown["intercept"]).exp();
    assert!((expected[0] - 10.0 * rate).abs() < 1e-9 && (expected[1] - 20.0 * rate).abs() < 1e-9, "{lines}");
    let refused = ml_in(folder.path(), "predict m bare.csv");
    assert!(refused.status != 0 && refused.stderr.contains("`Holders`"), "{}", refused.stderr);

    for command in
        ["cv --model glm:family=poisson", "tune --model glm:family=poisson --grid alpha=0,0.1", "compare"]
    {
        let (name, flags) = command.split_once(' ').unwrap_or((command, ""));
        assert!(
            json_in(folder.path(), &format!("{name} {CLAIMS} {flags}"))
                .to_string()
                .contains("poisson_deviance")
        );
    }
}

#[test]
fn least_squares_and_glm_agree_on_named_terms_and_clustered_errors() {
    let folder = folder_with(&[]);
    let terms = "terms:log=[flipper_length_mm],reference=[species=Gentoo],\
                 interactions=[species:sex,species:flipper_length_mm,bill_length_mm:bill_depth_mm]";
    let show = |learner: &str| {
        let roles = "--target body_mass_g --group island";
        json_in(
            folder.path(),
            &format!("fit {{data}}/penguins.csv {roles} --model {terms}+{learner}:errors=cluster -o m"),
        );
        json_in(folder.path(), "show m")
    };
    let ols = show("ols");
    let glm = show("glm");
    assert_eq!((&ols["columns"], &ols["errors"]), (&glm["columns"], &json!("cluster")));
    for name in ["species=Adelie", "species:sex=Adelie:male", "log(flipper_length_mm):species=Chinstrap"] {
        assert!(ols["columns"].as_array().unwrap().contains(&name.into()), "{name} in {}", ols["columns"]);
    }
    for key in ["coefficients", "standard_errors"] {
        let pairs = ols[key].as_array().unwrap().iter().zip(glm[key].as_array().unwrap());
        pairs.for_each(|(a, b)| assert!((number(a) / number(b) - 1.0).abs() < 1e-6, "{key}: {a}, {b}"));
    }
}

#[test]
fn faults_name_their_row_or_level() {
    let rows = |last: &str| {
        let row = |i: usize| format!("{},{},{}\n", ["a", "b", "c"][i % 3], 1 + i % 4, i % 3 * (i % 5));
        format!("area,years,claims\n{}{last}\n", String::from_iter((0..39).map(row)))
    };
    let files = [("negative.csv", rows("b,1,-1")), ("idle.csv", rows("b,0,1")), ("zeros.csv", rows("b,1,1"))];
    let folder = folder_with(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    let run = |start: &str| {
        ml_in(folder.path(), &format!("{start} --target claims --exposure years --model glm:family=poisson"))
    };
    for command in ["fit", "cv"] {
        for (file, words) in
            [("negative", "the target of row 40 is -1"), ("idle", "row 40, column `years` is 0")]
        {
            let run = run(&format!("{command} {file}.csv"));
            assert!(run.status != 0 && run.stderr.contains(words), "{}", run.stderr);
        }
    }
    let run = run("fit zeros.csv");
    assert!(run.status == 0 && run.stdout.contains("converged: false"), "{}", run.stdout);
    assert!(run.stderr.contains("warning: the target has only zeros where `area=a`"), "{}", run.stderr);
}
