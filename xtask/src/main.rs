//! `cargo xtask`: the development commands.

mod bench;
mod cluster;
mod fuzz;
mod lint_python;
mod onnx;
mod package;
mod python;
mod python_package;
mod reference;
mod release;
mod shell;
mod workspace;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// Development commands of the ml workspace
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Run the criterion benchmarks, or time the ml command beside its peers
    Bench(bench::Bench),
    /// Benchmark fits on a local Dask cluster, or run the Spark recipe of the manual
    Cluster(cluster::Cluster),
    /// Search for input that makes a reader or the model loader panic, hang or run out of memory
    Fuzz(fuzz::Fuzz),
    /// Recompute the test fixtures that come from scikit-learn, SciPy and statsmodels
    Reference(reference::Reference),
    /// Run ruff and mypy on the Python scripts
    LintPython,
    /// Export every entry of the registry, and compare onnxruntime's answers with those of ml predict
    Onnx(onnx::Onnx),
    /// Lint, test, build and install the Python package
    Python(python_package::PythonPackage),
    /// Check that each crate packages, builds and passes its tests alone, and works for its users
    Package(package::Package),
    /// Bump, check, package and tag a crate; a dry run without --execute. Never publishes or pushes
    Release(release::Release),
}

fn run(task: Task) -> shell::Outcome {
    match task {
        Task::Bench(bench) => bench.run(),
        Task::Cluster(cluster) => cluster.run(),
        Task::Fuzz(fuzz) => fuzz.run(),
        Task::Reference(reference) => reference.run(),
        Task::LintPython => lint_python::run(),
        Task::Onnx(onnx) => onnx.run(),
        Task::Python(package) => package.run(),
        Task::Package(package) => package.run(),
        Task::Release(release) => release.run(),
    }
}

fn main() -> ExitCode {
    let outcome = match std::env::var_os(python_package::BUILD_MESSAGES) {
        Some(messages) => python_package::as_cargo(messages.as_ref()),
        None => run(Task::parse()),
    };
    outcome.map_or_else(
        |message| {
            let _ = writeln!(std::io::stderr(), "error: {message}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
