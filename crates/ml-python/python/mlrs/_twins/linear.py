"""The twins of linear models, kernel machines and networks."""

from typing import Any

from .._kinds import Classifier, Regressor
from . import methods
from .rules import (
    CLASS_WEIGHT,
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
    routes,
)

LINEAR = "coef_ intercept_"


def _logistic_penalty(c: float, call: Call) -> Settings:
    ratio = call.estimator.l1_ratio or 0
    named = getattr(call.estimator, "penalty", "deprecated")
    if named is None or c == float("inf"):
        return {"penalty": "none"}
    ratio = {"l1": 1, "l2": 0}.get(named, ratio)
    if ratio in (0, 1):
        return {"c": c, "penalty": "l1" if ratio else "l2"}
    return {"c": c, "penalty": "elastic-net", "l1_ratio": ratio}


def _tweedie(power: float, call: Call) -> Settings:
    link = call.estimator.link
    family = {0: "gaussian", 1: "poisson", 2: "gamma"}.get(power, "tweedie")  # type: ignore[call-overload]
    settings = {"family": family, "link": ("identity" if power <= 0 else "log") if link == "auto" else link}
    return settings | ({"power": power} if family == "tweedie" else {})


def _one_alpha(alpha: Any) -> Any:
    if hasattr(alpha, "__len__"):
        raise Lacking("it takes one number for all outputs")
    return alpha


def _layers(sizes: Any) -> str | None:
    return "x".join(map(str, sizes if hasattr(sizes, "__iter__") else [sizes])) or None


def _optimizer(solver: str, call: Call) -> Settings:
    own = call.estimator
    if pick(solver, {"adam": True, "sgd": False}):
        return {"optimizer": "adam", "beta1": own.beta_1, "beta2": own.beta_2}
    settings = {"optimizer": "nesterov" if own.nesterovs_momentum else "momentum", "momentum": own.momentum}
    if own.learning_rate == "invscaling":
        return settings | {"schedule": "inverse", "decay": own.power_t}
    return settings | {"schedule": own.learning_rate}


_EXACT = elsewhere("The solution is as exact as rounding allows, so any tolerance is met.")
_DESCENT: dict[str, Rule | str] = {
    "alpha": "alpha",
    "fit_intercept": "intercept",
    "max_iter": "max_iter",
    "tol": "tol",
    "selection": routes("cyclic", "random"),
    "precompute": routes(False, True),
}
_GLM: dict[str, Rule | str] = {
    "alpha": "alpha",
    "fit_intercept": "intercept",
    "max_iter": "max_iter",
    "tol": "tol",
    "solver": routes("lbfgs", "newton-cholesky"),
}
_KERNEL = choice("kernel", "linear", "rbf", "sigmoid", "precomputed", poly="polynomial")
_MACHINE: dict[str, Rule | str] = {
    "kernel": _KERNEL,
    "degree": "degree",
    "gamma": "gamma",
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
    "solver": Rule("optimizer", _optimizer, "'adam' or 'sgd'."),
    "alpha": "alpha",
    "batch_size": changed("batch", lambda size: 200 if size == "auto" else size, "The rows in a step; 'auto' is 200."),
    "learning_rate": _FOR_SGD,
    "learning_rate_init": "learning_rate",
    "power_t": _FOR_SGD,
    "max_iter": "epochs",
    "shuffle": "shuffle",
    "tol": "tol",
    "momentum": _FOR_SGD,
    "nesterovs_momentum": _FOR_SGD,
    "early_stopping": "early_stopping",
    "validation_fraction": "validation_fraction",
    "beta_1": _FOR_ADAM,
    "beta_2": _FOR_ADAM,
    "n_iter_no_change": "patience",
}
_OF_NETWORK = "coefs_ intercepts_ loss_ loss_curve_ n_iter_ n_layers_"
_OF_MACHINE = f"{LINEAR} support_ n_iter_"

TWINS = [
    Twin(
        "linear_model",
        "LinearRegression",
        "ols",
        Regressor,
        {"fit_intercept": "intercept", "tol": _EXACT},
        f"{LINEAR} rank_",
    ),
    Twin(
        "linear_model",
        "Ridge",
        "ridge",
        methods.Ridge,
        {
            "alpha": changed("alpha", _one_alpha),
            "fit_intercept": "intercept",
            "solver": routes("auto", "svd", "cholesky", "lsqr", "sparse_cg", "sag", "saga"),
            "tol": _EXACT,
        },
        f"{LINEAR} n_iter_:array",
    ),
    Twin("linear_model", "Lasso", "lasso", Regressor, _DESCENT, f"{LINEAR} n_iter_"),
    Twin(
        "linear_model", "ElasticNet", "elastic-net", Regressor, _DESCENT | {"l1_ratio": "l1_ratio"}, f"{LINEAR} n_iter_"
    ),
    Twin(
        "linear_model",
        "BayesianRidge",
        "bayesian-linear",
        methods.BayesianRegressor,
        {"fit_intercept": "intercept"},
        f"{LINEAR} alpha_:noise lambda_ n_iter_",
    ),
    Twin(
        "linear_model",
        "LogisticRegression",
        "logistic",
        methods.Scoring,
        {
            "C": Rule("c", _logistic_penalty, "The weight of the data against the penalty; infinity is no penalty."),
            "l1_ratio": elsewhere("The fraction of the penalty that is L1."),
            "penalty": elsewhere("'l1', 'l2', 'elasticnet' or None, in place of `l1_ratio` and `C` alone."),
            "fit_intercept": "intercept",
            "class_weight": CLASS_WEIGHT,
            "solver": routes("lbfgs", "newton-cg", "newton-cholesky", "sag", "saga"),
            "tol": "tol",
            "max_iter": "max_iter",
        },
        f"{LINEAR} n_iter_:array",
    ),
    Twin(
        "linear_model",
        "Perceptron",
        "perceptron",
        Classifier,
        {"fit_intercept": "intercept", "max_iter": "epochs", "shuffle": "shuffle", "tol": routes(1e-3, None)},
        f"{LINEAR} n_iter_",
    ),
    Twin("linear_model", "PoissonRegressor", "glm", methods.Glm, _GLM, f"{LINEAR} n_iter_", {"family": "poisson"}),
    Twin("linear_model", "GammaRegressor", "glm", methods.Glm, _GLM, f"{LINEAR} n_iter_", {"family": "gamma"}),
    Twin(
        "linear_model",
        "TweedieRegressor",
        "glm",
        methods.Glm,
        _GLM | {"power": Rule("power", _tweedie), "link": elsewhere("'auto', 'identity' or 'log'.")},
        f"{LINEAR} n_iter_",
    ),
    Twin(
        "svm",
        "SVC",
        "svc",
        methods.Svc,
        _MACHINE
        | {
            "C": "c",
            "class_weight": CLASS_WEIGHT,
            "break_ties": "break_ties",
            "probability": changed("probability", lambda wanted: wanted != "deprecated" and wanted),
            "decision_function_shape": elsewhere("'ovr' for a score per class, or 'ovo' for one per pair."),
        },
        f"{_OF_MACHINE}:machines",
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
            "class_weight": CLASS_WEIGHT,
            "max_iter": "max_iter",
        },
        f"{LINEAR} n_iter_",
    ),
    Twin(
        "kernel_ridge",
        "KernelRidge",
        "kernel-ridge",
        methods.KernelRegressor,
        {
            "alpha": changed("alpha", _one_alpha),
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
    ),
]
