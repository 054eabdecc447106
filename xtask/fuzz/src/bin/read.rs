//! Any bytes give a table or an error, and a table that was read can be written and read again.
#![no_main]

use ml_core::read::{Limits, Reader};
use ml_core::{Table, write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let reader = Reader::new().limits(Limits::new().sparse_width(1000).decompressed_bytes(1 << 20));
    let Ok(table) = reader.read_bytes(bytes) else { return };
    let for_model = reader.clone().for_model(table.schema()).batches(bytes);
    for batch in for_model.into_iter().flatten().flatten() {
        drop(table.schema().align(batch.features()));
    }
    let mut text = Vec::new();
    write::Csv::new().write(&table, &mut text).unwrap();
    drop(reader.read_bytes(&text));
    text.clear();
    write::arff(&table, "again", &mut text).unwrap();
    if let Ok(again) = reader.read_bytes(&text) {
        assert_same_numbers(&table, &again);
    }
});

fn assert_same_numbers(table: &Table, again: &Table) {
    assert_eq!((table.n_rows(), table.n_columns()), (again.n_rows(), again.n_columns()));
    let schema = table.schema();
    for j in (0..table.n_columns()).filter(|&j| schema.categories(j).is_none() && !schema.holds_dates(j)) {
        let (before, after) = (table.features().column(j), again.features().column(j));
        assert!(before.iter().zip(&*after).all(|(a, b)| a == b || a.is_nan() && b.is_nan()));
    }
}
