//! Tests that every entry of the catalogue goes through.
//!
//! `ML_ENTRY=ols,ridge cargo test -p ml-catalog` limits them to some entries.

mod auto;
mod comparing;
mod compatibility;
mod conformance;
mod exemptions;
#[cfg(feature = "read")]
mod explaining;
mod exposures;
mod graphs;
mod intervals;
mod kernel;
mod leakage;
mod memory;
mod offsets;
mod own_learner;
mod partitions;
mod peer_settings;
mod preparing;
#[cfg(feature = "read")]
mod provenance;
mod repeatability;
mod serving;
mod sound_defaults;
mod specs;
mod steps;
#[cfg(feature = "read")]
mod text_and_dates;
mod workflow;

use ml_catalog::{Entry, Registry};

fn chosen_entries() -> impl Iterator<Item = &'static Entry> {
    let only = std::env::var("ML_ENTRY").ok();
    only.iter()
        .flat_map(|names| names.split(','))
        .for_each(|name| _ = Registry::builtin().entry(name).unwrap());
    Registry::builtin().entries().filter(move |entry| {
        only.as_ref().is_none_or(|names| names.split(',').any(|name| name == entry.name()))
    })
}
