"""Threads, signals, forks and memory."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import mlrs
import numpy as np
import pytest
from mlrs import _native, _resources
from mlrs._data import Sparse
from mlrs._tables import Column, Columns

X = np.random.default_rng(0).normal(size=(2000, 10))
Y = X[:, 0] + X[:, 1] ** 2


@pytest.fixture
def interruptible() -> Iterator[None]:
    """A shell starts a background job with SIGINT ignored, and Python then installs no handler."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
def test_a_fit_releases_the_gil_and_ctrl_c_ends_it() -> None:
    """The fit would take hours, and the thread that sends the signal needs the GIL."""
    endless = mlrs.MLPRegressor(max_iter=10**8, tol=0, n_iter_no_change=10**8)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        endless.fit(X, Y)
    assert not hasattr(endless, "n_features_in_")
    assert mlrs.Ridge().fit(X, Y).score(X, Y) > 0


def forest_answers() -> Any:
    model = mlrs.RandomForestRegressor(4, random_state=0).fit(X, Y)
    return np.append(model.predict(X), model.predict(X[:1]))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_child_does_not_hang() -> None:
    expected = forest_answers()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(forest_answers).get(timeout=120), expected)


def test_threads_do_not_change_the_model() -> None:
    one, two = (mlrs.RandomForestRegressor(4, random_state=0, n_jobs=count).fit(X, Y) for count in (1, 2))
    np.testing.assert_array_equal(one.predict(X), two.predict(X))


def test_a_fit_too_large_for_memory_is_refused(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_resources, "USABLE_FRACTION", 1e-6)
    if _resources.memory_limit() is None:
        pytest.skip("the system does not tell its free memory")
    with pytest.raises(MemoryError, match="memory limit"):
        mlrs.KernelRidge().fit(X, Y)


def test_the_native_module_checks_its_arguments() -> None:
    model = mlrs.Ridge().fit(X, Y)._model.native
    with pytest.raises(TypeError):
        _native.answer("no model", 0, "predict", X, 0)  # type: ignore[arg-type]
    offsets = np.array([0, 9], np.uintp)
    for rows in (X[0], X[:, ::2], X[:, :0], Sparse(offsets, np.zeros(1, np.uint32), np.ones(1), 10)):
        with pytest.raises(ValueError):
            _native.answer(model, 0, "predict", rows, 0)


def test_a_panic_is_an_ordinary_exception() -> None:
    # Arrow panics at a dictionary whose keys are no integers.
    table = Columns(1, [Column("a", "Dictionary(Utf8, Utf8)", None)])
    with pytest.raises(RuntimeError, match="a bug in mlrs"):
        _native.answer(mlrs.Ridge().fit(X, Y)._model.native, 0, "predict", table, 0)


def test_threads_share_a_model_and_an_array() -> None:
    model = mlrs.KNeighborsRegressor().fit(X, Y)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(model.predict, [X, X[:1]] * 4))
    for found in answers:
        np.testing.assert_array_equal(found, answers[0][: len(found)])
