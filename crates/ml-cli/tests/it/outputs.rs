//! An output never harms another file, and has the format that its name says.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::commands::folder_with;
use crate::json_in;

const TABLE: &str = "x,y\n1,a\n2,a\n3,a\n7,b\n8,b\n9,b\n";

fn folder_with_model() -> TempDir {
    let folder = folder_with(&[("t.csv", TABLE), ("log", "earlier\n")]);
    json_in(folder.path(), "fit t.csv --target y --model tree -o m");
    folder
}

fn shell(folder: &Path, script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).env("ML", env!("CARGO_BIN_EXE_ml")).current_dir(folder);
    shell
}

fn status(folder: &Path, script: &str) -> i32 {
    shell(folder, script).output().unwrap().status.code().unwrap()
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    entries
        .map(|entry| {
            (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap_or_default())
        })
        .collect()
}

/// Whether `bytes` are of the format that `name` promises, if it promises one.
fn keeps_its_promise(name: &str, bytes: &[u8]) -> bool {
    let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap();
    match name.rsplit('.').next().unwrap() {
        "csv" => first_line.contains(&b',') && first_line.is_ascii() && first_line[0] != b'{',
        "tsv" => first_line.contains(&b'\t'),
        "gz" => bytes.starts_with(b"\x1f\x8b"),
        "arff" => bytes.starts_with(b"@relation"),
        "json" => serde_json::from_slice::<serde_json::Value>(bytes).is_ok(),
        "model" => bytes.starts_with(b"\x89MLMODEL"),
        "svg" => bytes.starts_with(b"<svg"),
        "parquet" => bytes.starts_with(b"PAR1") && bytes.ends_with(b"PAR1"),
        "arrow" => bytes.starts_with(b"ARROW1") && bytes.ends_with(b"ARROW1"),
        "jsonl" => serde_json::from_slice::<serde_json::Value>(first_line).is_ok_and(|row| row.is_object()),
        "xlsx" | "png" => false,
        _ => true,
    }
}

const COMMANDS: &[&str] = &[
    "predict m t.csv --proba",
    "predict m - --proba --json < t.csv",
    "convert t.csv",
    "convert t.csv --to arff",
    "fit t.csv --target y --model tree",
    "fit - --target y --model tree < t.csv",
    "plot m t.csv",
];
const NAMES: &[&str] = &[
    "t.csv",
    "./t.csv",
    "link",
    "hard",
    "out",
    "out.csv",
    "out.tsv",
    "out.csv.gz",
    "out.arff",
    "out.json",
    "out.model",
    "out.svg",
    "out.parquet",
    "out.arrow",
    "out.jsonl",
    "out.xlsx",
    "out.png",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_output_is_what_its_name_says_or_is_refused_and_no_other_file_changes(command in select(COMMANDS), name in select(NAMES)) {
        let folder = folder_with_model();
        let folder = folder.path();
        std::os::unix::fs::symlink("t.csv", folder.join("link")).unwrap();
        std::fs::hard_link(folder.join("t.csv"), folder.join("hard")).unwrap();
        let before = contents(folder);
        let code = status(folder, &format!("$ML {command} -o {name}"));
        let mut after = contents(folder);
        if code == 0 {
            prop_assert!(name.starts_with("out") && keeps_its_promise(name, &after.remove(name).unwrap()));
        } else {
            prop_assert!(code == 2 && name != "out");
        }
        prop_assert!(after == before);
    }
}

#[test]
fn outputs_that_would_collide_are_refused_before_any_work() {
    let folder = folder_with_model();
    let before = contents(folder.path());
    for line in [
        "compare t.csv --target y -o same --report ./same",
        "fit t.csv --target y --model tree -o - >> log",
        "fit t.csv --target y --model tree -o /dev/stdout >> log",
        "predict m t.csv >> t.csv",
        "predict m t.csv -o m",
    ] {
        assert_eq!(status(folder.path(), &format!("$ML {line}")), 2, "{line}");
        assert!(contents(folder.path()) == before, "{line}");
    }
}

#[test]
fn descriptors_are_appended_to_and_links_are_followed() {
    let folder = folder_with_model();
    let script = "$ML convert t.csv -o /dev/stdout >> log && $ML convert t.csv -o /dev/fd/3 3>> log \
                  && ln -s later.csv link.csv && $ML convert t.csv -o link.csv && test -L link.csv \
                  && $ML convert t.csv -o t.tsv.gz && $ML convert t.tsv.gz -o back.csv";
    assert_eq!(status(folder.path(), script), 0);
    let files = contents(folder.path());
    assert_eq!(files["log"], format!("earlier\n{TABLE}{TABLE}").as_bytes());
    assert!(files["later.csv"] == TABLE.as_bytes() && files["back.csv"] == TABLE.as_bytes());
}

#[test]
fn a_size_limit_leaves_no_partial_file() {
    let folder = folder_with_model();
    std::fs::write(folder.path().join("long.csv"), format!("x\n{}", "1\n".repeat(50_000))).unwrap();
    let before = contents(folder.path());
    assert_eq!(status(folder.path(), "ulimit -f 8; $ML predict m long.csv -o log"), 1);
    assert!(contents(folder.path()) == before);
}

#[test]
fn a_signal_ends_the_command_as_usual_and_leaves_no_file_unless_it_is_ignored() {
    for (setup, name, number) in [("", "TERM", Some(15)), ("", "INT", Some(2)), ("trap '' HUP;", "HUP", None)]
    {
        let folder = folder_with_model();
        let n_files = || folder.path().read_dir().unwrap().count();
        // A test that is run in the background inherits an ignored interrupt.
        if shell(folder.path(), &format!("kill -{name} $$")).status().unwrap().success() && number.is_some() {
            continue;
        }
        let mut child = shell(folder.path(), &format!("{setup} exec $ML predict m - -o out"))
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        // The pipe takes this only once the first batch is written, and then stays open.
        let mut rows = child.stdin.take().unwrap();
        rows.write_all(format!("x,z\n{}", "1.000000,2.000000\n".repeat(200_000)).as_bytes()).unwrap();
        assert_eq!((n_files(), status(folder.path(), &format!("kill -{name} {}", child.id()))), (4, 0));
        if number.is_none() {
            drop(rows);
        }
        let ending = child.wait().unwrap();
        assert_eq!(
            (ending.signal(), ending.success(), n_files()),
            (number, number.is_none(), 3 + usize::from(number.is_none()))
        );
    }
}
