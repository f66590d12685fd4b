"""Locks on folders. The system lifts one when its owner ends, however that happens."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from voicemill.errors import VoicemillError
from voicemill.progress import tell

LOCK = ".lock"
_claimed: dict[Path, FileLock] = {}


def claim(folder: Path, what: object) -> None:
    """Hold a folder until this process ends."""
    lock = _claimed.setdefault(folder.resolve(), FileLock(folder.resolve() / LOCK, thread_local=False))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise VoicemillError(
            f"Another run is at work in {what}. Wait for it to end, or stop it with Ctrl-C, and run again."
        ) from None


@contextmanager
def turn_at(folder: Path) -> Iterator[None]:
    """Hold a folder for a block, after whoever has it now."""
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        tell(f"Waiting for an earlier job to leave {folder}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
