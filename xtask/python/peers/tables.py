"""The results as the Markdown tables of docs/benchmarks.md."""

from .result import Result
from .rivals import RUST
from .timing import Timing, Unfinished

NAMES = {
    "sklearn": "scikit-learn",
    "newton-cholesky": "Newton",
    "newton-cg": "Newton-CG",
    "lbfgs": "L-BFGS",
    "cholesky": "Cholesky",
}


def markdown(header: str, rows: list[list[str]]) -> str:
    names = header.split(" | ")
    lines = ["| " + " | ".join(cells) + " |" for cells in [names, *rows]]
    return "\n".join([lines[0], "|" + "---|" * len(names), *lines[1:]])


def title(peer: str) -> str:
    return ", ".join(NAMES.get(part, part) for part in peer.split("-", 1))


def seconds(value: float) -> str:
    return f"{value:.{1 if value >= 10 else 2 if value >= 1 else 3 if value >= 0.01 else 4}f}"


def rounded(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 10 else 1 if ratio >= 2 else 2}f}"


def shape(result: Result, phase: str) -> str:
    def count(n: int) -> str:
        return f"{n / 1000:.0f}k" if n >= 2000 else str(n)

    rows, queries, columns = (count(result.shape[key]) for key in ("rows", "test_rows", "columns"))
    if phase == "predict":
        return f"{queries} × {columns}"
    classes = result.shape["targets"] if result.workload.task == "classify" else 0
    return f"{rows} × {columns}" + (
        f", {queries} queries" if phase == "total" else f", {classes} classes" if classes > 2 else ""
    )


def score(result: Result, timing: Timing) -> str:
    return f"{timing['score']:.0f} rounds" if result.workload.task == "density" else f"{timing['score']:.4f}"


def fastest_peers(results: list[Result]) -> str:
    rows = []
    for result in results:
        name = result.name + (" †" if result.ours["score"] < result.floor else "")
        for phase in result.workload.wanted:
            peer = result.fastest(phase)
            sides = [result.finished[peer], result.ours]
            times, scores = [seconds(side[phase]) for side in sides], [score(result, side) for side in sides]
            ratios = map(rounded, [result.ratio(phase), result.ratio_in_python(phase)])
            rows.append([name, shape(result, phase), phase, title(peer), *times, *ratios, *scores])
    header = "workload | shape | phase | fastest peer | its seconds | our seconds | ratio | in Python"
    return markdown(f"{header} | its score | our score", rows)


def library_cells(result: Result, library: str, phase: str) -> list[str]:
    """The seconds and score of the library's entry; a dash where it lacks the method."""
    entry = next((entry for peer, entry in result.peers.items() if peer.startswith(library)), None)
    if entry is None:
        return ["–", ""]
    if not isinstance(entry, Unfinished):
        return [seconds(entry[phase]), score(result, entry) + (" †" if entry["score"] < result.floor else "")]
    if entry.failure is not None:
        return ["fails", ""]
    if entry.fit is None:
        return ["not reached" if phase == "predict" else f"> {entry.limit:.0f}", ""]
    return [seconds(entry.fit) if phase == "fit" else f"> {entry.limit:.0f}", ""]


def rust_peers(results: list[Result]) -> str:
    rows = []
    for result in results:
        for phase in result.workload.wanted:
            cells = [cell for library in RUST for cell in library_cells(result, library, phase)]
            rows.append([result.name, phase, seconds(result.ours[phase]), *cells])
    return markdown(
        "workload | phase | our seconds | linfa's seconds | its score | smartcore's seconds | its score", rows
    )
