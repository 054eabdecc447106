//! A network for raw tables.
//!
//! After Holzmüller, Grinsztajn and Steinwart (2024), "Better by default: strong pre-tuned MLPs and boosted trees on
//! tabular data".

mod backward;
mod describe;
mod encoding;
mod forward;
#[cfg(test)]
mod gradient_check;
mod graph;
mod initial;
mod lanes;
mod layout;
mod model;
mod optimizer;
mod relevance;
mod settings;
mod target;
mod training;
mod trend;
mod wire;

pub use model::TabularNetModel;
pub use settings::TabularNet;

const NAME: &str = "tabular-net";
