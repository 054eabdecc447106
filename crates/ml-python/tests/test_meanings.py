"""Each parameter of the deterministic twins beside scikit-learn, on badly scaled columns, with and without weights."""

import inspect
from typing import Any

import mlrs
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

pytestmark = pytest.mark.filterwarnings("ignore")

RNG = np.random.default_rng(0)
Z = RNG.normal(size=(160, 4))
# Exact in 32 bits, to which scikit-learn's trees round.
X = (Z * [0.02, 1, 30, 0.3] + [0, 2, 50, -1]).astype(np.float32).astype(np.float64)
SIGNAL = Z @ [0.6, -0.5, 0.4, 0.1] + 0.4 * RNG.normal(size=160)
VALUES = 3 * np.exp(SIGNAL / 2)
CLASSES = np.digitize(SIGNAL, [0.1, 0.9])
WEIGHTS = RNG.uniform(0.1, 1, 160) * np.array([3, 1, 0.5])[CLASSES]
COUNTS = RNG.poisson(np.exp(Z / 2)).clip(0, 2).astype(float)
GAPS = np.where(RNG.random(X.shape) < 0.1, np.nan, X.round(1))
FEW = np.round(Z * 2) * [0.5, 1, 32, 0.25]

TIGHT = {"tol": 1e-10, "max_iter": 100_000}
NEWTON: dict[str, Any] = TIGHT | {"solver": "newton-cholesky"}
ORIGIN = {"fit_intercept": False}
BY_CLASS = [{"class_weight": "balanced"}, {"class_weight": {0: 0.5, 2: 4}}]
PRIORS = [0.2, 0.1, 0.7]
KERNELS = [{"gamma": 0.01}, {"gamma": "auto"}, {"kernel": "poly", "degree": 2, "coef0": 1}, {"shrinking": False}]
GROWTH = [{"max_depth": 2}, {"max_leaf_nodes": 4}, {"min_impurity_decrease": 0.03}, {"ccp_alpha": 0.03}]
SIZES = [{"min_samples_leaf": 25}, {"min_samples_split": 70}, {"min_weight_fraction_leaf": 0.15}]
NEIGHBORS = [{"n_neighbors": 2}, {"weights": "distance"}, {"p": 3}, {"metric": "cosine"}, {"metric": "chebyshev"}]
GLM = [{"alpha": 0.01}, {"alpha": 0}, ORIGIN]
DISCRETE = [{"alpha": 0.1}, {"fit_prior": False}, {"class_prior": PRIORS}]
SHRUNK = [{"solver": "eigen", "shrinkage": 0.3}, {"solver": "eigen", "shrinkage": "auto"}, {"priors": PRIORS}]
FOLDS = KFold(3, shuffle=True, random_state=0)
# With these no two splits tie, which the packages would break differently.
HISTOGRAMS = [{"l2_regularization": 2}, {"max_leaf_nodes": 3}, {"learning_rate": 0.5}, {"min_samples_leaf": 30}]

