"""The library's notes as Python's warnings."""

import sys
import warnings
from collections.abc import Iterable
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning


class NoteWarning(UserWarning):
    """Something that was decided about the data, such as leaving out an identifier."""


class DoubtWarning(UserWarning):
    """Something that casts doubt on the result, such as a column that gives the target away."""


_CATEGORIES = {"note": NoteWarning, "unseen": NoteWarning, "doubt": DoubtWarning, "convergence": ConvergenceWarning}
_PACKAGE = str(Path(__file__).parent)


def warn(notes: Iterable[tuple[str, str]]) -> None:
    """Warns of each note at the first line outside this package."""
    level = 1
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
        level += 1
    for kind, text in notes:
        warnings.warn(text, _CATEGORIES[kind], stacklevel=level)
