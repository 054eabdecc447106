"""The library's learners and steps, and Python's values as a spec writes them."""

import json
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from . import _native
from ._target import label_text


@dataclass(frozen=True)
class Setting:
    key: str
    default: str
    meaning: str
    form: str
    words: list[str]

    @property
    def python_default(self) -> object:
        if self.default == "none":
            return None
        if self.default in self.words:
            return self.default
        if self.form == "boolean":
            return self.default == "true"
        try:
            return {"integer": int, "number": float}.get(self.form, str)(self.default)
        except ValueError:
            return self.default


@dataclass(frozen=True)
class Entry:
    name: str
    summary: str
    settings: dict[str, Setting]


@dataclass(frozen=True)
class Capabilities:
    is_step: bool
    classifies: bool
    regresses: bool
    multi_output: bool
    unsupervised: bool
    missing: bool
    categories: bool
    sparse: bool
    weights: bool
    probabilities: bool

    def with_one_output(self) -> "Capabilities":
        return replace(self, multi_output=False)


ENTRIES = {
    entry["name"]: Entry(entry["name"], entry["summary"], {own["key"]: Setting(**own) for own in entry["settings"]})
    for entry in json.loads(_native.entries())
}


@lru_cache(maxsize=1024)
def capabilities(spec: str, prepares: bool) -> Capabilities:
    return Capabilities(**json.loads(_native.capabilities(spec, prepares)))


def text(value: Any) -> str:
    """`value` in a spec. An estimator is its spec, and a list's items are joined by `/`."""
    if value is None:
        return "none"
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, str):
        is_bracketed = value.startswith("[") and value.endswith("]")
        return f"[{value}]" if not is_bracketed and value != "kmeans++" and set(value) & set(",+") else value
    if isinstance(value, Mapping):
        return f"[{','.join(f'{label_text(key)}={text(own)}' for key, own in value.items())}]"
    if isinstance(value, list | tuple | np.ndarray):
        return "/".join(text(own) for own in value)
    if hasattr(value, "to_spec"):
        return f"[{value.to_spec()}]"
    if hasattr(value, "steps"):
        return f"[{'+'.join(text(step)[1:-1] for _, step in value.steps if step not in (None, 'passthrough'))}]"
    if hasattr(value, "fit"):
        raise ValueError(f"{type(value).__name__} is not of mlrs, so it cannot run inside an estimator that is")
    raise ValueError(f"{value!r} cannot be a setting; give a number, a string or an estimator of mlrs")


def spec(entry: str, settings: Mapping[str, object]) -> str:
    pairs = ",".join(f"{key}={text(value)}" for key, value in settings.items())
    return f"{entry}:{pairs}" if pairs else entry
