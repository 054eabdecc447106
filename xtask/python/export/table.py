"""An awkward table: missing values, unseen categories, odd names, dates, and new values that lie on thresholds."""

import csv
import datetime
import math
import random
from pathlib import Path
from typing import Any

import numpy as np

Row = dict[str, Any]

EPOCH = datetime.datetime(1970, 1, 1)
SIZE = 'größe (m²)/x:0, "net"'
COLOURS = ["red", "green", "bleu é", "grey"]
NO_COUNT = -999.0
BLANKS: dict[str, list[Any]] = {"count": [None, NO_COUNT], "colour": [None, "NA"], "day": [None]}
TARGETS = ["value", "two", "three"]


def draw(rng: random.Random, is_new: bool) -> Row:
    """Training numbers lie on a grid. New ones also lie halfway, where thresholds are, or one double beside that."""

    def number(count: int, step: float, start: float) -> float:
        if not is_new:
            return start + step * rng.randrange(count)
        low = rng.randrange(count)
        middle = ((start + step * low) + (start + step * (low + rng.randrange(2)))) / 2
        return math.nextafter(middle, rng.choice([middle, middle, 0, math.inf])) if middle else middle

    row: Row = {
        "count": number(20, 1, 0),
        SIZE: number(30, 0.1, 1),
        "t1": number(3, 1, 0),
        "colour": rng.choice(COLOURS + ["mauve"] * is_new),
        "shop": f"s{rng.randrange(70 + 5 * is_new)}",
        "day": EPOCH + datetime.timedelta(days=18000 + rng.randrange(1500), hours=rng.randrange(0, 24, 6 - 3 * is_new)),
    }
    weekday = row["day"].weekday()
    signal = row["count"] * row[SIZE] / 10 + 3 * ((row["t1"] + len(row["colour"])) % 2) + int(row["shop"][1:]) % 2
    row["value"] = signal + weekday / 3 + rng.random()
    row["two"] = "yes" if row["value"] > 6 else "no"
    row["three"] = (row["value"] > 5) + (row["value"] > 7)
    for name, blanks in BLANKS.items():
        if rng.random() < 0.08:
            row[name] = rng.choice(blanks)
    for name in [SIZE, "t1", "shop"]:
        if is_new and rng.random() < 0.08:
            row[name] = None
    return row


def rows(count: int, is_new: bool) -> list[Row]:
    rng = random.Random(int(is_new))
    return [draw(rng, is_new) | {"years": (1 + k % 7) / 4} for k in range(count)]


def write(path: Path, table: list[Row], target: str) -> None:
    names = [name for name in table[0] if name not in TARGETS or name == target]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(table)


def tensor(table: list[Row], name: str, is_text: bool) -> Any:
    """A column as the exported model takes it."""

    def number(cell: Any) -> float:
        if isinstance(cell, datetime.datetime):
            return (cell - EPOCH).days + (cell - EPOCH).seconds / 86400
        return math.nan if cell is None else float(cell)

    if is_text:
        return np.array([[row[name] or ""] for row in table], dtype=object)
    return np.array([[number(row[name])] for row in table])
