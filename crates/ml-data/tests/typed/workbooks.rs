//! Workbooks as people keep them.

use ml_data::read::Reader;

use crate::{assert_refused, path, read, shown};

const WORKBOOK: &str = "xlsxwriter.xlsx";

#[test]
fn the_first_visible_table_is_read_and_the_choices_are_noted() {
    let notes = read(&Reader::new(), WORKBOOK).notes().join("\n");
    for words in ["read sheet `Orders` of 3 sheets", "from `Orders, all shops`", "`#DIV/0!` (line 6)"] {
        assert!(notes.contains(words), "{notes}");
    }
}

#[test]
fn a_sheet_is_chosen_by_name_or_number() {
    assert_eq!(shown(read(&Reader::new().sheet("lookup"), WORKBOOK).features()), ["code=[x]", "rate=0.5"]);
    assert_eq!(read(&Reader::new().sheet("2").skip_rows(3), WORKBOOK).n_rows(), 6);
    assert_refused(Reader::new().sheet("Order").read(path(WORKBOOK)), "`Orders`");
    assert_refused(Reader::new().sheet("0").read(path(WORKBOOK)), "there is no sheet `0`");
}

#[test]
fn a_decimal_comma_in_text_or_in_a_model_leaves_true_numbers_alone() {
    let table = read(&Reader::new().sheet("Gewicht"), WORKBOOK);
    assert_eq!(shown(table.features()), ["kg=1.234 2.5 1000.5", "shift=06:00:00 18:00:00 36:00:00"]);
    let training = Reader::new().read_bytes(b"mass;count\n1.200,5;1\n").unwrap();
    let table = read(&Reader::new().for_model(training.schema()), "openpyxl.xlsx");
    assert_eq!(table.features().column(1)[..2], [1.234, 0.1]);
}

#[test]
fn other_archives_and_locked_workbooks_are_named() {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("table.csv", zip::write::SimpleFileOptions::default()).unwrap();
    assert_refused(Reader::new().read_bytes(archive.finish().unwrap().get_ref()), "no Excel workbook");
    assert_refused(Reader::new().read_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), "password");
}
