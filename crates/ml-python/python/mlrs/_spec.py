"""The estimators that do what the `ml` command does: any spec, `auto`, and a loaded model."""

import os
from collections.abc import Sequence
from typing import Any, Self

from . import _native, _registry, _resources, _tables, _target
from ._arrays import Array
from ._attributes import GENERAL, having
from ._data import Data
from ._estimator import Estimator, Supervised
from ._kinds import Classifier, Clusterer, Regressor, Transformer
from ._model import Model, Request
from ._results import ProgressBar, is_watched
from ._target import Answers

ROLES = ("categorical", "text", "group", "time", "exposure", "offset")


@having(*GENERAL)
class _Commanded(Estimator):
    """It takes the names of a table's columns for the roles that the command's flags give."""

    def _request(self, data: Data) -> Request:
        request = super()._request(data)
        for role in ROLES:
            given = getattr(self, role, None)
            columns = [] if given is None else [given] if isinstance(given, str) else given
            request.options += [(role, str(column)) for column in columns]
        if request.options and not request.prepares:
            raise ValueError(f"`{request.options[0][0]}` needs `prepare=True`")
        if request.options and data.matrix is not None:
            raise ValueError(f"`{request.options[0][0]}` names a column, so X must be a table, such as a DataFrame")
        return request


