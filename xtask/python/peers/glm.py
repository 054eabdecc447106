"""Poisson and Tweedie fits of an insurance portfolio, beside glum and scikit-learn.

All sides minimise the same objective. glum gets the categories as they are, and scikit-learn sparse indicators that
are made before its clock starts. Each peer runs at its default tolerance, and counts if its deviance is ours to a part
in 10⁴.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .evaluation import Verdicts
from .timing import run_json

ROWS = 600_000
LEVELS = [2, 3, 5, 7, 9, 12, 16, 22, 30, 44, 60, 90]
ALPHA = 1e-4
POWER = 1.5
SAME_DEVIANCE = 1e-4
WANTED = 2
PEERS = {"ridge": ["glum", "sklearn-lbfgs", "sklearn-newton-cholesky"], "lasso": ["glum"]}


def write_portfolio(path: Path, family: str) -> dict[str, float]:
    """Levels of unequal size that depend on each other, and a claim rate of about 10% a year."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    shared = rng.random(ROWS)
    score = np.full(ROWS, -2.5)
    columns = {}
    for j, count in enumerate(LEVELS):
        place = np.where(rng.random(ROWS) < 0.2, shared, rng.random(ROWS))
        codes = (count * place**2).astype(int)
        score += (rng.normal(0, 0.25, count) * (rng.random(count) < 0.6))[codes]
        columns[f"c{j}"] = pd.Categorical.from_codes(codes, [f"l{k}" for k in range(count)])
    years = rng.uniform(0.1, 1, ROWS).round(2)
    claims = rng.poisson(years * np.exp(score))
    total = claims if family == "poisson" else rng.gamma(2 * claims, 0.5)
    pd.DataFrame(columns | {"years": years, "y": (total / years).round(4)}).to_csv(path, index=False)
    return {}


def time_peer(path: Path, family: str, penalty: str, peer: str) -> dict[str, float]:
    import pandas as pd
    from sklearn.metrics import mean_tweedie_deviance

    warnings.simplefilter("ignore")
    x = pd.read_csv(path, dtype={f"c{j}": "category" for j in range(len(LEVELS))})
    y, years = x.pop("y").to_numpy(), x.pop("years").to_numpy()
    power = 1 if family == "poisson" else POWER
    if peer == "glum":
        from glum import GeneralizedLinearRegressor, TweedieDistribution

        distribution = "poisson" if family == "poisson" else TweedieDistribution(power)
        model = GeneralizedLinearRegressor(family=distribution, alpha=ALPHA, l1_ratio=float(penalty == "lasso"))
    else:
        from sklearn.linear_model import PoissonRegressor, TweedieRegressor
        from sklearn.preprocessing import OneHotEncoder

        x = OneHotEncoder().fit_transform(x)
        settings = {"alpha": ALPHA, "solver": peer.removeprefix("sklearn-"), "max_iter": 1000}
        model = PoissonRegressor(**settings) if family == "poisson" else TweedieRegressor(power=power, **settings)
    runs: list[float] = []
    while len(runs) < 3 and sum(runs) < 3:
        start = time.perf_counter()
        model.fit(x, y, sample_weight=years)
        runs.append(time.perf_counter() - start)
    deviance = mean_tweedie_deviance(y, model.predict(x), sample_weight=years, power=power) * years.sum()
    return {"seconds": min(runs), "deviance": deviance}


def in_own_process(*arguments: Any) -> dict[str, Any]:
    return run_json([sys.executable, "-B", "-m", "peers.glm", *arguments])


def compare(name: str, ml: Path, cache: Path) -> Verdicts:
    _, family, penalty = name.split("-")
    path = cache / f"portfolio-{family}.csv"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        in_own_process("write", path, family)
    spec = f"glm:family={family},alpha={ALPHA},l1_ratio={int(penalty == 'lasso')}"
    command = [ml, "fit", path, "--target", "y", "--weight", "years", "--model", spec, "--threads", "2", "--json"]
    ours = min((run_json(command, quiet=True) for _ in range(3)), key=lambda run: run["fit_seconds"])
    ours["seconds"] = ours["fit_seconds"]
    peers = {peer: in_own_process("time", path, family, penalty, peer) for peer in PEERS[penalty]}
    for side, timing in ({"ml": ours} | peers).items():
        figures = "fit {seconds:8.3f}  deviance {deviance:.3f}  peak {peak:6.0f} MB".format(**timing)
        print(f"{name:18}{side:25}{figures}", flush=True)
    alike = [own["seconds"] for own in peers.values() if abs(own["deviance"] / ours["deviance"] - 1) <= SAME_DEVIANCE]
    if not alike:
        return [(False, f"{name} has no peer with the same deviance")]
    ratio = min(alike) / ours["seconds"]
    tables = ours["peak"] / (ROWS * (len(LEVELS) + 2) * 8 / 1e6)
    return [
        (ratio >= WANTED, f"{name} {ratio:.2f}x of {WANTED}x"),
        (ours["converged"], f"{name} converges"),
        (tables < 2, f"{name} takes {tables:.2f} times the table's memory, of 2"),
    ]


CHECKS: dict[str, Callable[[str, Path, Path], Verdicts]] = {
    f"glm-{family}-{penalty}": compare for family in ("poisson", "tweedie") for penalty in PEERS
}

if __name__ == "__main__":
    jobs: dict[str, Callable[..., dict[str, float]]] = {"write": write_portfolio, "time": time_peer}
    print(json.dumps(jobs[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])))
