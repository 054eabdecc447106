"""Reading a CSV file, beside Polars."""

import json
import sys
import time
from pathlib import Path

from .timing import run_json

MATRIX, RUNS = "halfmillion", 5
WANTED_RATIO, MOST_MEMORY = 1.0, 2.0


def compare_reading(name: str, ml: Path, cache: Path) -> list[tuple[bool, str]]:
    """Prints both sides' figures, and returns each verdict with whether it holds."""
    run_json([sys.executable, "-B", "-m", "peers.job", cache, MATRIX, "make", cache])
    path = cache / f"{MATRIX}.train.csv"
    peer = run_json([sys.executable, "-B", "-m", "peers.reading", path])
    runs = [run_json([ml, "describe", path, "--threads", "2", "--json"]) for _ in range(RUNS)]
    ours = min(runs, key=lambda run: run["read_seconds"])
    for side, figures in (("Polars", peer), ("ml", ours)):
        print(f"{name:18}{side:25}read {figures['read_seconds']:7.3f}  peak {figures['peak']:6.0f} MB", flush=True)

    means = zip((column["mean"] for column in ours["columns"]), peer["means"], strict=True)
    same = ours["rows"] == peer["rows"] and all(abs(own - other) < 1e-12 for own, other in means)
    ratio = peer["read_seconds"] / ours["read_seconds"]
    memory = max(run["peak"] for run in runs) / (ours["rows"] * len(ours["columns"]) * 8 / 1e6)
    return [
        (same, f"{name} gives the same rows and means"),
        (ratio >= WANTED_RATIO, f"{name} {ratio:.2f}x of {WANTED_RATIO}x"),
        (memory < MOST_MEMORY, f"{name} peaks at {memory:.2f} times the matrix, of at most {MOST_MEMORY}"),
    ]


def time_polars(path: str) -> None:
    import polars as pl  # Only in the child, whose peak memory is its own.

    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        frame = pl.read_csv(path)
        seconds.append(time.perf_counter() - start)
        rows, means = frame.height, frame.mean().row(0)
        del frame
    print(json.dumps({"read_seconds": min(seconds), "rows": rows, "means": means}))


if __name__ == "__main__":
    time_polars(sys.argv[1])
