"""The linear models that choose their penalty, on scikit-learn's own candidates and folds."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, check_cv

import mlrs

from .. import _native
from .._arrays import Array
from .._data import Data
from .._kinds import Regressor
from .._registry import Capabilities
from .._target import Answers
from .rules import Call, Lacking, Settings


@dataclass
class Descent:
    l1_ratio: float
    intercept: bool
    tol: float
    max_iter: int


class OneOutput(Regressor):
    def _capabilities(self) -> Capabilities:
        return super()._capabilities().with_one_output()

    def _answers(self, y: Any, can: Capabilities) -> tuple[Answers, Array | None]:
        return super()._answers(y, can.with_one_output())


def _data(call: Call, name: str) -> Data | None:
    """None where the library chooses by itself: inside another estimator."""
    if call.data is not None and call.data.given is not None:
        return call.data
    own = call.estimator
    if not call.is_probe and not (np.array_equal(getattr(own, name), own._defaults[name]) and own.cv is None):
        raise Lacking("inside another estimator it chooses among its own candidates, by its own folds")
    return None


def _search(estimator: Any, grid: Any, scoring: Any, cv: Any, data: Data, y: Any) -> Any:
    weights = data.answers.weights
    search = GridSearchCV(estimator, grid, scoring=scoring, cv=cv, refit=False, error_score="raise")
    return search.fit(data.given, y, **({} if weights is None else {"sample_weight": weights}))


def choose_ridge(alphas: Any, call: Call) -> Settings:
    own = call.estimator
    if own.cv is None and own.scoring is not None:
        raise Lacking("leaving one row out goes by the squared error; give `cv` with `scoring`")
    if (data := _data(call, "alphas")) is None:
        return {"alpha": "cv"}
    candidates = np.atleast_1d(np.asarray(alphas, dtype=np.float64)).tolist()
    if own.cv is None:
        with own._wording(data.n_rows):
            errors = _native.ridge_errors(own._threads(), data.rows, data.answers, candidates, bool(own.fit_intercept))
        scores = -errors * (1 if data.answers.weights is None else data.answers.weights.mean())
    else:
        ridge = mlrs.Ridge(fit_intercept=own.fit_intercept)
        search = _search(ridge, {"alpha": candidates}, own.scoring, own.cv, data, data.answers.values)
        scores = search.cv_results_["mean_test_score"]
    data.learned |= {"alpha_": candidates[np.argmax(scores)], "best_score_": float(np.max(scores))}
    return {"alpha": data.learned["alpha_"]}


def _net_candidates(own: Any, l1_ratio: float, x: Any, y: Array, weights: Array) -> Array:
    """Falling, and unless they are given, from the least alpha that drops every column."""
    if not isinstance(own.alphas, numbers.Integral):
        return np.sort(np.asarray(own.alphas, dtype=np.float64))[::-1]
    if l1_ratio == 0:
        raise Lacking("with l1_ratio=0 no alpha drops every column; list the candidates")
    centred = y - np.average(y, weights=weights) if own.fit_intercept else y
    top = max(np.abs(x.T @ (centred * weights)).max() / weights.sum() / l1_ratio, np.finfo(float).resolution)
    if not np.isfinite(top):
        raise ValueError("X has missing values (NaN) or infinite ones; fill them, as `SimpleImputer` does")
    return np.geomspace(top, top * own.eps, int(own.alphas))


def choose_net(_: Any, call: Call) -> Settings:
    own = call.estimator
    has_ratio = hasattr(own, "l1_ratio")
    ratios = np.atleast_1d(own.l1_ratio).tolist() if has_ratio else [1.0]
    if (data := _data(call, "alphas")) is None:
        if len(ratios) > 1 and not call.is_probe:
            raise Lacking("inside another estimator it takes one `l1_ratio`")
        return {"alpha": "cv"} | ({"l1_ratio": ratios[0]} if has_ratio else {})
    if (x := data.numbers()) is None:
        raise ValueError("X has columns that are not numbers; encode them, as `OneHotEncoder` does")
    y: Any = data.answers.values
    weights = np.ones(len(y)) if data.answers.weights is None else data.answers.weights
    grids = np.array([_net_candidates(own, ratio, x, y, weights) for ratio in ratios])
    folds = list(check_cv(own.cv).split(x, y))
    errors = np.empty((*grids.shape, len(folds)))
    for fold, (train, test) in enumerate(folds):
        rows = own._read(x[train], own._capabilities()).rows
        answers = Answers(y[train], weights=None if data.answers.weights is None else weights[train])
        for k, ratio in enumerate(ratios):
            descent = Descent(ratio, bool(own.fit_intercept), own.tol, own.max_iter)
            with own._wording():
                path = _native.elastic_net_path(own._threads(), rows, answers, grids[k].tolist(), descent)
            residuals = x[test] @ path[:, 1:].T + path[:, 0] - y[test, None]
            errors[k, :, fold] = np.average(residuals**2, axis=0, weights=weights[test])
    best = np.unravel_index(errors.mean(axis=2).argmin(), grids.shape)
    is_one_grid = len(ratios) == 1 or not isinstance(own.alphas, numbers.Integral)
    chosen = {"alpha": float(grids[best])} | ({"l1_ratio": ratios[best[0]]} if has_ratio else {})
    data.learned |= {f"{name}_": value for name, value in chosen.items()}
    data.learned |= {"alphas_": grids[0] if is_one_grid else grids, "mse_path_": np.squeeze(errors)}
    return chosen


def choose_logistic(cs: Any, call: Call) -> Settings:
    own = call.estimator
    if call.is_probe:
        return {}
    if call.data is None or call.data.given is None:
        raise Lacking("it chooses only when it is fitted by itself; use LogisticRegression here")
    data = call.data
    candidates = np.logspace(-4, 4, int(cs)) if isinstance(cs, numbers.Integral) else np.asarray(cs, dtype=np.float64)
    ratios = [0.0] if own.l1_ratios is None or isinstance(own.l1_ratios, str) else list(own.l1_ratios)
    shared = ("fit_intercept", "intercept_scaling", "solver", "class_weight", "tol", "max_iter", "n_jobs")
    logistic = mlrs.LogisticRegression(**{name: getattr(own, name) for name in shared})
    classes = np.array(data.answers.classes)
    grid = [{"C": candidates, "l1_ratio": [ratio]} for ratio in ratios]
    search = _search(
        logistic, grid, None if own.scoring == "warn" else own.scoring, own.cv, data, classes[data.answers.values]
    )
    by_fold = [search.cv_results_[f"split{fold}_test_score"] for fold in range(search.n_splits_)]
    scores: Any = np.reshape(by_fold, (-1, len(ratios), len(candidates)))
    c, ratio = search.best_params_["C"], search.best_params_["l1_ratio"]
    data.learned |= {"Cs_": candidates, "l1_ratios_": np.array(ratios), "C_": c, "l1_ratio_": ratio, "scores_": scores}
    if own.use_legacy_attributes:
        scored = classes[1:] if len(classes) == 2 else classes
        scores = scores[:, 0] if isinstance(own.l1_ratios, str | None) else scores.transpose(0, 2, 1)
        data.learned |= {"C_": np.full(len(scored), c), "l1_ratio_": np.full(len(scored), ratio)}
        data.learned["scores_"] = dict.fromkeys(scored.tolist(), scores)
    return logistic_penalty(c, ratio)


def logistic_penalty(c: float, l1_ratio: float) -> Settings:
    if c == float("inf"):
        return {"penalty": "none"}
    if l1_ratio in (0, 1):
        return {"c": c, "penalty": "l1" if l1_ratio else "l2"}
    return {"c": c, "penalty": "elastic-net", "l1_ratio": l1_ratio}