# For each class: the rows, the parameters of every fit, and each variation on them.
CASES: dict[str, tuple[Any, dict[str, Any], list[Any]]] = {
    "LinearRegression": (X, {}, [ORIGIN]),
    "Ridge": (X, {}, [{"alpha": 30}, {"alpha": 0}, ORIGIN]),
    "RidgeCV": (X, {}, [{"alphas": np.logspace(-4, 2, 30)}, ORIGIN, {"cv": FOLDS, "scoring": "neg_max_error"}]),
    "Lasso": (X, TIGHT, [{"alpha": 0.01}, ORIGIN]),
    "LassoCV": (X, TIGHT | {"alphas": 20}, [{"cv": FOLDS}, {"eps": 1e-5}, {"alphas": [0.01, 1, 0.1]}, ORIGIN]),
    "ElasticNet": (X, TIGHT, [{"alpha": 0.01}, {"l1_ratio": 0.1}, ORIGIN]),
    "ElasticNetCV": (X, TIGHT | {"alphas": 10}, [{"l1_ratio": [0.2, 0.9]}]),
    "BayesianRidge": (X, ORIGIN, []),
    "PoissonRegressor": (X, NEWTON, GLM),
    "GammaRegressor": (X, NEWTON, GLM),
    "TweedieRegressor": (X, NEWTON, [*GLM, {"power": 1.5}, {"power": 3}, {"link": "log"}]),
    "LogisticRegression": (X, NEWTON, [{"C": 0.05}, {"C": np.inf}, ORIGIN, *BY_CLASS]),
    "LogisticRegressionCV": (X, NEWTON | {"Cs": 4, "cv": 3}, [{"scoring": "neg_log_loss"}]),
    "SVC": (X, {"tol": 1e-8}, [{"C": 10}, *KERNELS, *BY_CLASS]),
    "SVR": (X, {"tol": 1e-8}, [{"C": 10}, {"epsilon": 0.5}, *KERNELS]),
    "OneClassSVM": (X, {"tol": 1e-8}, [{"nu": 0.1}, {"gamma": 0.01}]),
    "LinearSVC": (X, TIGHT, [{"C": 0.05}, {"intercept_scaling": 10}, {"penalty": "l1"}, ORIGIN, *BY_CLASS]),
    "KernelRidge": (X, {}, [{"alpha": 5}, {"kernel": "rbf"}, {"kernel": "laplacian"}, {"kernel": "poly", "degree": 2}]),
    "KNeighborsClassifier": (X, {}, NEIGHBORS),
    "KNeighborsRegressor": (X, {}, NEIGHBORS),
    "GaussianNB": (np.c_[X, np.ones(160)], {}, [{"var_smoothing": 1e-3}, {"var_smoothing": 2}, {"priors": PRIORS}]),
    "MultinomialNB": (COUNTS, {}, DISCRETE),
    "BernoulliNB": (COUNTS, {}, [*DISCRETE, {"binarize": 1}]),
    "CategoricalNB": (COUNTS * [1, 2, 1.3, 3], {}, [*DISCRETE, {"min_categories": 4}]),
    "LinearDiscriminantAnalysis": (X, {"store_covariance": True}, [*SHRUNK, {"solver": "lsqr", "priors": PRIORS}]),
    "QuadraticDiscriminantAnalysis": (X * 10, {}, [*SHRUNK, {"reg_param": 0.2}]),
    "DecisionTreeClassifier": (X, {"max_depth": 3}, [*GROWTH, *SIZES, {"criterion": "entropy"}, *BY_CLASS]),
    "DecisionTreeRegressor": (X, {"max_depth": 3}, [*GROWTH, *SIZES, {"criterion": "absolute_error", "max_depth": 2}]),
    "RandomForestRegressor": (X, {"n_estimators": 2, "bootstrap": False, "max_depth": 3}, [*GROWTH[:3], *SIZES]),
    "AdaBoostClassifier": (X, {"n_estimators": 8}, [{"learning_rate": 0.3}]),
    "HistGradientBoostingRegressor": (FEW, {"max_iter": 8}, [*HISTOGRAMS, {"loss": "poisson"}, {"loss": "gamma"}]),
    "HistGradientBoostingClassifier": (FEW, {"max_iter": 8}, [*HISTOGRAMS, *BY_CLASS]),
    "GradientBoostingRegressor": (FEW, {"n_estimators": 8}, [{"max_depth": 1}, *SIZES[:2]]),
    "DummyClassifier": (X, {}, [{"strategy": "most_frequent"}]),
    "DummyRegressor": (X, {}, []),
    "GaussianMixture": (
        X,
        {},
        [{"reg_covar": 0.5, "covariance_type": own} for own in ("full", "tied", "diag", "spherical")],
    ),
    "KMeans": (X, {"n_clusters": 1}, []),
    "PCA": (X, {}, [{"n_components": 2}, {"n_components": 0.9999}, {"whiten": True}]),
    "StandardScaler": (GAPS, {}, [{"with_mean": False}, {"with_std": False}]),
    "MinMaxScaler": (GAPS, {}, [{"feature_range": (-2, 5)}]),
    "RobustScaler": (GAPS, {}, [{"quantile_range": (10, 90)}]),
    "SimpleImputer": (
        np.c_[X[:, 0] * np.nan, GAPS],
        {},
        [{"strategy": own} for own in ("median", "most_frequent", "constant")]
        + [{"add_indicator": True}, {"keep_empty_features": True}],
    ),
    "PolynomialFeatures": (X, {}, [{"degree": 3, "interaction_only": True}, {"include_bias": False}]),
    "VarianceThreshold": (X, {}, [{"threshold": 0.5}]),
    "TargetEncoder": (COUNTS, {}, [{"smooth": 5.0}, {"smooth": 0.0}]),
}
METHODS = ("predict_proba", "decision_function", "score_samples", "transform", "predict")
# Their scores are fixed only up to a term that all classes share.
SOFTMAX = ("LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis", "HistGradientBoostingClassifier")
ATTRIBUTES = (
    "alpha_",
    "alphas_",
    "mse_path_",
    "best_score_",
    "C_",
    "estimator_weights_",
    "mean_",
    "var_",
    "feature_count_",
    "covariance_",
    "noise_variance_",
    "n_categories_",
    "statistics_",
)


