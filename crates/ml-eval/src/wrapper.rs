//! What the learners that wrap a classifier share.

use ml_core::persist::Node;
use ml_core::{Capabilities, Error, Persist, Result, Task};

/// What a wrapper can take: whatever the `inner` learner can, for classification alone.
pub(crate) fn classifying(inner: Capabilities) -> Capabilities {
    inner.with_tasks(&[Task::Classify])
}

/// The one model that `node` wraps.
pub(crate) fn only_child<M: Persist>(node: Node) -> Result<M> {
    let [child] = node.into_children().try_into().map_err(|_| Error::damaged("a wrapper needs one model"))?;
    M::from_node(child)
}

/// The methods of `Predict` that a wrapper leaves to its field `inner`.
macro_rules! described_by_inner {
    () => {
        fn schema(&self) -> &ml_core::Schema {
            self.inner.schema()
        }

        fn output(&self) -> &ml_core::Output {
            self.inner.output()
        }

        fn report(&self) -> Option<&ml_core::FitReport> {
            self.inner.report()
        }
    };
}
pub(crate) use described_by_inner;
