//! What the page of a saved model says, against figures that follow from how the rows are made.

use ml_catalog::{AnyLearner, AnyModel, Workflow, prelude::*};
use ml_report::Report;

/// A number in [0, 1) that is all but independent of `i`'s neighbours and of other `stream`s.
fn noise(i: usize, stream: usize) -> f64 {
    (((i * 7 + stream * 1009 + 1) as f64).sin() * 43_758.545_3).rem_euclid(1.0)
}

fn fitted(spec: &str, table: &Table) -> AnyModel {
    let trained = Workflow::new().target("y").fit(&AnyLearner::parse(spec).unwrap(), table, &Context::new());
    trained.unwrap().model().clone()
}

fn page(workflow: Workflow, model: &AnyModel, table: &Table) -> String {
    let test = workflow.score(model, table).unwrap();
    let page = Report::of_model(model, &test, "rows").render(&Context::new());
    assert!(page.missing_panels.is_empty(), "{:?}", page.missing_panels);
    assert!(!page.html.contains("NaN"));
    page.html
}

#[track_caller]
fn assert_says(page: &str, parts: &[&str]) {
    let text: String =
        page.split('<').map(|piece| piece.split_once('>').map_or(piece, |own| own.1)).collect();
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in {text}"));
}

/// In every 100 rows, 20 are `north` of which 15 are `ill`, and 80 are `south` of which 4 are.
fn patients(n_rows: usize) -> Table {
    let is_ill = |i: usize| matches!(i % 100, 0..15 | 20..24);
    let rows = || 0..n_rows;
    let table =
        Table::new().with_categorical("ward", rows().map(|i| if i % 100 < 20 { "north" } else { "south" }));
    table.unwrap().with_categorical("y", rows().map(|i| if is_ill(i) { "ill" } else { "well" })).unwrap()
}

#[test]
fn the_figures_of_a_classifier_are_those_counted_by_hand() {
    let model = fitted("tree", &patients(500));
    let page = page(Workflow::new(), &model, &patients(1000));
    assert_says(
        &page,
        &[
            "right for 91.0% of the rows. Always guessing well, the most frequent class, is right for 81.0%.",
            "finds 78.9% of the rows that are ill, and when it gives that answer it is right 75.0%",
            "fitted on 500 rows, but does not record which",
            "Its answers depend on ward.",
            "where ward is north: the error rate there is 25.0%, against 9.0% overall",
            // Half of the north: 7.5 of the 19.
            "holds 39.5% of the class",
            "The least cost is 0.09 a row, at 0.75",
            "The mean gap is 0.0 percentage points",
        ],
    );
    assert!(!page.contains("class=\"warning\""));
}

#[test]
fn costs_the_positive_class_and_weights_are_obeyed() {
    let model = fitted("tree", &patients(500));
    // The model misses 4 in 100 and raises 5 false alarms; calling all ill raises 81.
    assert_says(
        &page(Workflow::new().cost("ill", 30.0), &model, &patients(1000)),
        &[
            "cost 1.25 a row, against 0.81",
            "A miss costs 30 and a false alarm 1. The least cost is 0.81 a row, at 0.05",
        ],
    );
    assert_says(
        &page(Workflow::new().positive("well"), &model, &patients(1000)),
        &["finds 93.8% of the rows that are well", "answer well from this probability up"],
    );
    let southern =
        patients(1000).with_numeric("w", Vec::from_iter((0..1000).map(|i| f64::from(i % 100 >= 20))));
    assert_says(
        &page(Workflow::new().weight("w"), &model, &southern.unwrap()),
        &["right for 95.0% of the rows", "does not beat guessing", "800 rows are explained"],
    );
}

