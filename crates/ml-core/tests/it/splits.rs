use ml_core::prelude::*;
use ml_core::split::{HoldOut, KFold, Splitter, StratifiedKFold};

/// 30, 20 and 3 rows of three classes.
fn data() -> Dataset<'static> {
    Dataset::new(
        Matrix::zeros(53, 1),
        (0..53).map(|i| usize::from(i >= 30) + usize::from(i >= 50)).collect::<Vec<_>>(),
    )
    .unwrap()
}

#[test]
fn unshuffled_folds_are_runs_with_the_longer_first() {
    let splits = KFold::new(5).unshuffled().splits(&data()).unwrap();
    assert_eq!(splits.iter().map(|split| split.test().len()).collect::<Vec<_>>(), [11, 11, 11, 10, 10]);
    assert!(splits.iter().flat_map(|split| split.test()).copied().eq(0..53));
}

#[test]
fn stratified_folds_partition_the_rows_and_keep_the_proportions() {
    let (data, mut tested) = (data(), Vec::new());
    for split in StratifiedKFold::new(3).splits(&data).unwrap() {
        let counts = split.apply(&data).unwrap().1.labels().unwrap().class_totals(None);
        assert!(counts[0] == 10.0 && (6.0..=7.0).contains(&counts[1]) && counts[2] == 1.0, "{counts:?}");
        assert!(
            split.train().len() + split.test().len() == 53
                && split.train().iter().all(|i| !split.test().contains(i))
        );
        tested.extend_from_slice(split.test());
    }
    tested.sort_unstable();
    assert!(tested.into_iter().eq(0..53));
    assert_ne!(StratifiedKFold::new(3).seed(1).splits(&data), StratifiedKFold::new(3).splits(&data));
}

#[test]
fn a_hold_out_takes_each_class_in_proportion() {
    let (_, test) = HoldOut::new(0.3).split(&data()).unwrap().apply(&data()).unwrap();
    assert_eq!(test.labels().unwrap().class_totals(None), [9.0, 6.0, 1.0]);
}

#[test]
fn impossible_splits_say_why() {
    let message = |splitter: &dyn Splitter| splitter.splits(&data()).unwrap_err().to_string();
    assert_eq!(message(&KFold::new(54)), "54 folds need as many rows, but there are 53; use fewer folds");
    assert_eq!(message(&KFold::new(0)), "setting `folds` is 0, but must be at least 2");
    assert!(
        message(&StratifiedKFold::new(4)).starts_with("class `2` has 3 rows, too few to stratify 4 folds")
    );
    assert_eq!(StratifiedKFold::new(4).allow_rare_classes().splits(&data()).unwrap().len(), 4);
}
