//! The exposure and offset of a workflow.

use ml_core::{Dataset, Result};

use super::options::Workflow;
use crate::AnyLearner;
use crate::target_family::{family_with_offsets, specs_for};

impl Workflow {
    /// The column that the target is in proportion to, such as the years that a policy ran. It is no feature: its logarithm is
    /// added to the score of a learner with a log link, and the model reads it from new rows.
    #[must_use]
    pub fn exposure(mut self, column: &str) -> Self {
        self.columns.offsets.exposure = Some(column.to_owned());
        self
    }

    /// As [`exposure`](Self::exposure), for a column that is added as it is, under any link.
    #[must_use]
    pub fn offset(mut self, column: &str) -> Self {
        self.columns.offsets.offset = Some(column.to_owned());
        self
    }

    /// The pipelines to compare if no candidate is given, all with the link that suits those columns of `data`.
    pub(super) fn pipelines_with_offsets(&self, data: &Dataset) -> Result<Vec<AnyLearner>> {
        let offsets = &self.columns.offsets;
        let specs = specs_for(family_with_offsets(&offsets.apply(data)?, offsets)?, data);
        specs.iter().map(|spec| self.pipeline(&self.registry.parse(spec)?)).collect()
    }
}
