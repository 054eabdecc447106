"""One small table as pandas, Polars, DuckDB, Spark and two Excel libraries write it by default, and their odd types.

The fixture lists the versions of the writers. Spark needs Java 17.
"""

import datetime as dt
import json
import shutil
import tempfile
import uuid
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from typing import Any

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from pyspark.sql import SparkSession

FIXTURE = "crates/ml-data/tests/data/written/writers.json"
FOLDER = Path(__file__).resolve().parents[3] / Path(FIXTURE).parent
DAY = dt.date
MOMENT = dt.datetime

COLUMNS: dict[str, list[Any]] = {
    "id": [2**53 + 1, 2**53 + 2, 2**53 + 3, 7, -(2**63) + 1, 2**63 - 1],
    "count": [3, None, -2, 0, 40, 3],
    "mass": [1.234, 0.1, None, -2.5e-7, 1e21, 3.0],
    "price": [Decimal("12.50"), Decimal("0.07"), Decimal("-1999.99"), None, Decimal("1.10"), Decimal("3.00")],
    "paid": [True, False, None, True, True, False],
    "city": ["Zürich", "a, b", None, "a string that is longer than a view", "Zürich", 'say "hi"'],
    "day": [DAY(2024, 2, 29), DAY(1969, 12, 31), None, DAY(2000, 1, 1), DAY(1970, 1, 1), DAY(2024, 2, 29)],
    "seen": [
        MOMENT(2024, 2, 29, 13, 5, 7, 250000),
        None,
        MOMENT(1969, 12, 31, 23, 59, 59),
        MOMENT(2000, 1, 1),
        MOMENT(2024, 7, 1, 0, 30),
        MOMENT(2031, 5, 5, 12),
    ],
    "year": [2023, 2023, 2023, 2024, 2024, 2024],
}
TYPES = [pa.int64(), pa.int64(), pa.float64(), pa.decimal128(8, 2), pa.bool_(), pa.string(), pa.date32()]
TABLE = pa.table(COLUMNS, pa.schema(zip(COLUMNS, [*TYPES, pa.timestamp("us"), pa.int32()], strict=True)))
ROWS = list(zip(*COLUMNS.values(), strict=True))


def write_pandas() -> None:
    frame = pd.DataFrame(COLUMNS).astype({"count": "Int64", "paid": "boolean"})
    frame["city"] = pd.Categorical(frame["city"], ["unused", *sorted(set(frame["city"].dropna()), reverse=True)])
    frame["seen"] = frame["seen"].dt.tz_localize("UTC").dt.tz_convert("Asia/Kolkata")
    frame.to_feather(FOLDER / "pandas.arrow")
    frame.index = pd.Index([5, 3, 9, 1, 0, 2])
    frame.to_parquet(FOLDER / "pandas.parquet")


def write_polars() -> None:
    frame = pl.DataFrame(TABLE)
    frame.write_csv(FOLDER / "polars.csv")
    frame.write_parquet(FOLDER / "polars.parquet")
    frame.write_parquet(FOLDER / "polars-folder", partition_by="year")
    frame.write_ipc(FOLDER / "polars.arrow")
    categorical = frame.with_columns(pl.col("city").cast(pl.Categorical))
    categorical.write_ipc_stream(FOLDER / "polars.arrows", compression="zstd")
    frame.with_columns(pl.col("price").cast(pl.Float64)).write_ndjson(FOLDER / "polars.jsonl")


def write_duckdb() -> None:
    database = duckdb.connect()
    database.register("t", TABLE)
    database.sql(f"copy t to '{FOLDER}/duckdb.parquet'")
    database.sql(f"copy t to '{FOLDER}/duckdb-folder' (format parquet, partition_by year)")
    database.sql(f"copy t to '{FOLDER}/duckdb.jsonl'")
    database.sql(f"copy (select '{uuid.UUID(int=2**100 + 255)}'::uuid as key) to '{FOLDER}/duckdb-uuid.parquet'")


def write_spark() -> None:
    spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    spark = spark.config("spark.driver.host", "127.0.0.1").config("spark.sql.session.timeZone", "UTC").getOrCreate()
    with tempfile.TemporaryDirectory() as scratch:
        pq.write_table(TABLE, f"{scratch}/table.parquet")
        frame = spark.read.parquet(scratch)
        frame = frame.withColumn("seen", frame["seen"].cast("timestamp"))
        frame.write.partitionBy("year").parquet(str(FOLDER / "spark-folder"))
    spark.sql("select timestamp '9999-12-31 00:00:00' as until").write.parquet(str(FOLDER / "spark-far"))
    spark.stop()


