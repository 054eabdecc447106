"""scikit-learn's modules under the name of this package, so that an import needs only its first word changed."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import mlrs

from ._twins import TWINS, tree_methods

# They hold no learner, and take the estimators of mlrs as they are.
TOOLS = ("base", "compose", "datasets", "exceptions", "inspection", "metrics", "model_selection", "pipeline", "utils")


class _Namesake(ModuleType):
    """The twins of one of scikit-learn's modules."""

    def __init__(self, name: str) -> None:
        super().__init__(f"mlrs.{name}", f"The twins of the classes of sklearn.{name}.")
        self._original = f"sklearn.{name}"
        self.__all__ = [twin.name for twin in TWINS.values() if twin.module == name]
        self.__all__ += tree_methods.EXPORTS if name == "tree" else ()

    def __getattr__(self, name: str) -> Any:
        if name in self.__all__:
            return tree_methods.exporter(name) if name in tree_methods.EXPORTS else getattr(mlrs, name)
        if not name.startswith("_") and name in self._lacking():
            # `from … import` would replace the words of an AttributeError.
            raise ImportError(
                f"mlrs has no {name}; import it from {self._original}, whose classes work beside those of mlrs. "
                f"{self.__name__} has {', '.join(self.__all__)}"
            )
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")

    def _lacking(self) -> list[str]:
        original = import_module(self._original)
        return list(getattr(original, "__all__", dir(original)))

    def __dir__(self) -> list[str]:
        return self.__all__


class _Forwarder(ModuleType):
    """One of scikit-learn's own modules, which is imported at its first use."""

    def __init__(self, name: str) -> None:
        super().__init__(f"mlrs.{name}", f"sklearn.{name} itself.")
        self._original = f"sklearn.{name}"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(import_module(self._original), name)

    def __dir__(self) -> list[str]:
        return dir(import_module(self._original))


def register() -> dict[str, ModuleType]:
    """Makes the modules importable, and gives them by name."""
    modules: dict[str, ModuleType] = {twin.module: _Namesake(twin.module) for twin in TWINS.values()}
    modules |= {name: _Forwarder(name) for name in TOOLS}
    for module in modules.values():
        module.__spec__ = ModuleSpec(module.__name__, None)
        sys.modules[module.__name__] = module
    return modules
