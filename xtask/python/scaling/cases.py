"""Each learner's and step's data, and the growth that its method needs."""

from typing import NamedTuple


class Data(NamedTuple):
    kind: str
    rows: int
    columns: int
    # The number of classes, or of a column's categories.
    groups: int = 0


class Growth(NamedTuple):
    """Exponents: ten times the size may cost 10^exponent times as much. The test rows grow with the training rows."""

    fit: float = 1
    predict: float = 1
    memory: float = 1


class Case(NamedTuple):
    spec: str
    data: Data
    # None where another case covers that direction.
    rows: Growth | None = Growth()
    columns: Growth | None = Growth()


# n log n, at these sizes.
LOG = 1.1
SORTING, TREES = Growth(fit=LOG), Growth(LOG, LOG)
# A matrix over the columns is summed in n d², factored in d³ (the lesser while d < n) and stored in d².
GRAM = Growth(fit=2)
# Every row meets every support vector, and those are a share of the rows.
KERNEL = Growth(2, 2)

# The shapes are those of benches/. Rounds are fixed wherever the method would otherwise choose their number.
TALL, WIDE = Data("linear", 100_000, 50), Data("linear", 500, 4000)
TWO, TEN = Data("blobs", 20_000, 30, 2), Data("blobs", 20_000, 30, 10)
MANY, COUNTS = Data("blobs", 20_000, 200, 10), Data("counts", 20_000, 200, 10)
CLOUDS, MOONS, NARROW = Data("blobs", 40_000, 10, 8), Data("blobs", 20_000, 2, 2), Data("blobs", 50_000, 4, 5)
FIVE, PAIR = Data("blobs", 10_000, 20, 5), Data("blobs", 10_000, 10, 2)
VALUES, CURVED, TABLE = Data("friedman", 10_000, 10), Data("friedman", 20_000, 5), Data("friedman", 50_000, 40)
GAPS, TEXT = Data("gaps", 50_000, 5), Data("categories", 50_000, 5, 5)
MEMBERS = "members=[tree:max_depth=4]/[tree:max_depth=8]"


def kernel(spec: str, data: Data, rows: int, growth: Growth = KERNEL) -> list[Case]:
    """Ten times the usual rows would take too long, so the rows grow from fewer."""
    return [Case(spec, data, rows=None), Case(spec, data._replace(rows=rows), growth, columns=None)]