def fits() -> Any:
    for name, (_, _, variations) in CASES.items():
        takes_weights = "sample_weight" in inspect.signature(getattr(mlrs, name).fit).parameters
        for variation in [dict[str, Any](), *variations]:
            for is_weighted in (False, True)[: 1 + takes_weights]:
                words = ",".join(f"{key}={str(value)[:12]}" for key, value in variation.items())
                yield pytest.param(name, variation, is_weighted, id=f"{name}-{words}{'-weighted' * is_weighted}")


@pytest.mark.parametrize(("name", "variation", "is_weighted"), list(fits()))
def test_a_parameter_means_the_same(name: str, variation: dict[str, Any], is_weighted: bool) -> None:
    twin = getattr(mlrs, name)
    x, shared, _ = CASES[name]
    y = CLASSES if is_classifier(twin()) else VALUES
    weights = {"sample_weight": WEIGHTS} if is_weighted else {}
    if "random_state" in twin._defaults:
        # With a rare seed, LIBLINEAR misses the optimum of the L1 penalty.
        shared = shared | {"random_state": 0}
    ours, theirs = (kind(**shared | variation).fit(x, y, **weights) for kind in (twin, twin._original))
    members = [own for own in METHODS if hasattr(theirs, own)][:2]
    if name == "KNeighborsClassifier":
        # It breaks a tied vote its own way.
        members = members[:1]
    if variation.get("whiten"):
        # scikit-learn's density is then not that of the rows.
        members.remove("score_samples")
    members += [own for own in ATTRIBUTES if hasattr(theirs, own) and hasattr(ours, own)]
    for member in members:
        found = [getattr(model, member) for model in (ours, theirs)]
        found = [own(x) if callable(own) else own for own in found]
        actual, expected = (own.toarray() if sparse.issparse(own) else own for own in found)
        if expected is None:
            assert actual is None, member
            continue
        assert np.shape(actual) == np.shape(expected), member
        if member == "decision_function" and name in SOFTMAX:
            actual, expected = (own - own[:, :1] for own in (actual, expected))
        np.testing.assert_allclose(actual, np.asarray(expected, float), rtol=1e-4, atol=1e-4, err_msg=member)


@pytest.mark.parametrize("name", list(CASES))
def test_a_stream_of_rows_gives_the_same_model_as_an_array(name: str) -> None:
    twin = getattr(mlrs, name)
    x, shared, _ = CASES[name]
    y = CLASSES if is_classifier(twin()) else VALUES
    seed = {"random_state": 0} if "random_state" in twin._defaults else {}
    method = next(own for own in METHODS if hasattr(twin(), own))
    actual, expected = (getattr(twin(**shared | seed).fit(rows, y), method)(rows) for rows in (pl.DataFrame(x), x))
    np.testing.assert_allclose(actual, expected, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("variation", [{}, {"intercept_scaling": 5}, {"l1_ratio": 1}, {"class_weight": "balanced"}])
def test_liblinear_penalises_the_intercept(variation: dict[str, Any]) -> None:
    twin: Any = mlrs.LogisticRegression
    parameters = TIGHT | {"solver": "liblinear", "C": 0.3, "random_state": 0} | variation
    ours, theirs = (kind(**parameters).fit(Z + 1, CLASSES == 2) for kind in (twin, twin._original))
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)
    np.testing.assert_allclose(ours.predict_proba(Z), theirs.predict_proba(Z), atol=1e-4)


@pytest.mark.parametrize("limit", [{"min_samples_leaf": 5}, {"min_samples_split": 12}])
def test_a_forests_limits_count_distinct_rows_on_average(limit: dict[str, Any]) -> None:
    twin: Any = mlrs.RandomForestRegressor
    forests = [kind(40, random_state=0, **limit).fit(X, VALUES) for kind in (twin, twin._original)]
    ours, theirs = (np.mean([len(set(leaves)) for leaves in forest.apply(X).T]) for forest in forests)
    assert ours == pytest.approx(theirs, rel=0.1)


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize(
    ("estimator", "x", "message"),
    [
        (mlrs.SimpleImputer(), np.c_[X, X[:, 0] * np.nan], "left out `x4`"),
        (mlrs.LogisticRegression(verbose=1), X, "prints nothing"),
    ],
)
def test_what_is_left_out_warns(estimator: Any, x: Any, message: str) -> None:
    with pytest.warns(mlrs.NoteWarning, match=message):
        estimator.fit(x, CLASSES)


