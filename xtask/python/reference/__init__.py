"""Independent answers for the Rust tests: a module per fixture, each with `FIXTURE` and `build()`."""
