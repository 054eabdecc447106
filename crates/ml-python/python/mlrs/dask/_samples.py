"""The rows that a forest is grown on: all of them on each worker, or else the largest samples that fit."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from dask.base import annotate
from dask.delayed import delayed
from distributed.system import MEMORY_LIMIT

# The fraction of a worker's memory limit, and of the client's, that samples and their trees may take.
MEMORY_SHARE = 1 / 3
# A sample is held in pieces, joined, converted and ranked.
ROW_COPIES = 4
# A row's part of an unpruned tree, with the copies that are sent.
TREE_BYTES = 150


def _size(table: Any) -> tuple[int, int]:
    return len(table), max(int(table.memory_usage(index=False, deep=True).sum()), 8 * table.size)


def _most_rows(workers: Sequence[Any], row_bytes: float, n_trees: int) -> float:
    own_trees = math.ceil(n_trees / len(workers))
    of_workers = (
        (own["memory_limit"] or MEMORY_LIMIT) / (ROW_COPIES * own["nthreads"] * row_bytes + TREE_BYTES * own_trees)
        for own in workers
    )
    return float(max(MEMORY_SHARE * min(MEMORY_LIMIT / (TREE_BYTES * n_trees), *of_workers), 1))


def _deal(table: Any, number: int, n_samples: int, fraction: float, seed: int) -> list[Any]:
    """Rows lie at random on a circle, and the samples are evenly spaced arcs of it, so they overlap the least."""
    places = np.random.default_rng([seed, number]).random(len(table))
    return [table[(places - k / n_samples) % 1 < fraction] for k in range(n_samples)]


def _joined(pieces: list[Any]) -> Any:
    return pd.concat([piece for piece in pieces if len(piece)] or pieces[:1], ignore_index=True)


def draw(client: Any, workers: Any, parts: Sequence[Any], n_trees: int, seed: int) -> tuple[list[Any], float]:
    """At most `n_trees` samples of the `parts`, spread over the `workers`, and the fraction of the rows in each."""
    sizes = client.compute([delayed(_size)(part) for part in parts], sync=True)
    n_rows, n_bytes = map(sum, zip(*sizes, strict=True))
    fraction = min(_most_rows(list(workers.values()), n_bytes / n_rows, n_trees) / n_rows, 1)
    n_samples = min(max(len(workers), math.ceil(1 / fraction)), n_trees)
    if fraction < 1:
        deal = delayed(_deal, nout=n_samples)
        dealt = [list(deal(part, number, n_samples, fraction, seed)) for number, part in enumerate(parts)]
    else:
        dealt = [[part] * n_samples for part in parts]
    samples = []
    addresses = sorted(workers)
    for k in range(n_samples):
        with annotate(workers=[addresses[k % len(addresses)]], allow_other_workers=True):
            samples.append(delayed(_joined, pure=False)([pieces[k] for pieces in dealt]))
    # Dask spills these to disk, and makes them again if they are lost.
    return list(client.persist(samples, optimize_graph=False)), fraction
