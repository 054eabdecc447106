"""Reading CSV and Parquet files, beside Polars."""

import json
import sys
import time
from pathlib import Path

from .timing import run_json

MATRIX, RUNS = "halfmillion", 5
# Parquet is as Polars writes it by default, with zstd, and as pandas and Spark do, with Snappy.
WANTED_RATIOS = {"read-csv": 1.0, "read-parquet": 0.8, "read-parquet-snappy": 0.8, "read-parquet-strings": 0.8}
MOST_MEMORY = 2.0
# The numbers of distinct strings in the columns of read-parquet-strings, which has five of integers too.
LEVELS = (2, 2, 5, 6, 7, 9, 15, 16, 42, 20_000)
STRING_ROWS = 1_000_000


def compare_reading(name: str, ml: Path, cache: Path) -> list[tuple[bool, str]]:
    """Prints both sides' figures, and returns each verdict with whether it holds."""
    run_json([sys.executable, "-B", "-m", "peers.job", cache, MATRIX, "make", cache])
    path = cache / f"{MATRIX}.train.csv"
    if name.endswith("strings"):
        path = cache / "strings.parquet"
        run_json([sys.executable, "-B", "-m", "peers.reading", "strings", path])
    elif name != "read-csv":
        csv = path
        path = cache / f"{MATRIX}.{'snappy' if name.endswith('snappy') else 'zstd'}.parquet"
        run_json([sys.executable, "-B", "-m", "peers.reading", csv, path])
    polars = [sys.executable, "-B", "-m", "peers.reading", path]
    peer = run_json(polars)
    if name != "read-csv":
        # Much of this time is the first touch of the table's memory, which Polars keeps from one read to the next.
        # `ml` reads once in a process, so its peer is Polars' first read.
        print(f"{name:22}{'Polars, reading again':23}read {peer['read_seconds']:7.3f}", flush=True)
        peer["read_seconds"] = min(run_json(polars)["first_seconds"] for _ in range(RUNS))
    runs = [run_json([ml, "describe", path, "--threads", "2", "--json"]) for _ in range(RUNS)]
    ours = min(runs, key=lambda run: run["read_seconds"])
    for side, figures in (("Polars", peer), ("ml", ours)):
        print(f"{name:22}{side:23}read {figures['read_seconds']:7.3f}  peak {figures['peak']:6.0f} MB", flush=True)

    means = zip((column.get("mean") for column in ours["columns"]), peer["means"], strict=True)
    same = ours["rows"] == peer["rows"] and all(own == other or abs(own - other) < 1e-12 for own, other in means)
    ratio = peer["read_seconds"] / ours["read_seconds"]
    memory = max(run["peak"] for run in runs) / (ours["rows"] * len(ours["columns"]) * 8 / 1e6)
    return [
        (same, f"{name} gives the same rows and means"),
        (ratio >= WANTED_RATIOS[name], f"{name} {ratio:.2f}x of {WANTED_RATIOS[name]}x"),
        (memory < MOST_MEMORY, f"{name} peaks at {memory:.2f} times the matrix, of at most {MOST_MEMORY}"),
    ]


def time_polars(path: str) -> None:
    import polars as pl  # Only in the child, whose peak memory is its own.

    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        frame = pl.read_parquet(path) if path.endswith(".parquet") else pl.read_csv(path)
        seconds.append(time.perf_counter() - start)
        rows, means = frame.height, frame.mean().row(0)
        del frame
    print(json.dumps({"read_seconds": min(seconds), "first_seconds": seconds[0], "rows": rows, "means": means}))


def write_parquet(csv: str, path: str) -> None:
    import polars as pl

    pl.read_csv(csv).write_parquet(path, compression="snappy" if path.endswith(".snappy.parquet") else "zstd")


def write_strings(path: str) -> None:
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(0)
    counts = enumerate([*LEVELS, *[100] * 5])
    frame = pl.DataFrame({f"c{j}": (count * rng.random(STRING_ROWS) ** 2).astype(int) for j, count in counts})
    strings = [pl.format("Category-{}", name).alias(name) for name in frame.columns[: len(LEVELS)]]
    frame.with_columns(strings).write_parquet(path)


if __name__ == "__main__":
    if sys.argv[1] == "strings":
        write_strings(sys.argv[2])
    elif len(sys.argv) > 2:
        write_parquet(sys.argv[1], sys.argv[2])
    else:
        time_polars(sys.argv[1])
