# Written by `cargo xtask python stubs`.
from typing import Any

def __getattr__(name: str) -> Any: ...
