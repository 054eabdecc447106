//! Rows from a pipe that stays open. A reader that waited for more would never end these tests.

use std::io::{Read, Write, pipe};
use std::sync::mpsc::{Receiver, channel};

use ml_data::Table;
use ml_data::read::Reader;

use crate::shown;

/// Gives each piece to one call of `read`.
struct Pieces(Receiver<&'static str>);

impl Read for Pieces {
    fn read(&mut self, mut out: &mut [u8]) -> std::io::Result<usize> {
        self.0.recv().map_or(Ok(0), |piece| out.write(piece.as_bytes()))
    }
}

fn reader() -> Reader {
    let model = Table::new().with_numeric("x", [1.0]).unwrap().with_categorical("w", ["a"]).unwrap();
    Reader::new().for_model(model.schema())
}

#[test]
fn each_row_is_a_batch_before_the_next_is_sent() {
    let csv = [&["Title\n", "x,", "w\r\n", "1,", "a\r\n"][..], &["\n", "2,\"b\n", "c\"\n"], &[",a\n"]];
    let lines = [
        &["\n", "// Orders\n", "{\"x\":1,", "\"w\":\"a\"}\n"][..],
        &["{\"w\":\"b\\nc\",\"x\":2}\n"],
        &["{\"w\":\"a\"}\n"],
    ];
    for rows in [csv, lines] {
        let (sender, receiver) = channel();
        let send = |row: &[&'static str]| row.iter().for_each(|&piece| sender.send(piece).unwrap());
        send(rows[0]);
        let mut batches = reader().batches_as_they_arrive(Pieces(receiver)).unwrap();
        let mut next = || shown(batches.next().unwrap().unwrap().features()).join(" ");
        assert_eq!(next(), "x=1 w=[a]");
        send(rows[1]);
        assert_eq!(next(), "x=2 w=[b\nc]");
        send(rows[2]);
        assert_eq!(next(), "x=_ w=[a]");
        drop(sender);
        assert!(batches.next().is_none());
    }
}

#[test]
fn a_bulk_of_rows_comes_whole_and_in_order() {
    let (source, mut sink) = pipe().unwrap();
    let n_rows = 50_000;
    let writer = std::thread::spawn(move || {
        let rows: String = (0..n_rows).map(|i| format!("{i},a\n")).collect();
        sink.write_all(format!("x,w\n{rows}").as_bytes()).unwrap();
        sink
    });
    let batches = reader().batches_as_they_arrive(source).unwrap();
    let values = batches.flat_map(|batch| batch.unwrap().features().column(0).into_owned());
    assert!(values.take(n_rows).eq((0..n_rows).map(|i| i as f64)));
    drop(writer.join().unwrap());
}