@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("weights", [None, [1, 2.5, 2]])
def test_a_vote_is_the_same(voting: str, weights: Any) -> None:
    members: list[Any] = [
        mlrs.GaussianNB(),
        mlrs.LogisticRegression(**NEWTON),
        mlrs.DecisionTreeClassifier(max_depth=1),
    ]
    originals = [own._original(**own.get_params()) for own in members]
    twin: Any = mlrs.VotingClassifier
    ours, theirs = (
        kind(list(zip("abc", own, strict=True)), voting=voting, weights=weights).fit(X, CLASSES, sample_weight=WEIGHTS)
        for kind, own in ((twin, members), (twin._original, originals))
    )
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize(("ensemble", "n_models"), [("auto", 3), (False, 1)])
def test_calibration_averages_the_folds_by_default(ensemble: Any, n_models: int) -> None:
    twin: Any = mlrs.CalibratedClassifierCV
    base: Any = mlrs.LinearSVC
    ours = twin(base(), cv=3, ensemble=ensemble).fit(Z, CLASSES)
    theirs = twin._original(base._original(), cv=3, ensemble=ensemble).fit(Z, CLASSES)
    assert ours.facts_.get("folds", 1) == len(theirs.calibrated_classifiers_) == n_models
    # The folds differ.
    assert np.abs(ours.predict_proba(Z) - theirs.predict_proba(Z)).mean() < 0.02


@pytest.mark.parametrize("max_iter", [1, 300])
def test_k_means_follows_the_same_path_from_given_centres(max_iter: int) -> None:
    twin: Any = mlrs.KMeans
    ours, theirs = (
        kind(5, init=X[:5], max_iter=max_iter).fit(X, sample_weight=WEIGHTS) for kind in (twin, twin._original)
    )
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, rtol=1e-10)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-10)


@pytest.mark.parametrize(
    ("form", "precisions"),
    [
        ("full", [np.eye(4) + 0.1, 2 * np.eye(4)]),
        ("tied", np.eye(4) + 0.1),
        ("diag", [[1, 2, 3, 4], [0.5] * 4]),
        ("spherical", [1, 0.5]),
    ],
)
def test_a_mixture_follows_the_same_path_from_a_given_start(form: str, precisions: Any) -> None:
    twin: Any = mlrs.GaussianMixture
    x = Z * [1, 2, 3, 0.5]
    start = {"means_init": x[:2], "weights_init": [0.3, 0.7], "precisions_init": precisions}
    ours, theirs = (kind(2, covariance_type=form, tol=0, max_iter=4, **start).fit(x) for kind in (twin, twin._original))
    for name in ("weights_", "means_", "covariances_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-8, err_msg=name)


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"drop": "first", "sparse_output": False},
        {"drop": "if_binary"},
        {"min_frequency": 2},
        {"min_frequency": 2, "drop": "first"},
        {"handle_unknown": "ignore"},
    ],
)
def test_one_hot_columns_turn_back_into_the_same_categories(parameters: dict[str, Any]) -> None:
    x = pd.DataFrame({"a": list("pqqrrs"), "b": [7, 7, 3, 3, 3, 7], "c": ["u", np.nan, "u", np.nan, "v", "v"]})
    new = x.assign(a=list("pqqrrz")) if "handle_unknown" in parameters else x
    twin: Any = mlrs.OneHotEncoder
    ours, theirs = (kind(**parameters).fit(x) for kind in (twin, twin._original))
    actual, expected = (own.inverse_transform(own.transform(new)) for own in (ours, theirs))
    assert actual.dtype == expected.dtype
    assert actual.astype(str).tolist() == expected.astype(str).tolist()
    np.testing.assert_array_equal(ours.drop_idx_, theirs.drop_idx_)
    assert repr(getattr(ours, "infrequent_categories_", None)) == repr(getattr(theirs, "infrequent_categories_", None))


