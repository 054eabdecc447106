use super::test_score;

#[test]
#[ignore = "needs ML_DATA"]
fn knn_on_letter_and_shuttle() {
    for (name, target, least) in [("letter", "lettr", 0.94), ("shuttle", "Class", 0.998)] {
        let accuracy = test_score(name, target, "knn", "accuracy");
        assert!(accuracy >= least, "{name}: {accuracy}");
    }
}
