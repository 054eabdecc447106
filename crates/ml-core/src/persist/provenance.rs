//! Where a saved model came from.

use serde::{Deserialize, Serialize};

/// What a colleague needs to fit a model again. Nothing in it varies from run to run.
// Part of the model file: a change here is a new format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Provenance {
    /// The learner, as a spec.
    pub spec: String,
    /// The seed of the fit.
    pub seed: u64,
    /// The version of the library that made it.
    pub version: String,
    /// The number of training rows.
    pub rows: u64,
    /// The other choices, such as the target and the preparation, each with its name. A name may repeat.
    pub options: Vec<(String, String)>,
}

impl Provenance {
    /// A record without options.
    pub fn new(spec: String, seed: u64, version: &str, rows: usize) -> Self {
        Self { spec, seed, version: version.to_owned(), rows: rows as u64, options: Vec::new() }
    }
}
