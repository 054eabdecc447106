//! The constant column whose weight is a penalised intercept.

use crate::{Context, Dataset, Features, OwnedFeatures, Reservation, Result, matrix_bytes};

/// `data` with a last column that is all `value`, and the memory that the copy takes. `who` is the learner.
pub fn with_constant_column<'a>(
    data: &Dataset<'a>,
    value: f64,
    who: &str,
    context: &Context<'_>,
) -> Result<(Dataset<'a>, Reservation)> {
    let x = data.features();
    // The copy has no names for an error to give.
    x.require_finite(who)?;
    let n_values = x.sparse_rows().map_or(x.n_rows() * x.n_columns(), |sparse| 2 * sparse.n_entries());
    let memory =
        context.reserve("a copy of the rows", matrix_bytes(n_values, 1), "leave out `intercept_scaling`")?;
    Ok((data.with_features(appended(x, value)?)?, memory))
}

fn appended(x: &Features, value: f64) -> Result<OwnedFeatures> {
    let d = x.n_columns();
    let Some(sparse) = x.sparse_rows() else {
        let columns = (0..d).map(|j| x.shared_column(j)).chain([vec![value; x.n_rows()].into()]);
        return Features::from_columns(x.n_rows(), Vec::from_iter(columns));
    };
    let mut offsets = vec![0];
    let mut columns = Vec::new();
    let mut values = Vec::new();
    for i in 0..sparse.n_rows() {
        let (row_columns, row_values) = sparse.row(i);
        columns.extend(row_columns.iter().copied().chain([d as u32]));
        values.extend(row_values.iter().copied().chain([value]));
        offsets.push(values.len());
    }
    Features::from_owned_csr(offsets, columns, values, d + 1)
}
