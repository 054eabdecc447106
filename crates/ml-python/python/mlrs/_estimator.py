"""What all estimators share: from parameters and data to a model, and the model's own methods."""

import numbers
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state

from . import _data, _native, _registry, _resources, _tables, _target
from ._arrays import Array
from ._data import FLOATS, Data
from ._errors import worded
from ._model import Model, Request
from ._registry import Capabilities
from ._results import Explanation, Report
from ._target import Answers
from ._warnings import warn

# For settings that depend on the size of the data, before there are any.
UNKNOWN_SHAPE = (1000, 1000)


class Estimator(BaseEstimator):
    """The base of every class of mlrs."""

    _entry: ClassVar[str]
    """The spec whose capabilities stand in while the parameters are invalid."""
    _densifies: ClassVar[bool] = False
    """Whether sparse rows that the learner cannot take are made dense, and not refused."""
    _as_numbers: ClassVar[bool] = False
    """Whether a table's booleans and long integers are numbers, and not categories."""
    _model: Model

    def to_spec(self, shape: tuple[int, int] | None = None) -> str:
        """The learner as `ml fit --model` takes it. Settings that count rows or columns need the `shape` of `X`."""
        raise NotImplementedError

    def _prepares(self) -> bool:
        return True

    def _capabilities(self) -> Capabilities:
        # scikit-learn asks for tags before it fits, and that must not raise.
        try:
            return _registry.capabilities(self.to_spec(UNKNOWN_SHAPE), self._prepares())
        except (ValueError, TypeError):
            return _registry.capabilities(self._entry, self._prepares())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        can = self._capabilities()
        tags.input_tags.allow_nan = can.missing
        tags.input_tags.sparse = can.sparse or self._densifies
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def _fitted(self) -> Model:
        try:
            return self._model
        except AttributeError:
            name = type(self).__name__
            raise NotFittedError(f"This {name} instance is not fitted yet. Call 'fit' before using it.") from None

    def _core(self) -> Model:
        """The model that the fitted attributes are about."""
        return self._fitted()

    def _seed(self) -> int:
        state = getattr(self, "random_state", "deprecated")
        if isinstance(state, str) and state == "deprecated":
            splitter: Any = getattr(self, "cv", None)
            state = splitter.random_state if getattr(splitter, "shuffle", False) else 0
        if isinstance(state, numbers.Integral):
            if not 0 <= int(state) < 2**64:
                raise ValueError(f"`random_state` is {state}, but must be from 0 to 2**64 - 1")
            return int(state)
        return int(check_random_state(state).randint(2**31 - 1))

    def _threads(self) -> int:
        return _resources.threads(self.__dict__.get("n_jobs"))

    def _read(self, X: Any, can: Capabilities, as_numbers: bool = False) -> Data:
        takes = {"takes_sparse": can.sparse, "takes_words": can.categories}
        return _data.read(X, self, densifies=self._densifies, as_numbers=as_numbers, **takes)

    def _request(self, data: Data) -> Request:
        request = Request(self._spec_for(data), self._prepares(), seed=self._seed(), threads=self._threads())
        request.as_numbers = self._as_numbers
        if parameter_names := self._parameter_names():
            request.class_name = type(self).__name__
            request.parameter_names = parameter_names
        request.names = None if data.matrix is None else data.names
        return request

    def _spec_for(self, data: Data) -> str:
        return self.to_spec(data.shape)

    def _answers(self, y: Any, can: Capabilities) -> tuple[Answers, Array | None]:
        """The target for Rust, and any classes in the caller's type."""
        return Answers(), None

    def _fit(
        self, X: Any, y: Any, sample_weight: Any, groups: Any = None, transforms: bool = False
    ) -> tuple[Data, list[Array]]:
        """Fits, and returns the data with any transformed rows."""
        spec = self.to_spec(UNKNOWN_SHAPE)
        with self._wording():
            can = _registry.capabilities(spec, self._prepares())
        data = self._read(X, can, self._as_numbers)
        answers, classes = self._answers(y, can)
        if answers.values is not None and data.n_rows not in (None, len(answers.values)):
            counts = [data.n_rows, len(answers.values)]
            raise ValueError(f"Found input variables with inconsistent numbers of samples: {counts}")
        answers.weights = _target.weights(sample_weight, data.n_rows)
        answers.groups = _target.group_codes(groups)
        data.given, data.answers, data.can = X, answers, can
        request = self._request(data)
        request.transforms = transforms
        with self._wording(data.n_rows):
            model, transformed = self._run(request, data, answers)
        self._adopt(model, classes, data)
        self.__dict__.update(data.learned)
        if answers.values is not None:
            self._is_column = answers.values.ndim == 2
        return data, transformed

    def _run(self, request: Request, data: Data, answers: Answers) -> tuple[Model, list[Array]]:
        return Model.fit(request, data.rows, answers)

    def _adopt(self, model: Model, classes: Array | None = None, data: Data | None = None) -> Self:
        """Makes this the estimator of `model`, which was fitted on `data` or else is all that is known."""
        inputs = model.outline["input"]
        names = inputs["names"] if data is None or data.n_columns is None else data.names
        self.n_features_in_ = inputs["width"] if data is None or data.n_columns is None else data.n_columns
        self.__dict__.pop("feature_names_in_", None)
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)
        self._takes_matrix = not inputs["categories"] and inputs["width"] == self.n_features_in_
        self._is_column = False
        self._can = (data and data.can) or self._capabilities()
        self._model = model
        return self

    def _parameter_names(self) -> dict[str, str]:
        """The parameter for each key of the spec that is called something else."""
        return {}

    def _worded(self, error: ValueError, n_rows: int | None = None) -> ValueError:
        return worded(error, self._parameter_names(), n_rows)

    @contextmanager
    def _wording(self, n_rows: int | None = None) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise self._worded(error, n_rows) from None

    def _rows(self, X: Any) -> Any:
        """New rows for Rust. A table's columns are matched there by name, and a matrix's here by position."""
        model = self._fitted()
        if self._takes_matrix and self._as_numbers and _tables.is_pandas(X) and len(X):
            is_in_order = X.columns.tolist() == model.outline["input"]["names"]
            if is_in_order and (matrix := _tables.as_matrix(X)) is not None:
                return _data.dense(matrix)
        is_plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype in FLOATS
        if is_plain and self._takes_matrix and X.shape[1] == self.n_features_in_ and len(X):
            return _data.dense(X)
        data = self._read(X, self._can)
        is_positional = data.matrix is not None or model.outline["input"]["names"] is None
        if is_positional and data.n_columns not in (None, self.n_features_in_):
            raise ValueError(
                f"X has {data.n_columns} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        if isinstance(data.matrix, np.ndarray) and not (self._takes_matrix and data.matrix.dtype in FLOATS):
            return _tables.of_matrix(data.matrix, self._input_names())
        return data.rows

    def _input_names(self) -> list[str]:
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        return _data.positional_names(self.n_features_in_)

    def _answer(self, method: str, rows: Any, number: float = 0.0, model: Model | None = None) -> list[Array]:
        try:
            arrays, notes = _native.answer((model or self._model).native, self._threads(), method, rows, number)
        except ValueError as error:
            raise self._worded(error) from None
        if notes:
            self._heed(notes)
        return arrays

    def _recall(self, method: str, number: int = 0) -> list[Array]:
        return _native.recall(self._fitted().native, self._threads(), method, number)

    def _heed(self, notes: list[tuple[str, str]]) -> None:
        warn(notes)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file, which `mlrs.load`, the `ml` command and Rust read."""
        self._fitted().native.save(self._threads(), path)

    def describe(self) -> str:
        """What the model learned, as `ml show` prints it."""
        return self._fitted().description[0]

    @property
    def facts_(self) -> dict[str, Any]:
        """What the model learned, as `ml show --json` gives it."""
        return self._fitted().facts


class Predictor(Estimator):
    """An estimator that answers for each row."""

    def to_onnx(self, path: str | os.PathLike[str] | None = None) -> bytes:
        """The ONNX file of `ml export`, which is also written to `path` if there is one."""
        contents = self._fitted().native.to_onnx(self._threads())
        if path is not None:
            Path(path).write_bytes(contents)
        return contents


class Supervised(Predictor):
    """A classifier or a regressor."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits to an array, a sparse matrix or a table `X`, and returns itself."""
        self._fit(X, y, sample_weight)
        return self

    def explain(
        self, X: Any, background: Any = None, *, permutations: int | None = None, on_answers: bool = False
    ) -> Explanation:
        """The Shapley value of each input column for each row of `X`, as `ml explain` gives them.

        They are set against the rows of `background`, or else against what the model keeps of its training rows.
        `permutations` is the effort where values are sampled. `on_answers` explains probabilities in place of log-odds.
        """
        model = self._fitted()
        if permutations is not None and permutations < 1:
            raise ValueError(f"`permutations` is {permutations}, but must be at least 1")
        against = None if background is None else self._rows(background)
        scores, bases, array, legend, notes = _native.explain(
            model.native, self._threads(), self._rows(X), against, permutations, on_answers
        )
        warn(notes)
        values = array.transpose(0, 2, 1)
        base: Any = np.array(bases)
        if len(scores) == 1:
            values = values[:, :, 0]
            base = bases[0]
        columns = model.outline["input"]["names"] or self._input_names()
        return Explanation(values, base, base + values.sum(axis=1), columns, scores, legend)

    def report(self, X: Any = None, y: Any = None, sample_weight: Any = None, *, name: str = "the data") -> Report:
        """The page of `ml report` on rows that the model was not fitted on, whose title calls them `name`.

        An `AutoClassifier` or `AutoRegressor` that was just fitted to a table needs no rows: it reports on its search.
        """
        model = self._fitted()
        test = None
        if X is not None:
            answers, _ = self._answers(y, self._capabilities())
            answers.name = answers.name or model.outline["target"]
            answers.weights = _target.weights(sample_weight, None)
            test = self._rows(X), answers
        page, notes = _native.report(model.native, self._threads(), test, name)
        warn(notes)
        return Report(page)
