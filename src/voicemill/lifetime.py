"""How a job ends: never after what started it, and on a signal only where it is safe to."""

import os
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


def end_with_parent(parent: int) -> None:
    """Send this process SIGTERM once its parent is gone. A parent that is killed cannot do that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def noting(numbers: Iterable[int], noted: list[int]) -> Iterator[None]:
    """Within the block, these signals are added to the list and do nothing else."""
    before = {each: signal.signal(each, lambda number, _: noted.append(number)) for each in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
