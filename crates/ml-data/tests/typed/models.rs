//! Settings and a model's columns hold in typed files as they do in text.

use ml_data::read::Reader;
use ml_data::{Label, Table, Target};

use crate::writers::SAME_TABLE;
use crate::{assert_refused, bits, read, shown, written};

#[test]
fn settings_change_the_kinds_alike_in_every_format() {
    let reader = Reader::new().categorical("count").categorical("day").numeric("id").numeric("paid");
    let reader = reader.text("city").gap("3").skip("seen").keep("id").keep("year");
    let csv = read(&reader, "polars.csv");
    for name in SAME_TABLE {
        let table = read(&reader, name);
        assert_eq!(table.schema(), csv.schema(), "{name}");
        assert_eq!(bits(table.features()), bits(csv.features()), "{name}");
        assert_eq!(shown(table.kept().unwrap()), shown(csv.kept().unwrap()), "{name}");
    }
}

#[test]
fn a_model_of_any_format_reads_csv_as_its_training_rows() {
    for name in SAME_TABLE {
        let training = read(&Reader::new(), name);
        let new = read(&Reader::new().for_model(training.schema()), "polars.csv");
        assert_eq!(
            bits(&training.schema().align(new.features()).unwrap()),
            bits(training.features()),
            "{name}"
        );
    }
}

#[test]
fn typed_numbers_are_free_of_the_training_files_notation() {
    let text = "price;share;zip;member\n1.200,5 €;20%;02134;yes\n1,234 €;-999;10001;no\n";
    let training = Reader::new().gap("-999").read_bytes(text.as_bytes()).unwrap();
    let new = "{\"price\":1200.5,\"share\":0.2,\"zip\":2134,\"member\":true}\n\
               {\"price\":1.234,\"share\":-999,\"zip\":10001,\"member\":false}\n";
    for bytes in written(&Reader::new().read_bytes(new.as_bytes()).unwrap()) {
        let table = Reader::new().for_model(training.schema()).read_bytes(&bytes).unwrap();
        assert_eq!(bits(&training.schema().align(table.features()).unwrap()), bits(training.features()));
    }
}

#[test]
fn text_is_parsed_only_where_a_model_needs_values() {
    let training = Reader::new().read_bytes(b"day,x\n2024-01-31,1.5\n2024-02-01,\n").unwrap();
    let reader = Reader::new().for_model(training.schema());
    let table = Table::new().with_categorical("day", ["31 Jan 2024", "2024-02-01"]).unwrap();
    for bytes in written(&table.clone().with_categorical("x", ["1.5", "NA"]).unwrap()) {
        assert_eq!(bits(reader.read_bytes(&bytes).unwrap().features()), bits(training.features()));
    }
    let [parquet, _, lines] = written(&table.with_categorical("x", ["1.5", "soon"]).unwrap());
    assert_refused(reader.read_bytes(&parquet), "row 2: column `x` must be numeric");
    assert_refused(reader.read_bytes(&lines), "line 2: column `x` must be numeric");
}

#[test]
fn whole_floats_are_integer_classes() {
    for bytes in
        written(&Table::new().with_numeric("x", [0.5, 1.5]).unwrap().with_numeric("y", [10.0, 9.0]).unwrap())
    {
        let table = Reader::new().classes("y").read_bytes(&bytes).unwrap();
        let data = table.dataset("y").unwrap();
        let Target::Classes(labels) = data.target() else { panic!("{data:?}") };
        assert!(matches!(labels.classes()[0], Label::Integer(9) | Label::Spelled { value: 9, .. }));
    }
}

#[test]
fn tables_are_built_from_owned_strings_and_optional_numbers() {
    let names: Vec<String> = ["b", "a"].map(String::from).into();
    let notes: Vec<Option<String>> = vec![None, Some("late".into())];
    let masses: Vec<Option<f64>> = vec![Some(1.5), None];
    let table =
        Table::new().with_categorical("borrowed", &names).unwrap().with_categorical("name", names).unwrap();
    let table = table.with_text("note", notes).unwrap().with_numeric("mass", masses).unwrap();
    assert_eq!(shown(table.features()), ["borrowed=[b] [a]", "name=[b] [a]", "note=_ [late]", "mass=1.5 _"]);
}

#[test]
fn a_negative_zero_is_the_category_of_zero() {
    let table = Table::new().with_numeric("level", [Some(0.0), Some(-0.0), Some(1.5)]).unwrap();
    let batch = table.to_record_batch().unwrap();
    let batches = arrow_array::RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
    let table = Reader::new().categorical("level").read_record_batches(batches).unwrap();
    assert_eq!(shown(table.features()), ["level=[0] [0] [1.5]"]);
}
