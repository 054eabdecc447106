"""The methods of the twins of naive Bayes and discriminant analysis."""

from typing import Any

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, check_array

from .._arrays import Array
from .._data import Data
from .._kinds import Classifier
from .._model import Model, Request
from .._registry import Capabilities
from .._target import Answers
from .methods import Scoring


class WithPriors(Classifier):
    def _answers(self, y: Any, can: Capabilities) -> tuple[Answers, Array | None]:
        answers, classes = super()._answers(y, can)
        priors = getattr(self, "priors", getattr(self, "class_prior", None))
        if priors is not None and len(priors) != len(answers.classes or []):
            raise ValueError("Number of priors must match number of classes.")
        return answers, classes


class Quadratic(WithPriors, Scoring):
    pass


class Discriminant(TransformerMixin, WithPriors, Scoring):
    def _run(self, request: Request, data: Data, answers: Answers) -> tuple[Model, list[Array]]:
        most = min(len(answers.classes or []) - 1, data.n_columns or 0)
        if self.n_components is not None and 0 < most < self.n_components:
            raise ValueError("n_components cannot be larger than min(n_features, n_classes - 1).")
        return super()._run(request, data, answers)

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

    def transform(self, X: Any) -> Array:
        """The rows along the directions that best separate the classes, with variance 1 within a class."""
        columns = self._answer("transform", self._rows(X))[0]
        check_array(columns, accept_sparse=False, input_name="X")
        scores: Array = (columns - self.priors_ @ self.means_) @ self._axes()[0][:, : self.n_components]
        return scores

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns of `transform`."""
        count = len(self.explained_variance_ratio_)
        return np.array([f"lineardiscriminantanalysis{k}" for k in range(count)], dtype=object)


class OfCounts(WithPriors):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
