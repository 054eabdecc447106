"""scikit-learn's naive Bayes probabilities on weighted counts."""

from typing import Any

import numpy as np
from sklearn import naive_bayes

FIXTURE = "crates/ml-prob/tests/fixtures/naive_bayes.json"


def build() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    y = np.arange(45) % 3
    x = rng.binomial(3, rng.uniform(0.25, 0.7, (3, 5))[y])
    weights = rng.integers(1, 9, len(y)) / 4
    assert all(len(set(column)) == column.max() + 1 for column in x.T), "both sides must count the same values"
    peers = {
        "gaussian": naive_bayes.GaussianNB(var_smoothing=0),
        "priors": naive_bayes.GaussianNB(var_smoothing=0, priors=[0.7, 0.2, 0.1]),
        "categorical": naive_bayes.CategoricalNB(alpha=0.5),
        "bernoulli": naive_bayes.BernoulliNB(alpha=2, binarize=1),
        "multinomial": naive_bayes.MultinomialNB(),
        "uniform": naive_bayes.MultinomialNB(alpha=0.1, fit_prior=False),
    }
    answers = {name: peer.fit(x, y, weights).predict_proba(x[:6]).tolist() for name, peer in peers.items()}
    return {"x": x.tolist(), "weights": weights.tolist()} | answers
