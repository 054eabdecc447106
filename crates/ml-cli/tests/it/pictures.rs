//! The report and the plots.

use insta::assert_snapshot;
use tempfile::TempDir;

use crate::commands::{folder_with, transcript};
use crate::{json_in, ml_in};

fn report(folder: &TempDir, arguments: &str) -> String {
    let run = ml_in(folder.path(), &format!("compare {arguments} --report r.html"));
    assert!(run.status == 0 && !run.stderr.contains("the report has no"), "{}", run.stderr);
    std::fs::read_to_string(folder.path().join("r.html")).unwrap()
}

#[track_caller]
fn assert_has(markup: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(markup.contains(part), "no {part}"));
    ["NaN", "<script", "href", "src=", "url("]
        .iter()
        .for_each(|part| assert!(!markup.contains(part), "has {part}"));
}

#[test]
fn a_report_has_the_panels_of_its_task() {
    let (folder, common) =
        (folder_with(&[]), ["Ranking", "Importance of the columns", "Learning curve", "most frequent"]);
    for model in ["logistic", "linear-svc"] {
        let page = report(&folder, &format!("{{data}}/penguins.csv --target sex --model {model}"));
        assert_has(
            &page,
            &[&common[..], &["male: AUC 0.9", "male: AP 0.9", "Confusion matrix", "11 rows of penguins.csv"]]
                .concat(),
        );
    }
    let page = report(&folder, "{data}/penguins.csv --target body_mass_g --model ridge");
    assert_has(&page, &[&common[..], &["Residuals", "<b>ridge</b>"]].concat());
}

#[test]
fn markup_in_the_data_stays_text() {
    let rows: String = (0..40).map(|i| format!("{i},{},<script>{}\n", i % 3, i / 20)).collect();
    let folder = folder_with(&[("t.csv", &format!("<script>x,a&b,<script>y\n{rows}"))]);
    assert_has(
        &report(&folder, "t.csv --target <script>y --model tree -o m"),
        &["&lt;script&gt;x", "a&amp;b"],
    );
    assert_has(
        &ml_in(folder.path(), "plot m t.csv").stdout,
        &["&lt;script&gt;x", "&lt;script&gt;1", "a&amp;b"],
    );
}

#[test]
fn each_kind_of_model_has_its_plot() {
    let folder = folder_with(&[("one.csv", "x,y\n1,a\n2,a\n3,a\n7,b\n8,b\n9,b\n")]);
    let plot = |data: &str, fit: &str| {
        json_in(folder.path(), &format!("fit {data} {fit} -o m"));
        ml_in(folder.path(), &format!("plot m {data}")).stdout
    };
    let regions = plot("{data}/iris.csv", "--target species --model logistic");
    assert_has(&regions, &["Decision regions", "setosa"]);
    assert_eq!(regions.matches("<circle").count(), 150);
    assert_has(
        &plot("{data}/penguins.csv", "--target body_mass_g --model ols"),
        &["Fitted curve", "body_mass_g"],
    );
    assert_has(
        &plot("{data}/iris.csv", "--drop species --model gmm:components=2"),
        &["weight 0.333", "weight 0.667"],
    );
    assert_has(&plot("{data}/iris.csv", "--drop species --model kmeans:clusters=2"), &["Decision regions"]);
    assert_has(&plot("one.csv", "--drop y --model gmm:components=2"), &["density", "weight 0.500"]);
    assert_has(&plot("one.csv", "--target y --model logistic"), &["probability"]);
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let folder = folder_with(&[]);
    json_in(folder.path(), "fit {data}/penguins.csv --target body_mass_g --model ols -o m");
    assert_snapshot!(transcript(
        &folder,
        &[
            "plot m {data}/penguins.csv --x island",
            "plot m {data}/penguins.csv --x yaer",
            "plot m {data}/penguins.csv --y year",
            "sample m",
        ]
    ));
}
