"""linfa and smartcore, through the program in xtask/rust-peers."""

import json
from pathlib import Path

from .timing import Failed, Timing, Unfinished, run_json


def time_peer(
    program: Path, files: list[Path], method: str, settings: dict[str, object], limit: float
) -> Timing | Unfinished:
    try:
        out = run_json([program, method, json.dumps(settings), *files, str(limit)])
    except Failed as failure:
        return Unfinished(failure.reason)
    return Unfinished(None, out["stopped"], out["fit"]) if "stopped" in out else out
