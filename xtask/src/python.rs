//! Python environments under the build folder.

use std::fs;
use std::process::Command;

use crate::shell::{self, Outcome};

/// Python with the packages of `xtask/python/requirements/NAME.txt`, installed on first use and when that file changes.
pub(crate) fn environment(name: &str) -> Outcome<Command> {
    let scripts = shell::root().join("xtask/python");
    let (requirements, folder) =
        (scripts.join(format!("requirements/{name}.txt")), shell::target().join("python").join(name));
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let installed = folder.join("installed.txt");
    if fs::read(&installed).ok()
        != Some(fs::read(&requirements).map_err(|cause| format!("{}: {cause}", requirements.display()))?)
    {
        shell::run(
            Command::new(if cfg!(windows) { "python" } else { "python3" }).args(["-m", "venv"]).arg(&folder),
        )?;
        shell::run(
            Command::new(&python)
                .args(["-m", "pip", "install", "--quiet", "--requirement"])
                .arg(&requirements),
        )?;
        fs::copy(&requirements, &installed).map_err(|cause| format!("{}: {cause}", installed.display()))?;
    }
    let mut command = Command::new(python);
    command.arg("-B").current_dir(scripts);
    Ok(command)
}
