"""Every kind of X and y."""

import datetime
import decimal
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from typing import Any

import mlrs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

X = np.random.default_rng(0).integers(-8, 8, (60, 3)) / 4
Y = X @ [1.0, -2.0, 0.5] + 3
KINDS = np.array(["low", "high"])[(Y > 3).astype(int)]


def unaligned(x: Any) -> Any:
    return np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda x: x.astype("f4"),
        lambda x: np.asfortranarray(x, "f4"),
        lambda x: x.astype(">f8"),
        lambda x: x.astype("f2"),
        lambda x: x.astype(object),
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: x.tolist(),
        unaligned,
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.coo_array,
        pd.DataFrame,
        pl.DataFrame,
    ],
)
def test_every_matrix_gives_the_same_model(form: Callable[[Any], Any]) -> None:
    model = mlrs.Ridge(alpha=1e-9).fit(form(X), Y)
    np.testing.assert_allclose(model.coef_, [1, -2, 0.5], atol=1e-6)
    np.testing.assert_allclose(model.predict(form(X)), Y, atol=1e-6)
    np.testing.assert_allclose(model.predict(X[:1]), Y[:1], atol=1e-6)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_python_copies_no_array(dtype: str, order: Any) -> None:
    x = np.asarray(np.random.default_rng(0).normal(size=(5000, 100)), dtype=dtype, order=order)
    model = mlrs.Ridge()
    tracemalloc.start()
    model.fit(x, x[:, 0]).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 4


def awkward_table() -> Any:
    rows = np.arange(60)
    table = pd.DataFrame(
        {
            "float": X[:, 0],
            "nullable": pd.array(rows % 7, dtype="Int16"),
            "flag": pd.array(rows % 2 == 0, dtype="boolean"),
            "word": pd.array(np.array(["é", "a string longer than twelve bytes", "NA"])[rows % 3], dtype="string"),
            "category": pd.Categorical(np.array(["b", "a"])[rows % 2], categories=["b", "a", "unused"]),
            "day": pd.date_range("2024-01-01", periods=60),
            "instant": pd.date_range("2024-01-01", periods=60, freq="5h", tz="Europe/Paris"),
            "wait": pd.to_timedelta(rows % 5, unit="h"),
        }
    )
    return table.mask(rows[:, None] % 11 == np.arange(table.shape[1]))


@pytest.mark.parametrize(
    "form",
    [
        pl.from_pandas,
        pa.table,
        lambda table: pa.concat_tables([pa.table(table).slice(0, 13), pa.table(table).slice(13)]),
        lambda table: pa.table(table).to_reader(max_chunksize=7),
        lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
        lambda table: table.astype({"word": object, "nullable": object, "flag": object, "day": object}),
        lambda table: table.set_index(np.arange(60)[::-1]),
    ],
)
def test_every_table_gives_the_same_answers(form: Callable[[Any], Any]) -> None:
    table = awkward_table()
    expected = mlrs.SpecRegressor("ridge").fit(table, Y)
    model = mlrs.SpecRegressor("ridge").fit(form(table), Y)
    assert list(model.feature_names_in_) == list(table)
    np.testing.assert_allclose(model.predict(table), expected.predict(table), rtol=1e-9)
    np.testing.assert_allclose(expected.predict(form(table)), expected.predict(table), rtol=1e-9)


def test_arrow_types_are_read_as_their_values() -> None:
    table = pa.table(
        {
            "decimal": pa.array([decimal.Decimal("1.25"), None, decimal.Decimal("-3.50")]),
            "date": pa.array([datetime.date(1970, 1, day) for day in (2, 3, 4)]),
            "time": pa.array([datetime.time(hour) for hour in (6, 12, 18)]),
            "small": pa.array([1, 2, 255], pa.uint8()),
        }
    )
    filled = mlrs.SimpleImputer(strategy="constant", fill_value=9).fit_transform(table)
    np.testing.assert_array_equal(filled.T, [[1.25, 9, -3.5], [1, 2, 3], [0.25, 0.5, 0.75], [1, 2, 255]])


