//! `cargo xtask lint-python`.

use crate::python;
use crate::shell::{self, Outcome};

pub(crate) fn run() -> Outcome {
    let checks: [&[&str]; 3] = [&["ruff", "format", "--check"], &["ruff", "check"], &["mypy"]];
    checks
        .into_iter()
        .try_for_each(|check| shell::run(python::environment("lint")?.arg("-m").args(check).arg(".")))
}
