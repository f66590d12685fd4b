"""The threads that make speech for all requests."""

import asyncio
import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import PriorityQueue
from typing import Any


class Workers:
    """The job that is due first goes first, so a listener with seconds in hand waits for one with none."""

    def __init__(self, count: int) -> None:
        self._jobs: PriorityQueue[tuple[float, int, Callable[[], Any], Future[Any]]] = PriorityQueue()
        self._order = itertools.count()
        for _ in range(count):
            threading.Thread(target=self._work, daemon=True).start()

    async def run[T](self, job: Callable[[], T], due: float) -> T:
        """If the caller is cancelled before the job has begun, it never does."""
        result: Future[T] = Future()
        self._jobs.put((due, next(self._order), job, result))
        return await asyncio.wrap_future(result)

    def _work(self) -> None:
        while True:
            _settle(*self._jobs.get()[2:])


def _settle(job: Callable[[], Any], result: Future[Any]) -> None:
    if result.set_running_or_notify_cancel():
        try:
            result.set_result(job())
        except Exception as error:
            result.set_exception(error)
