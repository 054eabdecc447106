"""The methods of the twins of naive Bayes and discriminant analysis."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, check_array

from .. import _native, _target
from .._arrays import Array
from .._data import Data
from .._kinds import Classifier
from .._model import Model, Request
from .._registry import Capabilities
from .._target import Answers
from .methods import Scoring


@dataclass
class _Batch:
    """The labels of some rows, and all the classes that there are."""

    y: Any
    classes: Array


class NaiveBayes(Classifier):
    def _answers(self, y: Any, can: Capabilities) -> tuple[Answers, Array | None]:
        if not isinstance(y, _Batch):
            return super()._answers(y, can)
        answers, own = _target.of_classes(y.y, type(self).__name__)
        if len(strangers := np.setdiff1d(own, y.classes)):
            raise ValueError(f"The target label(s) {strangers} in y do not exist in the initial classes {y.classes}")
        answers.values = np.searchsorted(y.classes, own).astype(np.uint32)[answers.values]
        answers.classes = [_target.label(label) for label in y.classes]
        return answers, y.classes

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Adds a batch of rows to those so far. The first call needs all the `classes`."""
        if not self.__sklearn_is_fitted__():
            if classes is None:
                raise ValueError("classes must be passed on the first call to partial_fit.")
            self._fit(X, _Batch(y, np.unique(classes)), sample_weight)
            return self
        if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise ValueError(f"`classes={classes}` is not the same as on last call to partial_fit: {self.classes_}")
        answers, _ = self._answers(_Batch(y, self.classes_), self._can)
        answers.weights = _target.weights(sample_weight, None)
        rows = self._rows(X)
        with self._wording():
            self._model = Model(_native.update(self._model.native, self._threads(), rows, answers))
        return self

    def predict_joint_log_proba(self, X: Any) -> Array:
        """The logarithm of each class's prior times the likelihood of each row."""
        return self._by_class(self._answer("log_joint", self._rows(X))[0])

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`, even where that rounds to 0."""
        logarithms: Array = log_softmax(self.predict_joint_log_proba(X), axis=1)
        return logarithms


class OfCounts(NaiveBayes):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


class OfCodes(OfCounts):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


def _covariance(rows: Array, shrinkage: Any) -> Any:
    from sklearn.covariance import empirical_covariance, ledoit_wolf, shrunk_covariance

    if shrinkage != "auto":
        return shrunk_covariance(empirical_covariance(rows), shrinkage or 0)
    scales = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
    return np.outer(scales, scales) * ledoit_wolf(rows / scales)[0]


class Discriminant(TransformerMixin, Scoring):
    def _run(self, request: Request, data: Data, answers: Answers) -> tuple[Model, list[Array]]:
        most = min(len(answers.classes or []) - 1, data.n_columns or 0)
        if self.n_components is not None and 0 < most < self.n_components:
            raise ValueError("n_components cannot be larger than min(n_features, n_classes - 1).")
        outcome = super()._run(request, data, answers)
        is_stored = self.store_covariance or self.solver != "svd"
        data.learned["_covariance"] = self._pooled(data, outcome[0].facts["priors"]) if is_stored else None
        return outcome

    def _pooled(self, data: Data, priors: list[float]) -> Array:
        """The model keeps only what it needs to predict."""
        x = data.numbers()
        by_class = [_covariance(x[data.answers.values == code], self.shrinkage) for code in range(len(priors))]
        pooled: Array = np.tensordot(priors, by_class, axes=1)
        return pooled

    @property
    def covariance_(self) -> Array:
        """The covariance within the classes, pooled by the priors."""
        covariance: Array | None = self.__dict__.get("_covariance")
        if covariance is None:
            raise AttributeError("covariance_ needs a fit with store_covariance=True")
        return covariance

    def _axes(self) -> tuple[Array, Array]:
        """Fisher's directions, and the variance between the classes along each.

        With centred class means M, priors P and coefficients C = MΣ⁻¹, they follow from the eigenvectors of √P M Cᵀ √P.
        """
        priors = self.priors_
        coefficients = self.coef_ if len(self.coef_) == len(priors) else np.vstack([0 * self.coef_, self.coef_])
        means, slopes = (np.sqrt(priors)[:, None] * (own - priors @ own) for own in (self.means_, coefficients))
        variances, vectors = np.linalg.eigh(means @ slopes.T)
        count = min(len(priors) - 1, self.n_features_in_)
        variances = np.maximum(variances[::-1][:count], np.finfo(float).tiny)
        return slopes.T @ vectors[:, ::-1][:, :count] / np.sqrt(variances), variances

    @property
    def explained_variance_ratio_(self) -> Array:
        """Each direction's share of the variance between the classes."""
        variances = self._axes()[1]
        shares: Array = (variances / variances.sum())[: self.n_components]
        return shares

    @property
    def scalings_(self) -> Array:
        """The directions of `transform`, one in each column."""
        return self._axes()[0]

    @property
    def xbar_(self) -> Array:
        """The mean of the classes' means under the priors."""
        centre: Array = self.priors_ @ self.means_
        return centre

    def transform(self, X: Any) -> Array:
        """The rows along the directions that best separate the classes, with variance 1 within a class."""
        columns = self._answer("transform", self._rows(X))[0]
        check_array(columns, accept_sparse=False, input_name="X")
        scores: Array = (columns - self.xbar_) @ self.scalings_[:, : self.n_components]
        return scores

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns of `transform`."""
        count = len(self.explained_variance_ratio_)
        return np.array([f"lineardiscriminantanalysis{k}" for k in range(count)], dtype=object)
