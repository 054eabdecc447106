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
fn sparse_output_equals_dense_output_gaps_included() {
    let data = datasets::penguins();
    let encoded = |sparse| {
        OneHot::new().min_count(60).sparse(sparse).fit(&data).unwrap().transform(data.features()).unwrap()
    };
    let bits = |x: &Features| x.to_matrix().as_slice().iter().map(|v| v.to_bits()).collect::<Vec<_>>();
    let (sparse, dense) = (encoded(true), encoded(false));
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
