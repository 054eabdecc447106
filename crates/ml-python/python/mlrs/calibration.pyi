# Written by `cargo xtask python stubs`.
from . import CalibratedClassifierCV as CalibratedClassifierCV
