//! Numbers, dates, gaps and categories.

use ml_core::read::{DateOrder, Reader};

use crate::{assert_reads, assert_refuses, read, shown};

#[test]
fn numbers_as_people_write_them() {
    assert_reads(
        &Reader::new(),
        &[
            ("x\n+1\n.5\n1E3\n-inf\n", "x=1 0.5 1000 -inf", ""),
            ("x\n12.3%\n-5 %\n0\n", "x=0.123 -0.05 0", "`12.3%` is 0.123"),
            ("x\n\"$1,200\"\n($3.50)\n-$2\n$-4\n7\n", "x=1200 -3.5 -2 -4 7", "is 1200"),
            ("x;y\n1.234,5 €;1\n−2 €;1.000\n", "x=1234.5 -2; y=1 1000", "--decimal ."),
            ("x\n\"12,34,567\"\n\"1,000\"\n", "x=1234567 1000", "is 1234567"),
            ("x;y\n3.600;1\n1.800;2\n", "x=3.6 1.8; y=1 2", "--decimal ,"),
            ("x;y\n1.5;2,5\n2.5;1.000\n", "x=1.5 2.5; y=2.5 1000", "`2,5` is 2.5"),
            ("x\n1\n-\nNone\n4\n", "x=1 _ _ 4", "`-` (line 3) is read as a gap"),
        ],
    );
    let ambiguous = "x,y\n\"1,234\",1\n987,2\n";
    assert_reads(&Reader::new().decimal('.'), &[(ambiguous, "x=1234 987; y=1 2", "is 1234")]);
    assert_reads(&Reader::new().decimal(','), &[(ambiguous, "x=1.234 987; y=1 2", "")]);
    assert_refuses(
        &Reader::new(),
        &[
            (ambiguous, "line 2: `1,234` in column `x` may have a decimal mark or a thousands separator"),
            ("x\n$5\n6 €\n", "line 3: column `x` holds `6 €` beside `$5` (line 2)"),
            ("x\n5%\n6\n", "one unit"),
            ("x;y\n1.5;1\n2.5;1\n3,5;1\n4.5;1\n", "line 4: column `x` holds `3,5`"),
        ],
    );
}

#[test]
fn dates_become_days() {
    let forms =
        "2024-02-29|2024/2/29|29.02.2024|29 Feb 2024|29-Feb-24|February 29th, 2024|29/02/2024|2/29/24";
    for date in forms.split('|') {
        assert_eq!(shown(&read(format!("d,n\n\"{date}\",1\n"))), "d=19782; n=1", "{date}");
    }
    assert_reads(
        &Reader::new(),
        &[
            (
                "d\n1970-01-02T06:00:00Z\n1970-01-01 18:00+06:00\n1969-12-31 12:00 AM\n",
                "d=1.25 0.5 -1",
                "days since",
            ),
            ("d\n1900-03-01\n2000-03-01\n", "d=-25508 11017", "days since"),
            ("d\n01/02/1970\n13/01/1970\n", "d=31 12", "days since"),
            ("d\n01/02/1970\n01/13/1970\n", "d=1 12", "days since"),
            ("v\n1.2.10\n1.2.11\n", "v=[1.2.10] [1.2.11]", ""),
        ],
    );
    assert_reads(
        &Reader::new().date_order(DateOrder::DayFirst),
        &[("d\n01/02/1970\n", "d=31", "days since")],
    );
    assert_refuses(
        &Reader::new(),
        &[
            (
                "d\n01/01/2024\n01/02/2024\n",
                "line 3: `01/02/2024` in column `d` may have its day or its month first",
            ),
            (
                "d\n2023-02-26\n2023-02-27\n2023-02-28\n2023-02-29\n",
                "line 5: column `d` holds `2023-02-29` among 3 dates",
            ),
        ],
    );
}

#[test]
fn categories() {
    assert_reads(
        &Reader::new(),
        &[
            ("b\nTRUE\nfalse\nTrue\n", "b=[true] [false] [true]", ""),
            ("c\ncafe\u{301}\ncafé\u{a0}\n", "c=[café] [café]", ""),
            ("c\nmale\nMale.\n", "c=[male] [Male.]", "both `male` (line 2) and `Male.` (line 3)"),
            ("c\nNone\n-\nsome\n", "c=[None] [-] [some]", ""),
            ("c\n01\n1.50\nA\nB\n", "c=[01] [1.50] [A] [B]", "read as categories"),
        ],
    );
    assert_reads(&Reader::new().gap("-999"), &[("c,x\nNA,-999\nZ\u{a0}A,1\n", "c=_ [Z A]; x=_ 1", "")]);
    assert_reads(
        &Reader::new().gap("-999").usual_gaps(false),
        &[("c,x\nNA,-999\nZA,1\n", "c=[NA] [ZA]; x=_ 1", "")],
    );
}

#[test]
fn kinds_come_from_the_whole_file() {
    let numbers = format!("x,y\n{}", "1,1.0\n".repeat(400_000));
    assert_refuses(
        &Reader::new(),
        &[(
            &format!("{numbers}\noops,1\n2,1\nn.k.,1\n"),
            "line 400003: column `x` holds `oops`, `n.k.` on line 400005 among 400001 numbers",
        )],
    );
    let table = read(numbers + &"2,a\n".repeat(100_000));
    assert_eq!(table.schema().categories(1).unwrap(), ["1.0", "a"]);
}

#[test]
fn a_model_decides_the_kinds() {
    let reader = Reader::new().for_model(read("zip,x\n007,1\nA1,2\nB2,3\n").schema());
    assert_reads(
        &reader,
        &[
            ("x,junk,zip\nNA,\"$,\",007\n", "x=_; zip=[007]", ""),
            ("zip,x\n7,TRUE\na1,2\n", "zip=[007] [A1]; x=1 2", "taken as the model's `007`"),
            ("zip,x\n9,1\n", "zip=[9]; x=1", "never saw, such as `9` (line 2)"),
        ],
    );
    assert_refuses(
        &reader,
        &[("zip,x\nA1,low\n", "line 2: column `x` must be numeric"), ("zip\nA1\n", "needs column `x`")],
    );
}

#[test]
fn dates_are_written_as_dates_and_read_back_exactly() {
    let days = [0.0, -1.0, 19782.25, 19782.0 + 1.5 / 86_400.0, 19723.123456789012, -719_162.0, 2_932_896.0];
    let days = Vec::from_iter(days.into_iter().chain((0..3000).map(|k| f64::from(k * 37 - 50_000))));
    let schema = ml_core::Schema::new(vec![ml_core::Column::dates("d")]).unwrap();
    let x = ml_core::Features::from_columns(days.len(), [days.clone()]).unwrap();
    let (table, mut csv, mut arff) = (x.with_schema(schema.clone()).unwrap().into(), Vec::new(), Vec::new());
    ml_core::write::Csv::new().write(&table, &mut csv).unwrap();
    ml_core::write::arff(&table, "r", &mut arff).unwrap();
    assert!(csv.starts_with(b"d\n1970-01-01\n1969-12-31\n2024-02-29T06:00:00\n2024-02-29T00:00:01.5\n"));
    for again in [read(csv), read(arff)] {
        assert_eq!((again.schema(), &*again.features().column(0)), (&schema, &*days));
    }
}
