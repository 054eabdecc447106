"""Makes the classes: a twin from its table and scikit-learn's signature, and any other from the registry alone."""

import importlib
import inspect
import textwrap
from collections.abc import Callable
from functools import partial
from inspect import Parameter, Signature
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import Tags, get_tags

from . import _registry, _tables
from ._attributes import GENERAL, having
from ._data import Data
from ._estimator import Estimator
from ._kinds import Classifier, Clusterer, Regressor, Transformer
from ._model import Request
from ._registry import ENTRIES, Capabilities, Entry
from ._twins import TWINS
from ._twins.rules import COMMON, Call, Lacking, Rule, Twin, same
from ._warnings import warn

# They change which rows a later learner trains on, and scikit-learn's Pipeline cannot pass that on.
ROW_STEPS = ("edited-neighbors", "drop-duplicates")
# Each has more to it than its twins show.
ALSO_OWN = ("glm",)


def _is_default(value: Any, default: Any) -> bool:
    if value is default:
        return True
    return bool(
        np.isscalar(value) and np.isscalar(default) and (value == default or (value != value and default != default))
    )


class TwinEstimator(Estimator):
    """A class with the name, parameters and defaults of one of scikit-learn's. Like that, it prepares nothing."""

    _twin: ClassVar[Twin]
    _original: ClassVar[Any]
    _original_tags: ClassVar[Any]
    _rules: ClassVar[dict[str, Rule]]
    _defaults: ClassVar[dict[str, Any]]
    _as_numbers = True

    def _prepares(self) -> bool:
        return False

    def _read(self, X: Any, can: Capabilities, as_numbers: bool = False) -> Data:
        # Only these of scikit-learn's look at the type `category`, or have members that may.
        tells_categories = self._defaults.keys() & {"categorical_features", "estimator", "estimators"}
        if as_numbers and not tells_categories:
            X = _tables.with_categories_as_numbers(X)
        return super()._read(X, can, as_numbers)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        for kind in ("classifier_tags", "regressor_tags"):
            if getattr(tags, kind) is not None and self._original_tags is not None:
                getattr(tags, kind).poor_score = getattr(self._original_tags, kind).poor_score
        return tags

    def to_spec(self, shape: tuple[int, int] | None = None) -> str:
        return self._spec(Call(self, shape))

    def _spec_for(self, data: Data) -> str:
        if getattr(self, "verbose", False):
            warn([("note", "`verbose` prints nothing in mlrs; see `describe()` after the fit")])
        return self._spec(Call(self, data.shape, data))

    def _spec(self, call: Call) -> str:
        self._validate_params()
        settings = dict(self._twin.fixed)
        for name, default in self._defaults.items():
            value = getattr(self, name)
            try:
                if name in self._rules:
                    settings |= self._rules[name].convert(value, call)
                elif not _is_default(value, default):
                    raise Lacking(f"it lacks this parameter, so leave it at {default!r}")
            except Lacking as lack:
                raise ValueError(f"mlrs.{self._twin.name} does not support {name}={value!r}: {lack}") from None
        return self._twin.whole(_registry.spec(self._entry, settings), self)

    def _parameter_names(self) -> dict[str, str]:
        return {rule.key: name for name, rule in self._rules.items() if rule.key is not None}


@having(*GENERAL)
class OwnEstimator(Estimator):
    """A class whose parameters are the settings of an entry. It is fitted as `ml fit` does it, with its preparation."""

    def to_spec(self, shape: tuple[int, int] | None = None) -> str:
        given = {}
        for key, setting in ENTRIES[self._entry].settings.items():
            value = getattr(self, key)
            if not _is_default(value, setting.python_default):
                is_names = key == "columns" and isinstance(value, list | tuple)
                given[key] = f"[{','.join(value)}]" if is_names else value
        return _registry.spec(self._entry, given)

    def _request(self, data: Data) -> Request:
        if self._entry in ROW_STEPS:
            warn([("doubt", f"`{self._entry}` removes training rows only inside a spec, as in '{self._entry}+knn'")])
        return super()._request(data)


def _initializer(parameters: list[Parameter], name: str) -> Callable[..., None]:
    signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *parameters])

    def __init__(self: Estimator, /, *arguments: Any, **keywords: Any) -> None:
        try:
            bound = signature.bind(self, *arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"{name}() {error}") from None
        bound.apply_defaults()
        for parameter in parameters:
            setattr(self, parameter.name, bound.arguments[parameter.name])

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__


def _offers_weights(original: Any) -> bool:
    return bool({"sample_weight", "fit_params"} & set(inspect.signature(original.fit).parameters))


