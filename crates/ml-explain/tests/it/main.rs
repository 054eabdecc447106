//! The values against Shapley's formula, applied to every subset of the columns.

mod subsets;
mod trees;
mod wrappers;
