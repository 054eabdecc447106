"""The cost of one case on one pair of files."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from peers.timing import run_json

from .cases import Data


class Cost(NamedTuple):
    fit: float
    predict: float
    memory: float


def run(ml: Path, *arguments: Any) -> tuple[dict[str, Any], float]:
    """The output on one thread, and the share of the time for which the process had a core."""
    start = time.perf_counter()
    out = run_json([ml, *arguments, "--threads", "1", "--json"], quiet=True)
    return out, min(1, out["cpu"] / (time.perf_counter() - start))


def measure(ml: Path, folder: Path, data: Data, spec: str, tasks: list[str]) -> Cost:
    train, test, model = (folder / name for name in ("train.csv", "test.csv", "fitted.model"))
    learner, prep = ("baseline", spec) if "prepare" in tasks else (spec, "none")
    fit = ["fit", train, "--model", learner, "--prep", prep]
    if not {"classify", "regress", "prepare"} & set(tasks):
        # `ml fit` tests no model without a target, so this prediction includes reading and writing.
        out, share = run(ml, *fit, "--drop", "y", "--output", model)
        predicted, _ = run(ml, "predict", model, test, "--output", folder / "predictions.json")
        return Cost(out["fit_seconds"] * share, predicted["cpu"], max(out["peak"], predicted["peak"]))
    task = "classify" if data.kind in ("blobs", "counts") else "regress"
    out, share = run(ml, *fit, "--target", "y", "--task", task, "--test", test)
    return Cost(out["fit_seconds"] * share, out["predict_seconds"] * share, out["peak"])
