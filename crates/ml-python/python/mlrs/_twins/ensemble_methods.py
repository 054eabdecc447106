"""The methods of the twins of ensembles."""

import itertools
from collections.abc import Iterator
from typing import Any, Self

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Bunch
from sklearn.utils.metaestimators import _BaseComposition

import mlrs

from .. import _native, _tables
from .._arrays import Array
from .._data import Data, positional_names
from .._estimator import Estimator
from .._kinds import Classifier, Regressor
from .._model import Model, Request
from .._spec import of_model
from .methods import Scoring
from .tree_methods import Leafy

# The most numbers that a staged method holds at once.
STAGED_NUMBERS = 1 << 25
# What may change between two warm starts.
MAY_CHANGE = ("n_estimators", "max_iter", "oob_score", "n_jobs", "verbose", "warm_start")


class _Growing(Estimator):
    """A warm start fits afresh with the first seed, which gives the old members and then the new ones."""

    def _request(self, data: Data) -> Request:
        request = super()._request(data)
        data.learned["_start"] = None
        if self.warm_start:
            fixed = {name: value for name, value in self.get_params(deep=False).items() if name not in MAY_CHANGE}
            del fixed["random_state"]
            digest = joblib.hash((fixed, data.given, data.answers))
            start = self.__dict__.get("_start", (digest, request.seed))
            if start is None or start[0] != digest:
                raise ValueError(
                    "warm_start=True adds members only for the same rows and parameters, and only if the first fit had "
                    "it too; set warm_start=False to fit afresh"
                )
            request.seed = start[1]
            data.learned["_start"] = start
        return request


class _Committee(Estimator):
    def _templates(self) -> Any:
        """An unfitted estimator for each member, in order."""
        raise NotImplementedError

    def _members(self) -> list[tuple[Any, list[int] | None]]:
        model = self._fitted()
        if "members" not in model.derived:
            found = zip(_native.members(model.native, self._threads()), self._templates(), strict=False)
            model.derived["members"] = [(self._member(Model(own), kind), columns) for (own, columns), kind in found]
        return list(model.derived["members"])

    def _member(self, model: Model, template: Any) -> Any:
        if not isinstance(template, Estimator):
            return of_model(model)
        return clone(template)._adopt(model, getattr(self, "classes_", None))

    @property
    def estimators_(self) -> list[Any]:
        """The fitted members. Those of a classifier predict its labels."""
        return [member for member, _ in self._members()]


class _Sampled(_Growing):
    def _fit(self, *arguments: Any, **keywords: Any) -> tuple[Data, list[Array]]:
        data, transformed = super()._fit(*arguments, **keywords)
        self.__dict__.pop("oob_score_", None)
        if self.oob_score:
            # The library's score weighs the rows, and scikit-learn's does not.
            rows = self.facts_["out_of_bag_rows"]
            truth = np.asarray(data.answers.values)[rows]
            if is_classifier(self):
                self.oob_score_ = accuracy_score(truth, self.oob_decision_function_[rows].argmax(axis=1))
            else:
                self.oob_score_ = r2_score(truth, self.oob_prediction_[rows])
        return data, transformed


class _Forest(_Sampled, _Committee, Leafy):
    def _templates(self) -> Any:
        return itertools.repeat(clone(self).set_params(n_estimators=1, oob_score=False, warm_start=False))


class ForestClassifier(_Forest, Classifier):
    pass


class ForestRegressor(_Forest, Regressor):
    pass


class _OfOneKind(_Committee):
    def _templates(self) -> Any:
        tree = mlrs.DecisionTreeClassifier if is_classifier(self) else mlrs.DecisionTreeRegressor
        depth = None if isinstance(self, _Bagging) else 1 if is_classifier(self) else 3
        return itertools.repeat(tree(max_depth=depth) if self.estimator is None else self.estimator)


class _Bagging(_Sampled, _OfOneKind):
    @property
    def estimators_features_(self) -> list[Array]:
        """The columns that each member reads."""
        return [np.array(columns or range(self.n_features_in_)) for _, columns in self._members()]


