"""Seconds, scores and peak memory of one side."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from typing import Any

# Seconds for "fit", "predict" and "total"; "score"; and "peak" in megabytes.
Timing = dict[str, float]
THREADS = [f"{pool}_NUM_THREADS" for pool in ("OMP", "OPENBLAS", "MKL", "RAYON", "MATMUL")] + ["POLARS_MAX_THREADS"]


@dataclass(frozen=True)
class Unfinished:
    """A peer that failed, or was stopped at `limit` seconds: while predicting, if it has seconds for `fit`."""

    failure: str | None
    limit: float = 0
    fit: float | None = None

    def __str__(self) -> str:
        if self.failure is not None:
            return f"FAILED: {self.failure}"
        phase = "fit" if self.fit is None else f"fit {self.fit:8.3f}  predict"
        return f"{phase} STOPPED after {self.limit:.0f} s"


class Failed(Exception):
    def __init__(self, command: list[Any], reason: str) -> None:
        super().__init__(f"failed: {' '.join(map(str, command))}: {reason}")
        self.reason = reason


def keep_best(best: Timing, fit: float, predict: float) -> None:
    for phase, seconds in (("fit", fit), ("predict", predict), ("total", fit + predict)):
        best[phase] = min(seconds, best.get(phase, seconds))


def run_json(command: list[Any], quiet: bool = False) -> dict[str, Any]:
    """The JSON object on the command's last line of output, with the process's "peak" memory and "cpu" seconds."""
    environment = os.environ | dict.fromkeys(THREADS, "2") | {"RUST_BACKTRACE": "0"}
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, env=environment) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        errors.seek(0)
        if status != 0:
            lines = [line.strip() for line in errors if line.strip() and not line.startswith("note:")]
            raise Failed(command, " ".join(lines[-2:]) or f"status {os.waitstatus_to_exitcode(status)}")
        if not quiet:
            sys.stderr.write(errors.read())
    result: dict[str, Any] = json.loads(output.splitlines()[-1]) if output else {}
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return result | {"peak": peak, "cpu": usage.ru_utime + usage.ru_stime}
