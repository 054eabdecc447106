"""The methods that some steps' twins have beyond those of a transformer."""

import contextlib
import re
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import validate_data

from .. import _data, _tables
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


class _Renaming(Transformer):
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


def _take_as_categories(request: Request, data: Data) -> Request:
    """Has every column of `data` read as categories."""
    names = data.names or positional_names(data.n_columns or 0)
    if data.matrix is not None:
        data.rows = _tables.of_matrix(data.matrix, names)
    request.options += [("categorical", name) for name in names]
    return request


class Imputer(_Renaming):
    def _request(self, data: Data) -> Request:
        request = super()._request(data)
        if self.strategy != "constant" or not isinstance(self.fill_value, str):
            return request
        if (x := data.matrix) is not None and x.dtype.kind == "f" and (sparse.issparse(x) or not np.isnan(x).all()):
            raise ValueError(f"fill_value={self.fill_value!r} cannot be cast to the numbers of X; give a number")
        return _take_as_categories(request, data)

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


class Polynomial(_Renaming):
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


class Encoder(_Renaming):
    """As in scikit-learn, every column is taken for categories, even one of numbers."""

    _as_numbers = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.sparse = False
        return tags

    def _read(self, X: Any, can: Any, as_numbers: bool = False) -> Data:
        return _data.read(X, self, takes_sparse=False, takes_words=True)

    def _request(self, data: Data) -> Request:
        request = _take_as_categories(super()._request(data), data)
        request.sorts_by_value = True
        return request

    def _heed(self, notes: list[tuple[str, str]]) -> None:
        unseen = [text for kind, text in notes if kind == "unseen"]
        if unseen and getattr(self, "handle_unknown", None) == "error":
            raise ValueError(f"Found unknown categories: {unseen[0]}")
        is_told = getattr(self, "handle_unknown", None) == "warn"
        super()._heed([note for note in notes if is_told or note[0] != "unseen"])

    @property
    def categories_(self) -> list[Array]:
        """Each column's categories, in the order of the encoding."""
        return [_as_given(own) for _, own in self._fitted().outline["input"]["categories"]]


def _as_given(categories: list[str]) -> Array:
    """The model holds numbers as their text."""
    if set(categories) <= {"false", "true"}:
        return np.array([text == "true" for text in categories])
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            values = [kind(text) for text in categories]
            if [_tables.word(value) for value in values] == categories:
                return np.array(values)
    return np.array(categories, dtype=object)


def refused_rank(encoder: Any) -> int:
    """What marks an unseen category for handle_unknown='error'."""
    return -2 if encoder.encoded_missing_value == -1 else -1


class Ordinal(Encoder):
    @property
    def categories_(self) -> list[Array]:
        """Each column's categories, in the order of their ranks."""
        return super().categories_ if isinstance(self.categories, str) else [np.array(own) for own in self.categories]

    def _request(self, data: Data) -> Request:
        if (self.handle_unknown == "use_encoded_value") == (self.unknown_value is None):
            raise ValueError("give `unknown_value` together with handle_unknown='use_encoded_value', or neither")
        return super()._request(data)

    def _run(self, request: Request, data: Data, answers: Answers) -> tuple[Model, list[Array]]:
        model, transformed = super()._run(request, data, answers)
        ranks = range(max((len(own) for _, own in model.outline["input"]["categories"]), default=0))
        if self.unknown_value in ranks:
            raise ValueError(f"`unknown_value` is {self.unknown_value}, which is a category's rank; give another")
        if self.encoded_missing_value in ranks:
            text = f"`encoded_missing_value` is {self.encoded_missing_value}, which is a category's rank; give another"
            warn([("doubt", text)])
        return model, transformed

    def _heed(self, notes: list[tuple[str, str]]) -> None:
        # A listed category that training lacked has a rank, so `_assembled` looks for those that have none.
        super()._heed(notes if isinstance(self.categories, str) else [own for own in notes if own[0] != "unseen"])

    def _assembled(self, arrays: list[Array], X: Any) -> Any:
        ranks = arrays[0]
        if self.unknown_value is None and (is_unseen := ranks == refused_rank(self)).any():
            column = self._input_names()[is_unseen.any(axis=0).argmax()]
            raise ValueError(f"Found unknown categories in column `{column}`")
        if np.dtype(self.dtype).kind != "f" and np.isnan(ranks).any():
            raise ValueError("X has missing values (NaN), which `dtype` cannot hold; set `encoded_missing_value`")
        return ranks.astype(self.dtype, copy=False)

    def inverse_transform(self, X: Any) -> Array:
        """The category of each rank, or None."""
        ranks = check_array(X, ensure_all_finite="allow-nan")
        cells = np.full(ranks.shape, None)
        for j, categories in enumerate(self.categories_):
            is_known = np.isin(ranks[:, j], np.arange(len(categories)))
            cells[is_known, j] = categories[ranks[is_known, j].astype(np.intp)]
        return cells


class OneHot(Encoder):
    @property
    def categories_(self) -> list[Array]:
        """Each column's categories, in the order of the encoding. NaN is last."""
        outline = self._fitted().outline
        made = set(outline["output"]["names"])
        columns = zip(outline["input"]["names"], super().categories_, strict=True)
        return [
            np.append(own, np.nan) if f"{name}=nan" in made and "nan" not in own.tolist() else own
            for name, own in columns
        ]

    def _assembled(self, arrays: list[Array], X: Any) -> Any:
        return super()._assembled(arrays, X).astype(self.dtype, copy=False)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns."""
        made = (name.replace("=(other)", "=infrequent_sklearn") for name in self._made_names(input_features))
        return np.array([name.replace("=", "_", 1) for name in made], dtype=object)


class TargetEncoder(Encoder):
    def _has_values(self, y: Any) -> bool:
        kind = type_of_target(y) if self.target_type == "auto" and y is not None else self.target_type
        return bool(kind == "continuous")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns: with more than two classes, one for each class."""
        names = self._checked_names(input_features)
        made = self._made_names(input_features)
        by_class = [re.sub(r" \(mean of (.*)\)$", r"_\1", name) for name in made]
        return np.array(names if len(made) == len(names) else by_class, dtype=object)
