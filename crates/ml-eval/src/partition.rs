//! Training, validation and test rows.

use ml_core::split::HoldOut;
use ml_core::{Dataset, Error, Result, validate};

/// Three disjoint views of a dataset.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Partition<'a> {
    /// The rows to fit on.
    pub train: Dataset<'a>,
    /// The rows to choose settings on.
    pub validation: Dataset<'a>,
    /// The rows for the final estimate.
    pub test: Dataset<'a>,
}

/// Splits `data` at random, stratified by class, with these fractions of all rows for `validation` and `test`.
///
/// ```
/// let data = ml_core::generate::moons(100, 0.1, 0)?;
/// let parts = ml_eval::train_validation_test(&data, 0.2, 0.1, 0)?;
/// assert_eq!([parts.train.n_rows(), parts.validation.n_rows(), parts.test.n_rows()], [70, 20, 10]);
/// # Ok::<(), ml_core::Error>(())
/// ```
pub fn train_validation_test<'a>(
    data: &Dataset<'a>,
    validation: f64,
    test: f64,
    seed: u64,
) -> Result<Partition<'a>> {
    validate::open_unit_interval("validation", validation)?;
    validate::open_unit_interval("test", test)?;
    if validation + test >= 1.0 {
        return Err(Error::setting(
            "validation",
            validation,
            format!("below {}, to leave rows for training", 1.0 - test),
        ));
    }
    let (rest, test_rows) = HoldOut::new(test).seed(seed).split(data)?.apply(data)?;
    let (train, validation) =
        HoldOut::new(validation / (1.0 - test)).seed(seed).split(&rest)?.apply(&rest)?;
    Ok(Partition { train, validation, test: test_rows })
}
