//! What is written reads back, with its types.

use ml_data::arrow_array::cast::AsArray;
use ml_data::arrow_array::types::{Decimal128Type, Int64Type, TimestampNanosecondType, UInt64Type};
use ml_data::read::Reader;
use ml_data::write::{Arrow, JsonLines, Parquet, class_column, integer_column, with_narrowest_types};
use ml_data::{Classes, Features, Label, Schema, Table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{bits, read, shown, written};

fn types(table: &Table) -> String {
    let batch = table.to_record_batch().unwrap();
    batch.columns().iter().map(|array| array.data_type().to_string()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_reads_back(table: &Table) {
    let again = written(table).map(|bytes| Reader::new().read_bytes(&bytes).unwrap());
    for again in again.iter().chain([&Table::from_record_batch(&table.to_record_batch().unwrap()).unwrap()]) {
        assert_eq!(again.schema(), table.schema());
        assert!(bits(again.features()) == bits(table.features()));
    }
}

#[test]
fn every_kind_reads_back() {
    let table = read(&Reader::new(), "polars.csv");
    assert_eq!(types(&table), "Utf8 Float64 Float64 Float64 Utf8 Utf8 Date32 Timestamp(µs) Float64");
    assert_reads_back(&table);
    let narrow = with_narrowest_types(table).unwrap();
    assert_eq!(types(&narrow), "Utf8 Int64 Float64 Float64 Boolean Utf8 Date32 Timestamp(µs) Int64");
    assert_reads_back(&narrow);

    let times = Reader::new().read_bytes(b"at,span,x\n08:30:00.25,36:00,inf\n23:59,,-inf\n").unwrap();
    let times = with_narrowest_types(times).unwrap();
    assert_eq!(types(&times), "Time64(µs) Duration(µs) Float64");
    assert_reads_back(&times);
}

#[test]
fn text_stays_text() {
    let words = ["=1+1", "'=1+1", "NA", "#DIV/0!", "a\"b\\\n\u{1b}c", "NaN", "2024-01-31"];
    let table = Table::new().with_categorical("'=name", words).unwrap();
    assert_reads_back(
        &table.with_categorical("digits", ["007", "7", "7.0", "1e3", "+1", "-0", "1,5"]).unwrap(),
    );
    let dates = Table::new().with_categorical("day", ["2024-01-31"]).unwrap();
    assert!(JsonLines::new().losses(&dates)[0].to_string().contains("`day`"));
}

#[test]
fn a_typed_file_keeps_its_types() {
    let table = read(&Reader::new().categorical("year"), "pandas.parquet");
    assert_eq!(types(&table), "Int64 Int64 Float64 Float64 Boolean Utf8 Date32 Timestamp(µs, \"UTC\") Utf8");
    assert_reads_back(&table);
}

#[test]
fn kept_columns_get_their_types_and_every_digit_back() {
    let model = Table::new().with_numeric("mass", [1.0]).unwrap();
    let kept = ["id", "price", "paid", "day", "seen"];
    let reader = kept.into_iter().fold(Reader::new().for_model(model.schema()), Reader::keep);
    let table = read(&reader, "polars.parquet");
    assert_eq!(types(&table), "Int64 Decimal128(8, 2) Boolean Date32 Timestamp(µs) Float64");
    let batch = table.to_record_batch().unwrap();
    assert_eq!(batch.column(0).as_primitive::<Int64Type>().value(0), (1 << 53) + 1);
    assert_eq!(batch.column(1).as_primitive::<Decimal128Type>().value(2), -199_999);
    let [parquet, arrow, lines] = written(&table);
    for bytes in [parquet, arrow] {
        assert_eq!(shown(reader.read_bytes(&bytes).unwrap().kept().unwrap()), shown(table.kept().unwrap()));
    }
    let first = r#"{"id":9007199254740993,"price":12.50,"paid":true,"day":"2024-02-29","seen":"2024-02-29T13:05:07.25","mass":1.234}"#;
    assert_eq!(String::from_utf8(lines).unwrap().lines().next(), Some(first));

    let model = Table::new().with_numeric("small", [1.0]).unwrap();
    let odd = read(&Reader::new().for_model(model.schema()).keep("big").keep("nanos"), "pyarrow-odd.parquet");
    let batch = odd.to_record_batch().unwrap();
    assert_eq!(batch.column(0).as_primitive::<UInt64Type>().value(0), u64::MAX);
    assert_eq!(batch.column(1).as_primitive::<TimestampNanosecondType>().value(0), 86_400_000_000_001);
}

#[test]
fn classes_keep_their_types_and_later_batches_must_fit_the_first() {
    let classes = |labels: [Label; 2]| Classes::new(labels);
    let table = |fold: f64| {
        let columns = vec![
            class_column("digit", &classes([Label::Integer(3), Label::Integer(10)])),
            class_column("truth", &classes([Label::Boolean(false), Label::Boolean(true)])),
            integer_column("fold"),
        ];
        let x = Features::from_columns(1, [vec![1.0], vec![0.0], vec![fold]]).unwrap();
        Table::from(x.with_schema(Schema::new(columns).unwrap()).unwrap())
    };
    assert_eq!(types(&table(2.0)), "Int64 Boolean Int64");
    assert_eq!(written(&table(2.0))[2], b"{\"digit\":10,\"truth\":false,\"fold\":2}\n");
    let mut parquet = Parquet::new(&table(2.0), Vec::new()).unwrap();
    assert!(parquet.write(&table(2.5)).unwrap_err().to_string().contains("column `fold`"));
    let mut arrow = Arrow::new(&table(2.0), Vec::new()).unwrap();
    assert!(
        arrow.write(&read(&Reader::new(), "polars.csv")).unwrap_err().to_string().contains("other columns")
    );
}

#[test]
fn tables_without_rows_and_sparse_ones_are_written() {
    let [parquet, arrow, _] = written(&Reader::new().read_bytes(b"a,b\n").unwrap());
    for bytes in [parquet, arrow] {
        assert_eq!(shown(Reader::new().read_bytes(&bytes).unwrap().features()), ["a=", "b="]);
        assert_eq!(Reader::new().batches(&bytes[..]).unwrap().map(Result::unwrap).count(), 1);
    }
    assert_reads_back(&Reader::new().read_bytes(b"1 1:5 3:7\n0 2:0.5\n").unwrap());
}

#[test]
fn long_and_wide_tables_read_back_whole_and_in_batches() {
    let n_rows = 140_000;
    let numbers: Vec<_> = (0..n_rows).map(|i| (i % 11 > 0).then_some(f64::from(i) / 8.0)).collect();
    let words = (0..n_rows).map(|i| (i % 7 > 0).then(|| format!("w{}", i / 10 % 13_001)));
    let long = Table::new().with_numeric("x", numbers).unwrap().with_categorical("w", words).unwrap();
    let wide =
        (0..150).try_fold(Table::new(), |table, j| table.with_numeric(&format!("x{j}"), [f64::from(j), 0.5]));
    assert_reads_back(&wide.unwrap());
    for bytes in written(&long) {
        assert!(bits(Reader::new().read_bytes(&bytes).unwrap().features()) == bits(long.features()));
        let batches: Vec<Table> = Reader::new().batches(&bytes[..]).unwrap().map(Result::unwrap).collect();
        let words =
            batches.iter().flat_map(|batch| bits(&long.schema().align(batch.features()).unwrap()).remove(1));
        assert!(batches.len() > 1 && words.eq(bits(long.features()).remove(1)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_number_and_any_moment_reads_back(number in any::<f64>(), seconds in 0u32..86_400, year in 1700..2250, milli in 0..1000) {
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        let text = format!("at\n{year}-03-01T{hour:02}:{minute:02}:{second:02}.{milli:03}\n");
        assert_reads_back(&Reader::new().read_bytes(text.as_bytes()).unwrap().with_numeric("x", [number]).unwrap());
    }
}
