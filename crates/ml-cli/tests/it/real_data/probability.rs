use super::test_score;
use crate::json_in;

#[test]
#[ignore = "needs ML_DATA"]
fn two_gaussians_on_old_faithful() {
    let folder = tempfile::tempdir().unwrap();
    let fit = json_in(folder.path(), "fit {real}/faithful.csv --model gmm:components=2 -o faithful.model");
    assert!((fit["log_likelihood"].as_f64().unwrap() + 1130.264).abs() < 5e-4, "{fit}");
    assert_eq!(fit["converged"], true);

    let shown = json_in(folder.path(), "show faithful.model");
    let near = |pointer: &str, expected: f64, within: f64| {
        assert!(
            (shown.pointer(pointer).unwrap().as_f64().unwrap() - expected).abs() < within,
            "{pointer} of {shown}"
        );
    };
    near("/weights/0", 0.644, 5e-4);
    near("/weights/1", 0.356, 5e-4);
    near("/means/0/1", 79.97, 0.01);
    near("/covariances/1/0/1", 0.435, 0.005);
}

#[test]
#[ignore = "needs ML_DATA"]
fn mixed_naive_bayes_on_adult() {
    let accuracy = test_score("adult", "income", "naive-bayes", "accuracy");
    assert!(accuracy >= 0.825, "{accuracy}");
}
