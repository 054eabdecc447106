//! The catalogue itself: a file per family, each with its entries and its models' descriptions.

mod baseline;
mod kernel;
mod linear;
mod neighbors;
mod steps;
mod trees;

use crate::Entry;

pub(crate) const ALL: &[&[Entry]] = &[
    // Learners, in the order that `ml models` lists them.
    baseline::ENTRIES,
    linear::ENTRIES,
    trees::ENTRIES,
    kernel::ENTRIES,
    neighbors::ENTRIES,
    // Steps.
    steps::ENTRIES,
];
