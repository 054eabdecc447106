"""The jobs that load data, each run in a process of its own.

Peers' thread pools fight when they share a process, and a child's peak memory starts from that of its parent.
"""

import importlib
import json
import sys
import time
import warnings
from pathlib import Path
from typing import Any

from . import in_process
from .matrices import Matrix
from .timing import Timing, keep_best
from .workloads import WORKLOADS


def make(matrix: Matrix, data: str) -> dict[str, Any]:
    try:
        matrix.make(Path(data))
    except FileNotFoundError as error:
        return {"missing": Path(error.filename).name}
    x, y, x_test, _ = matrix.arrays()
    shape = {"rows": len(x), "columns": x.shape[1], "test_rows": len(x_test), "targets": len(set(y.tolist()))}
    return {"scatter": float(x.var(0).sum() * len(x)), "shape": shape}


def time_peer(matrix: Matrix, workload: str, peer: str) -> Timing:
    warnings.simplefilter("ignore")
    task = WORKLOADS[workload].task
    path, settings = (
        in_process.learner(WORKLOADS[workload]) if peer == in_process.NAME else WORKLOADS[workload].peers[peer]
    )
    x, y, x_test, y_test = matrix.arrays()
    if peer.endswith("f32"):
        x, x_test = x.astype("f4"), x_test.astype("f4")
    module, cls = path.rsplit(".", 1)
    learner, start = getattr(importlib.import_module(module), cls), time.perf_counter()
    best: Timing = {}
    for _ in range(3):
        before = time.perf_counter()
        model = learner(**settings).fit(x, y)
        fitted = time.perf_counter()
        guess = model.predict(x_test)
        keep_best(best, fitted - before, time.perf_counter() - fitted)
        if time.perf_counter() - start > 6:
            break
    if task == "classify":
        score = (guess == y_test).mean()
    elif task == "regress":
        score = 1 - ((guess - y_test) ** 2).mean() / y_test.var()
    elif peer == in_process.NAME:
        score = model.facts_["inertia" if task == "cluster" else "iterations"]
    else:
        score = model.inertia_ if task == "cluster" else model.n_iter_
    return best | {"score": float(score)}


if __name__ == "__main__":
    cache, name, job, *rest = sys.argv[1:]
    matrix = Matrix(Path(cache), name)
    print(json.dumps(make(matrix, *rest) if job == "make" else time_peer(matrix, *rest)))
