//! What the steps share.

use std::sync::Arc;

use ml_core::{Capabilities, Dataset, Error, Features, Fit, OwnedFeatures, Result, Schema, Task, parallel};

/// What a step that works column by column can take: any dense table.
pub(crate) fn any_table() -> Capabilities {
    Capabilities::new(&[Task::Unsupervised]).gaps(true).categories(true).weights(true)
}

/// The rows of `data` that count, provided that `step`, called `who`, can take them and none is infinite.
pub(crate) fn admit<'a>(who: &str, step: &impl Fit, data: &Dataset<'a>) -> Result<Dataset<'a>> {
    let data = data.admit(who, &step.capabilities())?;
    data.features().require_no_infinity()?;
    Ok(data)
}

/// `x` arranged as `schema` describes, provided that no value is infinite.
pub(crate) fn aligned<'a>(schema: &Schema, x: &Features<'a>) -> Result<Features<'a>> {
    let x = schema.align(x)?;
    x.require_no_infinity()?;
    Ok(x)
}

pub(crate) fn overflow(who: &str) -> Error {
    Error::numerical(format!("{who} overflowed on values this large; rescale the columns"))
}

/// `x` under the schema `output`, with every value, missing or not, put through `change(column)` where there is one.
pub(crate) fn map_values<F: Fn(f64) -> f64>(
    x: &Features,
    output: &Schema,
    change: impl Fn(usize) -> Option<F> + Sync,
) -> Result<OwnedFeatures> {
    let columns = parallel::try_map(x.n_columns(), |j| {
        let mut column = x.shared_column(j);
        if let Some(change) = change(j) {
            Arc::make_mut(&mut column).iter_mut().for_each(|v| *v = change(*v));
        }
        Ok(column)
    })?;
    Features::from_columns(x.n_rows(), columns)?.with_schema(output.clone())
}

/// The total weight of each category of the categorical column `j`.
pub(crate) fn category_weights(data: &Dataset, j: usize) -> Vec<f64> {
    let count = data.features().schema().categories(j).map_or(0, <[String]>::len);
    let mut totals = vec![0.0; count];
    for (i, &code) in data.features().column(j).iter().enumerate().filter(|(_, code)| **code < count as f64) {
        totals[code as usize] += data.weights().map_or(1.0, |weights| weights[i]);
    }
    totals
}