LEARNERS = [
    Case("auto:members=ridge/[symmetric-boosting:rounds=20],effort=100", VALUES, columns=GRAM),
    Case("baseline", TABLE),
    Case("random-guess", TEN),
    Case("naive-bayes", MANY),
    Case("gaussian-nb", MANY),
    Case("categorical-nb", COUNTS),
    Case("multinomial-nb", COUNTS),
    Case("bernoulli-nb", COUNTS),
    Case("lda", TEN, columns=GRAM),
    Case("lda:shrinkage=auto", TEN, columns=GRAM),
    Case("qda", TEN, columns=Growth(2, 2)),
    Case("gmm:components=8,covariance=full,tol=0,max_iter=10", CLOUDS, columns=Growth(2, 2)),
    Case("gmm:components=8,covariance=diagonal,tol=0,max_iter=10", CLOUDS),
    Case("kmeans:clusters=32,restarts=1,tol=0,max_iter=20", CLOUDS),
    Case("ols", TALL, columns=GRAM),
    Case("ridge", TALL, columns=GRAM),
    Case("ridge:alpha=cv", TALL, columns=GRAM),
    Case("ridge", WIDE, rows=Growth(fit=2)),
    Case("lasso:alpha=cv", TALL, columns=GRAM),
    Case("lasso:alpha=0.05", WIDE),
    Case("elastic-net:alpha=0.1", WIDE),
    Case("bayesian-linear", TALL, columns=GRAM),
    Case("glm", TALL, columns=GRAM),
    Case("glm:family=binomial,alpha=0.001,l1_ratio=1", TWO, columns=GRAM),
    Case("logistic", TWO),
    Case("logistic", TEN),
    Case("logistic:penalty=l1", TWO),
    Case("logistic:penalty=l1", TEN),
    Case("perceptron:epochs=10", TEN),
    Case("pocket:epochs=10", TEN),
    Case("tree", Data("blobs", 50_000, 20, 5), TREES),
    Case("tree", Data("friedman", 50_000, 10), TREES),
    Case("tree:pruning=cross-validated,folds=2", Data("friedman", 50_000, 10), TREES),
    Case("forest:trees=20", FIVE, TREES),
    Case("extra-trees:trees=20", FIVE, TREES),
    Case("gradient-boosting:rounds=20", Data("friedman", 100_000, 20)),
    Case("gradient-boosting:rounds=20", FIVE),
    Case("symmetric-boosting:rounds=40", Data("friedman", 100_000, 20)),
    Case("symmetric-boosting:rounds=40", FIVE),
    Case("bagging:base=[tree:max_depth=8],trees=10", VALUES, SORTING),
    Case("adaboost:rounds=20", PAIR, SORTING),
    Case("filtering", PAIR, SORTING),
    Case("experts:restarts=1,tol=0,max_iter=10", VALUES, columns=GRAM),
    Case(f"voting:{MEMBERS}", PAIR, SORTING),
    Case(f"stacking:{MEMBERS},combiner=ols", VALUES, SORTING),
    # A cache that both sizes fill, or its fixed budget would be taken for growth.
    Case("svc:cache_size=8", Data("blobs", 10_000, 30, 2), KERNEL),
    *kernel("svc", Data("blobs", 10_000, 30, 10), 4000),
    Case("one-class-svm:nu=0.1", Data("blobs", 10_000, 30, 2), KERNEL),
    *kernel("svr", VALUES, 4000),
    *kernel("kernel-ridge", Data("friedman", 2000, 10), 800, Growth(3, 2, 2)),
    Case("linear-svc:c=0.001", Data("blobs", 50_000, 30, 2)),
    Case("linear-svc:c=0.001,penalty=l1", Data("blobs", 50_000, 30, 2)),
    # A tree prunes nothing in 40 columns, so the narrow case has no growth in columns to hold it to.
    Case("knn", NARROW, TREES, columns=None),
    # From 128 columns the fit also tries a projection, on a sample and with at most 159 directions.
    Case("knn", Data("blobs", 10_000, 100, 5), Growth(predict=2), Growth(fit=1.2)),
    Case("mlp:epochs=1,batch=200", Data("blobs", 16_000, 16, 26)),
    Case("tabular-net:epochs=1", Data("blobs", 16_000, 16, 26)),
    Case("log-target:base=[gradient-boosting:rounds=20]", Data("positive", 50_000, 10)),
    Case("calibrated", MOONS),
    Case("calibrated:method=isotonic", MOONS, SORTING),
    Case("conformal:base=[gradient-boosting:rounds=20]", Data("positive", 50_000, 10), SORTING),
    Case("minimum-risk", MOONS),
    Case("threshold", MOONS, SORTING),
]

# A step runs in front of `baseline`: its fit includes transforming the training rows.
STEPS = [
    Case("edited-neighbors", NARROW, SORTING, columns=None),
    Case("edited-neighbors", Data("blobs", 10_000, 100, 5), rows=None),
    Case("impute", GAPS),
    # One ridge regression for each column.
    Case("learned-impute", GAPS, columns=Growth(3, 2)),
    Case("clip", TABLE),
    Case("drop-duplicates", TABLE),
    Case("one-hot", TEXT),
    Case("ordinal", TEXT),
    Case("terms:interactions=[x0:x1]", TEXT),
    Case("target-encode", TEXT),
    Case("count-encode", TEXT),
    Case("cross", TEXT, columns=Growth(fit=2)),
    Case("arithmetic", TABLE),
    Case("tfidf", Data("texts", 2000, 1)),
    Case("date-parts", Data("dates", 50_000, 2)),
    Case("standardize", TABLE),
    Case("min-max", TABLE),
    Case("robust-scale", TABLE),
    Case("bins:bins=10", TABLE, SORTING),
    Case("on-columns", TABLE),
    Case("select-variance", TABLE),
    Case("select-information:k=5", TABLE, SORTING),
    Case("pca:components=10", TABLE, columns=GRAM),
    Case("poly:degree=2", CURVED, columns=Growth(2, 2, 2)),
    Case("gaussian-basis", CURVED),
    Case("sigmoid-basis", CURVED),
    Case("rbf", CURVED),
]
