"""The twins against their originals, with the same parameters."""

import inspect
from pathlib import Path
from typing import Any

import mlrs
import numpy as np
import pytest
from classes import instance
from mlrs import _stubs
from mlrs._registry import ENTRIES
from mlrs._twins import TWINS
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning

X, CLASSES = load_iris(return_X_y=True)
X = X + np.random.default_rng(0).uniform(0, 0.05, X.shape)
VALUES = X[:, 0] * X[:, 3] + np.random.default_rng(1).uniform(0, 1, 150)
TIGHT = {"tol": 1e-10, "max_iter": 10_000}
LINEAR = "predict coef_ intercept_"
CODES = np.array([[2, 0], [10, 1], [1, 1], [10, 0]])
SCALED = (X - X.mean(axis=0)) / X.std(axis=0)
GAPS = np.where(np.arange(600).reshape(150, 4) % 7 == 0, np.nan, X)

CASES: list[tuple[str, dict[str, Any], Any, Any, str]] = [
    ("LinearRegression", {}, X, np.c_[VALUES, -VALUES], f"{LINEAR} rank_"),
    ("LinearRegression", {}, X, VALUES[:, None], LINEAR),
    ("Ridge", {"alpha": 3, "fit_intercept": False}, X, VALUES, LINEAR),
    ("Ridge", {}, X, VALUES[:, None], "predict coef_"),
    ("Lasso", TIGHT | {"alpha": 0.1}, X, VALUES, LINEAR),
    ("ElasticNet", TIGHT, X, VALUES, LINEAR),
    ("BayesianRidge", {}, X, VALUES, LINEAR),
    ("PoissonRegressor", TIGHT, SCALED, VALUES, LINEAR),
    ("GammaRegressor", TIGHT, SCALED, VALUES, LINEAR),
    ("TweedieRegressor", TIGHT | {"power": 1.5}, SCALED, VALUES, LINEAR),
    ("LogisticRegression", TIGHT, X, CLASSES, f"{LINEAR} predict_proba decision_function"),
    ("LogisticRegression", TIGHT | {"class_weight": {0: 3, 1: 1}}, X, CLASSES % 2, f"{LINEAR} decision_function"),
    ("SVC", {"tol": 1e-8}, X, CLASSES, "predict decision_function intercept_"),
    ("SVC", {"tol": 1e-8, "decision_function_shape": "ovo", "kernel": "linear"}, X, CLASSES, "decision_function coef_"),
    ("SVC", {"tol": 1e-8, "kernel": "linear"}, X[50:], CLASSES[50:], f"{LINEAR} support_ support_vectors_ dual_coef_"),
    ("SVR", {"tol": 1e-8}, X, VALUES, "predict support_ dual_coef_ intercept_"),
    ("OneClassSVM", {"tol": 1e-8}, X, None, "decision_function score_samples offset_"),
    ("KernelRidge", {"kernel": "poly"}, X, VALUES, "predict dual_coef_"),
    ("KNeighborsClassifier", {"weights": "distance", "p": 1}, X, CLASSES, "predict_proba kneighbors"),
    ("KNeighborsRegressor", {}, X, VALUES, "predict"),
    ("DecisionTreeRegressor", {"max_depth": 3, "min_samples_leaf": 0.05}, X[:, :3], VALUES, "predict"),
    ("DecisionTreeRegressor", {"min_samples_leaf": 15}, X[:, :2], VALUES, "feature_importances_"),
    ("GaussianNB", {}, X, CLASSES, "predict_proba theta_ var_ class_prior_ class_count_"),
    ("MultinomialNB", {}, X, CLASSES, "predict_proba feature_log_prob_ class_log_prior_"),
    ("BernoulliNB", {"binarize": 3}, X, CLASSES, "predict_proba feature_log_prob_"),
    ("CategoricalNB", {}, CODES % 2, [0, 1, 1, 0], "predict_proba"),
    ("LinearDiscriminantAnalysis", {}, X, CLASSES, "predict means_ priors_ explained_variance_ratio_"),
    ("QuadraticDiscriminantAnalysis", {}, X, CLASSES, "predict means_"),
    ("GaussianMixture", {"covariance_type": "diag"}, X, None, "means_ covariances_ score_samples bic"),
    ("KMeans", {"n_clusters": 1}, X, None, "cluster_centers_ inertia_ labels_ transform score"),
    ("PCA", {"n_components": 0.95}, X, None, "transform components_ explained_variance_ singular_values_ mean_"),
    ("StandardScaler", {}, GAPS, None, "transform inverse_transform mean_ scale_"),
    ("MinMaxScaler", {"feature_range": (-1, 2)}, X, None, "transform scale_ min_ data_max_"),
    ("RobustScaler", {}, X, None, "transform center_ scale_"),
    ("SimpleImputer", {"add_indicator": True}, GAPS, None, "transform statistics_"),
    ("PolynomialFeatures", {"degree": 3}, X, None, "transform"),
    ("VarianceThreshold", {"threshold": 0.5}, X, None, "transform variances_"),
    ("OneHotEncoder", {"drop": "first"}, CODES % 7, None, "transform"),
    ("OneHotEncoder", {}, np.array([["b", "x"], ["a", "y"]]), None, "transform"),
    ("OrdinalEncoder", {}, CODES, None, "transform"),
    ("TargetEncoder", {"smooth": 2.0}, X.astype(int), VALUES, "transform"),
    ("DummyRegressor", {}, X, VALUES, "predict"),
]


