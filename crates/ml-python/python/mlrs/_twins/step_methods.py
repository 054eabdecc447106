"""The methods that some steps' twins have beyond those of a transformer."""

import contextlib
import re
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target

from .. import _data, _tables
from .._arrays import Array
from .._data import Data, positional_names
from .._kinds import Transformer
from .._model import Request


class Scaler(Transformer):
    def inverse_transform(self, X: Any) -> Any:
        """The rows that `transform` turns into `X`."""
        self._fitted()
        numbers = np.asarray(X) if _tables.is_table(X) else X
        rows = _data.read(numbers, self, takes_sparse=True, takes_words=False).rows
        arrays = self._answer("inverse_transform", rows)
        return arrays[0] if len(arrays) == 1 else self._assembled(arrays, X)


class Pca(Scaler):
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
    pass


class Polynomial(_Renaming):
    def _assembled(self, arrays: list[Array], X: Any) -> Any:
        terms = super()._assembled(arrays, X)
        if not self.include_bias:
            return terms
        ones = np.ones((terms.shape[0], 1))
        return sparse.hstack([ones, terms], format="csr") if sparse.issparse(terms) else np.hstack([ones, terms])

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.sparse = False
        return tags

    def _read(self, X: Any, can: Any) -> Data:
        return _data.read(X, self, takes_sparse=False, takes_words=True)

    def _request(self, data: Data) -> Request:
        request = super()._request(data)
        names = data.names or positional_names(data.n_columns or 0)
        if data.matrix is not None:
            data.rows = _tables.of_matrix(data.matrix, names)
        request.options += [("categorical", name) for name in names]
        return request

    def _heed(self, notes: list[tuple[str, str]]) -> None:
        unseen = [text for kind, text in notes if kind == "unseen"]
        if unseen and getattr(self, "handle_unknown", None) == "error":
            raise ValueError(f"Found unknown categories: {unseen[0]}")
        super()._heed([note for note in notes if note[0] != "unseen"])

    @property
    def categories_(self) -> list[Array]:
        """Each column's categories, in the order of the encoding."""
        return [_as_given(own) for _, own in self._fitted().outline["input"]["categories"]]


def _as_given(categories: list[str]) -> Array:
    """The model holds numbers as their text."""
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
        return [np.sort(own) for own in super().categories_]


class OneHot(Encoder):
    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns."""
        return np.array([name.replace("=", "_", 1) for name in self._made_names(input_features)], dtype=object)


class TargetEncoder(Encoder):
    def _has_values(self, y: Any) -> bool:
        kind = type_of_target(y) if self.target_type == "auto" and y is not None else self.target_type
        return bool(kind == "continuous")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns: with more than two classes, one for each class."""
        names = self._checked_names(input_features)
        made = self._made_names(input_features)
        return np.array(names if len(made) == len(names) else made, dtype=object)
