//! Measures that are means over the rows of a classification.

use ml_core::{Classes, Label, Labels, Probabilities, Result};

use super::rows::Rows;

/// The code in `classes` of each row's true class, if it is among them.
fn true_codes<'a>(truth: &'a Labels, classes: &Classes) -> impl Fn(usize) -> Option<u32> + use<'a> {
    let codes: Vec<Option<u32>> = truth.classes().iter().map(|class| classes.code(class)).collect();
    move |i| codes[truth.codes()[i] as usize]
}

/// Whether a row is predicted rightly. Classes are compared by label, not by code.
pub(crate) fn correct<'a>(truth: &'a Labels, predicted: &'a Labels) -> impl Fn(usize) -> bool + 'a {
    let code = true_codes(truth, predicted.classes());
    move |i| code(i) == Some(predicted.codes()[i])
}

/// Whether each row has the class `label`.
pub(crate) fn indicator(truth: &Labels, label: &Label) -> Vec<bool> {
    let wanted = truth.classes().code(label);
    truth.codes().iter().map(|&code| Some(code) == wanted).collect()
}

/// The share of rows that are right.
pub fn accuracy(truth: &Labels, predicted: &Labels, weights: Option<&[f64]>) -> Result<f64> {
    let (rows, correct) =
        (Rows::new(truth.n_rows(), predicted.n_rows(), weights)?, correct(truth, predicted));
    Ok(rows.mean(|i| f64::from(correct(i))))
}

/// The mean of −ln p(true class). As in scikit-learn, p counts as at least 2⁻⁵².
pub fn log_loss(truth: &Labels, probabilities: &Probabilities, weights: Option<&[f64]>) -> Result<f64> {
    let (p, code) = (probabilities.matrix(), true_codes(truth, probabilities.classes()));
    let rows = Rows::new(truth.n_rows(), p.n_rows(), weights)?;
    Ok(rows.mean(|i| 0.0 - code(i).map_or(0.0, |k| p[(i, k as usize)]).max(f64::EPSILON).ln()))
}

/// The mean of Σₖ (pₖ − \[k is true\])². As in scikit-learn it is halved for two classes, to (p − y)².
pub fn brier(truth: &Labels, probabilities: &Probabilities, weights: Option<&[f64]>) -> Result<f64> {
    let (p, code) = (probabilities.matrix(), true_codes(truth, probabilities.classes()));
    let rows = Rows::new(truth.n_rows(), p.n_rows(), weights)?;
    let mean = rows.mean(|i| {
        let code = code(i);
        let squares = (0..).zip(p.row(i)).map(|(k, p)| (p - f64::from(code == Some(k))).powi(2));
        squares.sum::<f64>() + f64::from(code.is_none())
    });
    Ok(if probabilities.classes().union(truth.classes()).len() == 2 { mean / 2.0 } else { mean })
}
