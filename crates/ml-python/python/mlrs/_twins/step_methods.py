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
from .._model import Request
from .._warnings import warn

UNSEEN_RANK = -1


class Scaler(Transformer):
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


class Imputer(_Renaming):
    def _request(self, data: Data) -> Request:
        x = None if self.keep_empty_features else data.numbers()
        if isinstance(x, np.ndarray) and np.isnan(x[:, np.isnan(x[0])]).all(axis=0).any():
            warn(
                [("note", "a column without values is filled and not dropped; say so with `keep_empty_features=True`")]
            )
        return super()._request(data)

    @property
    def statistics_(self) -> Array:
        """What fills each column."""
        fills = np.array(self.facts_["fills"], dtype=np.float64)
        categories = [(j, own) for j, own in self._model.outline["output"]["categories"] if j < len(fills)]
        cells: Array = fills.astype(object) if categories else fills
        for j, own in categories:
            cells[j] = own[int(fills[j])]
        return cells

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns."""
        names = self._made_names(input_features)
        indicators = [f"missingindicator_{name.removesuffix('_missing')}" for name in names[self.n_features_in_ :]]
        return np.array(names[: self.n_features_in_] + indicators, dtype=object)


class Polynomial(_Renaming):
    def _assembled(self, arrays: list[Array], X: Any) -> Any:
        terms = super()._assembled(arrays, X)
        if not self.include_bias:
            return terms
        ones = np.ones((terms.shape[0], 1))
        return sparse.hstack([ones, terms], format="csr") if sparse.issparse(terms) else np.hstack([ones, terms])

    def _unsaved(self) -> str | None:
        return "the column of ones of `include_bias`" if self.include_bias else None

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns."""
        names = [name.replace("*", " ") for name in self._made_names(input_features)]
        return np.array(["1", *names] if self.include_bias else names, dtype=object)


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
        request = super()._request(data)
        names = data.names or positional_names(data.n_columns or 0)
        if data.matrix is not None:
            data.rows = _tables.of_matrix(data.matrix, names)
        request.sorts_by_value = True
        request.options += [("categorical", name) for name in names]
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


class Ordinal(Encoder):
    @property
    def categories_(self) -> list[Array]:
        """Each column's categories, in the order of their ranks."""
        return super().categories_ if isinstance(self.categories, str) else [np.array(own) for own in self.categories]

    def _request(self, data: Data) -> Request:
        if (self.handle_unknown == "use_encoded_value") == (self.unknown_value is None):
            raise ValueError("give `unknown_value` together with handle_unknown='use_encoded_value', or neither")
        return super()._request(data)

    def _heed(self, notes: list[tuple[str, str]]) -> None:
        # A listed category that training lacked has a rank, so `_assembled` looks for those that have none.
        super()._heed(notes if isinstance(self.categories, str) else [own for own in notes if own[0] != "unseen"])

    def _assembled(self, arrays: list[Array], X: Any) -> Any:
        ranks = arrays[0]
        is_unseen = ranks == UNSEEN_RANK
        if is_unseen.any() and self.unknown_value is None:
            column = self._input_names()[is_unseen.any(axis=0).argmax()]
            raise ValueError(f"Found unknown categories in column `{column}`")
        ranks[np.isnan(ranks)] = self.encoded_missing_value
        ranks[is_unseen] = self.unknown_value
        if np.dtype(self.dtype).kind != "f" and np.isnan(ranks).any():
            raise ValueError("X has missing values (NaN), which `dtype` cannot hold; set `encoded_missing_value`")
        return ranks.astype(self.dtype, copy=False)

    def _unsaved(self) -> str | None:
        is_plain = self.unknown_value in (None, UNSEEN_RANK) and np.isnan(self.encoded_missing_value)
        return None if is_plain else "`unknown_value` or `encoded_missing_value`"

    def inverse_transform(self, X: Any) -> Array:
        """The category of each rank, or None."""
        ranks = check_array(X, ensure_all_finite="allow-nan")
        cells = np.full(ranks.shape, None)
        for j, categories in enumerate(self.categories_):
            is_known = np.isin(ranks[:, j], np.arange(len(categories)))
            cells[is_known, j] = categories[ranks[is_known, j].astype(np.intp)]
        return cells


class OneHot(Encoder):
    def _request(self, data: Data) -> Request:
        request = super()._request(data)
        # A missing value is a category.
        request.spec = f"impute:category=nan+{request.spec}"
        return request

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

    def _kept(self) -> Any:
        """The model's columns that are output."""
        if self.drop != "if_binary":
            return slice(None)
        return np.concatenate([np.arange(len(own)) >= (len(own) == 2) for own in self.categories_])

    def _assembled(self, arrays: list[Array], X: Any) -> Any:
        indicators = super()._assembled(arrays, X)
        return (indicators[:, self._kept()] if self.drop == "if_binary" else indicators).astype(self.dtype, copy=False)

    def _unsaved(self) -> str | None:
        return "drop='if_binary'" if self.drop == "if_binary" else None

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns."""
        made = (name.replace("=(other)", "=infrequent_sklearn") for name in self._made_names(input_features))
        names: Array = np.array([name.replace("=", "_", 1) for name in made], dtype=object)[self._kept()]
        return names


class TargetEncoder(Encoder):
    def _request(self, data: Data) -> Request:
        if self.smooth == "auto":
            text = (
                "smooth='auto' estimates one strength for each column, which is mostly above scikit-learn's of about 1"
            )
            warn([("note", text)])
        return super()._request(data)

    def _has_values(self, y: Any) -> bool:
        kind = type_of_target(y) if self.target_type == "auto" and y is not None else self.target_type
        return bool(kind == "continuous")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns: with more than two classes, one for each class."""
        names = self._checked_names(input_features)
        made = self._made_names(input_features)
        return np.array(names if len(made) == len(names) else made, dtype=object)
