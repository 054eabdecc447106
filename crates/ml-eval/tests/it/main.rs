//! Tests of the crate through its public API.

mod calibration;
mod cross_validation;
mod curves;
mod decisions;
mod leaks;
mod metrics;
mod multi_label;
mod ranking;
mod reference;
mod scoring;
mod search;
mod selection;
mod silhouette;
mod splitters;
mod support;
mod uncertainty;
