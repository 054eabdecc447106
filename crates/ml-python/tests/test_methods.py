"""The twins' methods beyond `fit` and `predict`, and scikit-learn's modules under the name of mlrs."""

import importlib
import pickle
from pathlib import Path
from typing import Any

import mlrs
import numpy as np
import pandas as pd
import pytest
import sklearn.model_selection
import sklearn.tree
from mlrs._twins import ensemble_methods
from sklearn.pipeline import make_pipeline

X = np.random.default_rng(0).normal(size=(120, 3)).astype(np.float32).astype(np.float64)
VALUES = X[:, 0] + X[:, 1] ** 2
LABELS = np.array(["a", "b", "c"])[np.digitize(VALUES, [0, 1.5])]


def pair(name: str, **parameters: Any) -> list[Any]:
    twin = getattr(mlrs, name)
    return [twin(**parameters), twin._original(**parameters)]


def target(name: str) -> Any:
    return LABELS if name.endswith("Classifier") else VALUES


@pytest.mark.parametrize("stem", ["GradientBoosting", "HistGradientBoosting", "AdaBoost"])
@pytest.mark.parametrize("kind", ["Classifier", "Regressor"])
def test_each_stage_is_the_fit_of_so_many_rounds(stem: str, kind: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(ensemble_methods, "STAGED_NUMBERS", 2 * len(X))
    rounds = "max_iter" if stem.startswith("Hist") else "n_estimators"
    short, long = (getattr(mlrs, stem + kind)(**{rounds: n}, random_state=0).fit(X, target(kind)) for n in (3, 5))
    for method in {"predict", "predict_proba"} & {own.removeprefix("staged_") for own in dir(long) if "staged" in own}:
        stages = list(getattr(long, f"staged_{method}")(X))
        assert len(stages) == 5
        np.testing.assert_array_equal(stages[2], getattr(short, method)(X))
        np.testing.assert_array_equal(stages[4], getattr(long, method)(X))


@pytest.mark.parametrize("name", ["RandomForestClassifier", "ExtraTreesRegressor", "BaggingClassifier"])
def test_members_average_to_the_ensemble(name: str) -> None:
    model = pickle.loads(pickle.dumps(getattr(mlrs, name)(n_estimators=4, max_features=2).fit(X, target(name))))
    method = "predict_proba" if name.endswith("Classifier") else "predict"
    columns = getattr(model, "estimators_features_", [[0, 1, 2]] * 4)
    answers = [getattr(member, method)(X[:, own]) for member, own in zip(model.estimators_, columns, strict=True)]
    np.testing.assert_allclose(np.mean(answers, axis=0), getattr(model, method)(X), atol=1e-12)
    if not name.startswith("Bagging"):
        of_trees = [member.feature_importances_ for member in model.estimators_]
        np.testing.assert_allclose(np.mean(of_trees, axis=0), model.feature_importances_)


def test_named_members_are_fitted() -> None:
    members = [("a", mlrs.Ridge(3)), ("b", "drop"), ("c", make_pipeline(mlrs.StandardScaler(), mlrs.SVR()))]
    stack = mlrs.StackingRegressor(members).fit(X, VALUES)
    np.testing.assert_allclose(stack.named_estimators_.a.coef_, mlrs.Ridge(3).fit(X, VALUES).coef_)
    answers = np.transpose([member.predict(X) for member in stack.estimators_])
    np.testing.assert_allclose(stack.final_estimator_.predict(answers), stack.predict(X))


@pytest.mark.parametrize("name", ["RandomForestRegressor", "BaggingRegressor", "GradientBoostingRegressor"])
def test_a_warm_start_keeps_the_members_so_far(name: str) -> None:
    model = getattr(mlrs, name)(n_estimators=2, max_features=1, warm_start=True)

    def second() -> Any:
        return list(model.staged_predict(X))[1] if name.startswith("Grad") else model.estimators_[1].describe()

    before = model.fit(X, VALUES) and second()
    model.set_params(n_estimators=4).fit(X, VALUES)
    np.testing.assert_array_equal(second(), before)
    with pytest.raises(ValueError, match="same rows and parameters"):
        model.fit(X[1:], VALUES[1:])


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "DecisionTreeRegressor"])
def test_a_tree_is_drawn_and_pruned_as_scikit_learns(name: str) -> None:
    ours, theirs = (own.fit(X, target(name)) for own in pair(name, max_depth=2))
    assert mlrs.tree.export_text(ours, show_weights=True) == sklearn.tree.export_text(theirs, show_weights=True)
    assert "samples = 120" in mlrs.tree.export_graphviz(ours)
    np.testing.assert_array_equal(ours.tree_.apply(X.astype("f4")), ours.apply(X))
    assert (ours.decision_path(X) != ours.tree_.decision_path(X.astype("f4"))).nnz == 0
    paths = [own.cost_complexity_pruning_path(X, target(name)) for own in (ours, theirs)]
    for key in ("ccp_alphas", "impurities"):
        np.testing.assert_allclose(paths[0][key], paths[1][key], atol=1e-12)


