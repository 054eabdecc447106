"""The methods of the twins of encoders."""

import contextlib
import re
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import type_of_target

from .. import _data, _tables
from .._arrays import Array
from .._data import Data
from .._model import Model, Request
from .._target import Answers
from .._warnings import warn
from .step_methods import Renaming, take_as_categories


class Encoder(Renaming):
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
        request = take_as_categories(super()._request(data), data)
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
        columns = zip(super().categories_, self._texts(), strict=True)
        return [np.append(own, np.nan) if len(texts) > len(own) else own for own, texts in columns]

    def _texts(self) -> list[list[str]]:
        """`categories_` as the model holds them."""
        columns = zip(self._fitted().outline["input"]["categories"], self._encodings(), strict=True)
        return [
            [*texts, "nan"] if "nan" in own["kept"] + own["omitted"] and "nan" not in texts else texts
            for (_, texts), own in columns
        ]

    def _encodings(self) -> list[dict[str, Any]]:
        encodings: list[dict[str, Any]] = self.facts_["encodings"]
        return encodings

    def _indices(self, key: str) -> list[list[int]]:
        """Where each column's "kept" or "omitted" categories stand in `categories_`."""
        indices = []
        for texts, encoding in zip(self._texts(), self._encodings(), strict=True):
            position = {text: k for k, text in enumerate(texts)}
            indices.append([position[text] for text in encoding[key]])
        return indices

    @property
    def drop_idx_(self) -> Array | None:
        """The index in `categories_` of each column's dropped category, or None."""
        dropped = [own[0] if own else None for own in self._indices("omitted")]
        return None if self.drop is None else np.array(dropped, dtype=object)

    @property
    def infrequent_categories_(self) -> list[Array | None]:
        """Each column's pooled categories, or None."""
        if self.min_frequency is None and self.max_categories is None:
            raise AttributeError("infrequent_categories_ needs `min_frequency` or `max_categories`")
        columns = zip(self.categories_, self._indices("kept"), self._indices("omitted"), strict=True)
        pooled = [np.delete(own, kept + omitted) for own, kept, omitted in columns]
        return [own if len(own) else None for own in pooled]

    def inverse_transform(self, X: Any) -> Array:
        """The category of each group of indicators. Zeros stand for the dropped category, or else None."""
        width = self._fitted().outline["output"]["width"]
        indicators = sparse.csc_array(check_array(X, accept_sparse=True))
        if indicators.shape[1] != width:
            raise ValueError(f"X has {indicators.shape[1]} columns, but `transform` gives {width}")
        columns = []
        first = 0
        for categories, kept, omitted, encoding in zip(
            self.categories_, self._indices("kept"), self._indices("omitted"), self._encodings(), strict=True
        ):
            choices = categories[kept]
            if encoding["pooled"]:
                choices = np.append(choices.astype(object), np.array(["infrequent_sklearn"], dtype=object))
            group = indicators[:, first : first + len(choices)].tocsr()
            first += len(choices)
            columns.append(self._chosen(group, choices, categories[omitted[:1]]))
        return np.stack(columns, axis=1, dtype=np.result_type(*columns))

    def _chosen(self, group: Any, choices: Array, dropped: Array) -> Array:
        is_set = np.ravel(group.sum(axis=1)) != 0
        if not len(dropped) and not is_set.all():
            if self.handle_unknown == "error":
                raise ValueError(f"row {is_set.argmin()} cannot be inverted, since it is all zeros for a column")
            dropped = np.array([None])
        codes = np.full(len(is_set), len(choices))
        if is_set.any():
            codes[is_set] = np.ravel(group.argmax(axis=1))[is_set]
        chosen: Array = np.append(choices, dropped)[codes]
        return chosen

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
