use super::test_score;

#[test]
#[ignore = "needs ML_DATA"]
fn pruned_trees_on_adult() {
    for pruning in ["cross-validated", "reduced-error"] {
        let accuracy = test_score("adult", "income", &format!("tree:pruning={pruning}"), "accuracy");
        assert!(accuracy >= 0.85, "{pruning}: {accuracy}");
    }
}