def test_a_shuffled_splitter_gives_the_number_of_folds_and_the_seed() -> None:
    def encoded(cv: Any) -> Any:
        return mlrs.TargetEncoder(cv=cv).fit_transform(X[:, :1].round(), SIGNAL)

    np.testing.assert_array_equal(encoded(FOLDS), encoded(3))
    assert not np.array_equal(encoded(FOLDS), encoded(KFold(3, shuffle=True, random_state=1)))
    with pytest.raises(ValueError, match="shuffle=True"):
        encoded(KFold(3))


@pytest.mark.parametrize("base", ["GaussianNB", "MultinomialNB", "LogisticRegression"])
def test_many_classes_are_calibrated_at_least_as_well(base: str) -> None:
    x, y = load_digits(return_X_y=True)
    twin: Any = mlrs.CalibratedClassifierCV
    inner = getattr(mlrs, base)
    models = twin(inner(), cv=3), twin._original(inner._original(), cv=3)
    ours, theirs = (log_loss(y[1::2], own.fit(x[::2], y[::2]).predict_proba(x[1::2])) for own in models)
    assert ours < theirs


@pytest.mark.parametrize(
    "parameters",
    [{"strategy": "most_frequent"}, {"strategy": "constant", "fill_value": "no", "keep_empty_features": True}],
)
def test_an_imputer_keeps_the_strings_that_it_never_saw(parameters: dict[str, Any]) -> None:
    train = pd.DataFrame({"a": ["x", "x", "y", np.nan]}, dtype=object)
    new = pd.DataFrame({"a": ["z", np.nan, "w", "y"]}, dtype=object)
    if "fill_value" in parameters:
        train["empty"], new["empty"] = pd.Series([np.nan] * 4, dtype=object), new["a"]
    twin: Any = mlrs.SimpleImputer
    ours, theirs = (kind(**parameters).fit(train).transform(new) for kind in (twin, twin._original))
    assert ours.tolist() == theirs.tolist()


@pytest.mark.filterwarnings("error")
def test_unseen_categories_give_one_warning_or_none_if_they_are_expected() -> None:
    train, new = pd.DataFrame({"a": ["x", "y"] * 3}), pd.DataFrame({"a": ["z"]})
    assert mlrs.OneHotEncoder(handle_unknown="ignore").fit(train).transform(new).nnz == 0
    assert mlrs.SimpleImputer(strategy="most_frequent").fit(train).transform(new).tolist() == [["z"]]
    with pytest.warns(mlrs.NoteWarning, match="never saw") as caught:
        mlrs.OneHotEncoder(handle_unknown="warn").fit(train).transform(new)
    assert len(caught) == 1


@pytest.mark.parametrize("name", ["StandardScaler", "SimpleImputer", "Ridge", "CategoricalNB"])
def test_a_category_column_of_numbers_holds_numbers(name: str) -> None:
    last = None if name == "SimpleImputer" else 3
    x = pd.DataFrame({"a": pd.Categorical([1, 1, 10, 40, last]), "b": [0.0, 1, 2, 1, 0]})
    twin = getattr(mlrs, name)
    method = next(own for own in METHODS if hasattr(twin._original(), own))
    ours, theirs = (getattr(kind().fit(x, [0, 0, 1, 1, 0]), method)(x) for kind in (twin, twin._original))
    np.testing.assert_allclose(ours, theirs)


@pytest.mark.parametrize("name", ["StandardScaler", "RobustScaler", "SimpleImputer"])
def test_a_step_for_numbers_refuses_strings(name: str) -> None:
    with pytest.raises(ValueError, match="column `a` holds strings"):
        getattr(mlrs, name)().fit(pd.DataFrame({"b": [1.0, 2], "a": ["p", "q"]}))


def test_a_network_learns_unscaled_columns_as_well() -> None:
    x = np.random.default_rng(0).uniform([500, 1, 0], [3500, 6, 80], (700, 3))
    y = x @ [0.1, 10, -1] + 50
    twin: Any = mlrs.MLPRegressor
    ours, theirs = (kind(random_state=0).fit(x, y).score(x, y) for kind in (twin, twin._original))
    assert ours > theirs - 0.05


def test_an_ensemble_takes_the_missing_categories_that_its_encoders_do() -> None:
    x, y = pd.DataFrame({"a": ["p", "q", np.nan, "p"]}), [1.5, 2, 3, 4]
    pipeline = make_pipeline(mlrs.OrdinalEncoder(encoded_missing_value=-1), mlrs.Ridge())
    np.testing.assert_allclose(
        mlrs.VotingRegressor([("m", pipeline)]).fit(x, y).predict(x), pipeline.fit(x, y).predict(x)
    )