def test_pandas_needs_no_pyarrow() -> None:
    script = """
import sys
sys.modules["pyarrow"] = None
import mlrs, pandas as pd
table = pd.DataFrame({"word": ["a", "b", None, "a"], "count": pd.array([1, None, 3, 4], dtype="Int64")})
assert list(mlrs.SpecClassifier("tree").fit(table, list("xyzx")).predict(table)) == list("xyzx")
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, pa.table])
def test_columns_are_matched_by_name(form: Callable[[Any], Any]) -> None:
    model = mlrs.LinearRegression().fit(form({"a": X[:, 0], "b": X[:, 1], "c": X[:, 2]}), Y)
    shuffled = {"c": X[:, 2], "nested": [[1]] * 60, "a": X[:, 0], "b": X[:, 1]}
    np.testing.assert_allclose(model.predict(form(shuffled)), Y, atol=1e-9)
    with pytest.raises(ValueError, match="needs column `c`"):
        model.predict(form({"a": X[:, 0], "b": X[:, 1]}))
    with pytest.raises(ValueError, match="`nested` holds nested lists"):
        model.fit(form(shuffled), Y)


@pytest.mark.parametrize(
    "y",
    [
        KINDS,
        KINDS.astype(object),
        KINDS == "high",
        (KINDS == "high").astype("i1") - 5,
        (KINDS == "high").astype("u8") + 2**63,
        (KINDS == "high") * 2.0,
        np.where(KINDS == "high", "10", "2"),
        np.where(KINDS == "high", " a", ""),
        pd.Series(KINDS, dtype="category"),
        pd.Series(KINDS == "high", dtype="boolean"),
        pl.Series(KINDS),
    ],
)
@pytest.mark.parametrize("form", [np.asarray, lambda x: pd.DataFrame(x, columns=list("abc"))])
def test_labels_come_back_in_the_callers_type(y: Any, form: Callable[[Any], Any]) -> None:
    model = mlrs.SpecClassifier("tree").fit(form(X), y)
    predicted = model.predict(form(X))
    assert [(type(own), own) for own in predicted.tolist()] == [(type(own), own) for own in np.asarray(y).tolist()]
    assert not isinstance(y, np.ndarray) or predicted.dtype == y.dtype
    np.testing.assert_array_equal(model.classes_[model.predict_proba(form(X)).argmax(axis=1)], predicted)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X, [None, *KINDS[1:]], "missing values"),
        (X, pd.Series([None, *KINDS[1:]]), "missing values"),
        (X, np.array([1, *KINDS[1:].tolist()], dtype=object), "mixes types"),
        (X, KINDS[1:], "inconsistent numbers"),
        (np.where(X == 0, np.nan, X), KINDS, "NaN.*SimpleImputer"),
        (pd.DataFrame({"word": KINDS}), KINDS, "`word`.*OneHotEncoder"),
        (pd.DataFrame(X, columns=list("aab")), KINDS, "two columns named 'a'"),
        (pd.DataFrame({"a": []}), [], "no rows"),
        (pl.DataFrame(X).lazy(), KINDS, "collect"),
        (pl.Series(Y), KINDS, "Reshape your data|2-dimensional"),
    ],
)
def test_bad_data_are_value_errors(x: Any, y: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        mlrs.LogisticRegression().fit(x, y)


def test_an_arrow_table_is_validated() -> None:
    offsets = pa.py_buffer(np.array([0, 1, 2], np.int32).tobytes())
    garbled = pa.Array.from_buffers(pa.string(), 2, [None, offsets, pa.py_buffer(b"a\xff")])
    with pytest.raises(ValueError, match="`word`.*UTF8"):
        mlrs.OneHotEncoder().fit(pa.table({"word": garbled}))


def test_a_polars_column_of_nulls_is_missing_values() -> None:
    model = mlrs.SpecRegressor("ridge").fit(pl.DataFrame({"a": X[:, 0], "b": X[:, 1]}), Y)
    nulls, nans = (model.predict(pl.DataFrame({"a": [1.0], "b": [gap]})) for gap in (None, np.nan))
    np.testing.assert_array_equal(nulls, nans)


def test_results_are_ordinary_arrays() -> None:
    result = mlrs.StandardScaler().fit_transform(X)
    assert result.flags.writeable and result.flags.c_contiguous and result.dtype == np.float64


@pytest.mark.parametrize(
    "form", [pd.DataFrame, lambda columns: pd.DataFrame(columns).convert_dtypes(), pl.DataFrame, pa.table]
)
def test_a_twin_takes_booleans_and_long_integers_for_numbers(form: Callable[[Any], Any]) -> None:
    columns = {"flag": X[:, 0] > 0, "long": (X[:, 1] * 2**58).astype(np.int64), "float": X[:, 2]}
    matrix = np.column_stack(list(columns.values()))
    model = mlrs.StandardScaler().fit(form(columns))
    np.testing.assert_allclose(model.transform(form(columns)), mlrs.StandardScaler().fit_transform(matrix), atol=1e-12)
    assert list(model.get_feature_names_out()) == list(columns)
    np.testing.assert_allclose(np.asarray(model.var_), matrix.var(axis=0))
    assert mlrs.RidgeCV().fit(form(columns), Y).best_score_ == pytest.approx(mlrs.RidgeCV().fit(matrix, Y).best_score_)


def test_a_dataframe_of_floats_is_read_in_place() -> None:
    table = pd.DataFrame(X, columns=list("abc"))
    model = mlrs.Ridge()
    assert np.shares_memory(model._fit(table, Y, None)[0].rows, table.to_numpy())
    assert np.shares_memory(model._rows(table), table.to_numpy())


@pytest.mark.parametrize("fill", [None, "none", "a, b"])
def test_categories_are_imputed_as_scikit_learn_does(fill: str | None) -> None:
    table = pd.DataFrame({"word": ["b", np.nan, "a", "b"]}, dtype=object)
    twin: Any = mlrs.SimpleImputer
    for strategy in ("constant", "most_frequent"):
        ours, theirs = (kind(strategy=strategy, fill_value=fill).fit(table) for kind in (twin, twin._original))
        np.testing.assert_array_equal(ours.statistics_, theirs.statistics_)
        np.testing.assert_array_equal(ours.transform(table), theirs.transform(table))