/// `y` is `slope` times `a`, with noise that is `spread` times as wide where `a` is above 0.8.
fn measurements(rows: std::ops::Range<usize>, slope: f64, spread: f64) -> Table {
    let column = |stream| Vec::from_iter(rows.clone().map(|i| noise(i, stream)));
    let y = |i| slope * noise(i, 0) + (noise(i, 2) - 0.5) * if noise(i, 0) > 0.8 { spread } else { 1.0 };
    let table = Table::new().with_numeric("a", column(0)).unwrap().with_numeric("b", column(1)).unwrap();
    table.with_numeric("y", Vec::from_iter(rows.clone().map(y))).unwrap()
}

#[test]
fn only_segments_beyond_noise_are_marked() {
    let model = fitted("ols", &measurements(0..500, 5.0, 1.0));
    let marked = |spread| {
        page(Workflow::new(), &model, &measurements(500..2500, 5.0, spread))
            .matches("<tr class=\"worse\">")
            .count()
    };
    assert_eq!([marked(1.0), marked(3.0)], [0, 1]);
}

#[test]
fn a_model_of_noise_is_said_not_to_beat_guessing() {
    let says_so = |slope| {
        let model = fitted("ridge", &measurements(0..300, slope, 1.0));
        page(Workflow::new(), &model, &measurements(300..900, slope, 1.0)).contains("does not beat guessing")
    };
    assert_eq!([says_so(0.0), says_so(1.0)], [true, false]);
}

#[test]
fn coverage_is_measured_except_on_what_seem_the_training_rows() {
    let training = measurements(0..500, 5.0, 1.0);
    let model = fitted("conformal:base=ridge", &training);
    let on_training = page(Workflow::new(), &model, &training);
    assert!(on_training.contains("probably its training rows") && !on_training.contains("promised"));
    let shortfalls = |spread| {
        let page = page(Workflow::new(), &model, &measurements(500..900, 5.0, spread));
        assert!(page.contains("promised") && !page.contains("probably its training rows"));
        page.matches("falls short").count()
    };
    assert_eq!([shortfalls(1.0), shortfalls(30.0)], [0, 3]);
}

#[test]
fn few_rows_and_what_the_model_never_saw_are_doubts() {
    let rows = Table::new().with_categorical("ward", ["east", "east", "north"]).unwrap();
    let rows = rows.with_categorical("y", ["ill", "gone", "well"]).unwrap();
    let page = page(Workflow::new(), &fitted("logistic", &patients(500)), &rows);
    assert_says(
        page.split_once("</header>").unwrap().0,
        &["only 3 rows", "categories in `ward` (2 rows)", "does not know `gone`"],
    );
}

#[test]
fn a_page_does_not_grow_with_the_rows() {
    let model = fitted("ridge", &measurements(0..500, 5.0, 1.0));
    assert!(page(Workflow::new(), &model, &measurements(0..100_000, 5.0, 1.0)).len() < 500_000);
}

#[test]
fn direction_marks_and_right_to_left_names_cannot_reorder_their_surroundings() {
    let table = Table::new()
        .with_categorical("עיר", (0..90).map(|i| ["a\u{202e}b", "حيفا", "\u{2069}\u{2067}c"][i % 3]));
    let table =
        table.unwrap().with_categorical("y", (0..90).map(|i| ["כן", "\u{202b}no"][usize::from(i % 3 > 0)]));
    let table = table.unwrap();
    let page = page(Workflow::new(), &fitted("logistic", &table), &table);
    assert!(page.contains("a\\u{202e}b") && !page.contains(['\u{202b}', '\u{202e}']));
    assert!(page.contains("\u{2067}עיר\u{2069} = ") && page.contains("<bdi dir=\"rtl\">حيفا</bdi>"));

    let mut is_isolated = false;
    for c in page.replace("<bdi dir=\"rtl\">", "\u{2067}").replace("</bdi>", "\u{2069}").chars() {
        match c {
            '\u{2067}' | '\u{2069}' => {
                assert_eq!(is_isolated, c == '\u{2069}');
                is_isolated = !is_isolated;
            }
            _ => assert_eq!(is_isolated, ('\u{590}'..='\u{6ff}').contains(&c), "{c}"),
        }
    }
}
