# Written by `cargo xtask python stubs`.
from . import VarianceThreshold as VarianceThreshold
