"""Lasso, elastic net, tuned ridge, Bayesian regression and sparse logistic regression from scikit-learn."""

from typing import Any

import numpy as np
from sklearn.linear_model import BayesianRidge, ElasticNet, LogisticRegression, RidgeCV

from .bundled import cyclic_weights, load

FIXTURE = "crates/ml-linear/tests/fixtures/penalties.json"


def net(alpha: float, l1_ratio: float, intercept: bool, weighted: bool, rows: int) -> dict[str, Any]:
    x, y = (part[:rows] for part in load("diabetes"))
    learner = ElasticNet(alpha, l1_ratio=l1_ratio, fit_intercept=intercept, tol=1e-15, max_iter=1_000_000)
    model = learner.fit(x, y, sample_weight=cyclic_weights(rows) if weighted else None)
    case = dict(alpha=alpha, l1_ratio=l1_ratio, fit_intercept=intercept, weighted=weighted, rows=rows)
    return case | {"coefficients": model.coef_.tolist(), "intercept": float(model.intercept_)}


def logistic(data: str, columns: int, c: float, l1_ratio: float, balanced: bool) -> dict[str, Any]:
    x, y = load(data)
    x = ((x - x.mean(0)) / x.std(0))[:, :columns]
    weight = "balanced" if balanced else None
    learner = LogisticRegression(
        C=c, l1_ratio=l1_ratio, class_weight=weight, solver="saga", tol=1e-13, max_iter=100_000, random_state=0
    )
    model = learner.fit(x, y)
    case = dict(data=data, columns=columns, c=c, l1_ratio=l1_ratio, balanced=balanced)
    return case | {"coefficients": model.coef_.ravel().tolist()}


def build() -> dict[str, Any]:
    x, y = load("diabetes")
    ridge = RidgeCV([0.1, 10, 1000], store_cv_results=True).fit(x, y)
    flat = dict(alpha_1=0, alpha_2=0, lambda_1=0, lambda_2=0)
    bayes = BayesianRidge(fit_intercept=False, tol=1e-13, max_iter=10_000, compute_score=True, **flat).fit(x, y)
    penalties: list[tuple[float, float]] = [(0.1, 1), (10, 1), (1, 0.5)]
    variants = [(True, False, 442), (False, True, 442), (True, True, 40), (True, False, 8)]
    return {
        "net": [net(alpha, share, *variant) for alpha, share in penalties for variant in variants],
        "leave_one_out": ridge.cv_results_.mean(0).tolist(),
        "bayesian": {
            "coefficients": bayes.coef_.tolist(),
            "figures": [bayes.lambda_, bayes.alpha_, bayes.scores_[-1]],
            "variances": np.diag(bayes.sigma_).tolist(),
            "predictive_sd": bayes.predict(x[:3], return_std=True)[1].tolist(),
        },
        "logistic": [
            logistic("breast_cancer", 30, 0.1, 1, False),
            logistic("breast_cancer", 10, 1, 0.5, True),
            logistic("wine", 13, 0.2, 1, False),
        ],
    }
