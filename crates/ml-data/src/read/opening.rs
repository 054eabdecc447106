//! The calls that read a file, whole or in batches.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::source::{Input, Seekable};
use super::{Batches, Reader, formats};
use crate::{Error, Result, Table};

impl Reader {
    /// Reads the file at `path`, or a folder of Parquet files as one table.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let failed = |cause| Error::io("read", path, &cause);
        let metadata = std::fs::metadata(path).map_err(failed)?;
        let table = if metadata.is_dir() {
            formats::open_folder(path, self).and_then(|source| source.read_all())
        } else if metadata.is_file() {
            self.read_all(Seekable::File(path.into()))
        } else {
            // A pipe cannot be read twice, which a column of both numbers and words needs.
            self.read_bytes(&std::fs::read(path).map_err(failed)?)
        };
        table.map_err(|e| e.at(path.display()))
    }

    /// Reads the contents of a file.
    pub fn read_bytes(&self, bytes: &[u8]) -> Result<Table> {
        self.read_all(Seekable::Memory(bytes))
    }

    /// Reads `source` a piece at a time, so that memory does not grow with its length.
    ///
    /// Each batch has its own list of categories, which a model matches by text. Without
    /// [`for_model`](Self::for_model), the first batch decides the kinds, and each LIBSVM batch has its own width.
    /// A last row that sums the others is not looked for.
    ///
    /// Parquet files, Arrow files other than streams, and workbooks are read from their end, so their bytes are held in memory.
    /// [`read_batches`](Self::read_batches) avoids that.
    ///
    /// ```
    /// let text = format!("x,y\n{}", "1.5,2.5\n".repeat(500_000));
    /// let batches = ml_data::read::Reader::new().batches(text.as_bytes())?;
    /// let sizes = batches.map(|batch| Ok(batch?.n_rows())).collect::<ml_data::Result<Vec<_>>>()?;
    /// assert_eq!((sizes.len(), sizes.iter().sum()), (2, 500_000));
    /// # Ok::<(), ml_data::Error>(())
    /// ```
    pub fn batches<'a>(&self, source: impl Read + 'a) -> Result<Batches<'a>> {
        formats::open(Input::stream(source), self).map(Batches::new)
    }

    /// As [`batches`](Self::batches), for a pipe or socket that stays open. When `source` has no more for now, the rows that
    /// have come are a batch, so that they can be answered before the next are sent. A thread waits on `source` until it ends.
    pub fn batches_as_they_arrive(&self, source: impl Read + Send + 'static) -> Result<Batches<'static>> {
        formats::open(Input::arriving(source)?, self).map(Batches::new)
    }

    /// As [`batches`](Self::batches), for the file or the folder of Parquet files at `path`. The rows of a named pipe come
    /// [as they arrive](Self::batches_as_they_arrive).
    pub fn read_batches(&self, path: impl AsRef<Path>) -> Result<Batches<'static>> {
        let path = path.as_ref();
        let failed = |cause| Error::io("read", path, &cause);
        let metadata = std::fs::metadata(path).map_err(failed)?;
        let source = if metadata.is_dir() {
            formats::open_folder(path, self)
        } else if metadata.is_file() {
            formats::open(Input::open(Seekable::File(path.into()))?.in_batches(), self)
        } else {
            formats::open(Input::arriving(File::open(path).map_err(failed)?)?, self)
        };
        source.map(Batches::new).map_err(|e| e.at(path.display()))
    }

    fn read_all(&self, seekable: Seekable) -> Result<Table> {
        formats::open(Input::open(seekable)?, self)?.read_all()
    }
}

impl Table {
    /// Reads a file of any [`Format`](super::Format). [`Reader`] has the settings.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Reader::new().read(path)
    }
}
