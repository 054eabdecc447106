"""scikit-learn's histogram boosting, on columns with so few values that both sides give each its own bin."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

FIXTURE = "crates/ml-ensemble/tests/fixtures/gradient_boosting.json"
ROWS = 400
SHOWN = 40
# Target, loss, whether the columns have gaps, and the penalty.
CASES = [
    ("real", "squared_error", False, 0.0),
    ("real", "squared_error", True, 5.0),
    ("count", "poisson", False, 0.0),
    ("two", "log_loss", False, 0.0),
    ("two", "log_loss", True, 1.0),
    ("three", "log_loss", False, 1.0),
]


def build() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    x = np.round(rng.normal(size=(ROWS, 4)) * [16, 16, 4, 1])
    signal = np.sin(x[:, 0] / 8) * 2 + x[:, 1] * x[:, 2] / 64 + x[:, 3] + rng.normal(size=ROWS)
    targets = {
        "real": signal.round(3),
        "count": rng.poisson(np.exp(signal / 3)),
        "two": (signal > 0) * 1,
        "three": np.digitize(signal, [-1, 1.5]),
    }
    gaps = np.flatnonzero(rng.random(x.size) < 0.1)
    holed = x.copy()
    holed.flat[gaps] = np.nan
    cases = []
    for target, loss, has_gaps, l2 in CASES:
        make = HistGradientBoostingClassifier if loss == "log_loss" else HistGradientBoostingRegressor
        model = make(loss=loss, max_iter=15, learning_rate=0.3, max_leaf_nodes=6, l2_regularization=l2)
        data = holed if has_gaps else x
        model.fit(data, targets[target])
        answer = model.predict_proba if loss == "log_loss" else model.predict
        answers = answer(data[:SHOWN]).ravel().round(9).tolist()
        cases.append({"target": target, "gaps": has_gaps, "l2": l2, "answers": answers})
    columns = {"x": x.ravel(), "gaps": gaps} | targets
    return {name: column.tolist() for name, column in columns.items()} | {"cases": cases}
