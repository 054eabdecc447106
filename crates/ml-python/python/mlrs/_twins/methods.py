"""The methods that some learners' twins have beyond those of their kind."""

import math
from typing import Any

import numpy as np
from sklearn.base import DensityMixin, TransformerMixin
from sklearn.metrics import d2_tweedie_score
from sklearn.utils import Tags

from .. import _native
from .._arrays import Array
from .._data import Data
from .._estimator import Estimator
from .._kinds import Classifier, Clusterer, Detector, Regressor, Unsupervised
from .._model import Model


class Scoring(Classifier):
    """It has `decision_function` beside its probabilities."""

    def _has_scores(self) -> bool:
        return True


class Ridge(Regressor):
    def _fit(self, *arguments: Any, **keywords: Any) -> tuple[Data, list[Array]]:
        outcome = super()._fit(*arguments, **keywords)
        # Unlike its other linear models, scikit-learn's flattens a single column of targets.
        self._is_column = False
        return outcome


class BayesianRegressor(Regressor):
    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean of each row's predictive distribution, and on request its standard deviation."""
        means = super().predict(X)
        return (means, np.sqrt(self._answer("variances", self._rows(X))[0])) if return_std else means


class Glm(Regressor):
    def _power(self) -> Any:
        return self.power if hasattr(self, "power") else {"poisson": 1, "gamma": 2}[self._twin.fixed["family"]]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self._power() != 0
        return tags

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """D², the fraction of the deviance that is explained."""
        return float(d2_tweedie_score(y, self.predict(X), sample_weight=sample_weight, power=self._power()))


class _Kernel(Estimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = isinstance(self.kernel, str) and self.kernel == "precomputed"
        return tags


class KernelRegressor(_Kernel, Regressor):
    pass


class _Machine(_Kernel):
    support_vectors_: Any

    def _fit(self, X: Any, *arguments: Any, **keywords: Any) -> tuple[Data, list[Array]]:
        data, transformed = super()._fit(X, *arguments, **keywords)
        rows = None if self.kernel == "precomputed" else data.numbers()
        self.support_vectors_ = np.empty((0, 0)) if rows is None else rows[self.support_]
        return data, transformed


class Svr(_Machine, Regressor):
    pass


class OneClass(_Machine, Detector):
    def score_samples(self, X: Any) -> Array:
        """`decision_function` before `offset_` is taken from it."""
        scores: Array = self.decision_function(X) + self.offset_
        return scores


class _Wrapped(Estimator):
    """Some of its parameters put the learner inside another."""

    def _is_wrapped(self) -> bool:
        raise NotImplementedError

    def _core(self) -> Model:
        model = self._fitted()
        if not self._is_wrapped():
            return model
        if "inner" not in model.derived:
            model.derived["inner"] = Model(_native.members(model.native, self._threads())[0][0])
        inner: Model = model.derived["inner"]
        return inner


class Svc(_Wrapped, _Machine, Scoring):
    def _fit(self, *arguments: Any, **keywords: Any) -> tuple[Data, list[Array]]:
        data, transformed = super()._fit(*arguments, **keywords)
        codes: Any = data.answers.values
        self.n_support_ = np.bincount(codes[self.support_], minlength=len(self.classes_)).astype(np.int32)
        return data, transformed

    def _is_wrapped(self) -> bool:
        return self._can.probabilities

    def _answer(self, method: str, rows: Any, number: float = 0.0, model: Model | None = None) -> list[Array]:
        return super()._answer(method, rows, number, None if method == "predict_proba" else self._core())

    def _scores(self, X: Any) -> Array:
        if self.decision_function_shape == "ovo" and len(self.classes_) > 2:
            # A machine of the library's is positive for the second of its classes.
            return -self._answer("machine_values", self._rows(X))[0]
        return super()._scores(X)

    @property
    def dual_coef_(self) -> Array:
        """For two classes, the signed multiplier of each of `support_`."""
        machines = self._core().facts.get("machines", [])
        if len(machines) != 1:
            raise AttributeError("dual_coef_ is for two classes; facts_['machines'] has every machine's")
        return np.array([machines[0]["dual_coefficients"]])


class Dummy(_Wrapped, Classifier):
    def _is_wrapped(self) -> bool:
        return "members" in self.facts_


class _Neighbors(Estimator):
    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances and indices of the nearest training rows: of each row of `X`, or else of each other."""
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        if not 1 <= count <= self.n_samples_fit_ - (X is None):
            raise ValueError(f"`n_neighbors` is {count}, but must be from 1 to the number of other training rows")
        if X is None:
            found = self._recall("nearest_others", count)
        else:
            found = self._answer("nearest", self._rows(X), count)
        distances, indices = (array.reshape(-1, count) for array in found)
        return (distances, indices) if return_distance else indices


class NeighborsClassifier(_Neighbors, Classifier):
    pass


class NeighborsRegressor(_Neighbors, Regressor):
    pass


class KMeans(TransformerMixin, Clusterer):
    def transform(self, X: Any) -> Array:
        """The distance from each row to each centre."""
        return self._answer("distances", self._rows(X))[0]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the inertia of `X`."""
        squares = self._answer("distances", self._rows(X))[0].min(axis=1) ** 2
        return -float(squares.sum() if sample_weight is None else squares @ np.asarray(sample_weight))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns of `transform`."""
        return np.array([f"kmeans{k}" for k in range(len(self.cluster_centers_))], dtype=object)


class Mixture(DensityMixin, Unsupervised):
    def fit_predict(self, X: Any, y: Any = None) -> Array:
        """Fits, and returns each row's most probable component."""
        return self.fit(X).predict(X)

    def predict_proba(self, X: Any) -> Array:
        """Each component's responsibility for each row."""
        return self._answer("predict_proba", self._rows(X))[0]

    def score_samples(self, X: Any) -> Array:
        """The log density at each row."""
        return self._answer("log_densities", self._rows(X))[0]

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log density."""
        return float(self.score_samples(X).mean())

    def aic(self, X: Any) -> float:
        """Akaike's criterion on `X`; less is better."""
        return float(-2 * self.score_samples(X).sum() + 2 * self.facts_["parameters"])

    def bic(self, X: Any) -> float:
        """The Bayesian criterion on `X`; less is better."""
        densities = self.score_samples(X)
        return float(-2 * densities.sum() + math.log(len(densities)) * self.facts_["parameters"])
