//! One Parquet file: its columns, and the rows of its row groups.

use std::fmt::Display;
use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use arrow_schema::{DataType, Field, Fields, TimeUnit};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::Type as PhysicalType;
use parquet::file::metadata::{ParquetMetaData, ParquetStatisticsPolicy};
use parquet::file::reader::ChunkReader;
use parquet::schema::types::Type;

use super::pages::{CheckedRowGroup, NO_HEADER, Storage};
use crate::containment::{self, contained};
use crate::read::Limits;
use crate::read::arrow::{Declared, Rows, declared_type};
use crate::read::notes::malformed;
use crate::stored_type::StoredType;
use crate::{Error, Result};

const FORMAT: &str = "Parquet";

fn damaged(cause: impl Display) -> Error {
    // The footer of a file with encrypted columns may be plain.
    if cause.to_string().contains(NO_HEADER) {
        return malformed(format!(
            "the Parquet file is damaged or encrypted ({NO_HEADER}); copy it again, or write it without encryption"
        ));
    }
    containment::damaged(FORMAT, cause)
}

/// A column that a folder's name gives, as `year=2024` does, with its value unless that is missing.
pub(super) type Partition = (String, Option<String>);

/// Its columns are the file's own and then the partitions.
pub(super) struct Part {
    storage: Storage,
    /// Its path within a folder.
    name: Option<String>,
    metadata: Arc<ParquetMetaData>,
    fields: Fields,
    /// The same, with the types that they are decoded to.
    decoded_fields: Fields,
    /// For each field, the first of Parquet's columns that it is stored in.
    first_leaves: Vec<usize>,
    partitions: Vec<Partition>,
}

impl Part {
    pub(super) fn open(
        storage: Storage,
        name: Option<String>,
        mut partitions: Vec<Partition>,
    ) -> Result<Self> {
        let footer =
            contained(FORMAT, || read_footer(&storage)).map_err(|error| located(error, name.as_deref()))?;
        let fields = footer.schema().fields().clone();
        let schema = footer.parquet_schema();
        let decoded_fields = fields.iter().zip(schema.root_schema().get_fields());
        let decoded_fields = decoded_fields.map(|(field, stored)| decoded_field(field, stored)).collect();
        let mut first_leaves = vec![0; fields.len()];
        for leaf in (0..schema.num_columns()).rev() {
            first_leaves[schema.get_column_root_idx(leaf)] = leaf;
        }
        // Polars writes such columns into the files too, with their types.
        partitions.retain(|(name, _)| fields.find(name).is_none());
        Ok(Self {
            storage,
            name,
            metadata: footer.metadata().clone(),
            fields,
            decoded_fields,
            first_leaves,
            partitions,
        })
    }

    /// `error` with the name of the part, if it is one of several.
    pub(super) fn locate(&self, error: Error) -> Error {
        located(error, self.name.as_deref())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let own = self.fields.iter().map(|field| field.name().as_str());
        own.chain(self.partitions.iter().map(|(name, _)| name.as_str()))
    }

    pub(super) fn declared(&self, column: usize) -> Declared {
        let field = self.fields.get(column);
        field.map_or(Declared::Values(StoredType::Undeclared), |field| declared_type(field.data_type()))
    }

    pub(super) fn holds_strings(&self, column: usize) -> bool {
        self.decoded_fields
            .get(column)
            .is_some_and(|field| matches!(field.data_type(), DataType::Dictionary(..)))
    }

    pub(super) fn n_row_groups(&self) -> usize {
        self.metadata.num_row_groups()
    }

    pub(super) fn n_rows(&self, row_group: usize) -> usize {
        self.metadata.row_group(row_group).num_rows() as usize
    }

    /// What the pages of a column that is not nested claim to unpack to.
    pub(super) fn unpacked_bytes(&self, row_group: usize, column: usize) -> u64 {
        let chunks = self.metadata.row_group(row_group).columns();
        let chunk = self.first_leaves.get(column).and_then(|&leaf| chunks.get(leaf));
        chunk.map_or(0, |chunk| chunk.uncompressed_size().max(0) as u64)
    }
}

fn located(error: Error, name: Option<&str>) -> Error {
    match name {
        Some(name) => error.at(name),
        None => error,
    }
}

