//! Tests of Parquet, Arrow, JSON Lines and Excel. `cargo xtask reference formats` writes the files in `data/written`.

mod arriving;
mod damage;
mod json_lines;
mod models;
mod workbooks;
mod writers;
mod writing;

use std::path::{Path, PathBuf};

use ml_data::read::Reader;
use ml_data::write::{Arrow, JsonLines, Parquet, cell_text};
use ml_data::{Features, Result, Table};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/written").join(name)
}

fn read(reader: &Reader, name: &str) -> Table {
    reader.read(path(name)).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, words: &str) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

/// Each column as `name=cell cell`, with words in brackets and missing values as `_`.
fn shown(x: &Features) -> Vec<String> {
    let column = |j| {
        let column = x.schema().column(j);
        let cell = |&value: &f64| match cell_text(&column, value) {
            None => "_".to_owned(),
            Some(text) if column.dictionary().is_some() => format!("[{text}]"),
            Some(text) => text.into_owned(),
        };
        format!("{}={}", column.name(), x.column(j).iter().map(cell).collect::<Vec<_>>().join(" "))
    };
    (0..x.n_columns()).map(column).collect()
}

/// The bits of each column's values, with one NaN for all.
fn bits(x: &Features) -> Vec<Vec<u64>> {
    let bits = |value: &f64| if value.is_nan() { u64::MAX } else { value.to_bits() };
    (0..x.n_columns()).map(|j| x.column(j).iter().map(bits).collect()).collect()
}

/// `table` as Parquet, Arrow and JSON Lines.
fn written(table: &Table) -> [Vec<u8>; 3] {
    let mut lines = Vec::new();
    JsonLines::new().write(table, &mut lines).unwrap();
    let parquet = Parquet::new(table, Vec::new()).unwrap().finish().unwrap();
    [parquet, Arrow::new(table, Vec::new()).unwrap().finish().unwrap(), lines]
}
