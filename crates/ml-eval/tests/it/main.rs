//! Tests of the crate through its public API.

mod calibration;
mod cross_validation;
mod curves;
mod metrics;
mod ranking;
mod reference;
mod support;
