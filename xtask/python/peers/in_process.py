"""The same workloads through `mlrs` on NumPy arrays, timed by the code that times the peers; and single rows."""

import importlib
import json
import sys
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .result import Result
from .timing import run_json
from .workloads import Workload

NAME = "mlrs"
# Each ratio in Python must be this fraction of the command's.
KEPT_FRACTION = 0.9
ONE_ROW_RATIO = 5
ONE_ROW = {
    "linear_model": ["Ridge", "LogisticRegression"],
    "naive_bayes": ["GaussianNB"],
    "tree": ["DecisionTreeClassifier"],
    "ensemble": ["RandomForestClassifier", "HistGradientBoostingRegressor"],
    "svm": ["SVC"],
    "neighbors": ["KNeighborsClassifier"],
    "neural_network": ["MLPClassifier"],
    "cluster": ["KMeans"],
}


def learner(workload: Workload) -> tuple[str, dict[str, Any]]:
    """The class and the parameters that fit what the command does."""
    kind = {"classify": "Classifier", "regress": "Regressor"}.get(workload.task, "Clusterer")
    return f"mlrs.Spec{kind}", {"spec": workload.spec, "prepare": False}


def verdicts(result: Result) -> list[tuple[bool, str]]:
    found = []
    score = result.from_python["score"]
    if score < result.floor:
        found.append((False, f"{result.name} score in Python {score:.4f} < {result.floor:.4f}"))
    for phase in result.workload.wanted:
        of_command = result.ratio(phase)
        ratio = result.ratio_in_python(phase)
        text = f"{result.name} {phase} in Python {ratio:.2f}x, {ratio / of_command:.0%} of the command's ratio"
        found.append((ratio >= KEPT_FRACTION * of_command, text))
    return found


def time_one_row() -> dict[str, dict[str, float]]:
    """The seconds of one `predict`, by class and package."""
    warnings.simplefilter("ignore")
    x = np.random.default_rng(0).normal(size=(2000, 20))
    y = (x[:, 0] + x[:, 1] * x[:, 2] > 0).astype(int)
    seconds: dict[str, dict[str, float]] = {}
    for module, names in ONE_ROW.items():
        for name in names:
            for package in (NAME, "sklearn"):
                model = getattr(importlib.import_module(f"{package}.{module}"), name)().fit(x, y)
                calls = timeit.repeat(partial(model.predict, x[:1]), number=20, repeat=10)
                seconds.setdefault(name, {})[package] = min(calls) / 20
    return seconds


def compare_one_row(name: str, ml: Path, cache: Path) -> list[tuple[bool, str]]:
    found = []
    for kind, seconds in run_json([sys.executable, "-B", "-m", "peers.in_process"])["seconds"].items():
        ratio = seconds["sklearn"] / seconds[NAME]
        print(f"{name:18}{kind:31}mlrs {seconds[NAME] * 1e6:7.1f} µs  sklearn {seconds['sklearn'] * 1e6:7.1f} µs")
        found.append((ratio >= ONE_ROW_RATIO, f"{name} {kind} {ratio:.1f}x of {ONE_ROW_RATIO}x"))
    return found


CHECKS: dict[str, Callable[[str, Path, Path], list[tuple[bool, str]]]] = {"one-row": compare_one_row}

if __name__ == "__main__":
    print(json.dumps({"seconds": time_one_row()}))