@pytest.mark.parametrize(("name", "parameters", "x", "y", "members"), CASES, ids=[case[0] for case in CASES])
def test_the_same_parameters_give_the_same_model(
    name: str, parameters: dict[str, Any], x: Any, y: Any, members: str
) -> None:
    twin = getattr(mlrs, name)
    models = [kind(**parameters).fit(x, y) for kind in (twin, twin._original)]
    for member in members.split():
        found = [getattr(model, member) for model in models]
        found = [own(x) if callable(own) else own for own in found]
        ours, theirs = (own.toarray() if sparse.issparse(own) else own for own in found)
        assert np.shape(ours) == np.shape(theirs), member
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3, err_msg=member)
    if hasattr(models[1], "get_feature_names_out"):
        assert list(models[0].get_feature_names_out()) == list(models[1].get_feature_names_out())


@pytest.mark.parametrize("name", TWINS)
def test_every_rule_is_for_a_parameter_and_a_setting(name: str) -> None:
    twin = getattr(mlrs, name)
    assert str(inspect.signature(twin)) == str(inspect.signature(twin._original))
    assert set(TWINS[name].rules) <= set(twin._defaults)
    assert {rule.key for rule in twin._rules.values()} <= {None, *ENTRIES[twin._entry].settings}
    assert getattr(getattr(mlrs, TWINS[name].module), name) is twin


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("Ridge", {"positive": True}, "does not support positive=True"),
        ("MLPClassifier", {"warm_start": True}, "does not support warm_start=True"),
        ("LogisticRegression", {"solver": "liblinear"}, "that one takes two classes"),
        ("MLPClassifier", {"solver": "newton"}, "'solver' parameter"),
        ("GaussianMixture", {"means_init": X[:2]}, "`means_init`"),
        ("GaussianMixture", {"precisions_init": np.zeros((1, 4, 4))}, "positive definite"),
        ("KMeans", {"init": X[:7]}, "7 centres, but `n_clusters` is 8"),
        ("KMeans", {"init": X[:8, :1]}, "`init`.*8 × 1"),
        ("KMeans", {"init": lambda *_: X[:8]}, "does not support init="),
        ("SVC", {"C": -1}, "'C' parameter"),
        ("KNeighborsClassifier", {"n_neighbors": 999}, "n_neighbors"),
        ("SpecClassifier", {"spec": "forrest"}, "did you mean `forest`"),
        ("SpecClassifier", {"spec": "pca"}, "SpecTransformer"),
        ("SpecClassifier", {"group": "shop"}, "must be a table"),
    ],
)
def test_what_cannot_be_honoured_is_refused(name: str, parameters: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        getattr(mlrs, name)(**parameters).fit(X, CLASSES)


@pytest.mark.parametrize("y", [CLASSES, CLASSES // 2])
def test_discriminant_directions_agree_up_to_sign(y: Any) -> None:
    twin: Any = mlrs.LinearDiscriminantAnalysis
    ours, theirs = (kind().fit(X, y).transform(X) for kind in (twin, twin._original))
    np.testing.assert_allclose(np.abs(ours), np.abs(theirs), rtol=1e-6)


@pytest.mark.parametrize("name", ["SVC", "OneClassSVM", "KMeans"])
def test_one_row_is_answered_as_among_many(name: str) -> None:
    model = getattr(mlrs, name)().fit(X, CLASSES)
    assert [model.predict(row[None] + 0.1)[0] for row in X] == list(model.predict(X + 0.1))
    with pytest.raises(ValueError, match="NaN"):
        model.predict(np.full((1, 4), np.nan))


def test_a_fit_that_falls_short_warns() -> None:
    with pytest.warns(ConvergenceWarning):
        mlrs.LogisticRegression(max_iter=1).fit(X, CLASSES)
    with pytest.warns(ConvergenceWarning, match="^MLPClassifier was still improving.*raise `max_iter`"):
        mlrs.MLPClassifier(max_iter=1).fit(X, CLASSES)


def test_categorical_features_of_a_matrix() -> None:
    x = np.arange(120.0)[:, None] % 6
    model = mlrs.HistGradientBoostingRegressor(categorical_features=[0], max_iter=1, max_depth=1, learning_rate=1)
    np.testing.assert_allclose(model.fit(x, x[:, 0] % 2).predict(x), x[:, 0] % 2, atol=1e-6)


def test_every_entry_has_a_class() -> None:
    assert {getattr(getattr(mlrs, name), "_entry", None) for name in mlrs.__all__} >= set(ENTRIES)


def test_the_stubs_are_current() -> None:
    for name, text in _stubs.stubs().items():
        assert (Path(mlrs.__file__).parent / name).read_text("utf-8") == text, "run `cargo xtask python stubs`"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", TWINS)
def test_every_word_and_flag_is_honoured_or_refused_by_name(name: str) -> None:
    usual: Any = instance(name)
    x = X[::3].round()
    y = CLASSES[::3] if is_classifier(usual) else VALUES[::3]
    for parameter, constraints in usual._parameter_constraints.items():
        allowed = [getattr(own, "constraint", own) for own in constraints] if isinstance(constraints, list) else []
        values = {value for own in allowed for value in getattr(own, "options", [False, True] * (own == "boolean"))}
        # These need other rows or targets.
        is_tried = parameter in usual.get_params() and parameter not in ("scoring", "target_type")
        for value in values - {"precomputed"} if is_tried else ():
            try:
                model = clone(usual).set_params(**{parameter: value}).fit(x, y)
            except ValueError as error:
                assert parameter in str(error), f"{parameter}={value}"
                continue
            for method in {"predict", "predict_proba", "decision_function", "transform"} & set(dir(model)):
                assert not hasattr(model, method) or getattr(model, method)(x).shape[0] == len(x)
            # Any other error than AttributeError passes through.
            assert any([hasattr(model, own) for own in dir(type(model)) if own.endswith("_") and own[0] != "_"])
