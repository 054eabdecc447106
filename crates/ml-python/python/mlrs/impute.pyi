# Written by `cargo xtask python stubs`.
from . import SimpleImputer as SimpleImputer
