//! Copying a table out of Arrow's C stream interface.
//!
//! Only the flat types of a table are read. Each buffer is copied and then validated by `ArrayData::try_new`, so the producer
//! is trusted for what the interface cannot check: that its pointers are valid for the lengths that it states.

#![expect(unsafe_code, reason = "Arrow's C interface")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use arrow_buffer::Buffer;
use arrow_data::{ArrayData, BufferSpec, layout};
use arrow_schema::{DataType, Field, Schema};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::{Batches, batch, format, unreadable};

#[repr(C)]
struct CSchema {
    format: *const c_char,
    name: *const c_char,
    metadata: *const c_char,
    flags: i64,
    n_children: i64,
    children: *const *const CSchema,
    dictionary: *const CSchema,
    release: Option<unsafe extern "C" fn(*mut CSchema)>,
    private_data: *mut c_void,
}

#[repr(C)]
struct CArray {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *const *const u8,
    children: *const *const CArray,
    dictionary: *const CArray,
    release: Option<unsafe extern "C" fn(*mut CArray)>,
    private_data: *mut c_void,
}

#[repr(C)]
struct CStream {
    get_schema: Option<unsafe extern "C" fn(*mut CStream, *mut CSchema) -> c_int>,
    get_next: Option<unsafe extern "C" fn(*mut CStream, *mut CArray) -> c_int>,
    get_last_error: Option<unsafe extern "C" fn(*mut CStream) -> *const c_char>,
    release: Option<unsafe extern "C" fn(*mut CStream)>,
    private_data: *mut c_void,
}

/// The stream stays in its capsule, whose destructor releases it.
pub(super) fn read(capsule: &Bound<'_, PyCapsule>) -> PyResult<Batches> {
    let stream: *mut CStream = capsule.pointer_checked(Some(c"arrow_array_stream"))?.as_ptr().cast();
    // SAFETY: a capsule of that name holds a stream, and the caller keeps it alive.
    let functions = unsafe { ((*stream).get_schema, (*stream).get_next, (*stream).release) };
    let (Some(get_schema), Some(get_next), Some(_)) = functions else {
        return Err(malformed("it was read already"));
    };
    // SAFETY: the stream is not released, and all zeros are a released schema.
    let root = unsafe { fetch(stream, get_schema) }?;
    if text(&root.format) != "+s" {
        return Err(PyValueError::new_err("X is one column, not a table. Reshape your data with `to_frame`"));
    }
    let fields = root.children().map(|child| Field::new(text(&child.name), child.data_type(), true));
    let schema = Arc::new(Schema::new(Vec::from_iter(fields)));
    let mut batches = Vec::new();
    loop {
        // SAFETY: as for the schema.
        let rows = unsafe { fetch(stream, get_next) }?;
        if rows.release.is_none() {
            return Ok(Batches { schema, batches });
        }
        if rows.n_children != root.n_children {
            return Err(malformed("a batch has other columns than the schema"));
        }
        let (offset, n_rows) = (count(rows.offset)?, count(rows.length)?);
        let mut columns = Vec::new();
        for (array, child) in rows.children().zip(root.children()) {
            let column = array.copied(child)?;
            if column.len() < offset + n_rows {
                return Err(malformed("a column is shorter than its batch"));
            }
            columns.push(column.slice(offset, n_rows));
        }
        batches.push(batch(&schema, n_rows, columns)?);
    }
}

/// What `get` writes.
///
/// # Safety
/// `get` is a function of the live `stream`, and all zeros are a valid `T`.
unsafe fn fetch<T>(
    stream: *mut CStream,
    get: unsafe extern "C" fn(*mut CStream, *mut T) -> c_int,
) -> PyResult<T> {
    let mut out = MaybeUninit::zeroed();
    // SAFETY: by the contract above. The text of an error lives until the next call on the stream.
    unsafe {
        if get(stream, out.as_mut_ptr()) == 0 {
            return Ok(out.assume_init());
        }
        let cause = (*stream).get_last_error.map(|last_error| text(&last_error(stream)));
        Err(malformed(&cause.unwrap_or_default()))
    }
}

/// A string of the producer's, which may be absent.
fn text(pointer: &*const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: this module passes only the strings of a live schema or stream, which end in a zero byte.
    unsafe { CStr::from_ptr(*pointer) }.to_string_lossy().into_owned()
}

fn count(value: i64) -> PyResult<usize> {
    usize::try_from(value).map_err(|_| malformed("a length is negative"))
}

fn malformed(cause: &str) -> PyErr {
    PyValueError::new_err(format!("the Arrow stream cannot be read: {cause}"))
}

