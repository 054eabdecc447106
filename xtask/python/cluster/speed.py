"""Boosting beside xgboost.dask and lightgbm.dask: 100 trees of 31 leaves, on rows that the workers hold."""

import time
from collections.abc import Callable
from typing import Any

import dask.dataframe as dd
import distributed

from .common import N_WORKERS, cluster, rmse, rows

N_PARTITIONS = 2 * N_WORKERS
N_ROWS = 1_200_000
N_COLUMNS = 28
Predict = Callable[[Any], Any]


def ours(client: Any, frame: Any) -> tuple[Predict, str]:
    import mlrs.dask

    traffic = mlrs.dask.Traffic()
    model = mlrs.dask.fit(mlrs.SpecRegressor("gradient-boosting"), frame, "y", client=client, traffic=traffic)
    sizes = f"{traffic.bytes_sent / 1e6:.1f} MB sent, {traffic.bytes_received / 1e6:.0f} MB received"
    return model.predict, f"{traffic.rounds} rounds, {sizes}"


def xgboost(client: Any, frame: Any) -> tuple[Predict, str]:
    from xgboost import dask as xgb
    from xgboost.collective import Config

    settings = {"eta": 0.1, "max_leaves": 31, "max_depth": 0, "grow_policy": "lossguide", "lambda": 0, "max_bin": 255}
    matrix = xgb.DaskQuantileDMatrix(client, frame.drop(columns="y"), frame["y"], max_bin=255)
    trained = xgb.train(client, settings, matrix, num_boost_round=100, coll_cfg=Config(tracker_host_ip="127.0.0.1"))
    return trained["booster"].inplace_predict, ""


def lightgbm(client: Any, frame: Any) -> tuple[Predict, str]:
    from lightgbm import DaskLGBMRegressor

    model = DaskLGBMRegressor(client=client, verbose=-1).fit(frame.drop(columns="y"), frame["y"])
    return model.to_local().predict, ""


LIBRARIES = {"mlrs": ours, "xgboost": xgboost, "lightgbm": lightgbm}


def load(name: str) -> None:
    __import__(f"{name}.dask")


def clocks(client: Any) -> tuple[float, float, float]:
    """The wall clock, the CPU time of all the workers, and that of this process, which has the scheduler too."""
    of_workers = sum(client.run(time.process_time).values())
    return time.perf_counter(), of_workers, time.process_time()


def run(names: list[str]) -> None:
    test = rows(N_PARTITIONS, 100_000, N_COLUMNS)
    print("| library | seconds | CPU of the workers | of the client | test RMSE | |\n|---|--:|--:|--:|--:|---|")
    for name in names or LIBRARIES:
        with cluster(4_000_000_000) as client:
            # Imports and reading are not timed, and each worker has the same number of rows.
            load(name)
            client.run(load, name)
            workers = sorted(client.nthreads())
            size = N_ROWS // N_PARTITIONS
            parts = [
                client.submit(rows, k, size, N_COLUMNS, workers=workers[k % N_WORKERS]) for k in range(N_PARTITIONS)
            ]
            distributed.wait(parts)
            frame = dd.from_delayed(parts, meta=test.iloc[:0], verify_meta=False).persist()
            distributed.wait(frame)
            start = clocks(client)
            predict, note = LIBRARIES[name](client, frame)
            times = " | ".join(f"{end - begun:.1f}" for begun, end in zip(start, clocks(client), strict=True))
        print(
            f"| `{name}.dask` | {times} | {rmse(predict(test.drop(columns='y')), test):.4f} | {note} |",
            flush=True,
        )