class _Grouped(Supervised):
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fits to an array, a sparse matrix or a table `X`. Splits inside the fit keep each of the `groups` whole."""
        self._fit(X, y, sample_weight, groups)
        return self


class _Spec(_Commanded):
    spec: str
    prepare: bool

    def to_spec(self, shape: tuple[int, int] | None = None) -> str:
        if not isinstance(self.spec, str):
            raise ValueError(f"`spec` is {self.spec!r}, but must be a string such as 'forest:trees=300'")
        return self.spec

    def _prepares(self) -> bool:
        return bool(self.prepare)


class _SupervisedSpec(_Spec, _Grouped):
    """
    Parameters
    ----------
    spec : str
        Steps and a learner, such as `"pca:components=5+logistic:c=10"`. `ml models` lists them.
    prepare : bool
        Whether to leave out identifiers, and to impute, scale and encode as the learner needs.
    categorical, text : list of str, optional
        Columns to read as categories or as free text, whatever they look like.
    group, time : str, optional
        A column whose groups every inner split keeps whole, or by which it tests on later rows.
    exposure, offset : str, optional
        A column for a learner with a link, which is read from new rows too.
    random_state : int, RandomState or None
        The seed. None draws one from NumPy.
    n_jobs : int, optional
        The number of threads, by default one for each core. It never changes the model.
    """

    _entry = "gradient-boosting"

    def __init__(
        self,
        spec: str = "gradient-boosting",
        *,
        prepare: bool = True,
        categorical: Sequence[str] | None = None,
        text: Sequence[str] | None = None,
        group: str | None = None,
        time: str | None = None,
        exposure: str | None = None,
        offset: str | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.spec = spec
        self.prepare = prepare
        self.categorical = categorical
        self.text = text
        self.group = group
        self.time = time
        self.exposure = exposure
        self.offset = offset
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _request(self, data: Data) -> Request:
        can = self._capabilities()
        if can.is_step or can.unsupervised:
            raise ValueError(f"{self.spec!r} predicts no target; give it to SpecTransformer or SpecClusterer")
        return super()._request(data)


class SpecClassifier(_SupervisedSpec, Classifier):
    __doc__ = f"Any spec as a classifier, fitted as `ml fit` does it.\n{_SupervisedSpec.__doc__}"


class SpecRegressor(_SupervisedSpec, Regressor):
    __doc__ = f"Any spec as a regressor, fitted as `ml fit` does it.\n{_SupervisedSpec.__doc__}"


class SpecTransformer(_Spec, Transformer):
    """Any spec of steps, as `ml fit` and `ml transform` run it. The parameters are those of `SpecClassifier`."""

    _entry = "standardize"

    def __init__(
        self, spec: str = "standardize", *, prepare: bool = True, random_state: Any = 0, n_jobs: int | None = None
    ) -> None:
        self.spec = spec
        self.prepare = prepare
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _request(self, data: Data) -> Request:
        if not self._capabilities().is_step:
            raise ValueError(f"{self.spec!r} predicts; give it to SpecClassifier, SpecRegressor or SpecClusterer")
        return super()._request(data)


class SpecClusterer(_Spec, Clusterer):
    """Any spec that needs no target, as `ml fit` fits it. The parameters are those of `SpecClassifier`."""

    _entry = "kmeans"

    def __init__(
        self, spec: str = "kmeans", *, prepare: bool = True, random_state: Any = 0, n_jobs: int | None = None
    ) -> None:
        self.spec = spec
        self.prepare = prepare
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _request(self, data: Data) -> Request:
        if self._capabilities().is_step:
            raise ValueError(f"{self.spec!r} only prepares features; give it to SpecTransformer")
        return super()._request(data)


@having("members_", "expected_")
class _Auto(_Commanded, _Grouped):
    """
    Parameters
    ----------
    budget : float, optional
        The seconds to end within. Without it the work follows from the table's shape, and is repeatable.
    metric : str, optional
        What to aim at, such as `"f1"` or `"mae"`; by default `log_loss` or `rmse`.
    positive : label, optional
        The class that precision, recall, F1 and AUC are about.
    members : list of specs or estimators, optional
        The learners to choose among, in place of the built-in portfolio.
    categorical, text, group, time, exposure, offset, random_state, n_jobs
        As in `SpecClassifier`.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal or a notebook.
    """

    _entry = "auto"

    def __init__(
        self,
        budget: float | None = None,
        *,
        metric: str | None = None,
        positive: Any = None,
        members: Sequence[Any] | None = None,
        categorical: Sequence[str] | None = None,
        text: Sequence[str] | None = None,
        group: str | None = None,
        time: str | None = None,
        exposure: str | None = None,
        offset: str | None = None,
        progress: bool | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.budget = budget
        self.metric = metric
        self.positive = positive
        self.members = members
        self.categorical = categorical
        self.text = text
        self.group = group
        self.time = time
        self.exposure = exposure
        self.offset = offset
        self.progress = progress
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _member_specs(self) -> list[str]:
        members = [self.members] if isinstance(self.members, str) else self.members or []
        return [member if isinstance(member, str) else _registry.text(member)[1:-1] for member in members]

    def to_spec(self, shape: tuple[int, int] | None = None) -> str:
        settings = {
            "budget": self.budget,
            "metric": self.metric,
            "positive": None if self.positive is None else f"[{_target.label_text(self.positive)}]",
            "members": [f"[{spec}]" for spec in self._member_specs()] or None,
        }
        return _registry.spec("auto", {key: value for key, value in settings.items() if value is not None})

    def _request(self, data: Data) -> Request:
        request = super()._request(data)
        request.searches = True
        if workers := self.__dict__.get("_workers"):
            # Workers in this process name their number of threads, so they never wait for this pool.
            request.workers, request.threads = workers, 0
        request.options += [("candidate", spec) for spec in self._member_specs()]
        for name, value in (("budget", self.budget), ("metric", self.metric), ("positive", self.positive)):
            if value is not None:
                request.options.append((name, _tables.word(value)))
        return request

    def _run(self, request: Request, data: Data, answers: Answers) -> tuple[Model, list[Array]]:
        bar = ProgressBar()
        if is_watched() if self.progress is None else self.progress:
            request.progress = bar
        try:
            return super()._run(request, data, answers)
        finally:
            bar.close()


class AutoClassifier(_Auto, Classifier):
    __doc__ = f"The best ensemble of classifiers that `ml auto` finds, with sets of classes.\n{_Auto.__doc__}"


class AutoRegressor(_Auto, Regressor):
    __doc__ = f"The best ensemble of regressors that `ml auto` finds, with intervals.\n{_Auto.__doc__}"


def of_model(model: Model) -> Any:
    """A fitted estimator of the kind of `model`, with the parameters that fit it again if the file records them."""
    outline = model.outline
    kind: type[_Spec]
    if outline["output"] is not None:
        kind = SpecTransformer
    elif outline["classes"] is None:
        kind = SpecRegressor
    elif outline["target"] is None and (model.facts["has_clusters"] or _needs_no_target(outline["spec"])):
        kind = SpecClusterer
    else:
        kind = SpecClassifier
    options = outline["options"] or []
    estimator = kind().set_params(
        spec=outline["spec"], prepare=["preparation", "none"] not in options, random_state=outline["seed"] or 0
    )
    for role in set(ROLES) & set(estimator.get_params()):
        if columns := [column for name, column in options if name == role]:
            setattr(estimator, role, columns if role in ("categorical", "text") else columns[0])
    return estimator._adopt(model)


def _needs_no_target(spec: str | None) -> bool:
    try:
        return spec is not None and _registry.capabilities(spec, False).unsupervised
    except ValueError:
        return False


def load(path: str | os.PathLike[str]) -> Any:
    """The model that `save`, the `ml` command or Rust wrote, as a fitted `Spec…` estimator of its kind."""
    return of_model(Model(_native.Model.load(path, _resources.threads())))
