"""Tables in the form that Rust reads. Types are only spelled here; what they mean is decided there."""

import numbers
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Array

_NUMBERS = {"f": ("Float64", np.float64), "i": ("Int64", np.int64), "u": ("UInt64", np.uint64)}


class Column(NamedTuple):
    """An array in Arrow's layout."""

    name: str
    data_type: str
    """As arrow-rs writes it."""
    values: Array | None
    """Their bytes, unless all are null."""
    validity: Array | None = None
    words: list[str] | None = None
    """What the values index."""


class Columns(NamedTuple):
    n_rows: int
    columns: list[Column]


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


def with_categories_as_numbers(x: Any) -> Any:
    """`x`, with floats for each `category` column of numbers if it is a DataFrame."""
    if not is_pandas(x) or not x.columns.is_unique:
        return x
    coded = [name for name, own in x.dtypes.items() if own.name == "category" and own.categories.dtype.kind in "fiub"]
    return x.astype(dict.fromkeys(coded, np.float64)) if coded else x


def as_matrix(x: Any) -> Array | None:
    """The floats of a DataFrame of NumPy's numbers and booleans. One block of floats is not copied."""
    if not is_pandas(x):
        return None
    dtypes = set(x.dtypes.tolist())
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in dtypes):
        return None
    matrix: Array = x.to_numpy(np.float32 if dtypes == {np.dtype(np.float32)} else np.float64)
    return matrix


def of_table(x: Any) -> object:
    polars = sys.modules.get("polars")
    if polars is not None and isinstance(x, polars.DataFrame) and polars.Null in x.dtypes:
        # Polars gives a column of nulls a buffer, which Arrow's interface forbids.
        x = x.cast({polars.Null: polars.Float64})
    if not is_pandas(x):
        return _native.Batches(x.__arrow_c_stream__())
    return Columns(len(x), [_of_series(str(name), series) for name, series in x.items()])


def of_matrix(x: Array, column_names: Sequence[str]) -> Columns:
    return Columns(len(x), [_of_array(name, x[:, j]) for j, name in enumerate(column_names)])


def _bits(flags: Array) -> Array:
    return np.packbits(flags, bitorder="little")


def _column(name: str, form: str, values: Array, missing: Array | None, words: list[str] | None = None) -> Column:
    validity = _bits(~missing) if missing is not None and missing.any() else None
    return Column(name, form, np.ascontiguousarray(values).view(np.uint8), validity, words)


def _words(name: str, codes: Array, distinct: Any) -> Column:
    words = [own.decode(errors="replace") if isinstance(own, bytes) else word(own) for own in distinct]
    if not words:
        return _column(name, "Float64", np.full(len(codes), np.nan), None)
    return _column(name, "Dictionary(Int32, Utf8)", np.maximum(codes, 0).astype(np.int32), codes < 0, words)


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
        return _column(name, "Boolean", _bits(values), missing)
    if kind in "Mm":
        if np.datetime_data(values.dtype)[0] not in ("s", "ms", "us", "ns"):
            values = values.astype(f"{kind}8[s]")
        unit = np.datetime_data(values.dtype)[0]
        form = f"Timestamp({unit})" if kind == "M" else f"Duration({unit})"
        return _column(name, form, values.view(np.int64), np.isnat(values))
    if kind == "c":
        raise ValueError(f"Complex data not supported, in column {name!r}; split it into two real columns")
    if missing is None:
        missing = np.array([own is None or (isinstance(own, float) and own != own) for own in values], dtype=bool)
    present = values[~missing]
    if all(isinstance(own, numbers.Number) and not isinstance(own, bool | complex) for own in present):
        return _column(name, "Float64", np.where(missing, np.nan, values).astype(np.float64), None)
    index: dict[object, int] = {}
    codes = np.full(len(values), -1)
    try:
        codes[~missing] = [index.setdefault(own, len(index)) for own in present]
    except TypeError:
        # Rust refuses nested values by the column's name, unless the model does not read it.
        return Column(name, "List(Null)", None)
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
