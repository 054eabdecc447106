"""What is timed, against whom, and what ratio is wanted."""

from typing import Any, NamedTuple

# A peer's name, with the path of its class and its settings. A name ending in f32 gets single-precision data.
Peers = dict[str, tuple[str, dict[str, Any]]]
SK, EX = "sklearn.", "sklearnex."


class Workload(NamedTuple):
    matrix: str
    task: str
    spec: str
    peers: Peers
    slack: float
    wanted: dict[str, float]


def both(cls: str, **settings: Any) -> Peers:
    return {"sklearn": (SK + cls, settings), "oneDAL": (EX + cls, settings)}


def with_f32(peers: Peers) -> Peers:
    return peers | {"oneDAL-f32": peers["oneDAL"]}


def forest(kind: str) -> Peers:
    return with_f32(both(f"ensemble.RandomForest{kind}", n_estimators=100, n_jobs=2, random_state=0))


def svc(**settings: Any) -> Peers:
    return with_f32(both("svm.SVC", cache_size=1000, **settings))


def boosted(kind: str) -> Peers:
    common = dict(n_estimators=200, learning_rate=0.1, n_jobs=2)
    return {
        "sklearn": (SK + f"ensemble.HistGradientBoosting{kind}", dict(max_iter=200, early_stopping=False)),
        "LightGBM": (f"lightgbm.LGBM{kind}", dict(common, verbose=-1)),
        "XGBoost": (f"xgboost.XGB{kind}", dict(common, grow_policy="lossguide", max_leaves=31, max_depth=0)),
    }


def logistic(*solvers: str) -> Peers:
    common = dict(C=1, tol=1e-6, max_iter=2000)
    peers: Peers = {f"sklearn-{s}": (SK + "linear_model.LogisticRegression", dict(common, solver=s)) for s in solvers}
    return peers | {"oneDAL": (EX + "linear_model.LogisticRegression", common)}


GBT = "gradient-boosting:rounds=200,learning_rate=0.1,max_leaves=31"
KNN = with_f32(both("neighbors.KNeighborsClassifier", n_neighbors=5, n_jobs=2))
LASSO = dict(alpha=0.01, tol=1e-6, max_iter=10000)
# The score is accuracy, R², the share of variance that the clusters explain, or the EM rounds run.
WORKLOADS: dict[str, Workload] = {
    "ols-tall": Workload(
        "tall",
        "regress",
        "ols",
        both("linear_model.LinearRegression") | {"sklearn-cholesky": (SK + "linear_model.Ridge", dict(alpha=1e-9))},
        1e-6,
        {"fit": 1.5},
    ),
    "lasso-wide": Workload(
        "wide",
        "regress",
        "lasso:alpha=0.01,tol=1e-6",
        {"sklearn": (SK + "linear_model.Lasso", LASSO), "celer": ("celer.Lasso", dict(alpha=0.01, tol=1e-6))},
        1e-4,
        {"fit": 2},
    ),
    "logistic-adult": Workload(
        "adult", "classify", "logistic:c=1,tol=1e-6", logistic("lbfgs", "newton-cholesky"), 0.001, {"fit": 2}
    ),
    "logistic-letter": Workload(
        "letter",
        "classify",
        "logistic:c=1,tol=1e-6",
        logistic("lbfgs", "newton-cholesky", "newton-cg"),
        0.002,
        {"fit": 2},
    ),
    "gnb-fashion": Workload(
        "fashion",
        "classify",
        "gaussian-nb",
        {"sklearn": (SK + "naive_bayes.GaussianNB", {})},
        0.02,
        {"fit": 4, "predict": 4},
    ),
    "tree-adult": Workload(
        "adult",
        "classify",
        "tree",
        {"sklearn": (SK + "tree.DecisionTreeClassifier", dict(random_state=0))},
        0.006,
        {"fit": 3},
    ),
    "tree-halfmillion": Workload(
        "halfmillion",
        "classify",
        "tree",
        {"sklearn": (SK + "tree.DecisionTreeClassifier", dict(random_state=0))},
        0.006,
        {"fit": 8},
    ),
    "forest-letter": Workload(
        "letter", "classify", "forest:trees=100", forest("Classifier"), 0.005, {"fit": 1.5, "predict": 1.5}
    ),
    "forest-adult": Workload(
        "adult", "classify", "forest:trees=100", forest("Classifier"), 0.004, {"fit": 1.5, "predict": 1.5}
    ),
    "forest-diamonds": Workload(
        "diamonds",
        "regress",
        "forest:trees=100,max_features=all",
        forest("Regressor"),
        0.001,
        {"fit": 1.5, "predict": 1.5},
    ),
    "gbt-diamonds": Workload("diamonds", "regress", GBT, boosted("Regressor"), 0.001, {"fit": 1.25, "predict": 2}),
    "gbt-halfmillion": Workload(
        "halfmillion", "classify", GBT, boosted("Classifier"), 0.003, {"fit": 1.25, "predict": 2}
    ),
    "svc-letter": Workload(
        "letter", "classify", "svc:c=10,gamma=0.0625", svc(C=10, gamma=0.0625), 0.002, {"fit": 1.5, "predict": 1.5}
    ),
    "svc-adult": Workload(
        "adult", "classify", "svc:c=1,gamma=0.05", svc(C=1, gamma=0.05), 0.002, {"fit": 1.5, "predict": 1.5}
    ),
    "knn-fashion": Workload("fashion", "classify", "knn:k=5", KNN, 0.002, {"total": 1.25}),
    "knn-shuttle": Workload("shuttle", "classify", "knn:k=5", KNN, 0.001, {"total": 1.5}),
    "mlp-fashion": Workload(
        "fashion",
        "classify",
        "mlp:hidden=128,epochs=5,batch=200,optimizer=adam,learning_rate=0.001,early_stopping=false",
        {
            "sklearn-f32": (
                SK + "neural_network.MLPClassifier",
                dict(hidden_layer_sizes=(128,), max_iter=5, random_state=0),
            )
        },
        0.012,
        {"fit": 1.5},
    ),
    "mlp-letter": Workload(
        "letter",
        "classify",
        "mlp:hidden=100,epochs=50,batch=200,optimizer=adam,learning_rate=0.001,early_stopping=false",
        {
            "sklearn-f32": (
                SK + "neural_network.MLPClassifier",
                dict(hidden_layer_sizes=(100,), max_iter=50, random_state=0),
            )
        },
        0.012,
        {"fit": 3},
    ),
    "gmm-shuttle": Workload(
        "shuttle",
        "density",
        "gmm:components=8,covariance=full,max_iter=50,tol=0",
        {"sklearn": (SK + "mixture.GaussianMixture", dict(n_components=8, max_iter=50, tol=0, random_state=0))},
        0,
        {"fit": 8},
    ),
    "kmeans-letter": Workload(
        "letter",
        "cluster",
        "kmeans:clusters=64,restarts=5",
        with_f32(both("cluster.KMeans", n_clusters=64, n_init=5, random_state=0)),
        0.003,
        {"fit": 2},
    ),
}
