//! `ml auto`.

use crate::commands::folder_with;
use crate::{json_in, ml_in};

#[test]
fn a_raw_table_gives_a_model_to_show_and_predict_with() {
    let folder = folder_with(&[]);
    let members = "--model logistic --model tree:max_depth=1";
    let line = format!("auto {{data}}/penguins.csv --target sex {members} --metric f1 --report r.html -o m");
    let found = json_in(folder.path(), &line);
    assert_eq!((&found["metric"], &found["members"][0]["spec"]), (&"f1".into(), &"logistic".into()));
    assert!(found["expected"]["f1"].as_f64().unwrap() > 0.87 && found["seconds"].as_f64().unwrap() > 0.0);
    assert_eq!((&found["beats_baseline"], &found["rows"]), (&true.into(), &333.into()));

    let shown = json_in(folder.path(), "show m");
    assert_eq!((&shown["members"], &shown["expected"]), (&found["members"], &found["expected"]));
    let importances = shown["importances"].as_array().unwrap().iter().map(|value| value.as_f64().unwrap());
    assert!((importances.sum::<f64>() - 1.0).abs() < 1e-9);
    let scores = json_in(folder.path(), "score m {data}/penguins.csv");
    assert!(scores["test"]["accuracy"].as_f64().unwrap() > 0.88);
    let page = std::fs::read_to_string(folder.path().join("r.html")).unwrap();
    assert!(
        page.contains("<h2>Members</h2>")
            && page.contains("Importance of the columns")
            && page.contains("ROC")
    );
}

#[test]
fn as_a_spec_it_aims_at_the_metric_that_is_named() {
    let folder = folder_with(&[]);
    let line = "fit {data}/penguins.csv --target body_mass_g --model auto:members=ridge --metric mae -o m";
    assert_eq!(json_in(folder.path(), line)["model"], "auto:members=ridge,metric=mae");
    assert_eq!(json_in(folder.path(), "show m")["metric"], "mae");
}

#[test]
fn as_a_spec_it_takes_the_quantile_costs_and_positive_class() {
    let folder = folder_with(&[]);
    let fit = |options: &str| {
        json_in(folder.path(), &format!("fit {{data}}/penguins.csv --test {{data}}/penguins.csv {options}"))
    };
    let upper = fit("--target body_mass_g --model auto:members=ridge --quantile 0.9");
    assert_eq!(upper["model"], "auto:members=ridge,metric=pinball,quantile=0.9");
    let median = fit("--target body_mass_g --model auto:members=ridge,quantile=0.5 --quantile 0.9");
    assert!(upper["test"]["pinball"].as_f64().unwrap() < 0.6 * median["test"]["pinball"].as_f64().unwrap());

    let wary = fit("--target island --model auto:members=logistic --cost Torgersen=20");
    let plain = fit("--target island --model auto:members=logistic,costs=[Torgersen=1] --cost Torgersen=20");
    assert!(wary["test"]["cost"].as_f64().unwrap() < 0.6 * plain["test"]["cost"].as_f64().unwrap());

    let named = fit("--target island --model auto:members=logistic --metric f1 --positive Dream");
    assert_eq!(named["model"], "auto:members=logistic,positive=[Dream],metric=f1");
}

#[test]
fn a_failed_member_is_a_warning_and_a_bad_budget_an_error() {
    let folder = folder_with(&[]);
    let run = ml_in(folder.path(), "auto {data}/penguins.csv --target species --model ols --model knn");
    assert!(run.status == 0 && run.stderr.contains("warning: ols failed: "), "{}", run.stderr);
    assert!(run.stdout.contains("knn") && run.stdout.contains("expected on new rows: log_loss 0.0"));
    for budget in ["0", "nan", "soon"] {
        let run =
            ml_in(folder.path(), &format!("auto {{data}}/penguins.csv --target species --budget {budget}"));
        assert!(run.status == 2 && run.stderr.contains("seconds above 0"), "{}", run.stderr);
    }
}

#[cfg(unix)]
#[test]
fn one_interrupt_saves_the_best_model_so_far() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    use std::time::Duration;

    let interrupt =
        |pid: &str| Command::new("sh").args(["-c", &format!("kill -INT {pid}")]).status().unwrap();
    // A test that is run in the background inherits an ignored interrupt.
    if interrupt("$$").success() {
        return;
    }
    let folder = folder_with(&[]);
    let penguins = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/penguins.csv");
    let endless = "mlp:epochs=1000000000,patience=1000000000";
    let words = ["auto", penguins, "--target", "species", "--model", "knn", "--model", endless, "-o", "m"];
    // An interrupt before the first member is an error, so a busy machine gets longer each time.
    let saved = [1, 4, 30].into_iter().find_map(|seconds| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ml"));
        command.args(words).current_dir(folder.path()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(notes.next().unwrap().contains("classification"));
        std::thread::sleep(Duration::from_secs(seconds));
        interrupt(&child.id().to_string());
        let notes: Vec<String> = notes.collect();
        child.wait().unwrap().success().then_some(notes)
    });
    assert!(saved.unwrap()[0].contains("interrupted after 1 member; keeping the best model so far"));
    assert_eq!(json_in(folder.path(), "show m")["members"][0]["spec"], "knn");
}
