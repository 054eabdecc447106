//! Files that are cut, damaged, encrypted or too large.

use std::fs;

use ml_data::ErrorKind;
use ml_data::read::{Limits, Reader};

use crate::{assert_refused, bits, path, read};

const BINARY_FILES: [&str; 8] = [
    "pandas.parquet",
    "polars.parquet",
    "duckdb.parquet",
    "pyarrow-groups.parquet",
    "pandas.arrow",
    "polars.arrow",
    "polars.arrows",
    "openpyxl.xlsx",
];

#[test]
fn a_cut_file_is_an_error() {
    for name in BINARY_FILES {
        let bytes = fs::read(path(name)).unwrap();
        // A stream may end between its messages, which are multiples of 8 long.
        for length in (9..bytes.len()).step_by(56) {
            assert_refused(Reader::new().read_bytes(&bytes[..length]), "damaged or cut short");
        }
    }
}

/// Most of these files have no checksums, so a changed bit may be a changed value.
#[test]
fn a_flipped_bit_is_never_a_panic_or_more_rows() {
    let reader = Reader::new().limits(Limits::new().decompressed_bytes(1 << 24));
    for name in BINARY_FILES {
        let whole = read(&reader, name);
        let mut bytes = fs::read(path(name)).unwrap();
        let mut n_refused = 0;
        for at in (0..bytes.len()).step_by(11) {
            bytes[at] ^= 1 << (at % 8);
            match reader.read_bytes(&bytes) {
                Ok(table) if name.ends_with("xlsx") => {
                    assert_eq!(bits(table.features()), bits(whole.features()))
                }
                Ok(table) => assert!(table.n_rows() <= whole.n_rows() || at < 8, "{name} at {at}"),
                Err(_) => n_refused += 1,
            }
            bytes[at] ^= 1 << (at % 8);
        }
        assert!(n_refused > bytes.len() / 100, "{name}: {n_refused}");
    }
}

#[test]
fn only_the_columns_in_use_are_decoded() {
    let mut bytes = fs::read(path("polars.parquet")).unwrap();
    bytes[8..60].fill(0xff);
    assert_refused(Reader::new().read_bytes(&bytes), "the Parquet file is damaged");
    assert_eq!(Reader::new().skip("id").read_bytes(&bytes).unwrap().n_rows(), 6);
}

#[test]
fn a_page_may_not_claim_more_than_its_column() {
    let mut bytes = fs::read(path("polars.parquet")).unwrap();
    // The second field of the first page's header becomes 2³¹ - 1.
    bytes[7..12].copy_from_slice(b"\xfe\xff\xff\xff\x0f");
    assert_refused(Reader::new().read_bytes(&bytes), "a page claims 2147483647 bytes");
}

#[test]
fn an_encrypted_file_is_named() {
    let mut bytes = fs::read(path("polars.parquet")).unwrap();
    let length = bytes.len();
    bytes[3] = b'E';
    bytes[length - 1] = b'E';
    assert_refused(Reader::new().read_bytes(&bytes), "is encrypted");
}

#[test]
fn limits_hold_in_every_format() {
    let kind = |limits, name| Reader::new().limits(limits).read(path(name)).unwrap_err().kind();
    for name in BINARY_FILES.into_iter().chain(["spark-folder", "polars.jsonl"]) {
        for limits in
            [Limits::new().columns(8), Limits::new().cell_bytes(30), Limits::new().decompressed_bytes(400)]
        {
            assert_eq!(kind(limits, name), ErrorKind::Limit, "{name}");
        }
    }
    // 20 million rows in under a kilobyte, which batches can take.
    let reader = Reader::new().limits(Limits::new().decompressed_bytes(100 << 20));
    assert_refused(reader.read(path("pyarrow-zeros.parquet")), "`Limits::decompressed_bytes`");
    let first = reader.read_batches(path("pyarrow-zeros.parquet")).unwrap().next().unwrap().unwrap();
    assert_eq!(first.n_rows(), 1 << 18);
}
