# Written by `cargo xtask python stubs`.
from . import DummyClassifier as DummyClassifier
from . import DummyRegressor as DummyRegressor
