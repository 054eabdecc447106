"""scikit-learn's networks after a few unshuffled epochs from given weights."""

import warnings
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

FIXTURE = "crates/ml-nn/tests/fixtures/networks.json"
ROWS, COLUMNS, HIDDEN, EPOCHS = 24, 3, (4, 3), 6
OPTIMIZERS: dict[str, dict[str, Any]] = {
    "sgd": {"solver": "sgd", "momentum": 0},
    "momentum": {"solver": "sgd", "nesterovs_momentum": False},
    "nesterov": {"solver": "sgd"},
    "adam": {"solver": "adam"},
}
# Target, activation, optimiser, batch size, and whether the rows are weighted.
CASES = [
    ("three", "relu", "adam", 8, False),
    ("three", "tanh", "nesterov", ROWS, True),
    ("two", "logistic", "momentum", 1, False),
    ("sets", "tanh", "adam", 12, False),
    ("real", "identity", "sgd", 6, False),
]


def layers(model: Any) -> list[dict[str, Any]]:
    pairs = zip(model.coefs_, model.intercepts_, strict=True)
    return [{"weights": w.T.ravel().tolist(), "biases": b.tolist()} for w, b in pairs]


def build() -> dict[str, Any]:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(ROWS, COLUMNS)).round(2), rng.uniform(0.2, 3, ROWS).round(2)
    targets = {"three": x.argmax(1), "two": (x[:, 0] > x[:, 1]) * 1, "sets": (x > 0) * 1, "real": abs(x[:, 0])}
    cases = []
    for target, activation, optimizer, batch, weighted in CASES:
        make = MLPRegressor if target == "real" else MLPClassifier
        common = {"alpha": 0.1, "learning_rate_init": 0.05, "shuffle": False, "warm_start": True, "random_state": 0}
        model = make(hidden_layer_sizes=HIDDEN, activation=activation, batch_size=batch, max_iter=1, **common)
        model.set_params(**OPTIMIZERS[optimizer]).fit(x, targets[target])
        model.coefs_ = [w.round(2) for w in model.coefs_]
        model.intercepts_ = [b.round(2) for b in model.intercepts_]
        case = {"target": target, "activation": activation, "optimizer": optimizer, "batch": batch}
        case |= {"weighted": weighted, "before": layers(model)}
        # A warm start keeps the weights and begins the optimiser anew.
        model.set_params(max_iter=EPOCHS).fit(x, targets[target], sample_weight=weights if weighted else None)
        answer = model.predict(x[:2]) if target == "real" else model.predict_proba(x[:2])
        cases.append(
            case | {"after": layers(model), "losses": model.loss_curve_[1:], "answer": answer.ravel().tolist()}
        )
    columns = {"x": x, "weights": weights} | targets
    return {name: column.ravel().tolist() for name, column in columns.items()} | {"cases": cases}
