//! A table that is still to be read.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use ml_core::read::Reader;
use ml_core::{Error, Result, Table};

use super::front_end::FrontEnd;
use super::note::Note;
use crate::preparation::dense_if_small;

enum Content {
    Path(PathBuf),
    Stream(Box<dyn Read>),
    Pipe(Box<dyn Read + Send>),
}

/// A file or stream, and how to read it. Its name is in every note and error.
pub struct DataFile {
    name: String,
    content: Content,
    reader: Reader,
}

impl DataFile {
    /// The file at `path`, in any [format](ml_core::read::Format), or a folder of Parquet files.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self {
            name: path.display().to_string(),
            content: Content::Path(path.to_owned()),
            reader: Reader::new(),
        }
    }

    /// The contents of such a file. Nothing is taken from `stream` until the rows are needed.
    pub fn stream(name: &str, stream: impl Read + 'static) -> Self {
        Self { name: name.to_owned(), content: Content::Stream(Box::new(stream)), reader: Reader::new() }
    }

    /// As [`stream`](Self::stream), for one that stays open: its [`batches`](Self::batches) come
    /// [as the rows arrive](Reader::batches_as_they_arrive).
    pub fn pipe(name: &str, pipe: impl Read + Send + 'static) -> Self {
        Self { name: name.to_owned(), content: Content::Pipe(Box::new(pipe)), reader: Reader::new() }
    }

    /// Changes the settings of the reader, such as its separator or encoding. May be repeated.
    #[must_use]
    pub fn configure(self, change: impl FnOnce(Reader) -> Reader) -> Self {
        Self { reader: change(self.reader), ..self }
    }

    /// The path, or the name of the stream.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The table as a workflow sees it: a small sparse one is made dense, so that every learner and step takes it.
    pub fn read(self, front_end: &dyn FrontEnd) -> Result<Table> {
        dense_if_small(self.read_as_stored(front_end)?)
    }

    /// As [`read`](Self::read), leaving a sparse table sparse.
    pub fn read_as_stored(self, front_end: &dyn FrontEnd) -> Result<Table> {
        let name = self.name.clone();
        let table = self.load()?;
        show_notes(&name, &table, front_end);
        Ok(table)
    }

    /// As [`read`](Self::read), [a piece at a time](Reader::batches).
    pub fn batches(self, front_end: &dyn FrontEnd) -> Result<impl Iterator<Item = Result<Table>>> {
        let Self { name, content, reader } = self;
        let batches = match content {
            Content::Path(path) => reader.read_batches(path)?,
            Content::Stream(stream) => reader.batches(stream).map_err(|error| error.at(&name))?,
            Content::Pipe(pipe) => reader.batches_as_they_arrive(pipe).map_err(|error| error.at(&name))?,
        };
        Ok(batches.map(move |batch| {
            let table = batch.map_err(|error| error.at(&name))?;
            show_notes(&name, &table, front_end);
            dense_if_small(table)
        }))
    }

    pub(super) fn load(self) -> Result<Table> {
        let mut stream: Box<dyn Read> = match self.content {
            Content::Path(path) => return self.reader.read(path),
            Content::Stream(stream) => stream,
            Content::Pipe(pipe) => pipe,
        };
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).map_err(|cause| Error::io("read", self.name.as_ref(), &cause))?;
        self.reader.read_bytes(&bytes).map_err(|error| error.at(&self.name))
    }
}

fn show_notes(name: &str, table: &Table, front_end: &dyn FrontEnd) {
    let notes = Note::of_reading(name, table);
    if !notes.is_empty() {
        front_end.show(&notes);
    }
}

impl fmt::Debug for DataFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DataFile")
            .field("name", &self.name)
            .field("reader", &self.reader)
            .finish_non_exhaustive()
    }
}
