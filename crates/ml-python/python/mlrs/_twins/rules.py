"""The terms in which the tables state how a parameter of scikit-learn's becomes settings."""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from .._data import Data
from .._estimator import UNKNOWN_SHAPE, Estimator

Settings = dict[str, Any]


class Lacking(Exception):
    """The value asks for something that the learner does not have."""


@dataclass(frozen=True)
class Call:
    """What a conversion may look at beside its own value."""

    estimator: Any
    shape: tuple[int, int] | None
    data: Data | None = None
    """In a fit of the estimator itself."""

    @property
    def is_probe(self) -> bool:
        """Whether the spec is wanted only for what it takes and gives."""
        return self.shape is UNKNOWN_SHAPE

    @property
    def weighted(self) -> Data | None:
        """The data, if they have `sample_weight`."""
        return self.data if self.data is not None and self.data.answers.weights is not None else None

    def size(self, axis: int) -> int:
        if self.shape is None:
            raise Lacking("it depends on the size of X, which is not known inside another estimator")
        return self.shape[axis]


@dataclass(frozen=True)
class Rule:
    """How one parameter is honoured."""

    key: str | None
    """The setting that it becomes, which also documents it."""
    convert: Callable[[Any, Call], Settings]
    meaning: str | None = None


@dataclass(frozen=True)
class Twin:
    """A class of scikit-learn's, whose name, parameters and defaults are taken from the installed package.

    A parameter without a rule is refused unless it has its default.
    """

    module: str
    name: str
    entry: str
    kind: type[Estimator]
    rules: Mapping[str, Rule | str]
    """A string is a setting of the same meaning."""
    attributes: str = ""
    fixed: Settings = field(default_factory=dict)
    """Settings whose defaults are not scikit-learn's behaviour."""
    whole: Callable[[str, Any], str] = lambda spec, _: spec
    """From the entry's spec and the estimator, the spec with any steps or wrapper that its parameters call for."""


def same(key: str) -> Rule:
    return Rule(key, lambda value, _: {key: value})


def changed(key: str, change: Callable[[Any], Any], meaning: str | None = None) -> Rule:
    return Rule(key, lambda value, _: {key: change(value)}, meaning)


def pick(value: Any, choices: Mapping[Any, Any]) -> Any:
    for own, choice in choices.items():
        if isinstance(value, str | numbers.Number | None) and value == own:
            return choice
    raise Lacking(f"it has {', '.join(map(repr, choices))}")


def choice(key: str, *alike: str, **renamed: Any) -> Rule:
    """One of some words, with `-` for `_` in those that are otherwise `alike`."""
    choices = {word: word.replace("_", "-") for word in alike} | renamed
    return Rule(key, lambda value, _: {key: pick(value, choices)}, f"One of {', '.join(map(repr, choices))}.")


def cases(choices: Mapping[Any, Settings], meaning: str) -> Rule:
    return Rule(None, lambda value, _: dict(pick(value, choices)), meaning)


def elsewhere(meaning: str) -> Rule:
    """For a parameter that another rule or a method reads, or that cannot change the result."""
    return Rule(None, lambda *_: {}, meaning)


def routes(*names: Any) -> Rule:
    """For names of algorithms that all reach the same answer."""
    meaning = (
        f"Any of {', '.join(map(repr, names))}, which have the same answer. The library chooses its own way to it."
    )
    return cases({name: {} for name in names}, meaning)


def rows(key: str, least: int) -> Rule:
    """A number of rows, or a fraction of them."""

    def convert(value: Any, call: Call) -> Settings:
        return {key: value if isinstance(value, numbers.Integral) else max(least, math.ceil(value * call.size(0)))}

    return Rule(key, convert, "A number of rows, or a fraction of them.")


def _max_features(value: Any, _: Call) -> Settings:
    is_all = value is None or (not isinstance(value, str | numbers.Integral) and value == 1)
    return {"max_features": "all" if is_all else value}


def _max_samples(value: Any, call: Call) -> Settings:
    if value is None:
        return {}
    return {"max_samples": value / call.size(0) if isinstance(value, numbers.Integral) else value}


def _class_weight(value: Any, _: Call) -> Settings:
    return {"class_weight": value if isinstance(value, Mapping) else pick(value, {None: None, "balanced": "balanced"})}


def _class_weight_by_rows(value: Any, call: Call) -> Settings:
    if isinstance(value, str) and value == "balanced" and (data := call.weighted) is not None:
        codes: Any = data.answers.values
        classes = data.answers.classes or []
        value = dict(zip(classes, len(codes) / len(classes) / np.bincount(codes), strict=True))
    return _class_weight(value, call)


def _folds(value: Any, _: Call) -> Settings:
    if type(value) in (KFold, StratifiedKFold) and value.shuffle:
        return {"folds": value.n_splits}
    if value is not None and not isinstance(value, numbers.Integral):
        raise Lacking("it takes a number of folds, or a KFold or StratifiedKFold with shuffle=True")
    return {"folds": value or 5}


MAX_FEATURES = Rule("max_features", _max_features)
MAX_SAMPLES = Rule("max_samples", _max_samples, "The size of a sample: a number of rows, or a fraction of them.")
CLASS_WEIGHT = Rule("class_weight", _class_weight, "None, 'balanced', or a dict from class to factor.")
CLASS_WEIGHT_BY_ROWS = Rule("class_weight", _class_weight_by_rows, CLASS_WEIGHT.meaning)
"""For the classes whose 'balanced' takes no notice of `sample_weight`."""
ONE_OPTIMUM = elsewhere("The fit starts afresh, and reaches the same optimum.")
FOLDS = Rule("folds", _folds, "A number of folds, or a shuffled KFold or StratifiedKFold. Classes are stratified.")
NO_COPY = elsewhere("X is never changed, and is copied only where it must be.")

COMMON = {
    "random_state": elsewhere("The seed. None draws one from NumPy."),
    "n_jobs": elsewhere("The number of threads, by default one for each core. It never changes the model."),
    "verbose": elsewhere("Nothing is printed, and a warning says so."),
    "copy": NO_COPY,
    "copy_X": NO_COPY,
    "copy_x": NO_COPY,
}
"""The rules of every twin that has the parameter."""
