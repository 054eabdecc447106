"""Seconds, scores and peak memory of one side."""

import json
import os
import subprocess
import sys
from typing import Any

# Seconds for "fit", "predict" and "total"; "score"; and "peak" in megabytes.
Timing = dict[str, float]


def keep_best(best: Timing, fit: float, predict: float) -> None:
    for phase, seconds in (("fit", fit), ("predict", predict), ("total", fit + predict)):
        best[phase] = min(seconds, best.get(phase, seconds))


def run_json(command: list[Any]) -> dict[str, Any]:
    """The JSON object on the command's last line of output, with the process's peak memory as "peak"."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "2")
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | threads) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    result: dict[str, Any] = json.loads(output.splitlines()[-1])
    return result | {"peak": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6}
