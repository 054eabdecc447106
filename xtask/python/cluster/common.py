"""The cluster and the generated rows of the benchmarks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import distributed
import numpy as np
import pandas as pd

N_WORKERS = 3


@contextmanager
def cluster(memory_limit: int) -> Iterator[Any]:
    """A scheduler and three worker processes of one thread each, on loopback."""
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "silence_logs": 40}
    with (
        distributed.LocalCluster(n_workers=N_WORKERS, memory_limit=memory_limit, **settings) as local,
        distributed.Client(local) as client,
    ):
        yield client


def rows(seed: int, n_rows: int, n_columns: int) -> Any:
    """Friedman's first function of five uniform columns among others, with noise of deviation 1."""
    rng = np.random.default_rng(seed)
    x = rng.random((n_columns, n_rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4] + rng.normal(size=n_rows)
    return pd.DataFrame({**{f"x{j}": column for j, column in enumerate(x)}, "y": y})


def rmse(predicted: Any, test: Any) -> float:
    return float(np.sqrt(np.mean((predicted - test["y"].to_numpy()) ** 2)))
