"""The per-user cache, mostly of converted models, which all of a user's projects share."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from voicemill.files import whole


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "voicemill"


def cached(name: str, build: Callable[[Path], None]) -> Path:
    path = cache_folder() / name
    if path.exists():  # without the lock, so that a cache that was filled elsewhere may be read-only
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            with whole(path) as draft:
                build(draft)
    return path