def write_pyarrow() -> None:
    codecs = dict(zip(COLUMNS, ["gzip", "brotli", "lz4", "zstd", "none", "none", *["snappy"] * 3], strict=True))
    pq.write_table(
        TABLE,
        FOLDER / "pyarrow-groups.parquet",
        row_group_size=4,
        compression=codecs,
        data_page_version="2.0",
        use_dictionary=False,
        column_encoding={"city": "DELTA_BYTE_ARRAY", "id": "DELTA_BINARY_PACKED", "mass": "BYTE_STREAM_SPLIT"},
        write_page_checksum=True,
    )
    odd = {
        "nested": pa.array([{"a": 1, "b": [2]}, None]),
        "tags": pa.array([["a"], []]),
        "blob": pa.array([b"\xff\x00", None]),
        "big": pa.array([2**64 - 1, 1], pa.uint64()),
        "small": pa.array([255, None], pa.uint8()),
        "single": pa.array([0.5, float("nan")], pa.float32()),
        "wide": pa.array([Decimal("12345678901234567890.123"), Decimal("-0.001")], pa.decimal256(50, 3)),
        "nanos": pa.array([86_400 * 10**9 + 1, None], pa.timestamp("ns", "Europe/Paris")),
        "clock": pa.array([dt.time(6), dt.time(18)], pa.time32("s")),
        "span": pa.array([dt.timedelta(hours=36), None], pa.duration("ms")),
        "zip": pa.array(["02134", "1"]),
        "words": pa.array(["NA", "'=1+1"]),
        "nothing": pa.nulls(2),
    }
    pq.write_table(pa.table(odd), FOLDER / "pyarrow-odd.parquet")
    with pa.ipc.new_file(FOLDER / "pyarrow-odd.arrow", pa.table(odd).schema) as writer:
        writer.write_table(pa.table(odd), max_chunksize=1)
    pq.write_table(
        pa.table({"zero": pa.repeat(0, 20_000_000)}),
        FOLDER / "pyarrow-zeros.parquet",
        20_000_000,
        compression="zstd",
        write_statistics=False,
        max_rows_per_page=20_000_000,
    )


def sheet_rows() -> list[list[Any]]:
    """A spreadsheet keeps 15 digits, so long identifiers are text in it."""
    return [list(COLUMNS), *([str(row[0]), *row[1:]] for row in ROWS)]


def write_workbooks() -> None:
    plain = openpyxl.Workbook()
    for row in sheet_rows():
        plain.worksheets[0].append(row)
    plain.save(FOLDER / "openpyxl.xlsx")

    book = xlsxwriter.Workbook(FOLDER / "xlsxwriter.xlsx", {"date_1904": True, "default_date_format": "dd/mm/yy hh:mm"})
    book.add_worksheet("Read me").write_column(0, 0, ["Orders of two years", "Prices are without tax"])
    hidden = book.add_worksheet("Lookup")
    hidden.write_row(0, 0, ["code", "rate"])
    hidden.write_row(1, 0, ["x", 0.5])
    hidden.hide()
    orders = book.add_worksheet("Orders")
    orders.merge_range("B2:F2", "Orders, all shops")
    for i, row in enumerate(sheet_rows()):
        orders.write_row(3 + i, 1, row)
    orders.write_formula("C6", "=1/0", None, "#DIV/0!")
    orders.write_string("C9", "40")
    orders.write_formula("E10", "=1+2", None, 3)
    german = book.add_worksheet("Gewicht")
    clock = book.add_format({"num_format": "[h]:mm"})
    german.write_row(0, 0, ["kg", "shift"])
    for i, (mass, shift) in enumerate([(1.234, 0.25), ("2,5", 0.75), ("1.000,5", 1.5)], start=1):
        german.write(i, 0, mass)
        german.write(i, 1, shift, clock)
    book.close()


def build() -> dict[str, Any]:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    for write in (write_pandas, write_polars, write_duckdb, write_spark, write_pyarrow, write_workbooks):
        write()
    rows = ({**row, "mass": float("nan") if row["mass"] is None else row["mass"]} for row in TABLE.to_pylist())
    lines = (
        json.dumps(row, default=lambda cell: float(cell) if isinstance(cell, Decimal) else str(cell)) for row in rows
    )
    (FOLDER / "python.jsonl").write_text("\n".join(lines) + "\n")
    return {
        name: version(name) for name in ("pandas", "polars", "duckdb", "pyspark", "pyarrow", "openpyxl", "xlsxwriter")
    }
