"""Classifiers, regressors, clusterers and transformers."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import ClassifierMixin, ClusterMixin, OutlierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from . import _native, _target
from ._arrays import Array
from ._data import Data
from ._estimator import Estimator, Predictor, Supervised
from ._model import Model
from ._registry import Capabilities
from ._target import Answers


def _has_probabilities(estimator: Estimator) -> bool:
    return (estimator.__dict__.get("_can") or estimator._capabilities()).probabilities


def _offers_scores(classifier: "Classifier") -> bool:
    return classifier._has_scores()


class Classifier(ClassifierMixin, Supervised):
    """Its labels come back in the type that `fit` was given."""

    def _has_scores(self) -> bool:
        return not _has_probabilities(self)

    def _answers(self, y: Any, can: Capabilities) -> tuple[Answers, Array | None]:
        return _target.of_classes(y, type(self).__name__)

    def _adopt(self, model: Model, classes: Array | None = None, data: Data | None = None) -> Self:
        own = model.outline["classes"]
        self.classes_ = np.array(own) if classes is None else classes
        self._labels = self.classes_
        self._places: list[int] | None = None
        if data is None or own != data.answers.classes:
            place = {_target.label_text(label): k for k, label in enumerate(self.classes_)}
            # The model may sort them otherwise: it takes the texts "2" and "10" of a table for numbers.
            places = [place[_target.label_text(label)] for label in own]
            self._labels = self.classes_[places]
            self._places = None if places == list(range(len(self.classes_))) else places
        return super()._adopt(model, classes, data)

    def _by_class(self, columns: Array) -> Array:
        """The model's columns in the order of `classes_`."""
        if self._places is None:
            return columns
        ordered = np.zeros((len(columns), len(self.classes_)), columns.dtype)
        ordered[:, self._places] = columns
        return ordered

    def predict(self, X: Any) -> Array:
        """The class of each row."""
        return self._predicted(self._answer("predict", self._rows(X))[0])

    def _predicted(self, codes: Array) -> Array:
        labels: Array = self._labels[codes]
        return labels

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Array:
        """The probability of each of `classes_`, for each row."""
        return self._by_class(self._answer("predict_proba", self._rows(X))[0])

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            logarithms: Array = np.log(self.predict_proba(X))
        return logarithms

    @available_if(_offers_scores)
    def decision_function(self, X: Any) -> Array:
        """A score for each class, or for two classes one that is positive for the second."""
        return self._scores(X)

    def _scores(self, X: Any) -> Array:
        scores = self._answer("decision_scores", self._rows(X))[0]
        if scores.shape[1] > 1:
            return self._by_class(scores)
        return scores[:, 0] if self._places is None else -scores[:, 0]

    def predict_set(self, X: Any, level: float = 0.9) -> Array:
        """For each row and each of `classes_`, whether it is in a set that holds the truth with probability `level`.

        `AutoClassifier` and the learner `conformal` have such sets.
        """
        return self._by_class(self._answer("predict_set", self._rows(X), level)[0])

    def predict_interval(self, X: Any, level: float = 0.9) -> list[set[Any]]:
        """The sets of `predict_set` by their labels, as `ml predict --interval` gives them."""
        return [set(self.classes_[flags].tolist()) for flags in self.predict_set(X, level)]


class Regressor(RegressorMixin, Supervised):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self._capabilities().multi_output
        tags.target_tags.positive_only = self._entry == "log-target"
        return tags

    def _answers(self, y: Any, can: Capabilities) -> tuple[Answers, Array | None]:
        return _target.of_values(y, type(self).__name__, can.multi_output), None

    def predict(self, X: Any) -> Array:
        """The value of each row, with a column for each output if `y` had columns."""
        return self._predicted(self._answer("predict", self._rows(X))[0])

    def _predicted(self, values: Array) -> Array:
        return values if self._is_column or values.shape[1] > 1 else values[:, 0]

    def predict_interval(self, X: Any, level: float = 0.9) -> Array:
        """For each row, the lower and upper end of an interval that holds its value with probability `level`.

        `AutoRegressor`, `LinearRegression` and the learner `conformal` have such intervals.
        """
        return self._answer("predict_interval", self._rows(X), level)[0]


