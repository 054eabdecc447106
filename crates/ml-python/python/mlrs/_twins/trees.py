"""The twins of trees, forests and gradient boosting."""

import math
import numbers
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from . import ensemble_methods, tree_methods
from .rules import (
    CLASS_WEIGHT,
    CLASS_WEIGHT_BY_ROWS,
    MAX_FEATURES,
    MAX_SAMPLES,
    Call,
    Lacking,
    Rule,
    Settings,
    Twin,
    cases,
    changed,
    choice,
    elsewhere,
    pick,
    rows,
)

Rules = dict[str, Rule | str]

# scikit-learn's `early_stopping="auto"` stops early above this many rows.
MANY_ROWS = 10_000


def _early_stopping(wanted: Any, call: Call) -> Settings:
    if wanted == "auto":
        wanted = call.shape is not None and call.shape[0] > MANY_ROWS
    return {"early_stopping": wanted}


def _validation_fraction(size: Any, call: Call) -> Settings:
    if size is None:
        raise Lacking("it stops early on rows that it holds out")
    return {"validation_fraction": size / call.size(0) if isinstance(size, numbers.Integral) else size}


def _distinct_rows(key: str, least: int) -> Rule:
    """scikit-learn's forests count the distinct rows of a sample. The library's fast grower counts its draws."""

    def convert(value: Any, call: Call) -> Settings:
        own = call.estimator
        count = rows(key, least).convert(value, call)[key]
        # Only where rows are drawn evenly is there a known number of draws to a distinct row.
        is_even = own.bootstrap and call.weighted is None and getattr(own, "class_weight", None) is None
        if not is_even or count <= least:
            return {key: count, "count_rows": not is_even}
        fraction = MAX_SAMPLES.convert(own.max_samples, call).get("max_samples", 1)
        return {key: round(count * fraction / -math.expm1(-fraction))}

    return Rule(
        key,
        convert,
        "A number of distinct rows, or a fraction of the rows. With `bootstrap` and no weights, on average.",
    )


def _sampling_weight(value: Any, call: Call) -> Settings:
    """scikit-learn's forests draw rows by their class's weight, where the library's weigh the rows that they drew."""
    data = call.data
    if isinstance(value, str) and value == "balanced_subsample":
        return {"class_weight": "balanced"}
    if value is None or not call.estimator.bootstrap or data is None or data.answers.classes is None:
        return CLASS_WEIGHT.convert(value, call)
    answers: Any = data.answers
    classes = np.array(answers.classes)
    factors = compute_class_weight(value, classes=classes, y=classes[answers.values], sample_weight=answers.weights)
    answers.weights = factors[answers.values] * (1 if answers.weights is None else answers.weights)
    return {}


def _column_fraction(fraction: float, call: Call) -> Settings:
    # Here scikit-learn rounds up.
    return MAX_FEATURES.convert(
        fraction if call.shape is None or fraction == 1 else math.ceil(fraction * call.size(1)), call
    )


def _loss(*names: str, quantile: str) -> Rule:
    def convert(loss: Any, call: Call) -> Settings:
        settings = choice("loss", *names).convert(loss, call)
        level = getattr(call.estimator, quantile)
        if loss == "quantile" and level is None:
            raise ValueError(f"loss='quantile' needs `{quantile}`")
        return settings | ({"quantile": level} if loss in ("quantile", "huber") else {})

    return Rule("loss", convert, f"One of {', '.join(map(repr, names))}.")


