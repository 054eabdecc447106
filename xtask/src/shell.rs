//! Running other programs.

use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) type Outcome<T = ()> = Result<T, String>;

/// The root of the workspace.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Cargo's build folder.
pub(crate) fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Cargo, in the root of the workspace.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root());
    command
}

pub(crate) fn run(command: &mut Command) -> Outcome {
    let program = command.get_program().display().to_string();
    let status =
        command.status().map_err(|cause| format!("cannot start {program}: {cause}; is it installed?"))?;
    if status.success() { Ok(()) } else { Err(format!("{program} ended with {status}")) }
}
