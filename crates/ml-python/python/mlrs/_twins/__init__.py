"""The classes that scikit-learn has too, as tables of plain data."""

from . import linear, others, trees

TWINS = {twin.name: twin for twin in (*linear.TWINS, *trees.TWINS, *others.TWINS)}