_GROWTH: Rules = {
    "max_depth": "max_depth",
    "min_samples_split": rows("min_samples_split", 2),
    "min_samples_leaf": rows("min_samples_leaf", 1),
    "min_weight_fraction_leaf": "min_weight_fraction_leaf",
    "max_features": MAX_FEATURES,
    "max_leaf_nodes": "max_leaves",
    "min_impurity_decrease": "min_impurity_decrease",
}
_FOR_CLASSES: Rules = {
    "criterion": choice("criterion", "gini", "entropy", log_loss="entropy"),
}
_FOR_VALUES: Rules = {"criterion": choice("criterion", "squared_error", "absolute_error")}
_TREE: Rules = _GROWTH | {
    "splitter": cases({"best": {}, "random": {"random_splits": True}}, "'best' or 'random'."),
    "ccp_alpha": "ccp_alpha",
}
_WARM = elsewhere("Whether a further fit to the same rows keeps the members so far. It takes the time of a whole fit.")
SAMPLES: Rules = {
    "warm_start": _WARM,
    "n_estimators": "trees",
    "bootstrap": "bootstrap",
    "max_samples": MAX_SAMPLES,
    "oob_score": changed("out_of_bag", lambda wanted: pick(wanted, {False: False, True: True})),
}
_HISTOGRAMS: Rules = {
    "warm_start": _WARM,
    "learning_rate": "learning_rate",
    "max_iter": "rounds",
    "max_leaf_nodes": "max_leaves",
    "max_depth": "max_depth",
    "min_samples_leaf": "min_samples_leaf",
    "l2_regularization": "l2",
    "max_features": Rule("max_features", _column_fraction, "The fraction of the columns that each node draws."),
    "max_bins": "max_bins",
    "categorical_features": elsewhere("'from_dtype', or the names, indices or mask of the categorical columns."),
    "early_stopping": Rule("early_stopping", _early_stopping, "Whether to stop early; 'auto' does above 10,000 rows."),
    "validation_fraction": Rule("validation_fraction", _validation_fraction),
    "n_iter_no_change": "patience",
    "tol": "tol",
}
_BOOSTING: Rules = {
    "min_samples_split": rows("min_samples_split", 2),
    "warm_start": _WARM,
    "learning_rate": "learning_rate",
    "n_estimators": "rounds",
    "subsample": "subsample",
    "min_samples_leaf": rows("min_samples_leaf", 1),
    "max_depth": "max_depth",
    "max_features": MAX_FEATURES,
    "max_leaf_nodes": "max_leaves",
    "validation_fraction": "validation_fraction",
    "n_iter_no_change": Rule(
        "patience", lambda count, _: {} if count is None else {"early_stopping": True, "patience": count}
    ),
    "tol": "tol",
}
_FOREST: Rules = _GROWTH | SAMPLES
_FOREST |= {key: _distinct_rows(key, least) for key, least in (("min_samples_leaf", 1), ("min_samples_split", 2))}
_CLASS_FOREST: Rules = (
    _FOREST
    | _FOR_CLASSES
    | {
        "class_weight": Rule(
            "class_weight", _sampling_weight, "None, 'balanced', 'balanced_subsample', or a dict from class to factor."
        )
    }
)
_VALUE_FOREST: Rules = _FOREST | _FOR_VALUES

_OF_TREES = "feature_importances_ n_outputs_"
_OF_CLASS_FOREST = f"{_OF_TREES} n_classes_ oob_decision_function_"
_OF_VALUE_FOREST = f"{_OF_TREES} oob_prediction_"
_OF_BOOSTING = "feature_importances_ n_estimators_ train_score_"

TWINS = [
    Twin(
        "tree",
        "DecisionTreeClassifier",
        "tree",
        tree_methods.TreeClassifier,
        _TREE | _FOR_CLASSES | {"class_weight": CLASS_WEIGHT_BY_ROWS},
        f"{_OF_TREES} n_classes_",
        {"count_rows": True},
    ),
    Twin(
        "tree",
        "DecisionTreeRegressor",
        "tree",
        tree_methods.TreeRegressor,
        _TREE | _FOR_VALUES,
        _OF_TREES,
        {"count_rows": True},
    ),
    *(
        twin
        for name, entry in (("RandomForest", "forest"), ("ExtraTrees", "extra-trees"))
        for twin in (
            Twin(
                "ensemble",
                f"{name}Classifier",
                entry,
                ensemble_methods.ForestClassifier,
                _CLASS_FOREST,
                _OF_CLASS_FOREST,
            ),
            Twin(
                "ensemble", f"{name}Regressor", entry, ensemble_methods.ForestRegressor, _VALUE_FOREST, _OF_VALUE_FOREST
            ),
        )
    ),
    Twin(
        "ensemble",
        "HistGradientBoostingClassifier",
        "gradient-boosting",
        ensemble_methods.HistogramClassifier,
        _HISTOGRAMS | {"class_weight": CLASS_WEIGHT_BY_ROWS},
        "feature_importances_ n_iter_",
    ),
    Twin(
        "ensemble",
        "HistGradientBoostingRegressor",
        "gradient-boosting",
        ensemble_methods.HistogramRegressor,
        _HISTOGRAMS
        | {
            "loss": _loss("squared_error", "absolute_error", "poisson", "gamma", "quantile", quantile="quantile"),
            "quantile": elsewhere("For loss='quantile'."),
        },
        "feature_importances_ n_iter_",
    ),
    Twin(
        "ensemble",
        "GradientBoostingClassifier",
        "gradient-boosting",
        ensemble_methods.BoostingClassifier,
        _BOOSTING,
        f"{_OF_BOOSTING} n_classes_",
    ),
    Twin(
        "ensemble",
        "GradientBoostingRegressor",
        "gradient-boosting",
        ensemble_methods.BoostingRegressor,
        _BOOSTING
        | {
            "loss": _loss("squared_error", "absolute_error", "huber", "quantile", quantile="alpha"),
            "alpha": elsewhere("The quantile of loss='quantile' or 'huber'."),
        },
        _OF_BOOSTING,
    ),
]
