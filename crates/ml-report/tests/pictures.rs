//! Plots and reports as a library user makes them. The tests of `ml-cli` draw each kind of model.

use ml_catalog::workflow::Grid;
use ml_catalog::{AnyLearner, Workflow, prelude::*};
use ml_report::{AxisError, Plot, Report, Statistics, summarize};

const AWKWARD_NAME: &str = "<b>\"\u{1b}\u{ffff}";
const ESCAPED_NAME: &str = "&lt;b&gt;&quot;\\u{1b}\u{fffd}";

fn table() -> Table {
    let x: Vec<f64> = (0..40).map(f64::from).collect();
    let table = Table::new().with_numeric(AWKWARD_NAME, x).unwrap();
    table.with_categorical("y", (0..40).map(|i| if i < 15 { "low" } else { "high" })).unwrap()
}

#[test]
fn a_search_is_reported_with_its_notes_and_its_names_escaped() {
    let tree = AnyLearner::parse("tree").unwrap();
    let grid = Grid::new().vary("max_depth", "1,0");
    let ranking = Workflow::new().target("y").tune(&tree, &grid, table(), &Context::new()).unwrap();
    let page = Report::new(&ranking, AWKWARD_NAME).render(&Context::new());
    assert!(page.missing_panels.is_empty(), "{:?}", page.missing_panels);
    for part in [
        &format!("<h1>Predicting y in {ESCAPED_NAME}</h1>"),
        &format!("<td class=\"text\">{ESCAPED_NAME}</td>"),
        "<h2>Learners that lost</h2><p class=\"quiet\">tree:max_depth=0 failed: ",
        "<p class=\"quiet\">taking `y` as classification with 2 classes</p>",
        "low: AUC",
    ] {
        assert!(page.html.contains(part), "no {part}");
    }
    assert!(!page.html.contains(['\u{1b}', '\u{ffff}']) && !page.html.contains("<b>\""));
}

#[test]
fn a_plot_checks_its_axes_and_escapes_their_names() {
    let data = table().dataset("y").unwrap();
    let model = AnyLearner::parse("logistic").unwrap().fit(&data).unwrap();
    let plot = Plot::new(&model, None, None).unwrap();
    assert!(!plot.holds_other_columns());
    assert!(plot.svg(&data).unwrap().contains(&format!(">{ESCAPED_NAME}</text>")));
    assert_eq!(Plot::new(&model, Some(AWKWARD_NAME), Some(AWKWARD_NAME)).unwrap_err(), AxisError::SameColumn);
    assert!(matches!(Plot::new(&model, Some("z"), None), Err(AxisError::Unknown(_))));
}

#[test]
fn a_summary_has_the_sample_deviation_and_the_commonest_category_first() {
    let columns = summarize(table().features());
    let Statistics::Numeric { sd: Some(sd), .. } = columns[0].statistics else { panic!("{columns:?}") };
    // 0 to n − 1 have the sample variance n (n + 1) / 12.
    assert!((sd * sd - 40.0 * 41.0 / 12.0).abs() < 1e-9);
    assert_eq!(columns[1].statistics, Statistics::Categorical(vec![("high".into(), 25), ("low".into(), 15)]));
}