class Unsupervised(Predictor):
    """It assigns numbers of its own."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fits to an array, a sparse matrix or a table `X`, and returns itself. `y` is not used."""
        self._fit(X, None, sample_weight)
        return self

    def predict(self, X: Any) -> Array:
        """The number of each row's cluster, or for a detector 1 and -1."""
        codes = self._answer("predict", self._rows(X))[0]
        labels: Array = self._labels[codes]
        return labels

    def _adopt(self, model: Model, classes: Array | None = None, data: Data | None = None) -> Self:
        self._labels = np.array(model.outline["classes"])
        return super()._adopt(model, classes, data)


class Clusterer(ClusterMixin, Unsupervised):
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fits to an array, a sparse matrix or a table `X`, and returns itself. `y` is not used."""
        self._fit(X, None, sample_weight)
        self.labels_ = self.predict(X)
        return self


class Detector(OutlierMixin, Unsupervised):
    def decision_function(self, X: Any) -> Array:
        """Positive among the training rows, and negative away from them."""
        return self._answer("decision_scores", self._rows(X))[0][:, 0]


def _as_cells(matrix: Array, categories: list[tuple[int, list[str]]]) -> Array:
    """`matrix` with the text of the `categories` in their columns."""
    cells = matrix.astype(object)
    for j, texts in categories:
        # Past the last category is one without a text.
        codes = np.nan_to_num(matrix[:, j], nan=len(texts)).astype(np.intp)
        cells[:, j] = np.array([*texts, np.nan], dtype=object)[codes]
    return cells


class Transformer(TransformerMixin, Estimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = not self._capabilities().unsupervised
        return tags

    def _answers(self, y: Any, can: Capabilities) -> tuple[Answers, Array | None]:
        if can.unsupervised:
            return Answers(), None
        if can.classifies and not (can.regresses and self._has_values(y)):
            return _target.of_classes(y, type(self).__name__)
        return _target.of_values(y, type(self).__name__, multi_output=False), None

    def _has_values(self, y: Any) -> bool:
        """As in Rust, floats are values, and all else is classes."""
        return y is not None and np.asarray(y).dtype.kind == "f"

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fits to an array, a sparse matrix or a table `X`, and returns itself."""
        self._fit(X, y, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fits, and returns the rows for a later learner to train on. A step that reads `y` cross-fits them."""
        return self._assembled(self._fit(X, y, sample_weight, transforms=True)[1], X)

    def transform(self, X: Any) -> Any:
        """The transformed rows. Columns that are still categories hold their text, in an array of objects."""
        rows = self._rows(X)
        if not self._model.outline["output"]["categories"]:
            return self._assembled(self._answer("transform", rows), X)
        with self._wording():
            (arrays, notes), categories = _native.transform_categories(self._model.native, self._threads(), rows)
        self._heed(notes)
        return _as_cells(arrays[0], categories) if len(arrays) == 1 else self._assembled(arrays, X)

    def _assembled(self, arrays: list[Array], X: Any) -> Any:
        outputs = self._model.outline["output"]
        if len(arrays) > 1:
            kind = sparse.csr_array if get_config().get("sparse_interface") == "sparray" else sparse.csr_matrix
            return kind(tuple(arrays), shape=(len(arrays[2]) - 1, outputs["width"]))
        return _as_cells(arrays[0], outputs["categories"]) if outputs["categories"] else arrays[0]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the transformed columns."""
        outputs = self._fitted().outline["output"]
        names = self._checked_names(input_features)
        if outputs["names"] is None:
            prefix = type(self).__name__.lower()
            made = names if outputs["width"] == len(names) else [f"{prefix}{j}" for j in range(outputs["width"])]
        else:
            made = outputs["names"]
        return np.array(made, dtype=object)

    def _checked_names(self, input_features: Any) -> list[str]:
        self._fitted()
        if input_features is None:
            return self._input_names()
        if hasattr(self, "feature_names_in_") and list(input_features) != self._input_names():
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(input_features) != self.n_features_in_:
            raise ValueError(
                f"input_features should have length equal to number of features ({self.n_features_in_}), "
                f"got {len(input_features)}"
            )
        return list(input_features)