class BaggingClassifier(_Bagging, Classifier):
    pass


class BaggingRegressor(_Bagging, Regressor):
    pass


class _Staged(Estimator):
    def _stages(self, method: str, X: Any) -> Iterator[Array]:
        model = self._fitted()
        first = 0
        count = max(STAGED_NUMBERS // (max(np.shape(X)[0], 1) * model.outline["width"]), 1)
        while True:
            stages = _native.stages(model.native, self._threads(), method, self._rows(X), first, count)
            yield from stages
            if len(stages) < count:
                return
            first += count

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """The predictions after each round."""
        return map(self._predicted, self._stages("predict", X))


class _AdaBoost(_Staged, _OfOneKind):
    def staged_score(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[float]:
        """The `score` after each round."""
        measure = accuracy_score if is_classifier(self) else r2_score
        return (measure(y, predicted, sample_weight=sample_weight) for predicted in self.staged_predict(X))

    @property
    def estimator_weights_(self) -> Array:
        """Each member's weight, before they are scaled to a fixed total."""
        errors = self.estimator_errors_
        rivals = max(len(getattr(self, "classes_", ())) - 1, 1)
        with np.errstate(divide="ignore"):
            return np.where(errors > 0, self.learning_rate * np.log((1 - errors) / errors * rivals), 1.0)


class AdaBoostClassifier(_AdaBoost, Scoring):
    def _scores(self, X: Any) -> Array:
        scores = super()._scores(X)
        rivals = len(self.classes_) - 1
        # A vote counts 1 for its class, and 1 / rivals against each other.
        return scores if rivals <= 1 else scores * rivals - 1 / rivals


class AdaBoostRegressor(_AdaBoost, Regressor):
    pass


class _Boosting(_Growing, _Staged, Leafy):
    pass


class BoostingClassifier(_Boosting, Scoring):
    def apply(self, X: Any) -> Array:
        """The number of the leaf that each row reaches, by round and score."""
        leaves = super().apply(X)
        return leaves.reshape(len(leaves), self.facts_["rounds"], -1)

    def staged_predict_proba(self, X: Any) -> Iterator[Array]:
        """The probabilities after each round."""
        return map(self._by_class, self._stages("predict_proba", X))


class BoostingRegressor(_Boosting, Regressor):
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


class HistogramClassifier(_Histograms, BoostingClassifier):
    pass


class HistogramRegressor(_Histograms, BoostingRegressor):
    pass


class _Named(_Committee, _BaseComposition):
    """Its members' parameters are `NAME__parameter`."""

    def get_params(self, deep: bool = True) -> Any:
        return self._get_params("estimators", deep=deep)

    def set_params(self, **params: Any) -> Self:
        self._set_params("estimators", **params)
        return self

    def _kept(self) -> dict[str, Any]:
        return {name: estimator for name, estimator in self.estimators if estimator != "drop"}

    def _templates(self) -> Any:
        final = getattr(self, "final_estimator", None)
        default = mlrs.LogisticRegression if is_classifier(self) else mlrs.Ridge
        return [*self._kept().values(), default() if final is None else final]

    @property
    def estimators_(self) -> list[Any]:
        """The fitted members. Those of a classifier predict its labels."""
        return super().estimators_[: len(self._kept())]

    @property
    def named_estimators_(self) -> Any:
        """The fitted members by name."""
        return Bunch(**dict(self.estimators) | dict(zip(self._kept(), self.estimators_, strict=True)))

    @property
    def final_estimator_(self) -> Any:
        """The fitted estimator on top of a stack."""
        if not hasattr(self, "final_estimator"):
            raise AttributeError("a vote has no final_estimator_")
        return self._members()[-1][0]


class NamedClassifiers(Classifier, _Named):
    def _has_scores(self) -> bool:
        return False


class NamedRegressors(Regressor, _Named):
    pass
