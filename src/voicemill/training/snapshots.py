"""A run's snapshot files. Each appears whole, never changes, and has its step and checksum in its name."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from voicemill.errors import Stopped, check_format
from voicemill.files import file_digest, remove, whole
from voicemill.progress import tell
from voicemill.training.records import FORMAT, SNAPSHOTS, Progress

NAME = re.compile(r"([0-9]{9})-([0-9a-f]{16})\.pth")
KEPT = 2
EVERY_SECONDS = 100.0  # which leaves room for a last step and for the writing within two minutes


def listed(run: Path) -> list[Path]:
    """The newest first, sound or not."""
    return sorted((path for path in run.glob(f"{SNAPSHOTS}/*") if NAME.fullmatch(path.name)), reverse=True)


def steps_of(snapshot: Path) -> int:
    return int(snapshot.stem.partition("-")[0])


def newest_step(run: Path) -> int:
    return max(map(steps_of, listed(run)), default=0)


def stopped(run: Path) -> Stopped:
    return Stopped(f"Training stopped at step {newest_step(run)}. The same command carries on.")


def is_sound(snapshot: Path) -> bool:
    status = snapshot.stat()
    return _checksum(snapshot, status.st_size, status.st_ctime_ns) == snapshot.stem.partition("-")[2]


@lru_cache(KEPT)
def _checksum(snapshot: Path, *_: int) -> str:
    """A job asks several times, and a snapshot can be a gigabyte."""
    return file_digest(snapshot)


def newest(run: Path) -> Path | None:
    """The newest sound one. Damaged ones before it are set aside, so that they never count as kept."""
    for snapshot in listed(run):
        if is_sound(snapshot):
            return snapshot
        tell(f"{snapshot} is damaged, and is set aside.")
        snapshot.rename(snapshot.with_suffix(".damaged"))
    return None


def read_snapshot(path: Path) -> dict[str, Any]:
    """The tensors are read only as they are used."""
    import torch  # slow to import, and most callers want only the names

    snapshot = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    check_format(snapshot["format"], FORMAT, path)
    return dict(snapshot, progress=Progress(**snapshot["progress"]))


def read_newest(run: Path) -> dict[str, Any] | None:
    return read_snapshot(path) if (path := newest(run)) else None


def add(run: Path, steps: int, write: Callable[[Path], None]) -> None:
    unnamed = run / SNAPSHOTS / ".unnamed"
    with whole(unnamed) as draft:
        write(draft)
    unnamed.rename(unnamed.with_name(f"{steps:09}-{file_digest(unnamed)}.pth"))
    prune(run)


def prune(run: Path) -> None:
    for snapshot in listed(run)[KEPT:]:
        remove(snapshot)
