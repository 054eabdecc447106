//! Tests of the linear models through their public API.
