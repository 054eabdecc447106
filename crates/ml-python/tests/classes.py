"""An instance of every class, set to be quick on tiny data."""

from typing import Any

import mlrs
from sklearn.base import BaseEstimator

NAMES = [name for name in mlrs.__all__ if not name.endswith(("Warning", "Explanation", "Report", "load"))]
QUICK = {"n_estimators": 5, "rounds": 20, "folds": 2, "restarts": 1}
SETTINGS: dict[str, dict[str, Any]] = {
    "AutoClassifier": {"members": ["logistic"]},
    "AutoRegressor": {"members": ["ridge"]},
    "Bins": {"output": "index"},
    "ConformalClassifier": {"base": "logistic"},
    "ConformalRegressor": {"base": "ridge"},
    "ExpertsClassifier": {"max_iter": 5},
    "ExpertsRegressor": {"max_iter": 5},
    "GradientBoostingRegressor": {"n_estimators": 20},
    "HistGradientBoostingClassifier": {"max_iter": 10, "min_samples_leaf": 5},
    "HistGradientBoostingRegressor": {"max_iter": 20, "min_samples_leaf": 5},
    "KMeans": {"n_clusters": 2, "n_init": 2},
    "LogTargetRegressor": {"base": "ridge"},
    "ElasticNetCV": {"alphas": 5, "cv": 2, "tol": 1e-12, "max_iter": 100_000},
    "LassoCV": {"alphas": 5, "cv": 2, "tol": 1e-12, "max_iter": 100_000},
    "LogisticRegressionCV": {"Cs": [1.0], "cv": 2},
    "MLPClassifier": {"hidden_layer_sizes": (10,), "learning_rate_init": 0.03, "max_iter": 50},
    "MLPRegressor": {"hidden_layer_sizes": (10,), "learning_rate_init": 0.03, "max_iter": 50},
    "OneHotEncoder": {"handle_unknown": "ignore"},
    "Perceptron": {"max_iter": 20},
    "SpecClassifier": {"spec": "logistic"},
    "SpecClusterer": {"spec": "kmeans:clusters=3"},
    "SpecRegressor": {"spec": "ridge"},
    "SymmetricBoostingClassifier": {"learning_rate": 0.3, "depth": 3},
    "SymmetricBoostingRegressor": {"learning_rate": 0.3, "depth": 3},
    "TabularNetClassifier": {"hidden": "16", "epochs": 15, "learning_rate": 0.05},
    "TabularNetRegressor": {"hidden": "16", "epochs": 15, "learning_rate": 0.05},
}


def instance(name: str) -> BaseEstimator:
    kind = getattr(mlrs, name)
    if name.startswith(("Voting", "Stacking")):
        classifies = name.endswith("Classifier")
        members = [mlrs.LogisticRegression(), mlrs.GaussianNB()] if classifies else [mlrs.Ridge(), mlrs.Ridge(10.0)]
        return kind(list(zip("ab", members, strict=True)))
    estimator = kind()
    quick = {key: value for key, value in QUICK.items() if key in estimator.get_params()}
    return estimator.set_params(**(quick | SETTINGS.get(name, {})))
