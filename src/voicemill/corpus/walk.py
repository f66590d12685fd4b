"""Listing a recordings folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from voicemill.errors import VoicemillError

# Cover images and what file managers leave behind. Anything else but a sidecar may hold audio.
NOT_RECORDINGS = re.compile(
    r"^\.|^(__MACOSX|@eaDir|thumbs\.db|desktop\.ini)$|\.(jpe?g|png|gif|webp|bmp)$", re.IGNORECASE
)


def files_in(root: Path, places: set[Path]) -> list[str]:
    """Paths from `root`, at any depth. Adds to `places` where the folder and its links really are."""

    def walk(folder: Path, prefix: str, above: set[Path]) -> Iterator[str]:
        if (real := folder.resolve()) in above:  # a link back up
            return
        if not above or folder.is_symlink():
            places.add(real)
        for entry in _entries(folder):
            if _is_folder(entry):
                yield from walk(Path(entry), f"{prefix}{entry.name}/", above | {real})
            elif entry.is_symlink():
                places.add(Path(os.path.realpath(entry)))
                yield prefix + entry.name
            elif entry.is_file():
                yield prefix + entry.name

    return list(walk(root, "", set()))


def folders_in(root: Path) -> list[str]:
    return [entry.name for entry in _entries(root) if _is_folder(entry)]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    # DirEntry's own test needs no system call, but raises on a loop of links.
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted((e for e in entries if not NOT_RECORDINGS.search(e.name)), key=lambda e: e.name)
    except OSError as error:
        raise VoicemillError(f"Cannot read the folder {folder}: {error.strerror}.") from None
