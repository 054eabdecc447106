//! Tests of the preprocessing steps through their public API.

mod basic_steps;
