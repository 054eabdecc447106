//! The tests of ml-ensemble.

mod committee;
mod forest;
mod gradient_boosting;
mod tables;
