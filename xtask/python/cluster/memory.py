"""Fits Parquet files of over three times a worker's memory limit."""

import tempfile
import time
from pathlib import Path

import mlrs.dask

from .common import cluster, rmse, rows

MEMORY_LIMIT = 1_200_000_000
N_FILES = 114
FILE_ROWS = 40_000
N_COLUMNS = 100
SPECS = ["gradient-boosting:rounds=20", "ridge", "forest:trees=12"]


def peak_bytes() -> int:
    """The most memory that this process has had resident. Only Linux says."""
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def run(specs: list[str]) -> None:
    test = rows(N_FILES, FILE_ROWS, N_COLUMNS)
    with tempfile.TemporaryDirectory() as folder:
        for k in range(N_FILES):
            rows(k, FILE_ROWS, N_COLUMNS).to_parquet(f"{folder}/{k}.parquet", compression=None, use_dictionary=False)
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
        print(f"{N_FILES * FILE_ROWS} rows, {size / 1e6:.0f} MB of Parquet, {MEMORY_LIMIT / 1e6:.0f} MB a worker\n")
        print("| spec | peak MB of each worker | rounds | reads | MB sent | MB received | test RMSE | seconds |")
        print("|---|---|--:|--:|--:|--:|--:|--:|", flush=True)
        for spec in specs or SPECS:
            with cluster(MEMORY_LIMIT) as client:
                workers = set(client.nthreads())
                traffic = mlrs.dask.Traffic()
                start = time.perf_counter()
                model = mlrs.dask.fit(mlrs.SpecRegressor(spec), folder, "y", traffic=traffic)
                seconds = time.perf_counter() - start
                peaks = client.run(peak_bytes)
            if set(peaks) != workers:
                raise SystemExit(f"{spec}: a worker was restarted")
            print(
                f"| `{spec}` | {', '.join(f'{peak / 1e6:.0f}' for peak in peaks.values())} | {traffic.rounds} "
                f"| {traffic.reads} | {traffic.bytes_sent / 1e6:.1f} | {traffic.bytes_received / 1e6:.0f} "
                f"| {rmse(model.predict(test), test):.3f} | {seconds:.0f} |",
                flush=True,
            )
