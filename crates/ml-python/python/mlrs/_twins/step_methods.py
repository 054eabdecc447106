"""The methods that some steps' twins have beyond those of a transformer."""

import re
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

from .. import _data, _native, _tables
from .._arrays import Array
from .._data import Data, positional_names
from .._kinds import Transformer
from .._model import Model, Request
from .._target import Answers
from .._warnings import warn


def _require_numbers(model: Model, remedy: str) -> None:
    """The library's steps pass categories through, which the next step of a Pipeline would not expect."""
    inputs = model.outline["input"]
    if inputs["categories"]:
        name = inputs["names"][inputs["categories"][0][0]]
        raise ValueError(f"column `{name}` holds strings or categories, and not numbers; {remedy}")


class Scaler(Transformer):
    def _run(self, request: Request, data: Data, answers: Answers) -> tuple[Model, list[Array]]:
        model, transformed = super()._run(request, data, answers)
        _require_numbers(model, "convert or encode it first")
        return model, transformed

    def inverse_transform(self, X: Any) -> Any:
        """The rows that `transform` turns into `X`."""
        self._fitted()
        numbers = np.asarray(X) if _tables.is_table(X) else X
        rows = _data.read(numbers, self, takes_sparse=True, takes_words=False).rows
        arrays = self._answer("inverse_transform", rows)
        return arrays[0] if len(arrays) == 1 else self._assembled(arrays, X)


class StandardScaler(Scaler):
    def _run(self, request: Request, data: Data, answers: Answers) -> tuple[Model, list[Array]]:
        outcome = super()._run(request, data, answers)
        if self.with_std:
            means, variances = np.asarray(_native.moments(self._threads(), data.rows, answers))
            data.learned["_means"] = means
            data.learned["_variances"] = variances
        return outcome

    @property
    def mean_(self) -> Array | None:
        """Each column's mean, or None if it is neither centred nor scaled."""
        shifts = np.array(self.facts_["means"])
        if self.with_mean:
            return shifts
        return self._of_columns("mean_", "_means") if self.with_std else None

    @property
    def var_(self) -> Array | None:
        """Each column's population variance, or None if it is not scaled."""
        self._fitted()
        return self._of_columns("var_", "_variances") if self.with_std else None

    @property
    def scale_(self) -> Array | None:
        """What each column is divided by, or None if it is not scaled."""
        scales = np.array(self.facts_["scales"])
        return scales if self.with_std else None

    def _of_columns(self, name: str, key: str) -> Array:
        if key not in self.__dict__:
            raise AttributeError(f"{name} is known only where the StandardScaler was fitted by itself")
        values: Array = self.__dict__[key]
        return values


class Pca(Scaler):
    @property
    def noise_variance_(self) -> float:
        """The mean variance of the components that are left out."""
        n_left = min(self.n_samples_, self.n_features_in_) - self.n_components_
        kept = self.explained_variance_ratio_.sum()
        return float(self.explained_variance_.sum() * (1 / kept - 1) / n_left) if n_left > 0 and kept > 0 else 0.0

    def get_covariance(self) -> Array:
        """The covariance of the columns under probabilistic PCA."""
        excess = np.maximum(self.explained_variance_ - self.noise_variance_, 0)
        covariance: Array = self.components_.T * excess @ self.components_
        return covariance + self.noise_variance_ * np.eye(self.n_features_in_)

    def score_samples(self, X: Any) -> Array:
        """The log density at each row under probabilistic PCA."""
        self._fitted()
        rows = validate_data(self, X, reset=False, dtype=np.float64) - self.mean_
        covariance = self.get_covariance()
        squares = (rows * np.linalg.solve(covariance, rows.T).T).sum(axis=1)
        densities: Array = -0.5 * (squares + np.linalg.slogdet(2 * np.pi * covariance)[1])
        return densities

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log density."""
        return float(self.score_samples(X).mean())

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns."""
        self._checked_names(input_features)
        return np.array([f"pca{k}" for k in range(self._model.outline["output"]["width"])], dtype=object)


class Renaming(Transformer):
    """The names of its outputs are made of those of its inputs, which a matrix does not have."""

    def _made_names(self, input_features: Any) -> list[str]:
        names = self._checked_names(input_features)
        made = list(super().get_feature_names_out(input_features))
        if hasattr(self, "feature_names_in_") or self._model.outline["output"]["names"] is None:
            return made
        own = self._model.outline["input"]["names"] or [f"c{j + 1}" for j in range(len(names))]
        given = dict(zip(own, names, strict=True))
        return [re.sub(r"\b[cx]\d+", lambda match: given.get(match[0], match[0]), name) for name in made]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns."""
        return np.array(self._made_names(input_features), dtype=object)


def take_as_categories(request: Request, data: Data) -> Request:
    """Has every column of `data` read as categories."""
    names = data.names or positional_names(data.n_columns or 0)
    if data.matrix is not None:
        data.rows = _tables.of_matrix(data.matrix, names)
    request.options += [("categorical", name) for name in names]
    return request


class Imputer(Renaming):
    def _request(self, data: Data) -> Request:
        request = super()._request(data)
        if self.strategy != "constant" or not isinstance(self.fill_value, str):
            return request
        if (x := data.matrix) is not None and x.dtype.kind == "f" and (sparse.issparse(x) or not np.isnan(x).all()):
            raise ValueError(f"fill_value={self.fill_value!r} cannot be cast to the numbers of X; give a number")
        return take_as_categories(request, data)

    def _run(self, request: Request, data: Data, answers: Answers) -> tuple[Model, list[Array]]:
        model, transformed = super()._run(request, data, answers)
        if self.strategy in ("mean", "median"):
            _require_numbers(model, "convert it, or use strategy='most_frequent' or 'constant'")
        return model, transformed

    def _fit(self, *arguments: Any, **keywords: Any) -> tuple[Data, list[Array]]:
        outcome = super()._fit(*arguments, **keywords)
        if dropped := self.facts_["dropped"]:
            names = ", ".join(f"`{name}`" for name in np.array(self._input_names())[dropped])
            warn([("note", f"left out {names} for having no values; `keep_empty_features=True` fills such columns")])
        return outcome

    def _kept(self) -> Array:
        return np.delete(np.arange(self.n_features_in_), self.facts_["dropped"])

    @property
    def statistics_(self) -> Array:
        """What fills each column, or NaN if it is dropped."""
        fills = np.array(self.facts_["fills"], dtype=np.float64)
        fills[self.facts_["dropped"]] = np.nan
        kept = self._kept()
        categories = [(kept[k], own) for k, own in self._model.outline["output"]["categories"]]
        cells: Array = fills.astype(object) if categories else fills
        for j, own in categories:
            cells[j] = own[int(fills[j])]
        return cells

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns."""
        names = self._made_names(input_features)
        n_kept = len(self._kept())
        indicators = [f"missingindicator_{name.removesuffix('_missing')}" for name in names[n_kept:]]
        return np.array(names[:n_kept] + indicators, dtype=object)


class Polynomial(Renaming):
    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns."""
        return np.array([name.replace("*", " ") for name in self._made_names(input_features)], dtype=object)


class Selector(Transformer):
    def get_support(self, indices: bool = False) -> Array:
        """Which columns are kept, as a mask or as indices."""
        kept = np.array(self.facts_["kept"], dtype=np.intp)
        return kept if indices else np.isin(np.arange(self.n_features_in_), kept)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns that are kept."""
        return np.array(self._checked_names(input_features), dtype=object)[self.get_support()]
