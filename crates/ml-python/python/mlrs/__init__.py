"""Fast classical machine learning behind scikit-learn's interface.

>>> from mlrs.ensemble import RandomForestClassifier  # in place of sklearn.ensemble
>>> from mlrs import AutoClassifier, SpecRegressor, load
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from ._classes import makers
from ._native import __version__ as __version__
from ._results import Explanation, Report
from ._spec import AutoClassifier, AutoRegressor, SpecClassifier, SpecClusterer, SpecRegressor, SpecTransformer, load
from ._twins import TWINS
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


class _Namesake(ModuleType):
    """The twins of one of scikit-learn's modules, under its name."""

    def __init__(self, name: str) -> None:
        super().__init__(f"mlrs.{name}", f"The twins of the classes of sklearn.{name}.")
        self.__all__ = [twin.name for twin in TWINS.values() if twin.module == name]

    def __getattr__(self, name: str) -> Any:
        if name not in self.__all__:
            raise AttributeError(f"module {self.__name__!r} has no {name!r}; it has {', '.join(self.__all__)}")
        return __getattr__(name)

    def __dir__(self) -> list[str]:
        return self.__all__


for _module in {twin.module for twin in TWINS.values()}:
    globals()[_module] = sys.modules[f"mlrs.{_module}"] = _Namesake(_module)
