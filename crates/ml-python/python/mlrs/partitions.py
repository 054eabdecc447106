"""Fitting on partitions that any engine holds. `mlrs.dask` is one engine, and the manual has one for Spark."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from . import _native, _resources, _tables
from ._data import Data
from ._estimator import Estimator, Supervised
from ._model import Model
from ._target import label_text
from ._warnings import warn

__all__ = ["Engine", "Partition", "answer_all", "counts_rows", "fit"]

# It stands for a number of rows that no parameter depends on.
MANY_ROWS = 2**40


class Partition:
    """The rows of partition `number` in one fit, and what the fit has made of them.

    `table` is a DataFrame or an Arrow table, or None for no rows. The `categorical` columns are read as categories.
    """

    def __init__(self, number: int, table: Any, categorical: Sequence[str] = (), threads: int | None = None) -> None:
        rows = None if table is None or len(table) == 0 else _tables.of_table(table)
        self._threads = threads or _resources.threads() or os.cpu_count() or 1
        self._capsule = _native.partition(number, rows, list(categorical), self._threads)
        self.nbytes = 0
        """About the memory that it held after its last answer."""
        self.is_costly = False
        """Whether making it again would take a replay of the fit so far."""

    def answer(self, request: bytes) -> bytes:
        """The reply to a request of the driver."""
        return answer_all([self], request)[0]


def answer_all(partitions: Sequence[Partition], request: bytes) -> list[bytes]:
    """The replies of the partitions of one worker, which may be far shorter together. Deliver all of them or none."""
    if not partitions:
        return []
    replies, states = _native.answer_partitions([own._capsule for own in partitions], request, partitions[0]._threads)
    for partition, state in zip(partitions, states, strict=True):
        partition.nbytes, partition.is_costly = state
    return replies


class Engine:
    """What carries the requests of one fit to its partitions. A subclass sets `n_partitions` and has `ask_afresh`."""

    n_partitions: int
    categorical: Sequence[str] = ()
    """The columns that each `Partition` is to read as categories. `fit` sets it."""

    def ask_afresh(self, request: bytes, numbers: list[int]) -> list[bytes]:
        """For each of the `numbers`, the answer of a new `Partition`, which must have the same rows each time."""
        raise NotImplementedError

    def ask_held(self, request: bytes) -> list[bytes | None]:
        """For each partition, the answer of a `Partition` that was kept since the last request, or None."""
        return [None] * self.n_partitions

    def shuffle(self, n_partitions: int) -> bool:
        """Replaces the partitions by so many new ones, one for each tree of a forest. False if it cannot.

        It fills only as many as it has use for. Each of those has all the rows in their order if memory allows, and
        otherwise a random sample that is as large as can be.
        """
        return False


class _Guarded:
    """An engine as Rust calls it, from another thread. It keeps an exception, and stops once the caller has left."""

    def __init__(self, engine: Engine) -> None:
        self.n_partitions = engine.n_partitions
        self.failure: BaseException | None = None
        self.is_abandoned = False
        self.ask_afresh = self._guard(engine.ask_afresh)
        self.ask_held = self._guard(engine.ask_held)
        self.shuffle = self._guard(engine.shuffle)

    def _guard(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def guarded(*arguments: Any) -> Any:
            if self.is_abandoned:
                raise RuntimeError("the fit was interrupted")
            try:
                return method(*arguments)
            except BaseException as failure:
                self.failure = failure
                raise

        return guarded


@contextmanager
def _guarded(engine: Engine) -> Iterator[_Guarded]:
    guard = _Guarded(engine)
    try:
        yield guard
    except OSError as error:
        raise (guard.failure or error) from None
    finally:
        guard.is_abandoned = True


def counts_rows(estimator: Any, n_columns: int) -> bool:
    """Whether any parameter depends on the number of rows."""
    return bool(estimator.to_spec((2, n_columns)) != estimator.to_spec((MANY_ROWS, n_columns)))


def fit(
    estimator: Any,
    engine: Engine,
    target: str | None = None,
    *,
    weight: str | None = None,
    features: Sequence[str] | None = None,
    n_rows: int | None = None,
    label_type: Any = None,
) -> Any:
    """A copy of `estimator`, fitted to the rows of all the partitions.

    `target` and `weight` name columns, and the others are the features. Parameters that count or index the rows or
    columns, such as `early_stopping="auto"`, need the names of the `features` and `n_rows`. A classifier's
    labels come back in `label_type`, a type of NumPy's, where `object` stands for strings.
    """
    if not isinstance(estimator, Estimator):
        raise TypeError(f"{type(estimator).__name__} is no estimator of mlrs, so it cannot be fitted on partitions")
    if isinstance(estimator, Supervised) and target is None:
        raise ValueError(f"{type(estimator).__name__} needs a target; name its column")
    fitted = clone(estimator)
    if n_rows is None and counts_rows(fitted, 1 if features is None else len(features)):
        raise ValueError(f"a parameter of this {type(fitted).__name__} depends on the number of rows; give `n_rows`")
    data = Data(None, None, None) if features is None else Data(None, n_rows or MANY_ROWS, len(features), [*features])
    request = fitted._request(data)
    for role, _ in request.options:
        if role not in ("categorical", "exposure", "offset"):
            raise ValueError(f"a fit on partitions cannot take `{role}`; leave it out")
    engine.categorical = [column for role, column in request.options if role == "categorical"]
    with _guarded(engine) as guard:
        try:
            capsule, notes = _native.fit_partitions(request, guard, target, is_classifier(fitted), weight)
        except ValueError as error:
            raise fitted._worded(error) from None
    model = Model(capsule)
    dropped = [column for role, column in model.outline["options"] if role == "drop"]
    warn([("note", f"left out column `{name}`, which looks like an identifier or free text") for name in dropped])
    request.warn(notes)
    classes = None
    if is_classifier(fitted) and label_type is not None:
        labels = model.outline["classes"]
        # The model takes texts such as "2" and "10" for numbers.
        classes = np.sort(np.array([*map(label_text, labels)] if label_type is object else labels, label_type))
    return fitted._adopt(model, classes, data)