@pytest.mark.parametrize("name", ["GaussianNB", "MultinomialNB", "BernoulliNB"])
def test_batches_add_up_to_one_fit(name: str, tmp_path: Path) -> None:
    x = np.maximum(X, 0)
    ours, theirs = pair(name)
    for rows in np.array_split(np.argsort(LABELS), 7):
        ours.partial_fit(x[rows], LABELS[rows], classes=["c", "a", "b"])
    np.testing.assert_allclose(ours.predict_joint_log_proba(x), theirs.fit(x, LABELS).predict_joint_log_proba(x))
    ours.save(tmp_path / "model")
    np.testing.assert_array_equal(mlrs.load(tmp_path / "model").predict_proba(x), ours.predict_proba(x))
    with pytest.raises(ValueError, match="initial classes"):
        ours.partial_fit(x[:1], ["d"])


TABLE = pd.DataFrame({"n": [10, 2, 1, 10, 10], "word": ["z", np.nan, "a", "z", "a"], "flag": list("ynyyn")})
NEW = pd.DataFrame({"n": [2, 7], "word": ["new", np.nan], "flag": list("yn")})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "parameters", "new"),
    [
        ("OneHotEncoder", {}, TABLE),
        ("OneHotEncoder", {"drop": "first", "dtype": int}, TABLE),
        ("OneHotEncoder", {"drop": "if_binary", "handle_unknown": "ignore"}, NEW),
        ("OneHotEncoder", {"min_frequency": 2, "handle_unknown": "infrequent_if_exist"}, NEW),
        ("OrdinalEncoder", {}, TABLE),
        (
            "OrdinalEncoder",
            {"handle_unknown": "use_encoded_value", "unknown_value": 9, "encoded_missing_value": -1},
            NEW,
        ),
        ("OrdinalEncoder", {"categories": [[1, 2, 7, 10], ["z", "new", "a", np.nan], ["y", "n"]]}, NEW),
    ],
)
def test_categories_are_encoded_as_scikit_learn_does(name: str, parameters: dict[str, Any], new: Any) -> None:
    dense = {"sparse_output": False} if name == "OneHotEncoder" else {}
    encoders = [own.set_output(transform="pandas").fit(TABLE) for own in pair(name, **parameters, **dense)]
    pd.testing.assert_frame_equal(*(own.transform(new) for own in encoders))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "old", "new"),
    [
        (mlrs.PolynomialFeatures(), X, X),
        (mlrs.SimpleImputer(), X * [1, np.nan, 1], X),
        (mlrs.OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False), TABLE, NEW),
        (
            mlrs.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=9, encoded_missing_value=-1),
            TABLE,
            NEW,
        ),
        (mlrs.OrdinalEncoder(encoded_missing_value=-1), TABLE, TABLE),
        (mlrs.DummyClassifier(strategy="most_frequent"), X, X),
        (mlrs.SVC(probability=True, C=0.05), X, X),
    ],
)
def test_a_file_holds_every_parameter(estimator: Any, old: Any, new: Any, tmp_path: Path) -> None:
    estimator.fit(old, LABELS[: len(old)]).save(tmp_path / "model")
    loaded = mlrs.load(tmp_path / "model")
    for method in ("transform",) if hasattr(estimator, "transform") else ("predict", "predict_proba"):
        np.testing.assert_array_equal(getattr(loaded, method)(new), getattr(estimator, method)(new))


def test_imports_need_only_their_first_word_changed() -> None:
    from mlrs.metrics import r2_score
    from mlrs.model_selection import GridSearchCV
    from mlrs.pipeline import Pipeline

    assert GridSearchCV is sklearn.model_selection.GridSearchCV
    assert r2_score(VALUES, Pipeline([("svr", mlrs.SVR())]).fit(X, VALUES).predict(X)) > 0.5
    with pytest.raises(ImportError, match="mlrs has no SGDClassifier; import it from sklearn.linear_model"):
        exec("from mlrs.linear_model import SGDClassifier")
    assert not hasattr(importlib.import_module("mlrs.svm"), "nothing")
