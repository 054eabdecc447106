"""Tables in the form that Rust reads. Types are only spelled here; what they mean is decided there."""

import numbers
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrays import Array

# A name, Arrow's format, the bytes of the values and of the validity bitmap, and the words that the values index.
Column = tuple[str, str, Array, Array | None, list[str] | None]

_NUMBERS = {"f": ("g", np.float64), "i": ("l", np.int64), "u": ("L", np.uint64)}


def is_pandas(x: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(x, pandas.DataFrame)


def is_table(x: object) -> bool:
    return is_pandas(x) or (hasattr(x, "__arrow_c_stream__") and len(getattr(x, "shape", (0, 0))) == 2)


def names(x: Any) -> list[Any] | None:
    """The labels of a table's columns, if it tells them without being read."""
    for attribute in ("column_names", "columns"):
        if hasattr(type(x), attribute):
            return list(getattr(x, attribute))
    return list(x.schema.names) if hasattr(getattr(x, "schema", None), "names") else None


def of_table(x: Any) -> tuple[Any, ...]:
    if not is_pandas(x):
        return "stream", x.__arrow_c_stream__()
    return "columns", len(x), [_of_series(str(name), series) for name, series in x.items()]


def of_matrix(x: Array, column_names: Sequence[str]) -> tuple[Any, ...]:
    return "columns", len(x), [_of_array(name, x[:, j]) for j, name in enumerate(column_names)]


def _bits(flags: Array) -> Array:
    return np.packbits(flags, bitorder="little")


def _column(name: str, form: str, values: Array, missing: Array | None, words: list[str] | None = None) -> Column:
    validity = _bits(~missing) if missing is not None and missing.any() else None
    return name, form, np.ascontiguousarray(values).view(np.uint8), validity, words


def _words(name: str, codes: Array, distinct: Any) -> Column:
    words = [own.decode(errors="replace") if isinstance(own, bytes) else word(own) for own in distinct]
    if not words:
        return _column(name, "g", np.full(len(codes), np.nan), None)
    return _column(name, "i", np.maximum(codes, 0).astype(np.int32), codes < 0, words)


def word(value: object) -> str:
    """A category as a file writes it."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def _of_array(name: str, values: Array, missing: Array | None = None) -> Column:
    kind = values.dtype.kind
    if kind in _NUMBERS:
        form, dtype = _NUMBERS[kind]
        return _column(name, form, values.astype(dtype, copy=False), missing)
    if kind == "b":
        return _column(name, "b", _bits(values), missing)
    if kind in "Mm":
        if np.datetime_data(values.dtype)[0] not in ("s", "ms", "us", "ns"):
            values = values.astype(f"{kind}8[s]")
        unit = np.datetime_data(values.dtype)[0][0]
        return _column(name, f"ts{unit}:" if kind == "M" else f"tD{unit}", values.view(np.int64), np.isnat(values))
    if kind == "c":
        raise ValueError(f"Complex data not supported, in column {name!r}; split it into two real columns")
    if missing is None:
        missing = np.array([own is None or (isinstance(own, float) and own != own) for own in values], dtype=bool)
    present = values[~missing]
    if all(isinstance(own, numbers.Number) and not isinstance(own, bool | complex) for own in present):
        return _column(name, "g", np.where(missing, np.nan, values).astype(np.float64), None)
    index: dict[object, int] = {}
    codes = np.full(len(values), -1)
    try:
        codes[~missing] = [index.setdefault(own, len(index)) for own in present]
    except TypeError:
        # Rust refuses nested values by the column's name, unless the model does not read it.
        return _column(name, "+l", np.empty(0), None)
    return _words(name, codes, index)


def _of_series(name: str, series: Any) -> Column:
    pandas = sys.modules["pandas"]
    dtype = series.dtype
    if isinstance(dtype, pandas.SparseDtype):
        return _of_series(name, series.sparse.to_dense())
    if isinstance(dtype, pandas.CategoricalDtype):
        return _words(name, series.cat.codes.to_numpy(), dtype.categories)
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _of_array(name, series.to_numpy())
    if isinstance(dtype, pandas.PeriodDtype):
        return _of_series(name, series.dt.to_timestamp())
    missing = series.isna().to_numpy(dtype=bool)
    if dtype.kind in "fiub":
        plain = np.dtype(dtype.numpy_dtype)
        return _of_array(name, series.to_numpy(dtype=plain, na_value=plain.type(0)), missing)
    held = pandas.api.types.infer_dtype(series, skipna=True)
    if dtype.kind == "M" or held in ("date", "datetime", "datetime64"):
        return _of_array(name, pandas.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy())
    if dtype.kind == "m" or held in ("timedelta", "timedelta64"):
        return _of_array(name, pandas.to_timedelta(series.astype(object)).to_numpy())
    if held == "boolean":
        return _of_array(name, series.to_numpy(dtype=bool, na_value=False), missing)
    if held == "string":
        return _words(name, *pandas.factorize(series))
    return _of_array(name, series.to_numpy(dtype=object), missing)
