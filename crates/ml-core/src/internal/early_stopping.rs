//! The rows on which a fit decides when to stop.

use crate::split::inner_hold_out;
use crate::{Context, Dataset, Result};

/// The training and validation rows: the latter are those of `context`, or else this `fraction` of `data`. Without a
/// fraction the fit does not stop early, and has none.
pub fn split_for_early_stopping<'a>(
    data: Dataset<'a>,
    fraction: Option<f64>,
    context: &Context<'a>,
) -> Result<(Dataset<'a>, Option<Dataset<'a>>)> {
    match (fraction, context.validation()) {
        (None, _) => Ok((data, None)),
        (Some(_), Some(validation)) => Ok((data, Some(validation.clone()))),
        (Some(fraction), None) => {
            let (training, held) = inner_hold_out(&data, fraction, context)?.apply(&data)?;
            Ok((training, Some(held)))
        }
    }
}
