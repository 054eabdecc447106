use ml_core::datasets;
use ml_preprocess::{OneHot, Ordinal, prelude::*};

use crate::{assert_refused, unlabelled};

fn column(words: &str) -> Dataset<'static> {
    unlabelled(&Table::new().with_categorical("k", words.split(' ').collect::<Vec<_>>()).unwrap())
}

#[test]
fn rare_categories_are_pooled() {
    let names = |step: OneHot| {
        let model = step.fit(&column("a b b b c c d d")).unwrap();
        model.output_schema().names().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names(OneHot::new().min_count(2)), "k=b k=c k=d k=(other)");
    assert_eq!(names(OneHot::new().max_categories(3)), "k=b k=c k=(other)");
    assert_eq!(names(OneHot::new().max_categories(4)), "k=a k=b k=c k=d");
    assert_eq!(names(OneHot::new().min_count(9)), "k=(other)");
}

#[test]
fn the_dropped_category_does_not_join_the_pool() {
    let model = OneHot::new().min_count(2).drop_first(true).fit(&column("a a b b c")).unwrap();
    let expected = Matrix::from_rows(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0]]);
    assert_eq!(model.transform(column("a b c z").features()).unwrap().to_matrix(), expected);
}

#[test]
fn sparse_output_equals_dense_output_missing_values_included() {
    let data = datasets::penguins();
    let encoded = |sparse| {
        OneHot::new().min_count(60).sparse(sparse).fit(&data).unwrap().transform(data.features()).unwrap()
    };
    let bits = |x: &Features| x.to_matrix().as_slice().iter().map(|v| v.to_bits()).collect::<Vec<_>>();
    let sparse = encoded(true);
    let dense = encoded(false);
    assert!(sparse.sparse_rows().unwrap().n_entries() < 8 * 344 && sparse.schema() == dense.schema());
    assert_eq!(bits(&sparse), bits(&dense));
}

#[test]
fn ranks_follow_numbers_or_text_and_mark_the_unseen() {
    let ranks = |train: &str, new: &str| {
        let model = Ordinal::new().fit(&column(train)).unwrap();
        model.transform(column(new).features()).unwrap().column(0).into_owned()
    };
    assert_eq!(ranks("10 9 100", "9 10 100 5"), [0.0, 1.0, 2.0, -1.0]);
    assert_eq!(ranks("c a", "a b c"), [0.0, -1.0, 1.0]);
    assert_refused(Ordinal::new().order("k", ["a"]).fit(&column("a b")), "has `b`, which its `order` lacks");
    assert_refused(Ordinal::new().order("j", ["a"]).fit(&column("a")), "there is no column `j`");
}

#[test]
fn rare_categories_are_told_by_their_rows_and_not_the_scale_of_their_weights() -> ml_core::Result<()> {
    let table = Table::new().with_categorical("sky", ["rain", "sun", "sun", "hail"])?;
    for weight in [0.25, 1000.0] {
        let data = Roles::new().apply(&table)?.with_weights([weight; 4])?;
        assert!(
            OneHot::new().min_count(2).fit(&data)?.output_schema().names().eq(["sky=sun", "sky=(other)"])
        );
    }
    Ok(())
}

#[test]
fn indicators_shrink_to_the_ratio_of_the_deviations() -> ml_core::Result<()> {
    // The mean squares are 8 within and 16 between the categories, so τ² / σ² = (16 − 8) / 2 / 8.
    let table = Table::new().with_categorical("town", ["a", "a", "b", "b"])?;
    let data = Dataset::new(table.features().clone(), &[0.0, 4.0, 4.0, 8.0])?;
    let prepared = OneHot::new().shrink_above(1).fit(&data)?.transform(data.features())?;
    assert!((prepared.column(0)[0] - 0.5f64.sqrt()).abs() < 1e-12);
    assert_eq!(OneHot::new().shrink_above(2).fit(&data)?.heights(), [1.0, 1.0]);
    Ok(())
}

#[test]
fn only_a_column_of_two_categories_loses_its_first() {
    let names = |words: &str| {
        let model = OneHot::new().drop_binary(true).fit(&column(words)).unwrap();
        model.output_schema().names().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(["a", "a b", "a b c"].map(names), ["k=a", "k=b", "k=a k=b k=c"]);
}

#[test]
fn unseen_and_missing_categories_take_the_codes_that_are_given() {
    let new = Table::new().with_categorical("k", [Some("b"), Some("z"), None]).unwrap();
    let ranks = |step: Ordinal| {
        let model = step.fit(&column("a b")).unwrap();
        format!("{:?}", model.transform(new.features()).unwrap().column(0))
    };
    assert_eq!(ranks(Ordinal::new().unseen(7.0).missing(2.0)), "[1.0, 7.0, 2.0]");
    assert_eq!(ranks(Ordinal::new().unseen(None).missing(-1.0)), "[1.0, NaN, -1.0]");
}
