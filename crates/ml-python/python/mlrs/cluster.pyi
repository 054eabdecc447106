# Written by `cargo xtask python stubs`.
from . import KMeans as KMeans
