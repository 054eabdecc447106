"""mlrs.dask on a scheduler and three worker processes, on loopback."""

import importlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import distributed
import mlrs
import mlrs.dask
import numpy as np
import pandas as pd
import pytest
from mlrs.dask._engine import DaskEngine
from mlrs.dask._worker import COSTLY_SHARE, ROWS_SHARE
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_validate

FEATURES = ["a", "b", "colour"]


@pytest.fixture(scope="module")
def client() -> Iterator[Any]:
    settings = {"n_workers": 3, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as own:
        yield own


def table(n_rows: int, seed: int) -> pd.DataFrame:
    """Sorted, so that partitions lack classes and categories."""
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, n_rows))
    shade = rng.integers(4, size=n_rows)
    value = 2 * a - b + shade / 2 + noise
    columns = {
        "a": a,
        "b": np.where(rng.random(n_rows) < 0.1, np.nan, b),
        "colour": np.array(["red", "green", "blue", None])[shade],
        "value": value,
        "count": rng.poisson(np.exp(value / 4)),
        "class": np.array(["low", "middle", "top"])[np.digitize(value, [0, 2])],
        "weight": rng.choice([0.5, 1, 2], n_rows),
    }
    return pd.DataFrame(columns).sort_values(["class", "colour"], ignore_index=True)


