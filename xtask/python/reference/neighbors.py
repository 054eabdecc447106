"""Nearest-neighbour predictions and leave-one-out errors from scikit-learn."""

from typing import Any

from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from .bundled import load

FIXTURE = "crates/ml-neighbors/tests/fixtures/neighbors.json"


def case(metric: str, weights: str) -> dict[str, Any]:
    """Trained on the even rows, and asked about every 20th odd one."""
    settings = dict(n_neighbors=7, metric=metric, weights=weights, p=3 if metric == "minkowski" else 2)
    x, y = load("breast_cancer")
    probabilities = KNeighborsClassifier(**settings).fit(x[::2], y[::2]).predict_proba(x[1::40])
    # The first column, from the others.
    values = KNeighborsRegressor(**settings).fit(x[::2, 1:], x[::2, 0]).predict(x[1::40, 1:])
    return dict(metric=metric, weights=weights, probabilities=probabilities.ravel().tolist(), values=values.tolist())


def left_out_error(k: int) -> float:
    x, y = load("diabetes")
    guess = cross_val_predict(KNeighborsRegressor(k, weights="distance"), x[:100], y[:100], cv=LeaveOneOut())
    return float(((guess - y[:100]) ** 2).mean())


def build() -> dict[str, Any]:
    metrics = ("euclidean", "manhattan", "minkowski", "cosine")
    return {
        "cases": [case(metric, weights) for metric in metrics for weights in ("uniform", "distance")],
        "leave_one_out": [left_out_error(k) for k in range(1, 7)],
    }
