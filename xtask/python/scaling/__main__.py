"""Runs every learner and step at its usual size, at ten times the rows and at ten times the columns.

Fails if the seconds of a fit or a prediction, or the peak memory, grow faster than the method needs.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from peers.timing import Failed, run_json

from .cases import LEARNERS, STEPS, Case, Data, Growth
from .growth import describe, excesses
from .measure import Cost, measure


def name(case: Case) -> str:
    return case.spec.split(":")[0]


@contextmanager
def generated(data: Data, scratch: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=scratch, prefix="scaling-") as folder:
        subprocess.run([sys.executable, "-B", "-m", "scaling.generate", folder, *map(str, data)], check=True)
        yield Path(folder)


def check(data: Data, cases: list[Case], tasks: dict[str, list[str]], args: argparse.Namespace) -> Iterator[str]:
    """Prints the growth of the cases that share `data`, and yields what grows too fast."""

    def cost(case: Case, folder: Path) -> Cost:
        return measure(args.ml, folder, data, case.spec, tasks[name(case)])

    with generated(data, args.scratch) as folder:
        usual = {case: cost(case, folder) for case in cases}
    for direction, larger in (
        ("rows", data._replace(rows=10 * data.rows)),
        ("columns", data._replace(columns=10 * data.columns)),
    ):
        needs: dict[Case, Growth] = {case: need for case in cases if (need := getattr(case, direction))}
        if not needs:
            continue
        with generated(larger, args.scratch) as folder:
            groups = f", {data.groups} groups" if data.groups else ""
            print(f"\n{data.kind}, {data.rows} × {data.columns}{groups}: 10 × {direction}")
            for case, needed in needs.items():
                grown = cost(case, folder)
                if excesses(usual[case], grown, needed):
                    # Noise only ever adds, so the better of two runs decides.
                    grown = Cost(*map(min, grown, cost(case, folder)))
                print(f"  {describe(usual[case], grown)}  {case.spec}", flush=True)
                for excess in excesses(usual[case], grown, needed):
                    yield f"{case.spec} on {larger.rows} × {larger.columns}, 10 × {direction}: {excess}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*")
    parser.add_argument("--ml", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, required=True, help="a folder for generated files, up to 1 GB at once")
    args = parser.parse_args()

    tasks = {entry["name"]: entry["tasks"] for entry in run_json([args.ml, "models", "--json"])["models"]}
    for direction in ("rows", "columns"):
        if odd := tasks.keys() ^ {name(case) for case in LEARNERS + STEPS if getattr(case, direction)}:
            sys.exit(f"`ml models` and scaling/cases.py ({direction}) differ in: {', '.join(sorted(odd))}")
    cases = [case for case in LEARNERS + STEPS if case.spec.startswith(tuple(args.prefixes or [""]))]
    if not cases:
        sys.exit(f"no such case; there are: {', '.join(tasks)}")

    faults: list[str] = []
    for data in dict.fromkeys(case.data for case in cases):
        faults += check(data, [case for case in cases if case.data == data], tasks, args)
    print("", *(f"EXCESS {fault}" for fault in faults), f"{len(cases)} cases, {len(faults)} excesses", sep="\n")
    sys.exit(bool(faults))


try:
    main()
except Failed as failure:
    sys.exit(str(failure))
