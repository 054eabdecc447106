"""Least squares, ridge and logistic regression from scikit-learn, run to tight tolerances."""

from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from .bundled import cyclic_weights, load

FIXTURE = "crates/ml-linear/tests/fixtures/linear.json"


def regression(alpha: float, intercept: bool, weighted: bool, rows: int) -> dict[str, Any]:
    x, y = (part[:rows] for part in load("diabetes"))
    learner = (
        Ridge(alpha, fit_intercept=intercept, solver="svd") if alpha else LinearRegression(fit_intercept=intercept)
    )
    model = learner.fit(x, y, sample_weight=cyclic_weights(rows) if weighted else None)
    case = dict(alpha=alpha, fit_intercept=intercept, weighted=weighted, rows=rows)
    return case | {"coefficients": model.coef_.tolist(), "intercept": float(model.intercept_)}


def logistic(data: str, columns: int, c: float | None, intercept: bool, weighted: bool) -> dict[str, Any]:
    x, y = load(data)
    x = x[:, :columns]
    learner = LogisticRegression(
        C=c or np.inf, fit_intercept=intercept, solver="newton-cholesky", tol=1e-13, max_iter=1000
    )
    model = learner.fit(x, y, sample_weight=cyclic_weights(len(y)) if weighted else None)
    case = dict(data=data, columns=columns, c=c, fit_intercept=intercept, weighted=weighted)
    return case | {"probabilities": model.predict_proba(x[::20]).ravel().tolist()}


def build() -> dict[str, Any]:
    variants = [(True, False, 442), (True, True, 442), (False, True, 442), (True, True, 7), (False, False, 7)]
    return {
        "regression": [regression(alpha, *variant) for alpha in (0, 0.1, 100) for variant in variants],
        "logistic": [
            logistic("breast_cancer", 30, 1, True, False),
            logistic("breast_cancer", 30, 0.01, False, True),
            logistic("breast_cancer", 5, None, True, True),
            logistic("iris", 4, 10, True, False),
            logistic("wine", 13, 1, True, True),
            logistic("wine", 3, None, True, False),
        ],
    }
