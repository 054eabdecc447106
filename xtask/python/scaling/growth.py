"""Whether a cost grew faster than its method needs."""

from .cases import Growth
from .measure import Cost

# How many times the needed growth is allowed: for seconds, because the larger data leaves the caches, and for noise.
ALLOWANCE = Cost(fit=2.5, predict=2.5, memory=1.25)
# Seconds below these are mostly noise, and growth is taken from them instead.
FLOOR = Cost(fit=0.005, predict=0.005, memory=0)


def excesses(usual: Cost, grown: Cost, needed: Growth) -> list[str]:
    found = []
    for name, before, after, exponent, allowance, floor in zip(
        Cost._fields, usual, grown, needed, ALLOWANCE, FLOOR, strict=True
    ):
        factor, most = after / max(before, floor), allowance * 10**exponent
        if factor > most:
            found.append(f"{name} grew {factor:.1f} times, of at most {most:.1f}")
    return found


def describe(usual: Cost, grown: Cost) -> str:
    return "  ".join(
        f"{name} {before:7.{digits}f} → {after:7.{digits}f} {unit} ×{after / before:5.1f}"
        for name, before, after, digits, unit in zip(
            Cost._fields, usual, grown, (3, 3, 0), ("s", "s", "MB"), strict=True
        )
    )
