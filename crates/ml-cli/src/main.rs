//! The `ml` command.

mod bounds;
mod cluster_ranking;
mod commands;
mod destination;
mod dialect;
mod explanations;
mod file_format;
mod files;
mod flags;
mod input;
mod measures;
mod memory;
mod origin;
mod out_of_fold;
mod output;
mod predictions;
mod progress;
mod ranking;
mod report;
mod scores;
mod signals;
mod sink;
mod terminal;
mod test_rows;
mod training;
mod wording;

use std::process::ExitCode;

use clap::Parser;
use ml_core::simd::{self, InstructionSet};
use ml_core::{Context, Error, ErrorKind, Result};

use crate::commands::Arguments;
use crate::output::{Format, Level};
use crate::progress::ProgressDisplay;

/// Obeys `ML_SIMD`, with which benchmarks and tests stand in for a processor of narrower vectors.
fn limit_instructions() -> Result<()> {
    let Some(name) = std::env::var_os("ML_SIMD").filter(|name| !name.is_empty()) else { return Ok(()) };
    simd::limit(match name.to_str() {
        Some("baseline") => InstructionSet::Baseline,
        Some("avx2") => InstructionSet::Avx2,
        Some("avx512") => InstructionSet::Avx512,
        _ => return Err(Error::setting("ML_SIMD", name.display(), "baseline, avx2 or avx512")),
    });
    Ok(())
}

fn run(arguments: &Arguments) -> Result<()> {
    limit_instructions()?;
    let threads = arguments.threads.map_or(0, usize::from);
    // The main thread works too, so that a short parallel loop does not wait for a sleeping one.
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global().map_err(
        |cause| Error::new(ErrorKind::Limit, format!("cannot start the threads: {cause}; lower --threads")),
    )?;
    let progress = ProgressDisplay::new();
    let mut context = Context::new().with_seed(arguments.seed).with_memory_limit(memory::limit());
    if let Some(progress) = &progress {
        context = context.with_observer(progress);
    }
    arguments.command.run(&context, Format::new(arguments.json))
}

/// A decoder's panic on a damaged file becomes an error, which is all that the user should see of it.
fn hide_contained_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !ml_core::internal::is_panic_contained() {
            report(panic);
        }
    }));
}

fn main() -> ExitCode {
    hide_contained_panics();
    let outcome = run(&Arguments::parse());
    progress::clear();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::say(Level::Error, terminal::error_text(&error));
            ExitCode::from(if error.kind() == ErrorKind::Setting { 2 } else { 1 })
        }
    }
}
