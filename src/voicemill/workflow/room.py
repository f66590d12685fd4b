"""Room on the disk, and the words for a lack of it. Light to import."""

import errno
import os
import shutil
import tempfile
from pathlib import Path

from voicemill.drafts import NO_ROOM
from voicemill.errors import VoicemillError

LEAST_BYTES = 50_000  # for Snakemake's own records
ADVICE = "Make room (`voicemill tidy` frees intermediates). The same command then carries on."


def size(number: float) -> str:
    return f"{number / 1e9:.1f} GB" if number >= 1e9 else f"{number / 1e6:.{0 if number >= 1e7 else 1}f} MB"


def free_bytes(path: Path) -> float:
    """On the disk where `path` is, or will be. Some network file systems give no figures."""
    path = path.absolute()
    usage = shutil.disk_usage(next(place for place in (path, *path.parents) if place.exists()))
    return usage.free if usage.total else float("inf")


def no_room(what: object, number: int | None) -> str:
    return f"There is no room to write {what}: {os.strerror(number or errno.ENOSPC)}. {ADVICE}"


def require_some_room(folder: Path) -> None:
    """Snakemake would fail with a traceback, before it has read the workflow. Only a write shows a quota."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(os.urandom(LEAST_BYTES))
    except OSError as error:
        if error.errno in NO_ROOM:
            raise VoicemillError(no_room(f"in {folder}", error.errno)) from None
