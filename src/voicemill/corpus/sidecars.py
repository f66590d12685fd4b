"""Which of the files in a folder belong to which of its recordings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

TRANSCRIPT = re.compile(r"\.(txt|srt|vtt)$", re.IGNORECASE)
TURNS = re.compile(r"\.rttm$", re.IGNORECASE)
LANGUAGE = re.compile(r"\.(en|eng|english)([-_][a-z0-9]+)*$")


def is_sidecar(name: str) -> bool:
    return bool(TRANSCRIPT.search(name) or TURNS.search(name))


def pair(recordings: Iterable[str], sidecars: Iterable[str]) -> dict[str, list[str]]:
    """`a.txt`, `a.TXT`, `a.en.vtt` and `a.mp3.srt` all belong to `a.mp3`."""
    by_stem = defaultdict(list)
    for path in sidecars:
        stem = _plain(path).rpartition(".")[0]
        for key in {stem, LANGUAGE.sub("", stem)}:
            by_stem[key].append(path)
    found = {}
    for path in recordings if by_stem else ():
        name = _plain(path)
        if own := [file for key in {name, re.sub(r"\.[^./]*$", "", name)} for file in by_stem.get(key, ())]:
            found[path] = sorted(set(own))
    return found


def _plain(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
