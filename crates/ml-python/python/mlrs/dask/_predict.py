"""Answers for a Dask DataFrame, partition by partition."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from dask.delayed import delayed
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from .._estimator import Estimator
from ._fit import as_frame

METHODS = ("predict", "predict_proba", "predict_interval", "transform")


def _empty_answer(estimator: Any, method: str, index: Any) -> Any:
    """A Series or a DataFrame with the names and types of the answers."""
    outline = estimator._model.outline
    if method == "transform":
        categorical = {j for j, _ in outline["output"]["categories"]}
        names = enumerate(estimator.get_feature_names_out())
        return pd.DataFrame({name: np.empty(0, object if j in categorical else float) for j, name in names}, index)
    classes: Any = getattr(estimator, "classes_", outline["classes"] and np.array(outline["classes"]))
    if method == "predict_proba":
        return pd.DataFrame(np.empty((0, len(classes))), index, list(classes))
    if method == "predict_interval" and classes is None:
        return pd.DataFrame(np.empty((0, 2)), index, ["lower", "upper"])
    if method == "predict_interval":
        return pd.Series([], index, object, "set")
    if classes is not None:
        return pd.Series(classes, name="prediction").iloc[:0].set_axis(index)
    width = outline["width"]
    if width == 1:
        return pd.Series([], index, float, "prediction")
    return pd.DataFrame(np.empty((0, width)), index, [f"prediction_{k}" for k in range(width)])


@dataclass
class _Answerer:
    """As an object, since Dask would take an empty frame among the arguments for one to align."""

    method: str
    options: dict[str, Any]
    empty: Any

    def __call__(self, table: Any, estimator: Any, partition_info: Any = None) -> Any:
        if len(table) == 0:
            return self.empty
        try:
            answers = getattr(estimator, self.method)(table, **self.options)
        except ValueError as error:
            raise ValueError(f"partition {partition_info['number']}: {error}") from None
        answers = answers.toarray() if sparse.issparse(answers) else np.asarray(answers)
        if isinstance(self.empty, pd.Series):
            return pd.Series(answers.ravel(), table.index, self.empty.dtype, self.empty.name)
        return pd.DataFrame(answers, table.index, self.empty.columns).astype(self.empty.dtypes)


def predict(estimator: Any, frame: Any, method: str | None = None, **options: Any) -> Any:
    """A lazy Series of what any fitted estimator of mlrs predicts, with the index and the partitions of `frame`.

    Columns are matched by name. `method` may also be `predict_proba`, `predict_interval` or `transform`, which take the
    `options` and mostly give a DataFrame. For a transformer it is `transform`.
    """
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Estimator):
        raise TypeError(f"{type(estimator).__name__} is no estimator of mlrs; use the frame's `map_partitions`")
    check_is_fitted(estimator)
    method = method or ("predict" if hasattr(estimator, "predict") else "transform")
    if method not in METHODS or not hasattr(estimator, method):
        offered = [own for own in METHODS if hasattr(estimator, own)]
        raise ValueError(f"`method` is {method!r}, but must be one of {offered}")
    frame = as_frame(frame)
    names = estimator._model.outline["input"]["names"]
    if names is not None and set(names) <= set(frame.columns):
        # Then Parquet's other columns are never read.
        frame = frame[names]
    empty = _empty_answer(estimator, method, frame._meta.index)
    shared = delayed(estimator, traverse=False, pure=False)
    return frame.map_partitions(_Answerer(method, options, empty), shared, meta=empty, enforce_metadata=False)
