"""Decides when an endpoint's next request may go."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext


class Throttle:
    def __init__(self, max_concurrency: int | None, requests_per_minute: float | None) -> None:
        self._max_concurrency = max_concurrency or 2**31
        self._interval = 60 / requests_per_minute if requests_per_minute else 0.0
        self._not_before = -math.inf
        self._gates: dict[asyncio.AbstractEventLoop, tuple[asyncio.Semaphore, asyncio.Lock]] = {}

    @property
    def is_holding_back(self) -> bool:
        """For longer than the usual gap between requests."""
        return self._not_before > time.monotonic() + self._interval

    def hold_back(self, seconds: float) -> None:
        """Have every request wait, and not only the one that was told to."""
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        places, queue = self._gate()
        async with places:
            # Spaced requests go first come, first served. Others all go as soon as a hold ends.
            async with queue if self._interval else nullcontext():
                while (wait := self._not_before - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                self.hold_back(self._interval)
            yield

    def _gate(self) -> tuple[asyncio.Semaphore, asyncio.Lock]:
        """asyncio's primitives serve one loop each."""
        loop = asyncio.get_running_loop()
        if loop not in self._gates:
            self._gates = {other: gate for other, gate in self._gates.items() if not other.is_closed()}
            self._gates[loop] = asyncio.Semaphore(self._max_concurrency), asyncio.Lock()
        return self._gates[loop]
