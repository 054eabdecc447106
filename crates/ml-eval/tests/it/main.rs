//! Tests of the crate through its public API.

mod calibration;
mod cross_validation;
mod curves;
mod decisions;
mod metrics;
mod multi_label;
mod ranking;
mod reference;
mod search;
mod splitters;
mod support;
mod uncertainty;
