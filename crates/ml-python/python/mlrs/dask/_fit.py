"""Fits, searches and cross-validation on a cluster."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import dask.dataframe as dd
import distributed
import joblib
import pandas as pd
from dask.dataframe.utils import UNKNOWN_CATEGORIES
from sklearn import model_selection
from sklearn.base import clone

from .. import partitions
from .._estimator import Estimator
from .._spec import _Auto
from .._warnings import warn
from ._engine import DaskEngine, Traffic


def as_frame(frame: Any) -> Any:
    if isinstance(frame, str | os.PathLike):
        return dd.read_parquet(frame)
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"`frame` is a {type(frame).__name__}, but must be a Dask DataFrame or a path")
    return frame


@contextmanager
def _connected(client: Any) -> Iterator[Any]:
    """`client`, or the current one, or one whose worker is this process, which needs no main guard."""
    if client is None:
        with suppress(ValueError):
            client = distributed.get_client()
    if client is not None:
        yield client
        return
    # Under the protocol `inproc`, Dask's HTTP servers would listen on this host's outward address.
    settings = {"processes": False, "n_workers": 1, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster, set_as_default=False) as own:
        yield own


def _check_columns(frame: Any, *names: str | None) -> list[str]:
    """The `names` that are given."""
    given = [name for name in names if name is not None]
    for name in given:
        if not isinstance(name, str):
            raise TypeError(f"`target` and `weight` are the names of columns, and not a {type(name).__name__}")
        if name not in frame.columns:
            raise ValueError(f"there is no column {name!r}; the columns are {list(frame.columns)}")
    return given


def _label_type(dtype: Any) -> Any:
    """None if the type of the column does not tell."""
    if isinstance(dtype, pd.CategoricalDtype):
        return None if UNKNOWN_CATEGORIES in dtype.categories else _label_type(dtype.categories.dtype)
    if dtype.kind in "biuf":
        return getattr(dtype, "numpy_dtype", dtype)
    return object if isinstance(dtype, pd.StringDtype) else None


def _with_flags_as_numbers(frame: Any, roles: list[str]) -> Any:
    """A twin takes booleans for 0 and 1."""
    flags = [name for name, dtype in frame.dtypes.items() if dtype.kind == "b" and name not in roles]
    return frame.astype(dict.fromkeys(flags, "UInt8")) if flags else frame


def _gathered(client: Any, frame: Any, target: str | None, weight: str | None) -> tuple[Any, Any, dict[str, Any]]:
    """X, y, and any `sample_weight`. As on partitions, rows without a target are left out."""
    roles = _check_columns(frame, target, weight)
    table = client.compute(frame, sync=True)
    if target is not None:
        table = table[table[target].notna()]
    weights = {} if weight is None else {"sample_weight": table[weight].to_numpy()}
    return table.drop(columns=roles), None if target is None else table[target], weights


def _fit_auto(estimator: Any, client: Any, X: Any, y: Any, weights: dict[str, Any], traffic: Traffic) -> Any:
    fitted = clone(estimator)
    n_workers = max(len(client.nthreads()), 1)
    with DaskEngine(client, [None] * n_workers, 0, traffic) as engine, partitions._guarded(engine) as guard:
        fitted._workers = guard
        try:
            return fitted.fit(X, y, **weights)
        finally:
            del fitted._workers


def fit(
    estimator: Any,
    frame: Any,
    target: str | None = None,
    *,
    weight: str | None = None,
    client: Any = None,
    traffic: Traffic | None = None,
) -> Any:
    """A copy of `estimator`, fitted to a Dask DataFrame, or to the Parquet files at a path.

    `target` and `weight` name columns, and the others are the features. The rows stay in their partitions.
    The exceptions are `AutoClassifier`, `AutoRegressor` and scikit-learn's searches, such as `GridSearchCV`:
    they give each worker the whole table, and spread their fits.
    """
    frame = as_frame(frame)
    roles = _check_columns(frame, target, weight)
    traffic = traffic or Traffic()
    is_search = isinstance(estimator, model_selection._search.BaseSearchCV)
    if not is_search and not isinstance(estimator, Estimator):
        raise TypeError(f"{type(estimator).__name__} is no estimator of mlrs, so it cannot be fitted on partitions")
    with _connected(client) as client:
        if is_search or isinstance(estimator, _Auto):
            X, y, weights = _gathered(client, frame, target, weight)
            if not is_search:
                return _fit_auto(estimator, client, X, y, weights, traffic)
            with joblib.parallel_config(backend="dask", client=client, n_jobs=-1):
                return clone(estimator).fit(X, y, **weights)
        features = [str(name) for name in frame.columns if name not in roles]
        if estimator._as_numbers:
            frame = _with_flags_as_numbers(frame, roles)
        n_rows = None
        # Counting the rows may take a pass, so it is done only for parameters that depend on their number.
        if partitions.counts_rows(estimator, len(features)):
            n_rows = int(client.compute(frame.shape[0] if target is None else frame[target].count(), sync=True))
        with DaskEngine(client, frame.to_delayed(), estimator._seed(), traffic) as engine:
            label_type = None if target is None else _label_type(frame.dtypes[target])
            fitted = partitions.fit(
                estimator, engine, target, weight=weight, features=features, n_rows=n_rows, label_type=label_type
            )
    warn(("note", note) for note in engine.notes)
    return fitted


def cross_validate(
    estimator: Any,
    frame: Any,
    target: str | None = None,
    *,
    weight: str | None = None,
    client: Any = None,
    **options: Any,
) -> dict[str, Any]:
    """scikit-learn's `cross_validate` with these `options`, for any estimator. Each worker gets the whole table."""
    with _connected(client) as client:
        X, y, weights = _gathered(client, as_frame(frame), target, weight)
        params = {**weights, **options.pop("params", {})}
        with joblib.parallel_config(backend="dask", client=client, n_jobs=-1):
            scores: dict[str, Any] = model_selection.cross_validate(estimator, X, y, params=params, **options)
    return scores
