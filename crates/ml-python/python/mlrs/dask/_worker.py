"""What runs on a worker: it answers for partitions, and holds as many as its memory allows."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import asyncio
from collections.abc import Sequence
from types import MethodType
from typing import Any

import psutil
from distributed import get_worker
from distributed.protocol.serialize import to_serialize

from ..partitions import Partition, answer_all

# Fractions of a worker's memory limit. Dask pauses a worker at 0.8, and cannot spill what is held here.
ROWS_SHARE = 0.55
COSTLY_SHARE = 0.72
# A longer reply is sent beside its message, which spares two copies.
MAX_PACKED_BYTES = 50_000


def _held(worker: Any) -> dict[str, dict[int, Partition]]:
    """By fit and number."""
    held: dict[str, dict[int, Partition]] = vars(worker).setdefault("mlrs_partitions", {})
    return held


def _has_room(worker: Any, partition: Partition) -> bool:
    limit = worker.memory_manager.memory_limit or psutil.virtual_memory().total
    used = psutil.Process().memory_info().rss
    # A pass makes a working copy of the rows.
    return bool(used < COSTLY_SHARE * limit if partition.is_costly else used + partition.nbytes < ROWS_SHARE * limit)


def answer_afresh(
    table: Any, number: int, categorical: Sequence[str], fit: str, request: bytes
) -> tuple[bytes, str | None, bool]:
    """The reply, the address of this worker if it now holds the partition, and whether that is costly."""
    worker = get_worker()
    partition = Partition(number, table, categorical, worker.state.nthreads)
    reply = partition.answer(request)
    if not _has_room(worker, partition):
        return reply, None, partition.is_costly
    worker.handlers.setdefault("mlrs_answer", MethodType(_answer_directly, worker))
    _held(worker).setdefault(fit, {})[number] = partition
    return reply, worker.address, partition.is_costly


def _answer(worker: Any, held: dict[int, Partition], request: bytes) -> dict[int, bytes]:
    costly = [number for number, partition in held.items() if partition.is_costly]
    replies = dict(zip(costly, answer_all([held[number] for number in costly], request), strict=True))
    # Steps may make rows larger, so these answer a few at a time, and are dropped if there is no room.
    others = sorted(held.keys() - costly)
    for first in range(0, len(others), worker.state.nthreads):
        batch = others[first : first + worker.state.nthreads]
        replies.update(zip(batch, answer_all([held[number] for number in batch], request), strict=True))
        for number in batch:
            if not held[number].is_costly and not _has_room(worker, held[number]):
                del held[number]
    return replies


async def answer_held(dask_worker: Any, fit: str, request: bytes, numbers: Sequence[int]) -> list[tuple[int, bytes]]:
    """The replies of those of the `numbers` that it still holds. Any others are copies from a task that ran twice."""
    held = _held(dask_worker).get(fit, {})
    for number in held.keys() - numbers:
        del held[number]
    replies = await asyncio.get_running_loop().run_in_executor(None, _answer, dask_worker, held, bytes(request))
    return list(replies.items())


async def _answer_directly(worker: Any, fit: str, request: bytes, numbers: Sequence[int]) -> list[tuple[int, Any]]:
    replies = await answer_held(worker, fit, request, numbers)
    return [(number, to_serialize(reply) if len(reply) > MAX_PACKED_BYTES else reply) for number, reply in replies]


def release(fit: str, dask_worker: Any) -> None:
    _held(dask_worker).pop(fit, None)
