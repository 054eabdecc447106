//! Parquet, Arrow, JSON Lines and workbooks in and out of the command, and rows from a pipe.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use ml_core::Table;

use crate::{json_in, ml_in};

const TYPED: [&str; 3] = ["parquet", "arrow", "jsonl"];
const ORDERS: &str = "id,x,day,y\n9007199254740993,1.5,2024-01-01,0\n2,2.5,2024-01-02,0\n3,,2024-01-03,0\n\
                      4,7.5,2024-02-01,1\n5,8.5,2024-02-02,1\n6,9.5,2024-02-03,1\n";

#[track_caller]
fn stdout(folder: &Path, line: &str) -> String {
    let run = ml_in(folder, line);
    assert_eq!(run.status, 0, "{line}: {}", run.stderr);
    run.stdout
}

fn folder_with_model() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("t.csv"), ORDERS).unwrap();
    json_in(folder.path(), "fit t.csv --target y --drop id --drop day --model tree -o m");
    folder
}

#[test]
fn a_model_of_any_format_gives_the_same_answers_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let formats = ["csv", "parquet", "arrow", "jsonl"];
    for format in formats {
        stdout(folder, &format!("convert {{data}}/penguins.csv -o t.{format}"));
        json_in(folder, &format!("fit t.{format} --target species --model logistic -o {format}.model"));
    }
    let expected = stdout(folder, "predict csv.model {data}/penguins.csv --proba");
    for model in formats {
        for data in formats {
            assert!(
                stdout(folder, &format!("predict {model}.model t.{data} --proba")) == expected,
                "{model}, {data}"
            );
        }
    }
}

#[test]
fn every_output_of_rows_takes_the_typed_formats() {
    let folder = folder_with_model();
    let folder = folder.path();
    json_in(folder, "fit t.csv --target y --drop id --drop day --model naive-bayes -o bayes");
    for command in [
        "predict m t.csv --proba --keep id -o",
        "convert t.csv -o",
        "sample bayes -o",
        "cv t.csv --target y --drop id --drop day --model tree --folds 2 --predictions",
    ] {
        stdout(folder, &format!("{command} out.csv"));
        let expected = fs::read_to_string(folder.join("out.csv")).unwrap();
        for format in TYPED {
            stdout(folder, &format!("{command} out.{format}"));
            assert_eq!(stdout(folder, &format!("convert out.{format}")), expected, "{command} {format}");
        }
        assert_eq!(ml_in(folder, &format!("{command} out.parquet.gz")).status, 2);
    }
}

#[test]
fn answers_and_kept_columns_have_their_types() {
    let folder = folder_with_model();
    let folder = folder.path();
    fs::write(folder.join("new.jsonl"), "{\"id\":9007199254740993,\"x\":9,\"tags\":[]}\n").unwrap();
    let answer = "{\"id\":9007199254740993,\"prediction\":1,\"p_0\":0.0,\"p_1\":1.0}\n";
    assert_eq!(stdout(folder, "predict m new.jsonl --keep id --proba --to jsonl"), answer);
    stdout(folder, "predict m new.jsonl --keep id --proba -o out.parquet");
    let batch = Table::read(folder.join("out.parquet")).unwrap().to_record_batch().unwrap();
    let types: Vec<String> = batch.columns().iter().map(|array| array.data_type().to_string()).collect();
    assert_eq!(types, ["Int64", "Int64", "Float64", "Float64"]);
    assert!(ml_in(folder, "describe new.jsonl").stderr.contains("leave it out with `--drop`"));
    assert!(ml_in(folder, "describe t.csv --sheet 1").stderr.contains("leave out `--sheet`"));
}

#[test]
fn a_damaged_file_is_one_line_of_error_and_leaves_no_output() {
    let folder = folder_with_model();
    let folder = folder.path();
    stdout(folder, "convert t.csv -o t.parquet");
    let whole = fs::read(folder.join("t.parquet")).unwrap();
    let mut n_refused = 0;
    for at in (0..whole.len()).step_by(23) {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        fs::write(folder.join("bad"), bytes).unwrap();
        let run = ml_in(folder, &format!("predict m bad -o {at}.arrow"));
        assert!(run.status <= 1 && !run.stderr.contains("panicked"), "{at}: {}", run.stderr);
        assert_eq!(folder.join(format!("{at}.arrow")).exists(), run.status == 0);
        n_refused += run.status;
    }
    assert!(n_refused > 0);
}

/// A command that waited for more rows would never end this test.
#[test]
fn rows_on_an_open_pipe_are_answered_one_by_one() {
    let folder = folder_with_model();
    let csv = [("id,x\na,1\n", "id,prediction\na,0\n"), ("b,9\n", "b,1\n"), ("c,2\n", "c,0\n")];
    let lines = [
        ("{\"id\":7,\"x\":1}\n", "{\"id\":7,\"prediction\":0}\n"),
        ("{\"x\":9,\"id\":\"b\"}\n", "{\"id\":\"b\",\"prediction\":1}\n"),
        ("{\"x\":2}\n", "{\"id\":null,\"prediction\":0}\n"),
    ];
    for (format, exchanges) in [("csv", csv), ("jsonl", lines)] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ml"));
        command.args(["predict", "m", "-", "--keep", "id", "--to", format]).current_dir(folder.path());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut rows = child.stdin.take().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        for (row, answer) in exchanges {
            rows.write_all(row.as_bytes()).unwrap();
            for line in answer.lines() {
                assert_eq!(answers.next().unwrap().unwrap(), line);
            }
        }
        drop(rows);
        assert!(child.wait().unwrap().success() && answers.next().is_none());
    }
}
