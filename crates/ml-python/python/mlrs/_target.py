"""The `y`, `sample_weight` and `groups` of a call, checked as scikit-learn checks them."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ._arrays import Array

Label = bool | int | str


@dataclass
class Answers:
    """What is given for each row beside its features."""

    values: Array | None = None
    """Floats with a column for each output, or indices into `classes`."""
    classes: list[Label] | None = None
    name: str | None = None
    weights: Array | None = None
    groups: Array | None = None


def label(value: object) -> Label:
    """A class as a model file holds it."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer) and -(2**63) <= int(value) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real) and float(value).is_integer() and abs(float(value)) < 2**63:
        return int(value)  # type: ignore[call-overload,no-any-return]
    return str(value)


def label_text(value: object) -> str:
    """A class as a spec or a file writes it."""
    own = label(value)
    return str(own).lower() if isinstance(own, bool) else str(own)


def _name(y: object) -> str | None:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else None


def _required(y: Any, who: str) -> Any:
    if y is None:
        raise ValueError(f"{who} requires y to be passed, but the target y is None")
    return y


def _is_plain(y: Any) -> bool:
    """Whether it is a vector of finite numbers. scikit-learn's checks of that can take as long as a small fit."""
    if type(y) is not np.ndarray or y.ndim != 1 or not len(y):
        return False
    return y.dtype.kind in "biu" or (y.dtype.kind == "f" and bool(np.isfinite(y).all()))


def of_classes(y: Any, who: str) -> tuple[Answers, Array]:
    """The answers, and the sorted classes in the caller's type."""
    if hasattr(y, "isna") and np.any(y.isna()):
        raise ValueError("y has missing values (NaN); leave out those rows")
    given = _required(y, who).to_numpy() if hasattr(y, "to_numpy") else _required(y, who)
    labels = given
    if not _is_plain(given):
        labels = column_or_1d(check_array(given, ensure_2d=False, dtype=None, input_name="y"), warn=True)
    if labels.dtype == object:
        if any(own is None for own in labels):
            raise ValueError("y has missing values (None); leave out those rows")
        if hasattr(y, "to_numpy") and not isinstance(labels[0], str):
            labels = np.array(labels.tolist())
    classes, codes = _distinct(labels)
    if labels.dtype.kind not in "biuUf" or (labels.dtype.kind == "f" and (classes % 1).any()):
        # Twice each, or it would warn that there are as many classes as rows.
        check_classification_targets(np.repeat(classes, 2))
    held = classes.tolist() if classes.dtype.kind in "biU" else [label(own) for own in classes]
    return Answers(codes, held, _name(y)), classes


def _distinct(labels: Array) -> tuple[Array, Array]:
    """As `np.unique` with the inverse, but sorting only what it must: a sort of the rows can outlast the fit."""
    if labels.dtype.kind in "biuf" and labels.min() >= 0 and labels.max() < len(labels):
        whole = labels.astype(np.intp, copy=False)
        if labels.dtype.kind != "f" or np.array_equal(whole, labels):
            is_present = np.bincount(whole) > 0
            codes = whole if is_present.all() else (np.cumsum(is_present) - 1)[whole]
            return np.flatnonzero(is_present).astype(labels.dtype), codes.astype(np.uint32)
    if labels.dtype == object:
        try:
            classes = sorted(set(labels))
        except TypeError:
            raise ValueError("Unknown label type: y mixes types; give all strings or all integers") from None
        rank = {own: code for code, own in enumerate(classes)}
        return np.array(classes, dtype=object), np.fromiter(map(rank.__getitem__, labels), np.uint32, len(labels))
    distinct = np.unique(labels)
    return distinct, np.searchsorted(distinct, labels).astype(np.uint32)


def of_values(y: Any, who: str, multi_output: bool) -> Answers:
    given = _required(y, who).to_numpy() if hasattr(y, "to_numpy") else _required(y, who)
    values = given
    if not _is_plain(given):
        values = check_array(given, ensure_2d=False, dtype=np.float64, order="C", input_name="y")
        if not multi_output:
            values = column_or_1d(values, warn=True)
    return Answers(np.require(values, np.float64, ["C", "A"]), name=_name(y))


def weights(sample_weight: Any, n_rows: int | None) -> Array | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, numbers.Real) and n_rows is not None:
        sample_weight = np.full(n_rows, sample_weight)
    given = check_array(sample_weight, ensure_2d=False, dtype=np.float64, order="C", input_name="sample_weight")
    if given.ndim != 1:
        raise ValueError("Sample weights must be 1D array or scalar")
    if n_rows is not None and len(given) != n_rows:
        raise ValueError(f"sample_weight.shape == {given.shape}, expected {(n_rows,)}!")
    if not given.any():
        raise ValueError("every weight is zero; give some rows a weight above 0")
    borrowable: Array = np.require(given, requirements=["C", "A"])
    return borrowable


def group_codes(groups: Any) -> Array | None:
    if groups is None:
        return None
    return np.unique(column_or_1d(groups), return_inverse=True)[1].astype(np.int64)
