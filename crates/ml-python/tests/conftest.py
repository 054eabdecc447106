"""What several tests need."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def penguins_file() -> Path:
    return ROOT / "crates/ml-core/data/penguins.csv"


@pytest.fixture
def penguins(penguins_file: Path) -> tuple[Any, Any]:
    """With missing values and categories."""
    table = pd.read_csv(penguins_file)
    return table, table.pop("species")


@pytest.fixture(scope="session")
def ml() -> Callable[..., str]:
    """Runs the command, and gives what it prints."""
    command = os.environ.get("ML", ROOT / "target/debug/ml")
    return lambda *arguments: (
        subprocess.run([command, *map(str, arguments)], check=True, capture_output=True, text=True).stdout
    )
