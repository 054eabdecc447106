//! The tests of ml-ensemble.

mod ensemble;
mod forest;
mod forest_bins;
mod gradient_boosting;
mod gradient_boosting_links;
mod gradient_boosting_options;
mod log_target;
mod symmetric_boosting;
mod tables;
