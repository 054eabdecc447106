//! Finding the parts of a table that Spark, Dask, DuckDB or Polars wrote as a folder.

use std::io::Read;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::pages::Storage;
use super::part::{Part, Partition};
use crate::read::source::open_file;
use crate::text::{counted, quoted};
use crate::{Error, ErrorKind, Result};

/// What Hive and its heirs name the folder of missing values. DuckDB writes the second.
const MISSING_PARTITIONS: [&str; 2] = ["__HIVE_DEFAULT_PARTITION__", "NULL"];
/// Their logs say which files are the table, and the others are old versions of it.
const TRANSACTION_LOGS: [(&str, &str); 3] =
    [("_delta_log", "Delta Lake"), (".hoodie", "Hudi"), ("metadata/version-hint.text", "Iceberg")];

/// The parts in the order of their names, and a note on any other files.
pub(super) fn parts(folder: &Path) -> Result<(Vec<Part>, Option<String>)> {
    if let Some((_, system)) = TRANSACTION_LOGS.iter().find(|(log, _)| folder.join(log).exists()) {
        return Err(Error::unsupported(format!(
            "this is a {system} table, whose folder holds deleted rows too; export it as Parquet"
        )));
    }
    let mut files = Vec::new();
    list_files(folder, &mut files)?;
    let name = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    let mut paths = Vec::new();
    let mut others = Vec::new();
    for path in files {
        if is_part(&path)? { paths.push(path) } else { others.push(name(&path)) }
    }
    if paths.is_empty() {
        return Err(Error::new(ErrorKind::Io, "this is a folder without Parquet files; name a file"));
    }
    let open = |path: &PathBuf| {
        let partitions = partitions(path.strip_prefix(folder).unwrap_or(path));
        Part::open(Storage::File(path.as_path().into()), Some(name(path)), partitions)
    };
    let parts: Vec<Result<Part>> = paths.par_iter().map(open).collect();
    let note = others.first().map(|first| {
        format!(
            "left out {} of another format than Parquet, the first {}",
            counted(others.len(), "file"),
            quoted(first)
        )
    });
    Ok((parts.into_iter().collect::<Result<_>>()?, note))
}

/// Names that begin with `_` or `.` are the writers' own, such as `_SUCCESS`. Links to folders are not followed.
fn list_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let failed = |cause| Error::io("read", folder, &cause);
    let mut entries = folder.read_dir().map_err(failed)?.collect::<Result<Vec<_>, _>>().map_err(failed)?;
    entries
        .sort_by_cached_key(|entry| (natural_key(&entry.file_name().to_string_lossy()), entry.file_name()));
    for entry in entries {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if name.starts_with('.') || (name.starts_with('_') && !name.contains('=')) {
            continue;
        }
        if entry.file_type().map_err(failed)?.is_dir() {
            list_files(&entry.path(), files)?;
        } else {
            files.push(entry.path());
        }
    }
    Ok(())
}

/// Puts `part.2` before `part.10`: each run of digits comes with its length.
fn natural_key(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec())).collect()
}

/// By its name too, so that a part that was cut to nothing is an error and not left out.
fn is_part(path: &Path) -> Result<bool> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("parquet")) {
        return Ok(true);
    }
    let mut mark = [0; 4];
    Ok(path.is_file() && open_file(path)?.read_exact(&mut mark).is_ok() && matches!(&mark, b"PAR1" | b"PARE"))
}

fn partitions(path: &Path) -> Vec<Partition> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let partition = |folder: &std::ffi::OsStr| {
        let (name, value) = folder.to_str()?.split_once('=')?;
        Some((decoded(name), (!MISSING_PARTITIONS.contains(&value)).then(|| decoded(value))))
    };
    path.parent().into_iter().flatten().filter_map(partition).collect()
}