fn read_footer(storage: &Storage) -> Result<ArrowReaderMetadata> {
    let bytes = storage.open()?;
    if bytes.get_bytes(0, 4).map_err(damaged)? == b"PARE"[..] {
        return Err(Error::unsupported("the Parquet file is encrypted; write a copy without encryption"));
    }
    let options = ArrowReaderOptions::new().with_column_stats_policy(ParquetStatisticsPolicy::SkipAll);
    let footer = ArrowReaderMetadata::load(&bytes, options).map_err(damaged)?;
    let metadata = footer.metadata();
    let add_rows = |sum: u64, n_rows: i64| sum.checked_add(n_rows.try_into().ok()?);
    let n_rows = metadata.row_groups().iter().map(|group| group.num_rows()).try_fold(0, add_rows);
    if n_rows.is_none() || n_rows != metadata.file_metadata().num_rows().try_into().ok() {
        return Err(damaged("its counts of rows disagree"));
    }
    if footer.schema().fields().len() != footer.parquet_schema().root_schema().get_fields().len() {
        return Err(damaged("a column has no values"));
    }
    Ok(footer)
}

/// Strings stay in their dictionary, so that each is hashed once and not in every row.
fn decoded_field(field: &Field, stored: &Type) -> Field {
    let dictionary = |values| DataType::Dictionary(Box::new(DataType::Int32), Box::new(values));
    let plain = match field.data_type() {
        DataType::Dictionary(_, values) => values,
        other => other,
    };
    let data_type = match plain {
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => dictionary(DataType::Utf8),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => dictionary(DataType::Binary),
        // Spark's timestamps. In nanoseconds, years before 1678 or after 2261 would wrap around.
        DataType::Timestamp(_, zone)
            if stored.is_primitive() && stored.get_physical_type() == PhysicalType::INT96 =>
        {
            DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
        }
        other => other.clone(),
    };
    field.clone().with_data_type(data_type)
}

/// Some columns of a row group, a batch of rows at a time.
pub(super) struct RowGroupRows {
    part: Arc<Part>,
    columns: Vec<usize>,
    /// Those that are the file's own, sorted and each once.
    projection: Vec<usize>,
    /// `None` if there are none.
    decoder: Option<ParquetRecordBatchReader>,
    batch_rows: usize,
    n_rows_left: usize,
}

impl RowGroupRows {
    pub(super) fn open(
        part: Arc<Part>,
        row_group: usize,
        columns: &[usize],
        batch_rows: usize,
        limits: Limits,
    ) -> Result<Self> {
        let mut projection: Vec<usize> = columns.iter().copied().filter(|&j| j < part.fields.len()).collect();
        projection.sort_unstable();
        projection.dedup();
        let n_rows = part.n_rows(row_group);
        let batch_rows = batch_rows.min(n_rows);
        let open = || {
            let schema = part.metadata.file_metadata().schema_descr();
            let mask = ProjectionMask::roots(schema, projection.iter().copied());
            let levels =
                parquet_to_arrow_field_levels(schema, mask, Some(&part.decoded_fields)).map_err(damaged)?;
            let pages = CheckedRowGroup::new(part.storage.open()?, &part.metadata, row_group, limits);
            ParquetRecordBatchReader::try_new_with_row_groups(&levels, &pages, batch_rows, None)
                .map_err(damaged)
        };
        let decoder = (!projection.is_empty()).then(|| contained(FORMAT, open)).transpose();
        let decoder = decoder.map_err(|error| part.locate(error))?;
        Ok(Self { part, columns: columns.to_vec(), projection, decoder, batch_rows, n_rows_left: n_rows })
    }

    fn decode(&mut self) -> Result<Rows> {
        let n_rows = self.batch_rows.min(self.n_rows_left);
        let mut decoded = Vec::new();
        if let Some(decoder) = &mut self.decoder {
            let batch =
                decoder.next().transpose().map_err(damaged)?.filter(|batch| batch.num_rows() == n_rows);
            decoded = batch.ok_or_else(|| damaged("a column has another number of rows"))?.columns().to_vec();
        }
        let array = |j: &usize| -> ArrayRef {
            match self.projection.binary_search(j) {
                Ok(position) => decoded[position].clone(),
                Err(_) => {
                    let (_, value) = &self.part.partitions[j - self.part.fields.len()];
                    Arc::new(StringArray::from_iter(std::iter::repeat_n(value.as_deref(), n_rows)))
                }
            }
        };
        self.n_rows_left -= n_rows;
        Ok(Rows { n_rows, arrays: self.columns.iter().map(array).collect() })
    }
}

impl Iterator for RowGroupRows {
    type Item = Result<Rows>;

    fn next(&mut self) -> Option<Result<Rows>> {
        if self.n_rows_left == 0 {
            return None;
        }
        let rows = contained(FORMAT, || self.decode());
        if rows.is_err() {
            self.n_rows_left = 0;
        }
        Some(rows.map_err(|error| self.part.locate(error)))
    }
}
