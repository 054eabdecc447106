//! What differs from one kind of page to another.

use maud::Markup;
use ml_core::Result;

use super::evidence::Evidence;

/// A chart or table by the name that [`Page::missing_panels`](super::Page::missing_panels) gives it.
pub(super) type Panel = (&'static str, Result<Markup>);

pub(super) struct Body {
    pub(super) evidence: Result<Evidence>,
    /// The sentence to lead with if the model does not beat guessing.
    pub(super) verdict: Option<String>,
    /// The paragraph on which rows were measured, and how far that can be trusted.
    pub(super) basis: Markup,
    /// Doubts that only this kind of page has.
    pub(super) doubts: Vec<String>,
    /// The section on intervals or sets.
    pub(super) intervals: Markup,
    /// The section on how the model was chosen, and the panels that end it.
    pub(super) choice: Markup,
    pub(super) choice_panels: Vec<Panel>,
}