def spread(rows: pd.DataFrame) -> Any:
    """Five partitions, of which the second is empty."""
    cuts = [0, len(rows) // 10, len(rows) // 10, len(rows) // 2, len(rows) - 50, len(rows)]
    parts = [dask.delayed(rows.iloc[first:end]) for first, end in zip(cuts, cuts[1:], strict=False)]
    return dd.from_delayed(parts, meta=rows.iloc[:0])


ROWS = table(3000, 0)
NEW = table(3000, 1)
EXACT = [
    (mlrs.SpecRegressor("ridge"), "value"),
    (mlrs.SpecClassifier("naive-bayes"), "class"),
    (mlrs.SpecTransformer("pca:components=2"), None),
    (mlrs.SpecClassifier("logistic"), "class"),
    (mlrs.SpecRegressor("glm:family=poisson"), "count"),
    (mlrs.SpecClassifier("gradient-boosting:rounds=3,max_leaves=8"), "class"),
]
CLOSE = [
    (mlrs.SpecClusterer("kmeans:clusters=3,max_iter=10"), None),
    (mlrs.SpecClusterer("gmm:max_iter=10"), None),
    (mlrs.SpecClassifier("forest:trees=30,min_samples_leaf=10"), "class"),
]


def columns_for(target: str | None) -> list[str]:
    return FEATURES if target is None else [*FEATURES, target]


def answers(estimator: Any) -> Any:
    method = next(name for name in ("predict_proba", "predict", "transform") if hasattr(estimator, name))
    return getattr(estimator, method)(NEW[FEATURES])


@pytest.mark.parametrize(("estimator", "target"), EXACT, ids=lambda own: getattr(own, "spec", ""))
def test_the_model_is_that_of_one_process(client: Any, estimator: Any, target: str | None, tmp_path: Path) -> None:
    fitted = mlrs.dask.fit(estimator, spread(ROWS[[*columns_for(target), "weight"]]), target, weight="weight")
    fitted.save(tmp_path / "model.ml")
    expected = clone(estimator).fit(ROWS[FEATURES], ROWS.get(target), sample_weight=ROWS["weight"])
    np.testing.assert_allclose(answers(mlrs.load(tmp_path / "model.ml")), answers(expected), rtol=0, atol=1e-8)


def test_a_forest_on_sorted_rows_scores_as_in_one_process(client: Any) -> None:
    forest = CLOSE[-1][0]
    fitted = mlrs.dask.fit(forest, spread(ROWS[columns_for("class")]), "class")
    expected = clone(forest).fit(ROWS[FEATURES], ROWS["class"])
    # The standard error of either accuracy is 0.008.
    assert fitted.score(NEW[FEATURES], NEW["class"]) > expected.score(NEW[FEATURES], NEW["class"]) - 0.016


@pytest.mark.parametrize(
    "estimator",
    [mlrs.LinearRegression(), mlrs.Ridge(alpha=3.0), mlrs.HistGradientBoostingRegressor(max_iter=3)],
    ids=lambda own: type(own).__name__,
)
def test_twins_of_scikit_learn_keep_their_parameters(client: Any, estimator: Any) -> None:
    fitted = mlrs.dask.fit(estimator, spread(ROWS[["a", "count", "value"]]), "value")
    expected = clone(estimator).fit(ROWS[["a", "count"]], ROWS["value"])
    np.testing.assert_allclose(fitted.predict(NEW[["a", "count"]]), expected.predict(NEW[["a", "count"]]), atol=1e-8)


@pytest.mark.parametrize(("estimator", "target"), EXACT + CLOSE, ids=lambda own: getattr(own, "spec", ""))
def test_killing_a_worker_changes_no_byte(client: Any, estimator: Any, target: str | None, monkeypatch: Any) -> None:
    frame = spread(ROWS[columns_for(target)])
    calm = mlrs.dask.Traffic()
    expected = mlrs.dask.fit(estimator, frame, target, traffic=calm)
    assert calm.reads == 5 + 2 * estimator.spec.startswith("forest")
    troubled = mlrs.dask.Traffic()
    ask_held = DaskEngine.ask_held

    def killing(engine: DaskEngine, request: bytes) -> list[bytes | None]:
        # The last round but one is in the learner's own fit, or just before its only pass.
        if troubled.rounds == calm.rounds - (1 if estimator.spec.startswith(("forest", "ridge")) else 2):
            os.kill(client.run(os.getpid)[engine._homes[0]], signal.SIGKILL)
        return ask_held(engine, request)

    monkeypatch.setattr(DaskEngine, "ask_held", killing)
    fitted = mlrs.dask.fit(estimator, frame, target, traffic=troubled)
    assert troubled.reads > calm.reads
    assert fitted._model.to_bytes() == expected._model.to_bytes()
    client.wait_for_workers(2)


def test_workers_without_room_read_again_but_cannot_boost(client: Any) -> None:
    def set_shares(rows: float, costly: float) -> None:
        worker = importlib.import_module("mlrs.dask._worker")
        vars(worker).update(ROWS_SHARE=rows, COSTLY_SHARE=costly)

    frame = spread(ROWS[columns_for("value")])
    ridge = mlrs.SpecRegressor("ridge")
    expected = mlrs.dask.fit(ridge, frame, "value")
    client.run(set_shares, 0, 0)
    try:
        traffic = mlrs.dask.Traffic()
        assert mlrs.dask.fit(ridge, frame, "value", traffic=traffic)._model.to_bytes() == expected._model.to_bytes()
        assert traffic.reads == 5 * traffic.rounds
        with pytest.raises(MemoryError, match="no worker has room"):
            mlrs.dask.fit(mlrs.SpecRegressor("gradient-boosting"), frame, "value")
    finally:
        client.run(set_shares, ROWS_SHARE, COSTLY_SHARE)


def test_a_bad_cell_is_named_and_the_cluster_stays_usable(client: Any) -> None:
    bad = ROWS[columns_for("value")].copy()
    bad.loc[1506, "b"] = np.inf
    ridge = mlrs.SpecRegressor("ridge")
    with pytest.raises(ValueError, match="partition 3: row 7, column `b`"):
        mlrs.dask.fit(ridge, spread(bad), "value")
    fitted = mlrs.dask.fit(ridge, spread(ROWS[columns_for("value")]), "value")
    with pytest.raises(ValueError, match="partition 3: row 7, column `b`"):
        mlrs.dask.predict(fitted, spread(bad)).compute()
    held = client.run(lambda dask_worker: len(getattr(dask_worker, "mlrs_partitions", {})))
    assert set(held.values()) == {0}


def test_other_learners_are_refused_with_the_list(client: Any) -> None:
    with pytest.raises(ValueError, match="`knn` cannot be fitted on partitions; use one of .*ridge.*gradient-boosting"):
        mlrs.dask.fit(mlrs.SpecRegressor("knn"), spread(ROWS[columns_for("value")]), "value")


def test_any_model_predicts_lazily_by_partition(client: Any) -> None:
    model = mlrs.SpecClassifier("knn").fit(ROWS[FEATURES], ROWS["class"])
    lazy = mlrs.dask.predict(model, spread(NEW))
    assert isinstance(lazy, dd.Series) and lazy.npartitions == 5
    assert lazy.compute().to_dict() == dict(enumerate(model.predict(NEW[FEATURES])))
    probabilities = mlrs.dask.predict(model, spread(NEW), "predict_proba").compute()
    assert list(probabilities.columns) == ["low", "middle", "top"]
    np.testing.assert_array_equal(probabilities, model.predict_proba(NEW[FEATURES]))
    pca = mlrs.SpecTransformer("pca:components=2").fit(ROWS[FEATURES])
    np.testing.assert_allclose(mlrs.dask.predict(pca, spread(NEW)).compute(), pca.transform(NEW[FEATURES]), atol=1e-12)


def test_cross_validation_and_search_run_on_the_workers(client: Any) -> None:
    frame = spread(ROWS[columns_for("value")])
    knn = mlrs.SpecRegressor("knn")
    scores = mlrs.dask.cross_validate(knn, frame, "value", cv=3)["test_score"]
    np.testing.assert_array_equal(scores, cross_validate(knn, ROWS[FEATURES], ROWS["value"], cv=3)["test_score"])
    processes = mlrs.dask.cross_validate(knn, frame, "value", cv=3, scoring=lambda *_: os.getpid())["test_score"]
    assert set(processes) <= set(client.run(os.getpid).values())
    search = mlrs.dask.fit(GridSearchCV(knn, {"spec": ["baseline", "ridge"]}, cv=3), frame, "value")
    assert search.best_params_ == {"spec": "ridge"}


def test_auto_finds_the_ensemble_of_one_process(client: Any) -> None:
    auto = mlrs.AutoRegressor(members=["ridge", "gradient-boosting:rounds=30"])
    traffic = mlrs.dask.Traffic()
    fitted = mlrs.dask.fit(auto, spread(ROWS[columns_for("value")]), "value", traffic=traffic)
    assert traffic.rounds > 3
    np.testing.assert_array_equal(answers(fitted), answers(clone(auto).fit(ROWS[FEATURES], ROWS["value"])))


def test_a_script_needs_no_client_and_no_main_guard(tmp_path: Path) -> None:
    for part in range(3):
        ROWS[["a", "value"]].iloc[part::3].to_parquet(tmp_path / f"{part}.parquet")
    script = tmp_path.with_suffix(".py")
    script.write_text(
        f"import mlrs.dask\nprint(mlrs.dask.fit(mlrs.LinearRegression(), {str(tmp_path)!r}, 'value').coef_[0])"
    )
    printed = subprocess.run([sys.executable, script], check=True, capture_output=True, text=True).stdout
    assert float(printed) == pytest.approx(np.polyfit(ROWS["a"], ROWS["value"], 1)[0], abs=1e-10)
