use ml_linear::{LogisticRegression, Ols};
use ml_preprocess::{
    Clip, Correlations, DropDuplicates, Impute, LearnedImpute, OneHot, Summary, duplicate_rows, prelude::*,
};

use crate::{assert_close, assert_refused, transformed, unlabelled};

const MISSING: f64 = f64::NAN;

#[test]
fn weighted_quantiles_are_those_of_repeated_rows_at_any_small_scale() {
    let of = |values: &[f64], weights: Option<&[f64]>| {
        let summary = Summary::of(values, weights).unwrap().unwrap();
        let quantiles = (0..=20).map(|k| summary.quantile(f64::from(k) / 20.0).unwrap());
        quantiles.chain([summary.mean(), summary.variance().unwrap(), summary.mode()]).collect::<Vec<_>>()
    };
    let repeated = of(&[1.0, 1.0, 1.0, 4.0, 9.0, 9.0], None);
    for unit in [1.0, 0.1, 1e-200] {
        let weights = [2.0, 3.0, 0.0, 1.0].map(|weight| weight * unit);
        assert_close(&of(&[9.0, 1.0, 50.0, 4.0], Some(&weights)), &repeated, "quantiles");
    }
}

#[test]
fn a_box_plot_matches_hand_worked_values() {
    let values = [30.0, 4.0, 5.0, 6.0, 7.0, 8.0, 11.0, 2.0, -9.0];
    let summary = Summary::of(&values, None).unwrap().unwrap();
    let plot = summary.box_plot();
    assert_eq!((plot.quartiles, plot.fences, plot.whiskers), ([4.0, 6.0, 8.0], (-2.0, 14.0), (2.0, 11.0)));
    assert_eq!((plot.outliers, summary.outlier_rows(&values)), (vec![-9.0, 30.0], vec![0, 8]));
}

#[test]
fn too_few_values_have_no_summary() {
    assert_eq!(Summary::of(&[MISSING], None).unwrap(), None);
    assert_eq!(Summary::of(&[], None).unwrap(), None);
    assert_eq!(Summary::of(&[3.0], None).unwrap().unwrap().variance(), None);
    assert_refused(Summary::of(&[f64::INFINITY], None), "row 1");
    assert_refused(Summary::of(&[1.0], Some(&[1.0, 2.0])), "they must match");
}

#[test]
fn correlation_does_not_depend_on_units() {
    for (shift, unit) in [(0.0, 1.0), (1e9, 1.0), (0.0, 1e-300), (0.0, 1e300)] {
        let x = Matrix::from_fn(3, 2, |i, j| [[0.0, 0.0], [1.0, 1.0], [1.0, 2.0]][i][j] * unit + shift);
        let r = Correlations::of(&Dataset::unlabelled(x)).unwrap().get(1, 0).unwrap();
        assert!((r - 0.75f64.sqrt()).abs() < 1e-15, "{r}");
    }
}

#[test]
fn clipping_rules_match_hand_worked_values() {
    assert_eq!(transformed(Clip::tails(0.25), &[1.0, 2.0, 3.0, 4.0, 5.0]), [2.0, 2.0, 3.0, 4.0, 4.0]);
    assert_close(
        &transformed(Clip::deviations(1.0), &[0.0, 0.0, 0.0, 0.0, 5.0]),
        &[0.0, 0.0, 0.0, 0.0, 3.0],
        "sd",
    );
    let indicator = [0.0, 0.0, 0.0, 0.0, 1.0];
    assert_eq!(transformed(Clip::fences(1.5), &indicator), indicator);
}

#[test]
fn duplicates_leave_the_training_rows_only() {
    let data = Dataset::unlabelled(Features::from_column(&[0.0, MISSING, -0.0, 6.0, MISSING, 0.0]));
    assert_eq!(duplicate_rows(&data), [(2, 0), (4, 1), (5, 0)]);
    let model = DropDuplicates::new().then(Impute::mean()).fit(&data).unwrap();
    assert_eq!(*model.transform(data.features()).unwrap().column(0), [0.0, 3.0, 0.0, 6.0, 3.0, 0.0]);
    let stored_zero = Features::from_csr(&[0, 1, 3], &[1, 0, 1], &[5.0, 0.0, 5.0], 2).unwrap();
    assert_eq!(duplicate_rows(&Dataset::unlabelled(stored_zero)), [(1, 0)]);
}

#[test]
fn a_constant_fills_categories_with_one_of_their_own() {
    let table = |k: [Option<&str>; 2]| {
        unlabelled(&Table::new().with_numeric("n", [MISSING, 1.0]).unwrap().with_categorical("k", k).unwrap())
    };
    let model = Impute::constant(-1.0).indicators(true).fit(&table([Some("a"), Some("a")])).unwrap();
    assert!(model.output_schema().names().eq(["n", "k", "n_missing"]));
    assert_eq!(model.output_schema().categories(1).unwrap(), ["a", "missing"]);
    // The missing value becomes `missing`, and `b` stays unseen.
    let filled = model.transform(table([None, Some("b")]).features()).unwrap().to_matrix();
    assert_eq!(filled, Matrix::from_rows(&[[-1.0, 1.0, 1.0], [1.0, 2.0, 0.0]]));
}

#[test]
fn learners_fill_in_what_the_other_columns_imply() {
    let height = [1.0, 2.0, 3.0, 4.0, 11.0, 12.0, 13.0];
    let mass = [2.0, MISSING, 6.0, 8.0, 22.0, 24.0, 26.0];
    let size = [Some("s"), Some("s"), Some("s"), Some("s"), Some("l"), Some("l"), None];
    let table = Table::new().with_numeric("height", height).unwrap().with_numeric("mass", mass).unwrap();
    let data = unlabelled(&table.with_categorical("size", size).unwrap());
    let step = LearnedImpute::new(OneHot::new().then(Ols::new()), LogisticRegression::new());
    let model = step.fit(&data).unwrap();
    let filled = model.transform(data.features()).unwrap();
    assert_close(&filled.column(1), &height.map(|height| 2.0 * height), "mass");
    assert_eq!(filled.schema().categories(2).unwrap()[filled.column(2)[6] as usize], "l");
    assert_eq!(model.modelled_columns(), [1, 2]);
    assert_eq!(step.all_columns(true).fit(&data).unwrap().modelled_columns(), [0, 1, 2]);
    let unencoded = LearnedImpute::new(Ols::new(), LogisticRegression::new());
    assert_refused(unencoded.fit(&data), "imputing column `mass`: column `size` is categorical");
}

#[test]
fn a_column_without_values_can_be_dropped_and_keeps_its_indicator() {
    let dense = Features::from_rows(&[[MISSING, 1.0], [MISSING, MISSING]]);
    let sparse = Features::from_csr(&[0, 2, 4], &[0, 1, 0, 1], &[MISSING, 1.0, MISSING, MISSING], 2).unwrap();
    let step = Impute::mean().drop_empty(true).indicators(true);
    for x in [dense, sparse] {
        let model = step.fit(&Dataset::unlabelled(x.clone())).unwrap();
        assert!(model.output_schema().names().eq(["c2", "c1_missing", "c2_missing"]));
        assert_eq!(model.transform(&x).unwrap().to_matrix().into_vec(), [1.0, 1.0, 0.0, 1.0, 1.0, 1.0]);
    }
    assert_refused(step.fit(&Dataset::unlabelled(Features::from_column(&[MISSING]))), "none would be left");
}
