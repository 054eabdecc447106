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

from . import categories, evaluation, explaining, glm, in_process, intervals, reading, rust, tables
from .result import Result
from .rivals import RUST
from .timing import Failed, Timing, Unfinished, keep_best, run_json
from .workloads import WORKLOADS, Workload

CHECKS = evaluation.CHECKS | explaining.CHECKS | glm.CHECKS | in_process.CHECKS
CHECKS |= dict.fromkeys(reading.WANTED_RATIOS, reading.compare_reading)
CHECKS |= dict.fromkeys(categories.TWINS, categories.compare_categories)
JOB = [sys.executable, "-B", "-m", "peers.job"]


def files(cache: Path, workload: Workload) -> list[Path]:
    return [cache / f"{workload.matrix}.{part}.csv" for part in ("train", "test")]


def time_ours(ml: Path, cache: Path, workload: Workload) -> Timing:
    train, test = files(cache, workload)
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


def time_peer(name: str, peer: str, args: argparse.Namespace, limit: float) -> Timing | Unfinished:
    workload = WORKLOADS[name]
    if peer.startswith(RUST):
        return rust.time_peer(args.rust_peers, files(args.cache, workload), *workload.peers[peer], limit)
    try:
        return run_json([*JOB, args.cache, workload.matrix, "time", name, peer])
    except Failed as failure:
        return Unfinished(failure.reason)


def compare(name: str, args: argparse.Namespace) -> Result | None:
    """Runs every side and prints its figures. None if the data is absent."""
    workload = WORKLOADS[name]
    made = run_json([*JOB, args.cache, workload.matrix, "make", args.data])
    if "missing" in made:
        print(f"{name:18}skipped: give --data a folder with {made['missing']}")
        return None

    def report(side: str, entry: Timing | Unfinished) -> None:
        figures = "fit {fit:8.3f}  predict {predict:7.3f}  score {score:.4f}  peak {peak:6.0f} MB"
        if workload.task == "cluster" and not isinstance(entry, Unfinished):
            entry["score"] = 1 - entry["score"] / made["scatter"]
        print(f"{name:18}{side:25}{entry if isinstance(entry, Unfinished) else figures.format(**entry)}", flush=True)

    ours = time_ours(args.ml, args.cache, workload)
    from_python = run_json([*JOB, args.cache, workload.matrix, "time", name, in_process.NAME])
    result = Result(name, workload, made["shape"], {}, ours, from_python)
    report("ml", ours)
    report(in_process.NAME, from_python)
    for peer in sorted(workload.peers, key=lambda peer: peer.startswith(RUST)):
        # No peer is stopped while it could still be the fastest.
        to_beat = result.finished[result.fastest("total")]["total"] if result.finished else 0
        result.peers[peer] = time_peer(name, peer, args, max(args.limit, to_beat))
        report(peer, result.peers[peer])
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*")
    parser.add_argument("--ml", type=Path, required=True)
    parser.add_argument("--rust-peers", type=Path, required=True)
    parser.add_argument("--limit", type=float, default=15, help="seconds for a Rust peer's fit, and for its prediction")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--data", type=Path, default=Path("data"))
    args = parser.parse_args()
    known = [*WORKLOADS, *CHECKS, *intervals.CHECKS]
    names = [name for name in known if name.startswith(tuple(args.prefixes or [""]))]
    if not names:
        sys.exit(f"no such workload; there are: {', '.join(known)}")

    verdicts, results = [], []
    for name in names:
        if name in CHECKS:
            verdicts += CHECKS[name](name, args.ml, args.cache)
        elif name in intervals.CHECKS:
            verdicts += intervals.check(name, args.ml, args.cache, args.data)
        elif result := compare(name, args):
            # The Rust peers refuse some shapes; any other absence would flatter the ratio.
            absent = [peer for peer in result.peers if peer not in result.finished and not peer.startswith(RUST)]
            verdicts += [(False, f"{name} lacks its peer {peer}") for peer in absent]
            if result.finished:
                verdicts += result.verdicts() + in_process.verdicts(result)
                results.append(result)
    if results:
        print("", tables.fastest_peers(results), tables.rust_peers(results), sep="\n\n")
        print("\n† The score is more than the workload's slack below the best peer's.\n")
    for holds, verdict in sorted(verdicts, key=lambda pair: pair[0]):
        print("holds" if holds else "SHORT", verdict)
    sys.exit(not all(holds for holds, _ in verdicts))


try:
    main()
except Failed as failure:
    sys.exit(str(failure))
