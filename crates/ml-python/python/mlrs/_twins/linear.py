"""The twins of linear models."""

from typing import Any

from .._kinds import Classifier, Regressor
from . import choosing, methods
from .rules import (
    CLASS_WEIGHT,
    ONE_OPTIMUM,
    Call,
    Lacking,
    Rule,
    Settings,
    Twin,
    changed,
    elsewhere,
    routes,
)

LINEAR = "coef_ intercept_"


def _logistic_penalty(c: float, call: Call) -> Settings:
    ratio = call.estimator.l1_ratio or 0
    named = getattr(call.estimator, "penalty", "deprecated")
    return choosing.logistic_penalty(float("inf") if named is None else c, {"l1": 1, "l2": 0}.get(named or "", ratio))


def _logistic_solver(solver: str, call: Call) -> Settings:
    if solver != "liblinear":
        return {}
    if call.data is not None and len(call.data.answers.classes or []) > 2:
        raise Lacking("as in scikit-learn, that one takes two classes; leave `solver` out")
    return {"intercept_scaling": call.estimator.intercept_scaling}


def _tweedie(power: float, call: Call) -> Settings:
    link = call.estimator.link
    family = {0: "gaussian", 1: "poisson", 2: "gamma"}.get(power, "tweedie")  # type: ignore[call-overload]
    settings = {"family": family, "link": ("identity" if power <= 0 else "log") if link == "auto" else link}
    return settings | ({"power": power} if family == "tweedie" else {})


def one_number(value: Any) -> Any:
    if hasattr(value, "__len__"):
        raise Lacking("it takes one number")
    return value


_EXACT = elsewhere("The solution is as exact as rounding allows, so any tolerance is met.")
_DESCENT: dict[str, Rule | str] = {
    "fit_intercept": "intercept",
    "max_iter": "max_iter",
    "tol": "tol",
    "selection": routes("cyclic", "random"),
    "precompute": routes(False, True, "auto"),
}
_LASSO: dict[str, Rule | str] = _DESCENT | {"alpha": "alpha", "warm_start": ONE_OPTIMUM}
_CV = elsewhere("A number of folds, a splitter, or pairs of training and test rows.")
_LASSO_CV: dict[str, Rule | str] = _DESCENT | {
    "alphas": Rule("alpha", choosing.choose_net, "The candidates, or how many to space evenly in their logarithm."),
    "eps": elsewhere("The least candidate over the greatest."),
    "cv": _CV,
}
_LOGISTIC: dict[str, Rule | str] = {
    "fit_intercept": "intercept",
    "class_weight": CLASS_WEIGHT,
    "solver": Rule(None, _logistic_solver, "Any name. 'liblinear' penalises the intercept, and takes two classes."),
    "intercept_scaling": elsewhere("For 'liblinear', the value of the constant column whose weight is the intercept."),
    "tol": "tol",
    "max_iter": "max_iter",
}
_GLM: dict[str, Rule | str] = {
    "warm_start": ONE_OPTIMUM,
    "alpha": "alpha",
    "fit_intercept": "intercept",
    "max_iter": "max_iter",
    "tol": "tol",
    "solver": routes("lbfgs", "newton-cholesky"),
}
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
            "alpha": changed("alpha", one_number),
            "fit_intercept": "intercept",
            "solver": routes("auto", "svd", "cholesky", "lsqr", "sparse_cg", "sag", "saga"),
            "tol": _EXACT,
        },
        f"{LINEAR} n_iter_:array",
    ),
    Twin(
        "linear_model",
        "RidgeCV",
        "ridge",
        methods.Ridge,
        {
            "alphas": Rule("alpha", choosing.choose_ridge, "The candidates."),
            "fit_intercept": "intercept",
            "scoring": elsewhere("With `cv`, what to choose by; None is R²."),
            "cv": elsewhere("None to leave one row out at a time, a number of folds, or a splitter."),
            "gcv_mode": routes(None, "auto", "svd", "eigen"),
        },
        LINEAR,
    ),
    Twin("linear_model", "Lasso", "lasso", Regressor, _LASSO, f"{LINEAR} n_iter_"),
    Twin("linear_model", "LassoCV", "lasso", choosing.OneOutput, _LASSO_CV, f"{LINEAR} n_iter_"),
    Twin(
        "linear_model", "ElasticNet", "elastic-net", Regressor, _LASSO | {"l1_ratio": "l1_ratio"}, f"{LINEAR} n_iter_"
    ),
    Twin(
        "linear_model",
        "ElasticNetCV",
        "elastic-net",
        choosing.OneOutput,
        _LASSO_CV | {"l1_ratio": elsewhere("The fraction of the penalty that is L1, or some candidates.")},
        f"{LINEAR} n_iter_",
    ),
    Twin(
        "linear_model",
        "BayesianRidge",
        "bayesian-linear",
        methods.BayesianRegressor,
        {"fit_intercept": "intercept"},
        f"{LINEAR} alpha_:noise lambda_ n_iter_",
        {"frequency_weights": True},
    ),
    Twin(
        "linear_model",
        "LogisticRegression",
        "logistic",
        methods.Scoring,
        _LOGISTIC
        | {
            "C": Rule("c", _logistic_penalty, "The weight of the data against the penalty; infinity is no penalty."),
            "l1_ratio": elsewhere("The fraction of the penalty that is L1."),
            "penalty": elsewhere("'l1', 'l2', 'elasticnet' or None, in place of `l1_ratio` and `C` alone."),
            "warm_start": ONE_OPTIMUM,
        },
        f"{LINEAR} n_iter_:array",
    ),
    Twin(
        "linear_model",
        "LogisticRegressionCV",
        "logistic",
        methods.Scoring,
        _LOGISTIC
        | {
            "Cs": Rule("c", choosing.choose_logistic, "The candidates, or how many to space from 1e-4 to 1e4."),
            "l1_ratios": elsewhere("The candidates for the fraction of the penalty that is L1."),
            "cv": _CV,
            "scoring": elsewhere("What to choose by; by default accuracy."),
            "use_legacy_attributes": elsewhere("Whether `C_`, `l1_ratio_` and `scores_` are by class."),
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
    Twin(
        "linear_model",
        "PoissonRegressor",
        "glm",
        methods.Glm,
        _GLM,
        f"{LINEAR} n_iter_",
        {"family": "poisson", "standardize": False},
    ),
    Twin(
        "linear_model",
        "GammaRegressor",
        "glm",
        methods.Glm,
        _GLM,
        f"{LINEAR} n_iter_",
        {"family": "gamma", "standardize": False},
    ),
    Twin(
        "linear_model",
        "TweedieRegressor",
        "glm",
        methods.Glm,
        _GLM | {"power": Rule("power", _tweedie), "link": elsewhere("'auto', 'identity' or 'log'.")},
        f"{LINEAR} n_iter_",
        {"standardize": False},
    ),
]
