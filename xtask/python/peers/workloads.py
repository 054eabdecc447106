"""What is timed, against whom, and what ratio is wanted."""

from typing import NamedTuple

from .rivals import (
    Peers,
    boosted,
    forest,
    forest_of_few_columns,
    gaussian_nb,
    gmm,
    kmeans,
    knn,
    lasso,
    logistic,
    mlp,
    ols,
    svc,
    tree,
)


class Workload(NamedTuple):
    matrix: str
    task: str
    spec: str
    peers: Peers
    slack: float
    wanted: dict[str, float]


GBT = "gradient-boosting:rounds={},learning_rate=0.1,max_leaves=31"
GMM = "gmm:components={},covariance=full,max_iter={},tol=0"
MLP = "mlp:hidden={},epochs={},batch={},optimizer=adam,learning_rate=0.001,early_stopping=false"
LOGISTIC, FOREST = "logistic:c=1,tol=1e-6", "forest:trees=100"
CLASSES, VALUES = "Classifier", "Regressor"


def ratios(fit: float, predict: float | None = None) -> dict[str, float]:
    return {"fit": fit} | ({"predict": predict} if predict else {})


# A wanted ratio guards against a loss, with room for the noise of a shared host.
# The score is accuracy, R², the share of variance that the clusters explain, or the EM rounds run.
WORKLOADS: dict[str, Workload] = {
    "ols-tall": Workload("tall", "regress", "ols", ols(), 1e-6, ratios(1.8)),
    "lasso-wide": Workload("wide", "regress", "lasso:alpha=0.01,tol=1e-6", lasso(0.01), 1e-4, ratios(3)),
    "logistic-adult": Workload("adult", "classify", LOGISTIC, logistic("lbfgs", "newton-cholesky"), 0.001, ratios(5)),
    "logistic-letter": Workload(
        "letter", "classify", LOGISTIC, logistic("lbfgs", "newton-cholesky", "newton-cg"), 0.002, ratios(4.5)
    ),
    "gnb-fashion": Workload("fashion", "classify", "gaussian-nb", gaussian_nb(), 0.02, ratios(4.5, 12)),
    "tree-adult": Workload("adult", "classify", "tree", tree(CLASSES), 0.006, ratios(8)),
    "tree-halfmillion": Workload("halfmillion", "classify", "tree", tree(CLASSES), 0.006, ratios(17)),
    "forest-letter": Workload("letter", "classify", FOREST, forest(CLASSES), 0.005, ratios(2.7, 2.5)),
    "forest-adult": Workload("adult", "classify", FOREST, forest(CLASSES), 0.004, ratios(4, 2.2)),
    "forest-diamonds": Workload(
        "diamonds", "regress", FOREST + ",max_features=all", forest(VALUES), 0.001, ratios(4, 3.5)
    ),
    "forest-smooth": Workload(
        "smooth", "regress", FOREST + ",max_features=sqrt", forest_of_few_columns(), 0.002, ratios(3, 3)
    ),
    "gbt-diamonds": Workload("diamonds", "regress", GBT.format(200), boosted(VALUES), 0.001, ratios(2, 8)),
    "gbt-halfmillion": Workload("halfmillion", "classify", GBT.format(200), boosted(CLASSES), 0.003, ratios(1.8, 10)),
    "gbt-letter": Workload("letter", "classify", GBT.format(200), boosted(CLASSES), 0.004, ratios(2.8, 10)),
    "gbt-small": Workload("small", "regress", GBT.format(200), boosted(VALUES), 0.005, ratios(2.2)),
    "svc-letter": Workload("letter", "classify", "svc:c=10,gamma=0.0625", svc(C=10, gamma=0.0625), 0.002, ratios(6, 6)),
    "svc-adult": Workload("adult", "classify", "svc:c=1,gamma=0.05", svc(C=1, gamma=0.05), 0.002, ratios(3.2, 3.5)),
    "knn-fashion": Workload("fashion", "classify", "knn:k=5", knn(tree=False), 0.002, {"total": 2.5}),
    "knn-shuttle": Workload("shuttle", "classify", "knn:k=5", knn(tree=True), 0.001, {"total": 2}),
    "mlp-fashion": Workload(
        "fashion", "classify", MLP.format(128, 5, 200), mlp(CLASSES, (128,), 5), 0.012, ratios(1.5)
    ),
    "mlp-letter": Workload("letter", "classify", MLP.format(100, 50, 200), mlp(CLASSES, (100,), 50), 0.012, ratios(3)),
    "gmm-shuttle": Workload("shuttle", "density", GMM.format(8, 50), gmm(8, 50), 0, ratios(30)),
    "kmeans-letter": Workload("letter", "cluster", "kmeans:clusters=64,restarts=5", kmeans(64, 5), 0.003, ratios(3.5)),
    # Each method again on data of another shape, to show that no gain is peculiar to the workloads above.
    "ols-squat": Workload("squat", "regress", "ols", ols(), 1e-6, ratios(1)),
    "lasso-long": Workload(
        "long", "regress", "lasso:alpha=0.01,tol=1e-6", lasso(0.01, precompute=True), 1e-4, ratios(1)
    ),
    "logistic-broad": Workload("broad", "classify", LOGISTIC, logistic("lbfgs", "newton-cg"), 0.002, ratios(1)),
    "gnb-middling": Workload("middling", "classify", "gaussian-nb", gaussian_nb(), 0.002, ratios(1, 1)),
    "tree-california": Workload("california", "regress", "tree", tree(VALUES), 0.02, ratios(1)),
    "forest-broad": Workload("broad", "classify", FOREST, forest(CLASSES), 0.02, ratios(1, 1)),
    "gbt-satellite": Workload("satellite", "classify", GBT.format(50), boosted(CLASSES, 50), 0.01, ratios(1, 1)),
    "gbt-broad": Workload("broad", "classify", GBT.format(50), boosted(CLASSES, 50), 0.02, ratios(1, 1)),
    "svc-broad": Workload("broad", "classify", "svc:c=1,gamma=0.001", svc(C=1, gamma=0.001), 0.002, ratios(1, 1)),
    "knn-middling": Workload("middling", "classify", "knn:k=5", knn(tree=False), 0.004, {"total": 1}),
    "mlp-california": Workload(
        "california", "regress", MLP.format("64x64", 10, 32), mlp(VALUES, (64, 64), 10, batch_size=32), 0.02, ratios(1)
    ),
    "gmm-satellite": Workload("satellite", "density", GMM.format(6, 30), gmm(6, 30), 0, ratios(1)),
    "kmeans-broad": Workload("broad", "cluster", "kmeans:clusters=5,restarts=5", kmeans(5, 5), 0.003, ratios(1)),
}
