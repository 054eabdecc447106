//! Least squares with its tests, then the lasso's choice of columns, on the diabetes data.

use ml_linear::{Lasso, Ols, prelude::*};

fn main() -> ml_core::Result<()> {
    let data = ml_core::datasets::diabetes();
    let summary = Ols::new().fit(&data)?.summary()?;
    let significant =
        summary.coefficients().estimates().iter().filter(|estimate| estimate.p_value < Some(0.01));
    assert!(significant.map(|estimate| &estimate.name).eq(["(intercept)", "sex", "bmi", "bp", "s5"]));

    let lasso = Lasso::new().alpha(10.0).fit(&data)?;
    assert_eq!(lasso.coefficients().iter().filter(|&&b| b != 0.0).count(), 6);
    Ok(())
}
