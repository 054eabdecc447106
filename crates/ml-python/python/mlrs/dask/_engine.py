"""The partitions of a Dask DataFrame as an engine."""

import asyncio
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from dask.delayed import delayed

from ..partitions import Engine, Partition
from . import _samples, _worker

# A costly partition that had to be rebuilt this often is one that no worker has room for.
MAX_REBUILDS = 8
MAX_INLINE_BYTES = 8_000_000
# How often to ask the scheduler whether a worker that has not answered is still there.
WATCH_SECONDS = 0.5


@dataclass
class Traffic:
    """What a fit cost in messages. Give one to `fit`, which fills it in."""

    rounds: int = 0
    """Round trips to all the partitions."""
    bytes_sent: int = 0
    """Requests from the driver, counted once for each worker or task that got one."""
    bytes_received: int = 0
    """Replies to the driver."""
    reads: int = 0
    """How often a partition was read. Beyond their number, workers lacked room or were lost."""


class DaskEngine(Engine):
    """Tasks read the partitions, and so are retried by Dask. Held ones are asked directly, which is quicker."""

    def __init__(self, client: Any, parts: Sequence[Any], seed: int, traffic: Traffic) -> None:
        self.n_partitions = len(parts)
        self.notes: list[str] = []
        self._client = client
        self._parts = list(parts)
        # As the fit began, so that losing one does not change the samples of a forest.
        self._workers = client.scheduler_info(n_workers=-1)["workers"]
        self._seed = seed
        self._traffic = traffic
        self._fit = uuid.uuid4().hex
        self._homes: dict[int, str] = {}
        self._is_direct = True
        self._rebuilds: Counter[int] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._release()

    def _release(self) -> None:
        self._homes = {}
        if self._client.status == "running":
            self._client.run(_worker.release, self._fit, on_error="ignore")

    def ask_afresh(self, request: bytes, numbers: list[int]) -> list[bytes]:
        filled = [number for number in numbers if number < len(self._parts)]
        replies = dict(zip(filled, self._ask_tasks(request, filled), strict=True))
        # Those that a shuffle left empty all answer alike.
        empty = Partition(len(self._parts), None, threads=1).answer(request) if filled != numbers else b""
        return [replies.get(number, empty) for number in numbers]

    def _ask_tasks(self, request: bytes, numbers: list[int]) -> list[bytes]:
        # As a task of its own it is sent once, but draws the others away from their rows.
        is_large = len(request) * len(numbers) > MAX_INLINE_BYTES
        shared = delayed(request, name=f"mlrs-request-{uuid.uuid4().hex}") if is_large else request
        answer = delayed(_worker.answer_afresh, pure=False)
        tasks = [answer(self._parts[number], number, tuple(self.categorical), self._fit, shared) for number in numbers]
        outcomes = self._client.compute(tasks, sync=True)
        for number, (reply, home, is_costly) in zip(numbers, outcomes, strict=True):
            if home is not None:
                self._homes[number] = home
            self._rebuilds[number] += is_costly
            if home is None and self._rebuilds[number] > MAX_REBUILDS:
                raise MemoryError(
                    f"no worker has room for the binned rows of partition {number}; add workers or memory"
                )
            self._traffic.bytes_received += len(reply)
        self._traffic.bytes_sent += len(request) * len(numbers)
        self._traffic.reads += len(numbers)
        return [reply for reply, _, _ in outcomes]

    async def _ask_worker(self, address: str, request: bytes) -> Any:
        """Its replies. What it fails to answer is asked afresh, and then a task reports any error."""
        numbers = [number for number, home in self._homes.items() if home == address]
        arguments = {"fit": self._fit, "request": request, "numbers": numbers}
        try:
            if self._is_direct:
                return await self._client.rpc(address).mlrs_answer(**arguments)
            asking = self._client.run(_worker.answer_held, workers=[address], asynchronous=True, **arguments)
            return (await asking)[address]
        except Exception as error:
            if isinstance(error, OSError) and "Timed out" in str(error):
                # This client can reach only the scheduler.
                self._is_direct = False
            return []

    async def _ask_workers(self, request: bytes) -> dict[int, bytes]:
        homes = {asyncio.create_task(self._ask_worker(home, request)): home for home in set(self._homes.values())}
        self._traffic.bytes_sent += len(request) * len(homes)
        pending = set(homes)
        while pending and (pending := (await asyncio.wait(pending, timeout=WATCH_SECONDS))[1]):
            present = await self._client.scheduler.ncores()
            for task in pending:
                if homes[task] not in present:
                    task.cancel()
        return {number: bytes(reply) for task in homes if not task.cancelled() for number, reply in task.result()}

    def ask_held(self, request: bytes) -> list[bytes | None]:
        self._traffic.rounds += 1
        replies = asyncio.run_coroutine_threadsafe(self._ask_workers(request), self._client.loop.asyncio_loop).result()
        self._homes = {number: home for number, home in self._homes.items() if number in replies}
        self._traffic.bytes_received += sum(map(len, replies.values()))
        return [replies.get(number) for number in range(self.n_partitions)]

    def shuffle(self, n_partitions: int) -> bool:
        self._release()
        workers = self._workers or self._client.scheduler_info(n_workers=-1)["workers"]
        self._parts, fraction = _samples.draw(self._client, workers, self._parts, n_partitions, self._seed)
        if fraction < 1:
            self.notes.append(f"each tree is grown on {100 * fraction:.3g}% of the rows, which is what memory allows")
        self.n_partitions = n_partitions
        return True