def _unweighted(entry: str, kind: Any, original: Any = None) -> dict[str, Any]:
    """If the learner or its original has no weights, a `fit` whose signature does not offer them to scikit-learn."""
    if _registry.capabilities(entry, False).weights and (original is None or _offers_weights(original)):
        return {}

    def fit(self: Estimator, *arguments: Any, **keywords: Any) -> Any:
        return kind.fit(self, *arguments, **keywords)

    signature = inspect.signature(kind.fit)
    fit.__signature__ = signature.replace(parameters=list(signature.parameters.values())[:3])  # type: ignore[attr-defined]
    fit.__doc__ = kind.fit.__doc__
    return {"fit": fit}


def _docstring(head: str, parameters: list[Parameter], meanings: dict[str, str], attributes: list[str]) -> str:
    lines = [head, "", "Parameters", "----------"]
    for parameter in parameters:
        has_default = parameter.default is not Parameter.empty
        lines.append(f"{parameter.name} : default={parameter.default!r}" if has_default else parameter.name)
        meaning = meanings.get(parameter.name, "Not supported: any other value is an error.")
        lines.append(textwrap.fill(meaning, 100, initial_indent="    ", subsequent_indent="    "))
    if attributes:
        lines += ["", "Attributes", "----------", *(key.partition(":")[0] for key in attributes)]
    return "\n".join(lines) + "\n"


def _make_twin(twin: Twin) -> type[Estimator]:
    original = getattr(importlib.import_module(f"sklearn.{twin.module}"), twin.name)
    parameters = list(inspect.signature(original).parameters.values())
    names = [parameter.name for parameter in parameters]
    stated = {name: same(rule) if isinstance(rule, str) else rule for name, rule in (COMMON | dict(twin.rules)).items()}
    rules = {name: rule for name, rule in stated.items() if name in names}
    entry = ENTRIES[twin.entry]
    tags = None if "estimators" in names else get_tags(original())
    meanings = {name: rule.meaning or entry.settings[rule.key or ""].meaning for name, rule in rules.items()}
    head = f"{entry.summary}.\n\nThe twin of `sklearn.{twin.module}.{twin.name}`. Its spec is `{twin.entry}`."
    members = {
        "__module__": "mlrs",
        "__doc__": _docstring(head, parameters, meanings, twin.attributes.split()),
        "__init__": _initializer(parameters, twin.name),
        "_entry": twin.entry,
        **_unweighted(twin.entry, twin.kind, original),
        "_twin": twin,
        "_original": original,
        "_rules": rules,
        "_defaults": {parameter.name: parameter.default for parameter in parameters},
        "_parameter_constraints": original._parameter_constraints,
        "_original_tags": tags,
        "_densifies": tags is None or tags.input_tags.sparse,
    }
    return having(*twin.attributes.split())(type(twin.name, (TwinEstimator, twin.kind), members))


def _make_own(name: str, entry: Entry, kind: type[Estimator]) -> type[Estimator]:
    defaults = {key: setting.python_default for key, setting in entry.settings.items()}
    defaults |= {"random_state": 0, "n_jobs": None}
    parameters = [Parameter(key, Parameter.KEYWORD_ONLY, default=default) for key, default in defaults.items()]
    meanings = {key: setting.meaning for key, setting in entry.settings.items()}
    meanings |= {key: COMMON[key].meaning or "" for key in ("random_state", "n_jobs")}
    members = {
        "__module__": "mlrs",
        "__doc__": _docstring(f"{entry.summary}.\n\nIts spec is `{entry.name}`.", parameters, meanings, []),
        "__init__": _initializer(parameters, name),
        "_entry": entry.name,
        **_unweighted(entry.name, kind),
    }
    return type(name, (OwnEstimator, kind), members)


def _own_kinds(entry: Entry) -> dict[str, type[Estimator]]:
    """The classes of an entry, by name."""
    stem = entry.name.title().replace("-", "")
    can = _registry.capabilities(entry.name, False)
    if can.is_step or can.unsupervised:
        return {stem: Transformer if can.is_step else Clusterer}
    tasks = ((Classifier, can.classifies), (Regressor, can.regresses))
    return {stem + kind.__name__: kind for kind, does in tasks if does}


def makers() -> dict[str, Callable[[], type[Estimator]]]:
    """What makes each class. A twin imports its original, so it is made only when it is asked for."""
    found: dict[str, Callable[[], type[Estimator]]] = {name: partial(_make_twin, twin) for name, twin in TWINS.items()}
    covered = {"auto", *(twin.entry for twin in TWINS.values())} - set(ALSO_OWN)
    for entry in ENTRIES.values():
        if entry.name not in covered:
            found |= {name: partial(_make_own, name, entry, kind) for name, kind in _own_kinds(entry).items()}
    return found
