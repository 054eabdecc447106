"""The twins of trees and ensembles."""

import numbers
from typing import Any

import numpy as np

from .._kinds import Classifier, Regressor
from . import methods
from .rules import (
    CLASS_WEIGHT,
    FOLDS,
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


def _loss(*names: str, quantile: str) -> Rule:
    def convert(loss: Any, call: Call) -> Settings:
        settings = choice("loss", *names).convert(loss, call)
        level = getattr(call.estimator, quantile)
        if loss == "quantile" and level is None:
            raise ValueError(f"loss='quantile' needs `{quantile}`")
        return settings | ({"quantile": level} if loss in ("quantile", "huber") else {})

    return Rule("loss", convert, f"One of {', '.join(map(repr, names))}.")


def _base(default: str | None = None) -> Rule:
    def convert(estimator: Any, _: Call) -> Settings:
        base = default if estimator is None else estimator
        return {} if base is None else {"base": base}

    return Rule("base", convert, "An estimator of mlrs, or a Pipeline of them.")


def _members(named: Any, call: Call) -> Settings:
    is_kept = np.array([estimator != "drop" for _, estimator in named], dtype=bool)
    settings: Settings = {"members": [estimator for _, estimator in named if estimator != "drop"]}
    if (weights := getattr(call.estimator, "weights", None)) is not None:
        if len(weights) != len(named):
            raise ValueError(f"there are {len(weights)} weights for {len(named)} estimators; give one for each")
        settings["weights"] = np.asarray(weights)[is_kept]
    return settings


def _combiner(default: str) -> Rule:
    return changed("combiner", lambda estimator: default if estimator is None else estimator, "An estimator of mlrs.")


_GROWTH: Rules = {
    "max_depth": "max_depth",
    "min_samples_split": rows("min_samples_split", 2),
    "min_samples_leaf": rows("min_samples_leaf", 1),
    "max_features": MAX_FEATURES,
    "max_leaf_nodes": "max_leaves",
    "min_impurity_decrease": "min_impurity_decrease",
}
_FOR_CLASSES: Rules = {
    "criterion": choice("criterion", "gini", "entropy", log_loss="entropy"),
    "class_weight": CLASS_WEIGHT,
}
_FOR_VALUES: Rules = {"criterion": choice("criterion", "squared_error", "absolute_error")}
_TREE: Rules = _GROWTH | {
    "splitter": cases({"best": {}, "random": {"random_splits": True}}, "'best' or 'random'."),
    "ccp_alpha": "ccp_alpha",
}
_SAMPLES: Rules = {
    "n_estimators": "trees",
    "bootstrap": "bootstrap",
    "max_samples": MAX_SAMPLES,
    "oob_score": changed("out_of_bag", lambda wanted: pick(wanted, {False: False, True: True})),
}
_HISTOGRAMS: Rules = {
    "learning_rate": "learning_rate",
    "max_iter": "rounds",
    "max_leaf_nodes": "max_leaves",
    "max_depth": "max_depth",
    "min_samples_leaf": "min_samples_leaf",
    "l2_regularization": "l2",
    "max_features": MAX_FEATURES,
    "max_bins": "max_bins",
    "categorical_features": elsewhere("'from_dtype', or the names, indices or mask of the categorical columns."),
    "early_stopping": Rule("early_stopping", _early_stopping, "Whether to stop early; 'auto' does above 10,000 rows."),
    "validation_fraction": Rule("validation_fraction", _validation_fraction),
    "n_iter_no_change": "patience",
    "tol": "tol",
}
_BOOSTING: Rules = {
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
_ADABOOST: Rules = {"estimator": _base(), "n_estimators": "rounds", "learning_rate": "learning_rate"}
_BAGGING: Rules = _SAMPLES | {"estimator": _base(), "max_features": MAX_FEATURES}
_MEMBERS = Rule("members", _members, "Pairs of a name and an estimator of mlrs.")
_VOTING: Rules = {"estimators": _MEMBERS, "weights": elsewhere("A weight for each estimator.")}
_STACKING: Rules = {"estimators": _MEMBERS, "cv": FOLDS}

_CLASS_FOREST: Rules = _GROWTH | _SAMPLES | _FOR_CLASSES
_VALUE_FOREST: Rules = _GROWTH | _SAMPLES | _FOR_VALUES

_OF_TREES = "feature_importances_ n_outputs_"
_OF_CLASS_FOREST = f"{_OF_TREES} n_classes_ oob_score_ oob_decision_function_"
_OF_VALUE_FOREST = f"{_OF_TREES} oob_score_ oob_prediction_"
_OF_BOOSTING = "feature_importances_ n_estimators_ train_score_"
_OF_ADABOOST = "estimator_weights_ estimator_errors_"

TWINS = [
    Twin(
        "tree",
        "DecisionTreeClassifier",
        "tree",
        methods.TreeClassifier,
        _TREE | _FOR_CLASSES,
        f"{_OF_TREES} n_classes_",
    ),
    Twin("tree", "DecisionTreeRegressor", "tree", methods.TreeRegressor, _TREE | _FOR_VALUES, _OF_TREES),
    *(
        twin
        for name, entry in (("RandomForest", "forest"), ("ExtraTrees", "extra-trees"))
        for twin in (
            Twin("ensemble", f"{name}Classifier", entry, Classifier, _CLASS_FOREST, _OF_CLASS_FOREST),
            Twin("ensemble", f"{name}Regressor", entry, Regressor, _VALUE_FOREST, _OF_VALUE_FOREST),
        )
    ),
    Twin(
        "ensemble",
        "HistGradientBoostingClassifier",
        "gradient-boosting",
        methods.HistogramClassifier,
        _HISTOGRAMS | {"class_weight": CLASS_WEIGHT},
        "feature_importances_ n_iter_",
    ),
    Twin(
        "ensemble",
        "HistGradientBoostingRegressor",
        "gradient-boosting",
        methods.HistogramRegressor,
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
        methods.Scoring,
        _BOOSTING,
        f"{_OF_BOOSTING} n_classes_",
    ),
    Twin(
        "ensemble",
        "GradientBoostingRegressor",
        "gradient-boosting",
        Regressor,
        _BOOSTING
        | {
            "loss": _loss("squared_error", "absolute_error", "huber", "quantile", quantile="alpha"),
            "alpha": elsewhere("The quantile of loss='quantile' or 'huber'."),
        },
        _OF_BOOSTING,
    ),
    Twin("ensemble", "AdaBoostClassifier", "adaboost", methods.Scoring, _ADABOOST, f"{_OF_ADABOOST} n_classes_"),
    Twin("ensemble", "AdaBoostRegressor", "adaboost", Regressor, _ADABOOST | {"loss": "loss"}, _OF_ADABOOST),
    Twin("ensemble", "BaggingClassifier", "bagging", Classifier, _BAGGING, "oob_score_ oob_decision_function_"),
    Twin("ensemble", "BaggingRegressor", "bagging", Regressor, _BAGGING, "oob_score_ oob_prediction_"),
    Twin("ensemble", "VotingClassifier", "voting", methods.NamedClassifiers, _VOTING | {"voting": "vote"}),
    Twin("ensemble", "VotingRegressor", "voting", methods.NamedRegressors, _VOTING),
    Twin(
        "ensemble",
        "StackingClassifier",
        "stacking",
        methods.NamedClassifiers,
        _STACKING | {"final_estimator": _combiner("logistic")},
    ),
    Twin(
        "ensemble",
        "StackingRegressor",
        "stacking",
        methods.NamedRegressors,
        _STACKING | {"final_estimator": _combiner("ridge:alpha=cv")},
    ),
    Twin(
        "calibration",
        "CalibratedClassifierCV",
        "calibrated",
        Classifier,
        {
            "estimator": _base("linear-svc:loss=squared-hinge"),
            "method": choice("method", "isotonic", sigmoid="platt"),
            "cv": FOLDS,
            "ensemble": cases({"auto": {}, False: {}}, "There is one model and one map, as with False."),
        },
    ),
]
