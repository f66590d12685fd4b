"""Finding the file that a manifest's cell names."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path

from voicemill.corpus.layouts.listing import PAPERWORK
from voicemill.corpus.sidecars import is_sidecar

USUAL_FOLDERS = ("wavs", "wav", "clips", "audio")  # where the files lie if a table gives bare names
ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class Finder:
    """It lists each folder once, which is quicker than asking for each file."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._folders, self._names = cache(self._candidates), cache(self._list)
        self._spellings = cache(self._other_spellings)
        self.sidecars: list[str] = []
        self.places: set[Path] = set()  # a file of each folder, and where links lead
        self._links: set[str] = set()
        self._used: set[str] = set()

    def find(self, cell: str, beside: str) -> str | None:
        """The path from the root. `beside` is the manifest's folder."""
        for typed in dict.fromkeys([cell, cell.replace("\\", "/")]):
            head, name = posixpath.split(typed)
            for folder in self._folders(head, beside):
                if (
                    found := name
                    if name in self._names(folder)
                    else self._spellings(folder).get(_spelling(name))
                ):
                    path = posixpath.join(folder, found)
                    if folder not in self._used or path in self._links:
                        self._used.add(folder)
                        self.places |= {
                            (self._root / path).resolve(),
                            (self._root / folder).resolve() / found,
                        }
                    return path
        return None

    def _candidates(self, head: str, beside: str) -> list[str]:
        if not ABSOLUTE.match(head):
            folders = [posixpath.join(beside, head), *([head] if head else [])]
            folders += [posixpath.join(beside, usual, head) for usual in USUAL_FOLDERS]
        elif os.path.isdir(head):  # noqa: PTH112 (Path's test raises on a name that is too long)
            inside = [path for path in (Path(head), Path(head).resolve()) if path.is_relative_to(self._root)]
            folders = [str(inside[0].relative_to(self._root)) if inside else head]
        else:  # written on another machine, or before the dataset was moved
            parts = head.split("/")
            folders = [posixpath.join(beside, *parts[first:]) for first in range(1, len(parts))]
        return ["" if folder == "." else folder for folder in map(posixpath.normpath, folders)]

    def _list(self, folder: str) -> set[str]:
        try:
            with os.scandir(self._root / folder) as listed:
                entries = list(listed)
        except (OSError, ValueError):
            return set()
        self._links |= {posixpath.join(folder, entry.name) for entry in entries if entry.is_symlink()}
        names = {e.name for e in entries if (os.path.isfile(e) if e.is_symlink() else e.is_file())}  # noqa: PTH113
        self.sidecars += [posixpath.join(folder, name) for name in names if is_sidecar(name)]
        return names

    def _other_spellings(self, folder: str) -> dict[str, str]:
        """As Windows and macOS would find a file, or without its suffix, where only one file fits."""
        fits = defaultdict(set)
        for name in self._names(folder):
            if not is_sidecar(name) and not PAPERWORK.search(name):
                for spelling in (name, posixpath.splitext(name)[0]):
                    fits[_spelling(spelling)].add(name)
        return {spelling: names.pop() for spelling, names in fits.items() if len(names) == 1}


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