impl CSchema {
    fn children(&self) -> impl Iterator<Item = &Self> {
        // SAFETY: a live schema has `n_children` children, which live as long as it does.
        (0..self.n_children).map(|k| unsafe { &**self.children.add(k as usize) })
    }

    fn dictionary(&self) -> Option<&Self> {
        // SAFETY: it is null, or lives as long as its parent.
        unsafe { self.dictionary.as_ref() }
    }

    fn data_type(&self) -> DataType {
        let own = format::data_type(&text(&self.format));
        match self.dictionary() {
            Some(values) => DataType::Dictionary(Box::new(own), Box::new(values.data_type())),
            None => own,
        }
    }
}

impl CArray {
    fn children(&self) -> impl Iterator<Item = &Self> {
        // SAFETY: a live array has `n_children` children, which live as long as it does.
        (0..self.n_children).map(|k| unsafe { &**self.children.add(k as usize) })
    }

    /// The first `n_bytes` of buffer `index`, which the array's type and length say that it has. `None` if it is absent.
    fn buffer(&self, index: usize, n_bytes: usize) -> Option<Buffer> {
        if index as i64 >= self.n_buffers {
            return None;
        }
        // SAFETY: a live array has `n_buffers` pointers.
        let start = unsafe { *self.buffers.add(index) };
        // SAFETY: the interface gives each buffer the size that `copied` computes.
        (!start.is_null()).then(|| Buffer::from(unsafe { std::slice::from_raw_parts(start, n_bytes) }))
    }

    /// As [`buffer`](Self::buffer). An empty one may be absent, and validation refuses any other.
    fn values(&self, index: usize, n_bytes: usize) -> Buffer {
        self.buffer(index, n_bytes).unwrap_or_else(|| Buffer::from(&[0_u8; 0][..]))
    }

    fn copied(&self, schema: &CSchema) -> PyResult<ArrayData> {
        let (offset, length) = (count(self.offset)?, count(self.length)?);
        let data_type = schema.data_type();
        if length == 0 {
            return Ok(ArrayData::new_empty(&data_type));
        }
        if format::flat_type(&text(&schema.format)).is_none_or(|flat| flat == DataType::Null) {
            return Ok(ArrayData::new_null(&data_type, length));
        }
        let end = offset + length;
        let layout = layout(&data_type);
        let n_offsets = usize::from(layout.buffers.contains(&BufferSpec::VariableWidth));
        let mut buffers: Vec<Buffer> = Vec::new();
        // Buffer 0 is the validity bitmap.
        for (index, spec) in (1..).zip(&layout.buffers) {
            let n_bytes = match spec {
                BufferSpec::FixedWidth { byte_width, .. } => (end + n_offsets) * byte_width,
                BufferSpec::VariableWidth => count(last_offset(&buffers[0], &data_type))?,
                BufferSpec::BitMap => end.div_ceil(8),
                BufferSpec::AlwaysNull => 0,
            };
            buffers.push(self.values(index, n_bytes));
        }
        if layout.variadic {
            // The views are followed by the buffers of text, and then by a list of their sizes.
            let n_texts = count(self.n_buffers - 3)?;
            let sizes = self.values(2 + n_texts, n_texts * size_of::<i64>());
            for (index, &size) in (2..).zip(sizes.typed_data::<i64>()) {
                buffers.push(self.values(index, count(size)?));
            }
        }
        // SAFETY: it is null, or lives as long as its parent.
        let dictionary = unsafe { self.dictionary.as_ref() }.zip(schema.dictionary());
        let dictionary = dictionary.map(|(array, schema)| array.copied(schema)).transpose()?;
        let validity = if self.null_count == 0 { None } else { self.buffer(0, end.div_ceil(8)) };
        ArrayData::try_new(data_type, length, validity, offset, buffers, Vec::from_iter(dictionary))
            .map_err(unreadable)
    }
}

/// The size of the text that `offsets` point into.
fn last_offset(offsets: &Buffer, data_type: &DataType) -> i64 {
    if matches!(data_type, DataType::LargeUtf8 | DataType::LargeBinary) {
        offsets.typed_data::<i64>().last().copied().unwrap_or(0)
    } else {
        offsets.typed_data::<i32>().last().copied().unwrap_or(0).into()
    }
}

impl Drop for CSchema {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: only a root is ever owned, and it is released once.
            unsafe { release(self) }
        }
    }
}

impl Drop for CArray {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: only a root is ever owned, and it is released once.
            unsafe { release(self) }
        }
    }
}
