//! The one table of what the conformance suite runs besides the defaults, and of what it excuses.

use ml_core::conformance::Check::{self, *};

/// Settings that take another path through a learner, checked as well as its defaults.
pub(crate) const VARIANTS: &[&str] = &[
    "gmm:covariance=diagonal",
    "gmm:covariance=tied,start=random",
    "impute:strategy=mean",
    "impute:strategy=mode",
    "kernel-ridge:gamma=0.05,intercept=true",
    "knn:metric=cosine",
    "knn:metric=hamming,k=1",
    "knn:method=brute,weights=distance",
    "linear-svc:penalty=l1",
    "logistic:penalty=none",
    "logistic:solver=newton",
    "logistic:solver=lbfgs",
    "logistic:penalty=l1",
    "logistic:penalty=none,loss=squared-error,class_weight=balanced",
    "logistic:solver=sgd,max_iter=10",
    "ridge:alpha=cv",
    "lasso:alpha=0.01",
    "lasso:alpha=cv",
    "pocket:ratchet=false",
    "rbf:centres=2,placement=grid",
    "tree:criterion=entropy,splits=multiway",
    "forest:trees=10,out_of_bag=true",
    "gradient-boosting:loss=absolute-error,rounds=20,learning_rate=0.3",
    "gradient-boosting:loss=huber,rounds=20,learning_rate=0.3,max_bins=16",
    "svc:kernel=linear",
    "svr:gamma=0.05",
    "mlp:hidden=8x4,activation=tanh,optimizer=rprop,epochs=40,precision=f64",
    "mlp:hidden=16,optimizer=nesterov,dropout=0.1,early_stopping=true,epochs=30",
];

const PENALTY_HAS_UNITS: &str = "the penalty is on the coefficients, which have the units of their columns";
const DISTANCE_HAS_UNITS: &str = "a distance adds up the columns in their own units";
const POOLED_GAMMA: &str =
    "the default gamma comes from the variance of all columns pooled, in their own units";
const OTHER_BATCHES: &str = "repeated rows fall into other mini-batches";
const KEEPS_UNITS: &str = "numeric columns pass through in their own units";

/// A spec, or a name followed by `*` for all its variants; the checks that it fails; and why that is right.
pub(crate) const EXEMPTIONS: &[(&str, &[Check], &str)] = &[
    ("baseline", &[Learns], "it ignores the features"),
    ("ridge*", &[Scale], PENALTY_HAS_UNITS),
    ("lasso*", &[Scale], PENALTY_HAS_UNITS),
    ("lasso:alpha=cv", &[Weights], "copies of a row can fall in different folds"),
    ("elastic-net", &[Scale], PENALTY_HAS_UNITS),
    ("bayesian-linear", &[Scale], PENALTY_HAS_UNITS),
    ("logistic:penalty=l1", &[Scale], PENALTY_HAS_UNITS),
    ("logistic:solver=sgd,max_iter=10", &[Scale], PENALTY_HAS_UNITS),
    ("logistic:solver=sgd,max_iter=10", &[Weights], "copies of a row fall in different batches"),
    ("perceptron", &[Shift, Scale], "an update adds the row as it is"),
    ("pocket*", &[Shift, Scale], "an update adds the row as it is"),
    ("poly", &[Shift, Scale], "products have the units of their factors"),
    ("rbf:centres=2,placement=grid", &[Wide], "a grid grows exponentially with the columns"),
    ("rbf*", &[Scale], "distances have units"),
    ("bernoulli-nb", &[Shift], "it sees only whether a value is above 0"),
    ("multinomial-nb", &[Shift, Scale], "values are counts"),
    ("kmeans", &[Scale], "distances have the units of the columns"),
    ("logistic", &[Scale], PENALTY_HAS_UNITS),
    ("logistic:solver=newton", &[Scale], PENALTY_HAS_UNITS),
    ("logistic:solver=lbfgs", &[Scale], PENALTY_HAS_UNITS),
    ("svc", &[Shift, Scale], POOLED_GAMMA),
    ("svc:kernel=linear", &[Scale], PENALTY_HAS_UNITS),
    ("linear-svc*", &[Scale], PENALTY_HAS_UNITS),
    ("svr", &[Shift, Scale], POOLED_GAMMA),
    ("svr:gamma=0.05", &[Scale], DISTANCE_HAS_UNITS),
    ("one-class-svm", &[Shift, Scale], POOLED_GAMMA),
    ("kernel-ridge", &[Shift, Scale], POOLED_GAMMA),
    ("kernel-ridge", &[OneClass], "without an intercept, the penalty shrinks even a constant towards 0"),
    ("kernel-ridge:gamma=0.05,intercept=true", &[Scale], DISTANCE_HAS_UNITS),
    ("knn", &[Scale], DISTANCE_HAS_UNITS),
    ("knn:metric=cosine", &[Shift, Scale], "angles are measured at the origin, in the columns' own units"),
    ("edited-neighbors", &[Shift, Scale], KEEPS_UNITS),
    ("mlp*", &[Shift, Scale], "the first weights and the steps suit columns of unit scale"),
    ("mlp", &[Weights], OTHER_BATCHES),
    ("mlp:hidden=16,optimizer=nesterov,dropout=0.1,early_stopping=true,epochs=30", &[Weights], OTHER_BATCHES),
    ("impute*", &[Shift, Scale], KEEPS_UNITS),
    ("one-hot*", &[Shift, Scale], KEEPS_UNITS),
];