def test_a_code_that_is_a_rank_is_not_taken_in_silence() -> None:
    x = [["p"], ["q"], [None]]
    with pytest.raises(ValueError, match="`unknown_value` is 1"):
        mlrs.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=1).fit(x)
    with pytest.warns(mlrs.DoubtWarning, match="`encoded_missing_value` is 0"):
        mlrs.OrdinalEncoder(encoded_missing_value=0).fit(x)


def test_a_target_encoder_names_a_column_for_each_class() -> None:
    x = pd.DataFrame({"a": X[:, 0].round()})
    twin: Any = mlrs.TargetEncoder
    ours, theirs = (kind().fit(x, CLASSES).get_feature_names_out() for kind in (twin, twin._original))
    assert ours.tolist() == theirs.tolist()


def test_a_forests_leaves_count_distinct_rows_under_uneven_weights() -> None:
    twin: Any = mlrs.RandomForestRegressor
    weights = np.exp(2 * Z[:, -1])
    ours, theirs = (
        np.mean([len(np.unique(leaves)) for leaves in forest.fit(X, SIGNAL, weights).apply(X).T])
        for forest in (kind(min_samples_leaf=5, random_state=0) for kind in (twin, twin._original))
    )
    assert ours == pytest.approx(theirs, rel=0.1)


def test_a_tree_of_one_leaf_in_a_forest_has_no_importance() -> None:
    forest = mlrs.ExtraTreesRegressor(2, min_samples_leaf=len(X)).fit(X, SIGNAL)
    assert [own.feature_importances_.tolist() for own in forest.estimators_] == [[0] * X.shape[1]] * 2


def test_probabilities_change_nothing_else_of_an_svc() -> None:
    plain, calibrated = (mlrs.SVC(kernel="linear", probability=own).fit(Z, CLASSES) for own in (False, True))
    np.testing.assert_array_equal(calibrated.predict(Z), plain.predict(Z))
    np.testing.assert_array_equal(calibrated.decision_function(Z), plain.decision_function(Z))
    np.testing.assert_array_equal(calibrated.coef_, plain.coef_)
    assert (calibrated.predict_proba(Z).argmax(axis=1) == CLASSES).mean() > 0.7


@pytest.mark.parametrize("class_weight", ["balanced", "balanced_subsample", {0: 0.1}])
def test_a_forests_class_weights_have_the_same_effect(class_weight: Any) -> None:
    twin: Any = mlrs.RandomForestClassifier
    forests = [kind(class_weight=class_weight, oob_score=True, random_state=0) for kind in (twin, twin._original)]
    ours, theirs = (own.fit(X, CLASSES, WEIGHTS).predict_proba(X[::-1] / 2 + X / 2).mean(axis=0) for own in forests)
    np.testing.assert_allclose(ours, theirs, atol=0.03)
    votes = forests[0].oob_decision_function_
    is_scored = ~np.isnan(votes[:, 0])
    assert forests[0].oob_score_ == pytest.approx((votes.argmax(axis=1) == CLASSES)[is_scored].mean())


def test_lbfgs_reaches_the_same_optimum_of_a_linear_network() -> None:
    twin: Any = mlrs.MLPClassifier
    parameters = {"solver": "lbfgs", "activation": "identity", "alpha": 5, "tol": 1e-8, "max_iter": 2000}
    ours, theirs = (
        kind(hidden_layer_sizes=(4,), random_state=0, **parameters).fit(Z, CLASSES) for kind in (twin, twin._original)
    )
    assert ours.loss_ == pytest.approx(theirs.loss_, rel=1e-5)
    np.testing.assert_allclose(ours.predict_proba(Z), theirs.predict_proba(Z), atol=1e-3)


def test_a_networks_alpha_is_in_the_units_of_the_target() -> None:
    twin: Any = mlrs.MLPRegressor
    parameters = {"alpha": 300, "learning_rate_init": 0.03, "max_iter": 400, "n_iter_no_change": 400, "random_state": 0}
    ours, theirs = (
        kind(hidden_layer_sizes=(8,), **parameters).fit(Z, 8 * SIGNAL).predict(Z).std()
        for kind in (twin, twin._original)
    )
    assert ours == pytest.approx(theirs, rel=0.05)
