//! JSON Lines as programs and people write them.

use ml_data::read::Reader;
use ml_data::{Result, Table};

use crate::{assert_refused, shown};

fn read(text: &str) -> Result<Table> {
    Reader::new().read_bytes(text.as_bytes())
}

#[test]
fn keys_may_move_or_be_absent_and_types_are_believed() {
    for (text, expected) in [
        ("```json\n// Orders\n{\"a\":1}\n# none\n```\n", "a=1"),
        ("{\"a\":1}\n\n{\"b\":\"x\",\"a\":2}\r\n{}", "a=1 2 _; b=_ [x] _"),
        ("\u{feff} { \"\\u00e4\" : \"1\" }\n\u{feff}{\"ä\":\"2\"}\n", "ä=[1] [2]"),
        ("{\"a\":NaN,\"b\":\"NaN \\\" NaN\"}\n{\"a\":-Infinity,\"b\":\"\"}\n", "a=_ -inf; b=[NaN \" NaN] _"),
        ("{\"a\":1.234}\n{\"a\":\"NA\"}\n{\"a\":\"2\"}\n", "a=1.234 _ 2"),
        ("{\"a\":1}\n{\"a\":\"x\"}\n{\"a\":true}\n", "a=[1] [x] [true]"),
        ("{\"a\":\"2024-01-31T01:00:00+01:00\",\"b\":\"31/01/2024\"}\n", "a=2024-01-31; b=[31/01/2024]"),
    ] {
        assert_eq!(shown(read(text).unwrap().features()).join("; "), expected);
    }
}

#[test]
fn faults_name_their_line() {
    assert_refused(read("{\"a\":1}\n{\"a\":2"), "line 2: this is no JSON object");
    assert_refused(read("{\n  \"a\": 1\n}\n"), "line 1: this is no JSON object");
    assert_refused(read("{\"a\":1}\n[2]\n"), "line 2: this is no JSON object");
    assert_refused(read("{\"a\":1,\"a\":2}\n"), "line 1: key `a` comes twice");
    assert_refused(read("{\"a\":\"\\ud800\"}\n"), "line 1: a string has half");
    assert_refused(read("{}\n"), "there is no table");
    let nested = "{\"a\":1}\n{\"a\":2,\"b\":{\"c\":[]}}\n";
    assert_refused(read(nested), "line 2: column `b` holds nested");
    assert_eq!(shown(Reader::new().skip("b").read_bytes(nested.as_bytes()).unwrap().features()), ["a=1 2"]);
}

#[test]
fn a_late_key_is_a_column_of_the_whole_file_and_an_error_in_batches() {
    let n_rows = 25_000;
    let text = format!("{{\"a\":1}}{:100}\n", "").repeat(n_rows) + "{\"b\":2}\n";
    let whole = read(&text).unwrap();
    assert_eq!(whole.features().column(1)[n_rows], 2.0);
    assert_refused(
        Reader::new().batches(text.as_bytes()).unwrap().last().unwrap(),
        "line 25001: the first lines",
    );
    let model = Table::new().with_numeric("a", [1.0]).unwrap();
    let batches = Reader::new().for_model(model.schema()).batches(text.as_bytes()).unwrap();
    assert_eq!(batches.map(|batch| batch.unwrap().n_rows()).sum::<usize>(), n_rows + 1);
}
