//! `ml report`, and what `--report` shares with it.

use tempfile::TempDir;

use crate::commands::folder_with;
use crate::{json_in, ml_in};

fn page(folder: &TempDir, line: &str) -> String {
    let run = ml_in(folder.path(), line);
    assert!(run.status == 0 && !run.stderr.contains("the report has no"), "{line}: {}", run.stderr);
    std::fs::read_to_string(folder.path().join("r.html")).unwrap()
}

#[test]
fn every_command_writes_the_same_sections_and_the_same_bytes_again() {
    let folder = folder_with(&[]);
    json_in(folder.path(), "fit {data}/penguins.csv --target sex --model knn -o m");
    for line in [
        "report m {data}/penguins.csv -o r.html",
        "compare {data}/penguins.csv --target sex --model logistic --report r.html",
        "auto {data}/penguins.csv --target sex --model logistic --model knn --report r.html",
    ] {
        let first = page(&folder, &format!("{line} --threads 1"));
        assert!(first == page(&folder, &format!("{line} --threads 3")), "{line}");
        let mut rest = &first[..];
        for part in [
            "Always guessing",
            "Its answers depend most on",
            "Calibration",
            "Lift",
            "Cost against threshold",
            "Errors by segment",
            "Partial dependence on",
            "One row, step by step",
            "<pre>ml fit DATA",
        ] {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("{line}: no {part}")).1;
        }
    }
}

#[test]
fn a_learner_that_lost_is_warned_of_at_the_end() {
    let line = "compare {data}/iris.csv --target species --model lda --model ols --report r.html";
    let page = page(&folder_with(&[]), line);
    let (before, end) = page.split_once("Learners that lost").unwrap();
    assert!(end.contains("ols failed") && !before.contains("failed"));
}

#[test]
fn an_old_forest_is_explained_against_the_rows_and_has_no_origin() {
    let folder = folder_with(&[]);
    let old = concat!(env!("CARGO_MANIFEST_DIR"), "/../ml-catalog/tests/models/forest.model");
    std::fs::copy(old, folder.path().join("m")).unwrap();
    let page = page(&folder, "report m {data}/penguins.csv -o r.html");
    assert!(page.contains("against 16 ") && page.contains("does not record how it was made"));
}

#[test]
fn what_has_no_answers_is_refused_and_nothing_is_written() {
    let folder = folder_with(&[]);
    for (spec, fault) in [("kmeans:clusters=2", "finds clusters"), ("pca", "only prepares features")] {
        json_in(folder.path(), &format!("fit {{data}}/iris.csv --drop species --model {spec} -o m"));
        let run = ml_in(folder.path(), "report m {data}/iris.csv -o r.html");
        assert!(run.status != 0 && run.stderr.contains(fault), "{}", run.stderr);
    }
    assert!(!folder.path().join("r.html").exists());
}
