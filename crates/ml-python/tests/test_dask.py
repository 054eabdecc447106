"""mlrs.dask on a scheduler and three worker processes, on loopback."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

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
import psutil
import pytest
from awkward_partitions import NEW, ROWS, spread, table
from mlrs.dask import _samples
from mlrs.dask._engine import DaskEngine
from mlrs.dask._worker import COSTLY_SHARE, ROWS_SHARE
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_validate

FEATURES = ["a", "b", "colour"]


@pytest.fixture(scope="module")
def client() -> Iterator[Any]:
    settings = {"n_workers": 3, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    # Workers that are killed then restart without their imports, which take seconds.
    with dask.config.set({"distributed.worker.multiprocessing-method": "forkserver"}):
        distributed.utils.get_mp_context().set_forkserver_preload(["mlrs.dask"])
        with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as own:
            yield own


EXACT = [
    (mlrs.SpecRegressor("ridge"), "value"),
    (mlrs.SpecClassifier("naive-bayes"), "class"),
    (mlrs.SpecTransformer("pca:components=2"), None),
    (mlrs.SpecClassifier("logistic"), "class"),
    (mlrs.SpecRegressor("glm:family=poisson"), "count"),
    (mlrs.SpecClassifier("gradient-boosting:rounds=3,max_leaves=8"), "class"),
    (mlrs.SpecClassifier("forest:trees=10"), "class"),
]
CLOSE = [
    (mlrs.SpecClusterer("kmeans:clusters=3,max_iter=10"), None),
    (mlrs.SpecClusterer("gmm:max_iter=10"), None),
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


def test_the_partitions_are_awkward() -> None:
    parts = [part.compute(scheduler="sync") for part in spread(ROWS).to_delayed()]
    assert [part["class"].nunique() for part in parts] == [1, 0, 2, 2, 1]
    assert [part["colour"].nunique() for part in parts] == [2, 0, 3, 3, 0]


def test_a_mixture_scores_as_in_one_process(client: Any) -> None:
    mixture = mlrs.GaussianMixture(3, random_state=0)
    fitted = mlrs.dask.fit(mixture, spread(ROWS[["a", "value"]]))
    expected = clone(mixture).fit(ROWS[["a", "value"]]).score_samples(NEW[["a", "value"]])
    assert fitted.score(NEW[["a", "value"]]) > expected.mean() - expected.std() / np.sqrt(len(NEW))


def test_a_forest_past_its_memory_says_so_and_scores_as_in_one_process(client: Any, monkeypatch: Any) -> None:
    monkeypatch.setattr(_samples, "_most_rows", lambda *_: 600)
    forest = mlrs.SpecClassifier("forest:trees=30,min_samples_leaf=10")
    with pytest.warns(mlrs.NoteWarning, match="each tree is grown on 20% of the rows"):
        fitted = mlrs.dask.fit(forest, spread(ROWS[columns_for("class")]), "class")
    expected = clone(forest).fit(ROWS[FEATURES], ROWS["class"])
    # The standard error of either accuracy is 0.008.
    assert fitted.score(NEW[FEATURES], NEW["class"]) > expected.score(NEW[FEATURES], NEW["class"]) - 0.016


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (mlrs.LinearRegression(), "value"),
        (mlrs.Ridge(alpha=3.0), "value"),
        (mlrs.PoissonRegressor(alpha=0), "count"),
        (mlrs.PoissonRegressor(alpha=0.5), "count"),
        (mlrs.LogisticRegression(), "class"),
        (mlrs.GaussianNB(var_smoothing=0.1), "count"),
        (mlrs.PCA(1), None),
        (mlrs.RandomForestRegressor(4, min_samples_leaf=0.01, random_state=0), "value"),
        (mlrs.HistGradientBoostingClassifier(max_iter=2, categorical_features=[1], random_state=0), "class"),
    ],
    ids=lambda own: type(own).__name__,
)
def test_twins_of_scikit_learn_keep_their_parameters(client: Any, estimator: Any, target: str | None) -> None:
    x = ROWS[["a"]].assign(level=(6 + 2 * ROWS["value"]).round().clip(0, 12).astype(int), flag=ROWS["b"] > 0)
    fitted = mlrs.dask.fit(estimator, spread(x if target is None else x.join(ROWS[target])), target)
    expected = clone(estimator).fit(x, ROWS.get(target))
    method = "transform" if target is None else "predict_proba" if hasattr(fitted, "classes_") else "predict"
    np.testing.assert_allclose(getattr(fitted, method)(x), getattr(expected, method)(x), rtol=0, atol=1e-8)
    np.testing.assert_array_equal(getattr(fitted, "classes_", 0), getattr(expected, "classes_", 0))


@pytest.mark.parametrize("labels", [("2", "10"), (0.0, 1.0), (False, True)], ids=str)
def test_labels_keep_their_type_and_a_partition_may_lack_a_column(client: Any, labels: tuple[Any, Any]) -> None:
    x = ROWS[["a", "value"]].assign(value=ROWS["value"].mask(ROWS.index < 400))
    y = pd.Series(np.where(ROWS["count"] > 1, *labels), name="y")
    fitted = mlrs.dask.fit(mlrs.SpecClassifier("logistic"), spread(x.assign(y=y)), "y")
    expected = mlrs.SpecClassifier("logistic").fit(x, y)
    np.testing.assert_array_equal(fitted.classes_, expected.classes_, strict=True)
    np.testing.assert_allclose(fitted.predict_proba(x), expected.predict_proba(x), rtol=0, atol=1e-8)


def test_kmeans_finds_the_centres_of_one_process(client: Any) -> None:
    x = ROWS[["a"]].assign(place=20.0 * pd.factorize(ROWS["class"])[0])
    kmeans = mlrs.KMeans(3, random_state=0)
    centres = [own.cluster_centers_ for own in (mlrs.dask.fit(kmeans, spread(x)), clone(kmeans).fit(x))]
    found, expected = (own[own[:, 1].argsort()] for own in centres)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-8)


def test_kmeans_takes_the_same_steps_from_given_centres(client: Any) -> None:
    x = ROWS[["a", "value"]]
    kmeans = mlrs.KMeans(3, init=x[:3], tol=0.01)
    found, expected = mlrs.dask.fit(kmeans, spread(x)), clone(kmeans).fit(x)
    np.testing.assert_allclose(found.cluster_centers_, expected.cluster_centers_, rtol=0, atol=1e-8)


def test_boosting_stops_early_by_default_above_10_000_rows(client: Any) -> None:
    rows = table(10_001, 2)[["a", "b", "value"]]
    boosting = mlrs.HistGradientBoostingRegressor(learning_rate=0.7, max_leaf_nodes=8, random_state=0)
    fitted = mlrs.dask.fit(boosting, spread(rows), "value")
    expected = clone(boosting).fit(rows[["a", "b"]], rows["value"])
    assert fitted.n_iter_ == expected.n_iter_ < 100
    np.testing.assert_allclose(fitted.predict(NEW[["a", "b"]]), expected.predict(NEW[["a", "b"]]), rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    "estimator",
    [mlrs.SpecRegressor("ridge"), mlrs.SpecRegressor("glm:family=poisson", exposure="weight", categorical=["size"])],
    ids=lambda own: own.spec,
)
def test_identifiers_dates_and_exposures_are_read_as_in_one_process(client: Any, estimator: Any) -> None:
    x = ROWS[["a", "weight"]].assign(
        order_id=ROWS.index,
        receipt=[f"r{k}" for k in ROWS.index],
        day=pd.date_range("2020-01-01", periods=len(ROWS)),
        size=8 + ROWS.index // 700,
    )
    y = ROWS["count"] + (x["day"].dt.day_of_week > 4)
    with pytest.warns(mlrs.NoteWarning, match="left out column `(order_id|receipt)`"):
        fitted = mlrs.dask.fit(estimator, spread(x.assign(y=y)), "y")
    with pytest.warns(mlrs.NoteWarning):
        expected = clone(estimator).fit(x, y.rename("y"))
    np.testing.assert_allclose(fitted.predict(x), expected.predict(x), rtol=0, atol=1e-8)
    assert fitted._model.outline["input"] == expected._model.outline["input"]
    assert list(fitted.feature_names_in_) == list(x.columns)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("estimator", "target"), EXACT + CLOSE, ids=lambda own: getattr(own, "spec", ""))
def test_killing_a_worker_changes_no_byte(client: Any, estimator: Any, target: str | None, monkeypatch: Any) -> None:
    frame = spread(ROWS[columns_for(target)])
    requests: list[bytes] = []
    fatal_round = None
    deaths = []
    ask_held = DaskEngine.ask_held

    def die_when_asked(dask_worker: Any) -> int:
        dask_worker.handlers["mlrs_answer"] = lambda **_: os.kill(os.getpid(), signal.SIGKILL)
        return os.getpid()

    def watched(engine: DaskEngine, request: bytes) -> list[bytes | None]:
        requests.append(request)
        if len(requests) - 1 != fatal_round:
            return ask_held(engine, request)
        home = engine._homes[0]
        process = psutil.Process(client.run(die_when_asked, workers=[home])[home])
        replies = ask_held(engine, request)
        deaths.append((replies[0], not psutil.wait_procs([process], timeout=30)[1]))
        return replies

    monkeypatch.setattr(DaskEngine, "ask_held", watched)
    expected = mlrs.dask.fit(estimator, frame, target)
    # The learner's own rounds start with the last request that names it. The worker dies while it has the middle one.
    name = estimator.spec.split(":")[0].encode()
    fatal_round = (max(k for k, request in enumerate(requests) if name in request) + len(requests)) // 2
    requests.clear()
    fitted = mlrs.dask.fit(estimator, frame, target)
    assert deaths == [(None, True)]
    assert fitted._model.to_bytes() == expected._model.to_bytes()
    client.wait_for_workers(3)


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


def test_a_client_that_reaches_only_the_scheduler_asks_through_it(client: Any, monkeypatch: Any) -> None:
    def unreachable(address: str) -> None:
        raise OSError(f"Timed out trying to connect to {address}")

    frame = spread(ROWS[columns_for("value")])
    ridge = mlrs.SpecRegressor("ridge")
    expected = mlrs.dask.fit(ridge, frame, "value")
    monkeypatch.setattr(client, "rpc", unreachable)
    traffic = mlrs.dask.Traffic()
    assert mlrs.dask.fit(ridge, frame, "value", traffic=traffic)._model.to_bytes() == expected._model.to_bytes()
    # Only the partitions of the first worker that it tried are read again, and only once.
    assert 5 < traffic.reads <= 2 * 5 < 5 * traffic.rounds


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


SCRIPT = """
import resource, sys
# Dask takes this for the memory that there is.
resource.setrlimit(resource.RLIMIT_RSS, (int(sys.argv[2]),) * 2)
import mlrs.dask
model = mlrs.dask.fit(mlrs.LinearRegression(), sys.argv[1], "value")
print(model.coef_[0], 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells the peak memory of a process")
def test_a_script_with_no_client_and_no_main_guard_fits_a_folder_larger_than_memory(tmp_path: Path) -> None:
    limit = 600_000_000
    rows = pd.DataFrame(np.random.default_rng(0).random((200_000, 4)), columns=["a", "b", "c", "value"])
    first = tmp_path / "0.parquet"
    rows.to_parquet(first, compression=None, use_dictionary=False)
    for part in range(1, limit // first.stat().st_size + 10):
        (tmp_path / f"{part}.parquet").hardlink_to(first)
    script = tmp_path.with_suffix(".py")
    script.write_text(SCRIPT)
    command = [sys.executable, str(script), str(tmp_path), str(limit)]
    slope, peak = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    expected = mlrs.LinearRegression().fit(rows[["a", "b", "c"]], rows["value"])
    assert float(slope) == pytest.approx(expected.coef_[0], abs=1e-10)
    assert int(peak) < limit
