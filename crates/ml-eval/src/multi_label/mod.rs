//! Predicting sets of labels with classifiers that predict one class.

mod per_label;
mod powerset;

use ml_core::{Capabilities, Classes, Error, Output, Result, Task};
pub use per_label::{BinaryRelevance, BinaryRelevanceModel};
pub use powerset::{LabelPowerset, LabelPowersetModel};

fn multi_label(inner: Capabilities) -> Capabilities {
    inner.with_tasks(&[Task::MultiLabel]).offsets(false)
}

fn labels_of(output: &Output) -> Result<&Classes> {
    let labels = output.classes().filter(|labels| output.task() == Task::MultiLabel && !labels.is_empty());
    labels.ok_or_else(|| Error::damaged("its target is not a set of labels"))
}
