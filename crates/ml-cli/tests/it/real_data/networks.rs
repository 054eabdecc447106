use super::test_score;

#[test]
#[ignore = "needs ML_DATA"]
fn mlp_with_its_defaults() {
    for (name, target, metric, least) in [
        ("letter", "lettr", "accuracy", 0.945),
        ("spam", "type", "accuracy", 0.94),
        ("california", "median_house_value", "r2", 0.76),
    ] {
        let score = test_score(name, target, "mlp", metric);
        assert!(score >= least, "{name}: {score}");
    }
}
