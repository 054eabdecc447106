use ml_core::{Classes, Labels, Matrix, Probabilities};
use ml_eval::{ConfusionMatrix, metrics};

#[test]
fn weighted_regression_measures_match_hand_worked_values() {
    let (truth, predicted, weights) = ([1.0, 2.0, 5.0], [2.0, 2.0, 3.0], Some(&[1.0, 2.0, 1.0][..]));
    assert!((metrics::mse(&truth, &predicted, weights).unwrap() - 1.25).abs() < 1e-15);
    assert_eq!(metrics::mae(&truth, &predicted, weights).unwrap(), 0.75);
    assert!((metrics::r2(&truth, &predicted, weights).unwrap().unwrap() - (1.0 - 1.25 / 2.25)).abs() < 1e-15);
}

#[test]
fn r2_of_a_constant_truth_is_undefined() {
    assert_eq!(metrics::r2(&[0.1; 3], &[0.1, 0.1, 0.2], None).unwrap(), None);
}

#[test]
fn classes_are_compared_by_label_and_not_by_code() {
    let (truth, predicted) = (Labels::new(&["b", "c", "c"]), Labels::new(&["a", "c", "b"]));
    assert!((metrics::accuracy(&truth, &predicted, None).unwrap() - 1.0 / 3.0).abs() < 1e-15);
    let confusion = ConfusionMatrix::new(&truth, &predicted, None).unwrap();
    assert_eq!(*confusion.counts(), Matrix::from_rows(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0]]));
    let p = Probabilities::new(Classes::new(["a", "b", "c"]), Matrix::from_rows(&[[0.25, 0.5, 0.25]; 3]))
        .unwrap();
    assert!((metrics::log_loss(&truth, &p, None).unwrap() - 5.0 / 3.0 * 2f64.ln()).abs() < 1e-15);
}

#[test]
fn lengths_that_differ_are_an_error() {
    let message = metrics::mse(&[1.0, 2.0], &[1.0], None).unwrap_err().to_string();
    assert_eq!(message, "the truth has 2 rows and the prediction 1; they must match");
}
