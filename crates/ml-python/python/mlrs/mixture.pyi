# Written by `cargo xtask python stubs`.
from . import GaussianMixture as GaussianMixture
