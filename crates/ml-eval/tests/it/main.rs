//! Tests of metrics and cross-validation through their public API.

mod cross_validation;
mod metrics;
