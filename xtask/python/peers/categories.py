"""Boosting on raw category columns: by subsets beside LightGBM, and by crosses and target means beside CatBoost."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from .result import Result
from .timing import Timing, Unfinished, keep_best, run_json
from .workloads import GBT, Workload, ratios

LEVELS = (2, 4, 7, 12, 20, 50, 150, 600)
NUMBERS, ROWS, TEST_ROWS, ROUNDS = 6, 100_000, 50_000, 200
# The steps are those that `auto` puts in front of this learner.
STEPS = "cross+target-encode:min_categories=3,keep=true"
SYMMETRIC = f"{STEPS}+symmetric-boosting:rounds={ROUNDS},learning_rate=0.1,depth=5,early_stopping=false"
# Each workload has one peer, which treats categories as its spec does.
TWINS = {
    "gbt-categories": ("LightGBM", GBT.format(ROUNDS), ratios(2, 2)),
    "symmetric-categories": ("CatBoost", SYMMETRIC, ratios(2, 2)),
}
SLACK = 0.004
JOB = [sys.executable, "-B", "-m", "peers.categories"]


def files(cache: Path) -> list[Path]:
    return [cache / f"categories.{part}.csv" for part in ("train", "test")]


def make(cache: Path) -> None:
    """Levels of unequal frequency, each with an effect, and two interactions."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    n = ROWS + TEST_ROWS
    numbers = rng.normal(size=(n, NUMBERS)).round(5)
    codes = [(count * rng.random(n) ** 2).astype(int) for count in LEVELS]
    score = sum(rng.normal(scale=0.5, size=count)[own] for count, own in zip(LEVELS, codes, strict=True))
    score += np.sin(2 * numbers[:, 0]) + numbers[:, 1] * rng.normal(size=LEVELS[3])[codes[3]]
    score += rng.normal(size=(LEVELS[1], LEVELS[2]))[codes[1], codes[2]]
    columns: dict[str, Any] = {f"c{j}": [f"level{code}" for code in own] for j, own in enumerate(codes)}
    columns |= {f"x{j}": numbers[:, j] for j in range(NUMBERS)}
    frame = pd.DataFrame(columns | {"y": (score + rng.logistic(size=n) > np.median(score)).astype(int)})
    cache.mkdir(parents=True, exist_ok=True)
    train, test = files(cache)
    frame[:ROWS].to_csv(train, index=False)
    frame[ROWS:].to_csv(test, index=False)


def learner(peer: str, categories: list[str]) -> Any:
    if peer == "LightGBM":
        from lightgbm import LGBMClassifier

        return LGBMClassifier(n_estimators=ROUNDS, learning_rate=0.1, n_jobs=2, verbose=-1)
    from catboost import CatBoostClassifier

    # Depth 5 gives 32 leaves.
    settings = dict(iterations=ROUNDS, learning_rate=0.1, depth=5, thread_count=2, cat_features=categories)
    return CatBoostClassifier(**settings, verbose=False, allow_writing_files=False)


def time_peer(cache: Path, peer: str) -> Timing:
    import pandas as pd

    categories = [f"c{j}" for j in range(len(LEVELS))]
    frame = pd.concat(map(pd.read_csv, files(cache)), ignore_index=True).astype(dict.fromkeys(categories, "category"))
    y = frame.pop("y").to_numpy()
    best: Timing = {}
    start = time.perf_counter()
    for _ in range(3):
        before = time.perf_counter()
        model = learner(peer, categories).fit(frame[:ROWS], y[:ROWS])
        fitted = time.perf_counter()
        guess = model.predict(frame[ROWS:])
        keep_best(best, fitted - before, time.perf_counter() - fitted)
        if time.perf_counter() - start > 6:
            break
    return best | {"score": float((guess == y[ROWS:]).mean())}


def compare_categories(name: str, ml: Path, cache: Path) -> list[tuple[bool, str]]:
    """Prints every side's figures, and returns each verdict with whether it holds."""
    peer, spec, wanted = TWINS[name]
    run_json([*JOB, cache])
    train, test = files(cache)
    role = ["--target", "y", "--task", "classify", "--test", test]
    command = [ml, "fit", train, *role, "--model", spec, "--prep", "none", "--threads", "2", "--json"]
    ours: Timing = {}
    for _ in range(3):
        out = run_json(command, quiet=True)
        keep_best(ours, out["fit_seconds"], out["predict_seconds"])
        ours["score"] = out["test"]["accuracy"]
    peers: dict[str, Timing | Unfinished] = {peer: run_json([*JOB, cache, peer])}
    result = Result(name, Workload("categories", "classify", spec, {}, SLACK, wanted), {}, peers, ours)
    for side, timing in ({"ml": ours} | result.finished).items():
        print(f"{name:22}{side:21}" + "fit {fit:8.3f}  predict {predict:7.3f}  score {score:.4f}".format(**timing))
    return result.verdicts()


if __name__ == "__main__":
    if len(sys.argv) == 2:
        make(Path(sys.argv[1]))
    else:
        print(json.dumps(time_peer(Path(sys.argv[1]), sys.argv[2])))
