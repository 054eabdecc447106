"""The threads and memory that a call may use."""

import numbers
import os
import time
from functools import lru_cache
from pathlib import Path

# The rest is left for the data and for what no fit accounts for.
USABLE_FRACTION = 0.9
# How long a reading of the free memory is used. Taking one lasts as long as a small fit.
FRESH_SECONDS = 0.05


def threads(n_jobs: object = None) -> int:
    """The size of the pool, where 0 is a thread for each core. joblib sets OMP_NUM_THREADS in its workers."""
    if n_jobs is None or n_jobs == -1:
        limit = os.environ.get("MLRS_NUM_THREADS") or os.environ.get("OMP_NUM_THREADS", "")
        return int(limit) if limit.isdecimal() else 0
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0:
        raise ValueError(f"`n_jobs` is {n_jobs!r}, but must be None or a whole number other than 0")
    count = int(n_jobs)
    cores = os.cpu_count() or 1
    return min(count, cores) if count > 0 else max(cores + 1 + count, 1)


def _field(path: str, name: str) -> int | None:
    """The number after `name` in a file of Linux's, or with no name the file's only one."""
    try:
        _, after = (f" {Path(path).read_text()}").split(name or " ", 1)
        return int(after.split()[0])
    except (OSError, ValueError):
        return None


def memory_limit() -> int | None:
    """The bytes that a fit may reserve, so that it raises MemoryError and is not killed. Only Linux says."""
    free = _free_memory(time.monotonic() // FRESH_SECONDS)
    return None if free is None else int(free * USABLE_FRACTION)


@lru_cache(maxsize=1)
def _free_memory(_period: float) -> int | None:
    free = _field("/proc/meminfo", "MemAvailable:")
    if free is None:
        return None
    limits = [free * 1024]
    if (of_cgroup := _field("/sys/fs/cgroup/memory.max", "")) is not None:
        limits.append(of_cgroup - (_field("/sys/fs/cgroup/memory.stat", "anon ") or 0))
    if (address_space := _field("/proc/self/limits", "Max address space")) is not None:
        limits.append(address_space - 1024 * (_field("/proc/self/status", "VmSize:") or 0))
    return max(min(limits), 0)
