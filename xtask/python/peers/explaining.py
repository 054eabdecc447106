"""Shapley values beside XGBoost's `pred_contribs` and the `shap` package, on trees of the same size and two threads."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .evaluation import Verdicts
from .timing import run_json

COLUMNS = 20
TRAINING_ROWS = 20_000
ROUNDS = 300
DEPTH = 6
TREES = 50
LEAF_ROWS = 5
# The rows that are explained. `shap` takes some hundredths of a second for each.
ROWS = {"boosting": 10_000, "forest": 128}
SPECS = {
    "boosting": f"gradient-boosting:rounds={ROUNDS},max_depth={DEPTH},max_leaves={2**DEPTH},min_samples_leaf=20",
    "forest": f"forest:trees={TREES},min_samples_leaf={LEAF_ROWS}",
}


def write_rows(path: Path, count: int, seed: int) -> tuple[Any, Any]:
    """Friedman's first function, and smaller effects of the other columns."""
    import numpy as np

    rng = np.random.default_rng(seed)
    x = rng.random((count, COLUMNS)).round(6)
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    y += np.sin(6 * x[:, 5:]).sum(1) + rng.normal(size=count)
    header = ",".join([*(f"x{j}" for j in range(COLUMNS)), "y"])
    np.savetxt(path, np.column_stack([x, y]), fmt="%.6f", delimiter=",", header=header, comments="")
    return x, y


def best_seconds(work: Callable[[], Any]) -> float:
    runs: list[float] = []
    while len(runs) < 3 and sum(runs) < 5:
        start = time.perf_counter()
        work()
        runs.append(time.perf_counter() - start)
    return min(runs)


def time_xgboost(x: Any, y: Any, new: Any) -> dict[str, Any]:
    import xgboost

    settings = {"max_depth": DEPTH, "min_child_weight": 20, "eta": 0.1, "lambda": 0, "nthread": 2}
    model = xgboost.train(settings, xgboost.DMatrix(x, y), ROUNDS)
    rows = xgboost.DMatrix(new)
    seconds = best_seconds(lambda: model.predict(rows, pred_contribs=True))
    leaves = sum(tree.count("leaf=") for tree in model.get_dump())
    return {"peer": f"xgboost {xgboost.__version__}", "seconds": seconds, "leaves": leaves}


def time_shap(x: Any, y: Any, new: Any) -> dict[str, Any]:
    """`shap` explains on one thread, so it is credited with a perfect second one."""
    import shap
    from sklearn.ensemble import RandomForestRegressor

    model = RandomForestRegressor(TREES, min_samples_leaf=LEAF_ROWS, n_jobs=2, random_state=0).fit(x, y)
    explainer = shap.TreeExplainer(model)
    seconds = best_seconds(lambda: explainer.shap_values(new, check_additivity=False)) / 2
    leaves = sum(int(tree.get_n_leaves()) for tree in model.estimators_)
    return {"peer": f"shap {shap.__version__}, halved", "seconds": seconds, "leaves": leaves}


def time_peer(kind: str, cache: Path) -> dict[str, Any]:
    x, y = write_rows(cache / "explain.train.csv", TRAINING_ROWS, 0)
    new, _ = write_rows(cache / "explain.new.csv", ROWS[kind], 1)
    return {"boosting": time_xgboost, "forest": time_shap}[kind](x, y, new)


def compare(name: str, ml: Path, cache: Path) -> Verdicts:
    kind = name.removeprefix("explain-")
    cache.mkdir(parents=True, exist_ok=True)
    peer = run_json([sys.executable, "-B", "-m", "peers.explaining", kind, cache])
    model, new = cache / "explain.model", cache / "explain.new.csv"
    common = ["--threads", "2", "--json"]
    run_json([ml, "fit", cache / "explain.train.csv", "--target", "y", "--model", SPECS[kind], "-o", model, *common])
    leaves = run_json([ml, "show", model, *common])["leaves"]
    runs = [run_json([ml, "explain", model, new, *common], quiet=True) for _ in range(3)]
    seconds = min(run["explain_seconds"] for run in runs)
    print(f"{name:18}{peer['peer']:25}seconds {peer['seconds']:7.3f}  leaves {peer['leaves']}")
    print(f"{name:18}{'ml':25}seconds {seconds:7.3f}  leaves {leaves}")
    predictions = run_json([ml, "predict", model, new, *common])["predictions"]
    sums = [base + sum(values) for base, values in zip(runs[0]["base"], runs[0]["values"], strict=True)]
    ratio = peer["seconds"] / seconds
    return [
        (ratio >= 3, f"{name} {ratio:.2f}x of 3x"),
        (leaves >= 0.9 * peer["leaves"], f"{name} has at least 90% of the peer's leaves"),
        (all(abs(a - b) < 1e-9 for a, b in zip(sums, predictions, strict=True)), f"{name} sums to the predictions"),
    ]


CHECKS: dict[str, Callable[[str, Path, Path], Verdicts]] = {"explain-boosting": compare, "explain-forest": compare}

if __name__ == "__main__":
    print(json.dumps(time_peer(sys.argv[1], Path(sys.argv[2]))))
