//! The 8-3-8 network: to pass eight one-hot rows through three hidden units, it invents a code for them.
#![allow(clippy::print_stdout)]

use ml_nn::{Activation, Loss, Mlp, Optimizer, ml_core::Result, prelude::*};

fn main() -> Result<()> {
    let data = Dataset::new(Matrix::identity(8), (0..8).collect::<Vec<usize>>())?;
    let sigmoid = Mlp::new().hidden([3]).activation(Activation::Sigmoid).loss(Loss::SquaredError);
    let model = sigmoid
        .optimizer(Optimizer::Momentum)
        .learning_rate(0.3)
        .batch(1)
        .epochs(5000)
        .tol(0.0)
        .fit(&data)?;
    assert_eq!(model.predict(data.features())?, *data.target());
    for (row, code) in model.activations(data.features(), 0)?.rows().enumerate() {
        println!("{row} -> {code:.2?}");
    }
    Ok(())
}
