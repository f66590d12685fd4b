"""What is taken from a host: snapshots and TensorBoard's events, under names that are checked here."""

import logging
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from voicemill.files import remove
from voicemill.training import snapshots
from voicemill.training.records import SNAPSHOTS, TENSORBOARD

log = logging.getLogger(__name__)

EVENTS = re.compile(rf"{TENSORBOARD}/events\.out\.tfevents\.[A-Za-z0-9._-]{{1,150}}")
INCOMING = ".incoming"  # in the run's folder
MOST_SNAPSHOT_BYTES = 8 << 30
MOST_EVENT_BYTES = 2 << 30  # from one host, in at most this many files:
MOST_EVENT_FILES = 20

Download = Callable[[str, Path, int], None]  # completes a file, given its name on the host and its size


class BadSnapshot(Exception):
    pass


def wanted_snapshot(run: Path, files: Mapping[str, int]) -> str | None:
    """The host's newest, if it is ahead of ours."""
    parts = (name.partition("/") for name in files)
    names = [name for folder, _, name in parts if folder == SNAPSHOTS and snapshots.NAME.fullmatch(name)]
    is_ahead = names and snapshots.steps_of(Path(max(names))) > snapshots.newest_step(run)
    return f"{SNAPSHOTS}/{max(names)}" if is_ahead else None


def is_begun(run: Path, name: str) -> bool:
    return name in (f"{SNAPSHOTS}/{draft.name}" for draft in run.glob(f"{INCOMING}/*"))


def take_snapshot(run: Path, name: str, size: int, download: Download) -> None:
    """It displaces an older one only once it has loaded as plain tensors and numbers."""
    if size > MOST_SNAPSHOT_BYTES:
        raise BadSnapshot("is too large")
    draft = run / INCOMING / Path(name).name
    if not draft.exists() or draft.stat().st_size > size:
        remove(draft.parent)
        draft.parent.mkdir(parents=True)
    download(name, draft, size)
    try:
        if not snapshots.is_sound(draft):
            raise BadSnapshot("is damaged")
        try:
            found = snapshots.read_snapshot(draft)
            steps, shapes = found["progress"].steps, _shapes(found)
        except Exception as error:  # a stranger's file can fail in any way
            log.info("%s: %r", name, error)
            raise BadSnapshot("holds something else") from None
        if steps != snapshots.steps_of(draft):
            raise BadSnapshot("is misnamed")
        if (before := snapshots.read_newest(run)) and shapes != _shapes(before):
            raise BadSnapshot("is of another model")
        (run / SNAPSHOTS).mkdir(exist_ok=True)
        draft.rename(run / name)
        snapshots.prune(run)
    finally:
        remove(draft.parent)


def _shapes(snapshot: Mapping[str, Any]) -> dict[str, object]:
    return {name: weights.shape for name, weights in snapshot["model"].items()}


def take_events(run: Path, files: Mapping[str, int], download: Download) -> None:
    """These files only grow."""
    events = {name: size for name, size in files.items() if EVENTS.fullmatch(name)}
    if len(events) > MOST_EVENT_FILES or sum(events.values()) > MOST_EVENT_BYTES:
        return
    for name, size in events.items():
        (run / TENSORBOARD).mkdir(parents=True, exist_ok=True)
        if size > size_of(run / name):
            download(name, run / name, size)


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
