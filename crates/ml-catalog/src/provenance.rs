//! The record of how a model was made.

use ml_core::persist::Provenance;
use ml_core::{Context, Dataset};

use crate::AnyLearner;

/// The option that is `auto` or `none`. Steps that were named are part of the spec.
pub(crate) const PREPARATION: &str = "preparation";
pub(crate) const TARGET: &str = "target";
pub(crate) const EXPOSURE: &str = "exposure";
pub(crate) const OFFSET: &str = "offset";

/// The record of a fit of `spec`, with or without `automatic` preparation.
pub(crate) fn record(spec: String, automatic: bool, data: &Dataset, context: &Context) -> Provenance {
    let mut record = Provenance::new(spec, context.seed(), env!("CARGO_PKG_VERSION"), data.n_rows());
    record.options.push((PREPARATION.to_owned(), if automatic { "auto" } else { "none" }.to_owned()));
    record.options.extend(data.output().name().map(|name| (TARGET.to_owned(), name.to_owned())));
    record
}

impl AnyLearner {
    pub(crate) fn record(&self, data: &Dataset, context: &Context) -> Provenance {
        let mut record = record(self.full_spec(), self.is_automatic(), data, context);
        for (name, column) in [(EXPOSURE, &self.offsets.exposure), (OFFSET, &self.offsets.offset)] {
            record.options.extend(column.clone().map(|column| (name.to_owned(), column)));
        }
        record
    }
}

/// All that a colleague must give to fit a model again, as names and values for a table: `spec`, then the options of the
/// [`Workflow`](crate::Workflow) under the names of its methods, then `seed`, `rows` and `version`.
///
/// ```
/// use ml_catalog::{AnyLearner, prelude::*, reproduction};
///
/// let model = AnyLearner::parse("ridge")?.fit(&ml_core::datasets::diabetes())?;
/// let table = reproduction(model.provenance().unwrap());
/// assert!(table[0].1.starts_with("ridge:") && table.contains(&("rows", "442".to_owned())));
/// # Ok::<(), ml_core::Error>(())
/// ```
pub fn reproduction(provenance: &Provenance) -> Vec<(&str, String)> {
    let Provenance { spec, seed, version, rows, options, .. } = provenance;
    let mut table = vec![("spec", spec.clone())];
    table.extend(options.iter().map(|(name, value)| (name.as_str(), value.clone())));
    table.extend([("seed", seed.to_string()), ("rows", rows.to_string()), ("version", version.clone())]);
    table
}
