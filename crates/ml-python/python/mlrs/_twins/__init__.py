"""The classes that scikit-learn has too, as tables of plain data."""

from . import committees, linear, nonlinear, others, steps, trees

TWINS = {twin.name: twin for module in (linear, nonlinear, trees, committees, others, steps) for twin in module.TWINS}
