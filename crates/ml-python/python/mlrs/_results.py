"""What `explain` and `report` return, and the progress bar."""

import html
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._arrays import Array

BAR_WIDTH = 30


@dataclass(frozen=True)
class Explanation:
    """Shapley values, as `ml explain` gives them. With more than two classes, each array has a last axis of classes."""

    values: Array
    """What each column adds to each row's score."""
    base: Any
    """The score when no column is known."""
    output: Array
    """Each row's score: the base plus its values."""
    columns: list[str]
    scores: list[str]
    """The name of each score, such as its class."""
    legend: str
    """The scale of the scores, the method, and what the rows are set against."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self.values.astype(dtype or self.values.dtype, copy=bool(copy))

    def to_frame(self) -> Any:
        """A pandas DataFrame with the rows and columns that `ml explain` writes."""
        import pandas as pd

        n_rows = len(self.values)
        by_score = self.values.reshape(n_rows, len(self.columns), -1).transpose(0, 2, 1)
        frame = pd.DataFrame(by_score.reshape(-1, len(self.columns)), columns=self.columns)
        bases = [self.base] if self.values.ndim == 2 else list(self.base)
        frame.insert(0, "base", bases * n_rows, allow_duplicates=True)
        frame.insert(frame.shape[1], "output", self.output.ravel(), allow_duplicates=True)
        if self.values.ndim == 3:
            frame.insert(0, "class", self.scores * n_rows, allow_duplicates=True)
        return frame


@dataclass(frozen=True, repr=False)
class Report:
    """The page of `ml report`. A notebook shows it."""

    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles and the notebook's leave each other alone.
        style = "width:100%;height:48rem;border:0;background:white"
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report of {len(self.html):,} characters; show it in a notebook, or `save` it>"


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class ProgressBar:
    """One line of standard error, written over as a search advances."""

    def __init__(self) -> None:
        self._width = 0

    def __call__(self, stage: str, done: int, total: int) -> None:
        filled = BAR_WIDTH * done // total
        line = f"[{'#' * filled:<{BAR_WIDTH}}] {100 * done // total:3}% {stage}"
        print(f"\r{line:<{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def close(self) -> None:
        if self._width:
            print(file=sys.stderr, flush=True)
