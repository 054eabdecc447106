//! Tests of the public API.

mod models;
mod search;
