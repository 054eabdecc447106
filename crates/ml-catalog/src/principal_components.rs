//! Showing the principal components of a pipeline.

use ml_core::Transform;
use ml_core::describe::{Describe, Description};
use ml_preprocess::PcaModel;

/// The `description` of a part that comes after `pca`, followed by what those components are.
pub(crate) fn with_components(description: Description, pca: &PcaModel) -> Description {
    let own = pca.describe();
    let first = pca.output_schema().name(0);
    let text =
        format!("The columns from `{first}` on are these principal components:\n\n{}", own.text().trim_end());
    description.with_last_line(&text).with_fact("pca", own.facts().clone().into())
}
