"""The twins of kernel machines and networks."""

from typing import Any

import numpy as np
from scipy import sparse

from .._kinds import Classifier, Regressor
from . import methods
from .linear import LINEAR, one_number
from .rules import (
    CLASS_WEIGHT,
    CLASS_WEIGHT_BY_ROWS,
    Call,
    Rule,
    Settings,
    Twin,
    cases,
    changed,
    choice,
    elsewhere,
    routes,
    same,
)


def _gamma(gamma: Any, call: Call) -> Settings:
    # The library's `scale` weighs the rows, and scikit-learn's does not.
    if gamma == "scale" and (data := call.weighted) is not None and (x := data.numbers()) is not None:
        x = x.astype(np.float64, copy=False)
        variance = x.multiply(x).mean() - x.mean() ** 2 if sparse.issparse(x) else x.var()
        gamma = 1 / (x.shape[1] * variance) if 0 < variance < np.inf else gamma
    return {"gamma": gamma}


def _calibrated(spec: str, estimator: Any) -> str:
    is_wanted = estimator.probability != "deprecated" and estimator.probability
    return f"calibrated:base=[{spec}],keep_classes=true" if is_wanted else spec


def _layers(sizes: Any) -> str | None:
    return "x".join(map(str, sizes if hasattr(sizes, "__iter__") else [sizes])) or None


def _optimizer(solver: str, call: Call) -> Settings:
    own = call.estimator
    if solver == "lbfgs":
        return {"optimizer": "lbfgs", "precision": "f64"}
    if solver == "adam":
        return {"optimizer": "adam", "beta1": own.beta_1, "beta2": own.beta_2}
    settings = {"optimizer": "nesterov" if own.nesterovs_momentum else "momentum", "momentum": own.momentum}
    if own.learning_rate == "invscaling":
        return settings | {"schedule": "inverse", "decay": own.power_t}
    return settings | {"schedule": own.learning_rate}


def _stochastic(rule: Rule) -> Rule:
    """For a parameter that, as in scikit-learn, has no effect with solver='lbfgs'."""

    def convert(value: Any, call: Call) -> Settings:
        return {} if call.estimator.solver == "lbfgs" else rule.convert(value, call)

    return Rule(rule.key, convert, rule.meaning)


_KERNEL = choice("kernel", "linear", "rbf", "sigmoid", "precomputed", poly="polynomial")
_MACHINE: dict[str, Rule | str] = {
    "kernel": _KERNEL,
    "degree": "degree",
    "gamma": Rule("gamma", _gamma),
    "coef0": "coef0",
    "shrinking": "shrinking",
    "tol": "tol",
    "cache_size": changed("cache_size", lambda megabytes: max(round(megabytes), 1)),
    "max_iter": changed("max_iter", lambda count: None if count == -1 else count, "The most steps, or -1."),
}
_FOR_SGD = elsewhere("For solver='sgd'.")
_FOR_ADAM = elsewhere("For solver='adam'.")
_NETWORK: dict[str, Rule | str] = {
    "hidden_layer_sizes": changed("hidden", _layers, "The units in each hidden layer."),
    "activation": choice("activation", "relu", "tanh", "identity", logistic="sigmoid"),
    "solver": Rule("optimizer", _optimizer, "'adam', 'sgd' or 'lbfgs'."),
    "alpha": "alpha",
    "batch_size": _stochastic(
        changed("batch", lambda size: 200 if size == "auto" else size, "The rows in a step; 'auto' is 200.")
    ),
    "learning_rate": _FOR_SGD,
    "learning_rate_init": "learning_rate",
    "power_t": _FOR_SGD,
    "max_iter": "epochs",
    "shuffle": "shuffle",
    "tol": "tol",
    "momentum": _FOR_SGD,
    "nesterovs_momentum": _FOR_SGD,
    "early_stopping": _stochastic(same("early_stopping")),
    "validation_fraction": "validation_fraction",
    "beta_1": _FOR_ADAM,
    "beta_2": _FOR_ADAM,
    "n_iter_no_change": changed("patience", lambda count: min(count, 2**31)),
}
_OF_NETWORK = "coefs_ intercepts_ loss_ loss_curve_ n_iter_ n_layers_"
_OF_MACHINE = f"{LINEAR} support_ n_iter_"

TWINS = [
    Twin(
        "svm",
        "SVC",
        "svc",
        methods.Svc,
        _MACHINE
        | {
            "C": "c",
            "class_weight": CLASS_WEIGHT_BY_ROWS,
            "break_ties": "break_ties",
            "probability": elsewhere("Whether to add probabilities by Platt calibration on five folds."),
            "decision_function_shape": elsewhere("'ovr' for a score per class, or 'ovo' for one per pair."),
        },
        f"{_OF_MACHINE}:machines",
        whole=_calibrated,
    ),
    Twin(
        "svm",
        "SVR",
        "svr",
        methods.Svr,
        _MACHINE | {"C": "c", "epsilon": "epsilon"},
        f"{_OF_MACHINE} dual_coef_:machine",
    ),
    Twin(
        "svm",
        "OneClassSVM",
        "one-class-svm",
        methods.OneClass,
        _MACHINE | {"nu": "nu"},
        f"{_OF_MACHINE} dual_coef_:machine offset_",
    ),
    Twin(
        "svm",
        "LinearSVC",
        "linear-svc",
        Classifier,
        {
            "penalty": "penalty",
            "loss": choice("loss", "hinge", "squared_hinge"),
            "dual": routes("auto", True, False),
            "tol": "tol",
            "C": "c",
            "fit_intercept": "intercept",
            "intercept_scaling": "intercept_scaling",
            "class_weight": CLASS_WEIGHT,
            "max_iter": "max_iter",
        },
        f"{LINEAR} n_iter_",
        {"weigh_rest": False},
    ),
    Twin(
        "kernel_ridge",
        "KernelRidge",
        "kernel-ridge",
        methods.KernelRegressor,
        {
            "alpha": changed("alpha", one_number),
            "kernel": choice(
                "kernel", "linear", "rbf", "sigmoid", "laplacian", "precomputed", "polynomial", poly="polynomial"
            ),
            "gamma": changed("gamma", lambda gamma: "auto" if gamma is None else gamma),
            "degree": "degree",
            "coef0": "coef0",
        },
        "dual_coef_",
        {"intercept": False},
    ),
    Twin("neural_network", "MLPClassifier", "mlp", Classifier, _NETWORK, _OF_NETWORK),
    Twin(
        "neural_network",
        "MLPRegressor",
        "mlp",
        Regressor,
        _NETWORK | {"loss": cases({"squared_error": {}}, "'squared_error'.")},
        _OF_NETWORK,
        {"standardize_target": False},
    ),
]
