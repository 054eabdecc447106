//! Files as other programs write them.

use std::fs;

use ml_data::Table;
use ml_data::read::Reader;

use crate::{assert_refused, bits, path, read, shown, written};

/// Each holds the table of `polars.csv`.
pub(crate) const SAME_TABLE: [&str; 15] = [
    "pandas.parquet",
    "pandas.arrow",
    "polars.parquet",
    "polars-folder",
    "polars.arrow",
    "polars.arrows",
    "polars.jsonl",
    "duckdb.parquet",
    "duckdb-folder",
    "duckdb.jsonl",
    "spark-folder",
    "pyarrow-groups.parquet",
    "python.jsonl",
    "openpyxl.xlsx",
    "xlsxwriter.xlsx",
];

#[test]
fn every_writer_gives_the_table_of_the_csv_file() {
    let csv = read(&Reader::new(), "polars.csv");
    assert!(csv.schema().categories(0).is_some() && csv.schema().holds_dates(7));
    for name in SAME_TABLE {
        let table = read(&Reader::new(), name);
        assert_eq!(table.schema(), csv.schema(), "{name}");
        assert_eq!(bits(table.features()), bits(csv.features()), "{name}");
    }
}

#[test]
fn batches_from_a_path_or_a_stream_hold_the_same_rows() {
    let csv = read(&Reader::new(), "polars.csv");
    let reader = Reader::new().for_model(csv.schema());
    for name in SAME_TABLE {
        let mut sources = vec![reader.read_batches(path(name))];
        if let Ok(file) = fs::read(path(name)) {
            sources.push(reader.batches_as_they_arrive(std::io::Cursor::new(file)));
        }
        for batches in sources {
            let mut joined = vec![Vec::new(); csv.n_columns()];
            for batch in batches.unwrap() {
                let batch = batch.unwrap();
                let aligned = bits(&csv.schema().align(batch.features()).unwrap());
                joined.iter_mut().zip(aligned).for_each(|(all, more)| all.extend(more));
            }
            assert_eq!(joined, bits(csv.features()), "{name}");
        }
    }
}

#[test]
fn an_unnamed_index_is_left_out_with_a_note() {
    assert!(read(&Reader::new(), "pandas.parquet").notes()[0].contains("unnamed index"));
    let kept = read(&Reader::new().keep("__index_level_0__"), "pandas.parquet");
    assert_eq!(shown(kept.kept().unwrap()), ["__index_level_0__=[5] [3] [9] [1] [0] [2]"]);
}

#[test]
fn odd_types_are_believed_and_nested_ones_are_refused_unless_unused() {
    for name in ["pyarrow-odd.parquet", "pyarrow-odd.arrow"] {
        assert_refused(Reader::new().read(path(name)), "column `nested` holds nested records");
        let reader = Reader::new().skip("nested");
        assert_refused(reader.read(path(name)), "column `tags` holds nested lists");
        let reader = reader.skip("tags");
        assert_refused(reader.read(path(name)), "column `blob`: its bytes are no text");
        let table = read(&reader.skip("blob").keep("wide").keep("nanos"), name);
        let expected = [
            "big=[18446744073709551615] [1]",
            "small=255 _",
            "single=0.5 _",
            "wide=1.2345678901234567e19 -0.001",
            "nanos=1970-01-02T00:00:00.000000001 _",
            "clock=06:00:00 18:00:00",
            "span=36:00:00 _",
            "zip=[02134] [1]",
            "words=[NA] ['=1+1]",
            "nothing=_ _",
        ];
        assert_eq!(shown(table.features()), expected, "{name}");
        let kept = ["wide=[12345678901234567890.123] [-0.001]", "nanos=[1970-01-02T00:00:00.000000001Z] _"];
        assert_eq!(shown(table.kept().unwrap()), kept, "{name}");

        let model = Table::new().with_numeric("small", [1.0]).unwrap();
        assert_eq!(shown(read(&Reader::new().for_model(model.schema()), name).features()), ["small=255 _"]);
    }
    assert_eq!(shown(read(&Reader::new(), "spark-far").features()), ["until=9999-12-31"]);
    let uuid = "key=[00000010-0000-0000-0000-0000000000ff]";
    assert_eq!(shown(read(&Reader::new(), "duckdb-uuid.parquet").features()), [uuid]);
}

#[test]
fn parts_come_in_the_order_of_their_numbers_and_must_agree() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, table: Table| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, &written(&table)[0]).unwrap();
    };
    let numbers = |name, value: f64| Table::new().with_numeric(name, [value]).unwrap();
    assert_refused(Table::read(folder.path()), "a folder without Parquet files");
    write("at=a%2Fb/part.10.parquet", numbers("x", 10.0));
    write("at=a%2Fb/part.2", numbers("x", 2.0));
    write("at=__HIVE_DEFAULT_PARTITION__/part.parquet", numbers("x", 1.0));
    write("_temporary/part.parquet", numbers("x", -1.0));
    fs::write(folder.path().join("README"), "Orders").unwrap();
    let table = Table::read(folder.path()).unwrap();
    assert_eq!(shown(table.features()), ["x=1 2 10", "at=_ [a/b] [a/b]"]);
    assert!(table.notes()[0].contains("`README`"));

    write("at=c/part.parquet", numbers("y", 0.0));
    assert_refused(Table::read(folder.path()), "part.parquet: column `x` is in other parts");
    write("at=c/part.parquet", Table::new().with_categorical("x", ["one"]).unwrap());
    assert_refused(Table::read(folder.path()), "part.parquet: column `x` has another type");
    fs::write(folder.path().join("at=c/part.parquet"), "").unwrap();
    assert_refused(Table::read(folder.path()), "part.parquet: the Parquet file is damaged");
    fs::create_dir(folder.path().join("_delta_log")).unwrap();
    assert_refused(Table::read(folder.path()), "Delta Lake");
}

#[test]
fn settings_that_a_format_has_no_use_for_are_refused() {
    assert_refused(
        Reader::new().separator(';').read(path("polars.parquet")),
        "leave out `Reader::separator`",
    );
    assert_refused(Reader::new().header(false).read(path("polars.jsonl")), "leave out `Reader::header");
    assert_refused(Reader::new().sheet("1").read(path("polars.csv")), "leave out `Reader::sheet`");
    assert_eq!(Reader::new().read_bytes(b"PAR1,PAR2\n1,2\n").unwrap().n_columns(), 2);
}
