//! An 80% prediction interval around gradient boosting, checked on new rows.
//!
//! Two boosted quantiles would cover too little, since they fit the noise of their training rows.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use ml_ensemble::GradientBoosting;
use ml_ensemble::ml_core::{Result, generate};
use ml_ensemble::prelude::*;
use ml_eval::{Conformal, Coverage};

fn main() -> Result<()> {
    let training = generate::friedman(20_000, 5, 2.0, 0)?;
    let test = generate::friedman(5000, 5, 2.0, 1)?;
    let difficulty = GradientBoosting::new().rounds(40).max_leaves(8);
    let model = Conformal::new(GradientBoosting::new()).difficulty(difficulty).fit(&training)?;
    let (lower, upper) = model.predict_interval(test.features(), 0.8)?[0];
    println!("the first new target should lie between {lower:.2} and {upper:.2}");
    println!("{:.1}% of them lie inside their interval", 100.0 * Coverage::of(&model, &test, 0.8)?.coverage);
    Ok(())
}
