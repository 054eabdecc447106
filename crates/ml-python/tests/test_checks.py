"""scikit-learn's own checks of every class, and its tools that take an estimator."""

import pickle
from pathlib import Path
from typing import Any

import joblib
import mlrs
import numpy as np
import pytest
from classes import NAMES, instance
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

WEIGHTS = ("check_sample_weight_equivalence_on_dense_data", "check_sample_weight_equivalence_on_sparse_data")
# The classes for which a weight of k differs from k copies of a row, by reason.
UNLIKE_REPEATS = {
    "rows are drawn or shuffled at random, whatever their weights": (
        "Auto RandomForest Bagging MLP TabularNet SymmetricBoosting Experts KMeans"
    ),
    "folds are of rows, whatever their weights": "Threshold Stacking CalibratedClassifierCV TargetEncoder",
    "leaf sizes count rows": "HistGradientBoosting",
    "the solver stops at a tolerance that is looser than the check's": "SVC SVR OneClassSVM LinearSVC",
}
OTHER_FAILURES = {
    "KNeighborsClassifier": {"check_classifiers_train": "a tied vote goes to the nearest row's class, not the first"},
    "ThresholdClassifier": {"check_classifiers_train": "the class follows the threshold, not the larger probability"},
    "AdaBoostRegressor": dict.fromkeys(WEIGHTS, "rows are drawn at random, as in scikit-learn's"),
    "Perceptron": {"check_class_weight_classifiers": "it lacks `class_weight`"},
    "RandomGuessClassifier": dict.fromkeys(
        ("check_classifiers_train", "check_methods_sample_order_invariance", "check_methods_subset_invariance"),
        "it guesses at random",
    ),
}


def expected_failures(name: str) -> dict[str, str]:
    failures = dict(OTHER_FAILURES.get(name, {}))
    for reason, stems in UNLIKE_REPEATS.items():
        if name.removesuffix("Classifier").removesuffix("Regressor") in stems.split():
            failures |= dict.fromkeys(WEIGHTS, reason)
    return failures


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", NAMES)
def test_check_estimator(name: str) -> None:
    expected = expected_failures(name)
    assert len(expected) <= 3
    results = estimator_checks.check_estimator(instance(name), expected_failed_checks=expected, on_fail=None)
    assert not {own["check_name"]: own["exception"] for own in results if own["status"] == "failed"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["StandardScaler", "PCA", "SimpleImputer", "PolynomialFeatures", "KMeans", "Clip"])
def test_set_output(name: str) -> None:
    estimator_checks.check_set_output_transform(name, instance(name))
    estimator_checks.check_set_output_transform_pandas(name, instance(name))
    estimator_checks.check_set_output_transform_polars(name, instance(name))


def test_a_pipeline_is_searched_in_two_processes_and_stored(tmp_path: Path) -> None:
    x, y = load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(mlrs.StandardScaler(), mlrs.SVC()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"svc__C": [1e-4, 1.0], "svc__gamma": [1e3, 0.1]}, n_jobs=2).fit(x, y)
    assert search.best_params_["svc__gamma"] == 0.1
    assert cross_val_score(clone(search.best_estimator_), x, y).mean() == search.best_score_ > 0.9
    assert list(search.best_estimator_[-1].feature_names_in_) == list(x)
    joblib.dump(search, tmp_path / "search.joblib")
    copies: list[Any] = [joblib.load(tmp_path / "search.joblib"), pickle.loads(pickle.dumps(search))]
    for copy in copies:
        np.testing.assert_array_equal(copy.decision_function(x), search.decision_function(x))


def test_members_take_nested_parameters_and_pipelines() -> None:
    member = make_pipeline(mlrs.StandardScaler(), mlrs.LogisticRegression())
    voting = mlrs.VotingClassifier([("a", member), ("b", mlrs.GaussianNB())]).set_params(a__logisticregression__C=7)
    assert "standardize:center=true,scale=true+logistic:c=7," in voting.to_spec()
    assert voting.fit(*load_iris(return_X_y=True)).score(*load_iris(return_X_y=True)) > 0.9
