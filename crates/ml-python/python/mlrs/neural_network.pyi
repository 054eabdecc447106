# Written by `cargo xtask python stubs`.
from . import MLPClassifier as MLPClassifier
from . import MLPRegressor as MLPRegressor
