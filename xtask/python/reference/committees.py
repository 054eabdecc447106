"""scikit-learn's SAMME on three classes."""

from typing import Any

from sklearn.ensemble import AdaBoostClassifier

from .bundled import load

FIXTURE = "crates/ml-ensemble/tests/fixtures/committees.json"


def build() -> dict[str, Any]:
    x, y = load("wine")
    model = AdaBoostClassifier(n_estimators=15, learning_rate=0.7, random_state=0).fit(x, y)
    return {
        "weights": model.estimator_weights_.tolist(),
        "errors": model.estimator_errors_.tolist(),
        "staged_errors": [1 - score for score in model.staged_score(x, y)],
    }
