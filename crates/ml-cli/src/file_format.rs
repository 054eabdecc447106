//! The format that a file's name promises.

use std::fmt;
use std::path::Path;

use clap::ValueEnum;
use ml_core::Result;

use crate::output::usage;

/// What the command can write.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum FileFormat {
    Csv,
    Tsv,
    Parquet,
    Arrow,
    Jsonl,
    Arff,
    Libsvm,
    #[value(skip)]
    Json,
    #[value(skip)]
    Model,
    #[value(skip)]
    Html,
    #[value(skip)]
    Svg,
    Onnx,
}

const OWN_EXTENSIONS: &[(&str, FileFormat)] = &[
    ("csv", FileFormat::Csv),
    ("tsv", FileFormat::Tsv),
    ("tab", FileFormat::Tsv),
    ("parquet", FileFormat::Parquet),
    ("pq", FileFormat::Parquet),
    ("arrow", FileFormat::Arrow),
    ("feather", FileFormat::Arrow),
    ("ipc", FileFormat::Arrow),
    ("jsonl", FileFormat::Jsonl),
    ("ndjson", FileFormat::Jsonl),
    ("arff", FileFormat::Arff),
    ("libsvm", FileFormat::Libsvm),
    ("svm", FileFormat::Libsvm),
    ("svmlight", FileFormat::Libsvm),
    ("json", FileFormat::Json),
    ("model", FileFormat::Model),
    ("html", FileFormat::Html),
    ("htm", FileFormat::Html),
    ("svg", FileFormat::Svg),
    ("onnx", FileFormat::Onnx),
];

/// Formats that other programs would expect under these extensions. Any other, such as `txt`, promises nothing.
const FOREIGN_EXTENSIONS: &str = "arrows orc avro xlsx xls xlsm ods xml yaml yml npy npz \
    h5 hdf5 rds rdata sav dta sqlite db pkl pickle joblib pmml pdf png jpg jpeg gif webp docx zip bz2 xz zst lz4 7z tar tgz";

impl fmt::Display for FileFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Csv => "CSV",
            Self::Tsv => "TSV",
            Self::Parquet => "Parquet",
            Self::Arrow => "Arrow",
            Self::Jsonl => "JSON Lines",
            Self::Arff => "ARFF",
            Self::Libsvm => "LIBSVM",
            Self::Json => "JSON",
            Self::Model => "a model",
            Self::Html => "HTML",
            Self::Svg => "SVG",
            Self::Onnx => "ONNX",
        })
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn is_gzipped(path: &Path) -> bool {
    extension(path) == "gz"
}

impl FileFormat {
    /// Those that take rows a batch at a time, through [`write_tables`](crate::sink::write_tables).
    pub(crate) const ROWS: &[Self] = &[Self::Csv, Self::Tsv, Self::Parquet, Self::Arrow, Self::Jsonl];

    pub(crate) fn is_binary(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow)
    }

    /// The character between the cells of delimited text.
    pub(crate) fn separator(self) -> char {
        if self == Self::Tsv { '\t' } else { ',' }
    }

    /// The one of the `possible` formats that `path` names, or the first if it names none at all.
    pub(crate) fn of(path: Option<&Path>, possible: &[Self]) -> Result<Self> {
        let Some(path) = path else { return Ok(possible[0]) };
        let format = Self::named_by(path, possible)?;
        if format.is_binary() && is_gzipped(path) {
            return Err(usage(format!(
                "no program reads {format} through gzip; take .gz off {}",
                path.display()
            )));
        }
        Ok(format)
    }

    fn named_by(path: &Path, possible: &[Self]) -> Result<Self> {
        // A model file is not read through gzip.
        let is_compressed = is_gzipped(path) && possible != [Self::Model];
        let named = if is_compressed { extension(&path.with_extension("")) } else { extension(path) };
        let is_foreign =
            named == "gz" || FOREIGN_EXTENSIONS.split_whitespace().any(|foreign| foreign == named);
        match OWN_EXTENSIONS.iter().find(|(extension, _)| *extension == named) {
            Some((_, format)) if possible.contains(format) => return Ok(*format),
            None if !is_foreign => return Ok(possible[0]),
            _ => {}
        }
        let formats: Vec<String> = possible.iter().map(Self::to_string).collect();
        let endings: Vec<String> = possible.iter().filter_map(|format| format.usual_ending()).collect();
        Err(usage(format!(
            "{} is named as a .{named} file, but would hold {}; end the name in {}",
            path.display(),
            formats.join(" or "),
            endings.join(" or ")
        )))
    }

    fn usual_ending(self) -> Option<String> {
        OWN_EXTENSIONS
            .iter()
            .find(|(_, format)| *format == self)
            .map(|(extension, _)| format!(".{extension}"))
    }
}
