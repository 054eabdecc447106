"""Two checks that fit no peer's model: AUC beside scikit-learn, and a search on one thread and on two."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .timing import run_json

Verdicts = list[tuple[bool, str]]


def time_peer_auc(path: Path) -> dict[str, float]:
    import numpy as np
    from sklearn.metrics import roc_auc_score

    rng = np.random.default_rng(0)
    truth = rng.random(10_000_000) < 0.3
    scores = rng.normal(size=len(truth)) + truth
    np.stack([truth, scores], axis=1).astype("<f8").tofile(path)
    runs = []
    for _ in range(2):
        start = time.perf_counter()
        value = roc_auc_score(truth, scores)
        runs.append(time.perf_counter() - start)
    return {"auc": value, "seconds": min(runs)}


def write_search_data(path: Path) -> dict[str, float]:
    import numpy as np

    rng = np.random.default_rng(0)
    x = rng.normal(size=(20_000, 30))
    y = (x @ rng.normal(size=(30, 5)) + rng.gumbel(size=(len(x), 5))).argmax(1)
    header = ",".join([*(f"x{j}" for j in range(30)), "y"])
    np.savetxt(path, np.column_stack([x, y]), fmt="%.6g", delimiter=",", header=header, comments="")
    return {}


def in_own_process(job: str, path: Path) -> dict[str, Any]:
    path.parent.mkdir(parents=True, exist_ok=True)
    return run_json([sys.executable, "-B", "-m", "peers.evaluation", job, path])


def auc(name: str, ml: Path, cache: Path) -> Verdicts:
    peer = in_own_process("auc", cache / "scores.f64")
    ours = run_json([ml.parent / "examples/time_auc", cache / "scores.f64"])
    for side, timing in {"sklearn": peer, "ml": ours}.items():
        print(f"{name:18}{side:25}" + "seconds {seconds:7.3f}  auc {auc:.12f}  peak {peak:6.0f} MB".format(**timing))
    ratio = peer["seconds"] / ours["seconds"]
    same = abs(peer["auc"] - ours["auc"]) <= 1e-10
    return [(ratio >= 3, f"{name} {ratio:.2f}x of 3x"), (same, f"{name} equals the peer's value")]


def search(name: str, ml: Path, cache: Path) -> Verdicts:
    in_own_process("search", cache / "search.csv")
    grid = ["--model", "logistic", "--grid", "c=0.0001,0.001,0.01,0.1,1,10,100,1000", "--folds", "5"]
    command = [ml, "tune", cache / "search.csv", "--target", "y", "--task", "classify", *grid, "--json"]
    runs = [(threads, run_json([*command, "--threads", threads])) for _ in range(3) for threads in "12"]
    seconds = {count: min(run["seconds"] for threads, run in runs if threads == count) for count in "12"}
    for count, best in seconds.items():
        print(f"{name:18}{'ml, threads ' + count:25}seconds {best:7.3f}")
    ratio = seconds["1"] / seconds["2"]
    same = all(run["trials"] == runs[0][1]["trials"] for _, run in runs)
    return [(ratio >= 1.7, f"{name} {ratio:.2f}x of 1.7x"), (same, f"{name} gives the same trials")]


CHECKS: dict[str, Callable[[str, Path, Path], Verdicts]] = {"auc-ten-million": auc, "search-threads": search}

if __name__ == "__main__":
    jobs = {"auc": time_peer_auc, "search": write_search_data}
    print(json.dumps(jobs[sys.argv[1]](Path(sys.argv[2]))))
