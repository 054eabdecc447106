"""The `X` of a call, checked as scikit-learn checks it and put in a form that Rust reads."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from . import _tables
from ._arrays import Array
from ._registry import Capabilities
from ._target import Answers

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


@dataclass
class Data:
    """Rows for Rust, with what Python's conventions need to know of them."""

    rows: Any
    n_rows: int | None
    n_columns: int | None
    names: list[str] | None = None
    matrix: Any = None
    """The checked array or sparse matrix, unless the rows go to Rust as a table."""
    given: Any = None
    """In a fit, `X` as the caller gave it."""
    answers: Answers = field(default_factory=Answers)
    can: Capabilities | None = None
    learned: dict[str, Any] = field(default_factory=dict)
    """Attributes that the estimator gets if the fit succeeds."""

    @property
    def shape(self) -> tuple[int, int] | None:
        return None if self.n_rows is None or self.n_columns is None else (self.n_rows, self.n_columns)

    def numbers(self) -> Any:
        """The rows of a fit as a dense or sparse matrix, or None if they are a table with more than numbers."""
        if self.matrix is not None:
            return self.matrix if self.matrix.dtype in FLOATS else None
        try:
            return check_array(self.given, dtype=np.float64, ensure_all_finite=False)
        except (TypeError, ValueError):
            return None


class Sparse(NamedTuple):
    """Compressed sparse rows."""

    offsets: Array
    columns: Array
    values: Array
    n_columns: int


def dense(x: Array) -> Array:
    """`x` itself if Rust can borrow it."""
    flags = x.flags
    return x if flags.aligned and (flags.c_contiguous or flags.f_contiguous) else np.array(x, order="K")


def _sparse(x: Any) -> Sparse:
    if not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    if x.shape[1] > np.iinfo(np.uint32).max:
        raise ValueError(f"X has {x.shape[1]} columns, but at most 2**32 - 1 are possible")
    columns = np.require(x.indices[: x.nnz], requirements=["C", "A"])
    columns = columns.view(np.uint32) if columns.dtype == np.int32 else columns.astype(np.uint32)
    return Sparse(x.indptr.astype(np.uintp), columns, np.require(x.data[: x.nnz], np.float64, ["C", "A"]), x.shape[1])


def positional_names(n_columns: int) -> list[str]:
    return [f"x{j}" for j in range(n_columns)]


def _of_table(x: Any, as_numbers: bool) -> Data:
    labels = _tables.names(x)
    n_rows = x.shape[0] if hasattr(x, "shape") else None
    if n_rows == 0 or labels == []:
        raise ValueError(f"X has no {'columns' if n_rows else 'rows'}; give at least one")
    if labels is not None and len(set(map(str, labels))) < len(labels):
        twice = next(name for name in map(str, labels) if list(map(str, labels)).count(name) > 1)
        raise ValueError(f"X has two columns named {twice!r}; rename one")
    names = None if labels is None else [str(label) for label in labels]
    if as_numbers and (matrix := _tables.as_matrix(x)) is not None:
        return Data(dense(matrix), len(matrix), matrix.shape[1], names, matrix)
    return Data(_tables.of_table(x), n_rows, None if names is None else len(names), names)


def read(
    x: Any, who: object, *, takes_sparse: bool, takes_words: bool, densifies: bool = False, as_numbers: bool = False
) -> Data:
    """Values are not looked at: the learner knows whether it takes missing ones.

    `as_numbers` makes a matrix of a DataFrame that has only NumPy's numbers and booleans.
    """
    if type(x) is np.ndarray and x.ndim == 2 and x.dtype in FLOATS and x.size:
        return Data(dense(x), len(x), x.shape[1], matrix=x)
    if hasattr(type(x), "collect_schema") and not hasattr(x, "shape"):
        raise ValueError("X is a lazy table; call its `collect`")
    if _tables.is_table(x):
        is_unnamed = _tables.is_pandas(x) and not any(isinstance(label, str) for label in x.columns)
        if not is_unnamed or any(dtype.kind not in "fiub" for dtype in x.dtypes):
            return _of_table(x, as_numbers)
    if sparse.issparse(x) and densifies and not takes_sparse:
        x = x.toarray()
    checks = {"accept_sparse": "csr" if takes_sparse else False, "ensure_all_finite": False, "estimator": who}
    if takes_words and not sparse.issparse(x):
        cells = check_array(x, dtype=object if isinstance(x, list | tuple) else None, input_name="X", **checks)
        kind = cells.dtype.kind
        if kind in "USMm" or (kind == "O" and any(isinstance(cell, str) for cell in cells.flat)):
            rows = _tables.of_matrix(cells, positional_names(cells.shape[1]))
            return Data(rows, cells.shape[0], cells.shape[1], matrix=cells)
    x = check_array(x, dtype=list(FLOATS), input_name="X", **checks)
    return Data(_sparse(x) if sparse.issparse(x) else dense(x), x.shape[0], x.shape[1], matrix=x)
