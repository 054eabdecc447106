"""The twins of the ensembles of any estimators."""

from typing import Any

import numpy as np

from .._kinds import Classifier
from . import ensemble_methods
from .rules import FOLDS, MAX_FEATURES, Call, Rule, Settings, Twin, changed, choice, elsewhere
from .trees import SAMPLES, Rules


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


_ADABOOST: Rules = {"estimator": _base(), "n_estimators": "rounds", "learning_rate": "learning_rate"}
_BAGGING: Rules = SAMPLES | {"estimator": _base(), "max_features": MAX_FEATURES}
_MEMBERS = Rule("members", _members, "Pairs of a name and an estimator of mlrs.")
_VOTING: Rules = {"estimators": _MEMBERS, "weights": elsewhere("A weight for each estimator.")}
_STACKING: Rules = {"estimators": _MEMBERS, "cv": FOLDS}

_OF_ADABOOST = "estimator_errors_"

TWINS = [
    Twin(
        "ensemble",
        "AdaBoostClassifier",
        "adaboost",
        ensemble_methods.AdaBoostClassifier,
        _ADABOOST,
        f"{_OF_ADABOOST} n_classes_",
        {"normalize": True},
    ),
    Twin(
        "ensemble",
        "AdaBoostRegressor",
        "adaboost",
        ensemble_methods.AdaBoostRegressor,
        _ADABOOST | {"loss": "loss"},
        _OF_ADABOOST,
        {"resample": True},
    ),
    Twin(
        "ensemble",
        "BaggingClassifier",
        "bagging",
        ensemble_methods.BaggingClassifier,
        _BAGGING,
        "oob_decision_function_",
    ),
    Twin(
        "ensemble",
        "BaggingRegressor",
        "bagging",
        ensemble_methods.BaggingRegressor,
        _BAGGING,
        "oob_prediction_",
    ),
    Twin("ensemble", "VotingClassifier", "voting", ensemble_methods.NamedClassifiers, _VOTING | {"voting": "vote"}),
    Twin("ensemble", "VotingRegressor", "voting", ensemble_methods.NamedRegressors, _VOTING),
    Twin(
        "ensemble",
        "StackingClassifier",
        "stacking",
        ensemble_methods.NamedClassifiers,
        _STACKING | {"final_estimator": _combiner("logistic")},
    ),
    Twin(
        "ensemble",
        "StackingRegressor",
        "stacking",
        ensemble_methods.NamedRegressors,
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
            "ensemble": changed("ensemble", lambda wanted: wanted == "auto" or wanted),
        },
    ),
]
