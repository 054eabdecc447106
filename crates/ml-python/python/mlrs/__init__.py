"""Fast classical machine learning behind scikit-learn's interface.

>>> from mlrs.ensemble import RandomForestClassifier  # in place of sklearn.ensemble
>>> from mlrs import AutoClassifier, SpecRegressor, load
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from . import _modules
from ._classes import makers
from ._native import __version__ as __version__
from ._results import Explanation, Report
from ._spec import AutoClassifier, AutoRegressor, SpecClassifier, SpecClusterer, SpecRegressor, SpecTransformer, load
from ._warnings import DoubtWarning, NoteWarning

_MAKERS = makers()

__all__ = [
    "AutoClassifier",
    "AutoRegressor",
    "DoubtWarning",
    "Explanation",
    "NoteWarning",
    "Report",
    "SpecClassifier",
    "SpecClusterer",
    "SpecRegressor",
    "SpecTransformer",
    "load",
    *_MAKERS,
]


def __getattr__(name: str) -> Any:
    if name == "dask" and find_spec("mlrs.dask") is not None:
        return import_module("mlrs.dask")
    if name not in _MAKERS:
        raise AttributeError(f"module 'mlrs' has no attribute {name!r}")
    # If two threads ask at once, both get the first.
    return globals().get(name) or globals().setdefault(name, _MAKERS[name]())


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


globals().update(_modules.register())
