//! `cargo xtask python`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Args, ValueEnum};

use crate::python;
use crate::shell::{self, Outcome};

const FOLDER: &str = "crates/ml-python";
/// An example turns on the features that tests have, so the libraries of `cargo test` are not built again.
const DEV_BUILD: &str = "build --workspace --lib --bin ml --example own_learner";
/// Set when maturin calls this program in place of Cargo: the file of the messages of the dev build.
pub(crate) const BUILD_MESSAGES: &str = "ML_BUILD_MESSAGES";

#[derive(Args)]
pub(crate) struct PythonPackage {
    /// What to do, in order
    #[arg(default_values = ["lint", "test", "wheel"])]
    stages: Vec<Stage>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Stage {
    /// Write the type stubs, after a change to the registry or to the twins
    Stubs,
    /// Run ruff and mypy
    Lint,
    /// Run pytest
    Test,
    /// Pack the dev build as a wheel, install it in a fresh environment, and run the main job
    Wheel,
    /// The same from the sdist, which compiles the package by itself
    Sdist,
    /// The same from the last commit, by git+file
    Git,
}

impl PythonPackage {
    pub(crate) fn run(self) -> Outcome {
        self.stages.into_iter().try_for_each(|stage| match stage {
            Stage::Stubs => shell::run(with_module()?.args(["-m", "mlrs._stubs"])),
            Stage::Lint => lint(),
            Stage::Test => shell::run(with_module()?.args(["-m", "pytest", "--quiet"])),
            Stage::Wheel => install(&wheel()?),
            Stage::Sdist => install(&archive(tools()?, "sdist")?),
            Stage::Git => install(&format!("git+file://{}#subdirectory={FOLDER}", shell::root().display())),
        })
    }
}

fn tools() -> Outcome<Command> {
    let mut python = python::environment("package")?;
    python.current_dir(shell::root().join(FOLDER));
    Ok(python)
}

fn lint() -> Outcome {
    let checks = ["ruff format --check .", "ruff check .", "mypy python tests"];
    checks.into_iter().try_for_each(|check| shell::run(tools()?.arg("-m").args(check.split(' '))))
}

/// Python with the package of the dev build, and with the command beside it.
fn with_module() -> Outcome<Command> {
    shell::run(shell::cargo().args(DEV_BUILD.split(' ')))?;
    let mut python = tools()?;
    python
        .env("PYTHONPATH", staged("debug")?)
        .env("ML", shell::target().join(format!("debug/ml{EXE_SUFFIX}")));
    Ok(python)
}

/// Puts the native module of a `profile` among the package's sources, and returns the folder to import it from.
pub(crate) fn staged(profile: &str) -> Outcome<PathBuf> {
    let sources = shell::root().join(FOLDER).join("python");
    let built = shell::target().join(profile).join(format!("{DLL_PREFIX}ml_python{DLL_SUFFIX}"));
    let module = sources.join(if cfg!(windows) { "mlrs/_native.pyd" } else { "mlrs/_native.abi3.so" });
    // Writing over a library would crash the processes that have it loaded.
    let _ = fs::remove_file(&module);
    fs::copy(&built, &module).map_err(shell::at(&built))?;
    Ok(sources)
}

/// The path of a wheel of the dev build.
///
/// maturin builds its package alone, and the features that this selects would compile most crates again. So it is given
/// this program for Cargo, which answers with the messages of the workspace's build.
fn wheel() -> Outcome<String> {
    let mut build = shell::cargo();
    let messages =
        shell::output(build.args(DEV_BUILD.split(' ')).arg("--message-format=json-render-diagnostics"))?;
    let file = shell::target().join("python/build-messages.json");
    shell::write(&file, messages)?;
    let mut maturin = tools()?;
    maturin
        .env("CARGO", std::env::current_exe().map_err(|cause| cause.to_string())?)
        .env(BUILD_MESSAGES, file);
    archive(maturin, "build --profile dev --compression-method stored")
}

/// Answers maturin's call to compile with the `messages` of a finished build, and passes any other call to Cargo.
pub(crate) fn as_cargo(messages: &Path) -> Outcome {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    if arguments.first().is_some_and(|verb| verb == "rustc") {
        return shell::read(messages).map(shell::say);
    }
    shell::run(Command::new(env!("CARGO")).args(arguments).env_remove("CARGO"))
}

/// The path of what maturin makes in this `python` with these `arguments`.
fn archive(mut python: Command, arguments: &str) -> Outcome<String> {
    let folder = shell::target().join("python/dist");
    let _ = fs::remove_dir_all(&folder);
    shell::run(python.args(["-m", "maturin"]).args(arguments.split(' ')).arg("--out").arg(&folder))?;
    let made = fs::read_dir(&folder).map_err(shell::at(&folder))?.flatten().next();
    Ok(made.ok_or("maturin made no archive")?.path().display().to_string())
}

/// Installs `requirement` in a fresh environment outside the checkout, and runs the main job there.
fn install(requirement: &str) -> Outcome {
    let folder = std::env::temp_dir().join(format!("mlrs-install-{}", std::process::id()));
    let outcome = install_in(&folder, requirement);
    let _ = fs::remove_dir_all(&folder);
    outcome
}

fn install_in(folder: &Path, requirement: &str) -> Outcome {
    shell::run(tools()?.args(["-m", "venv", "--clear"]).arg(folder))?;
    let python = || {
        let mut python =
            Command::new(folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" }));
        python.current_dir(folder).env_remove("PYTHONPATH");
        python
    };
    let pip = ["-m", "pip", "install", "--quiet", "--no-compile", "pandas", requirement];
    // A build here checks packaging and not speed, so it shares the build folder and leaves our crates unoptimised.
    let mut installer = python();
    installer.env("CARGO_TARGET_DIR", shell::target()).env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    shell::run(installer.env("MATURIN_PEP517_ARGS", "--profile dev").args(pip))?;
    shell::run(python().arg("-I").arg(shell::root().join(FOLDER).join("tests/main_job.py")))
}
