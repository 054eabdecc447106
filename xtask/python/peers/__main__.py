"""Times `ml` beside its peers and prints seconds, scores, peak memory and ratios.

A ratio is the fastest peer's seconds over ours, best of up to three runs, reading the file not counted.
A peer whose score is more than the workload's slack below the best peer's sets no time,
and our own score has to be inside that slack too. Peak memory is that of the whole process, data included.
"""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

from . import evaluation, reading
from .timing import Timing, keep_best, run_json
from .workloads import WORKLOADS, Workload

CHECKS = evaluation.CHECKS | {"read-csv": reading.compare_reading}


def time_ours(ml: Path, cache: Path, workload: Workload) -> Timing:
    train, test = (cache / f"{workload.matrix}.{part}.csv" for part in ("train", "test"))
    metric = {"classify": "accuracy", "regress": "r2"}.get(workload.task)
    role: list[Any] = ["--target", "y", "--task", workload.task, "--test", test] if metric else ["--drop", "y"]
    command = [ml, "fit", train, *role, "--model", workload.spec, "--prep", "none", "--threads", "2", "--json"]
    best: Timing = {}
    start = time.perf_counter()
    for _ in range(3):
        out = run_json(command)
        keep_best(best, out["fit_seconds"], out.get("predict_seconds") or 0)
        if time.perf_counter() - start > 10:
            break
    score = out["test"][metric] if metric else out["inertia" if workload.task == "cluster" else "iterations"]
    return best | {"score": score, "peak": out["peak"]}


def compare(name: str, args: argparse.Namespace) -> list[tuple[bool, str]]:
    """Prints every side's figures, and returns each verdict with whether it holds."""
    workload = WORKLOADS[name]
    job = [sys.executable, "-B", "-m", "peers.job", args.cache, workload.matrix]
    made = run_json([*job, "make", args.data])
    if "missing" in made:
        print(f"{name:18}skipped: give --data a folder with {made['missing']}")
        return []
    times: dict[str, Timing] = {peer: run_json([*job, "time", name, peer]) for peer in workload.peers}
    ours = time_ours(args.ml, args.cache, workload)
    for side, timing in (times | {"ml": ours}).items():
        if workload.task == "cluster":
            timing["score"] = 1 - timing["score"] / made["scatter"]
        figures = "fit {fit:8.3f}  predict {predict:7.3f}  score {score:.4f}  peak {peak:6.0f} MB".format(**timing)
        print(f"{name:18}{side:25}{figures}", flush=True)

    floor = max(timing["score"] for timing in times.values()) - workload.slack
    rivals = [timing for timing in times.values() if timing["score"] >= floor]
    verdicts = [(False, f"{name} score {ours['score']:.4f} < {floor:.4f}")] if ours["score"] < floor else []
    for phase, wanted in workload.wanted.items():
        ratio = min(timing[phase] for timing in rivals) / ours[phase]
        verdicts.append((ratio >= wanted, f"{name} {phase} {ratio:.2f}x of {wanted}x"))
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*")
    parser.add_argument("--ml", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--data", type=Path, default=Path("data"))
    args = parser.parse_args()
    names = [name for name in [*WORKLOADS, *CHECKS] if name.startswith(tuple(args.prefixes or [""]))]
    if not names:
        sys.exit(f"no such workload; there are: {', '.join([*WORKLOADS, *CHECKS])}")

    learners = {entry["name"] for entry in run_json([args.ml, "models", "--json"])["models"]}
    verdicts = []
    for name in names:
        if name in CHECKS:
            verdicts += CHECKS[name](name, args.ml, args.cache)
            continue
        learner = WORKLOADS[name].spec.split(":")[0]
        if learner in learners:
            verdicts += compare(name, args)
        else:
            print(f"{name:18}skipped: ml has no learner {learner}")
    for holds, verdict in sorted(verdicts, key=lambda pair: pair[0]):
        print("holds" if holds else "SHORT", verdict)
    sys.exit(not all(holds for holds, _ in verdicts))


main()
