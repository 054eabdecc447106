"""A fitted model of the library, without scikit-learn's conventions."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from . import _native, _resources
from ._arrays import Array
from ._errors import with_parameters
from ._target import Answers
from ._warnings import warn


@dataclass
class Request:
    """What to fit, and with what."""

    spec: str
    prepares: bool = False
    """Whether the columns are screened and prepared, as by `ml fit`."""
    searches: bool = False
    """Whether a table is fitted as by `ml auto`."""
    transforms: bool = False
    """Whether the transformed training rows are wanted too."""
    sorts_by_value: bool = False
    """Whether categories that are all numbers are ordered as numbers, and not as text."""
    as_numbers: bool = False
    """Whether a table's booleans and long integers are numbers, as in scikit-learn, and not categories."""
    names: list[str] | None = None
    """Those of the columns of a matrix."""
    options: list[tuple[str, str]] = field(default_factory=list)
    """Methods of Rust's `Workflow`, each with its argument."""
    seed: int = 0
    threads: int = 0
    memory_limit: int | None = field(default_factory=_resources.memory_limit)
    progress: Callable[[str, int, int], None] | None = None
    workers: object | None = None
    """An engine on which a search fits its folds."""
    class_name: str | None = None
    """What the user calls the spec."""
    parameter_names: dict[str, str] = field(default_factory=dict)
    """And what they call its keys."""

    def warn(self, notes: list[tuple[str, str]]) -> None:
        """Gives the notes of the fit, with any advice on convergence in the user's terms."""
        warn((kind, self._worded(text) if kind == "convergence" else text) for kind, text in notes)

    def _worded(self, text: str) -> str:
        return with_parameters(text.replace(self.spec, self.class_name or self.spec), self.parameter_names)


class Model:
    """It is immutable, and pickles as the bytes of its model file."""

    def __init__(self, native: _native.Model) -> None:
        self.native = native
        self.outline: dict[str, Any] = json.loads(_native.outline(native))
        self.derived: dict[str, Any] = {}
        """What estimators have worked out from it and would not work out twice. It is not pickled."""

    @classmethod
    def fit(cls, request: Request, rows: Any, answers: Answers) -> tuple["Model", list[Array]]:
        """The model, and the transformed rows if they were asked for."""
        native, notes, transformed = _native.fit(request, rows, answers)
        request.warn(notes)
        return cls(native), transformed

    @classmethod
    def from_bytes(cls, contents: bytes) -> "Model":
        return cls(_native.Model.from_bytes(contents, _resources.threads()))

    def to_bytes(self) -> bytes:
        return self.native.to_bytes(_resources.threads())

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return Model.from_bytes, (self.to_bytes(),)

    def __deepcopy__(self, memo: dict[int, object]) -> "Model":
        return self

    @cached_property
    def description(self) -> tuple[str, dict[str, Any], str | None]:
        """The text of `ml show`, its JSON, and any Graphviz drawing."""
        text, facts, dot = _native.describe(self.native, _resources.threads())
        return text, json.loads(facts), dot

    @property
    def facts(self) -> dict[str, Any]:
        return self.description[1]
