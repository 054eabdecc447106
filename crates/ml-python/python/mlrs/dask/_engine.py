"""The partitions of a Dask DataFrame as an engine."""

import asyncio
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import dask
import numpy as np
import pandas as pd

from ..partitions import Engine
from . import _worker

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


def _deal(table: Any, number: int, n_hands: int, seed: int) -> list[Any]:
    order = np.random.default_rng([seed, number]).permutation(len(table))
    return [table.iloc[np.sort(order[(hand + number) % n_hands :: n_hands])] for hand in range(n_hands)]


def _joined(pieces: list[Any]) -> Any:
    return pd.concat([piece for piece in pieces if len(piece)] or pieces[:1], ignore_index=True)


class DaskEngine(Engine):
    """Tasks read the partitions, and so are retried by Dask. Held ones are asked directly, which is quicker."""

    def __init__(
        self, client: Any, parts: Sequence[Any], categorical: Sequence[str], seed: int, traffic: Traffic
    ) -> None:
        self.n_partitions = len(parts)
        self._client = client
        self._parts = list(parts)
        self._categorical = list(categorical)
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
        # As a task of its own it is sent once, but draws the others away from their rows.
        is_large = len(request) * len(numbers) > MAX_INLINE_BYTES
        shared = dask.delayed(request, name=f"mlrs-request-{uuid.uuid4().hex}") if is_large else request
        answer = dask.delayed(_worker.answer_afresh, pure=False)
        tasks = [answer(self._parts[number], number, self._categorical, self._fit, shared) for number in numbers]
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
        if self._is_direct:
            asking = self._client.rpc(address).mlrs_answer(**arguments)
        else:
            asking = self._client.run(_worker.answer_held, workers=[address], asynchronous=True, **arguments)
        answer = asyncio.ensure_future(asking)
        while not (await asyncio.wait([answer], timeout=WATCH_SECONDS))[0]:
            if address not in await self._client.scheduler.ncores():
                answer.cancel()
                return []
        if answer.exception() is None:
            return answer.result()[address] if isinstance(answer.result(), dict) else answer.result()
        if isinstance(answer.exception(), OSError) and "Timed out" in str(answer.exception()):
            # This client can reach only the scheduler.
            self._is_direct = False
        return []

    async def _ask_workers(self, request: bytes) -> dict[int, bytes]:
        addresses = set(self._homes.values())
        self._traffic.bytes_sent += len(request) * len(addresses)
        answers = await asyncio.gather(*(self._ask_worker(address, request) for address in addresses))
        return {number: bytes(reply) for own in answers for number, reply in own}

    def ask_held(self, request: bytes) -> list[bytes | None]:
        self._traffic.rounds += 1
        replies: dict[int, bytes] = self._client.sync(self._ask_workers, request)
        self._homes = {number: home for number, home in self._homes.items() if number in replies}
        self._traffic.bytes_received += sum(map(len, replies.values()))
        return [replies.get(number) for number in range(self.n_partitions)]

    def shuffle(self, n_partitions: int) -> bool:
        self._release()
        deal = dask.delayed(_deal, nout=n_partitions)
        dealt = [deal(part, number, n_partitions, self._seed) for number, part in enumerate(self._parts)]
        hands = [dask.delayed(_joined)([pieces[hand] for pieces in dealt]) for hand in range(n_partitions)]
        # Dask spills these to disk, and makes them again if they are lost.
        self._parts = self._client.persist(hands)
        self.n_partitions = n_partitions
        return True
