"""A table, and a way to cut it that leaves partitions empty or short of classes and categories."""

from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import delayed


def table(n_rows: int, seed: int) -> pd.DataFrame:
    """Sorted, so that partitions lack classes and categories."""
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, n_rows))
    shade = rng.integers(4, size=n_rows)
    value = 2 * a - b + shade / 2 + noise
    columns = {
        "a": a,
        "b": np.where(rng.random(n_rows) < 0.1, np.nan, b),
        "colour": np.array(["red", "green", "blue", None])[shade],
        "value": value,
        "count": rng.poisson(np.exp(value / 4)),
        "class": np.array(["low", "middle", "top"])[np.digitize(value, [0, 2])],
        "weight": rng.choice([0.5, 1, 2], n_rows),
    }
    return pd.DataFrame(columns).sort_values(["class", "colour"], ignore_index=True)


def spread(rows: pd.DataFrame) -> Any:
    """Five partitions, of which the second is empty."""
    cuts = [0, len(rows) // 10, len(rows) // 10, len(rows) // 2, len(rows) - 50, len(rows)]
    parts = [delayed(rows.iloc[first:end]) for first, end in zip(cuts, cuts[1:], strict=False)]
    return dd.from_delayed(parts, meta=rows.iloc[:0])


ROWS = table(3000, 0)
NEW = table(3000, 1)
