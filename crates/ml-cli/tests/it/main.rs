//! Tests of the `ml` command, run as a user runs it.

mod auto;
mod believable;
mod commands;
mod errors;
mod explain;
mod export;
mod files;
mod format_1;
mod formats;
mod glm;
mod instruction_sets;
mod library;
#[cfg(target_os = "linux")]
mod memory;
mod new_rows;
#[cfg(unix)]
mod outputs;
mod pictures;
mod real_data;
mod released;
mod report;
mod rows_out;
mod tune;

use std::process::Command;

use serde_json::Value;

/// What one run of the command left behind.
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

/// Runs `ml` with the words of `line` in `folder`. `{data}` stands for the bundled data and `{real}` for `$ML_DATA`.
fn ml_in(folder: &std::path::Path, line: &str) -> Run {
    let real = std::env::var("ML_DATA").unwrap_or_default();
    let bundled = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");
    let words = line.split_whitespace().map(|word| word.replace("{data}", bundled).replace("{real}", &real));
    let output = Command::new(env!("CARGO_BIN_EXE_ml")).args(words).current_dir(folder).output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap().replace(bundled, "{data}");
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// The JSON of a run that must succeed.
fn json_in(folder: &std::path::Path, line: &str) -> Value {
    let run = ml_in(folder, &format!("{line} --json"));
    assert_eq!(run.status, 0, "{line}: {}", run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}
