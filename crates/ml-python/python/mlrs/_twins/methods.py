"""The methods that some learners' twins have beyond those of their kind."""

import math
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import DensityMixin, TransformerMixin
from sklearn.metrics import d2_tweedie_score
from sklearn.utils import Tags
from sklearn.utils.metaestimators import _BaseComposition

from .. import _tables
from .._arrays import Array
from .._data import Data, positional_names
from .._estimator import Estimator
from .._kinds import Classifier, Clusterer, Detector, Regressor, Unsupervised
from .._model import Request
from .._warnings import warn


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

    def _request(self, data: Data) -> Request:
        is_standard = isinstance(data.matrix, np.ndarray) and np.allclose(data.matrix.std(axis=0), 1, atol=0.01)
        if self.alpha > 0 and not is_standard:
            text = "`alpha` is on coefficients per standard deviation, so it is scikit-learn's only on scaled columns"
            warn([("note", text)])
        return super()._request(data)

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
        rows = np.asarray(X, dtype=np.float64) if data.matrix is None else data.matrix
        self.support_vectors_ = np.empty((0, 0)) if self.kernel == "precomputed" else rows[self.support_]
        return data, transformed


class Svr(_Machine, Regressor):
    pass


class OneClass(_Machine, Detector):
    def score_samples(self, X: Any) -> Array:
        """`decision_function` before `offset_` is taken from it."""
        scores: Array = self.decision_function(X) + self.offset_
        return scores


class Svc(_Machine, Scoring):
    def _scores(self, X: Any) -> Array:
        rows = self._rows(X)
        if self.decision_function_shape == "ovo" and len(self.classes_) > 2:
            # A machine of the library's is positive for the second of its classes.
            return -self._answer("machine_values", rows)[0]
        return super()._scores(X)

    @property
    def dual_coef_(self) -> Array:
        """For two classes, the signed multiplier of each of `support_`."""
        machines = self.facts_.get("machines", [])
        if len(machines) != 1:
            raise AttributeError("dual_coef_ is for two classes; facts_['machines'] has every machine's")
        return np.array([machines[0]["dual_coefficients"]])


class _Tree(Estimator):
    def get_depth(self) -> int:
        """The most splits between the root and a leaf."""
        return int(self.facts_["depth"])

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return int(self.facts_["leaves"])

    def apply(self, X: Any) -> Array:
        """The number of the leaf that each row reaches."""
        return self._answer("leaves", self._rows(X))[0]

    def to_dot(self) -> str:
        """The tree for Graphviz."""
        return self._fitted().description[2] or ""


class TreeClassifier(_Tree, Classifier):
    pass


class TreeRegressor(_Tree, Regressor):
    pass


class _Histograms(Estimator):
    def _request(self, data: Data) -> Request:
        request = super()._request(data)
        chosen = self.categorical_features
        if chosen is None or isinstance(chosen, str):
            return request
        names = np.array(data.names or positional_names(data.n_columns or 0))
        chosen = np.asarray(chosen)
        if chosen.size == 0:
            return request
        if data.matrix is not None:
            data.rows = _tables.of_matrix(
                data.matrix.toarray() if sparse.issparse(data.matrix) else data.matrix, list(names)
            )
        try:
            columns = chosen if chosen.dtype.kind in "UO" else names[chosen]
        except IndexError as error:
            raise ValueError(f"`categorical_features` does not fit the columns of X: {error}") from None
        request.options += [("categorical", str(name)) for name in columns]
        return request


class HistogramClassifier(_Histograms, Scoring):
    pass


class HistogramRegressor(_Histograms, Regressor):
    pass


class _Named(_BaseComposition):
    """Its members' parameters are `NAME__parameter`."""

    def get_params(self, deep: bool = True) -> Any:
        return self._get_params("estimators", deep=deep)

    def set_params(self, **params: Any) -> Self:
        self._set_params("estimators", **params)
        return self


class NamedClassifiers(Classifier, _Named):
    def _has_scores(self) -> bool:
        return False


class NamedRegressors(Regressor, _Named):
    pass


class _Neighbors(Estimator):
    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances and indices of the nearest training rows: of each row of `X`, or else of each other."""
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        if not 1 <= count <= self.n_samples_fit_ - (X is None):
            raise ValueError(f"`n_neighbors` is {count}, but must be from 1 to the number of other training rows")
        if X is None:
            found = self._answer("nearest_others", np.zeros((2, self.n_features_in_)), count)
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
